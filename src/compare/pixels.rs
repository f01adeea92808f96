//! A picture at its file's own bit depth.

use image::{DynamicImage, ImageBuffer, Rgba, Rgba32FImage};
use rayon::prelude::*;

use crate::model::Picture;

/// One of 255 levels, in the units of 16 bits.
const LEVEL: f32 = 257.0;

/// One frame, in sRGB with straight alpha.
pub(super) enum Pixels {
    Bytes(Picture),
    Words(ImageBuffer<Rgba<u16>, Vec<u16>>),
    /// White is 1, and there is no limit above it.
    Floats(Rgba32FImage),
}

impl From<DynamicImage> for Pixels {
    fn from(image: DynamicImage) -> Self {
        match image.color().bytes_per_pixel() / image.color().channel_count() {
            1 => Self::Bytes(to_picture(image)),
            2 => Self::Words(image.into_rgba16()),
            _ => Self::Floats(image.into_rgba32f()),
        }
    }
}

/// Rounds to 8 bits, and clamps to white.
pub(crate) fn to_picture(image: DynamicImage) -> Picture {
    let mut picture = Picture::new(image.width(), image.height());
    picture.pixels_mut().as_flattened_mut().copy_from_slice(&image.into_rgba8());
    picture
}

impl Pixels {
    pub fn size(&self) -> [u32; 2] {
        match self {
            Self::Bytes(picture) => picture.size(),
            Self::Words(image) => image.dimensions().into(),
            Self::Floats(image) => image.dimensions().into(),
        }
    }

    /// `None` if 8 bits would lose something.
    pub fn into_exact_picture(self) -> Option<Picture> {
        match self {
            Self::Bytes(picture) => Some(picture),
            Self::Words(image) if image.iter().all(|word| word % 257 == 0) => Some(to_picture(image.into())),
            _ => None,
        }
    }

    fn into_picture(self) -> Picture {
        match self {
            Self::Bytes(picture) => picture,
            Self::Words(image) => to_picture(image.into()),
            Self::Floats(image) => to_picture(image.into()),
        }
    }

    /// With white at 65,535, so that 8 and 16 bits are whole numbers.
    fn sample(&self, index: usize) -> f32 {
        match self {
            Self::Bytes(picture) => f32::from(picture.pixels().as_flattened()[index]) * LEVEL,
            Self::Words(image) => image.as_raw()[index].into(),
            Self::Floats(image) => image.as_raw()[index] * 255.0 * LEVEL,
        }
    }
}

/// Two 8-bit pictures whose channels lie as many levels apart as those of the frames, once `round` has made that a
/// whole number. Rounding or clamping each frame alone would lose small differences, and all those above white.
pub(super) fn narrow(a: Pixels, b: Pixels, round: fn(f32) -> f32) -> [Picture; 2] {
    let size @ [width, height] = a.size();
    if size != b.size() || matches!((&a, &b), (Pixels::Bytes(_), Pixels::Bytes(_))) {
        return [a, b].map(Pixels::into_picture);
    }
    let mut pictures = [(); 2].map(|()| Picture::new(width, height));
    let [bytes_a, bytes_b] = pictures.each_mut().map(|picture| picture.pixels_mut().as_flattened_mut());
    bytes_a.par_iter_mut().zip(bytes_b).enumerate().for_each(|(index, (byte_a, byte_b))| {
        let [a, b] = [&a, &b].map(|pixels| pixels.sample(index));
        let distance = round((a - b).abs() / LEVEL).min(255.0) as u8;
        let low = ((a.min(b) / LEVEL).round() as u8).min(255 - distance);
        [*byte_a, *byte_b] = if a < b { [low, low + distance] } else { [low + distance, low] };
    });
    pictures
}
