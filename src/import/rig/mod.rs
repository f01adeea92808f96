//! A model's tree of nodes, and where it puts the parts at a given time. Back ends see only the result.

mod clip;
mod deform;

use std::ops::Range;
use std::sync::Arc;

use glam::{Affine3, DAffine3, DVec3, Quat, Vec3};

pub(super) use clip::{Channel, Clip, Interpolation, Target};
pub(super) use deform::{Deformer, Influence, Morph};

use crate::model::{Material, Mesh};

#[derive(Default)]
pub(crate) struct Rig {
    /// Parents come before their children.
    pub(super) nodes: Vec<Node>,
    pub groups: Vec<Group>,
    /// For each of the model's parts.
    pub(super) deformers: Vec<Arc<Deformer>>,
    pub(super) skins: Vec<Vec<Joint>>,
    pub(super) clips: Vec<Clip>,
    /// What the model's own space is relative to.
    pub(super) origin: DVec3,
}

pub(super) struct Node {
    pub parent: Option<usize>,
    /// Comes before `rest`, and is not animated.
    pub matrix: DAffine3,
    pub rest: Local,
}

/// What a clip can change of a node.
#[derive(Clone)]
pub(super) struct Local {
    pub translation: Vec3,
    pub rotation: Quat,
    pub scale: Vec3,
    pub weights: Vec<f32>,
}

pub(super) struct Joint {
    pub node: usize,
    pub inverse_bind: DAffine3,
}

/// Some parts that are drawn together, once for each of some nodes.
pub(crate) struct Group {
    pub parts: Range<usize>,
    /// Just one, if the parts are skinned or morphed.
    pub(super) nodes: Vec<usize>,
    pub(super) skin: Option<usize>,
}

/// The nodes of a rig at one time. It keeps its memory from one time to the next.
#[derive(Default)]
pub(crate) struct Posture {
    locals: Vec<Local>,
    in_model: Vec<DAffine3>,
    /// The matrix palette of each skin, which all of its parts share.
    palettes: Vec<Vec<Affine3>>,
}

impl Rig {
    pub fn clip_names(&self) -> impl Iterator<Item = &str> {
        self.clips.iter().map(|clip| clip.name.as_str())
    }

    /// In seconds; 0 for a clip in which nothing moves.
    pub fn duration(&self, clip: usize) -> f32 {
        self.clips[clip].duration
    }

    /// A clip loops. With none, this is the rest pose.
    pub fn pose(&self, clip: Option<usize>, time: f32, posture: &mut Posture) {
        let Posture { locals, in_model, palettes } = posture;
        // A clip sets the same values at every time, so the others need be set only once.
        if locals.is_empty() {
            locals.extend(self.nodes.iter().map(|node| node.rest.clone()));
        }
        if let Some(clip) = clip {
            self.clips[clip].apply(time, locals);
        }
        in_model.clear();
        for (node, Local { translation, rotation, scale, .. }) in self.nodes.iter().zip(locals) {
            let local = DAffine3::from_scale_rotation_translation(
                scale.as_dvec3(),
                rotation.as_dquat(),
                translation.as_dvec3(),
            );
            let parent = node.parent.map_or(DAffine3::from_translation(-self.origin), |parent| in_model[parent]);
            in_model.push(parent * node.matrix * local);
        }
        palettes.resize(self.skins.len(), Vec::new());
        for (palette, skin) in palettes.iter_mut().zip(&self.skins) {
            palette.clear();
            palette.extend(skin.iter().map(|joint| narrow(in_model[joint.node] * joint.inverse_bind)));
        }
    }

    /// Whether some vertex of a group can move within its mesh.
    pub fn deforms(&self, group: &Group) -> bool {
        group.skin.is_some() || self.deformers[group.parts.clone()].iter().any(|deformer| !deformer.morphs.is_empty())
    }

    /// From each copy of a group to the model's space. Skinned parts are there already.
    pub fn transforms<'a>(&self, group: &'a Group, posture: &'a Posture) -> impl Iterator<Item = Affine3> + use<'a> {
        let transforms = group.nodes.iter().map(|&node| match group.skin {
            Some(_) => Affine3::IDENTITY,
            None => narrow(posture.in_model[node]),
        });
        transforms.filter(Affine3::is_finite)
    }

    /// One of a group's parts with its skin and its morphs applied; `None` if it has neither.
    pub fn deformed(&self, group: &Group, part: usize, rest: &Arc<Mesh>, posture: &Posture) -> Option<Mesh> {
        let deformer =
            Some(&self.deformers[part]).filter(|deformer| group.skin.is_some() || !deformer.morphs.is_empty())?;
        let joints = group.skin.map_or(&[][..], |skin| &posture.palettes[skin]);
        Some(deformer.apply(rest, &posture.locals[group.nodes[0]].weights, joints))
    }

    pub(super) fn placed(&self, parts: &[(Arc<Mesh>, Material)]) -> Vec<(usize, Arc<Mesh>, Affine3)> {
        let (mut posture, mut placed) = (Posture::default(), Vec::new());
        self.pose(None, 0.0, &mut posture);
        for group in &self.groups {
            for part in group.parts.clone() {
                let rest = &parts[part].0;
                let mesh = self.deformed(group, part, rest, &posture).map_or_else(|| Arc::clone(rest), Arc::new);
                placed.extend(self.transforms(group, &posture).map(|transform| (part, Arc::clone(&mesh), transform)));
            }
        }
        placed
    }
}

fn narrow(transform: DAffine3) -> Affine3 {
    Affine3 { matrix3: transform.matrix3.as_mat3(), translation: transform.translation.as_vec3() }
}

impl std::fmt::Debug for Rig {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "Rig({} nodes, {} clips)", self.nodes.len(), self.clips.len())
    }
}
