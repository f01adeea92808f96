//! `twinlight render`.

use std::path::PathBuf;

use clap::Args;
use twinlight::model::Picture;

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
    stage: Stage,
}

impl Render {
    pub fn run(&self) -> Outcome {
        Picture::check_save(&self.output)?;
        let (scene, options) = self.stage.open()?;
        scene.render(self.time, &options)?.save(&self.output)?;
        Ok(Status::Fine)
    }
}

fn parse_time(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|time: &f32| time.is_finite()).ok_or("expected a finite number of seconds")
}
