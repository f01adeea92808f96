//! A scene's frame at a given time.

use std::sync::{MutexGuard, PoisonError};

use glam::Vec3;

use super::{Moment, Scene, within_limits};
use crate::frame::{Frame, Settings, origin_for};
use crate::model::Bounds;
use crate::world::World;

/// At how many times a clip is measured, so that the camera shows all of its movement.
const CLIP_SAMPLES: u32 = 8;
/// A scene that is this many times its own size from the origin is measured again from its middle.
const FAR_FOR_SIZE: f32 = 256.0;

impl Scene {
    /// Fills and finishes a frame. Once the frame has held this scene, it allocates nothing.
    pub fn build_frame(&self, frame: &mut Frame, moment: &Moment) {
        let Moment { time, mouse, mouse_down, mouse_drag, .. } = *moment;
        let size = moment.size.map_or(self.settings.size, within_limits);
        let settings = Settings { size, time, mouse, mouse_down, mouse_drag, ..self.settings };
        let framing = self.framing_at(time);
        let camera = moment.camera.unwrap_or_else(|| framing.camera(time, size));
        // A baked shader may not know of the origin.
        let origin = if self.is_baked() { Vec3::ZERO } else { origin_for(&camera, &settings) };
        self.world_at(time).fill(frame, settings, origin);
        if !frame.images.buffers.is_empty() {
            // Every picture of a sequence must see the same steps.
            frame.set_buffer_camera(&moment.camera.unwrap_or_else(|| self.framing_at(0.0).camera(0.0, size)));
        }
        frame.finish_relative(&match moment.camera.is_none() && origin != Vec3::ZERO {
            true => framing.relative_to(origin).camera(time, size),
            false => camera.relative_to(origin),
        });
    }

    /// It changes whenever the buffers must start again. `None` if there are none.
    #[cfg(feature = "studio")]
    pub(crate) fn simulation_identity(&self, moment: &Moment) -> Option<u64> {
        self.world().posts.iter().find(|post| matches!(post.stage, crate::world::PostStage::Buffer(_)))?;
        let mut frame = Frame::default();
        self.build_frame(&mut frame, moment);
        frame.simulation.identity()
    }

    /// The box around all objects, at this many seconds.
    pub fn bounds(&self, time: f32) -> Bounds {
        let mut frame = Frame::default();
        self.measured_world_at(time).fill_with_objects(&mut frame, Settings { time, ..self.settings }, Vec3::ZERO);
        frame.bounds()
    }

    /// With the exact boxes of its meshes, which a crowd's frames do without.
    pub(super) fn measured_world_at(&self, time: f32) -> MutexGuard<'_, World> {
        let mut world = self.world_at(time);
        world.play_clips(|_| time);
        world
    }

    /// At whatever time was last set.
    pub(super) fn world(&self) -> MutexGuard<'_, World> {
        self.world.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn world_at(&self, time: f32) -> MutexGuard<'_, World> {
        let mut world = self.world();
        world.set_time(time);
        world
    }

    /// Finds what a fitted camera must show. It is done once, so that the camera holds still while things move.
    pub(super) fn measure(&mut self) {
        let world = self.world.get_mut().unwrap_or_else(PoisonError::into_inner);
        let mut frame = Frame::default();
        let count = if world.clip_duration() > 0.0 { CLIP_SAMPLES } else { 1 };
        world.nodes.set_time(0.0);
        let mut bounds_from = |origin| {
            let boxes = (0..count).rev().map(|sample| {
                world.play_clips(|duration| duration * sample as f32 / count as f32);
                world.fill_with_objects(&mut frame, self.settings, origin);
                frame.bounds_from(origin)
            });
            boxes.fold(Bounds::EMPTY, Bounds::union)
        };
        let rough = bounds_from(Vec3::ZERO);
        let is_far = rough.centre().abs().max_element() > rough.half_size().max_element() * FAR_FOR_SIZE;
        let origin = if is_far { rough.centre() } else { Vec3::ZERO };
        let bounds = if is_far { bounds_from(origin) } else { rough };
        if !bounds.is_empty() && bounds.half_size() != Vec3::ZERO {
            self.framing.set_bounds(bounds, origin);
        }
    }
}
