//! Leaves a floor out of the shadow maps when nothing lies in its shadow. It would fill them, and hide nothing.

use glam::Vec3;

use super::shadow::receives_shadows;
use super::{Draw, Frame, PhaseKind};
use crate::model::{Bounds, Light, LightKind};

/// What stands on a floor may sink into it by this share of its width, as feet do.
const SINKING: f32 = 1.0 / 512.0;

/// Stops the floor casting if it need not, and then gives its draw's number.
pub(super) fn spare(frame: &mut Frame) -> Option<u32> {
    let (floor, bounds) = largest_plane(frame)?;
    // A hook may ask about the light anywhere.
    if frame.draws.iter().any(|draw| draw.surface.shader.source.as_ref().is_none_or(|source| source.asks_for_light())) {
        return None;
    }
    let number = floor.number;
    let axis = bounds.half_size().min_position();
    let floor_from_world = frame.copies_of(floor)[0].inverse();
    let height_of = |light: &Light| match light.kind {
        LightKind::Directional => -floor_from_world.transform_vector3(light.direction)[axis],
        _ => floor_from_world.transform_point3(light.position)[axis] - bounds.min[axis],
    };
    let side = height_of(frame.lighting.shadowed().next()?).signum();
    // From the world to a space whose z is the height over the floor, in the world's units.
    let normal = floor_from_world.matrix3.row(axis);
    let up = normal.try_normalize()? * side;
    let level = (floor_from_world.translation[axis] - bounds.min[axis]) * side / normal.length();
    let mut upright = crate::model::look_along(Vec3::ZERO, -up, Vec3::Y);
    upright.translation.z = level;

    let is_above = |(draw, bounds): (&Draw, Bounds)| {
        let mut sides = (bounds.max - bounds.min).to_array();
        sides.sort_by(f32::total_cmp);
        draw.number == number || frame.extents.is_exact(draw) && bounds.min.z >= -SINKING * sides[1]
    };
    let are_lights_above = frame.lighting.shadowed().all(|light| height_of(light) * side > 0.0);
    (are_lights_above && frame.extents.objects(frame, &upright, receives_shadows).all(is_above)).then(|| {
        set_casting(frame, number, false);
        number
    })
}

pub(super) fn set_casting(frame: &mut Frame, number: u32, casts: bool) {
    let all = 0..frame.draws.len();
    frame
        .draws
        .slice_mut(all)
        .iter_mut()
        .filter(|draw| draw.number == number)
        .for_each(|draw| draw.cast_shadows = casts);
}

fn largest_plane(frame: &Frame) -> Option<(&Draw, Bounds)> {
    let casters = frame.draws.iter().filter(|draw| draw.cast_shadows && draw.kind == PhaseKind::Solid);
    let planes = casters.filter_map(|draw| {
        let is_plane = |bounds: &Bounds| draw.instances.len() == 1 && bounds.half_size().min_element() == 0.0;
        Some((draw, draw.bounds.filter(is_plane)?))
    });
    let size = |(draw, bounds): &(&Draw, Bounds)| bounds.transformed(&frame.copies_of(draw)[0]).half_size().length();
    planes.max_by(|a, b| size(a).total_cmp(&size(b)))
}
