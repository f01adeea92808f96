//! What an editor asks of a scene's objects.

use std::sync::PoisonError;

use glam::{Affine3, DVec3, Vec3};

use super::Scene;
use crate::frame::{Frame, Settings};
use crate::model::Bounds;
use crate::world::framing::corners;
use crate::world::pose::Repeat;

/// Where one of a scene's objects is at some time.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Survey {
    /// From the object's own space to the world.
    pub transform: Affine3,
    /// The box around all of its copies in the world, with an estimate of where `Displace` takes them.
    pub bounds: Bounds,
    /// The corners of a box that turns with it, if it has one copy, or else of `bounds`. The bits of an index choose
    /// the far side along X, Y and Z.
    pub corners: [Vec3; 8],
}

impl Scene {
    /// The object at this index in the file, which is also its id in a frame, at this many seconds.
    pub fn survey(&self, index: usize, time: f32) -> Option<Survey> {
        let (body, mut frame) = (self.bodies.get(index)?, Frame::default());
        let mut poses = self.poses.lock().unwrap_or_else(PoisonError::into_inner);
        poses.set_time(time);
        let first = |origin| poses.copies(index, origin, &Repeat::ONCE).next();
        let (transform, mesh_to_world) = (first(DVec3::ZERO)?, first(body.origin)?);

        frame.begin(Settings { time, ..self.settings }, &self.lighting);
        let corners = if body.repeat.count == Repeat::ONCE.count {
            body.add_to(&mut frame, time, || [Affine3::IDENTITY].into_iter());
            corners(frame.bounds()).map(|corner| mesh_to_world.transform_point3(corner))
        } else {
            body.add_to(&mut frame, time, || poses.copies(index, body.origin, &body.repeat));
            corners(frame.bounds())
        };
        Some(Survey { transform, bounds: Bounds::around(corners), corners })
    }

    /// The box around all objects, at this many seconds.
    pub fn bounds(&self, time: f32) -> Bounds {
        let mut frame = Frame::default();
        frame.begin(Settings { time, ..self.settings }, &self.lighting);
        self.add_bodies(&mut frame, time, |_| time);
        frame.bounds()
    }

    /// The clips of the object at this index; a name may be empty.
    pub fn clip_names(&self, index: usize) -> Vec<String> {
        self.bodies.get(index).map(super::Body::clip_names).unwrap_or_default()
    }

    /// The seconds of the longest clip that an object plays; 0 if none plays one.
    pub fn clip_duration(&self) -> f32 {
        self.bodies.iter().map(super::Body::duration).fold(0.0, f32::max)
    }
}
