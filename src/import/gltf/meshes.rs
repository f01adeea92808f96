//! A glTF mesh's primitives, as meshes.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use glam::{Affine2, Vec2, Vec3, Vec4};
use gltf::json::mesh::{Mode, Semantic};
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Accessor, Index};
use rayon::prelude::*;

use super::Checked;
use super::document::Document;
use super::materials::{MaterialIndex, PendingMaterial, for_use};
use crate::import::{progress, strokes, tangents};
use crate::model::deformer::{Deformer, Influence, Morph};
use crate::model::normals::add_flat_normals;
use crate::model::{Detail, Encoding, Mesh, Topology, Vertex};

#[derive(Clone)]
pub(super) struct Primitive {
    pub mesh: Arc<Mesh>,
    pub material: MaterialIndex,
    /// Whether it is points or lines with no normals.
    pub is_unlit: bool,
    pub deformer: Arc<Deformer>,
    /// Of those that move some vertex.
    pub highest_joint: Option<u16>,
}

/// The primitives of some meshes, by their index. Those that differ only in their material share one mesh, since that
/// is how glTF gives a shape several.
pub(super) fn read(
    document: &Document<'_>,
    meshes: &BTreeMap<usize, &json::Mesh>,
    pending: &BTreeMap<MaterialIndex, PendingMaterial>,
    encoding: Encoding,
) -> Checked<HashMap<usize, Vec<Primitive>>> {
    let all = meshes.iter().flat_map(|(&index, mesh)| mesh.primitives.iter().map(move |primitive| (index, primitive)));
    let mut distinct = Vec::new();
    let mut places = HashMap::new();
    let uses = Vec::from_iter(all.map(|(index, primitive)| {
        let place = places.entry(shape_key(primitive, &pending[&primitive.material])).or_insert_with(|| {
            distinct.push((index, primitive));
            distinct.len() - 1
        });
        (index, primitive.material, *place)
    }));
    let shapes = distinct.into_par_iter().map(|(index, primitive)| {
        let shape = read_primitive(document, primitive, &pending[&primitive.material], encoding);
        shape.map_err(|cause| format!("in mesh {index}, {cause}"))
    });
    let shapes = shapes.collect::<Vec<_>>().into_iter().collect::<Checked<Vec<_>>>()?;
    let mut primitives = HashMap::from_iter(meshes.keys().map(|&index| (index, Vec::new())));
    for (index, material, place) in uses {
        let own = shapes[place].clone().map(|shape| Primitive { material, ..shape });
        primitives.entry(index).or_default().extend(own);
    }
    Ok(primitives)
}

/// All that a primitive's mesh is made from. It is text, since some of that has floats or no `Hash`.
fn shape_key(primitive: &json::mesh::Primitive, pending: &PendingMaterial) -> String {
    let json::mesh::Primitive { attributes, indices, mode, targets, .. } = primitive;
    format!("{:?}", (attributes, indices, mode, targets, pending.first_uv, pending.second_uv, pending.tangent_uv()))
}

/// `None` if it has nothing to draw.
fn read_primitive(
    document: &Document<'_>,
    primitive: &json::mesh::Primitive,
    pending: &PendingMaterial,
    encoding: Encoding,
) -> Checked<Option<Primitive>> {
    let Some((mut attributes, mut triangles)) = Attributes::new(document, primitive)? else { return Ok(None) };
    let tangents = pending
        .tangent_uv()
        .filter(|_| !triangles.is_empty())
        .map_or(Ok(Vec::new()), |uv| attributes.tangents(&mut triangles, uv))?;
    let mesh = Arc::new(attributes.mesh(triangles, &tangents, pending, encoding)?);
    let deformer = attributes.deformer(&mesh)?;
    let is_weighted = deformer.influences.iter().flatten().flat_map(|it| it.weights).any(|weight| weight > 0.0);
    let highest_joint = deformer.joints.last().copied().filter(|_| is_weighted);
    let is_unlit = attributes.topology != Topology::Triangles && attributes.find(Semantic::Normals).is_none();
    Ok(Some(Primitive { mesh, material: primitive.material, is_unlit, deformer: Arc::new(deformer), highest_joint }))
}

struct Attributes<'a> {
    document: &'a Document<'a>,
    primitive: &'a json::mesh::Primitive,
    topology: Topology,
    count: usize,
    /// Which of the file's vertices each of ours is, unless they are the same.
    picks: Option<Vec<u32>>,
    /// Without normals, each corner is a vertex of its own.
    is_flat: bool,
}

type Triangles = Vec<[u32; 3]>;

impl<'a> Attributes<'a> {
    fn new(document: &'a Document<'a>, primitive: &'a json::mesh::Primitive) -> Checked<Option<(Self, Triangles)>> {
        let Some(&positions) = primitive.attributes.get(&Valid(Semantic::Positions)) else { return Ok(None) };
        let count = document.count(positions)?;
        let indices =
            primitive.indices.map_or_else(|| Ok((0..count as u32).collect()), |at| document.whole_numbers(at))?;
        let mut triangles: Triangles = match primitive.mode {
            Valid(Mode::Triangles) => indices.as_chunks().0.to_vec(),
            Valid(Mode::TriangleStrip) => {
                indices.windows(3).enumerate().map(|(at, run)| [run[0], run[1 + at % 2], run[2 - at % 2]]).collect()
            }
            Valid(Mode::TriangleFan) => indices.windows(2).skip(1).map(|pair| [pair[0], pair[1], indices[0]]).collect(),
            Valid(mode) => return Ok(Self::of_strokes(document, primitive, mode, &indices)?.map(|it| (it, Vec::new()))),
            _ => return Err("a primitive has an unknown mode".into()),
        };
        check_indices(triangles.as_flattened(), count)?;
        // Many primitives may each use a little of one long list of vertices.
        let mut picks = (indices.len() < count).then(|| renumber(triangles.as_flattened_mut()));
        let positions = document.picked_floats::<3>(positions, picks.as_deref())?;
        let all = triangles.len();
        triangles.retain(|triangle| triangle.iter().all(|&index| Vec3::from(positions[index as usize]).is_finite()));
        if let count @ 1.. = all - triangles.len() {
            progress::warn(document.path, format!("left out {count} faces, whose positions are not finite numbers"));
        }
        let is_flat = !primitive.attributes.contains_key(&Valid(Semantic::Normals));
        if is_flat {
            let in_file = |&index: &u32| picks.as_ref().map_or(index, |picks| picks[index as usize]);
            picks = Some(triangles.as_flattened().iter().map(in_file).collect());
            triangles.as_flattened_mut().iter_mut().zip(0..).for_each(|(index, own)| *index = own);
        }
        Ok((!triangles.is_empty())
            .then_some((Self { document, primitive, topology: Topology::Triangles, count, picks, is_flat }, triangles)))
    }

    /// Each end of a line, and each point, becomes a vertex of its own. Those at no finite place are left out.
    fn of_strokes(
        document: &'a Document<'a>,
        primitive: &'a json::mesh::Primitive,
        mode: Mode,
        indices: &[u32],
    ) -> Checked<Option<Self>> {
        let accessor = primitive.attributes[&Valid(Semantic::Positions)];
        let count = document.count(accessor)?;
        check_indices(indices, count)?;
        let positions = document.picked_floats::<3>(accessor, Some(indices))?;
        let is_finite = |&at: &usize| Vec3::from(positions[at]).is_finite();
        let (topology, picks) =
            if mode == Mode::Points {
                let kept = Vec::from_iter((0..indices.len()).filter(is_finite));
                let order = strokes::spatial_order(kept.len(), |at| positions[kept[at]].into());
                (Topology::Points, Vec::from_iter(order.into_iter().map(|at| indices[kept[at as usize]])))
            } else {
                let is_closed = mode == Mode::LineLoop && indices.len() > 2;
                let starts = (0..indices.len().saturating_sub(usize::from(!is_closed)))
                    .step_by(if mode == Mode::Lines { 2 } else { 1 });
                let lines =
                    starts.map(|start| [start, (start + 1) % indices.len()]).filter(|ends| ends.iter().all(is_finite));
                (Topology::Lines, Vec::from_iter(lines.flatten().map(|at| indices[at])))
            };
        Ok((!picks.is_empty()).then_some(Self {
            document,
            primitive,
            topology,
            count,
            picks: Some(picks),
            is_flat: false,
        }))
    }

    /// One for each vertex, or none at all. Numbers that are not finite become zero.
    fn read<T: From<[f32; N]>, const N: usize>(&self, index: Option<Index<Accessor>>) -> Checked<Vec<T>> {
        let Some(index) = index else { return Ok(Vec::new()) };
        let count = self.document.count(index)?;
        if count < self.count {
            return Err(format!("accessor {index} has {count} elements for {} vertices", self.count));
        }
        let mut values = self.document.picked_floats::<N>(index, self.picks.as_deref())?;
        values.truncate(self.picks.as_ref().map_or(self.count, Vec::len));
        let finite = |value: [f32; N]| if value.iter().all(|number| number.is_finite()) { value } else { [0.0; N] };
        Ok(values.into_iter().map(finite).map(T::from).collect())
    }

    fn find(&self, semantic: Semantic) -> Option<Index<Accessor>> {
        self.primitive.attributes.get(&Valid(semantic)).copied()
    }

    /// A set that the primitive lacks is read from its first.
    fn uvs(&self, set: u32) -> Checked<Vec<Vec2>> {
        self.read::<_, 2>(self.find(Semantic::TexCoords(set)).or(self.find(Semantic::TexCoords(0))))
    }

    fn vertices(&self, triangles: &Triangles, (set, transform): (u32, Affine2)) -> Checked<Vec<Vertex>> {
        let positions = self.read::<Vec3, 3>(self.find(Semantic::Positions))?;
        let mut vertices =
            Vec::from_iter(positions.into_iter().map(|position| Vertex { position, ..Vertex::default() }));
        let normals = self.read::<Vec3, 3>(self.find(Semantic::Normals))?;
        vertices.iter_mut().zip(normals).for_each(|(vertex, normal)| vertex.normal = normal.normalize_or_zero());
        match self.topology {
            Topology::Triangles => add_flat_normals(&mut vertices, triangles),
            _ => _ = strokes::fill_normals(&mut vertices),
        }
        vertices.iter_mut().zip(self.uvs(set)?).for_each(|(vertex, uv)| vertex.uv = transform.transform_point2(uv));
        Ok(vertices)
    }

    /// The file's own, or else MikkTSpace's for a normal map with these uv, which may add vertices.
    fn tangents(&mut self, triangles: &mut Triangles, uv: (u32, Affine2)) -> Checked<Vec<Vec4>> {
        if let Some(given) = self.find(Semantic::Tangents).filter(|_| !self.is_flat) {
            return self.read::<Vec4, 4>(Some(given));
        }
        let Some(made) = tangents::generate(&self.vertices(triangles, uv)?, triangles) else { return Ok(Vec::new()) };
        if !made.originals.is_empty() {
            let picks = self.picks.get_or_insert_with(|| (0..self.count as u32).collect());
            made.originals.iter().for_each(|&original| picks.push(picks[original as usize]));
        }
        Ok(made.values)
    }

    fn mesh(
        &self,
        triangles: Triangles,
        tangents: &[Vec4],
        pending: &PendingMaterial,
        encoding: Encoding,
    ) -> Checked<Mesh> {
        let vertices = self.vertices(&triangles, pending.first_uv)?;
        let colors = self.read::<Vec4, 4>(self.find(Semantic::Colors(0)))?;
        let colors = colors.into_iter().map(|color| for_use(color, encoding)).collect();
        let details = self.details(tangents, pending)?;
        let mesh = match self.topology {
            Topology::Triangles => Mesh::new(vertices, colors, triangles),
            strokes => Mesh::strokes(strokes, vertices, colors),
        };
        mesh.and_then(|mesh| mesh.with_details(details)).map_err(|cause| cause.to_string())
    }

    fn details(&self, tangents: &[Vec4], pending: &PendingMaterial) -> Checked<Vec<Detail>> {
        let uvs = pending.second_uv.map_or(Ok(Vec::new()), |set| self.uvs(set))?;
        let details = (0..tangents.len().max(uvs.len())).map(|at| Detail {
            tangent: tangents.get(at).copied().unwrap_or_default(),
            second_uv: uvs.get(at).copied().unwrap_or_default(),
        });
        Ok(details.collect())
    }

    fn deformer(&self, mesh: &Mesh) -> Checked<Deformer> {
        let morphs = self.primitive.targets.iter().flatten().map(|target| {
            let [positions, normals, tangents] =
                [target.positions, target.normals, target.tangents].map(|index| self.read::<Vec3, 3>(index));
            Ok(Morph { positions: positions?, normals: normals?, tangents: tangents? })
        });
        let sets = (0..).map_while(|set| self.find(Semantic::Joints(set)).zip(self.find(Semantic::Weights(set))));
        let influences = sets.map(|(joints, weights)| {
            let pairs = self.read::<[f32; 4], 4>(Some(joints))?.into_iter().zip(self.read::<_, 4>(Some(weights))?);
            Ok(pairs.map(|(joints, weights)| Influence { joints: joints.map(|joint| joint as u16), weights }).collect())
        });
        Ok(Deformer::new(mesh, morphs.collect::<Checked<_>>()?, influences.collect::<Checked<_>>()?, self.is_flat))
    }
}

fn check_indices(indices: &[u32], count: usize) -> Checked<()> {
    let stray = indices.iter().find(|&&index| index as usize >= count);
    stray.map_or(Ok(()), |index| Err(format!("the index {index} is out of range: there are {count} vertices")))
}

/// Returns the numbers that some indices use, in order, and makes each index its place among those.
fn renumber(indices: &mut [u32]) -> Vec<u32> {
    let mut used = indices.to_vec();
    used.sort_unstable();
    used.dedup();
    indices.iter_mut().for_each(|index| *index = used.partition_point(|other| other < index) as u32);
    used
}
