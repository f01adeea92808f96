//! A model's nodes, skins and clips, and where they put its parts at a given time. Back ends see only the result.

mod clip;
mod posture;

use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::ops::Range;
use std::collections::BTreeSet;
use std::sync::OnceLock;

use glam::{Affine3, DAffine3, Vec3};

pub(super) use clip::looped;
pub(crate) use clip::{Channel, Clip, Interpolation, Property};
pub(crate) use posture::{Edit, Posture, Sample};

use super::{Label, Local, Node, NodeTree, Trs};
use crate::model::deformer::Deformer;
use crate::model::{Camera, Fit, Light, Material, Mesh};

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
    /// The nodes of all groups, listed when that is first asked.
    pub holders: OnceLock<BTreeSet<usize>>,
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
    /// Of its parts' morph targets, as far as they have names.
    pub morph_names: Vec<String>,
}

impl Group {
    /// Parts that neither have a skin nor named morphs, once at a node.
    pub fn at(node: usize, parts: Range<usize>) -> Self {
        Self { parts, nodes: alloc::vec![node], instances: None, skin: None, morph_names: Vec::new() }
    }

    pub fn copy_count(&self) -> usize {
        self.nodes.len() * self.instances.as_ref().map_or(1, Vec::len)
    }
}

impl Rig {
    /// For a model that has no nodes: one that holds all of its parts.
    pub fn of_parts(parts: &[(Arc<Mesh>, Material)]) -> Self {
        let node = Node { label: Label::Numbered("node", 0), parent: None, local: Local::Trs(Trs::IDENTITY) };
        let rigid = |(mesh, _): &(Arc<Mesh>, _)| Arc::new(Deformer::new(mesh, Vec::new(), Vec::new(), false));
        Self {
            nodes: NodeTree::new(alloc::vec![node], [0]),
            groups: alloc::vec![Group::at(0, 0..parts.len())],
            deformers: parts.iter().map(rigid).collect(),
            ..Self::default()
        }
    }

    pub fn clip_names(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.clips.iter().map(|clip| clip.name.as_str())
    }

    pub fn has_mesh(&self, node: usize) -> bool {
        let holders = self.holders.get_or_init(|| self.groups.iter().flat_map(|group| &group.nodes).copied().collect());
        holders.contains(&node)
    }

    /// One for each of a node's morph targets; it may be empty.
    pub fn morph_names(&self, node: usize) -> impl ExactSizeIterator<Item = &str> + Clone {
        let groups = self.groups.iter().filter(|group| group.nodes == [node]);
        let counts =
            groups.flat_map(|group| self.deformers[group.parts.clone()].iter().map(move |it| (it.morphs.len(), group)));
        let (count, names) =
            counts.max_by_key(|(count, _)| *count).map_or((0, &[][..]), |(count, group)| (count, &group.morph_names));
        (0..count).map(|index| names.get(index).map_or("", String::as_str))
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
                let mesh =
                    self.deformed(group, part, rest, &mut posture, Fit::Exact).unwrap_or_else(|| Arc::clone(rest));
                placed.extend(self.transforms(group, &posture).map(|transform| (part, Arc::clone(&mesh), transform)));
            }
        }
        placed
    }

    /// One of a group's parts with its skin and its morphs applied; `None` if it has neither.
    pub fn deformed(
        &self,
        group: &Group,
        part: usize,
        rest: &Arc<Mesh>,
        posture: &mut Posture,
        fit: Fit,
    ) -> Option<Arc<Mesh>> {
        let deformer =
            Some(&self.deformers[part]).filter(|deformer| group.skin.is_some() || !deformer.morphs.is_empty())?;
        let is_mirrored = self.is_mirrored(group, posture);
        let mut mesh = posture.take_mesh(part).unwrap_or_else(|| Arc::new(rest.deformable(deformer)));
        Arc::get_mut(&mut mesh)?.deform(fit, |controls| {
            let palette = posture.palette(group);
            let joints = deformer.joints.iter().filter_map(|&joint| palette.get(usize::from(joint)));
            controls.joints.clear();
            controls.joints.extend(joints.map(|&joint| if is_mirrored { MIRROR * joint } else { joint }));
            posture.morph_weights(group.nodes[0]).clone_into(&mut controls.weights);
        });
        posture.keep_mesh(part, &mesh);
        Some(mesh)
    }

    /// From each copy of a group to the model's space.
    pub(super) fn transforms(&self, group: &Group, posture: &Posture) -> impl Iterator<Item = Affine3> {
        group.nodes.iter().flat_map(move |&node| self.transforms_at(group, node, posture))
    }

    /// The same for the copies at one of its nodes.
    pub fn transforms_at(&self, group: &Group, node: usize, posture: &Posture) -> impl Iterator<Item = Affine3> {
        let skinned = group.skin.map(|_| if self.is_mirrored(group, posture) { MIRROR } else { Affine3::IDENTITY });
        let node = skinned.unwrap_or_else(|| posture.transform(node).as_affine3());
        let instances = group.instances.iter().flatten().map(move |instance| node * *instance);
        instances.chain(group.instances.is_none().then_some(node)).filter(Affine3::is_finite)
    }

    /// Whether a group's joints would turn its faces inside out. It is then skinned to its mirror image and drawn
    /// mirrored, which reverses the winding, the normals and the tangents' handedness as for any mirrored object.
    fn is_mirrored(&self, group: &Group, posture: &Posture) -> bool {
        let handedness = |deformer: &Arc<Deformer>| deformer.handedness(posture.palette(group));
        posture.has_mirrored_joint(group)
            && self.deformers[group.parts.clone()].iter().take(4).map(handedness).sum::<i32>() < 0
    }
}

impl core::fmt::Debug for Rig {
    fn fmt(&self, formatter: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        write!(formatter, "Rig({} nodes, {} clips)", self.nodes.nodes().len(), self.clips.len())
    }
}
