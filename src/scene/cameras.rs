//! The cameras that a scene's models bring.

use std::sync::{Arc, Mutex, PoisonError};

use glam::{DAffine3, Vec3};

use super::Scene;
use crate::Error;
use crate::import::choose;
use crate::model::{Camera, Projection};
use crate::world::framing::Framing;
use crate::world::pose::Pose;
use crate::world::rig::{Posture, Rig};
use crate::world::{Local, World};

/// A camera on its object. It has its own posture, so that asking where it is never waits for a frame to be built.
pub(super) struct ModelCamera {
    rig: Arc<Rig>,
    index: usize,
    clip: Option<usize>,
    is_playing: bool,
    posture: Mutex<Posture>,
    /// The object's, and then those of its ancestors.
    poses: Vec<Pose>,
    from_model: DAffine3,
    /// In the model's space. It sets how far ahead the target is.
    centre: Vec3,
    /// In place of its own.
    pub fov: Option<f32>,
}

impl ModelCamera {
    /// The cameras of all objects in turn, each as its player's index and its own.
    fn all(world: &World) -> impl Iterator<Item = (usize, usize, &str)> {
        let players = world.players.iter().enumerate();
        players.flat_map(|(at, player)| {
            player.rig.cameras.iter().enumerate().map(move |(index, it)| (at, index, &*it.name))
        })
    }

    pub fn names(world: &World) -> Vec<String> {
        Self::all(world).map(|(.., name)| name.to_owned()).collect()
    }

    pub fn find(world: &World, wanted: &str) -> Result<Self, String> {
        let number = choose("camera", &Self::names(world), wanted).map_err(|cause| format!("the scene has {cause}"))?;
        let (player, index, _) = Self::all(world).nth(number).unwrap_or_default();
        let player = &world.players[player];
        let nodes = world.nodes.nodes();
        let lineage = std::iter::successors(Some(player.item), |&node| nodes[node].parent);
        let poses =
            lineage.filter_map(|node| if let Local::Pose(pose) = nodes[node].local { Some(pose) } else { None });
        Ok(Self {
            rig: Arc::clone(&player.rig),
            index,
            clip: player.clip,
            is_playing: player.duration() > 0.0,
            posture: Mutex::new(player.rig.posture()),
            poses: poses.collect(),
            from_model: DAffine3::from_translation(
                world.items[player.item].instances().map(|it| it.origin).unwrap_or_default(),
            ),
            centre: player.rig.centre,
            fov: None,
        })
    }

    /// The object's scale applies to its lens, and that of the model's own nodes does not.
    fn at(&self, time: f32) -> Camera {
        let own = &self.rig.cameras[self.index];
        let mut posture = self.posture.lock().unwrap_or_else(PoisonError::into_inner);
        self.rig.pose(self.clip, if self.is_playing { time } else { 0.0 }, &mut posture);
        let model = self.poses.iter().fold(self.from_model, |inner, pose| pose.at(time) * inner);
        let node = model * posture.transform(own.node);
        let scale = libm::cbrt(model.matrix3.determinant().abs()).max(1e-20) as f32;
        let position = Some(node.translation.as_vec3()).filter(|position| position.is_finite()).unwrap_or_default();
        let ahead = (-node.matrix3.z_axis).normalize_or_zero().as_vec3().normalize_or(Vec3::NEG_Z);
        let distance = model.transform_point3(self.centre.as_dvec3()).as_vec3().distance(position);
        Camera {
            position,
            target: position + ahead * distance.max(position.length() * 0.1).max(scale * 1e-3),
            up: node.matrix3.y_axis.normalize_or_zero().as_vec3().normalize_or(Vec3::Y),
            projection: match own.lens.projection {
                Projection::Orthographic { height } => Projection::Orthographic { height: height * scale },
                perspective => perspective,
            },
            near: own.lens.near.map(|near| near * scale),
            far: own.lens.far.map(|far| far * scale),
        }
    }
}

impl Scene {
    /// The cameras of its models, object by object; a name may be empty.
    pub fn camera_names(&self) -> &[String] {
        &self.camera_names
    }

    /// Looks through one of those, by its name or its number from 0. The view follows it as it moves.
    pub fn set_camera(&mut self, name: &str) -> Result<(), Error> {
        let found = ModelCamera::find(&self.world(), name);
        self.model_camera = Some(found.map_err(Error::Argument)?);
        Ok(())
    }

    pub(super) fn framing_at(&self, time: f32) -> Framing {
        self.model_camera
            .as_ref()
            .map_or_else(|| self.framing.clone(), |own| self.framing.through(&own.at(time), own.fov))
    }
}
