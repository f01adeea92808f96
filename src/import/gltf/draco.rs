//! `KHR_draco_mesh_compression`: primitives that are decoded into accessors of their own.

use std::collections::BTreeMap;

use draco_core::{DataType, DecodeLimits, DecoderBuffer, MeshDecoder, PointAttribute, PointIndex};
use gltf::json::accessor::{ComponentType, GenericComponentType, Type};
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked::Valid;
use gltf::json::{Accessor, Index};
use rayon::prelude::*;
use serde::Deserialize;

use super::Checked;
use super::document::Document;
use crate::limits;

/// Encoders split vertices, and not all of them then correct the accessors. So many times the counts are believed.
const LEEWAY: u64 = 6;
/// About what the decoder and its results take.
const BYTES_PER_VERTEX: u64 = 160;

#[derive(Clone, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(rename_all = "camelCase")]
struct Stream {
    buffer_view: u32,
    /// The stream's own number for each.
    attributes: BTreeMap<gltf::json::validation::Checked<Semantic>, u32>,
}

/// The primitives that share a stream, by their mesh and their place in it.
#[derive(Default)]
struct Users {
    places: Vec<[usize; 2]>,
    /// As the first one's accessors claim.
    vertex_count: u64,
    corner_count: u64,
}

/// Packed elements.
struct Array {
    bytes: Vec<u8>,
    component: ComponentType,
    shape: Type,
}

/// Its indices, which a point cloud lacks, and its attributes.
type Decoded = (Option<Array>, Vec<(Semantic, Array)>);

pub(super) fn decode(document: &mut Document<'_>) -> Checked<()> {
    let streams = Vec::from_iter(find(document)?);
    let total = |count: fn(&Users) -> u64| streams.iter().map(|(_, users)| count(users)).fold(0, u64::saturating_add);
    limits::check_model_triangles(total(|users| users.vertex_count.max(users.corner_count) / 3))?;
    limits::check_memory(total(|users| users.vertex_count.max(users.corner_count / 6)) * BYTES_PER_VERTEX)
        .map_err(|cause| cause.to_string())?;
    let decoded: Vec<_> = streams.par_iter().map(|(stream, users)| stream.decode(document, users)).collect();
    for ((_, users), decoded) in streams.iter().zip(decoded) {
        let [mesh, first] = users.places[0];
        let (indices, attributes) = decoded.map_err(|cause| format!("in mesh {mesh}, {cause}"))?;
        let indices = indices.map(|indices| indices.add_to(document, false)).transpose()?;
        let mut accessors = Vec::new();
        for (semantic, array) in attributes {
            let described = document.root.meshes[mesh].primitives[first].attributes.get(&Valid(semantic.clone()));
            let is_normalized = described.and_then(|&index| document.root.get(index)).is_some_and(|it| it.normalized);
            accessors.push((Valid(semantic), array.add_to(document, is_normalized)?));
        }
        for &[mesh, place] in &users.places {
            let primitive = &mut document.root.meshes[mesh].primitives[place];
            primitive.attributes.extend(accessors.iter().cloned());
            primitive.indices = indices;
            primitive.mode = Valid(if indices.is_some() { Mode::Triangles } else { Mode::Points });
        }
    }
    Ok(())
}

fn find(document: &Document<'_>) -> Checked<BTreeMap<Stream, Users>> {
    let mut streams = BTreeMap::new();
    for (mesh, source) in document.root.meshes.iter().enumerate() {
        for (place, primitive) in source.primitives.iter().enumerate() {
            let extension = primitive.extensions.as_ref().and_then(|all| all.others.get("KHR_draco_mesh_compression"));
            let Some(extension) = extension else { continue };
            let stream = Stream::deserialize(extension)
                .map_err(|cause| format!("in mesh {mesh}, the Draco data is described wrongly: {cause}"))?;
            streams.entry(stream).or_insert_with(|| Users::claiming(document, primitive)).places.push([mesh, place]);
        }
    }
    Ok(streams)
}

impl Users {
    fn claiming(document: &Document<'_>, primitive: &Primitive) -> Self {
        let count = |index: Index<Accessor>| document.root.get(index).map(|accessor| accessor.count.0);
        let vertex_count = primitive.attributes.get(&Valid(Semantic::Positions)).copied().and_then(count).unwrap_or(0);
        let corner_count = primitive.indices.and_then(count).unwrap_or(vertex_count);
        Self { places: Vec::new(), vertex_count, corner_count }
    }
}

impl Stream {
    fn decode(&self, document: &Document<'_>, users: &Users) -> Checked<Decoded> {
        let limits = DecodeLimits::default()
            .with_max_points(LEEWAY * users.vertex_count.max(users.corner_count / 3))
            .with_max_faces(LEEWAY * users.corner_count / 3);
        let mut input = DecoderBuffer::new(document.view(Index::new(self.buffer_view))?).with_limits(limits);
        let mut mesh = draco_core::Mesh::new();
        MeshDecoder::new()
            .decode(&mut input, &mut mesh)
            .map_err(|cause| format!("the Draco data is damaged: {cause}"))?;
        let corners = mesh.faces().iter().flatten().flat_map(|corner| corner.0.to_le_bytes());
        let indices = Array { bytes: corners.collect(), component: ComponentType::U32, shape: Type::Scalar };
        let mut attributes = Vec::new();
        for (semantic, &id) in &self.attributes {
            let Valid(semantic) = semantic else { continue };
            let array = mesh.attribute_by_unique_id(id).and_then(|attribute| Array::of(attribute, mesh.num_points()));
            let lacking = || format!("the Draco data has no usable `{}`", semantic.to_string());
            attributes.push((semantic.clone(), array.ok_or_else(lacking)?));
        }
        Ok(((mesh.num_faces() > 0).then_some(indices), attributes))
    }
}

impl Array {
    fn of(attribute: &PointAttribute, count: usize) -> Option<Self> {
        let component = match attribute.data_type() {
            DataType::Int8 => ComponentType::I8,
            DataType::Uint8 => ComponentType::U8,
            DataType::Int16 => ComponentType::I16,
            DataType::Uint16 => ComponentType::U16,
            DataType::Int32 | DataType::Uint32 => ComponentType::U32,
            DataType::Float32 => ComponentType::F32,
            _ => return None,
        };
        let shapes = [Type::Scalar, Type::Vec2, Type::Vec3, Type::Vec4];
        let shape = *shapes.get(usize::from(attribute.num_components()).checked_sub(1)?)?;
        let size = component.size() * shape.multiplicity();
        let stride = usize::try_from(attribute.byte_stride()).ok()?;
        let mut bytes = Vec::with_capacity(size * count);
        for point in 0..count as u32 {
            let start = (attribute.mapped_index(PointIndex(point)).0 as usize).checked_mul(stride)?;
            bytes.extend_from_slice(attribute.buffer().data().get(start..)?.get(..size)?);
        }
        Some(Self { bytes, component, shape })
    }

    fn add_to(self, document: &mut Document<'_>, normalized: bool) -> Checked<Index<Accessor>> {
        document.check_room(self.bytes.len() as u64)?;
        let count = self.bytes.len() / (self.component.size() * self.shape.multiplicity());
        let view = document.add_buffer(self.bytes);
        let buffer_view = Some(document.root.push(view));
        Ok(document.root.push(Accessor {
            buffer_view,
            byte_offset: None,
            count: count.into(),
            component_type: Valid(GenericComponentType(self.component)),
            type_: Valid(self.shape),
            normalized,
            min: None,
            max: None,
            name: None,
            sparse: None,
            extensions: None,
            extras: Default::default(),
        }))
    }
}
