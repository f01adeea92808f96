//! KTX2 images in Basis Universal's formats, ETC1S and UASTC among them. The basisu crate transcodes them.

use basisu::{DecodeFlags, TargetFormat, Transcoder};
use image::error::{DecodingError, ImageFormatHint};
use image::{ColorType, ImageDecoder, ImageError, ImageResult};

/// Only the largest level is read, since every texture makes its own smaller ones.
pub(super) struct Ktx2<'a> {
    bytes: &'a [u8],
    size: [u32; 2],
}

impl<'a> Ktx2<'a> {
    pub const SIGNATURE: &'static [u8] = b"\xabKTX 20\xbb\r\n\x1a\n";

    /// The start of a file is enough to tell its size.
    pub fn new(bytes: &'a [u8]) -> Result<Self, &'static str> {
        let word = |at: usize| bytes.get(at..).and_then(<[u8]>::first_chunk).map(|&word| u32::from_le_bytes(word));
        let size = word(20).zip(word(24)).ok_or("the image is cut short")?;
        Ok(Self { bytes, size: size.into() })
    }
}

impl ImageDecoder for Ktx2<'_> {
    fn dimensions(&self) -> (u32, u32) {
        self.size.into()
    }

    fn color_type(&self) -> ColorType {
        ColorType::Rgba8
    }

    fn read_image(self, pixels: &mut [u8]) -> ImageResult<()> {
        // The crate allocates what the level claims to inflate to. A block of 4x4 texels has 16 bytes, in each of six faces.
        let [columns, rows] = self.size.map(|side| u64::from(side.div_ceil(4)));
        let claimed = self.bytes.get(96..).and_then(<[u8]>::first_chunk).map_or(0, |&bytes| u64::from_le_bytes(bytes));
        let transcoded = Transcoder::new(self.bytes).and_then(|image| match claimed <= columns * rows * 16 * 6 {
            true => image.transcode_into(0, TargetFormat::Rgba32, DecodeFlags::NONE, pixels),
            false => Err(basisu::Error::InvalidData),
        });
        transcoded.map_err(|error| {
            let cause = match error {
                basisu::Error::Truncated => "it is cut short",
                _ => "its data is not valid ETC1S or UASTC",
            };
            ImageError::Decoding(DecodingError::new(ImageFormatHint::Name("KTX2".into()), cause))
        })
    }

    fn read_image_boxed(self: Box<Self>, pixels: &mut [u8]) -> ImageResult<()> {
        (*self).read_image(pixels)
    }
}
