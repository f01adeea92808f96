//! Plays a model's clip on one item.

use alloc::sync::Arc;
use alloc::vec::Vec;

use super::rig::{Posture, Rig};
use super::{Batch, Item, Part, Placement};
use crate::model::{Fit, Mesh};

type Remesh = fn(&Arc<Mesh>) -> Arc<Mesh>;

/// It writes the item's batches, and those of its meshes that are skinned or morphed.
pub(crate) struct Player {
    /// Among the world's.
    pub item: usize,
    pub rig: Arc<Rig>,
    /// `None` for the rest pose.
    pub clip: Option<usize>,
    /// If not, it holds the clip's first pose.
    is_playing: bool,
    /// The item's meshes in the bind pose.
    rest: Vec<Arc<Mesh>>,
    pub posture: Posture,
    /// Of the meshes that are skinned or morphed.
    deformed_vertex_count: usize,
    /// The time that the item shows, and how its meshes' boxes were found.
    shown: Option<(f32, Fit)>,
    remesh: Remesh,
}

impl Player {
    pub fn new(item: usize, parts: &[Part], rig: Arc<Rig>, clip: Option<usize>, is_playing: bool) -> Self {
        let rest = parts.iter().map(|(mesh, _)| Arc::clone(mesh)).collect();
        let deformed = rig.groups.iter().filter(|group| rig.deforms(group));
        let deformed_parts = deformed.flat_map(|group| &parts[group.parts.clone()]);
        let deformed_vertex_count = deformed_parts.map(|(mesh, _)| mesh.vertex_count()).sum();
        Self {
            item,
            posture: rig.posture(),
            rig,
            clip,
            is_playing,
            rest,
            deformed_vertex_count,
            shown: None,
            remesh: Arc::clone,
        }
    }

    /// How many vertices it skins or morphs for each new time.
    pub(super) fn moving_vertex_count(&self) -> usize {
        if self.duration() > 0.0 { self.deformed_vertex_count } else { 0 }
    }

    /// In seconds; 0 if it holds still.
    pub fn duration(&self) -> f32 {
        self.clip.filter(|_| self.is_playing).map_or(0.0, |clip| self.rig.clips[clip].duration)
    }

    /// Each mesh that it deforms goes through this before it is drawn.
    pub fn set_remesh(&mut self, remesh: Remesh) {
        self.remesh = remesh;
        self.shown = None;
    }

    pub(super) fn play(&mut self, time: f32, item: &mut Item, fit: Fit) {
        let (time, fit) = if self.duration() > 0.0 { (time, fit) } else { (0.0, Fit::Exact) };
        let Placement::Node(instances) = &mut item.placement else { return };
        if self.shown.replace((time, fit)) == Some((time, fit)) {
            return;
        }
        self.rig.pose(self.clip, time, &mut self.posture);
        if instances.batches.is_empty() {
            let batches =
                self.rig.groups.iter().map(|group| Batch { parts: group.parts.clone(), transforms: Vec::new() });
            instances.batches = batches.collect();
        }
        for (group, batch) in self.rig.groups.iter().zip(&mut instances.batches) {
            batch.transforms.clear();
            batch.transforms.reserve_exact(group.copy_count());
            batch.transforms.extend(self.rig.transforms(group, &self.posture));
            for part in group.parts.clone() {
                if let Some(mesh) = self.rig.deformed(group, part, &self.rest[part], &mut self.posture, fit) {
                    item.parts[part].0 = (self.remesh)(&mesh);
                }
            }
        }
    }
}
