//! A scene's lights: its own, and those that its models bring.

use glam::Vec3;

use super::assets::Assets;
use super::file::{ObjectEntry, SceneFile, Shape};
use crate::import::Model;
use crate::model::{Environment, EyeSpace, Light, LightKind, Material, Shading};
use crate::world::framing::Framing;
use crate::world::rig::MountedLight;
use crate::world::{Attachment, World};

/// So many copies of one object have their lights.
const MOST_LIT_COPIES: usize = 256;
/// Exporters write real candelas and lux, which would turn the picture white, as no exposure comes with them. A model's
/// lights are dimmed if they give it more than the first of these, so that they give the second.
const BRIGHTEST: f32 = 64.0;
const DIMMED: f32 = 1.0;

/// A world that has only its lights so far. Those of models find their places when a time is first set.
pub(super) fn lit_world(file: &SceneFile, assets: &Assets) -> World {
    let mut world = World::default();
    if assets.converter.target.is_board() {
        world.set_fixed_lights(&file.lights);
        return world;
    }
    let mut lights = file.lights.clone();
    for (item, object) in file.objects.iter().enumerate() {
        let Some(model) = object.shape.model().map(|model| assets.models.get(model)) else { continue };
        let Some(rig) = model.rig().filter(|rig| !rig.lights.is_empty()) else { continue };
        let strength = object.keys.lights.unwrap_or_else(|| usable_strength(model, &rig.lights));
        let scale = file.scale_of(item, model);
        let copy_count: usize = object.keys.repeat.count.iter().map(|&count| count as usize).product();
        for copy in 0..copy_count.min(MOST_LIT_COPIES) {
            for &MountedLight { node, light } in
                rig.lights.iter().filter(|own| own.light.color * strength != Vec3::ZERO)
            {
                world.attachments.push(Attachment { light: lights.len(), item, copy, node });
                // A model looks the same at any size.
                let area = if light.kind == LightKind::Directional { 1.0 } else { scale * scale };
                lights.push(Light { color: light.color * strength * area, range: light.range * scale, ..light });
            }
        }
    }
    let size = file.render.settings.size;
    let framing = Some(Framing::new(file.camera, false)).filter(|framing| !framing.is_fitted());
    let view = framing.map(|framing| EyeSpace::new(&framing.camera(0.0, size), size));
    world.set_lights(&lights, environment_in_use(file, assets), view.as_ref());
    world.set_light_remainders(&file.light_remainders);
    world
}

/// By the median of the light at some of the model's vertices, so that what lies close to a lamp may still be white.
fn usable_strength(model: &Model, lights: &[MountedLight]) -> f32 {
    const SAMPLES: usize = 255;
    let (placed, Some(rig)) = (model.placed(), model.rig()) else { return 1.0 };
    let mut posture = rig.posture();
    rig.pose(None, 0.0, &mut posture);
    let light_at = |position: Vec3| -> f32 {
        let each = lights.iter().map(|&MountedLight { node, light }| {
            let distance = posture.transform(node).translation.as_vec3().distance(position);
            let falloff = if light.kind == LightKind::Directional {
                1.0
            } else {
                f32::from(distance < light.range) / (distance * distance).max(1e-20)
            };
            light.color.max_element() * falloff
        });
        each.sum()
    };
    let mut samples = Vec::from_iter((0..SAMPLES).map(|sample| {
        let (_, mesh, transform) = &placed[sample * placed.len() / SAMPLES];
        light_at(transform.transform_point3(mesh.vertices()[sample * 7919 % mesh.vertices().len()].position))
    }));
    let median = *samples.select_nth_unstable_by(SAMPLES / 2, f32::total_cmp).1;
    if median > BRIGHTEST { DIMMED / median } else { 1.0 }
}

/// `None` if it lights nothing, so that its sun needs no shadow map.
fn environment_in_use<'a>(file: &SceneFile, assets: &'a Assets) -> Option<&'a Environment> {
    let is_lit = |object: &ObjectEntry| {
        let takes_it = |own: Shading| match object.material.shading.unwrap_or(own) {
            Shading::Pbr => true,
            shading => file.lights.is_empty() && (shading != Shading::Unlit || object.hook.shader.is_some()),
        };
        match &object.shape {
            Shape::Model(model) | Shape::FittedModel(model) => {
                assets.models.get(model).parts().iter().any(|(_, material)| takes_it(material.shading))
            }
            Shape::Primitive(_) => takes_it(Material::default().shading),
        }
    };
    assets.environment.as_ref().filter(|_| file.objects.iter().any(is_lit))
}
