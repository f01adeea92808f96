//! The surfaces of materials that run over a whole image.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use super::{Assets, MaterialId, Styled};
use crate::memo::QuickMap;
use crate::model::{Filter, Id, Material, Sampler, Wrap};
use crate::scene::unit_square;
use crate::shader::{SurfaceRequest, Usage};
use crate::world::Part;
use crate::{Error, Result};

/// By material and whether it replaces alpha, each with the material's version when it was made.
pub(super) type CompiledPosts = QuickMap<(MaterialId, bool), (Id, Part)>;

impl Assets {
    /// A unit square with a material's shader on it.
    pub fn post_part(&mut self, material: MaterialId, replaces_alpha: bool, library: usize) -> Result<&Part> {
        let stored = self.materials.get(material)?;
        let Styled { library, posts, .. } = &mut self.styles[library];
        let entry = match posts.entry((material, replaces_alpha)) {
            Entry::Occupied(known) if known.get().0 == stored.version => return Ok(&known.into_mut().1),
            entry => entry,
        };
        let resolved = stored.resolve(&self.textures, &self.shaders)?;
        let square = unit_square();
        let material =
            &Material { sampler: Sampler { filter: Filter::Bilinear, wrap: [Wrap::Clamp; 2] }, ..Material::default() };
        let plain = SurfaceRequest::new(&square, material);
        let request = resolved.hooked(SurfaceRequest { usage: Usage::Post, replaces_alpha, ..plain });
        if !request.hook.is_some_and(|hook| hook.shades()) {
            let cause = "the material of a post or a buffer needs a shader that defines `float4 Shade(Fragment f)`";
            return Err(Error::Argument(cause.to_owned()));
        }
        let surface = library.surface(&request)?;
        self.has_changed = true;
        Ok(&entry.insert_entry((stored.version, (Arc::new(square), surface))).into_mut().1)
    }

    /// Drops those whose materials have changed or gone.
    pub(super) fn forget_stale_posts(&mut self) {
        for Styled { posts, .. } in &mut self.styles {
            posts.retain(|(material, _), (version, _)| {
                self.materials.get(*material).is_ok_and(|own| own.version == *version)
            });
        }
    }
}
