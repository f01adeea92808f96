//! Selection outlines. The chosen objects are drawn alone into a mask, which an overlay dilates (`shaders/outline.hlsl`).

use std::sync::Arc;

use glam::{Vec2, Vec4};

use super::plan::{NEAREST, NO_DISTANCE, drawing, phases_with};
use super::{Draw, DrawFilter, Format, Frame, Image, Load, Object, Output, Pass, Reads, Role, binding};
use crate::model::{EyeSpace, Topology};

impl Frame {
    /// Each has a mask of its own.
    pub(crate) const MAX_OUTLINES: usize = binding::SOURCE_COUNT as usize;

    /// The number of the next outline, which is that of the source that its overlay reads.
    pub(crate) fn outline_count(&self) -> usize {
        self.outlines.len()
    }

    /// Makes a mask of the objects so far that have one of these ids. Gives the least and the most corner of the part of
    /// the picture that an outline of this width can reach, unless that is empty.
    pub(crate) fn add_outline(&mut self, ids: &[u32], eye_space: &EyeSpace, width: f32) -> Option<[Vec2; 2]> {
        let size = Vec2::from(self.settings.size.map(|side| side as f32));
        let is_chosen = |draw: &Draw| draw.role == Role::Object && ids.contains(&draw.object);
        let boxes = self.draws.iter().filter(|draw| is_chosen(draw)).map(|draw| self.covered(draw, eye_space));
        let [least, most] = boxes.map(|own| own.unwrap_or([Vec2::ZERO, size])).reduce(union)?;
        let grown =
            |margin: f32| [(least - margin).floor(), (most + margin).ceil()].map(|it| it.clamp(Vec2::ZERO, size));
        let reached = Some(grown(width + 1.0)).filter(|[least, most]| least.cmplt(*most).all())?;
        for index in 0..self.draws.len() {
            if is_chosen(&self.draws[index]) {
                self.add_to_mask(self.draws[index].clone());
            }
        }
        let [least, most] = grown(2.0 * (width + 1.0));
        self.outlines.push([least.x, least.y, most.x, most.y].map(|side| side as u16));
        Some(reached)
    }

    fn add_to_mask(&mut self, mut draw: Draw) {
        let object = Object { layer: self.outlines.len() as i32, ..Object::new(&[]) };
        let part = (Arc::clone(&draw.mesh), Arc::clone(&draw.surface));
        let index = self.draws.len();
        self.draws.add(Role::Outlined, &object, &part, draw.instances.clone());
        let added = &mut self.draws.slice_mut(index..index + 1)[0];
        Draw { role: draw.role, kind: draw.kind, layer: draw.layer, number: draw.number, .. } = *added;
        draw.cast_shadows = false;
        *added = draw;
    }

    /// The box around a draw's pixels, unless they may be anywhere.
    fn covered(&self, draw: &Draw, eye_space: &EyeSpace) -> Option<[Vec2; 2]> {
        let has_strokes = draw.mesh.topology() != Topology::Triangles;
        let (pixels, in_world) = if has_strokes { draw.surface.material.stroke.parts() } else { (0.0, 0.0) };
        let mut all = [Vec2::INFINITY, Vec2::NEG_INFINITY];
        for copy in self.copies_of(draw) {
            for corner in draw.bounds?.transformed(&(eye_space.eye_from_world * *copy)).grown(in_world).corners() {
                let is_ahead = corner.z < 0.0 || !eye_space.is_perspective;
                let place = Some(eye_space.place_of(corner)).filter(|place| is_ahead && place.is_finite())?;
                all = union(all, [place - pixels, place + pixels]);
            }
        }
        Some(all)
    }
}

fn union(one: [Vec2; 2], other: [Vec2; 2]) -> [Vec2; 2] {
    [one[0].min(other[0]), one[1].max(other[1])]
}

/// Adds the pass of each mask, and makes those the sources that surfaces read.
pub(super) fn plan(frame: &mut Frame, mut reads: Reads) -> Reads {
    for (number, phase) in phases_with(frame, |role| role == Role::Outlined).enumerate() {
        let mask =
            frame.images.add(Image { sampler: Some(NEAREST), ..Image::new(frame.settings.size, Format::Scalar) });
        let pass = Pass::new(mask, Load::Clear(Vec4::W.with_x(NO_DISTANCE)), frame.camera, Output::Distance);
        let pass = Pass { scissor: Some(frame.outlines[number]), filter: DrawFilter::SolidObjects, ..pass };
        frame.passes.push(drawing(frame, phase..phase + 1, pass));
        reads.sources[number] = Some(mask);
    }
    reads
}
