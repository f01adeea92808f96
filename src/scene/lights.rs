//! A scene's lights: its own, and those that its models bring.

use glam::Vec3;

use super::assets::Assets;
use super::file::{ObjectEntry, SceneFile};
use crate::import::Model;
use crate::model::{Environment, EyeSpace, Light, LightKind, Material, Mesh, Shading, quasirandom};
use crate::world::framing::Framing;
use crate::world::rig::{MountedLight, Rig};
use crate::world::{Attachment, World};

/// So many copies of one object have their lights.
const MOST_LIT_COPIES: usize = 256;
/// Exporters write real candelas and lux, and no exposure. Lights that give a model more than this are dimmed.
const BRIGHTEST: f32 = 64.0;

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
        let strength = object.keys.lights.or_else(|| dimming(model, BRIGHTEST)).unwrap_or(1.0);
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

/// The factor that makes a model's lights give it white, if they give more than `brightest`.
pub(super) fn dimming(model: &Model, brightest: f32) -> Option<f32> {
    let rig = model.rig().filter(|rig| !rig.lights.is_empty())?;
    usual_light(model, rig).filter(|&usual| usual > brightest).map(f32::recip)
}

/// The median over some places on the model that its lights reach, so that what lies close to a lamp may still be white.
fn usual_light(model: &Model, rig: &Rig) -> Option<f32> {
    const SAMPLES: usize = 255;
    let mut posture = rig.posture();
    rig.pose(None, 0.0, &mut posture);
    let light_at = |position: Vec3| -> f32 {
        let each = rig.lights.iter().map(|&MountedLight { node, light }| {
            let place = posture.transform(node);
            let way = position - place.translation.as_vec3();
            let angle = way.angle_between(place.transform_vector3(light.direction.as_dvec3()).as_vec3()).to_degrees();
            let falloff = match light.kind {
                LightKind::Directional => 1.0,
                LightKind::Spot if angle > light.outer_angle => 0.0,
                _ => f32::from(way.length() < light.range) / way.length_squared().max(1e-20),
            };
            light.color.max_element() * falloff
        });
        each.sum()
    };
    let placed = model.placed();
    let samples = (0..SAMPLES).map(|sample| {
        let (_, mesh, transform) = &placed[sample * placed.len() / SAMPLES];
        light_at(transform.transform_point3(place_on(mesh, sample as u32)))
    });
    let mut lit = Vec::from_iter(samples.filter(|&light| light > 0.0));
    lit.sort_by(f32::total_cmp);
    lit.get(lit.len() / 2).copied()
}

/// One of a sequence of places that are spread over a mesh's triangles, or else over its vertices.
fn place_on(mesh: &Mesh, number: u32) -> Vec3 {
    let [choice, across, along] = quasirandom::point_in_cube(number);
    let pick = |count: usize| (f64::from(choice) * count as f64) as usize;
    let triangle = mesh.triangles().get(pick(mesh.triangle_count())).copied();
    let corners = triangle.unwrap_or([pick(mesh.vertices().len()) as u32; 3]);
    let [a, b, c] = corners.map(|index| mesh.vertices()[index as usize].position);
    a.lerp(b.lerp(c, across), along.sqrt())
}

/// `None` if it lights nothing, so that its sun needs no shadow map.
fn environment_in_use<'a>(file: &SceneFile, assets: &'a Assets) -> Option<&'a Environment> {
    let is_lit = |object: &ObjectEntry| {
        let takes_it = |own: Shading| match object.material.shading.unwrap_or(own) {
            Shading::Pbr => true,
            shading => file.lights.is_empty() && (shading != Shading::Unlit || object.hook.shader.is_some()),
        };
        match object.shape.model() {
            Some(model) => assets.models.get(model).parts().iter().any(|(_, material)| takes_it(material.shading)),
            None => takes_it(Material::default().shading),
        }
    };
    assets.environment.as_ref().filter(|_| file.objects.iter().any(is_lit))
}
