//! The transform hierarchy, for a scene's objects and for a model's own nodes alike.
//!
//! Transforms are worked out in 64 bits, so that a model with map coordinates can be moved back to the origin exactly.

use alloc::sync::Arc;
use alloc::vec::Vec;

use glam::{DAffine3, DMat3, DVec3, Quat, Vec3};

use super::Label;
use super::pose::Pose;
use crate::frame::held;

#[derive(Clone)]
pub(crate) struct Node {
    pub label: Label,
    pub parent: Option<usize>,
    pub local: Local,
}

/// A node's place in its parent's space.
#[derive(Clone)]
pub(crate) enum Local {
    Pose(Pose),
    Trs(Trs),
}

/// Translation, rotation, scale and morph weights: what a clip can change of a node.
#[derive(Clone)]
pub(crate) struct Trs {
    /// Lies between the parent and the rest, and is not animated.
    pub matrix: Option<Arc<DAffine3>>,
    pub translation: Vec3,
    pub rotation: Quat,
    pub scale: Vec3,
    pub weights: Vec<f32>,
}

#[derive(Clone, Default)]
pub(crate) struct NodeTree {
    nodes: Vec<Node>,
    /// Those that may change or hang from one that may, parents first.
    moving: Vec<usize>,
    /// From each node's space to the tree's, at the time that was last set.
    transforms: Vec<DAffine3>,
    /// What a model's space is relative to.
    origin: DVec3,
}

impl NodeTree {
    /// At time 0.
    pub fn new(nodes: Vec<Node>, parents_first: impl IntoIterator<Item = usize>) -> Self {
        let mut is_moving = alloc::vec![false; nodes.len()];
        let mut tree = Self { transforms: alloc::vec![DAffine3::IDENTITY; nodes.len()], nodes, ..Self::default() };
        for index in parents_first {
            tree.update(index, 0.0);
            let Node { parent, local, .. } = &tree.nodes[index];
            let is_still = matches!(local, Local::Pose(pose) if pose.spin == DVec3::ZERO);
            is_moving[index] = !is_still || parent.is_some_and(|parent| is_moving[parent]);
            tree.moving.extend(is_moving[index].then_some(index));
        }
        tree
    }

    /// From a tree's own lists. After this, [`NodeTree::pose_mut`] does not allocate.
    pub fn restore(nodes: Vec<Node>, mut moving: Vec<usize>, transforms: Vec<DAffine3>) -> Self {
        moving.reserve_exact(nodes.len().saturating_sub(moving.len()));
        Self { nodes, moving, transforms, origin: DVec3::ZERO }
    }

    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    pub fn moving(&self) -> &[usize] {
        &self.moving
    }

    pub fn transforms(&self) -> &[DAffine3] {
        &self.transforms
    }

    /// The axes of the space that a node stands in.
    pub fn parent_axes(&self, index: usize) -> DMat3 {
        self.nodes[index].parent.map_or(DMat3::IDENTITY, |parent| self.transforms[parent].matrix3)
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.nodes.iter().position(|node| node.label.name() == Some(name))
    }

    /// From now on, every transform is worked out for each time that is set.
    pub fn pose_mut(&mut self, index: usize) -> Option<&mut Pose> {
        // Inlined in a sorting network, it would take 25 KiB of a board's flash.
        #[inline(never)]
        fn depth(nodes: &[Node], index: usize) -> usize {
            core::iter::successors(Some(index), |&at| nodes[at].parent).count()
        }
        let Self { nodes, moving, .. } = self;
        if moving.len() < nodes.len() {
            moving.clear();
            moving.extend(0..nodes.len());
            moving.sort_unstable_by_key(|&index| depth(nodes, index));
        }
        if let Local::Pose(pose) = &mut nodes.get_mut(index)?.local { Some(pose) } else { None }
    }

    pub fn trs(&self, index: usize) -> Option<&Trs> {
        if let Local::Trs(trs) = &self.nodes.get(index)?.local { Some(trs) } else { None }
    }

    pub fn trs_mut(&mut self, index: usize) -> Option<&mut Trs> {
        if let Local::Trs(trs) = &mut self.nodes.get_mut(index)?.local { Some(trs) } else { None }
    }

    pub fn morph_weights(&self, index: usize) -> &[f32] {
        if let Local::Trs(trs) = &self.nodes[index].local { &trs.weights } else { &[] }
    }

    /// It takes effect when a time is next set.
    pub fn set_origin(&mut self, origin: DVec3) {
        self.origin = origin;
    }

    pub fn set_time(&mut self, time: f32) {
        for turn in 0..self.moving.len() {
            self.update(self.moving[turn], time);
        }
    }

    /// The same for a model's nodes. `edit` gets each one's index, its parent's transform and its own, before its
    /// children are worked out.
    pub fn set_edited(&mut self, edit: impl Fn(usize, DAffine3, &mut DAffine3)) {
        for turn in 0..self.moving.len() {
            let index = self.moving[turn];
            self.update(index, 0.0);
            edit(index, self.parent_transform(index), &mut self.transforms[index]);
        }
    }

    /// From the space that a model's node stands in to the tree's.
    pub fn parent_transform(&self, index: usize) -> DAffine3 {
        self.nodes[index].parent.map_or(DAffine3::from_translation(-self.origin), |parent| self.transforms[parent])
    }

    pub(super) fn heap_size(&self) -> usize {
        held(&self.nodes) + held(&self.moving) + held(&self.transforms)
    }

    fn update(&mut self, index: usize, time: f32) {
        let node = &self.nodes[index];
        let parent = node.parent.map(|parent| &self.transforms[parent]);
        self.transforms[index] = match &node.local {
            Local::Pose(pose) => {
                let local = pose.at(time);
                parent.map_or(local, |parent| *parent * local)
            }
            Local::Trs(trs) => trs.under(self.parent_transform(index)),
        };
    }
}

impl Trs {
    pub const IDENTITY: Self =
        Self { matrix: None, translation: Vec3::ZERO, rotation: Quat::IDENTITY, scale: Vec3::ONE, weights: Vec::new() };

    pub fn under(&self, parent: DAffine3) -> DAffine3 {
        let Self { matrix, translation, rotation, scale, .. } = self;
        let local =
            DAffine3::from_scale_rotation_translation(scale.as_dvec3(), rotation.as_dquat(), translation.as_dvec3());
        matrix.as_deref().map_or(parent, |matrix| parent * *matrix) * local
    }
}
