//! From a file, or a host's samples, to upright and opaque pixels of 8 bits a channel.

use std::io::{Cursor, Read};

use edgematch_graph::Graph;
use image::metadata::Orientation;
use image::{DynamicImage, ImageBuffer, ImageDecoder, ImageError, ImageFormat, ImageReader, Limits, RgbImage};

use super::{Regions, extract};
use crate::error::{Cause, Fault};
use crate::format::{Parsed, Piece, Pieces};
use crate::limits::{self, MAX_IMAGE_BYTES, MAX_PIXELS};
use crate::source::{Source, is_stdin};

/// However small its file, an image is as much work as this many bytes of text.
const LEAST_WEIGHT: usize = 32 << 10;

pub(super) fn cut(source: Source) -> Result<Pieces, Fault> {
    let metadata = source.path.metadata().ok().filter(|metadata| metadata.is_file() && !is_stdin(&source.path));
    let size = metadata.map(|metadata| usize::try_from(metadata.len()).unwrap_or(usize::MAX));
    let piece = move || {
        let size = size.unwrap_or(0);
        Ok(Piece::new(None, size.clamp(LEAST_WEIGHT, MAX_IMAGE_BYTES), move || parse(source, size)))
    };
    Ok(Box::new((size != Some(0)).then(piece).into_iter()))
}

fn parse(source: Source, size: usize) -> Result<Parsed, Fault> {
    let check = |bytes| limits::check(bytes, MAX_IMAGE_BYTES, "bytes for one image");
    check(size)?;
    let (name, regions) = (source.name.clone(), source.options.regions);
    let mut bytes = Vec::with_capacity(size);
    // No image starts with a byte order mark, so the text stream hands its bytes on as they are.
    source.text()?.take(MAX_IMAGE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    check(bytes.len())?;
    let graph = extract::graph(regions, decode(bytes)?, name.rsplit('/').nth(1));
    Ok(graph.into())
}

/// The content tells the encoding, since images are often saved under another's extension.
fn decode(bytes: Vec<u8>) -> Result<RgbImage, Cause> {
    let format = image::guess_format(&bytes).ok().filter(ImageFormat::reading_enabled);
    let format =
        format.ok_or_else(|| Cause::malformed("this is not a PNG, JPEG, GIF, BMP, TIFF, WebP or PNM image"))?;
    if format == ImageFormat::Jpeg && is_cut_off(&bytes) {
        return Err(Cause::malformed("the JPEG image is cut off before its end"));
    }
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    let mut allowance = Limits::default();
    // The default would refuse some images below the stated limit, at 16 bits and four channels.
    allowance.max_alloc = Some(16 * MAX_PIXELS as u64);
    reader.limits(allowance);
    let damaged = |error: ImageError| Cause::malformed(format!("the image cannot be decoded: {error}"));
    let mut decoder = reader.into_decoder().map_err(damaged)?;
    let (width, height) = decoder.dimensions();
    count_pixels(width, height)?;
    // Viewers show an image whose EXIF block is damaged as it is stored.
    let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
    let mut image = DynamicImage::from_decoder(decoder).map_err(damaged)?;
    image.apply_orientation(orientation);
    Ok(over_white(image))
}

/// Whether a JPEG's pixel data lacks its end mark. The decoder would fill in the rest with gray, and say nothing.
fn is_cut_off(jpeg: &[u8]) -> bool {
    const START_OF_SCAN: u8 = 0xda;
    // The segments before the first scan are stepped over: a preview in one of them has an end mark of its own.
    let mut rest = &jpeg[2..];
    while let &[0xff, marker, high, low, ..] = rest
        && marker != START_OF_SCAN
    {
        let len = if marker == 0xff { 1 } else { 2 + usize::from(u16::from_be_bytes([high, low])) };
        rest = rest.get(len..).unwrap_or_default();
    }
    memchr::memmem::rfind(rest, b"\xff\xd9").is_none()
}

fn count_pixels(width: u32, height: u32) -> Result<usize, Cause> {
    let pixels = (width as usize).saturating_mul(height as usize);
    limits::check(pixels, MAX_PIXELS, "pixels in one image")?;
    if pixels == 0 { Err(Cause::malformed("the image has no pixels")) } else { Ok(pixels) }
}

fn over_white(mut image: DynamicImage) -> RgbImage {
    if image.color().has_alpha() {
        let mut layer = image.into_rgba8();
        for image::Rgba([color @ .., alpha]) in layer.pixels_mut() {
            *color = color.map(|level| 255 - ((u16::from(255 - level) * u16::from(*alpha) + 127) / 255) as u8);
        }
        image = layer.into();
    }
    image.into_rgb8()
}

impl Regions {
    /// The graph of an image that is already decoded, as [`read`](crate::read) makes it of a file. Its id is blank.
    ///
    /// `samples` holds the rows from the top, with one byte a pixel (gray), two (gray and alpha), three (sRGB) or four
    /// (sRGB and alpha).
    ///
    /// ```
    /// use edgematch_formats::Regions;
    ///
    /// let dark_over_light = [[0_u8; 64 * 32], [255; 64 * 32]].concat();
    /// let graph = Regions::Paper.extract(64, 64, &dark_over_light)?;
    /// assert_eq!((graph.vertices().len(), graph.edges().len()), (2, 1));
    /// # Ok::<(), edgematch_formats::Cause>(())
    /// ```
    pub fn extract(self, width: u32, height: u32, samples: &[u8]) -> Result<Graph, Cause> {
        let (pixels, len) = (count_pixels(width, height)?, samples.len());
        let image = match (len / pixels, len % pixels) {
            (1, 0) => ImageBuffer::from_vec(width, height, samples.into()).map(DynamicImage::ImageLuma8),
            (2, 0) => ImageBuffer::from_vec(width, height, samples.into()).map(DynamicImage::ImageLumaA8),
            (3, 0) => ImageBuffer::from_vec(width, height, samples.into()).map(DynamicImage::ImageRgb8),
            (4, 0) => ImageBuffer::from_vec(width, height, samples.into()).map(DynamicImage::ImageRgba8),
            _ => None,
        };
        let misfit =
            || Cause::malformed(format!("{len} bytes are not 1, 2, 3 or 4 for each of {width}×{height} pixels"));
        Ok(extract::graph(self, over_white(image.ok_or_else(misfit)?), None))
    }
}
