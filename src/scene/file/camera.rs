//! `[camera]`.

use glam::Vec3;

use crate::Error;
use crate::tables::{Table, Value};
pub(in crate::scene) use crate::world::framing::CameraEntry;

impl CameraEntry {
    pub(super) fn read(mut table: Table<'_>) -> Result<Self, Error> {
        let projections = [("perspective", true), ("orthographic", false)];
        let is_perspective = table.or("projection", true, |value| value.choice(&projections))?;
        let distance = if is_perspective { Value::positive } else { Value::number };
        let is_angle = |fov: f32| fov > 0.0 && fov < 180.0;
        let camera = Self {
            position: table.get("position", Value::vector)?,
            target: table.get("target", Value::vector)?,
            up: table.or("up", Vec3::Y, Value::direction)?,
            is_perspective,
            fov: table.or("fov", 60.0, |value| value.number_if(is_angle, "above 0 and below 180"))?,
            height: table.get("height", Value::positive)?,
            near: table.get("near", distance)?,
            far: table.get("far", distance)?,
            orbit: table.or("orbit", 0.0, Value::precise)?,
        };
        table.finish()?;
        if is_perspective {
            table.warn_if_given(&["height"], "without `projection = \"orthographic\"`");
        }
        if camera.position.is_some() && camera.position == camera.target {
            return Err(table.error_at("target", "`target` must differ from `position`, or the camera looks nowhere"));
        }
        match (camera.near, camera.far) {
            (Some(near), Some(far)) if far <= near => {
                Err(table.error_at("far", format!("`far` must be greater than `near`, which is {near}")))
            }
            _ => Ok(camera),
        }
    }
}
