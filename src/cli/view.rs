//! `twinlight view`.

use clap::Args;
use twinlight::app::Config;
use twinlight::{Document, Engine, Studio};

use super::stage::{Input, Stage};
use super::{Outcome, Status};

/// Around a target's picture, and behind a scene that is transparent.
const BACKDROP: [u8; 4] = [13, 14, 18, 255];

#[derive(Args)]
#[command(
    mut_arg("size", |size| size.help("The window's size in points [default: 1280x720]")),
    after_help = "Drag to orbit, click to select, and press F1 for the keys. Files are shown again as they are saved."
)]
pub struct View {
    #[command(flatten)]
    stage: Stage,
}

impl View {
    pub fn run(&self) -> Outcome {
        let (drawing, default) = (&self.stage.drawing, Config::default());
        drawing.limit_threads()?;
        let mut document = match self.stage.input()? {
            Input::Demo => Document::demo(),
            Input::File(path) => Document::open(path)?,
            Input::Model(path, up) => Document::open_model(path, up)?,
            Input::Hook(path, subject) => Document::open_hook(path, subject)?,
        };
        document.set_build(drawing.build.get());
        if let Some(name) = &document.build().target {
            drawing.check_backend(document.project()?.target(name)?.is_board())?;
        }
        let (size, options) = (drawing.size.unwrap_or(default.size), drawing.options(document.options()));
        let engine = Engine::new(Config { size, options, background: BACKDROP, ..default });
        let mut studio = Studio::new(&engine, document, self.stage.viewpoint());
        engine.run(&mut studio)?;
        Ok(Status::Fine)
    }
}
