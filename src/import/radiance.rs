//! The header of a Radiance picture. The image crate takes only one order of pixels, and applies none of the header.

use std::io::{Cursor, Read};

use glam::{Mat3, Vec3};
use image::codecs::hdr::HdrDecoder;
use image::metadata::Orientation;
use image::{ImageDecoder, ImageResult};

use super::color_space::matrix_to_srgb;

pub(super) struct Header<'a> {
    /// The length of a scanline, and how many there are.
    size: [u32; 2],
    pub orientation: Orientation,
    /// From the stored colour to the light in the scene, with sRGB's primaries.
    pub to_radiance: Mat3,
    scanlines: &'a [u8],
}

impl<'a> Header<'a> {
    /// The name of any program may follow.
    pub const SIGNATURE: &'static [u8] = b"#?";

    pub fn parse(mut bytes: &'a [u8]) -> Result<Self, String> {
        let mut next_line = || {
            let line = bytes.split_off(..=memchr::memchr(b'\n', bytes)?)?;
            Some(String::from_utf8_lossy(line.trim_ascii_end()))
        };
        let cut_short = "the image is cut short";
        let mut gain = Vec3::ONE;
        let mut primaries = None;
        // An indented line is from the header of a picture that this one was made from, and so matches no key.
        while let Some(line) = Some(next_line().ok_or(cut_short)?).filter(|line| !line.is_empty()) {
            let (key, value) = line.split_once('=').unwrap_or_default();
            match key {
                "FORMAT" if value.trim() != "32-bit_rle_rgbe" => {
                    return Err(format!("its format is {:.40}, and only 32-bit_rle_rgbe can be read", value.trim()));
                }
                "EXPOSURE" => gain *= positive_numbers(value).map_or(1.0, |[exposure]| exposure),
                "COLORCORR" => gain *= positive_numbers(value).map_or(Vec3::ONE, Vec3::from),
                // Photoshop writes zeros here.
                "PRIMARIES" => primaries = positive_numbers(value).and_then(matrix_to_srgb),
                _ => {}
            }
        }
        let (size, orientation) = resolution(&next_line().ok_or(cut_short)?)
            .ok_or("the image is damaged: its header is not followed by a size such as `-Y 512 +X 1024`")?;
        let to_radiance = primaries.unwrap_or_default() * Mat3::from_diagonal(gain.recip());
        Ok(Self { size, orientation, to_radiance, scanlines: bytes })
    }

    /// Of the scanlines, as they are stored.
    pub fn decoder(&self) -> ImageResult<impl ImageDecoder + use<'a>> {
        let [length, count] = self.size;
        HdrDecoder::new(Cursor::new(format!("#?RADIANCE\n\n-Y {count} +X {length}\n")).chain(self.scanlines))
    }
}

fn positive_numbers<const N: usize>(text: &str) -> Option<[f32; N]> {
    let number = |word: &str| word.parse().ok().filter(|number: &f32| number.is_normal() && *number > 0.0);
    text.split_whitespace().map(number).collect::<Option<Vec<_>>>()?.try_into().ok()
}

/// The first axis counts scanlines. Y runs up.
fn resolution(line: &str) -> Option<([u32; 2], Orientation)> {
    let [slow, count, fast, length] = Vec::from_iter(line.split_whitespace().take(5)).try_into().ok()?;
    let orientation = match [slow, fast] {
        ["-Y", "+X"] => Orientation::NoTransforms,
        ["-Y", "-X"] => Orientation::FlipHorizontal,
        ["+Y", "-X"] => Orientation::Rotate180,
        ["+Y", "+X"] => Orientation::FlipVertical,
        ["+X", "-Y"] => Orientation::Rotate90FlipH,
        ["-X", "-Y"] => Orientation::Rotate90,
        ["-X", "+Y"] => Orientation::Rotate270FlipH,
        ["+X", "+Y"] => Orientation::Rotate270,
        _ => return None,
    };
    Some(([length.parse().ok()?, count.parse().ok()?], orientation))
}
