//! Refuses a view that could only give an empty or a wrong picture.

use glam::Vec3;

use crate::model::{Camera, Light, Projection};
use crate::{Error, Result};

pub(super) fn check_camera(camera: &Camera) -> Result {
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
    require("camera", camera, &needs)
}

pub(super) fn check_light(light: &Light) -> Result {
    let Light { color, direction, position, range, inner_angle, outer_angle, .. } = *light;
    let needs = [
        (color.is_finite() && position.is_finite(), "a finite `color` and `position`"),
        (direction.is_finite() && direction != Vec3::ZERO, "a finite `direction` that is not zero"),
        (range.is_finite() && range >= 0.0, "a finite `range` of 0 or more"),
        (inner_angle.is_finite() && outer_angle.is_finite(), "finite angles"),
    ];
    require("light", light, &needs)
}

fn require(kind: &str, value: &impl std::fmt::Debug, needs: &[(bool, &str)]) -> Result {
    let unmet = needs.iter().find(|(is_met, _)| !is_met);
    unmet.map_or(Ok(()), |(_, need)| Err(Error::Argument(format!("a {kind} needs {need}, but this is {value:?}"))))
}
