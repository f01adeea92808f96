//! `[[light]]`.

use std::ops::Bound::Included;

use glam::{DVec3, Vec3, Vec4};

use super::remainder;
use crate::document::Kind;
use crate::model::{Light, LightKind};
use crate::scene::schema::types::{Boolean, Choice, Color, Direction, POSITIVE, PRECISE_VECTOR, STRENGTH, Whole};
use crate::scene::schema::{Need, Range, Section, Type, keys};
use crate::tables::Table;
use crate::{Error, limits};

const DEFAULT: Light = Light::new(LightKind::Ambient);
const ANGLE: Range = Range::new(Included(0.0), Included(180.0)).slider(90.0);
const RADIUS: Range = STRENGTH.slider(5.0);
const MAP_SIZE: Whole<u32> = Whole::new(1, limits::SHADOW_SIZE).usually(&["256", "512", "1024", "2048", "4096"]);
const PLACED: Need = Need::Is("kind", &["point", "spot"]);
const NOT_AMBIENT: Need = Need::Is("kind", &["directional", "point", "spot"]);
const SPOT: Need = Need::Is("kind", &["spot"]);
const SHADOWED: Need = Need::Is("shadows", &["true"]);

keys! {
    struct LightKeys as "Light" {
        /// the shape of its light
        kind: Option<LightKind> = Choice(&LightKind::NAMES).required(),
        /// its colour; alpha is ignored
        color: Vec4 = Color.or(Vec4::ONE),
        /// multiplies the colour
        intensity: f32 = STRENGTH.or(1.0),
        /// where a directional or spot light shines to
        direction: Vec3 = Direction.or(DEFAULT.direction).needs(Need::Is("kind", &["directional", "spot"])),
        /// where a point or spot light stands
        position: DVec3 = PRECISE_VECTOR.or(DVec3::ZERO).needs(PLACED),
        /// where a point or spot light has faded out
        range: f32 = POSITIVE.or(DEFAULT.range).needs(PLACED),
        /// from a spot's axis to where it starts to dim; at most `outer_angle`
        inner_angle: f32 = ANGLE.or(DEFAULT.inner_angle).needs(SPOT),
        /// from a spot's axis to where it is dark
        outer_angle: f32 = ANGLE.or(DEFAULT.outer_angle).needs(SPOT),
        /// the size of its source, which softens shadows; for a directional light in degrees, of which the sun has 0.27
        radius: f32 = RADIUS.or(DEFAULT.radius).needs(NOT_AMBIENT),
    }
}

keys! {
    struct ShadowKeys as "Shadows" {
        /// whether it casts shadows
        shadows: bool =
            Boolean.or(DEFAULT.shadows).labelled("Cast").needs(NOT_AMBIENT),
        /// texels along each shadow map
        shadow_size: u32 = MAP_SIZE.or(DEFAULT.shadow_size).labelled("Map size").needs(SHADOWED),
        /// how far from the camera a directional light's shadows go
        shadow_distance: Option<f32> = POSITIVE.automatic("unlimited", 100.0).labelled("Distance").needs(SHADOWED),
    }
}

pub(super) fn sections() -> Vec<Section> {
    vec![LightKeys::section(), ShadowKeys::section()]
}

/// With the [`remainder`] of its position.
pub(super) fn read(mut table: Table<'_>, linear: bool) -> Result<(Light, Vec3), Error> {
    let LightKeys { kind, color, intensity, direction, position, range, inner_angle, outer_angle, radius } =
        LightKeys::read(&mut table, linear)?;
    let ShadowKeys { shadows, shadow_size, shadow_distance } = ShadowKeys::read(&mut table, linear)?;
    table.finish()?;
    let no_kind = "a light needs a `kind`: \"ambient\", \"directional\", \"point\" or \"spot\"";
    let kind = kind.ok_or_else(|| table.error_at("kind", no_kind))?;
    if inner_angle > outer_angle && table.has("inner_angle") {
        let cause = format!("`inner_angle` must not be greater than `outer_angle`, which is {outer_angle}");
        return Err(table.error_at("inner_angle", cause));
    }
    warn_of_unused_keys(&table, kind);
    let color = color.truncate() * intensity;
    let inner_angle = inner_angle.min(outer_angle);
    let light = Light {
        kind,
        color,
        direction,
        position: position.as_vec3(),
        range,
        inverse_square: false,
        inner_angle,
        outer_angle,
        radius,
        shadows,
        shadow_size,
        shadow_distance,
    };
    Ok((light, remainder(position)))
}

fn warn_of_unused_keys(table: &Table<'_>, kind: LightKind) {
    let word = LightKind::NAMES.iter().find(|(_, known)| *known == kind).map_or("", |(word, _)| word);
    let keys = super::keys_of(Kind::Light);
    let unused = keys.filter(|key| matches!(key.need, Need::Is("kind", kinds) if !kinds.contains(&word)));
    let article = if kind == LightKind::Ambient { "an" } else { "a" };
    table.warn_if_given(unused.map(|key| key.name), format_args!("for {article} {word} light"));
}
