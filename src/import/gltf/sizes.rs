//! Holds a glTF file to the limits by what its JSON says, before any accessor is read.
//!
//! Anything in the file may be used any number of times, so a small file can ask for a great deal.

use std::collections::HashMap;

use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked::Valid;
use gltf::json::{Accessor, Index, Mesh};

use super::Checked;
use super::document::Document;
use super::nodes::Holder;
use crate::limits::{self, Tally};

/// All the uses of accessors may come to this many elements, and to this many more for each byte of the buffers.
const FREE_ELEMENTS: u64 = 1 << 26;
const ELEMENTS_PER_BYTE: u64 = 8;
/// About what it takes to read them and make meshes of them.
const BYTES_PER_ELEMENT: u64 = 12;
/// An instance's transform takes the room of so many.
const INSTANCE_ELEMENTS: u64 = 4;
const BYTES_PER_TRIANGLE: u64 = 32;

pub(super) fn check(document: &Document<'_>, holders: &[Holder<'_>]) -> Checked<()> {
    let mut counter = ElementCounter { document, elements: 0 };
    let mut meshes = HashMap::new();
    let mut drawn = Tally::default();
    let mut kept = 0u64;
    for holder in holders {
        let is_new = !meshes.contains_key(&holder.mesh_index);
        let (each, morphs) = *meshes.entry(holder.mesh_index).or_insert_with(|| {
            (counter.mesh(holder.mesh), holder.mesh.primitives.iter().any(|primitive| primitive.targets.is_some()))
        });
        let copies = holder.instancing().map(|index| counter.count(index)).max();
        holder.instancing().for_each(|index| (0..INSTANCE_ELEMENTS).for_each(|_| counter.add(index, u64::MAX)));
        drawn.add(each, copies.unwrap_or(1));
        // A mesh that is deformed has vertices of its own on each node.
        if is_new || morphs || holder.skin.is_some() {
            kept = kept.saturating_add(each.triangles);
        }
    }
    for clip in &document.root.animations {
        let samplers = clip.channels.iter().filter_map(|channel| clip.samplers.get(channel.sampler.value()));
        samplers.flat_map(|sampler| [sampler.input, sampler.output]).for_each(|index| counter.add(index, u64::MAX));
    }
    document
        .root
        .skins
        .iter()
        .filter_map(|skin| skin.inverse_bind_matrices)
        .for_each(|index| counter.add(index, u64::MAX));

    limits::check_model_triangles(kept)?;
    drawn.check().map_err(|excess| format!("on all of its nodes the model has {excess}"))?;
    limits::check(counter.elements, "elements", FREE_ELEMENTS + ELEMENTS_PER_BYTE * document.size)
        .map_err(|excess| format!("it uses its accessors so often that they come to {excess}"))?;
    limits::check_memory(BYTES_PER_ELEMENT * counter.elements + BYTES_PER_TRIANGLE * kept).map_err(|it| it.to_string())
}

struct ElementCounter<'a> {
    document: &'a Document<'a>,
    elements: u64,
}

impl ElementCounter<'_> {
    /// A faulty accessor counts for nothing, as it is refused where it is read.
    fn count(&self, index: Index<Accessor>) -> u64 {
        self.document.count(index).unwrap_or(0) as u64
    }

    /// Only elements that lie in a view and are never replaced can be read without the rest.
    fn add(&mut self, index: Index<Accessor>, wanted: u64) {
        let is_plain = self.document.root.get(index).is_some_and(|it| it.buffer_view.is_some() && it.sparse.is_none());
        self.elements = self.elements.saturating_add(self.count(index).min(if is_plain { wanted } else { u64::MAX }));
    }

    fn mesh(&mut self, mesh: &Mesh) -> Tally {
        let mut total = Tally::default();
        mesh.primitives.iter().for_each(|it| total.add(Tally { objects: 1, triangles: self.primitive(it) }, 1));
        total
    }

    /// Returns its number of triangles, lines or points.
    fn primitive(&mut self, primitive: &Primitive) -> u64 {
        let positions = primitive.attributes.get(&Valid(Semantic::Positions)).copied();
        let corners = primitive.indices.or(positions).map_or(0, |index| self.count(index));
        let morphs = primitive.targets.iter().flatten().flat_map(|it| [it.positions, it.normals, it.tangents]);
        let all = primitive.attributes.values().copied().chain(primitive.indices).chain(morphs.flatten());
        all.for_each(|index| self.add(index, corners));
        match primitive.mode {
            Valid(Mode::Triangles) => corners / 3,
            Valid(Mode::TriangleStrip | Mode::TriangleFan) => corners.saturating_sub(2),
            Valid(Mode::Lines) => corners / 2,
            _ => corners,
        }
    }
}
