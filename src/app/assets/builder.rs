//! Models with nodes, skins, morphs and clips, from slices.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Affine3, DAffine3, Quat, Vec3};

use super::MeshData;
use crate::app::Primitive;
use crate::app::checks::{are_finite, check_material, is_finite_transform, require};
use crate::import::Model;
use crate::model::deformer::{Deformer, Influence, Morph};
use crate::model::{Material, Mesh};
use crate::world::rig::{Channel, Clip, Group, Interpolation, Joint, Property, Rig};
use crate::world::{Label, Local, Node, NodeTree, Trs};
use crate::{Error, Result};

/// Makes a [`Model`] in code, with all that an [`Actor`](crate::app::Actor) can do with a file's. It needs no engine,
/// so any thread may use one.
///
/// ```
/// # use twinlight::prelude::*;
/// let mut builder = ModelBuilder::default();
/// let hinge = builder.add_node("hinge", None, Affine3::IDENTITY)?;
/// let door = builder.add_node("door", hinge, Affine3::from_translation(Vec3::X * 0.5))?;
/// builder.add_primitive(door, Primitive::Cube, Material::default())?;
/// builder.add_keys("open", hinge, &[0.0, 1.0], Keys::Rotation(&[Quat::IDENTITY, Quat::from_rotation_y(1.5)]))?;
/// assert!(builder.build()?.clip_names().eq(["open"]));
/// # Ok::<(), Error>(())
/// ```
#[derive(Default)]
pub struct ModelBuilder {
    nodes: Vec<Node>,
    /// From each node's space to the model's.
    places: Vec<DAffine3>,
    parts: Vec<(Arc<Mesh>, Material)>,
    /// For each part.
    deformers: Vec<(Vec<Morph>, Vec<Vec<Influence>>)>,
    /// It has a group for each part, and no nodes or deformers yet.
    rig: Rig,
    /// Nodes that share a mesh are drawn together.
    primitives: HashMap<Primitive, Arc<Mesh>>,
}

/// What a clip does to a node, with a value for each of its times. Between those it is interpolated linearly.
#[derive(Clone, Copy, Debug)]
pub enum Keys<'a> {
    /// In its parent's space.
    Translation(&'a [Vec3]),
    /// In its parent's space.
    Rotation(&'a [Quat]),
    /// Along its own axes.
    Scale(&'a [Vec3]),
    /// For each time, a weight for each morph that the node has by now.
    Morphs(&'a [f32]),
}

impl ModelBuilder {
    /// Adds a node with its transform at rest, and gives its index.
    pub fn add_node(&mut self, name: &str, parent: impl Into<Option<usize>>, transform: Affine3) -> Result<usize> {
        let parent = parent.into();
        let above = parent.map_or(Ok(DAffine3::IDENTITY), |parent| self.place(parent))?;
        require("a node", &transform, &[(is_finite_transform(&transform), "a finite transform")])?;
        let trs = decomposed(transform);
        self.places.push(trs.under(above));
        self.nodes.push(Node { label: Label::Named(name.into()), parent, local: Local::Trs(trs) });
        Ok(self.nodes.len() - 1)
    }

    /// Gives a node a mesh in its own space; it may have several. One with no `triangles` is of points.
    pub fn add_mesh(&mut self, node: usize, data: &MeshData<'_>, material: Material) -> Result {
        self.add_part(node, Arc::clone(&data.plain_model()?.parts()[0].0), material)
    }

    /// The same with a built-in shape.
    pub fn add_primitive(&mut self, node: usize, primitive: Primitive, material: Material) -> Result {
        let mesh = self.primitives.get(&primitive).cloned().map_or_else(|| primitive.mesh().map(Arc::new), Ok)?;
        self.primitives.insert(primitive, Arc::clone(&mesh));
        self.add_part(node, mesh, material)
    }

    /// Skins a node's latest mesh, as it stands at rest. Each vertex follows up to four nodes, each with a weight.
    pub fn add_skin(&mut self, node: usize, vertices: &[[(usize, f32); 4]]) -> Result {
        let part = self.deformable_part(node, "vertices in its skin", vertices.len())?;
        let pairs = vertices.as_flattened();
        if let Some((_, weight)) = pairs.iter().find(|(_, weight)| !(weight.is_finite() && *weight >= 0.0)) {
            return require("a skin", weight, &[(false, "finite weights of 0 or more")]);
        }
        // A vertex with no weight follows the first joint.
        let mut nodes = Vec::from_iter(pairs.iter().map(|&(joint, _)| joint).filter(|&joint| joint != node));
        nodes.sort_unstable();
        nodes.dedup();
        nodes.insert(0, node);
        require("a skin", &nodes.len(), &[(nodes.len() <= 1 << u16::BITS, "at most 65,536 joints")])?;
        let joint =
            |&own: &usize| Ok(Joint { node: own, inverse_bind: self.place(own)?.inverse() * self.places[node] });
        let skin = nodes.iter().map(joint).collect::<Result<Vec<_>>>()?;
        if let Some(flat) = skin.iter().find(|joint| !joint.inverse_bind.is_finite()) {
            return Err(Error::Argument(format!("node {} is scaled to nothing, so it cannot be a joint", flat.node)));
        }
        let number = |(joint, _)| nodes[1..].binary_search(&joint).map_or(0, |place| place as u16 + 1);
        let influence = |own: &[_; 4]| Influence { joints: own.map(number), weights: own.map(|(_, weight)| weight) };
        self.deformers[part].1 = vec![vertices.iter().map(influence).collect()];
        self.rig.groups[part].skin = Some(self.rig.skins.len());
        self.rig.skins.push(skin);
        Ok(())
    }

    /// Gives a node's latest mesh a morph target: what a weight of 1 adds to each position, and to each normal unless
    /// `normals` is empty. A node's meshes share the weight of a name.
    pub fn add_morph(&mut self, node: usize, name: &str, positions: &[Vec3], normals: &[Vec3]) -> Result {
        let part = self.deformable_part(node, "positions in its morph", positions.len())?;
        if !normals.is_empty() {
            self.deformable_part(node, "normals in its morph", normals.len())?;
        }
        require("a morph", &name, &[(are_finite(positions) && are_finite(normals), "finite offsets")])?;
        let mut names = self.morph_names(node).to_vec();
        let index = names.iter().position(|known| known == name).unwrap_or(names.len());
        names.extend((index == names.len()).then(|| name.to_owned()));
        let morphs = &mut self.deformers[part].0;
        morphs.resize_with(names.len(), Morph::default);
        morphs[index] = Morph { positions: positions.to_vec(), normals: normals.to_vec(), tangents: Vec::new() };
        self.rig.groups[part].morph_names = names;
        Ok(())
    }

    /// Has a clip move a node. `times` are rising seconds, and a clip lasts until its latest one.
    pub fn add_keys(&mut self, clip: &str, node: usize, times: &[f32], keys: Keys<'_>) -> Result {
        self.place(node)?;
        let (property, width, values): (_, _, &[f32]) = match keys {
            Keys::Translation(values) => (Property::Translation, 3, bytemuck::cast_slice(values)),
            Keys::Rotation(values) => (Property::Rotation, 4, bytemuck::cast_slice(values)),
            Keys::Scale(values) => (Property::Scale, 3, bytemuck::cast_slice(values)),
            Keys::Morphs(values) => (Property::Weights, self.morph_names(node).len(), values),
        };
        let rise = times.first().is_some_and(|&first| first >= 0.0) && times.is_sorted() && are_finite(times);
        let needs = [
            (rise, "one or more finite times that rise from 0 or later"),
            (values.len() == times.len() * width, "a value for each time"),
            (are_finite(values), "finite values"),
        ];
        require(
            &format!("the clip `{clip}`"),
            &format_args!("{} times and {} numbers", times.len(), values.len()),
            &needs,
        )?;
        let clips = &mut self.rig.clips;
        let index = clips.iter().position(|known| known.name == clip).unwrap_or(clips.len());
        clips.extend((index == clips.len()).then(|| Clip { name: clip.into(), duration: 0.0, channels: Vec::new() }));
        let Clip { duration, channels, .. } = &mut clips[index];
        *duration = times.iter().copied().fold(*duration, f32::max);
        channels.push(Channel::new(node, property, Interpolation::Linear, times.to_vec(), values.to_vec(), width));
        Ok(())
    }

    /// The model, for [`Engine::add_model`](crate::Engine::add_model). It needs at least one mesh.
    pub fn build(self) -> Result<Model> {
        let deformers = self.parts.iter().zip(self.deformers);
        let deformers = deformers.map(|((mesh, _), (morphs, skin))| Arc::new(Deformer::new(mesh, morphs, skin, false)));
        let parents_first = 0..self.nodes.len();
        let rig = Rig { nodes: NodeTree::new(self.nodes, parents_first), deformers: deformers.collect(), ..self.rig };
        Model::from_rig(self.parts, rig).map(Model::prepared).map_err(Error::Argument)
    }

    fn place(&self, node: usize) -> Result<DAffine3> {
        let absent = || Error::Argument(format!("there is no node {node}: the model has {}", self.nodes.len()));
        self.places.get(node).copied().ok_or_else(absent)
    }

    fn add_part(&mut self, node: usize, mesh: Arc<Mesh>, material: Material) -> Result {
        self.place(node)?;
        check_material(&material)?;
        self.rig.groups.push(Group::at(node, self.parts.len()..self.parts.len() + 1));
        self.parts.push((mesh, material));
        self.deformers.push(Default::default());
        Ok(())
    }

    /// A node's latest, which must have `count` vertices.
    fn deformable_part(&self, node: usize, counted: &str, count: usize) -> Result<usize> {
        let latest = self.rig.groups.iter().rposition(|group| group.nodes == [node]);
        let part = latest.filter(|&part| self.parts[part].0.triangle_count() > 0);
        let part =
            part.ok_or_else(|| Error::Argument(format!("node {node} must first be given a mesh of triangles")))?;
        match self.parts[part].0.vertex_count() {
            own if own == count => Ok(part),
            own => Err(Error::Argument(format!("the mesh has {own} positions but {count} {counted}"))),
        }
    }

    fn morph_names(&self, node: usize) -> &[String] {
        let own = self.rig.groups.iter().rev().filter(|group| group.nodes == [node]);
        own.map(|group| &group.morph_names[..]).find(|names| !names.is_empty()).unwrap_or_default()
    }
}

/// So that a clip can replace one of the three. A sheared or flat transform stays whole, and clips act within it.
fn decomposed(transform: Affine3) -> Trs {
    let (scale, rotation, translation) = transform.to_scale_rotation_translation();
    let again = Affine3::from_scale_rotation_translation(scale, rotation, translation);
    if again.abs_diff_eq(transform, scale.abs().max_element() * 1e-5) {
        return Trs { translation, rotation, scale, ..Trs::IDENTITY };
    }
    Trs { matrix: Some(Arc::new(transform.as_daffine3())), ..Trs::IDENTITY }
}

impl std::fmt::Debug for ModelBuilder {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "ModelBuilder({} nodes, {} meshes)", self.nodes.len(), self.parts.len())
    }
}
