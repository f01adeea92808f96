//! A 3D object's parts, and how a model's rig places them in a frame.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use glam::{Affine3, DVec3, Vec2};

use super::assemble::Item;
use crate::frame::{Frame, Object, Surface};
use crate::import::{Posture, Rig};
use crate::model::{Id, Mesh, Vertex};
use crate::world::pose::Repeat;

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
    /// If not, it holds the clip's first pose.
    plays: bool,
    is_unwelded: bool,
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

    pub fn clip_names(&self) -> Vec<String> {
        self.player.iter().flat_map(|player| player.rig.clip_names()).map(str::to_owned).collect()
    }

    /// `known` holds the meshes that other bodies have had done.
    pub fn unweld(&mut self, known: &mut HashMap<Id, Arc<Mesh>>) {
        match &mut self.player {
            // A rig deforms the vertices as they are stored.
            Some(player) => (player.is_unwelded, player.state) = (true, Mutex::default()),
            None => {
                for (mesh, _) in &mut self.item.parts {
                    *mesh = Arc::clone(known.entry(mesh.id()).or_insert_with(|| unwelded(mesh)));
                }
            }
        }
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
    pub fn new(rig: Arc<Rig>, clip: Option<usize>, plays: bool) -> Self {
        Self { rig, clip, plays, is_unwelded: false, state: Mutex::default() }
    }

    fn duration(&self) -> f32 {
        self.clip.filter(|_| self.plays).map_or(0.0, |clip| self.rig.duration(clip))
    }

    fn pose(&self, state: &mut State, rest: &[(Arc<Mesh>, Arc<Surface>)], time: f32) {
        let time = if self.duration() > 0.0 { time } else { 0.0 };
        let shown = |mesh: &Arc<Mesh>| if self.is_unwelded { unwelded(mesh) } else { Arc::clone(mesh) };
        match state.time.replace(time) {
            Some(last) if last == time => return,
            Some(_) => {}
            None => state.parts = rest.iter().map(|(mesh, surface)| (shown(mesh), Arc::clone(surface))).collect(),
        }
        self.rig.pose(self.clip, time, &mut state.posture);
        for group in &self.rig.groups {
            for part in group.parts.clone() {
                if let Some(mesh) = self.rig.deformed(group, part, &rest[part].0, &state.posture) {
                    state.parts[part].0 = shown(&Arc::new(mesh));
                }
            }
        }
    }
}

fn unwelded(mesh: &Arc<Mesh>) -> Arc<Mesh> {
    let indices = || mesh.triangles().as_flattened().iter().map(|&index| index as usize);
    let weights = [Vec2::ZERO, Vec2::X, Vec2::Y].into_iter().cycle();
    let vertices = indices().zip(weights).map(|(index, uv)| Vertex { uv, ..mesh.vertices()[index] }).collect();
    let colors = indices().filter_map(|index| mesh.colors().get(index).copied()).collect();
    let triangles = (0..mesh.triangles().len() as u32).map(|triangle| [0, 1, 2].map(|corner| triangle * 3 + corner));
    Mesh::new(vertices, colors, triangles.collect()).map_or_else(|_| Arc::clone(mesh), Arc::new)
}
