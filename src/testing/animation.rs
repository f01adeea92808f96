//! Many pictures as one file that plays in a loop.

use std::io::{self, Write};
use std::path::Path;

use rayon::prelude::*;

use crate::compare::png::{cause, encoder};
use crate::model::Picture;
use crate::{Error, files};

/// From 1, which chooses a frame's 256 colours best, to 30, which is quickest.
const GIF_SPEED: i32 = 15;

/// A GIF's frames wait until there is one for each thread, or they have this many pixels.
const MOST_WAITING_PIXELS: usize = 1 << 25;

/// Takes an animation's next picture.
pub type AddFrame<'a> = &'a mut (dyn FnMut(&Picture) -> Result<(), Error> + Send);

/// An animated PNG (`.apng`) or GIF (`.gif`) file that is yet to be written.
#[derive(Clone, Copy, Debug)]
pub struct Animation {
    /// The size of every frame.
    pub size: [u32; 2],
    /// How many frames there are.
    pub frames: u32,
    /// How many make a second.
    pub fps: f64,
}

impl Animation {
    /// Whether a file of this name holds an animation.
    pub fn is_animation_path(path: impl AsRef<Path>) -> bool {
        matches!(files::extension(path.as_ref()).as_str(), "apng" | "gif")
    }

    /// Writes the file, whole or not at all. `draw` must add all the frames; they are encoded as they come.
    pub fn save(
        self,
        path: impl AsRef<Path>,
        draw: impl FnOnce(AddFrame<'_>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let path = path.as_ref();
        files::write_whole(path, |file| {
            let mut writer = self.start(&files::extension(path), file).map_err(files::unwritable(path))?;
            let mut numbers = 0..;
            draw(&mut |picture| {
                self.add(&mut writer, numbers.next().unwrap_or(0), picture).map_err(files::unwritable(path))
            })?;
            let finished = match writer {
                Writer::Png(writer) => writer.finish().map_err(cause),
                Writer::Gif(mut writer, waiting) => self
                    .write_gif_frames(&mut writer, waiting)
                    .and_then(|()| writer.into_inner().map(drop).map_err(io::Error::other)),
            };
            finished.map_err(files::unwritable(path))
        })
    }

    fn start<W: Write>(self, extension: &str, file: W) -> io::Result<Writer<W>> {
        match extension {
            "apng" => {
                let mut encoder = encoder(file, self.size, png::Compression::Fast)?;
                encoder.validate_sequence(true);
                // A delay is a fraction of two 16-bit numbers.
                let scale = (f64::from(u16::MAX) / self.fps.max(1.0)).floor().clamp(1.0, 1000.0);
                encoder.set_animated(self.frames, 0).map_err(cause)?;
                encoder.set_frame_delay(scale as u16, ((self.fps * scale).round() as u16).max(1)).map_err(cause)?;
                encoder.write_header().map(Writer::Png).map_err(cause)
            }
            "gif" if self.fps > 50.0 => Err(io::Error::other("a GIF plays at most 50 frames a second")),
            "gif" => {
                let [width, height] = self.short_size()?;
                let mut writer = gif::Encoder::new(file, width, height, &[]).map_err(io::Error::other)?;
                writer.set_repeat(gif::Repeat::Infinite).map_err(io::Error::other)?;
                Ok(Writer::Gif(writer, Vec::new()))
            }
            _ => Err(io::Error::other("the name of an animation must end in `.apng` or `.gif`")),
        }
    }

    fn add(self, writer: &mut Writer<impl Write>, number: u32, picture: &Picture) -> io::Result<()> {
        if picture.size() != self.size {
            return Err(io::Error::other("all the frames of an animation must have its size"));
        }
        match writer {
            Writer::Png(writer) => writer.write_image_data(picture.pixels().as_flattened()).map_err(cause),
            Writer::Gif(writer, waiting) => {
                let cut_out = |&[r, g, b, alpha]: &[u8; 4]| if alpha < 128 { [0; 4] } else { [r, g, b, 255] };
                waiting.push((number, picture.pixels().iter().map(cut_out).collect()));
                let has_room = waiting.len() < rayon::current_num_threads()
                    && waiting.len() * picture.pixels().len() < MOST_WAITING_PIXELS;
                if has_room { Ok(()) } else { self.write_gif_frames(writer, std::mem::take(waiting)) }
            }
        }
    }

    /// Choosing a frame's colours takes many times as long as drawing it, so several are encoded at once.
    fn write_gif_frames(self, writer: &mut gif::Encoder<impl Write>, pictures: Waiting) -> io::Result<()> {
        let [width, height] = self.short_size()?;
        let frames = pictures.into_par_iter().map(|(number, mut pixels)| {
            let mut frame = gif::Frame::from_rgba_speed(width, height, pixels.as_flattened_mut(), GIF_SPEED);
            // Delays are whole hundredths of a second. Rounding each start keeps the total right.
            let start = |number: u32| (f64::from(number) * 100.0 / self.fps).round();
            frame.delay = (start(number + 1) - start(number)) as u16;
            frame.dispose = gif::DisposalMethod::Background;
            frame.make_lzw_pre_encoded();
            frame
        });
        let frames: Vec<_> = frames.collect();
        frames.iter().try_for_each(|frame| writer.write_lzw_pre_encoded_frame(frame)).map_err(io::Error::other)
    }

    fn short_size(self) -> io::Result<[u16; 2]> {
        let [width, height] = self.size.map(|side| u16::try_from(side).map_err(io::Error::other));
        Ok([width?, height?])
    }
}

enum Writer<W: Write> {
    Png(png::Writer<W>),
    Gif(gif::Encoder<W>, Waiting),
}

/// The number and the pixels of each frame that is yet to be encoded.
type Waiting = Vec<(u32, Vec<[u8; 4]>)>;
