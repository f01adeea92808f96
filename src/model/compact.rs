//! A mesh's clusters as a board keeps them: with no copy of any vertex, and in arrays that may lie in flash.

use alloc::borrow::Cow;
use alloc::vec::Vec;
use core::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::Mesh;
use super::cluster::{Clusters, Corners, Grouping, Hull};

pub(crate) struct Compact {
    pub clusters: Cow<'static, [CompactCluster]>,
    /// Each cluster's vertices, by their numbers in the mesh.
    pub indices: Indices,
    /// Each triangle's corners among its cluster's vertices. It ends with a group to spare.
    pub corners: Cow<'static, [Corners]>,
}

pub(crate) enum Indices {
    Short(Cow<'static, [u16]>),
    Long(Cow<'static, [u32]>),
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct CompactCluster {
    pub hull: Hull,
    pub first_index: u32,
    pub first_triangle: u32,
    pub vertex_count: u16,
    pub triangle_count: u16,
}

impl CompactCluster {
    pub fn indices(&self) -> Range<usize> {
        self.first_index as usize..self.first_index as usize + usize::from(self.vertex_count)
    }

    pub fn triangles(&self) -> Range<usize> {
        self.first_triangle as usize..self.first_triangle as usize + usize::from(self.triangle_count)
    }
}

impl Indices {
    /// Whether a mesh of this many vertices has 16-bit indices.
    pub fn are_short(vertex_count: usize) -> bool {
        vertex_count <= usize::from(u16::MAX)
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Short(indices) => indices.len(),
            Self::Long(indices) => indices.len(),
        }
    }

    #[inline(always)]
    pub fn get(&self, place: usize) -> u32 {
        match self {
            Self::Short(indices) => indices[place].into(),
            Self::Long(indices) => indices[place],
        }
    }
}

impl Compact {
    pub fn new(mesh: &Mesh, grouping: Grouping) -> Self {
        let Clusters { list, vertex_numbers, vertex_indices, .. } = Clusters::without_vertices(mesh, grouping);
        let clusters = list.iter().map(|cluster| CompactCluster {
            hull: cluster.hull,
            first_index: cluster.vertices.start,
            first_triangle: cluster.triangles.start,
            vertex_count: cluster.vertices.len() as u16,
            triangle_count: cluster.triangles.len() as u16,
        });
        let indices = match Indices::are_short(mesh.vertices().len()) {
            true => Indices::Short(vertex_numbers.iter().map(|&number| number as u16).collect()),
            false => Indices::Long(vertex_numbers.into()),
        };
        Self { clusters: clusters.collect(), indices, corners: vertex_indices.into() }
    }

    pub fn triangle_count(&self) -> usize {
        self.clusters.last().map_or(0, |last| last.triangles().end)
    }

    /// In the clusters' order.
    pub fn triangles(&self) -> Vec<[u32; 3]> {
        let of_cluster = |cluster: &CompactCluster| {
            let first = cluster.first_index as usize;
            let number = move |corner: u8| self.indices.get(first + usize::from(corner));
            self.corners[cluster.triangles()].iter().map(move |&[a, b, c, _]| [a, b, c].map(number))
        };
        self.clusters.iter().flat_map(of_cluster).collect()
    }
}
