//! egui's font atlas and images, as textures.

use std::collections::HashMap;
use std::sync::Arc;

use egui::epaint::{ImageData, ImageDelta};
use egui::{ColorImage, TextureFilter, TextureId, TextureOptions, TextureWrapMode, TexturesDelta};

use crate::Result;
use crate::model::{Encoding, Filter, Id, Material, Sampler, Texture, Wrap};

#[derive(Default)]
pub(super) struct Images {
    images: HashMap<TextureId, Image>,
    /// They go once this frame is painted.
    freed: Vec<TextureId>,
}

struct Image {
    pixels: Arc<ColorImage>,
    options: TextureOptions,
    /// Changes when pixels that may have been drawn do.
    version: Id,
    /// Made when it is next drawn.
    material: Option<Material>,
}

impl Images {
    pub fn apply(&mut self, changes: &mut TexturesDelta) {
        for (id, deltas) in changes.set.drain() {
            deltas.into_iter().for_each(|delta| self.change(id, delta));
        }
        self.freed.extend(changes.free.drain());
    }

    pub fn end_frame(&mut self) {
        for id in self.freed.drain(..) {
            self.images.remove(&id);
        }
    }

    pub fn version(&self, id: TextureId) -> Option<Id> {
        self.images.get(&id).map(|image| image.version)
    }

    /// White for an image that egui does not manage.
    pub fn material(&mut self, id: TextureId) -> Result<Material> {
        let Some(image) = self.images.get_mut(&id) else { return Ok(Material::default()) };
        let material = image.material.take().map_or_else(|| image.to_material(), Ok)?;
        Ok(image.material.insert(material).clone())
    }

    fn change(&mut self, id: TextureId, ImageDelta { image: ImageData::Color(pixels), options, pos }: ImageDelta) {
        let (Some([left, top]), Some(image)) = (pos, self.images.get_mut(&id)) else {
            self.images.insert(id, Image { pixels, options, version: Id::next(), material: None });
            return;
        };
        let pitch = image.pixels.width().max(1);
        let rows = Arc::make_mut(&mut image.pixels).pixels_mut().chunks_mut(pitch).skip(top);
        for (row, patch) in rows.zip(pixels.pixels().chunks(pixels.width().max(1))) {
            row.iter_mut().skip(left).zip(patch).for_each(|(pixel, new)| *pixel = *new);
        }
        // A patch of the font atlas only fills room that was unused.
        image.version = if id == TextureId::default() { image.version } else { Id::next() };
        image.options = options;
        image.material = None;
    }
}

impl Image {
    fn to_material(&self) -> Result<Material> {
        let [width, height] = [self.pixels.width(), self.pixels.height()].map(|side| side as u32);
        let pixels = bytemuck::cast_slice(self.pixels.pixels());
        let filter = match (self.options.magnification, self.options.mipmap_mode) {
            (TextureFilter::Nearest, _) => Filter::Point,
            (TextureFilter::Linear, None) => Filter::Bilinear,
            (TextureFilter::Linear, Some(_)) => Filter::Trilinear,
        };
        let wrap = match self.options.wrap_mode {
            TextureWrapMode::ClampToEdge => Wrap::Clamp,
            TextureWrapMode::Repeat => Wrap::Repeat,
            TextureWrapMode::MirroredRepeat => Wrap::Mirror,
        };
        Texture::check_size(width, height, pixels.len())?;
        let texture = match filter {
            Filter::Trilinear => Texture::new(width, height, pixels, Encoding::Plain)?,
            _ => Texture::without_mips(width, height, pixels, Encoding::Plain),
        };
        let texture = Some(Arc::new(texture));
        let sampler = Sampler { filter, wrap: [wrap; 2] };
        Ok(Material { texture, sampler, ..Material::default() })
    }
}
