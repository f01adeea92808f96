//! The surfaces of sprites, text and strokes, kept for as long as frames use them.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::Path;
use std::sync::Arc;

use glam::Vec2;

use crate::Result;
use crate::app::FontId;
use crate::frame::{Lighting, Surface};
use crate::memo::QuickMap;
use crate::model::{Filter, Id, Material, Mesh, Sampler, Texture, Wrap};
use crate::scene::{Typesetter, rectangles};
use crate::shader::{Hook, Library, Style, SurfaceRequest, Usage};
use crate::world::Part;

const STROKE_HOOK: &str = include_str!("../../../shaders/stroke.hlsl");

/// Each key ends in whether colour is linear.
#[derive(Default)]
pub(in crate::app) struct OverlayCache {
    libraries: Libraries,
    /// By texture, filter and the bits of the uv.
    sprites: QuickMap<(Option<Id>, Filter, [u32; 4], bool), CachedPart>,
    /// By font and the bits of the height, and then by text.
    labels: QuickMap<(Option<FontId>, u32, bool), HashMap<String, CachedPart>>,
    typesetter: Typesetter,
    strokes: [Option<Arc<Surface>>; 2],
}

/// The libraries for display colour and for linear colour.
#[derive(Default)]
struct Libraries([Option<Library>; 2]);

struct CachedPart {
    part: Part,
    is_used: bool,
}

impl OverlayCache {
    /// A unit square that shows a part of a texture.
    pub fn sprite(
        &mut self,
        texture: Option<&Arc<Texture>>,
        filter: Filter,
        uv: [Vec2; 2],
        linear: bool,
    ) -> Result<&Part> {
        let cached = match self.sprites.entry((texture.map(|texture| texture.id()), filter, bytemuck::cast(uv), linear))
        {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let square = rectangles([[[Vec2::ZERO, Vec2::ONE], uv]])?;
                new.insert(self.libraries.part(square, texture.cloned(), filter, linear)?)
            }
        };
        Ok(cached.take())
    }

    /// `typeset` is called unless the last frame had the same text.
    pub fn label(
        &mut self,
        text: &str,
        font: Option<FontId>,
        height: f32,
        linear: bool,
        typeset: impl FnOnce(&mut Typesetter) -> Result<(Mesh, Arc<Texture>)>,
    ) -> Result<Part> {
        let labels = self.labels.entry((font, height.to_bits(), linear)).or_default();
        if let Some(cached) = labels.get_mut(text) {
            return Ok(cached.take().clone());
        }
        let (mesh, atlas) = typeset(&mut self.typesetter)?;
        let cached = self.libraries.part(mesh, Some(atlas), Filter::Point, linear)?;
        Ok(labels.entry(text.to_owned()).or_insert(cached).take().clone())
    }

    /// For a mesh of lines or points, which has colours.
    pub fn stroke(&mut self, mesh: &Mesh, linear: bool) -> Result<Arc<Surface>> {
        let slot = &mut self.strokes[usize::from(linear)];
        if let Some(surface) = slot {
            return Ok(Arc::clone(surface));
        }
        let hook = Hook::from_text(Path::new("<built in>/stroke.hlsl"), STROKE_HOOK)?;
        let material = Material::default();
        let request = SurfaceRequest { hook: Some(&hook), ..SurfaceRequest::new(mesh, &material) };
        Ok(Arc::clone(slot.insert(self.libraries.surface(request, linear)?)))
    }

    pub fn end_frame(&mut self) {
        self.sprites.retain(|_, cached| std::mem::take(&mut cached.is_used));
        self.labels.retain(|_, labels| {
            labels.retain(|_, cached| std::mem::take(&mut cached.is_used));
            !labels.is_empty()
        });
        self.libraries.0.iter_mut().flatten().for_each(Library::forget_unused);
    }
}

impl Libraries {
    fn part(&mut self, mesh: Mesh, texture: Option<Arc<Texture>>, filter: Filter, linear: bool) -> Result<CachedPart> {
        let material = Material { texture, sampler: Sampler { filter, wrap: [Wrap::Clamp; 2] }, ..Material::default() };
        let surface = self.surface(SurfaceRequest::new(&mesh, &material), linear)?;
        Ok(CachedPart { part: (Arc::new(mesh), surface), is_used: true })
    }

    fn surface(&mut self, request: SurfaceRequest<'_>, linear: bool) -> Result<Arc<Surface>> {
        let library = self.0[usize::from(linear)].get_or_insert_with(|| {
            let mut style = Style::new(&Lighting::default());
            style.linear = linear;
            Library::new(style)
        });
        Ok(library.surface(&SurfaceRequest { usage: Usage::Overlay, ..request })?)
    }
}

impl CachedPart {
    fn take(&mut self) -> &Part {
        self.is_used = true;
        &self.part
    }
}
