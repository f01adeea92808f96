//! From a scene file that has been checked to a scene that can be drawn.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Mutex;

use super::assemble::Assembler;
use super::assets::{Assets, BuiltInHooks};
use super::bake::{self, Origin};
use super::file::SceneFile;
use super::survey::Clips;
use super::{Scene, Shared, stages};
use crate::frame::Lighting;
use crate::tables::Source;
use crate::world::framing::Framing;
use crate::world::{Item, World};
use crate::{Error, files};

impl Scene {
    pub(super) fn load(mut file: SceneFile, built_in: BuiltInHooks, shared: &Shared) -> Result<Self, Error> {
        check_texts(&file)?;
        let assets = Assets::load(&file, built_in, shared)?;
        stages::suit_to_model(&mut file, &assets);
        bake::suit_to_target(&mut file, &assets);
        let mut world = World::default();
        world.set_lights(&file.lights);
        let mut assembler = Assembler::new(&file, &assets, world.lighting(), shared)?;
        assembler.fill(&mut world)?;
        if assets.converter.target.is_board() {
            bake::check_board_passes(&world, &file.source.path)?;
        }
        report_lights(&file.source, world.lighting(), assembler.needs_light);
        if world.all_items().next().is_none() {
            let path = file.source.path.display();
            file.source.warn(format!("{path}: the scene has no object, sprite, text or post effect"));
        }

        let text_areas = assembler.text_areas;
        let origin = Origin::new(&file, &assets);
        let turns = !world.nodes.moving().is_empty() || file.camera.orbit != 0.0;
        let moves = turns || world.clip_duration() > 0.0 || !file.buffers.is_empty();
        let is_animated = moves || world.all_items().any(has_animated_hook);
        let mut scene = Self {
            settings: file.render.settings,
            options: file.render.options,
            framing: Framing::new(file.camera, turns),
            clips: Clips::of(&world),
            text_areas,
            world: Mutex::new(world),
            is_animated,
            test: file.test,
            warnings: file.source.into_warnings(),
            origin,
        };
        scene.warnings.iter().for_each(|warning| shared.log_once(warning));
        if scene.framing.is_fitted() {
            scene.measure();
        }
        Ok(scene)
    }

    /// The materials and images that its models name and are drawn without; see
    /// [`Model::missing_files`](crate::import::Model::missing_files). A missing file that the scene names itself stops
    /// it from loading.
    pub fn missing_files(&self) -> &[PathBuf] {
        &self.origin.missing_files
    }
}

/// Stray bytes do no harm in a comment or a name, but here they would be drawn.
fn check_texts(file: &SceneFile) -> Result<(), Error> {
    let source = &file.source;
    let is_damaged = |span: &&Range<usize>| source.text[(*span).clone()].contains(char::REPLACEMENT_CHARACTER);
    match file.texts.iter().map(|text| &text.span).find(is_damaged) {
        Some(span) => Err(source.error(span.clone(), format!("`text` cannot be read: {}", files::NOT_UTF_8))),
        None => Ok(()),
    }
}

fn has_animated_hook(item: &Item) -> bool {
    item.parts.iter().any(|(_, surface)| surface.shader.source.as_ref().is_some_and(|source| source.is_animated()))
}

fn report_lights(source: &Source, lighting: &Lighting, needs_light: bool) {
    let path = source.path.display();
    let list = |lights: &[usize]| Vec::from_iter(lights.iter().map(|index| format!("light {}", index + 1))).join(", ");
    if needs_light && !lighting.is_lit() {
        source.warn(format!("{path}: the scene has no lights, so its objects are drawn unlit"));
    }
    if let dropped @ [_, ..] = lighting.dropped() {
        source.warn(format!(
            "{path}: only the {} strongest lights are drawn; left out: {}",
            Lighting::MAX_LIGHTS,
            list(dropped)
        ));
    }
    if let dropped @ [_, ..] = lighting.dropped_shadows() {
        let most = Lighting::MAX_SHADOWS;
        source.warn(format!("{path}: only the {most} strongest lights cast shadows; drawn without: {}", list(dropped)));
    }
}
