//! The textures that a frame's passes draw into.

use std::sync::Arc;

use wgpu::{TextureFormat, TextureUsages, TextureView};

use super::Error;
use super::device::{Device, TextureShape};
use super::peel::Peels;
use super::screen::{Screen, Source};
use super::textures::byte_format;
use crate::frame::{Format, Frame, Image, PerImage, Progress};
use crate::model::Id;

pub(super) const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;
pub(super) const SAMPLED_TARGET: TextureUsages = TextureUsages::RENDER_ATTACHMENT.union(TextureUsages::TEXTURE_BINDING);

/// One of the frame's colour images.
pub(super) struct RenderTarget {
    /// What passes draw into.
    pub drawn: Source,
    /// What lookups read. It is the same texture, unless the image feeds back.
    pub read: TextureView,
    /// Each mip level of that.
    pub levels: Vec<Source>,
    /// Whether something was drawn since `read` was brought up to date.
    pub is_stale: bool,
    made_for: (Image, TextureFormat),
}

/// What a pass needs only while it runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Attachment {
    pub label: &'static str,
    pub size: [u32; 2],
    pub format: TextureFormat,
    pub samples: u32,
}

pub(super) struct RenderTargets {
    pub images: PerImage<Option<RenderTarget>>,
    pub progress: Progress,
    pub peels: Peels,
    /// Is replaced whenever an image is, and takes with it the bind groups that held the old one.
    pub generation: Arc<Id>,
    /// The version of the live buffers that its bind groups hold, if they hold those.
    live_version: Option<Id>,
    /// With whether the frame has used it.
    attachments: Vec<(Attachment, TextureView, Option<Source>, bool)>,
}

/// An app's buffers, which are lent to the targets of whichever frame has them.
#[derive(Default)]
pub(super) struct LiveBuffers {
    images: Vec<Option<RenderTarget>>,
    progress: Progress,
    /// Changes whenever an image may have been replaced.
    version: Option<Id>,
}

impl LiveBuffers {
    /// Puts them in the place of the targets' own, if a frame's are live. Gives what [`Self::take_back`] then needs.
    pub fn lend(&mut self, to: &mut RenderTargets, frame: &Frame) -> Option<Id> {
        let wanted = frame.simulation.is_live().then(|| *self.version.get_or_insert_with(Id::next));
        if !frame.images.buffers.is_empty() && std::mem::replace(&mut to.live_version, wanted) != wanted {
            to.generation = Arc::new(Id::next());
        }
        wanted?;
        self.swap(to);
        Some(*to.generation)
    }

    pub fn take_back(&mut self, from: &mut RenderTargets, generation: Id) {
        self.swap(from);
        if *from.generation != generation {
            self.version = Some(Id::next());
            from.live_version = self.version;
        }
    }

    fn swap(&mut self, other: &mut RenderTargets) {
        std::mem::swap(&mut self.images, &mut other.images.buffers);
        std::mem::swap(&mut self.progress, &mut other.progress);
    }
}

pub(super) fn texture_format(frame: &Frame, format: Format) -> TextureFormat {
    match format {
        Format::Depth => DEPTH_FORMAT,
        Format::Bytes => byte_format(frame.settings.linear),
        Format::Half => TextureFormat::Rgba16Float,
        Format::Float => TextureFormat::Rgba32Float,
        Format::Scalar => TextureFormat::R32Float,
    }
}

impl Default for RenderTargets {
    fn default() -> Self {
        let generation = Arc::new(Id::next());
        let (images, progress, peels, attachments) = Default::default();
        Self { images, progress, peels, generation, live_version: None, attachments }
    }
}

impl RenderTargets {
    /// Makes the images that a frame lacks. What does not suit is dropped first.
    pub fn fit(&mut self, device: &Device, screen: &Screen, frame: &Frame) -> Result<(), Error> {
        self.attachments.retain_mut(|(own, .., is_used)| std::mem::take(is_used) && own.size == frame.settings.size);
        self.peels.fit(frame.settings.size);
        self.images.transient.truncate(frame.images.transient.len());
        self.images.make_room(&frame.images, || None);
        for (id, &image) in frame.images.iter().filter(|(_, image)| image.format != Format::Depth) {
            let wanted = (image, texture_format(frame, image.format));
            if self.images[id].take_if(|render_target| render_target.made_for != wanted).is_some()
                || self.images[id].is_none()
            {
                self.generation = Arc::new(Id::next());
                self.images[id] = Some(RenderTarget::new(device, screen, wanted)?);
            }
        }
        Ok(())
    }

    /// With a way to read it, if `screen` is given.
    pub fn attachment(
        &mut self,
        device: &Device,
        screen: Option<&Screen>,
        wanted: Attachment,
    ) -> Result<(TextureView, Option<Source>), Error> {
        let is_wanted =
            |own: &Attachment, source: &Option<Source>| *own == wanted && source.is_some() == screen.is_some();
        if let Some((_, view, source, is_used)) = self.attachments.iter_mut().find(|own| is_wanted(&own.0, &own.2)) {
            *is_used = true;
            return Ok((view.clone(), source.clone()));
        }
        let usage = if screen.is_some() { SAMPLED_TARGET } else { TextureUsages::RENDER_ATTACHMENT };
        let shape = TextureShape { samples: wanted.samples, ..TextureShape::new(wanted.size, wanted.format, usage) };
        let view = device.texture(wanted.label, shape)?;
        let source = screen.map(|screen| screen.source(device, view.clone()));
        self.attachments.push((wanted, view.clone(), source.clone(), true));
        Ok((view, source))
    }
}

impl RenderTarget {
    fn new(
        device: &Device,
        screen: &Screen,
        made_for @ (image, format): (Image, TextureFormat),
    ) -> Result<Self, Error> {
        device.check_drawable(format, 1)?;
        let shape = TextureShape::new(image.size, format, SAMPLED_TARGET | TextureUsages::COPY_SRC);
        let label = if image.format == Format::Bytes { "picture" } else { "picture of floats" };
        let read = device.texture(label, TextureShape { levels: image.level_count(), ..shape })?;
        let levels = mip_levels(device, screen, read.texture());
        let drawn = match image.feeds_back {
            true => screen.source(device, device.texture(label, shape)?),
            false => levels[0].clone(),
        };
        Ok(Self { drawn, read, levels, is_stale: false, made_for })
    }
}

/// Each of a texture's levels on its own.
pub(super) fn mip_levels(device: &Device, screen: &Screen, texture: &wgpu::Texture) -> Vec<Source> {
    let level = |base_mip_level| {
        let view = wgpu::TextureViewDescriptor { base_mip_level, mip_level_count: Some(1), ..Default::default() };
        screen.source(device, texture.create_view(&view))
    };
    (0..texture.mip_level_count()).map(level).collect()
}
