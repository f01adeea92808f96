//! Triangle meshes.

use alloc::boxed::Box;
use alloc::vec::Vec;

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec4};
use once_cell::race::OnceBox;

use super::cluster::{Clusters, Grouping};
use super::{Bounds, Id};

/// One corner shared by some triangles.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct Vertex {
    /// In object space.
    pub position: Vec3,
    /// Of unit length.
    pub normal: Vec3,
    /// (0, 0) is an image's top left.
    pub uv: Vec2,
}

/// Triangles that are drawn with one material. Every index is in range and every position is finite.
pub struct Mesh {
    id: Id,
    vertices: Vec<Vertex>,
    colors: Vec<Vec4>,
    triangles: Vec<[u32; 3]>,
    bounds: Bounds,
    /// For each [`Grouping`], made when the software back end first asks.
    clusters: [OnceBox<Clusters>; 2],
}

/// Why some vertices and triangles make no mesh.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum MeshError {
    /// A triangle names a vertex that is not there.
    #[error("triangle {0} uses vertex {1}, but the mesh has {2} vertices")]
    IndexOutOfRange(usize, u32, usize),
    /// A position is NaN or infinite.
    #[error("the position of vertex {0} is not a finite number")]
    NotFinite(usize),
    /// Only some vertices have a colour.
    #[error("the mesh has {0} colours for {1} vertices")]
    ColorCount(usize, usize),
}

impl Mesh {
    /// Front faces wind counter-clockwise. `colors` is empty, or has one for each vertex.
    pub fn new(vertices: Vec<Vertex>, colors: Vec<Vec4>, triangles: Vec<[u32; 3]>) -> Result<Self, MeshError> {
        if !colors.is_empty() && colors.len() != vertices.len() {
            return Err(MeshError::ColorCount(colors.len(), vertices.len()));
        }
        let indices = triangles.as_flattened();
        if let Some(place) = indices.iter().position(|&index| index as usize >= vertices.len()) {
            return Err(MeshError::IndexOutOfRange(place / 3, indices[place], vertices.len()));
        }
        if let Some(index) = vertices.iter().position(|vertex| !vertex.position.is_finite()) {
            return Err(MeshError::NotFinite(index));
        }
        let bounds = Bounds::around(indices.iter().map(|&index| vertices[index as usize].position));
        Ok(Self { id: Id::next(), vertices, colors, triangles, bounds, clusters: Default::default() })
    }

    /// This mesh's own, and no other's.
    #[inline]
    pub fn id(&self) -> Id {
        self.id
    }

    /// The vertices, as given.
    pub fn vertices(&self) -> &[Vertex] {
        &self.vertices
    }

    /// A colour for each vertex, or none at all.
    pub fn colors(&self) -> &[Vec4] {
        &self.colors
    }

    /// The triangles, as given.
    #[inline]
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// The box around the vertices that some triangle uses.
    #[inline]
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    pub(crate) fn has_clusters(&self, grouping: Grouping) -> bool {
        self.clusters[grouping as usize].get().is_some()
    }

    #[inline]
    pub(crate) fn clusters(&self, grouping: Grouping) -> &Clusters {
        self.clusters[grouping as usize].get_or_init(|| Box::new(Clusters::new(self, grouping)))
    }
}

impl core::fmt::Debug for Mesh {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        write!(f, "Mesh({} vertices, {} triangles)", self.vertices.len(), self.triangles.len())
    }
}
