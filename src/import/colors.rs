//! Takes a loaded model from colours that are ready for display to linear ones, or back.

use std::collections::HashMap;
use std::sync::Arc;

use glam::Vec4;
use rayon::prelude::*;

use super::Model;
use super::images::reencode;
use crate::Error;
use crate::model::{Encoding, Material, Mesh, Texture, srgb};

impl Model {
    /// With the colours that an engine needs, whose [`Config::linear`](crate::app::Config::linear) is this.
    /// [`Engine::add_model`](crate::Engine::add_model) sees to that itself, but it takes as long as making the mip
    /// levels did, so a thread that loads for a linear engine should call this first.
    pub fn with_linear_colors(self, linear: bool) -> Result<Self, Error> {
        let encoding = if linear { Encoding::Srgb } else { Encoding::Plain };
        let own = self.parts.iter().filter_map(|(_, material)| material.texture.as_ref());
        // Only glTF says what its factors and vertex colours mean. Any others are used as they are written.
        let has_factors = self.rig.is_some() && self.encoding.is_some_and(|own| own != encoding);
        if !has_factors && own.clone().all(|texture| fits(texture, encoding)) {
            return Ok(self);
        }
        let textures = HashMap::<_, _>::from_iter(own.map(|texture| (texture.id(), texture)));
        let textures = textures.into_par_iter().map(|(id, texture)| Ok((id, reencoded(texture, encoding)?)));
        let textures: HashMap<_, _> = textures.collect::<Result<_, Error>>()?;
        let curve = if linear { srgb::decode } else { srgb::encode };
        let convert = |color: Vec4| color.truncate().map(curve).extend(color.w);
        let parts = self.parts.par_iter().map(|(mesh, material): &(Arc<Mesh>, Material)| {
            let texture = material.texture.as_ref().map(|texture| Arc::clone(&textures[&texture.id()]));
            let color = if has_factors { convert(material.color) } else { material.color };
            let is_recolored = has_factors && !mesh.colors().is_empty();
            let mesh = if is_recolored { Arc::new(mesh.recolored(convert)) } else { Arc::clone(mesh) };
            (mesh, Material { texture, color, ..material.clone() })
        });
        Ok(Self { parts: parts.collect::<Vec<_>>().into(), encoding: self.encoding.and(Some(encoding)), ..self }
            .prepared())
    }
}

/// A texture of colours with this encoding, if it was read from a file. An app's own has the one that it was given.
pub(crate) fn reencoded(texture: &Arc<Texture>, encoding: Encoding) -> Result<Arc<Texture>, Error> {
    match &texture.file {
        Some(file) if !fits(texture, encoding) => reencode(texture, encoding, file),
        _ => Ok(Arc::clone(texture)),
    }
}

fn fits(texture: &Texture, encoding: Encoding) -> bool {
    texture.file.is_none() || texture.encoding() == encoding
}
