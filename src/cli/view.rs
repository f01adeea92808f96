//! `twinlight view`.

use clap::Args;

use super::stage::Stage;
use super::{Outcome, Status};

#[derive(Args)]
#[command(after_help = "Drag to orbit, drag with Shift or the right button to pan, and use the wheel to zoom. \
                        R resets the camera; Q or Escape closes the window.")]
pub struct View {
    #[command(flatten)]
    stage: Stage,
}

impl View {
    pub fn run(&self) -> Outcome {
        let (scene, options) = self.stage.open()?;
        twinlight::view(scene, &options)?;
        Ok(Status::Fine)
    }
}
