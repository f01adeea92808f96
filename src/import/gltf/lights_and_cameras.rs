//! What a glTF scene's nodes hold besides meshes: cameras, and the lights of `KHR_lights_punctual`.

use std::f32::consts::{FRAC_PI_4, PI};

use glam::Vec3;
use serde_json::Value;

use super::Checked;
use super::document::Document;
use super::materials::{number, numbers};
use super::nodes::{Tree, extension};
use crate::model::{Camera, Light, LightKind, Projection};
use crate::world::rig::{MountedCamera, MountedLight};

const LIGHTS: &str = "KHR_lights_punctual";
/// A lamp with no range ends where its light has fallen to this.
const FAINTEST: f32 = 1e-4;

/// Those of the visible nodes.
pub(super) fn lights(document: &Document<'_>, tree: &Tree<'_>) -> Checked<Vec<MountedLight>> {
    let all = document.root.extensions.as_ref().and_then(|all| all.others.get(LIGHTS)).unwrap_or(&Value::Null);
    let visible = tree.in_scene.iter().filter(|(.., is_visible)| *is_visible);
    let held = visible.filter_map(|&(node, source, _)| Some((node, extension(source, LIGHTS)["light"].as_u64()?)));
    held.map(|(node, index)| Ok(MountedLight { node, light: light(&all["lights"][index as usize], index)? })).collect()
}

fn light(json: &Value, index: u64) -> Checked<Light> {
    let kind = match json["type"].as_str() {
        _ if json.is_null() => return Err(format!("there is no light {index}")),
        Some("directional") => LightKind::Directional,
        Some("point") => LightKind::Point,
        Some("spot") => LightKind::Spot,
        _ => return Err(format!("the `type` of light {index} must be \"directional\", \"point\" or \"spot\"")),
    };
    // Our lights of 1 make a white surface white, which takes pi lux.
    let color = (Vec3::from(numbers(&json["color"], 1.0)) * number(&json["intensity"], 1.0) / PI)
        .clamp(Vec3::ZERO, Vec3::splat(1e20));
    let outer_angle = number(&json["spot"]["outerConeAngle"], FRAC_PI_4).to_degrees().clamp(0.0, 180.0);
    Ok(Light {
        color,
        direction: Vec3::NEG_Z,
        range: Some(number(&json["range"], 0.0))
            .filter(|&range| range > 0.0)
            .unwrap_or((color.max_element() / FAINTEST).sqrt()),
        inverse_square: true,
        inner_angle: number(&json["spot"]["innerConeAngle"], 0.0).to_degrees().clamp(0.0, outer_angle),
        outer_angle,
        ..Light::new(kind)
    })
}

/// In the order of the file's cameras. What is not valid of a lens is as in a scene with no `[camera]`.
pub(super) fn cameras(document: &Document<'_>, tree: &Tree<'_>) -> Vec<MountedCamera> {
    let mut held =
        Vec::from_iter(tree.in_scene.iter().filter_map(|&(node, source, _)| Some((source.camera?, node, source))));
    held.sort_by_key(|&(index, ..)| index);
    let cameras = held.into_iter().filter_map(|(index, node, source)| {
        let own = document.root.get(index)?;
        let (projection, near, far) = match (&own.perspective, &own.orthographic) {
            (Some(it), _) if it.yfov > 0.0 && it.yfov < PI => (
                Projection::Perspective { fov: it.yfov.to_degrees() },
                Some(it.znear).filter(|&near| near > 0.0),
                it.zfar,
            ),
            (_, Some(it)) if it.ymag.is_normal() => {
                (Projection::Orthographic { height: 2.0 * it.ymag.abs() }, Some(it.znear), Some(it.zfar))
            }
            _ => (Camera::default().projection, None, None),
        };
        let lens = Camera { projection, near, far: far.filter(|&far| far > near.unwrap_or(0.0)), ..Camera::default() };
        Some(MountedCamera { name: source.name.clone().or(own.name.clone()).unwrap_or_default(), node, lens })
    });
    cameras.collect()
}
