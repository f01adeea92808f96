//! glTF's tree of nodes, its scenes and its skins.

use std::sync::Arc;

use glam::{Affine3, DAffine3, Mat4, Quat, Vec3, Vec4};
use gltf::json::{self, Accessor, Index};
use serde_json::Value;

use super::Checked;
use super::document::Document;
use crate::limits;
use crate::world::hierarchy::{self, Fault};
use crate::world::rig::Joint;
use crate::world::{Label, Local, Node, Trs};

/// All of the file's nodes, depth first, and those of the chosen scene before any others.
pub(super) struct Tree<'a> {
    pub nodes: Vec<Node>,
    /// The scene's visible nodes that have a mesh.
    pub holders: Vec<Holder<'a>>,
    /// All of the scene's nodes, each with its place in `nodes` and whether it is visible.
    pub in_scene: Vec<(usize, &'a json::Node, bool)>,
    /// For each of the file's nodes, its place in `nodes`.
    places: Vec<Option<usize>>,
}

pub(super) struct Holder<'a> {
    pub node: usize,
    pub mesh: &'a json::Mesh,
    pub mesh_index: usize,
    pub skin: Option<usize>,
    /// The accessors of its instances' translations, rotations and scales.
    instancing: [Option<Index<Accessor>>; 3],
}

impl Holder<'_> {
    pub fn instancing(&self) -> impl Iterator<Item = Index<Accessor>> {
        self.instancing.into_iter().flatten()
    }

    /// In its node's space; none unless it has `EXT_mesh_gpu_instancing`.
    pub fn instances(&self, document: &Document<'_>) -> Checked<Option<Vec<Affine3>>> {
        let [translations, rotations, scales] = self.instancing;
        let read = |index: Option<_>| index.map_or(Ok(Vec::new()), |index| document.floats::<3>(index));
        let translations = read(translations)?;
        let scales = read(scales)?;
        let rotations = rotations.map_or(Ok(Vec::new()), |index| document.floats::<4>(index))?;
        let instances = (0..translations.len().max(rotations.len()).max(scales.len())).map(|at| {
            let rotation = rotations.get(at).map_or(Vec4::W, |&numbers| Vec4::from(numbers).normalize_or(Vec4::W));
            let [scale, translation] = [(&scales, 1.0), (&translations, 0.0)]
                .map(|(all, default)| all.get(at).map_or(Vec3::splat(default), |&numbers| numbers.into()));
            Affine3::from_scale_rotation_translation(scale, Quat::from_vec4(rotation), translation)
        });
        Ok(self.instancing().next().map(|_| instances.collect()))
    }
}

/// Null if the node lacks it.
pub(super) fn extension<'a>(node: &'a json::Node, name: &str) -> &'a Value {
    node.extensions.as_ref().and_then(|all| all.others.get(name)).unwrap_or(&Value::Null)
}

type NodeIndex = Index<json::Node>;

impl<'a> Tree<'a> {
    pub fn new(document: &'a Document<'a>) -> Checked<Self> {
        let root = &document.root;
        let parents = parents(document)?;
        let tops =
            (0..root.nodes.len()).filter(|&index| parents[index].is_none()).map(|index| Index::new(index as u32));
        let scene = root.scene.map(|index| document.get("scene", index)).transpose()?.or(root.scenes.first());
        let shown = scene.map_or_else(|| tops.clone().collect(), |scene| scene.nodes.clone());

        let mut tree =
            Self { nodes: Vec::new(), holders: Vec::new(), in_scene: Vec::new(), places: vec![None; root.nodes.len()] };
        // Some exporters list children in the scene too. They belong under their parents, so they come last.
        let (children, shown): (Vec<_>, Vec<_>) =
            shown.into_iter().partition(|at| matches!(parents.get(at.value()), Some(Some(_))));
        tree.add(document, shown.into_iter().chain(children), true)?;
        // Joints may lie outside the scene.
        tree.add(document, tops, false)?;
        Ok(tree)
    }

    pub fn place(&self, index: NodeIndex) -> Checked<usize> {
        self.places.get(index.value()).copied().flatten().ok_or_else(|| format!("there is no node {index}"))
    }

    pub fn skins(&self, document: &Document<'_>) -> Checked<Vec<Vec<Joint>>> {
        let skins = document.root.skins.iter().map(|skin| {
            let matrices = skin.inverse_bind_matrices.map_or(Ok(Vec::new()), |index| document.floats::<16>(index))?;
            let joints = skin.joints.iter().enumerate().map(|(at, &node)| {
                Ok(Joint { node: self.place(node)?, inverse_bind: matrices.get(at).map_or(DAffine3::IDENTITY, affine) })
            });
            joints.collect()
        });
        skins.collect()
    }

    fn add(
        &mut self,
        document: &'a Document<'a>,
        tops: impl Iterator<Item = NodeIndex>,
        is_shown: bool,
    ) -> Checked<()> {
        let mut waiting = Vec::from_iter(tops.map(|index| (index, None, true)));
        waiting.reverse();
        while let Some((index, parent, is_parent_visible)) = waiting.pop() {
            let source = document.get("node", index)?;
            let node = self.nodes.len();
            if self.places[index.value()].is_some() {
                continue;
            }
            self.places[index.value()] = Some(node);
            let mesh = source.mesh.map(|index| document.get("mesh", index)).transpose()?;
            source.skin.map(|index| document.get("skin", index)).transpose()?;
            let label = Label::new(source.name.as_deref(), "node", index.value());
            self.nodes.push(Node { label, parent, local: Local::Trs(rest_of(source, mesh)) });
            let is_visible = is_parent_visible && extension(source, "KHR_node_visibility")["visible"] != false;
            self.in_scene.extend(is_shown.then_some((node, source, is_visible)));
            if let Some((mesh, index)) = mesh.zip(source.mesh).filter(|_| is_shown && is_visible) {
                let accessor = |name: &str| extension(source, "EXT_mesh_gpu_instancing")["attributes"][name].as_u64();
                self.holders.push(Holder {
                    node,
                    mesh,
                    mesh_index: index.value(),
                    skin: source.skin.map(|at| at.value()),
                    instancing: ["TRANSLATION", "ROTATION", "SCALE"]
                        .map(|name| accessor(name).map(|at| Index::new(at as u32))),
                });
            }
            waiting.extend(source.children.iter().flatten().rev().map(|&child| (child, Some(node), is_visible)));
        }
        Ok(())
    }
}

/// Each node's parent, if the nodes make trees that are not too deep.
fn parents(document: &Document<'_>) -> Checked<Vec<Option<usize>>> {
    let mut parents = vec![None; document.root.nodes.len()];
    for (parent, node) in document.root.nodes.iter().enumerate() {
        for &child in node.children.iter().flatten() {
            document.get("node", child)?;
            if parents[child.value()].replace(parent).is_some() {
                return Err(format!("node {child} has two parents, or is its own ancestor"));
            }
        }
    }
    match hierarchy::parents_first(&parents) {
        Ok(_) => Ok(parents),
        Err(Fault::Cycle(index)) => Err(format!("node {index} is in a cycle: a node is its own ancestor")),
        Err(Fault::TooDeep(index)) => Err(format!("node {index} lies too deep; the limit is {}", limits::DEPTH)),
    }
}

fn rest_of(node: &json::Node, mesh: Option<&json::Mesh>) -> Trs {
    Trs {
        matrix: node.matrix.as_ref().map(affine).map(Arc::new),
        translation: node.translation.map_or(Vec3::ZERO, Vec3::from),
        rotation: Quat::from_vec4(Vec4::from(node.rotation.unwrap_or_default().0).normalize_or(Vec4::W)),
        scale: node.scale.map_or(Vec3::ONE, Vec3::from),
        weights: node.weights.clone().or_else(|| mesh?.weights.clone()).unwrap_or_default(),
    }
}

fn affine(columns: &[f32; 16]) -> DAffine3 {
    DAffine3::from_mat4(Mat4::from_cols_array(columns).as_dmat4())
}
