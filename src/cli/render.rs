//! `twinlight render`.

use std::path::PathBuf;

use clap::Args;
use twinlight::model::Picture;

use super::sequence::Sequence;
use super::stage::Stage;
use super::{Outcome, Status};

#[derive(Args)]
pub struct Render {
    /// The PNG file to write
    #[arg(short, long, value_name = "OUT.png")]
    output: PathBuf,
    /// The scene's time
    #[arg(long, value_name = "SECONDS", default_value_t = 0.0, allow_negative_numbers = true, value_parser = parse_time)]
    time: f32,
    #[command(flatten)]
    sequence: Sequence,
    #[command(flatten)]
    stage: Stage,
}

impl Render {
    pub fn run(&self) -> Outcome {
        let is_sequence = self.sequence.is_asked_for();
        Picture::check_save(if is_sequence { self.sequence.path(&self.output, 0) } else { self.output.clone() })?;
        let (scene, options) = self.stage.open()?;
        if is_sequence {
            self.sequence.render(&scene, &options, self.time, &self.output)?;
        } else {
            scene.render(self.time, &options)?.save(&self.output)?;
        }
        Ok(Status::Fine)
    }
}

fn parse_time(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|time: &f32| time.is_finite()).ok_or("expected a finite number of seconds")
}
