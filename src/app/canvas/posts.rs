//! Hooks over a whole image: post effects and buffers.

use glam::{Affine3, Vec3, Vec4};

use super::{Canvas, Viewport};
use crate::app::MaterialId;
use crate::app::checks::require;
use crate::frame::{self, Frame, Input, LiveBuffers, Settings};
use crate::{Error, Result};

/// A hook that runs over a whole image, which is its `uTexture`. A [`MaterialId`] converts to one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Post {
    /// Only its shader and that one's uniforms count.
    pub material: MaterialId,
    /// The shader's `uParams`.
    pub params: Vec3,
    /// The shader's `uColor`.
    pub color: Vec4,
    /// Whether it runs on unclamped light: before bloom, the tone map and the 2D content that lies over all objects.
    pub on_light: bool,
    /// Whether the alpha that it returns is stored. A buffer's always is.
    pub replaces_alpha: bool,
}

impl Post {
    /// One that runs on the finished picture, and keeps its alpha.
    pub fn new(material: MaterialId) -> Self {
        Self { material, params: Vec3::ZERO, color: Vec4::ONE, on_light: false, replaces_alpha: false }
    }
}

impl From<MaterialId> for Post {
    fn from(material: MaterialId) -> Self {
        Self::new(material)
    }
}

/// The buffers that an engine's frames go on with. A back end keeps only one set.
#[derive(Default)]
pub(super) struct KeptBuffers {
    live: Option<LiveBuffers>,
    is_used: bool,
}

impl KeptBuffers {
    pub fn end_frame(&mut self) {
        self.live = self.live.filter(|_| self.is_used);
        self.is_used = false;
    }
}

impl Canvas<'_> {
    /// Runs a hook over the canvas, after those that were added before it.
    pub fn post(&mut self, post: impl Into<Post>) -> Result {
        let post = post.into();
        let [width, height] = self.viewport.frame.settings.size.map(|side| side as f32);
        let stretch = Affine3::from_scale(Vec3::new(width, height, 1.0));
        let add = if post.on_light { Frame::add_light_post } else { Frame::add_post };
        self.add_hook(post, false, |frame, object| add(frame, object, stretch))
    }

    /// Adds a picture of floats that starts at zero, and that a hook draws again 60 times a second. Other hooks read it
    /// as a [`Buffer`](crate::app::Buffer), numbered from 0 as they are added.
    ///
    /// Buffers go on for as long as each frame adds them with the same shaders and sizes, whatever else changes. In
    /// their hooks, `uFrame` counts from their start. All the canvases of a frame that have buffers must have the same.
    pub fn buffer(&mut self, post: impl Into<Post>, size: [u32; 2]) -> Result {
        require("a buffer", &size, &[(Settings::allows(size), "sides from 1 to 16384")])?;
        let count = self.viewport.frame.images.buffers.len();
        if count == Frame::MAX_BUFFERS {
            return Err(Error::Argument(format!("a canvas may have {count} buffers, and this is one more")));
        }
        self.viewport.adds_buffers = true;
        self.add_hook(Post { replaces_alpha: true, ..post.into() }, true, |frame, object| {
            frame.add_buffer(object, size)
        })
    }

    fn add_hook(&mut self, post: Post, is_buffer: bool, add: impl FnOnce(&mut Frame, &frame::Object<'_>)) -> Result {
        let Post { material, params, color, replaces_alpha, .. } = post;
        require("a post", &post, &[(params.is_finite() && color.is_finite(), "finite `params` and `color`")])?;
        let part = self.assets.post_part(material, replaces_alpha, self.library)?;
        let is_of_scene = |input| matches!(input, Input::SceneColor | Input::SceneDepth | Input::SceneNormal);
        if is_buffer && part.1.hook.reads.iter().any(|read| is_of_scene(read.input)) {
            return Err(Error::Argument("a buffer's hook cannot read the scene, which is drawn after it".to_owned()));
        }
        add(self.viewport.open(), &frame::Object { params, color, ..frame::Object::new(std::slice::from_ref(part)) });
        Ok(())
    }
}

impl Viewport {
    /// For a finished frame that was begun from a view, or has been given a buffer.
    pub(super) fn continue_buffers(&mut self, kept: &mut KeptBuffers) -> Result {
        let count = self.frame.images.buffers.len();
        let mut inputs = self.frame.draws.iter().flat_map(|draw| &draw.surface.hook.reads).map(|read| read.input);
        if let Some(Input::Buffer(number)) =
            inputs.find(|input| matches!(*input, Input::Buffer(own) if own as usize >= count))
        {
            return Err(Error::Argument(format!(
                "a hook reads `Buffer({number})`, but its canvas has {count} buffers"
            )));
        }
        if count > 0 {
            let live = Some(self.frame.continue_buffers(kept.live));
            if kept.is_used && kept.live != live {
                return Err(Error::Argument(
                    "all the canvases of a frame that have buffers must have the same".to_owned(),
                ));
            }
            *kept = KeptBuffers { live, is_used: true };
        }
        Ok(())
    }
}
