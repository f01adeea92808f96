//! `twinlight render --frames`: numbered pictures, an animation or a pipe.

use std::io::{self, IsTerminal};
use std::ops::Range;
use std::path::{Path, PathBuf};

use clap::Args;
use twinlight::frame::Frame;
use twinlight::model::Picture;
use twinlight::testing::{AddFrame, Animation};
use twinlight::{Error, Moment, Options, Purpose, Renderer, Scene};

use super::numbers::within;
use super::shard::Shard;
use super::{pipe, progress, unpiped};

/// Over nine hours, at 30 a second.
pub const MOST_FRAMES: i64 = 1_000_000;
const LEAST_DIGITS: usize = 4;

#[derive(Args)]
pub struct Sequence {
    /// Draw this many pictures from the given time on: an animation, or OUT_0000.png, OUT_0001.png and so on
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=MOST_FRAMES))]
    frames: Option<u32>,
    /// How many of those frames make a second
    #[arg(long, value_name = "F", default_value_t = 30.0, requires = "frames", value_parser = within(1e-6..=1e6))]
    fps: f64,
    /// Draw only the I-th of N parts of the sequence, counting from 1
    #[arg(long, value_name = "I/N", requires = "frames")]
    shard: Option<Shard>,
}

/// Where pictures go.
pub enum Output<'a> {
    File(&'a Path),
    /// Each number has this many digits, so that the names sort.
    Numbered(&'a Path, usize),
    Animation(&'a Path),
    /// One PNG after another.
    Pipe,
}

impl Sequence {
    pub fn is_asked_for(&self) -> bool {
        self.frames.is_some()
    }

    /// Finds what it can that is wrong with the output before anything is drawn.
    pub fn output<'a>(&self, path: &'a Path) -> Result<Output<'a>, Box<dyn std::error::Error>> {
        let output = match self.frames {
            _ if path == "-" && io::stdout().is_terminal() => {
                return Err("`-o -` writes PNG bytes, so send them to a pipe or a file".into());
            }
            _ if path == "-" => Output::Pipe,
            None if Animation::is_animation_path(path) => return Err("an animation needs `--frames N`".into()),
            Some(_) if Animation::is_animation_path(path) && self.numbers().is_empty() => {
                return Err("this shard has no frames, and an animation needs at least one".into());
            }
            Some(_) if Animation::is_animation_path(path) => Output::Animation(path),
            Some(frames) => Output::Numbered(path, (frames - 1).to_string().len().max(LEAST_DIGITS)),
            None => Output::File(path),
        };
        output.picture_path(0).map_or(Ok(()), Picture::check_save)?;
        Ok(output)
    }

    /// Finds the pictures that would replace an input, which is known only once the scene is open.
    pub fn check_replaced(&self, output: &Output<'_>) -> Result<(), Error> {
        let paths = self.numbers().filter_map(|number| output.picture_path(number));
        paths.filter(|path| path.exists()).try_for_each(Picture::check_save)
    }

    pub fn render(&self, scene: &Scene, options: &Options, start: f32, output: &Output<'_>) -> Result<(), Error> {
        let numbers = self.numbers();
        let mut renderer = Renderer::new(options, Purpose::Sequence)?;
        let build = |index: usize, frame: &mut Frame| {
            let time = f64::from(start) + (numbers.start + index) as f64 / self.fps;
            scene.build_frame(frame, &Moment::at(time as f32));
            Ok(())
        };
        let bar = progress::bar("frames", numbers.len());
        let mut draw = |add: AddFrame<'_>| {
            renderer.draw_sequence(numbers.len(), build, |_, picture| add(picture).inspect(|()| bar.inc(1)))
        };
        if let Output::Animation(path) = output {
            return Animation { size: scene.size(), frames: numbers.len() as u32, fps: self.fps }.save(path, draw);
        }
        let mut left = numbers.clone();
        draw(&mut |picture| output.write(left.next().unwrap_or(0), picture))
    }

    fn numbers(&self) -> Range<usize> {
        self.shard.unwrap_or_default().run_of(self.frames.unwrap_or(1) as usize)
    }
}

impl Output<'_> {
    /// Writes one picture of those that are not part of an animation.
    pub fn write(&self, number: usize, picture: &Picture) -> Result<(), Error> {
        if let Some(path) = self.picture_path(number) {
            return picture.save(path);
        }
        let mut bytes = Vec::new();
        picture.write_png(&mut bytes).map_err(unpiped)?;
        pipe(&bytes)
    }

    fn picture_path(&self, number: usize) -> Option<PathBuf> {
        match *self {
            Self::File(path) => Some(path.to_owned()),
            Self::Numbered(path, digits) => {
                let mut name = path.file_stem().unwrap_or_default().to_owned();
                name.push(format!("_{number:0digits$}"));
                Some(path.with_file_name(name).with_added_extension(path.extension().unwrap_or_default()))
            }
            Self::Animation(_) | Self::Pipe => None,
        }
    }
}
