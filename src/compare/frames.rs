//! Reads every frame of a picture file.

use std::io::BufReader;
use std::path::Path;

use image::codecs::gif::GifDecoder;
use image::codecs::png::PngDecoder;
use image::codecs::webp::WebPDecoder;
use image::{AnimationDecoder, DynamicImage, ImageDecoder, ImageFormat, ImageReader, Limits};

use super::pixels::Pixels;
use super::rows;
use crate::model::Picture;
use crate::{Error, files, import};

/// They are decoded one at a time, so that a long animation takes no more memory than a short one.
pub(super) type Frames<'a> = Box<dyn Iterator<Item = Result<Pixels, Error>> + 'a>;

/// Two stills are decoded at once, on two threads.
pub(super) fn open_both([a, b]: [&Path; 2]) -> [Frames<'_>; 2] {
    match [a, b].map(open_animation) {
        [None, None] => <[_; 2]>::from(rayon::join(|| read_still(a), || read_still(b))).map(one_frame),
        [one, other] => {
            [(one, a), (other, b)].map(|(frames, path)| frames.unwrap_or_else(|| one_frame(read_still(path))))
        }
    }
}

/// Refuses a file that holds more than a [`Picture`] can: further frames, or further bits.
pub(crate) fn read_exact_picture(path: &Path) -> Result<Picture, Error> {
    let mut frames = open_animation(path).unwrap_or_else(|| one_frame(read_still(path)));
    let picture = frames.next().transpose()?.and_then(Pixels::into_exact_picture).filter(|_| frames.next().is_none());
    picture.ok_or_else(|| Error::unusable(path, "it is not a single frame of 8 bits a channel"))
}

fn one_frame<'a>(still: Result<Pixels, Error>) -> Frames<'a> {
    Box::new(std::iter::once(still))
}

fn read_still(path: &Path) -> Result<Pixels, Error> {
    match rows::open(path).and_then(rows::PngRows::into_picture) {
        Some(picture) => Ok(Pixels::Bytes(picture)),
        None => import::decode_image(path).map(Pixels::from),
    }
}

/// `None` for a still, and for a header that is wrong, which [`read_still`] then puts into words.
fn open_animation(path: &Path) -> Option<Frames<'_>> {
    let file = files::open(path).ok()?;
    let length = file.limit();
    let reader = ImageReader::new(BufReader::new(file)).with_guessed_format().ok()?;
    let (size, frames) = match reader.format()? {
        ImageFormat::Png => {
            let decoder = PngDecoder::new(reader.into_inner()).ok()?;
            decoder.is_apng().ok()?.then_some((decoder.dimensions(), decoder.apng().ok()?.into_frames()))?
        }
        ImageFormat::WebP => {
            let decoder = WebPDecoder::new(reader.into_inner()).ok()?;
            decoder.has_animation().then_some((decoder.dimensions(), decoder.into_frames()))?
        }
        ImageFormat::Gif => {
            let mut decoder = GifDecoder::new(reader.into_inner()).ok()?;
            // A frame states a size of its own, which may be far above the file's.
            decoder.set_limits(Limits::default()).ok()?;
            (decoder.dimensions(), decoder.into_frames())
        }
        _ => return None,
    };
    import::check_claimed_size(size.into(), length).ok()?;
    Some(Box::new(frames.enumerate().map(move |(number, frame)| match frame {
        Ok(frame) => Ok(DynamicImage::from(frame.into_buffer()).into()),
        Err(cause) => Err(Error::unusable(path, format!("frame {number} of the animation cannot be read: {cause}"))),
    })))
}
