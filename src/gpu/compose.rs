//! Flattens a stack of layers into a texture, with no read-back.

use std::time::Instant;

use wgpu::{BlendState, ColorWrites, LoadOp, TextureUsages, TextureView};

use super::device::{Device, TextureShape};
use super::screen::{Blit, Screen, Source, attachment};
use super::textures::byte_format;
use super::{Error, Gpu};
use crate::frame::Settings;
use crate::frame::layer::{Content, Rect, Stack};
use crate::model::{Id, Picture};

/// The GPU's copy of a layer's picture.
pub(super) struct Upload {
    id: Id,
    source: Source,
}

impl Gpu {
    /// The target has the stack's size. Its alpha stays full unless `channels` has it.
    pub fn compose(
        &mut self,
        stack: &Stack<'_>,
        render_target: &TextureView,
        channels: ColorWrites,
    ) -> Result<(), Error> {
        let is_srgb = render_target.texture().format().has_srgb_suffix();
        let settings = Settings { background: stack.background, linear: is_srgb, ..Settings::default() };
        let mut background = super::passes::to_color(settings.background_color());
        background.a = if channels.contains(ColorWrites::ALPHA) { background.a } else { 1.0 };
        let mut load = LoadOp::Clear(background);
        let mut layer_count = 0;
        for (index, layer) in stack.layers() {
            // A viewport is held to the same limit as a texture, though a small picture may be stretched over it.
            self.device.check_size("area of a layer", layer.area.size())?;
            let mut encoder = self.device.encoder("layer");
            let (source, recording) = match layer.content {
                Content::Picture(picture, id) => (self.upload(index, picture, id)?, None),
                Content::Frame(frame) => {
                    let recording = self.record(frame, 1 + index, &mut encoder, Instant::now())?;
                    (recording.picture.clone(), Some(recording))
                }
            };
            // The target gets the same bytes, whichever of the two formats decodes and encodes.
            let entry = match (source.view.texture().format().has_srgb_suffix(), is_srgb) {
                (true, false) => "lay_encoded",
                (false, true) => "lay_decoded",
                _ => "lay",
            };
            let blend = (index > 0 || stack.base().is_none()).then_some(BlendState::ALPHA_BLENDING);
            let blit = Blit { blend, channels, ..Blit::new(entry) };
            self.screen.draw(
                &self.device,
                &mut encoder,
                blit,
                &source,
                attachment(render_target, load),
                Some(layer.area),
            );
            match recording {
                Some(recording) => {
                    let sent = self.submit(encoder, recording)?;
                    self.stats = sent.stats;
                    self.check_audit(&sent.submission, sent.audit)?;
                }
                None => self.device.submit(encoder).map(drop)?,
            }
            load = LoadOp::Load;
            layer_count = index + 1;
        }
        self.render_targets.truncate(1 + layer_count);
        self.uploads.truncate(layer_count);
        if layer_count == 0 {
            let mut encoder = self.device.encoder("background");
            drop(Screen::begin(&mut encoder, "background", attachment(render_target, load)));
            self.device.submit(encoder)?;
        }
        Ok(())
    }

    /// Whether it has flattened a stack of some layers.
    pub fn has_layers(&self) -> bool {
        self.render_targets.len() > 1
    }

    /// Flattens a stack, and waits for its pixels.
    pub fn capture(&mut self, stack: &Stack<'_>, picture: &mut Picture) -> Result<(), Error> {
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC;
        let view = self.device.texture("screenshot", TextureShape::new(stack.size, byte_format(false), usage))?;
        self.compose(stack, &view, ColorWrites::ALL)?;
        self.read(view.texture(), picture)
    }

    fn upload(&mut self, index: usize, picture: &Picture, id: Id) -> Result<Source, Error> {
        let Self { device, screen, uploads, .. } = self;
        uploads.resize_with(uploads.len().max(index + 1), || None);
        let fits = |Upload { source, .. }: &Upload| Rect::of_size(picture.size()) == source.area();
        let source = match uploads[index].take().filter(fits) {
            Some(upload) if upload.id == id => upload.source,
            kept => {
                let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST;
                let make = || device.texture("picture", TextureShape::new(picture.size(), byte_format(false), usage));
                let source =
                    kept.map_or_else(|| make().map(|view| screen.source(device, view)), |kept| Ok(kept.source))?;
                write(device, source.view.texture(), picture);
                source
            }
        };
        Ok(uploads[index].insert(Upload { id, source }).source.clone())
    }
}

fn write(device: &Device, texture: &wgpu::Texture, picture: &Picture) {
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(picture.width() * 4), ..Default::default() };
    device.count_upload(size_of_val(picture.pixels()));
    device.queue.write_texture(texture.as_image_copy(), picture.pixels().as_flattened(), layout, texture.size());
}
