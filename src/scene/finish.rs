//! Settles what a scene's frames get beyond their surfaces: occlusion, fog, bloom, refining and the ground.

use std::sync::Arc;

use glam::{Affine3, Vec3};

use super::assets::Assets;
use super::file::SceneFile;
use super::{Build, Scene};
use crate::frame::{Draw, Effects, Finish, Frame, Role, Surface};
use crate::model::{Fog, Light, LightKind, Mesh, srgb};
use crate::shader::light_shown_as;

/// The degrees across which a light that is given a shadow for the ground's sake softens it.
const GROUND_LIGHT_RADIUS: f32 = 8.0;
/// The ground's width, in diagonals of the objects' box.
const GROUND_WIDTH: f32 = 5.0;

/// The grey of fog before a clear background.
const CLEAR_FOG: f32 = 0.7;

/// Lays a build's choices over the file's, and gives the ground a shadow to show.
pub(super) fn settle(file: &mut SceneFile, assets: &Assets, build: &Build, is_built_in: bool) {
    let render = &mut file.render;
    render.refine = build.refine.or(render.refine);
    render.has_ground |= build.ground;
    let is_board = assets.converter.target.is_board();
    if !is_board {
        render.occlusion.get_or_insert(assets.environment.is_some());
    } else if is_built_in || !Scene::is_scene_path(&file.source.path) {
        // The demo and the stages ask for these unbidden.
        (render.occlusion, render.bloom) = (None, 0.0);
    }
    let has_sun = assets.environment.as_ref().is_some_and(|environment| environment.sun_light().is_some());
    if render.has_ground && !has_sun && !file.lights.iter().any(|light| light.shadows) {
        let is_above = |light: &&mut Light| match light.kind {
            LightKind::Directional => light.direction.y < 0.0,
            kind => kind != LightKind::Ambient,
        };
        let strength = |light: &Light| light.color.element_sum();
        if let Some(key) = file.lights.iter_mut().filter(is_above).max_by(|a, b| strength(a).total_cmp(&strength(b))) {
            (key.shadows, key.shadow_size) = (true, 1024);
            if key.kind == LightKind::Directional {
                key.radius = GROUND_LIGHT_RADIUS;
            }
        } else if render.occlusion != Some(true) {
            file.source
                .warn(format!("{}: the ground shows nothing, as no light casts a shadow", file.source.path.display()));
        }
    }
    if file.focus.aperture > 0.0 && render.refine.is_none_or(|count| count == 1) {
        file.source.warn(format!("{}: `aperture` blurs only a picture that has `refine`", file.source.path.display()));
    }
}

pub(super) fn of(file: &SceneFile) -> Finish {
    Finish {
        has_occlusion: file.render.occlusion == Some(true),
        bloom: file.render.bloom,
        refine: file.render.refine,
        aperture: file.focus.aperture,
        focus: file.focus.focus,
    }
}

/// By default far things fade into what is behind them.
pub(super) fn fog(file: &SceneFile, assets: &Assets) -> Option<Fog> {
    let (fog, given) = file.render.fog?;
    let settings = &file.render.settings;
    let behind = || match assets.environment.as_ref().filter(|environment| environment.background.is_some()) {
        Some(sky) if settings.linear => sky.horizon * sky.intensity,
        Some(sky) => (sky.horizon * sky.intensity).map(srgb::encode),
        None if settings.background[3] == 0 => Vec3::splat(CLEAR_FOG),
        None => {
            light_shown_as(file.render.tone_map, settings.background_color().truncate())
                / settings.light_scale().max(1e-6)
        }
    };
    Some(Fog { color: given.unwrap_or_else(|| behind().extend(1.0)), ..fog })
}

impl Scene {
    /// Gives its frames their effects. The ground is a square about the origin, and goes under the objects at time 0.
    pub(super) fn set_effects(&mut self, mut effects: Effects, ground: Option<(Arc<Mesh>, Arc<Surface>)>) {
        if let Some(part) = ground {
            let mut frame = Frame::default();
            self.world_at(0.0).fill_with_objects(&mut frame, self.settings, Vec3::ZERO);
            let bounds = frame.bounds();
            let diagonal = 2.0 * bounds.half_size().length();
            let draws = frame.draws.iter().filter(|draw| draw.role == Role::Object);
            let lowest = draws.fold(f32::MAX, |lowest, draw| lowest_of(&frame, draw, lowest).unwrap_or(bounds.min.y));
            // A flat model must not lie in it.
            let centre = bounds.centre().with_y(lowest - diagonal * 5e-4);
            let place = Affine3 { translation: centre, ..Affine3::from_scale(Vec3::splat(diagonal * GROUND_WIDTH)) };
            effects.ground = Some((part, place)).filter(|_| !bounds.is_empty() && diagonal > 0.0);
        }
        self.world().effects = Some(Arc::new(effects));
    }
}

/// The lower of a height and a draw's vertices, since a turned box reaches further than they do. `None` if it is displaced.
fn lowest_of(frame: &Frame, draw: &Draw, mut lowest: f32) -> Option<f32> {
    draw.surface.shader.programs.displace.is_none().then_some(())?;
    for copy in frame.copies_of(draw) {
        if draw.mesh.bounds().transformed(copy).min.y < lowest {
            let heights = draw.mesh.vertices().iter().map(|vertex| copy.transform_point3(vertex.position).y);
            lowest = heights.fold(lowest, f32::min);
        }
    }
    Some(lowest)
}
