//! Holds a scene's settings to its target.

use crate::model::Topology;
use crate::scene::Scene;
use crate::scene::assets::Assets;
use crate::scene::file::{Animation, SceneFile};
use crate::target::Target;
use crate::{Backend, Options};

pub(super) fn options_for(target: &Target, own: Options) -> Options {
    Options {
        backend: if target.is_board() { Backend::Software } else { own.backend },
        threads: own.threads.or(target.threads.map(|threads| threads as usize)),
        tile_size: own.tile_size.or(target.tile_size),
        ..own
    }
}

/// Holds a file to its target's limits.
pub(in crate::scene) fn suit_to_target(file: &mut SceneFile, assets: &Assets) {
    let target = &assets.converter.target;
    let settings = &mut file.render.settings;
    let path = file.source.path.display();
    settings.size = target.size.unwrap_or(settings.size);
    settings.format = target.format;
    file.render.options = options_for(target, file.render.options);
    for light in &mut file.lights {
        light.shadow_size = light.shadow_size.min(target.shadow_size.unwrap_or(u32::MAX));
    }
    assets.converter.project.warnings().iter().for_each(|warning| file.source.warn(warning));
    if !target.is_board() {
        return;
    }
    // Only the built-in stages ask for it unbidden.
    if std::mem::take(&mut settings.multisample) && Scene::is_scene_path(&file.source.path) {
        file.source.warn(format!("{path}: a board has one sample for each pixel, so `samples` does nothing there"));
    }
    if file.lights.iter().any(|light| light.shadows && light.radius > 0.0) {
        file.source.warn(format!("{path}: a board's shadows are hard, so `radius` does nothing there"));
    }
    file.lights.iter_mut().for_each(|light| light.radius = 0.0);
    for object in &file.objects {
        let Some(reference) = object.shape.model() else { continue };
        let model = assets.models.get(reference);
        let plays = !matches!(object.keys.animation, Animation::Rest) && model.clip_names().next().is_some();
        let shines = object.keys.lights != Some(0.0) && model.rig().is_some_and(|rig| !rig.lights.is_empty());
        let has_strokes = model.parts().iter().any(|(mesh, _)| mesh.topology() != Topology::Triangles);
        let lacks = [
            (plays, "plays no clips, so it holds the first pose"),
            (shines, "has only the scene's lights, so the model's own are left out"),
            (has_strokes, "draws no points or lines, so the model's are left out"),
        ];
        for (_, words) in lacks.into_iter().filter(|(applies, _)| *applies) {
            file.source.warn(format!("{}: a board {words}", reference.path.display()));
        }
    }
}
