//! The Hellinger distance of two Gaussians.

/// A Gaussian as words: its dimensions, the log of its covariance's determinant, its mean, and the rows of the
/// covariance's lower triangle. `None` unless the covariance is symmetric and positive definite.
pub(crate) fn pack(mean: &[f64], covariance: &[Vec<f64>]) -> Option<Vec<f64>> {
    let size = mean.len();
    if size == 0 || covariance.len() != size || covariance.iter().any(|row| row.len() != size) {
        return None;
    }
    let mut triangle = Vec::with_capacity(size * (size + 1) / 2);
    for (i, row) in covariance.iter().enumerate() {
        for j in 0..=i {
            // A covariance that was computed in single precision, or printed, is symmetric only up to rounding.
            let symmetric = (row[j] - covariance[j][i]).abs() <= 1e-4 * row[i].sqrt() * covariance[j][j].sqrt();
            triangle.push(symmetric.then_some(row[j].midpoint(covariance[j][i]))?);
        }
    }
    let (log_determinant, _) = factor(&mut triangle.clone(), &mut vec![0.0; size])?;
    Some([&[size as f64, log_determinant], mean, &triangle].concat())
}

pub(crate) fn dimensions(packed: &[f64]) -> usize {
    packed[0] as usize
}

/// Replaces a lower triangle by its Cholesky factor. Returns the log of the determinant and `gap`'s squared
/// Mahalanobis length.
#[inline]
fn factor(triangle: &mut [f64], gap: &mut [f64]) -> Option<(f64, f64)> {
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let (mut logs, mut product, mut length) = (0.0, 1.0f64, 0.0);
    for i in 0..gap.len() {
        let (above, row) = triangle.split_at_mut(i * (i + 1) / 2);
        for j in 0..i {
            let other = &above[j * (j + 1) / 2..];
            row[j] = (row[j] - dot(&row[..j], other)) * other[j];
        }
        let pivot = row[i] - dot(&row[..i], row);
        if !(pivot > 0.0 && pivot.is_finite()) {
            return None;
        }
        // The diagonal is kept inverted, as it is only ever divided by.
        row[i] = pivot.sqrt().recip();
        gap[i] = (gap[i] - dot(&row[..i], gap)) * row[i];
        length += gap[i] * gap[i];
        // One logarithm serves as many pivots as a product can hold.
        product *= row[i];
        if !(1e-100..1e100).contains(&product) {
            (logs, product) = (logs + product.ln(), 1.0);
        }
    }
    Some((-2.0 * (logs + product.ln()), length))
}

/// √(1 − e^−B), with B the Bhattacharyya distance. Every step is symmetric in its arguments, bit for bit.
pub(crate) fn hellinger(a: &[f64], b: &[f64]) -> f64 {
    if a.len() != b.len() {
        return 1.0;
    }
    let (mut small, mut large) = ([0.0; 96], Vec::new());
    let work = small.get_mut(..a.len() - 2).unwrap_or_else(|| {
        large.resize(a.len() - 2, 0.0);
        &mut large
    });
    let size = dimensions(a);
    let (gap, triangle) = work.split_at_mut(size);
    gap.iter_mut().zip(a[2..].iter().zip(&b[2..])).for_each(|(gap, (a, b))| *gap = a - b);
    triangle.iter_mut().zip(a[2 + size..].iter().zip(&b[2 + size..])).for_each(|(both, (a, b))| *both = a.midpoint(*b));
    let Some((log_determinant, length)) = factor(triangle, gap).filter(|(_, length)| !length.is_nan()) else {
        return 1.0;
    };
    let bhattacharyya = length / 8.0 + log_determinant / 2.0 - (a[1] + b[1]) / 4.0;
    (-(-bhattacharyya.max(0.0)).exp_m1()).sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn independent_axes_multiply_their_overlaps() {
        let overlap =
            |m: f64, s: f64, t: f64| (2.0 * (s * t).sqrt() / (s + t)).sqrt() * (-m * m / (4.0 * (s + t))).exp();
        let a = pack(&[0.0, 1.0], &[vec![1.0, 0.0], vec![0.0, 4.0]]).unwrap();
        let b = pack(&[2.0, 0.5], &[vec![3.0, 0.0], vec![0.0, 0.5]]).unwrap();
        let expected = (1.0 - overlap(2.0, 1.0, 3.0) * overlap(0.5, 4.0, 0.5)).sqrt();
        assert!((hellinger(&a, &b) - expected).abs() < 1e-12);
        assert_eq!((hellinger(&a, &a), hellinger(&a, &b)), (0.0, hellinger(&b, &a)));
    }

    #[test]
    fn a_covariance_is_symmetric_and_positive_definite() {
        assert!(pack(&[0.0; 2], &[vec![1.0, 2.0], vec![2.0, 1.0]]).is_none());
        assert!(pack(&[0.0; 2], &[vec![1.0, 0.5], vec![0.0, 1.0]]).is_none());
        assert!(pack(&[0.0; 2], &[vec![1.0, 0.5], vec![0.5, 1.0]]).is_some());
    }
}
