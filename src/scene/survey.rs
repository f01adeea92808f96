//! What an editor asks of a scene's objects.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Affine3, Vec3};

use super::Scene;
use crate::frame::{Frame, Settings};
use crate::model::Bounds;
use crate::world::pose::Repeat;
use crate::world::rig::Rig;
use crate::world::{World, add_batches};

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

/// An editor asks for these at each repaint, and must not wait for the thread that is building a frame.
#[derive(Default)]
pub(super) struct Clips {
    /// By the index of their object.
    rigs: HashMap<usize, Arc<Rig>>,
    duration: f32,
}

impl Clips {
    pub fn of(world: &World) -> Self {
        let rigs = world.players.iter().map(|player| (player.item, Arc::clone(&player.rig)));
        Self { rigs: rigs.collect(), duration: world.clip_duration() }
    }
}

impl Scene {
    /// The object at this index in the file, which is also its id in a frame, at this many seconds.
    pub fn survey(&self, index: usize, time: f32) -> Option<Survey> {
        let world = self.measured_world_at(time);
        let item = world.items.get(index)?;
        let instances = item.instances()?;
        let place = world.nodes.transforms()[instances.node];
        let transform = place.as_affine3();

        let mut frame = Frame::default();
        frame.begin(Settings { time, ..self.settings }, world.lighting());
        let corners = if instances.repeat.count == Repeat::ONCE.count {
            let model_to_world = instances.copies(&world.nodes, Vec3::ZERO).next()?;
            add_batches(&mut frame, &item.object(), &instances.batches, || [Affine3::IDENTITY].into_iter());
            frame.bounds().corners().map(|corner| model_to_world.transform_point3(corner))
        } else {
            item.add_to(&mut frame, &world.nodes);
            frame.bounds().corners()
        };
        Some(Survey { transform, bounds: Bounds::around(corners), corners })
    }

    /// The clips of the object at this index; a name may be empty.
    pub fn clip_names(&self, index: usize) -> Vec<String> {
        self.clips.rigs.get(&index).iter().flat_map(|rig| rig.clip_names()).map(str::to_owned).collect()
    }

    /// The variants of the model of the object at this index.
    pub fn variant_names(&self, index: usize) -> &[String] {
        self.variant_names.get(&index).map_or(&[], Vec::as_slice)
    }

    /// The seconds of the longest clip that an object plays; 0 if none plays one.
    pub fn clip_duration(&self) -> f32 {
        self.clips.duration
    }
}
