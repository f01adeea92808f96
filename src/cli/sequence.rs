//! `twinlight render --frames`: numbered pictures.

use std::ops::Range;
use std::path::{Path, PathBuf};

use clap::Args;
use twinlight::frame::Frame;
use twinlight::model::Picture;
use twinlight::{Error, Moment, Options, Purpose, Renderer, Scene};

const LEAST_DIGITS: usize = 4;

#[derive(Args)]
pub struct Sequence {
    /// Draw this many pictures from the given time on, as OUT_0000.png, OUT_0001.png and so on
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    frames: Option<u32>,
    /// How many of those frames make a second
    #[arg(long, value_name = "F", default_value_t = 30.0, requires = "frames", value_parser = parse_rate)]
    fps: f64,
    /// Draw only the I-th of N parts of the sequence, counting from 1
    #[arg(long, value_name = "I/N", requires = "frames", value_parser = parse_shard)]
    shard: Option<(u32, u32)>,
}

impl Sequence {
    pub fn is_asked_for(&self) -> bool {
        self.frames.is_some()
    }

    /// The file for a frame. All the numbers have as many digits, so that the names sort.
    pub fn path(&self, output: &Path, number: usize) -> PathBuf {
        let digits = (self.frames.unwrap_or(1) - 1).to_string().len().max(LEAST_DIGITS);
        let mut name = output.file_stem().unwrap_or_default().to_owned();
        name.push(format!("_{number:0digits$}"));
        output.with_file_name(name).with_added_extension(output.extension().unwrap_or_default())
    }

    pub fn render(&self, scene: &Scene, options: &Options, start: f32, output: &Path) -> Result<(), Error> {
        let numbers = self.numbers();
        let build = |index: usize, frame: &mut Frame| {
            let time = f64::from(start) + (numbers.start + index) as f64 / self.fps;
            scene.build_frame(frame, &Moment::at(time as f32));
            Ok(())
        };
        let save = |index: usize, picture: &Picture| picture.save(self.path(output, numbers.start + index));
        Renderer::new(options, Purpose::Sequence)?.draw_sequence(numbers.len(), build, save)
    }

    fn numbers(&self) -> Range<usize> {
        let (part, parts) = self.shard.unwrap_or((1, 1));
        let end_of = |part: u32| (u64::from(self.frames.unwrap_or(1)) * u64::from(part) / u64::from(parts)) as usize;
        end_of(part - 1)..end_of(part)
    }
}

fn parse_rate(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|rate| (1e-6..=1e6).contains(rate)).ok_or("expected a rate from 0.000001 to 1000000")
}

fn parse_shard(text: &str) -> Result<(u32, u32), &'static str> {
    let shard = text.split_once('/').and_then(|(part, parts)| Some((part.parse().ok()?, parts.parse().ok()?)));
    shard.filter(|(part, parts)| (1..=*parts).contains(part)).ok_or("expected I/N, such as 2/5, with I from 1 to N")
}
