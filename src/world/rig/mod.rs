//! A model's nodes, skins and clips, and where they put its parts at a given time. Back ends see only the result.

mod clip;
mod deform;

use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::ops::Range;

use glam::{Affine3, DAffine3, Vec3};

pub(crate) use clip::{Channel, Clip, Interpolation, Property};
pub(crate) use deform::{Deformer, Influence, Morph};

use super::NodeTree;
use crate::model::{Camera, Light, Material, Mesh};

/// Takes a skinned mesh to its mirror image, and back.
const MIRROR: Affine3 =
    Affine3 { matrix3: glam::Mat3::from_diagonal(Vec3::new(-1.0, 1.0, 1.0)), translation: Vec3::ZERO };

/// All objects that show one model share it.
#[derive(Default)]
pub(crate) struct Rig {
    /// In the rest pose.
    pub nodes: NodeTree,
    pub groups: Vec<Group>,
    /// For each of the model's parts.
    pub deformers: Vec<Arc<Deformer>>,
    pub skins: Vec<Vec<Joint>>,
    pub clips: Vec<Clip>,
    pub lights: Vec<MountedLight>,
    pub cameras: Vec<MountedCamera>,
    /// The middle of the model's box.
    pub centre: Vec3,
}

/// It stands at a node's origin, and shines along its -Z.
pub(crate) struct MountedLight {
    pub node: usize,
    pub light: Light,
}

/// It stands at a node's origin, and looks along its -Z.
pub(crate) struct MountedCamera {
    pub name: String,
    pub node: usize,
    /// Only its projection and its planes count.
    pub lens: Camera,
}

pub(crate) struct Joint {
    pub node: usize,
    pub inverse_bind: DAffine3,
}

/// Some parts that are drawn together, once for each of some nodes.
pub(crate) struct Group {
    pub parts: Range<usize>,
    /// Just one, if the parts are skinned or morphed.
    pub nodes: Vec<usize>,
    /// Copies in the space of each node, in place of the one at its origin.
    pub instances: Option<Vec<Affine3>>,
    pub skin: Option<usize>,
}

impl Group {
    pub fn copy_count(&self) -> usize {
        self.nodes.len() * self.instances.as_ref().map_or(1, Vec::len)
    }
}

/// One object's own copy of a rig's nodes. It keeps its memory from one time to the next.
pub(crate) struct Posture {
    nodes: NodeTree,
    /// The matrix palette of each skin, which all of its parts share.
    palettes: Vec<Vec<Affine3>>,
}

impl Rig {
    pub fn clip_names(&self) -> impl Iterator<Item = &str> {
        self.clips.iter().map(|clip| clip.name.as_str())
    }

    /// Whether some vertex of a group can move within its mesh.
    pub fn deforms(&self, group: &Group) -> bool {
        group.skin.is_some() || self.deformers[group.parts.clone()].iter().any(|deformer| !deformer.morphs.is_empty())
    }

    /// Each copy of each part in the rest pose: the part's index, its deformed mesh and its transform.
    pub fn placed(&self, parts: &[(Arc<Mesh>, Material)]) -> Vec<(usize, Arc<Mesh>, Affine3)> {
        let mut posture = self.posture();
        let mut placed = Vec::new();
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

    pub(crate) fn posture(&self) -> Posture {
        Posture { nodes: self.nodes.clone(), palettes: alloc::vec![Vec::new(); self.skins.len()] }
    }

    /// A clip loops. What it does not animate stays as it is.
    pub(crate) fn pose(&self, clip: Option<usize>, time: f32, Posture { nodes, palettes }: &mut Posture) {
        if let Some(clip) = clip {
            self.clips[clip].apply(time, nodes);
        }
        nodes.set_time(time);
        for (palette, skin) in palettes.iter_mut().zip(&self.skins) {
            palette.clear();
            palette.extend(skin.iter().map(|joint| narrow(nodes.transforms()[joint.node] * joint.inverse_bind)));
        }
    }

    /// One of a group's parts with its skin and its morphs applied; `None` if it has neither.
    pub(super) fn deformed(&self, group: &Group, part: usize, rest: &Arc<Mesh>, posture: &Posture) -> Option<Mesh> {
        let deformer =
            Some(&self.deformers[part]).filter(|deformer| group.skin.is_some() || !deformer.morphs.is_empty())?;
        let joints = posture.palette(group);
        let weights = posture.nodes.morph_weights(group.nodes[0]);
        Some(deformer.apply(rest, weights, joints, self.is_mirrored(group, posture)))
    }

    /// From each copy of a group to the model's space.
    pub(super) fn transforms(&self, group: &Group, posture: &Posture) -> impl Iterator<Item = Affine3> {
        let skinned = group.skin.map(|_| if self.is_mirrored(group, posture) { MIRROR } else { Affine3::IDENTITY });
        let transforms =
            group.nodes.iter().map(move |&node| skinned.unwrap_or_else(|| narrow(posture.nodes.transforms()[node])));
        let copies = transforms.flat_map(move |node| {
            let instances = group.instances.iter().flatten().map(move |instance| node * *instance);
            instances.chain(group.instances.is_none().then_some(node))
        });
        copies.filter(Affine3::is_finite)
    }

    /// Whether a group's joints would turn its faces inside out. It is then skinned to its mirror image and drawn
    /// mirrored, which reverses the winding, the normals and the tangents' handedness as for any mirrored object.
    fn is_mirrored(&self, group: &Group, posture: &Posture) -> bool {
        let joints = posture.palette(group);
        let handedness = |deformer: &Arc<Deformer>| deformer.handedness(joints);
        !joints.is_empty() && self.deformers[group.parts.clone()].iter().take(4).map(handedness).sum::<i32>() < 0
    }
}

impl Posture {
    /// From a node's space to the model's.
    pub fn transform(&self, node: usize) -> DAffine3 {
        self.nodes.transforms()[node]
    }

    /// Empty if the group has no skin.
    fn palette(&self, group: &Group) -> &[Affine3] {
        group.skin.map_or(&[], |skin| &self.palettes[skin])
    }
}

fn narrow(transform: DAffine3) -> Affine3 {
    Affine3 { matrix3: transform.matrix3.as_mat3(), translation: transform.translation.as_vec3() }
}

impl core::fmt::Debug for Rig {
    fn fmt(&self, formatter: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        write!(formatter, "Rig({} nodes, {} clips)", self.nodes.nodes().len(), self.clips.len())
    }
}
