//! The fixed time step of a frame's buffers.
//!
//! A frame shows its buffers after all the steps up to its time. A back end keeps them, and runs only the steps that
//! it lacks. So one picture, a sequence and a shard of it agree.

use alloc::vec::Vec;
use core::hash::{Hash, Hasher};

use super::uniforms::{EngineUniforms, HookUniforms};
use super::view::Lens;
use super::{Frame, Pass, held};
use crate::model::{Camera, Projection};

/// What a buffer's `uViewProjection` has where the camera leaves its planes to be fitted, since objects move.
const PLANES: [f32; 2] = [0.01, 1e4];

#[derive(Default)]
pub(crate) struct Simulation {
    /// They run in order, once each step.
    pub passes: Vec<Pass>,
    pub(super) rate: f64,
    pub(super) camera: Option<Camera>,
    /// Present if the buffers are live: they start at this step of the frame's, and go on when their hooks' values change.
    pub(super) first_step: Option<i32>,
    /// All that the buffers' contents depend on, but for the step and the pointer.
    key: Key,
}

/// Keeps all that is hashed, so that two keys never collide.
#[derive(Clone, Default, PartialEq, Eq)]
struct Key(Vec<u8>);

impl Hasher for Key {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        xxhash_rust::xxh32::xxh32(&self.0, 0).into()
    }
}

/// A picture is too far along for its buffers to be worked out.
#[derive(Debug, thiserror::Error)]
#[error("the buffers would need {0} steps to reach this time, and the limit is {max}", max = Frame::MAX_STEPS)]
pub struct TooManySteps(u32);

/// The number of the step that a time lies in.
pub(super) fn step_at(time: f32, rate: f64) -> i32 {
    let steps = f64::from(time) * rate;
    // The last term undoes the rounding of a long time to 32 bits.
    libm::floor(steps + 1e-4 + steps.abs() * f64::from(f32::EPSILON / 2.0)) as i32
}

impl Simulation {
    /// The most seconds by which a window's clock runs ahead of the last picture of a simulation. Every step must be
    /// drawn, so a clock that kept real time would make each slow frame slower than the last.
    #[cfg(feature = "run")]
    pub const LONGEST_LEAD: f64 = 0.05;

    /// It differs between frames whose buffers do not follow from each other. `None` without buffers.
    #[cfg(feature = "run")]
    pub fn identity(&self) -> Option<u64> {
        (!self.passes.is_empty()).then(|| self.key.finish())
    }

    /// Whether the buffers hold what earlier frames put there, which no one frame can work out.
    pub fn is_live(&self) -> bool {
        self.first_step.is_some()
    }

    pub(super) fn heap_size(&self) -> usize {
        held(&self.passes) + held(&self.key.0)
    }
}

/// An app's buffers, from the frame that first had them.
#[cfg(feature = "std")]
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct LiveBuffers {
    /// Of their sizes and shaders.
    identity: u64,
    first_step: i32,
}

#[cfg(feature = "std")]
impl Frame {
    /// Makes a finished frame's buffers go on from those of an earlier one, or start now if those are others.
    pub(crate) fn continue_buffers(&mut self, earlier: Option<LiveBuffers>) -> LiveBuffers {
        self.simulation.first_step = Some(0);
        find_key(self);
        let fresh = LiveBuffers { identity: self.simulation.key.finish(), first_step: self.hook_uniforms.frame };
        let goes_on =
            |earlier: &LiveBuffers| earlier.identity == fresh.identity && earlier.first_step <= fresh.first_step;
        let live = earlier.filter(goes_on).unwrap_or(fresh);
        self.simulation.first_step = Some(live.first_step);
        find_key(self);
        live
    }
}

pub(super) fn find_key(frame: &mut Frame) {
    let mut key = core::mem::take(&mut frame.simulation.key);
    key.0.clear();
    for pass in &frame.simulation.passes {
        let image = &frame.images[pass.render_target];
        (image.size, image.has_levels, frame.simulation.rate.to_bits()).hash(&mut key);
        let draw = &frame.draws[pass.draws.start];
        #[cfg(feature = "std")]
        if let Some(first_step) = frame.simulation.first_step {
            (draw.surface.shader.id, first_step).hash(&mut key);
            continue;
        }
        draw.surface.hash_contents(&mut key);
        key.write(bytemuck::bytes_of(&draw.instance(&frame.transforms[draw.instances.start as usize])));
        if draw.surface.shader.sees_world() {
            let StepUniforms { hook, engine } = StepUniforms::new(frame, pass, 0).without_pointer();
            key.write(bytemuck::bytes_of(&hook));
            key.write(bytemuck::bytes_of(&engine));
        }
    }
    frame.simulation.key = key;
}

/// The frame's uniforms as one step of one buffer sees them.
pub(crate) struct StepUniforms {
    pub hook: HookUniforms,
    pub engine: EngineUniforms,
}

impl StepUniforms {
    pub fn new(frame: &Frame, pass: &Pass, step: u32) -> Self {
        let Simulation { rate, camera, first_step, .. } = frame.simulation;
        let camera = camera.unwrap_or_else(|| frame.seen_from.relative_to(-frame.origin()));
        let mut hook = frame.hook_uniforms;
        hook.camera_position = camera.position;
        hook.time = ((f64::from(step) + f64::from(first_step.unwrap_or(0))) / rate) as f32;
        hook.frame = step as i32;
        hook.viewport = pass.view.size.map(|side| side as f32).into();

        let is_perspective = matches!(camera.projection, Projection::Perspective { .. });
        let near = camera.near.or(Some(if is_perspective { PLANES[0] } else { 0.0 }));
        let lens = Lens::fit(frame, &Camera { near, far: camera.far.or(Some(PLANES[1])), ..camera }, pass.view.size);
        let mut engine = frame.engine_uniforms;
        engine.clip_from_world = lens.view(pass.view.size).clip_from_world.transpose();
        // The frame's origin follows its own camera.
        engine.lights[..hook.light_count as usize].iter_mut().for_each(|light| light.position += frame.origin());
        engine.origin = glam::Vec3::ZERO;
        engine.eye = camera.position;
        // The maps belong to the frame's own time.
        engine.clear_shadows();
        Self { hook, engine }
    }

    fn without_pointer(mut self) -> Self {
        self.hook.mouse = glam::Vec4::ZERO;
        #[cfg(feature = "std")]
        {
            self.engine.is_button_held = 0.0;
            self.engine.dragged_to = glam::Vec2::ZERO;
        }
        self
    }
}

/// How far a back end's buffers have got.
#[derive(Default)]
pub(crate) struct Progress {
    key: Key,
    /// `None` if they hold nothing of use.
    next_step: Option<u32>,
}

impl Progress {
    /// The steps that a frame lacks. If they start at 0, the buffers must be cleared first.
    ///
    /// The buffers count as spoiled until [`Progress::reach`] is called.
    pub fn take_steps(&mut self, frame: &Frame) -> Result<core::ops::Range<u32>, TooManySteps> {
        let last = i64::from(frame.hook_uniforms.frame) - i64::from(frame.simulation.first_step.unwrap_or(0));
        let end = u32::try_from(last + 1).unwrap_or(0);
        let next = self.next_step.filter(|_| self.key == frame.simulation.key);
        // Live buffers cannot be worked out again, so an earlier frame gets them as they are now.
        let end = if frame.simulation.is_live() { end.max(next.unwrap_or(0)) } else { end };
        let kept = next.filter(|&next| next <= end);
        let steps = kept.unwrap_or(0)..end;
        if steps.len() > Frame::MAX_STEPS as usize {
            return Err(TooManySteps(steps.len() as u32));
        }
        self.key.0.clone_from(&frame.simulation.key.0);
        self.next_step = None;
        Ok(steps)
    }

    /// Notes that all the steps before this one are done.
    pub fn reach(&mut self, next_step: u32) {
        self.next_step = Some(next_step);
    }
}

#[cfg(test)]
mod tests {
    use super::step_at;

    #[test]
    fn each_frame_of_a_long_sequence_lands_on_its_own_step() {
        for frame in (0..1_000_000).step_by(7) {
            assert_eq!(step_at((f64::from(frame) / 60.0) as f32, 60.0), frame);
        }
        assert_eq!([-0.01, 0.016, 0.0167].map(|time| step_at(time, 60.0)), [-1, 0, 1]);
    }
}
