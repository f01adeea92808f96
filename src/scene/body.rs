//! A 3D object's parts, and how a model's rig places them in a frame.

use std::sync::{Arc, Mutex, PoisonError};

use glam::{Affine3, DVec3};

use super::assemble::Item;
use super::pose::Repeat;
use crate::frame::{Frame, Object, Surface};
use crate::import::{Posture, Rig};
use crate::model::Mesh;

/// A 3D object, less its pose.
pub(super) struct Body {
    pub item: Item,
    pub origin: DVec3,
    pub repeat: Repeat,
    pub player: Option<Player>,
}

/// Plays one clip of a rig, or holds its rest pose.
pub(super) struct Player {
    rig: Arc<Rig>,
    clip: Option<usize>,
    state: Mutex<State>,
}

/// The model at the time that was last drawn.
#[derive(Default)]
struct State {
    time: Option<f32>,
    posture: Posture,
    parts: Vec<(Arc<Mesh>, Arc<Surface>)>,
}

impl Body {
    /// How long its clip lasts; 0 if it holds still.
    pub fn duration(&self) -> f32 {
        self.player.as_ref().map_or(0.0, Player::duration)
    }

    pub fn add_to<I: Iterator<Item = Affine3>>(&self, frame: &mut Frame, time: f32, copies: impl Fn() -> I) {
        let object = self.item.object();
        let Some(player @ Player { rig, state, .. }) = &self.player else { return frame.add_object(&object, copies()) };
        let mut state = state.lock().unwrap_or_else(PoisonError::into_inner);
        player.pose(&mut state, object.parts, time);
        for group in &rig.groups {
            let transforms =
                copies().flat_map(|copy| rig.transforms(group, &state.posture).map(move |node| copy * node));
            frame.add_object(&Object { parts: &state.parts[group.parts.clone()], ..object }, transforms);
        }
    }
}

impl Player {
    pub fn new(rig: Arc<Rig>, clip: Option<usize>) -> Self {
        Self { rig, clip, state: Mutex::default() }
    }

    fn duration(&self) -> f32 {
        self.clip.map_or(0.0, |clip| self.rig.duration(clip))
    }

    fn pose(&self, state: &mut State, rest: &[(Arc<Mesh>, Arc<Surface>)], time: f32) {
        let time = if self.duration() > 0.0 { time } else { 0.0 };
        match state.time.replace(time) {
            Some(last) if last == time => return,
            Some(_) => {}
            None => state.parts = rest.to_vec(),
        }
        self.rig.pose(self.clip, time, &mut state.posture);
        for group in &self.rig.groups {
            for part in group.parts.clone() {
                if let Some(mesh) = self.rig.deformed(group, (part, &rest[part].0), &state.posture) {
                    state.parts[part].0 = Arc::new(mesh);
                }
            }
        }
    }
}
