//! `[[light]]`.

use glam::Vec4;

use crate::model::{Light, LightKind};
use crate::tables::{Table, Value};
use crate::{Error, limits};

impl LightKind {
    /// As a scene file spells them.
    pub const NAMES: [(&str, Self); 4] =
        [("ambient", Self::Ambient), ("directional", Self::Directional), ("point", Self::Point), ("spot", Self::Spot)];
}

pub(super) fn read(mut table: Table<'_>, linear: bool) -> Result<Light, Error> {
    let kind = table.get("kind", |value| value.choice(&LightKind::NAMES))?;
    let default = Light::new(kind.unwrap_or(LightKind::Ambient));
    let angle = |value: Value<'_>| value.number_if(|angle| (0.0..=180.0).contains(&angle), "from 0 to 180");
    let outer_angle = table.or("outer_angle", default.outer_angle, angle)?;
    let color = table.or("color", Vec4::ONE, |value| value.color(linear))?;
    let light = Light {
        kind: default.kind,
        color: color.truncate() * table.or("intensity", 1.0, Value::not_negative)?,
        direction: table.or("direction", default.direction, Value::direction)?,
        position: table.or("position", default.position, Value::vector)?,
        range: table.or("range", default.range, Value::positive)?,
        inner_angle: table.or("inner_angle", default.inner_angle.min(outer_angle), angle)?,
        outer_angle,
        shadows: table.or("shadows", false, Value::boolean)?,
        shadow_size: table.or("shadow_size", default.shadow_size, |value| value.whole(1..=limits::SHADOW_SIZE))?,
        shadow_distance: table.get("shadow_distance", Value::positive)?,
    };
    table.finish()?;
    if kind.is_none() {
        return Err(
            table.error_at("kind", "a light needs a `kind`: \"ambient\", \"directional\", \"point\" or \"spot\"")
        );
    }
    if light.inner_angle > outer_angle {
        let cause = format!("`inner_angle` must not be greater than `outer_angle`, which is {outer_angle}");
        return Err(table.error_at("inner_angle", cause));
    }
    let (name, unused): (_, &[_]) = match light.kind {
        LightKind::Ambient => {
            ("an ambient", &["direction", "position", "range", "inner_angle", "outer_angle", "shadows"])
        }
        LightKind::Directional => ("a directional", &["position", "range", "inner_angle", "outer_angle"]),
        LightKind::Point => ("a point", &["direction", "inner_angle", "outer_angle"]),
        LightKind::Spot => ("a spot", &[]),
    };
    table.warn_if_given(unused, format_args!("for {name} light"));
    Ok(light)
}
