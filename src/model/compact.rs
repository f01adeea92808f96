//! A mesh's meshlets as a board keeps them: with no copy of any vertex, and in arrays that may lie in flash.

use alloc::borrow::Cow;
use alloc::vec::Vec;
use core::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::Mesh;
use super::meshlet::{Corners, Grouping, Hull, MAX_VERTICES, Meshlet, Meshlets};

pub(crate) struct Compact {
    pub meshlets: Cow<'static, [CompactMeshlet]>,
    /// Each meshlet's vertices and then its points, by their numbers in the mesh.
    pub indices: Indices,
    /// Each triangle's corners among its meshlet's vertices, and among its points.
    pub corners: Cow<'static, [Corners]>,
    pub point_corners: Cow<'static, [Corners]>,
}

pub(crate) enum Indices {
    Short(Cow<'static, [u16]>),
    Long(Cow<'static, [u32]>),
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct CompactMeshlet {
    pub hull: Hull,
    pub first_index: u32,
    pub first_triangle: u32,
    pub vertex_count: u16,
    /// How many distinct positions those have, if that is fewer; else 0.
    pub point_count: u8,
    pub triangle_count: u8,
}

impl CompactMeshlet {
    pub fn vertices(&self) -> Range<usize> {
        self.first_index as usize..self.first_index as usize + usize::from(self.vertex_count)
    }

    pub fn points(&self) -> Range<usize> {
        self.vertices().end..self.vertices().end + usize::from(self.point_count)
    }

    pub fn triangles(&self) -> Range<usize> {
        self.first_triangle as usize..self.first_triangle as usize + usize::from(self.triangle_count)
    }
}

impl Indices {
    /// Whether a mesh of this many vertices has 16-bit indices.
    fn are_short(vertex_count: usize) -> bool {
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
        let Meshlets { list, vertex_numbers, mut vertex_indices, mut position_indices, numbers, .. } =
            Meshlets::tight(mesh, grouping);
        let mut indices = Vec::new();
        let meshlets = Vec::from_iter(list.iter().map(|Meshlet { hull, vertices, triangles, .. }| {
            let first_index = indices.len() as u32;
            let own = &vertex_numbers[vertices.start as usize..vertices.end as usize];
            let mut points = [0; MAX_VERTICES];
            let mut point_count = 0;
            for triangle in triangles.start as usize..triangles.end as usize {
                for (point, vertex) in position_indices[triangle].into_iter().zip(vertex_indices[triangle]) {
                    points[usize::from(point)] = own[usize::from(vertex)];
                    point_count = point_count.max(usize::from(point) + 1);
                }
            }
            let points = &points[..if point_count < own.len() { point_count } else { 0 }];
            indices.extend(own.iter().chain(points));
            let vertex_count = own.len() as u16;
            let point_count = points.len() as u8;
            let triangle_count = triangles.len() as u8;
            CompactMeshlet {
                hull: *hull,
                first_index,
                first_triangle: triangles.start,
                vertex_count,
                point_count,
                triangle_count,
            }
        }));
        vertex_indices.truncate(numbers.len());
        position_indices.truncate(if meshlets.iter().any(|meshlet| meshlet.point_count > 0) {
            numbers.len()
        } else {
            0
        });
        let indices = match Indices::are_short(mesh.vertices().len()) {
            true => Indices::Short(indices.iter().map(|&number| number as u16).collect()),
            false => Indices::Long(indices.into()),
        };
        Self {
            meshlets: meshlets.into(),
            indices,
            corners: vertex_indices.into(),
            point_corners: position_indices.into(),
        }
    }

    pub fn triangle_count(&self) -> usize {
        self.meshlets.last().map_or(0, |last| last.triangles().end)
    }

    /// In the meshlets' order.
    pub fn triangles(&self) -> Vec<[u32; 3]> {
        let of_meshlet = |meshlet: &CompactMeshlet| {
            let first = meshlet.first_index as usize;
            let number = move |corner: u8| self.indices.get(first + usize::from(corner));
            self.corners[meshlet.triangles()].iter().map(move |&[a, b, c, _]| [a, b, c].map(number))
        };
        self.meshlets.iter().flat_map(of_meshlet).collect()
    }
}
