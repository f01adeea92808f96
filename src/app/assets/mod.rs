//! What an app draws with, held by handle, and the surfaces that are compiled from it.

mod actor;
mod builder;
mod chunks;
mod clouds;
mod handle;
mod materials;
mod meshes;
mod posts;
mod shaders;
mod textures;
mod value;

use std::collections::hash_map::Entry;
use std::ops::Range;
use std::sync::Arc;

pub use actor::{Actor, NameOrIndex, NodeInfo};
pub(super) use actor::{Piece, Pieces};
pub use builder::{Keys, ModelBuilder};
use handle::HandleMap;
pub use handle::{FontId, MaterialId, MeshId, ShaderId, TextureId};
use materials::StoredMaterial;
pub use meshes::MeshData;
pub(super) use meshes::{Nodes, StoredMesh};
use shaders::StoredShader;
pub use value::{Buffer, UniformValue};

use super::canvas::OverlayCache;
pub use crate::import::Model;
use crate::model::{Encoding, Environment, Id, Material, Mesh, Texture};
use crate::scene::text::FontList;
use crate::scene::unit_square;
use crate::shader::{Library, Shaders, Style, SurfaceRequest, Usage};
pub use crate::world::mixer::Playback;
use crate::world::{Item, Part};
use crate::{Result, Watcher};

pub(super) struct Assets {
    meshes: HandleMap<MeshId, StoredMesh>,
    materials: HandleMap<MaterialId, StoredMaterial>,
    shaders: HandleMap<ShaderId, StoredShader>,
    pub textures: HandleMap<TextureId, Arc<Texture>>,
    pub fonts: HandleMap<FontId, FontList>,
    pub overlays: OverlayCache,
    encoding: Encoding,
    pub environment: Option<Environment>,
    /// One for each style that has been drawn in.
    styles: Vec<Styled>,
    compiled: Arc<Shaders>,
    watcher: Option<Watcher>,
    /// Whether some surfaces may have fallen out of use.
    has_changed: bool,
}

struct Styled {
    style: Style,
    library: Library,
    /// The environment as the camera sees it, once that has been drawn.
    background: Option<Item>,
    posts: posts::CompiledPosts,
}

/// A mesh's parts with the surfaces of one material in one style.
struct CompiledParts {
    /// The material's when they were made; `None` for the mesh's own.
    version: Option<Id>,
    parts: Vec<Part>,
}

impl Assets {
    pub fn new(linear: bool) -> Self {
        Self {
            meshes: HandleMap::default(),
            materials: HandleMap::default(),
            shaders: HandleMap::default(),
            textures: HandleMap::default(),
            fonts: HandleMap::default(),
            overlays: OverlayCache::default(),
            encoding: if linear { Encoding::Srgb } else { Encoding::Plain },
            environment: None,
            styles: Vec::new(),
            compiled: Arc::default(),
            watcher: None,
            has_changed: false,
        }
    }

    /// The index of a style's library.
    pub fn library(&mut self, style: Style) -> usize {
        self.styles.iter().position(|known| known.style == style).unwrap_or_else(|| {
            self.styles.push(self.styled(style));
            self.styles.len() - 1
        })
    }

    /// A mesh's parts as a frame takes them, and where its nodes put them at rest, unless each is drawn as it is.
    #[inline]
    pub fn parts_for(
        &mut self,
        mesh: MeshId,
        material: Option<MaterialId>,
        library: usize,
    ) -> Result<(&[Part], Option<&Pieces>)> {
        let (parts, nodes) = self.some_parts(mesh, None, material, library)?;
        Ok((parts, nodes.rest_pieces()))
    }

    /// With `None`, all of them.
    #[inline]
    pub fn some_parts(
        &mut self,
        mesh: MeshId,
        wanted: Option<Range<usize>>,
        material: Option<MaterialId>,
        library: usize,
    ) -> Result<(&[Part], &Nodes)> {
        let StoredMesh { parts, nodes, compiled, chunks, .. } = self.meshes.get_mut(mesh)?;
        let wanted = wanted.unwrap_or(0..parts.len());
        let stored = material.map(|material| self.materials.get(material)).transpose()?;
        let version = stored.map(|stored| stored.version);
        let ready = match compiled.entry((material, library, wanted.clone())) {
            Entry::Occupied(known) if known.get().version == version => known.into_mut(),
            entry => {
                let resolved = stored.map(|stored| stored.resolve(&self.textures, &self.shaders)).transpose()?;
                let compile = |(mesh, own): &(Arc<Mesh>, _)| {
                    let material = resolved.as_ref().map(|given| given.material(own));
                    let material =
                        material.map(|given| if chunks.is_some() { clouds::sized(given, own) } else { given });
                    let request = SurfaceRequest::new(mesh, material.as_ref().unwrap_or(own));
                    let request = resolved.as_ref().map_or(request, |given| given.hooked(request));
                    Ok((Arc::clone(mesh), self.styles[library].library.surface(&request)?))
                };
                let parts = parts[wanted].iter().map(compile).collect::<Result<_>>()?;
                self.has_changed = true;
                entry.insert_entry(CompiledParts { version, parts }).into_mut()
            }
        };
        Ok((chunks.as_mut().map_or(&ready.parts, |chunks| chunks.parts(&ready.parts[0].1)), nodes))
    }

    /// The environment, if that is to be seen.
    pub fn background(&mut self, library: usize) -> Result<Option<&Item>> {
        let Styled { library, background, .. } = &mut self.styles[library];
        if background.is_none() && self.environment.as_ref().is_some_and(|around| around.background.is_some()) {
            let square = unit_square();
            let material = Material::default();
            let request = SurfaceRequest { usage: Usage::Background, ..SurfaceRequest::new(&square, &material) };
            let surface = library.surface(&request)?;
            *background = Some(Item::background((Arc::new(square), surface), 0));
        }
        Ok(background.as_ref())
    }

    /// Lets go of what no frame will draw again.
    pub fn end_frame(&mut self) {
        self.overlays.end_frame();
        if !std::mem::take(&mut self.has_changed) {
            return;
        }
        for (_, mesh) in self.meshes.iter_mut() {
            let version = |material| self.materials.get(material).ok().map(|stored| stored.version);
            mesh.compiled.retain(|(material, ..), ready| material.and_then(version) == ready.version);
        }
        self.forget_stale_posts();
        self.styles.iter_mut().for_each(|styled| styled.library.forget_unused());
    }

    fn styled(&self, style: Style) -> Styled {
        let library = Library::with_environment(style, self.environment.clone()).sharing(&self.compiled);
        Styled { style, library, background: None, posts: Default::default() }
    }

    /// Makes every material that passes the test be compiled afresh when it is next drawn.
    fn outdate(&mut self, is_affected: impl Fn(&StoredMaterial) -> bool) {
        self.has_changed = true;
        for (_, material) in self.materials.iter_mut().filter(|(_, material)| is_affected(material)) {
            material.version = Id::next();
        }
    }
}
