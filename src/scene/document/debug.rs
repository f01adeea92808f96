//! Scenes that show how they are made, in place of how they look.

use super::Document;
use crate::frame::{DebugView, Settings};
use crate::scene::wireframe;
use crate::shader::Instrumentation;
use crate::{Error, Scene};

const BACKGROUND: [u8; 4] = [15, 18, 23, 255];

impl Document {
    /// The scene's objects, without their lights, 2D content or post effects, in a debug view.
    pub fn debug_scene(&self, view: DebugView) -> Result<Scene, Error> {
        let mut scene = self.loader()?.load_aside(self.parse()?, &self.drafts, Instrumentation::None)?;
        // A board has no such passes.
        let format = Settings::default().format;
        scene.settings = Settings { background: BACKGROUND, linear: false, format, ..scene.settings };
        scene.world().debug_view = Some(view);
        if view == DebugView::Wireframe {
            wireframe::unweld(&mut scene.world());
        }
        Ok(scene)
    }
}
