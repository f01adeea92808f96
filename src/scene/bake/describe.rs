//! What a baked file holds of a loaded scene, besides its world.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::baked::records::UniformRecord;
use crate::baked::text::Font;
use crate::baked::{Controls, Manifest};
use crate::frame::Surface;
use crate::hlsl::UniformKind;
use crate::model::{Id, Material};
use crate::scene::{Scene, text};
use crate::target::images::{Conversion, convert};
use crate::world::{Item, World};

impl Scene {
    pub(super) fn describe(&self, world: &World) -> Manifest {
        let settings = self.settings;
        let framing = self.framing_at(0.0);
        if let Some(baked) = &self.origin.baked {
            return Manifest { settings, framing, ..baked.clone() };
        }
        // Texts are the last items.
        let first_text = world.items.len() - self.origin.fonts.len();
        let (fonts, font_numbers) = self.fonts(&world.items[first_text..]);
        let font = |item: usize| *font_numbers.get(item.checked_sub(first_text)?)?;
        let controls = (0..).zip(world.all_items());
        let controls = controls.map(|(item, own)| Controls { item, uniforms: uniforms(own), font: font(item) });
        let controls = controls.filter(|controls| !controls.is_empty()).collect();
        Manifest { target: self.target().clone(), settings, framing, is_animated: self.is_animated, fonts, controls }
    }

    /// The distinct fonts, and each text's number among them. One whose letters fit no atlas is left out.
    fn fonts(&self, texts: &[Item]) -> (Vec<Font>, Vec<Option<u32>>) {
        let letters = BTreeSet::from_iter(
            (' '..='~').chain(self.origin.letters.iter().copied()).filter(|letter| !letter.is_control()),
        );
        let mut fonts = Vec::new();
        let mut known = Vec::new();
        let numbers = self.origin.fonts.iter().zip(texts).map(|((font, height), item)| {
            // A text with coloured glyphs has a surface that needs colours in its vertices.
            let (_, surface) = item.parts.first().filter(|(mesh, _)| mesh.colors().is_empty())?;
            let key = (font, *height);
            if let Some(number) = known.iter().position(|other| *other == key) {
                return Some(number as u32);
            }
            let (metrics, glyphs, atlas) = text::alphabet(font, &letters, *height)?;
            let texture = Some(Arc::new(convert(&atlas, Conversion::for_glyphs(&atlas, false)).ok()?));
            let surface = Arc::new(Surface {
                id: Id::next(),
                material: Material { texture, ..surface.material.clone() },
                uniforms: surface.uniforms.clone(),
                shader: Arc::clone(&surface.shader),
                hook: surface.hook.clone(),
            });
            known.push(key);
            fonts.push(Font { metrics, glyphs: glyphs.into(), surface });
            Some(fonts.len() as u32 - 1)
        });
        let numbers = numbers.collect();
        (fonts, numbers)
    }
}

fn uniforms(item: &Item) -> Vec<UniformRecord> {
    let source = item.parts.first().and_then(|(_, surface)| surface.shader.source.as_ref());
    let records = source.into_iter().flat_map(|source| source.uniforms()).map(|uniform| UniformRecord {
        name: uniform.name.clone(),
        is_float: uniform.kind == UniformKind::Float,
        offsets: uniform.offsets.clone(),
    });
    records.collect()
}
