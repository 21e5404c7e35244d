//! Small images, and their colors in other spaces.

use std::sync::LazyLock;

use image::RgbImage;
use image::imageops::{self, FilterType};

/// The longer side down to which averaging blocks of pixels is as good as a filter, and much faster.
const CONDENSED_SIDE: u32 = 256;

/// The rows and columns of an image whose cells are listed row by row.
#[derive(Clone, Copy)]
pub(super) struct Grid {
    pub(super) width: usize,
    pub(super) height: usize,
}

impl Grid {
    pub(super) fn of(image: &RgbImage) -> Self {
        Self { width: image.width() as usize, height: image.height() as usize }
    }

    pub(super) fn len(self) -> usize {
        self.width * self.height
    }

    /// A cell's column and row.
    pub(super) fn place(self, cell: usize) -> [usize; 2] {
        [cell % self.width, cell / self.width]
    }

    /// The cells to the left and right, and those above and below.
    pub(super) fn sides(self, cell: usize) -> [[Option<usize>; 2]; 2] {
        let [x, y] = self.place(cell);
        [
            [(x > 0).then(|| cell - 1), (x + 1 < self.width).then_some(cell + 1)],
            [cell.checked_sub(self.width), (y + 1 < self.height).then_some(cell + self.width)],
        ]
    }

    pub(super) fn neighbors(self, cell: usize) -> impl Iterator<Item = usize> {
        self.sides(cell).into_iter().flatten().flatten()
    }
}

/// The width and height in the image's proportions whose larger is `side`.
fn fitted(image: &RgbImage, side: u32) -> [u32; 2] {
    let factor = f64::from(side) / f64::from(image.width().max(image.height()));
    [image.width(), image.height()].map(|length| ((f64::from(length) * factor).round() as u32).max(1))
}

/// Makes a large image small enough for [`resize`] to be cheap.
pub(super) fn condense(image: RgbImage) -> RgbImage {
    if image.width().max(image.height()) < 2 * CONDENSED_SIDE {
        return image;
    }
    let [width, height] = fitted(&image, CONDENSED_SIDE);
    imageops::thumbnail(&image, width, height)
}

/// Brings the longer side to `side`. A small image grows, so that a graph does not depend on the resolution.
pub(super) fn resize(image: &RgbImage, side: u32) -> RgbImage {
    let [width, height] = fitted(image, side);
    imageops::resize(image, width, height, FilterType::CatmullRom)
}

/// Each pixel in CIE L\*a\*b\*, under the white of sRGB.
pub(super) fn lab(image: &RgbImage) -> Vec<[f32; 3]> {
    static LINEAR: LazyLock<[f32; 256]> = LazyLock::new(|| {
        std::array::from_fn(|level| match level as f32 / 255.0 {
            dark @ ..=0.04045 => dark / 12.92,
            light => ((light + 0.055) / 1.055).powf(2.4),
        })
    });
    /// The shares of red and blue in X, Y and Z, each relative to white. Green has the rest, so gray has no chroma.
    const SHARES: [[f32; 2]; 3] = [[0.433_95, 0.189_84], [0.212_67, 0.072_17], [0.017_76, 0.872_77]];
    let convert = |pixel: &image::Rgb<u8>| {
        let [red, green, blue] = pixel.0.map(|level| LINEAR[usize::from(level)]);
        let [x, y, z] =
            SHARES.map(|[of_red, of_blue]| match green + of_red * (red - green) + of_blue * (blue - green) {
                dark @ ..=0.008_856 => 7.787 * dark + 16.0 / 116.0,
                light => light.cbrt(),
            });
        [116.0 * y - 16.0, 500.0 * (x - y), 200.0 * (y - z)]
    };
    image.pixels().map(convert).collect()
}

/// Each pixel as a point of the HSV cone: hue is the angle, saturation times value the radius, and value the height.
///
/// Hue as a plain number could not be averaged, since it wraps around at red and means nothing in gray.
pub(super) fn hsv_cone(image: &RgbImage) -> Vec<[f32; 3]> {
    let convert = |pixel: &image::Rgb<u8>| {
        let [red, green, blue] = pixel.0.map(|level| f32::from(level) / 255.0);
        let value = red.max(green).max(blue);
        let chroma = value - red.min(green).min(blue);
        let sixths = match value {
            _ if chroma == 0.0 => 0.0,
            _ if value == red => (green - blue) / chroma,
            _ if value == green => 2.0 + (blue - red) / chroma,
            _ => 4.0 + (red - green) / chroma,
        };
        let (sine, cosine) = (sixths * std::f32::consts::FRAC_PI_3).sin_cos();
        [chroma * cosine, chroma * sine, value]
    };
    image.pixels().map(convert).collect()
}

#[cfg(test)]
mod tests {
    use super::super::squared_distance;
    use super::*;

    #[test]
    fn colors_have_their_known_coordinates() {
        let image = RgbImage::from_vec(4, 1, vec![255, 255, 255, 0, 0, 0, 255, 0, 0, 0, 0, 255]).unwrap();
        let in_lab = [[100.0, 0.0, 0.0], [0.0; 3], [53.24, 80.09, 67.20], [32.30, 79.19, -107.86]];
        let in_cone = [[0.0, 0.0, 1.0], [0.0; 3], [1.0, 0.0, 1.0], [-0.5, -0.866, 1.0]];
        for (found, known) in lab(&image).iter().zip(&in_lab).chain(hsv_cone(&image).iter().zip(&in_cone)) {
            assert!(squared_distance(found, known) < 1e-3, "{found:?} is not {known:?}");
        }
    }
}
