//! The baseline: one color histogram for the whole image.

use image::RgbImage;

/// The bins of hue, saturation and value.
const BINS: [usize; 3] = [8, 4, 4];

/// The share of an image's pixels in each bin.
pub struct Histogram(Vec<f32>);

impl Histogram {
    pub fn new(image: &RgbImage) -> Self {
        let mut counts = vec![0_u32; BINS.iter().product()];
        for pixel in image.pixels() {
            let shares = hsv(pixel.0).into_iter().zip(BINS);
            counts[shares.fold(0, |bin, (share, bins)| bin * bins + ((share * bins as f32) as usize).min(bins - 1))] +=
                1;
        }
        Self(counts.iter().map(|&count| count as f32 / image.pixels().len() as f32).collect())
    }

    /// The positions of the `k` nearest by the L1 distance, equals in their order.
    pub fn nearest(&self, others: &[Self], k: usize) -> Vec<usize> {
        let distance = |other: &Self| self.0.iter().zip(&other.0).map(|(a, b)| (a - b).abs()).sum::<f32>();
        let mut ranked: Vec<_> = others.iter().map(distance).zip(0..).collect();
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        ranked.iter().take(k).map(|&(_, place)| place).collect()
    }
}

/// Each from 0 to 1.
fn hsv(rgb: [u8; 3]) -> [f32; 3] {
    let levels = rgb.map(f32::from);
    let top = (0..3).max_by_key(|&channel| rgb[channel]).unwrap_or(0);
    let (high, low) = (levels[top], levels.into_iter().fold(f32::MAX, f32::min));
    if high == low {
        return [0.0, 0.0, high / 255.0];
    }
    let sixths = 2.0 * top as f32 + (levels[(top + 1) % 3] - levels[(top + 2) % 3]) / (high - low);
    [(sixths / 6.0).rem_euclid(1.0), (high - low) / high, high / 255.0]
}
