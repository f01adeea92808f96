//! The built-in passes that make light better: occlusion, bloom, and refining. `shaders/effects` has their shading.

mod bloom;
mod jitter;
mod occlusion;
mod refining;
mod sky_maps;

use std::sync::{Arc, OnceLock};

use glam::{Affine3, Vec3, Vec4};

pub(super) use bloom::plan as plan_bloom;
pub(super) use occlusion::plan as plan_occlusion;
pub(crate) use refining::Step;
pub(super) use refining::{Refining, plan as plan_gathering};

use super::plan::{drawing, phases_with};
use super::view::Lens;
use super::{DrawFilter, Frame, ImageId, Load, Object, Output, Pass, Reads, Role, Settings, Surface, View, shadow};
use crate::model::{Environment, Mesh};

/// A shader over a whole image. Its file says what it reads and gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Effect {
    Horizons,
    Soften,
    Denoise,
    Sky,
    Bounce,
    Smooth,
    Openness,
    /// The stages of bloom, in the order that its shader numbers them.
    Excess,
    Shrink,
    Spread,
    Glow,
}

/// What a scene asks of them.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Finish {
    /// The surfaces' style must say the same.
    pub has_occlusion: bool,
    pub bloom: f32,
    /// How many frames a still is the mean of, if the scene says.
    pub refine: Option<u32>,
    /// The diameter of the lens, and the distance that is sharp if that is not the target's.
    pub aperture: f32,
    pub focus: Option<f32>,
}

type Compile = dyn Fn(Effect, &Settings) -> Arc<Surface> + Send + Sync;
type Part = (Arc<Mesh>, Arc<Surface>);

/// A scene's effects, with all that their passes draw.
pub(crate) struct Effects {
    pub finish: Finish,
    /// A floor that shows only shadows, and its place in the world.
    pub ground: Option<(Part, Affine3)>,
    environment: Option<Environment>,
    unit_square: Arc<Mesh>,
    /// Each is compiled when a frame first needs it.
    parts: [OnceLock<Part>; Effect::Glow as usize + 1],
    compile: Box<Compile>,
}

impl Effects {
    pub fn new(
        finish: Finish,
        environment: Option<Environment>,
        unit_square: Arc<Mesh>,
        compile: impl Fn(Effect, &Settings) -> Arc<Surface> + Send + Sync + 'static,
    ) -> Self {
        Self { finish, ground: None, environment, unit_square, parts: Default::default(), compile: Box::new(compile) }
    }

    fn part(&self, effect: Effect, settings: &Settings) -> &Part {
        self.parts[effect as usize].get_or_init(|| (Arc::clone(&self.unit_square), (self.compile)(effect, settings)))
    }
}

impl Frame {
    /// A frame has none until this is called, after each [`Frame::begin`].
    pub(crate) fn set_effects(&mut self, effects: &Arc<Effects>) {
        self.effects = Some(Arc::clone(effects));
        if let Some((part, place)) = effects.ground.as_ref().filter(|_| self.debug_view.is_none()) {
            let parts = core::slice::from_ref(part);
            let object = Object { cast_shadows: false, id: Object::UNPICKABLE, ..Object::new(parts) };
            self.add(Role::Object, &object, [Affine3 { translation: place.translation - self.origin(), ..*place }]);
        }
    }

    fn has_occlusion(&self) -> bool {
        self.effects.as_ref().is_some_and(|effects| effects.finish.has_occlusion) && self.object_count > 0
    }

    /// Gives each effect a draw, unless it has one from before the frame was reopened.
    fn add_effects(&mut self, wanted: &[Effect]) {
        let Some(effects) = self.effects.clone() else { return };
        let [width, height] = self.settings.size.map(|side| side as f32);
        for &effect in wanted {
            if !self.draws.iter().rev().any(|draw| draw.role == Role::Effect(effect)) {
                let object = Object {
                    id: Object::UNPICKABLE,
                    ..Object::new(core::slice::from_ref(effects.part(effect, &self.settings)))
                };
                self.add(Role::Effect(effect), &object, [Affine3::from_scale(Vec3::new(width, height, 1.0))]);
            }
        }
    }
}

/// Takes the place of fitting the shadow maps, in a frame that has effects.
pub(super) fn prepare(frame: &mut Frame, lens: &Lens) {
    let Some(effects) = frame.effects.clone() else { return };
    if frame.has_occlusion() {
        occlusion::set_view(frame, lens);
    }
    if frame.refining.is_some() {
        refining::prepare(frame, lens, &effects);
    } else {
        shadow::fit_all(frame, lens);
        if frame.has_occlusion() {
            frame.add_effects(&[Effect::Horizons, Effect::Soften, Effect::Denoise]);
        }
    }
    if frame.has_bloom() {
        frame.engine_uniforms.bloom = effects.finish.bloom;
        frame.add_effects(&[Effect::Excess, Effect::Shrink, Effect::Spread, Effect::Glow]);
    }
}

/// Adds the pass of an effect, which fills an image of floats.
fn run<'a>(frame: &'a mut Frame, effect: Effect, sources: &[ImageId], render_target: ImageId) -> &'a mut Pass {
    let mut reads = Reads::default();
    reads.sources.iter_mut().zip(sources).for_each(|(slot, &image)| *slot = Some(image));
    let view = View::screen(frame.images[render_target].size);
    let pass = Pass::new(render_target, Load::Clear(Vec4::ZERO), view, Output::Data);
    let phases = phases_with(frame, |role| role == Role::Effect(effect));
    let pass = drawing(frame, phases, Pass { has_depth_buffer: false, filter: DrawFilter::Effect, reads, ..pass });
    frame.passes.push_mut(pass)
}
