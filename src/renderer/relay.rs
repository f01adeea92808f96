//! Shows pictures that were drawn in software through a GPU's swap chain.

use std::sync::Arc;

use super::{Accelerator, Backend};
use crate::frame::layer::{Content, Layer, Rect, Stack};
use crate::model::{Id, Picture};

pub(crate) struct Relay(Accelerator);

impl Relay {
    pub fn open(window: &Arc<winit::window::Window>) -> Option<Self> {
        Accelerator::with_window(Backend::PreferGpu, window).inspect_err(|cause| log::debug!("{cause}")).ok().map(Self)
    }

    /// Says whether the window took the picture; `None` once the GPU has been given up.
    pub fn present(&mut self, picture: &Picture, vsync: bool) -> Option<bool> {
        let only = Layer { area: Rect::of_size(picture.size()), content: Content::Picture(picture, Id::next()) };
        let layer = |index| (index == 0).then_some(only);
        self.0.present(&Stack { size: picture.size(), background: [0, 0, 0, 255], layer: &layer }, vsync).ok()?
    }
}
