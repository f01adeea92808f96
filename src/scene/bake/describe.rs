//! Turns a loaded scene into what a baked file holds.

use std::collections::BTreeSet;
use std::sync::{Arc, PoisonError};

use glam::{Affine3, Vec2};

use crate::baked::records::{Contents, Group, Role, UniformRecord};
use crate::baked::text::Font;
use crate::baked::write::Description;
use crate::baked::{self, Part};
use crate::frame::{Frame, Surface};
use crate::hlsl::UniformKind;
use crate::model::{Id, Material};
use crate::scene::assemble::Item;
use crate::scene::body::Body;
use crate::scene::{Scene, text};
use crate::target::images::{Conversion, convert};

impl Scene {
    /// Its items in the order in which [`Scene::build_frame`] adds them.
    pub(super) fn describe(&self) -> Description {
        let (mut items, mut parts) = (Vec::new(), Vec::new());
        for body in &self.bodies {
            let (object, Body { origin, repeat, .. }) = (body.item.object(), body);
            let (cast_shadows, max_displacement) = (object.cast_shadows, object.max_displacement);
            let role = Role::Object { origin: *origin, repeat: *repeat, cast_shadows, max_displacement };
            items.push(self.item(&body.item, role, first_pose(body, &mut parts)));
        }
        let (fonts, font_numbers) = self.fonts();
        let roles = std::iter::repeat_n(Role::Sprite, self.overlays.len() - font_numbers.len())
            .chain(font_numbers.into_iter().map(Role::Text));
        let others = self.background.iter().map(|item| (item, Role::Background, Affine3::IDENTITY));
        let others =
            others.chain(self.overlays.iter().zip(roles).map(|((item, transform), role)| (item, role, *transform)));
        for (item, role, transform) in others.chain(self.posts.iter().map(|item| (item, Role::Post, Affine3::IDENTITY)))
        {
            let (position, size) = (transform.translation.truncate(), transform.matrix3.diagonal().truncate());
            items.push(baked::Item {
                position,
                size,
                ..self.item(item, role, vec![group(&mut parts, item.parts.clone(), Vec::new())])
            });
        }

        // Firmware may change the lights' strengths, which must not change which of them have shadows.
        let mut lights = self.origin.lights.clone();
        self.lighting.dropped_shadows().iter().for_each(|&index| lights[index].shadows = false);
        let mut poses = self.poses.lock().unwrap_or_else(PoisonError::into_inner).clone();
        poses.set_time(0.0);
        let (target, framing) = (self.target().clone(), self.framing.clone());
        let (settings, is_animated) = (self.settings, self.is_animated);
        Description {
            contents: Contents { target, settings, lights, framing, poses, items, is_animated },
            parts,
            fonts,
        }
    }

    fn item(&self, item: &Item, role: Role, groups: Vec<Group>) -> baked::Item {
        let crate::frame::Object { tint, params, color, layer, id, .. } = item.object();
        let label = self.label(id);
        let variant = item.parts.first().and_then(|(_, surface)| surface.shader.variant());
        let declared = variant.into_iter().flat_map(|variant| variant.uniforms());
        let uniforms = declared.map(|uniform| UniformRecord {
            name: uniform.name.clone(),
            is_float: uniform.kind == UniformKind::Float,
            offsets: uniform.offsets.clone(),
        });
        let (name, uniforms) = (label.name().map_or_else(|| label.to_string(), str::to_owned), uniforms.collect());
        baked::Item {
            is_visible: true,
            tint,
            params,
            color,
            position: Vec2::ZERO,
            size: Vec2::ONE,
            name,
            id,
            layer,
            role,
            groups,
            uniforms,
        }
    }

    /// The distinct fonts, and each text's number among them. One whose letters fit no atlas is left out.
    fn fonts(&self) -> (Vec<Font>, Vec<Option<u32>>) {
        let letters = BTreeSet::from_iter(
            (' '..='~').chain(self.origin.letters.iter().copied()).filter(|letter| !letter.is_control()),
        );
        let (mut fonts, mut known) = (Vec::new(), Vec::new());
        let texts = &self.overlays[self.overlays.len() - self.origin.fonts.len()..];
        let numbers = self.origin.fonts.iter().zip(texts).map(|((font, height), (item, _))| {
            let (font, surface) = (font.as_ref()?, &item.parts.first()?.1);
            let key = (ab_glyph::Font::font_data(font), *height);
            if let Some(number) = known.iter().position(|other| *other == key) {
                return Some(number as u32);
            }
            let (metrics, glyphs, atlas) = text::alphabet(font, &letters, *height)?;
            let texture = Some(Arc::new(convert(&atlas, Conversion::for_glyphs(&atlas)).ok()?));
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

fn group(all: &mut Vec<Part>, own: Vec<Part>, nodes: Vec<Affine3>) -> Group {
    let first = all.len() as u32;
    all.extend(own);
    Group { parts: first..all.len() as u32, nodes }
}

/// A body's parts as its clip starts.
fn first_pose(body: &Body, parts: &mut Vec<Part>) -> Vec<Group> {
    if body.player.is_none() {
        return vec![group(parts, body.item.parts.clone(), Vec::new())];
    }
    let mut frame = Frame::default();
    body.add_to(&mut frame, 0.0, || std::iter::once(Affine3::IDENTITY));
    let groups = frame.draws.chunk_by(|a, b| a.instances == b.instances).map(|draws| {
        let nodes = frame.transforms[draws[0].instances.start as usize..draws[0].instances.end as usize].to_vec();
        group(parts, draws.iter().map(|draw| (Arc::clone(&draw.mesh), Arc::clone(&draw.surface))).collect(), nodes)
    });
    groups.collect()
}
