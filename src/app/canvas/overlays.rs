//! The surfaces of sprites, text and strokes, kept for as long as frames use them.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use glam::Vec2;

use super::effects::EffectCache;
use super::posts::KeptBuffers;
use crate::app::FontId;
use crate::frame::{Frame, Input, Lighting, Surface};
use crate::memo::QuickMap;
use crate::model::{Filter, Id, Material, Mesh, Sampler, Texture, Wrap};
use crate::scene::text::{self, Block, TextAlign, TextStyle, Typeset, Typesetter};
use crate::scene::{rectangles, unit_square};
use crate::shader::{Hook, Library, Style, SurfaceRequest, Usage};
use crate::world::Part;
use crate::{Error, Result};

const STROKE_HOOK: &str = include_str!("../../../shaders/stroke.hlsl");
const OUTLINE_HOOK: &str = include_str!("../../../shaders/outline.hlsl");

/// Each key ends in whether colour is linear.
#[derive(Default)]
pub(in crate::app) struct OverlayCache {
    libraries: Libraries,
    /// By texture, filter and the bits of the uv.
    sprites: QuickMap<(Option<Id>, Filter, [u32; 4], bool), CachedPart>,
    labels: QuickMap<LabelKey, HashMap<String, (CachedPart, Block)>>,
    pub typesetter: Typesetter,
    /// The fonts that have been found to lack a letter.
    warned_of: HashSet<Option<FontId>>,
    strokes: [Option<Arc<Surface>>; 2],
    outline_hook: Option<Arc<Hook>>,
    /// By the number of their masks.
    outlines: [[Option<Part>; 2]; Frame::MAX_OUTLINES],
    pub(super) effects: EffectCache,
    pub(super) buffers: KeptBuffers,
}

/// All but the text. Numbers are their bits.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct LabelKey {
    font: Option<FontId>,
    height: u32,
    align: TextAlign,
    /// Only for a text with coloured glyphs, whose mesh holds it.
    color: Option<[u32; 3]>,
    linear: bool,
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

    /// The text is set unless the last frame had the same. `font` stands for the style's fonts.
    pub fn label(&mut self, text: &str, font: Option<FontId>, style: &TextStyle<'_>) -> Result<(Part, Block)> {
        let TextStyle { height, align, color, linear, .. } = *style;
        let plain = LabelKey { font, height: height.to_bits(), align, color: None, linear };
        let colored = LabelKey { color: Some(bytemuck::cast(color)), ..plain };
        for key in [plain, colored] {
            if let Some((cached, block)) = self.labels.get_mut(&key).and_then(|labels| labels.get_mut(text)) {
                return Ok((cached.take().clone(), *block));
            }
        }
        let too_large = || Error::Argument(format!("the text has too many different letters for a height of {height}"));
        let Typeset { mesh, atlas, block } = self.typesetter.typeset(text, style).ok_or_else(too_large)?;
        if let Some(letter) = block.missing.filter(|_| self.warned_of.insert(font)) {
            log::warn!("{}; add a font that has it with `Engine::add_font_list`", text::describe_missing(letter));
        }
        let key = if mesh.colors().is_empty() { plain } else { colored };
        let cached = self.libraries.part(mesh, Some(atlas), Filter::Point, linear)?;
        let part = cached.part.clone();
        self.labels.entry(key).or_default().insert(text.to_owned(), (cached, block));
        Ok((part, block))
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

    /// A unit square that dilates one of the frame's masks.
    pub fn outline(&mut self, number: usize, linear: bool) -> Result<&Part> {
        match &mut self.outlines[number][usize::from(linear)] {
            Some(part) => Ok(part),
            slot => {
                let compile = || Hook::from_text(Path::new("<built in>/outline.hlsl"), OUTLINE_HOOK);
                let hook = self.outline_hook.take().map_or_else(compile, Ok)?;
                let hook = &*self.outline_hook.insert(hook);
                let mut uniforms = hook.uniforms();
                uniforms.set_input("mask", Input::Source(number as u8))?;
                let square = unit_square();
                let material = Material::default();
                let plain = SurfaceRequest::new(&square, &material);
                let request = SurfaceRequest { hook: Some(hook), uniforms: Some(&uniforms), ..plain };
                let surface = self.libraries.surface(request, linear)?;
                Ok(slot.insert((Arc::new(square), surface)))
            }
        }
    }

    pub fn end_frame(&mut self) {
        self.effects.end_frame();
        self.buffers.end_frame();
        self.sprites.retain(|_, cached| std::mem::take(&mut cached.is_used));
        self.labels.retain(|_, labels| {
            labels.retain(|_, (cached, _)| std::mem::take(&mut cached.is_used));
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
