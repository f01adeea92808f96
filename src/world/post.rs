//! Hooks that run over a whole image: post effects and buffers.

use super::Item;
use super::item::full_screen;
use crate::frame::Frame;

pub(crate) struct Post {
    pub item: Item,
    pub stage: PostStage,
}

/// What a hook runs over.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum PostStage {
    Picture,
    /// The scene's unclamped light.
    Light,
    /// A buffer of its own, once each step. Buffers are numbered in the world's order.
    Buffer(BufferSize),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum BufferSize {
    /// As a share of the picture's.
    Scale(f32),
    Pixels([u32; 2]),
}

impl Post {
    pub(super) fn add_to(&self, frame: &mut Frame) {
        let object = self.item.object();
        match self.stage {
            PostStage::Picture => frame.add_post(&object, full_screen(frame)),
            PostStage::Light => frame.add_light_post(&object, full_screen(frame)),
            PostStage::Buffer(BufferSize::Pixels(size)) => frame.add_buffer(&object, size),
            PostStage::Buffer(BufferSize::Scale(scale)) => {
                frame.add_buffer(&object, frame.settings().size.map(|side| (side as f32 * scale + 0.5) as u32));
            }
        }
    }
}
