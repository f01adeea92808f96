//! Render to texture. These have no original to be uploaded from again, so they last as long as their stand-ins.

use std::collections::hash_map::Entry;
use std::sync::{Arc, Weak};
use std::time::Instant;

use wgpu::{LoadOp, TextureUsages};

use super::{Uploaded, byte_format};
use crate::frame::Frame;
use crate::gpu::device::{Device, TextureShape};
use crate::gpu::render_targets::{RenderTargets, SAMPLED_TARGET, mip_levels};
use crate::gpu::screen::{Blit, Screen, Source, attachment};
use crate::gpu::{Error, Gpu};
use crate::memo::QuickMap;
use crate::model::{Encoding, Id, Texture};

#[derive(Default)]
pub(super) struct DrawnTextures {
    /// By the ids of their stand-ins.
    textures: QuickMap<Id, DrawnTexture>,
    /// For each of their sizes, so that frames of several sizes can take turns without making any anew.
    render_targets: QuickMap<[u32; 2], RenderTargets>,
}

struct DrawnTexture {
    stand_in: Weak<Texture>,
    whole: Uploaded,
    levels: Vec<Source>,
}

impl DrawnTextures {
    pub fn get(&self, stand_in: &Texture) -> Option<&Uploaded> {
        self.textures.get(&stand_in.id()).map(|drawn| &drawn.whole)
    }

    /// Drops those whose stand-ins are gone, showing each to `release` first.
    pub fn sweep(&mut self, mut release: impl FnMut(&Uploaded)) {
        let mut has_changed = false;
        for (_, drawn) in self.textures.extract_if(|_, drawn| drawn.stand_in.strong_count() == 0) {
            release(&drawn.whole);
            has_changed = true;
        }
        if has_changed {
            let sizes = || self.textures.values().map(|drawn| drawn.levels[0].area().size());
            self.render_targets.retain(|size, _| sizes().any(|own| own == *size));
        }
    }
}

impl DrawnTexture {
    fn new(device: &Device, screen: &Screen, stand_in: &Arc<Texture>) -> Result<Self, Error> {
        let format = byte_format(stand_in.encoding() == Encoding::Srgb);
        let shape = TextureShape::new(stand_in.size(0), format, SAMPLED_TARGET | TextureUsages::COPY_SRC);
        let view = device.texture("drawn texture", TextureShape { levels: stand_in.level_count() as u32, ..shape })?;
        let levels = mip_levels(device, screen, view.texture());
        Ok(Self { stand_in: Arc::downgrade(stand_in), whole: Uploaded { view, table: None }, levels })
    }
}

impl Gpu {
    /// What a stand-in stands for, if this device has drawn it.
    pub fn drawn_texture(&self, stand_in: &Texture) -> Option<wgpu::Texture> {
        self.store.materials.textures.drawn.get(stand_in).map(|drawn| drawn.view.texture().clone())
    }

    /// Makes a frame's picture what surfaces find behind a stand-in of its size. It neither waits nor reads back.
    pub fn draw_into(&mut self, frame: &Frame, stand_in: &Arc<Texture>) -> Result<(), Error> {
        let size = frame.settings.size;
        let slot = self.render_targets.len();
        let mut encoder = self.device.encoder("texture");
        self.render_targets.push(self.store.materials.textures.drawn.render_targets.remove(&size).unwrap_or_default());
        let recording = self.record(frame, slot, &mut encoder, Instant::now());
        let textures = &mut self.store.materials.textures;
        textures.drawn.render_targets.extend(self.render_targets.pop().map(|own| (size, own)));
        let recording = recording?;

        let drawn = match textures.drawn.textures.entry(stand_in.id()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let drawn = new.insert(DrawnTexture::new(&self.device, &self.screen, stand_in)?);
                textures.size_in_bytes += drawn.whole.size_in_bytes();
                drawn
            }
        };
        let halvings = drawn.levels.iter().map(|level| ("halve", level));
        for ((entry, source), level) in [("lay", &recording.picture)].into_iter().chain(halvings).zip(&drawn.levels) {
            let color = attachment(&level.view, LoadOp::Clear(wgpu::Color::TRANSPARENT));
            self.screen.draw(&self.device, &mut encoder, Blit::new(entry), source, color, None);
        }
        let sent = self.submit(encoder, recording)?;
        self.check_audit(&sent.submission, sent.audit)
    }
}
