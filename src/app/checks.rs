//! Refuses values that could only give an empty or a wrong picture.

use std::fmt::Debug;

use glam::{Affine3, Vec3};

use super::{Event, Object, Pen, Sprite, Text, View};
use crate::model::{Camera, Environment, Light, Material, Projection, StrokeSize};
use crate::{Error, Moment, Result};

pub(super) fn check_view(view: &View<'_>, environment: Option<&Environment>) -> Result {
    check_camera(&view.camera)?;
    view.lights.iter().try_for_each(check_light)?;
    require("a view", &view.exposure, &[(view.exposure.is_finite(), "a finite `exposure`")])?;
    let numbers = environment.map_or([0.0; 2], |environment| [environment.intensity, environment.rotation]);
    require("an environment", &numbers, &[(are_finite(&numbers), "a finite `intensity` and `rotation`")])
}

pub(super) fn check_moment(moment: &Moment) -> Result {
    moment.camera.as_ref().map_or(Ok(()), check_camera)?;
    let is_finite = moment.time.is_finite() && moment.mouse.is_finite();
    require("a moment", moment, &[(is_finite, "a finite `time` and `mouse`")])
}

fn check_camera(camera: &Camera) -> Result {
    let Camera { position, target, up, projection, near, far } = *camera;
    let (is_lens_usable, least_near) = match projection {
        Projection::Perspective { fov } => (fov > 0.0 && fov < 180.0, 0.0),
        Projection::Orthographic { height } => (height > 0.0 && height.is_finite(), f32::NEG_INFINITY),
    };
    let needs = [
        (position.is_finite() && target.is_finite() && up.is_finite(), "a finite `position`, `target` and `up`"),
        (is_lens_usable, "a `fov` between 0 and 180 degrees, or a `height` above 0"),
        (near.is_none_or(|near| near > least_near && near.is_finite()), "a `near` that is ahead of it"),
        (far.is_none_or(|far| far > near.unwrap_or(0.0)), "a `far` that is past its `near`"),
    ];
    require("a camera", camera, &needs)
}

fn check_light(light: &Light) -> Result {
    let Light { color, direction, position, range, inner_angle, outer_angle, .. } = *light;
    let needs = [
        (color.is_finite() && position.is_finite(), "a finite `color` and `position`"),
        (direction.is_finite() && direction != Vec3::ZERO, "a finite `direction` that is not zero"),
        (range.is_finite() && range >= 0.0, "a finite `range` of 0 or more"),
        (inner_angle.is_finite() && outer_angle.is_finite(), "finite angles"),
        (light.radius.is_finite() && light.radius >= 0.0, "a finite `radius` of 0 or more"),
        (!light.shadow_distance.is_some_and(f32::is_nan), "a `shadow_distance` that is a number"),
    ];
    require("a light", light, &needs)
}

#[inline]
pub(super) fn check_object(object: &Object) -> Result {
    let Object { tint, params, color, max_displacement, .. } = *object;
    let is_finite = are_finite(&[tint, color, params.extend(max_displacement.unwrap_or(0.0))]);
    require("an object", object, &[(is_finite, "a finite `tint`, `params`, `color` and `max_displacement`")])
}

#[inline]
pub(super) fn is_finite_transform(transform: &Affine3) -> bool {
    are_finite(&transform.to_cols_array())
}

#[inline]
pub(super) fn check_stroke(points: &[Vec3], pen: &Pen) -> Result {
    require("a line or a point", &points, &[(are_finite(points), "a finite position")])?;
    require("a pen", pen, &[(pen.color.is_finite() && pen.width.is_finite(), "a finite `color` and `width`")])
}

pub(super) fn check_sprite(sprite: &Sprite) -> Result {
    let Sprite { position, size, uv, rotation, color, .. } = *sprite;
    let needs = [
        (are_finite(&[position, size.unwrap_or_default()]), "a finite `position` and `size`"),
        (are_finite(&uv) && rotation.is_finite() && color.is_finite(), "a finite `uv`, `rotation` and `color`"),
    ];
    require("a sprite", sprite, &needs)
}

pub(super) fn check_text(text: &Text) -> Result {
    let needs = [
        (text.position.is_finite() && text.color.is_finite(), "a finite `position` and `color`"),
        (text.height > 0.0 && text.height.is_finite(), "a finite `height` above 0"),
    ];
    require("a text", text, &needs)
}

pub(super) fn check_material(material: &Material) -> Result {
    let pbr = &material.pbr;
    let (StrokeSize::Pixels(stroke) | StrokeSize::World(stroke)) = material.stroke;
    let factors = [
        [pbr.metallic, pbr.roughness, pbr.specular, pbr.ior, pbr.normal_scale, pbr.occlusion_strength],
        [
            pbr.sheen_roughness,
            pbr.clearcoat,
            pbr.clearcoat_roughness,
            pbr.clearcoat_normal_scale,
            pbr.anisotropy,
            pbr.anisotropy_rotation,
        ],
        [
            pbr.transmission,
            pbr.thickness,
            pbr.dispersion,
            pbr.iridescence,
            pbr.iridescence_ior,
            pbr.iridescence_thickness.iter().sum(),
        ],
    ];
    let needs = [
        (material.color.is_finite() && material.cutoff.is_finite(), "a finite `color` and `cutoff`"),
        (stroke.is_finite(), "a finite `stroke`"),
        (
            are_finite(&factors) && are_finite(&[pbr.emissive, pbr.reflectance, pbr.sheen, pbr.attenuation]),
            "finite `pbr` factors",
        ),
        (pbr.attenuation_distance > 0.0, "an `attenuation_distance` above 0"),
        (pbr.maps.iter().all(|map| map.transform.is_finite()), "a finite `transform` for each map"),
    ];
    require("a material", material, &needs)
}

pub(super) fn check_event(event: &Event) -> Result {
    let is_finite = match *event {
        Event::PointerMoved(vector) | Event::Scrolled(vector) => vector.is_finite(),
        Event::Rescaled(scale) => scale.is_finite(),
        _ => true,
    };
    require("an event", event, &[(is_finite, "finite numbers")])
}

/// For values that are made of `f32`s. It has no branch for each, so that it is vectorised.
#[inline]
pub(super) fn are_finite<T: bytemuck::Pod>(values: &[T]) -> bool {
    bytemuck::cast_slice::<T, f32>(values).iter().fold(true, |all, number| all & number.is_finite())
}

#[inline]
pub(super) fn require(kind: &str, value: &dyn Debug, needs: &[(bool, &str)]) -> Result {
    needs.iter().find(|(is_met, _)| !is_met).map_or(Ok(()), |(_, need)| Err(refusal(kind, need, value)))
}

#[cold]
pub(super) fn refusal(kind: &str, need: &str, value: &dyn Debug) -> Error {
    Error::Argument(format!("{kind} needs {need}, but this is {value:?}"))
}
