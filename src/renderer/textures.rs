//! Render to texture on a GPU. The `Texture` is then only a stand-in, by which surfaces find the GPU's pixels.

use std::sync::Arc;

use super::Renderer;
use crate::Error;
use crate::frame::Frame;
use crate::model::{Picture, Texture};

impl Renderer {
    /// Whether a GPU draws every frame, so that pixels may stay there.
    pub(crate) fn keeps_textures(&self) -> bool {
        self.accelerator.as_ref().is_some_and(|gpu| gpu.has_drawn_all())
    }

    /// Whether the GPU has the pixels that a texture stands in for.
    pub(crate) fn holds(&self, texture: &Texture) -> bool {
        self.accelerator.as_ref().is_some_and(|gpu| gpu.holds(texture))
    }

    /// Draws a frame of the texture's size, and says whether the GPU did.
    pub(crate) fn draw_into(&mut self, frame: &Frame, texture: &Arc<Texture>) -> Result<bool, Error> {
        self.accelerator.as_mut().map_or(Ok(false), |gpu| gpu.draw_into(frame, texture))
    }

    /// Reads back the pixels that a texture stands in for, and says whether the GPU still had them.
    pub(crate) fn fetch(&mut self, texture: &Texture, picture: &mut Picture) -> bool {
        self.accelerator.as_mut().is_some_and(|gpu| gpu.fetch(texture, picture))
    }
}
