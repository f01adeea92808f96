//! One object's pose: its own copy of a rig's nodes, with what clips and an app have made of them.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Affine3, DAffine3};

use super::clip::add_rest;
use super::{Group, Rig};
use crate::model::Mesh;
use crate::world::NodeTree;

/// An engine's two frames hold a pose each while the next is made, and so may the one that is drawn into textures.
const MOST_KEPT_MESHES: usize = 4;

/// It keeps its memory from one pose to the next.
#[derive(Clone, Default)]
pub(crate) struct Posture {
    nodes: NodeTree,
    /// For each skin.
    palettes: Vec<Palette>,
    /// For each node, the weights with which clips move each of its properties.
    totals: Vec<[f32; 4]>,
    /// By node.
    edits: BTreeMap<usize, Edit>,
    /// For each part, its latest poses from the oldest on. One that no frame holds any more is posed again.
    meshes: Vec<Vec<Arc<Mesh>>>,
}

/// The matrix palette that all of a skin's parts share.
#[derive(Clone, Default)]
struct Palette {
    joints: Vec<Affine3>,
    has_mirrored_joint: bool,
}

/// What an app does to a node, whatever the clips do.
#[derive(Clone, Default)]
pub(crate) struct Edit {
    /// In place of its own, in its parent's space.
    pub transform: Option<Affine3>,
    /// After that, in its own space.
    pub offset: Option<Affine3>,
    /// By morph.
    pub weights: BTreeMap<usize, f32>,
}

/// A clip at a time within it.
#[derive(Clone, Copy)]
pub(crate) struct Sample {
    pub clip: usize,
    pub time: f32,
    /// Above 0.
    pub weight: f32,
}

impl Rig {
    pub fn posture(&self) -> Posture {
        Posture {
            nodes: self.nodes.clone(),
            palettes: vec![Palette::default(); self.skins.len()],
            ..Posture::default()
        }
    }

    /// One clip, which loops, or the rest pose.
    pub fn pose(&self, clip: Option<usize>, time: f32, posture: &mut Posture) {
        self.blend(clip.map(|clip| Sample { clip, time: self.clips[clip].looped(time), weight: 1.0 }), posture);
    }

    /// Each property is the weighted mean of the clips that animate it. The rest pose makes the weights up to 1.
    pub fn blend(&self, samples: impl IntoIterator<Item = Sample>, posture: &mut Posture) {
        let Posture { nodes, totals, .. } = posture;
        totals.clear();
        totals.resize(nodes.nodes().len(), [0.0; 4]);
        for Sample { clip, time, weight } in samples {
            self.clips[clip].add(time, weight, nodes, totals);
        }
        for (index, &totals) in totals.iter().enumerate() {
            if let Some((local, rest)) = nodes.trs_mut(index).zip(self.nodes.trs(index)) {
                add_rest(local, rest, totals);
            }
        }
        posture.place_nodes();
        let transforms = posture.nodes.transforms();
        for (Palette { joints, has_mirrored_joint }, skin) in posture.palettes.iter_mut().zip(&self.skins) {
            joints.clear();
            joints.extend(skin.iter().map(|joint| (transforms[joint.node] * joint.inverse_bind).as_affine3()));
            *has_mirrored_joint = joints.iter().any(|joint| joint.matrix3.as_dmat3().determinant() < 0.0);
        }
    }
}

impl Posture {
    /// From a node's space to the model's.
    pub fn transform(&self, node: usize) -> DAffine3 {
        self.nodes.transforms()[node]
    }

    /// From a node's space to its parent's, but for its offset.
    pub fn local_transform(&self, node: usize) -> Affine3 {
        let given = self.edits.get(&node).and_then(|edit| edit.transform);
        given.or_else(|| Some(self.nodes.trs(node)?.under(DAffine3::IDENTITY).as_affine3())).unwrap_or_default()
    }

    /// Those past its end are 0.
    pub fn morph_weights(&self, node: usize) -> &[f32] {
        self.nodes.morph_weights(node)
    }

    /// It takes effect with the next pose.
    pub fn edit(&mut self, node: usize) -> &mut Edit {
        self.edits.entry(node).or_default()
    }

    /// Empty if the group has no skin.
    pub(super) fn palette(&self, group: &Group) -> &[Affine3] {
        group.skin.map_or(&[], |skin| &self.palettes[skin].joints)
    }

    pub(super) fn has_mirrored_joint(&self, group: &Group) -> bool {
        group.skin.is_some_and(|skin| self.palettes[skin].has_mirrored_joint)
    }

    /// An earlier pose of a part that nothing else holds.
    pub(super) fn take_mesh(&mut self, part: usize) -> Option<Arc<Mesh>> {
        let kept = self.meshes.get_mut(part)?;
        // A GPU that could not skin it holds a copy for as long as it lives.
        kept.retain(|mesh| Arc::weak_count(mesh) == 0);
        let free = kept.iter_mut().position(|mesh| Arc::get_mut(mesh).is_some())?;
        Some(kept.remove(free))
    }

    pub(super) fn keep_mesh(&mut self, part: usize, mesh: &Arc<Mesh>) {
        self.meshes.resize_with(self.meshes.len().max(part + 1), Vec::new);
        let kept = &mut self.meshes[part];
        if kept.len() == MOST_KEPT_MESHES {
            kept.remove(0);
        }
        kept.push(Arc::clone(mesh));
    }

    fn place_nodes(&mut self) {
        let Self { nodes, edits, .. } = self;
        if edits.is_empty() {
            return nodes.set_time(0.0);
        }
        for (&node, edit) in &*edits {
            let Some(local) = nodes.trs_mut(node) else { continue };
            for (&morph, &weight) in &edit.weights {
                local.weights.resize(local.weights.len().max(morph + 1), 0.0);
                local.weights[morph] = weight;
            }
        }
        nodes.set_edited(|node, parent, own| {
            let Some(Edit { transform, offset, .. }) = edits.get(&node) else { return };
            *own = transform.map_or(*own, |transform| parent * transform.as_daffine3());
            *own = offset.map_or(*own, |offset| *own * offset.as_daffine3());
        });
    }
}
