//! Meshes of triangles, lines or points.

#[cfg(feature = "std")]
pub(crate) mod deformation;
#[cfg(feature = "std")]
mod rewriting;

use alloc::borrow::Cow;
use alloc::boxed::Box;
use alloc::sync::Arc;
use alloc::vec::Vec;

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec4};
use once_cell::race::OnceBox;

use super::compact::Compact;
#[cfg(feature = "std")]
use super::convexity::Convexity;
use super::meshlet::{Grouping, Meshlets};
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

/// What the maps of a `pbr` material may need of a vertex.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct Detail {
    /// The way that the normal map's u grows, and in w its handedness, 1 or -1. If it is zero at the first vertex,
    /// tangents are worked out from the triangles.
    pub tangent: Vec4,
    /// For maps that do not follow the vertex's own uv.
    pub second_uv: Vec2,
}

/// What a mesh's vertices make. Lines and points are called strokes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Topology {
    /// Those of [`Mesh::triangles`].
    #[default]
    Triangles,
    /// A line with round ends from each even vertex to the next one.
    Lines,
    /// A square at each vertex.
    Points,
}

impl Topology {
    /// Of one triangle, line or point.
    pub(crate) fn corner_count(self) -> usize {
        3 - self as usize
    }
}

/// Triangles, lines or points that are drawn with one material. Every index is in range and every position is finite.
pub struct Mesh {
    id: Id,
    topology: Topology,
    /// A baked mesh borrows these from its file.
    vertices: Cow<'static, [Vertex]>,
    colors: Cow<'static, [Vec4]>,
    details: Cow<'static, [Detail]>,
    /// A baked mesh makes them from its compact meshlets if they are asked for, which a board never does.
    triangles: OnceBox<Vec<[u32; 3]>>,
    triangle_count: usize,
    /// The mesh that this is a pose of, which holds the triangles and the colours for both.
    rest: Option<Arc<Mesh>>,
    bounds: Bounds,
    /// For each [`Grouping`], made when the software back end first asks.
    meshlets: [OnceBox<Meshlets>; 2],
    /// The same for drawing as a board does.
    compact: [OnceBox<Compact>; 2],
    /// Found when it is first blended.
    #[cfg(feature = "std")]
    convexity: std::sync::OnceLock<Convexity>,
    /// If present, it has the vertices, the details and the meshlets.
    #[cfg(feature = "std")]
    deformation: Option<Box<deformation::Deformation>>,
    /// Those of strokes that are written again and again, for either grouping.
    #[cfg(feature = "std")]
    rewritten_meshlets: Option<Box<Meshlets>>,
}

type VertexArrays = (Cow<'static, [Vertex]>, Cow<'static, [Vec4]>, Cow<'static, [Detail]>);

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
    /// Only some vertices have a [`Detail`].
    #[error("the mesh has {0} details for {1} vertices")]
    DetailCount(usize, usize),
    /// A line has only one end.
    #[error("each line needs two vertices, but the mesh has {0}")]
    HalfLine(usize),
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
        let triangle_count = triangles.len();
        let triangles = OnceBox::with_value(Box::new(triangles));
        Ok(Self { colors: colors.into(), triangles, triangle_count, ..Self::of_vertices(vertices.into(), bounds) })
    }

    /// Lines between vertices 0 and 1, 2 and 3, and so on. `colors` is empty, or has one for each vertex.
    pub fn lines(vertices: Vec<Vertex>, colors: Vec<Vec4>) -> Result<Self, MeshError> {
        Self::strokes(Topology::Lines, vertices, colors)
    }

    /// A point at each vertex. Very many draw fastest if those that follow each other lie close together.
    pub fn points(vertices: Vec<Vertex>, colors: Vec<Vec4>) -> Result<Self, MeshError> {
        Self::strokes(Topology::Points, vertices, colors)
    }

    pub(crate) fn strokes(topology: Topology, vertices: Vec<Vertex>, colors: Vec<Vec4>) -> Result<Self, MeshError> {
        if !vertices.len().is_multiple_of(topology.corner_count()) {
            return Err(MeshError::HalfLine(vertices.len()));
        }
        let bounds = Bounds::around(vertices.iter().map(|vertex| vertex.position));
        Ok(Self { topology, bounds, ..Self::new(vertices, colors, Vec::new())? })
    }

    #[cfg(feature = "std")]
    pub(crate) fn empty() -> Self {
        Self::of_vertices(Cow::default(), Bounds::around([Vec3::ZERO]))
    }

    fn of_vertices(vertices: Cow<'static, [Vertex]>, bounds: Bounds) -> Self {
        let (colors, details, triangles, triangle_count, rest, meshlets, compact) = Default::default();
        Self {
            id: Id::next(),
            topology: Topology::Triangles,
            vertices,
            colors,
            details,
            triangles,
            triangle_count,
            rest,
            bounds,
            meshlets,
            compact,
            #[cfg(feature = "std")]
            convexity: Default::default(),
            #[cfg(feature = "std")]
            deformation: None,
            #[cfg(feature = "std")]
            rewritten_meshlets: None,
        }
    }

    /// Takes arrays that are known to fit together.
    pub(crate) fn from_compact(
        (vertices, colors, details): VertexArrays,
        bounds: Bounds,
        (compact, grouping): (Box<Compact>, Grouping),
    ) -> Self {
        let triangle_count = compact.triangle_count();
        let mesh = Self { colors, details, triangle_count, ..Self::of_vertices(vertices, bounds) };
        mesh.compact[grouping as usize].get_or_init(|| compact);
        mesh
    }

    /// Moves the vertices of a mesh that only a board draws. It must own them, and they must stay within its bounds.
    pub(crate) fn vertices_mut(&mut self) -> &mut [Vertex] {
        self.id = Id::next();
        self.vertices.to_mut()
    }

    /// `details` is empty, or has one for each vertex.
    pub fn with_details(self, details: Vec<Detail>) -> Result<Self, MeshError> {
        if !details.is_empty() && details.len() != self.vertices.len() {
            return Err(MeshError::DetailCount(details.len(), self.vertices.len()));
        }
        Ok(Self { id: Id::next(), details: details.into(), ..self })
    }

    /// The same triangles on moved vertices, and in the same meshlets. A vertex that is moved to no finite place stays.
    pub fn posed(self: &Arc<Self>, pose: impl FnOnce(&mut [Vertex], &mut [Detail])) -> Self {
        let mut vertices = self.vertices().to_vec();
        let mut details = self.details().to_vec();
        pose(&mut vertices, &mut details);
        self.restore_lost(&mut vertices);
        let bounds = self.bounds_of(|at| vertices[at].position);
        Self { details: details.into(), ..self.with_same_triangles(vertices.into(), bounds) }
    }

    fn with_same_triangles(self: &Arc<Self>, vertices: Cow<'static, [Vertex]>, bounds: Bounds) -> Self {
        let rest = Some(Arc::clone(self.rest.as_ref().unwrap_or(self)));
        let triangle_count = self.triangle_count;
        Self { topology: self.topology, triangle_count, rest, ..Self::of_vertices(vertices, bounds) }
    }

    /// Puts back those of its moved vertices that are at no finite place.
    pub(super) fn restore_lost(&self, moved: &mut [Vertex]) {
        for (moved, rest) in moved.iter_mut().zip(self.vertices()).filter(|(moved, _)| !moved.position.is_finite()) {
            *moved = *rest;
        }
    }

    /// The box around other places for the vertices that are drawn.
    pub(crate) fn bounds_of(&self, position: impl Fn(usize) -> Vec3) -> Bounds {
        match self.topology {
            Topology::Triangles => {
                Bounds::around(self.triangles().as_flattened().iter().map(|&at| position(at as usize)))
            }
            _ => Bounds::around((0..self.vertex_count()).map(position)),
        }
    }

    /// What its vertices make.
    #[inline]
    pub fn topology(&self) -> Topology {
        self.topology
    }

    /// How many triangles, lines or points it has.
    #[inline]
    pub fn primitive_count(&self) -> usize {
        match self.topology {
            Topology::Triangles => self.triangle_count,
            Topology::Lines => self.vertex_count() / 2,
            Topology::Points => self.vertex_count(),
        }
    }

    /// Counting them skins none.
    #[inline]
    pub(crate) fn vertex_count(&self) -> usize {
        self.rest.as_deref().unwrap_or(self).vertices.len()
    }

    /// This mesh's own, and no other's.
    #[inline]
    pub fn id(&self) -> Id {
        self.id
    }

    /// The vertices, as given.
    #[inline]
    pub fn vertices(&self) -> &[Vertex] {
        #[cfg(feature = "std")]
        if let Some(deformation) = &self.deformation {
            return &deformation.deformed().vertices;
        }
        &self.vertices
    }

    /// A colour for each vertex, or none at all.
    pub fn colors(&self) -> &[Vec4] {
        &self.rest.as_deref().unwrap_or(self).colors
    }

    /// A detail for each vertex, or none at all.
    pub fn details(&self) -> &[Detail] {
        #[cfg(feature = "std")]
        if let Some(deformation) = &self.deformation {
            return &deformation.deformed().details;
        }
        &self.details
    }

    /// The triangles, as given. Lines and points have none.
    #[inline]
    pub fn triangles(&self) -> &[[u32; 3]] {
        let mesh = self.rest.as_deref().unwrap_or(self);
        let unpack = || mesh.compact.iter().find_map(OnceBox::get).map(Compact::triangles).unwrap_or_default();
        mesh.triangles.get_or_init(|| Box::new(unpack()))
    }

    /// How many triangles there are.
    #[inline]
    pub fn triangle_count(&self) -> usize {
        self.triangle_count
    }

    /// The box around the vertices that are drawn.
    #[inline]
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    #[cfg(feature = "std")]
    pub(crate) fn convexity(&self) -> Convexity {
        // A pose lasts one frame, which is too short to repay the test.
        let is_skipped = self.rest.is_some() || self.topology != Topology::Triangles;
        *self.convexity.get_or_init(|| if is_skipped { Convexity::Unknown } else { Convexity::of(self) })
    }

    #[cfg(feature = "std")]
    pub(crate) fn of_strokes(self) -> Self {
        Self { convexity: Convexity::Strokes.into(), ..self }
    }

    pub(crate) fn has_meshlets(&self, grouping: Grouping) -> bool {
        #[cfg(feature = "std")]
        if let Some(deformation) = &self.deformation {
            return deformation.has_meshlets(grouping);
        } else if self.rewritten_meshlets.is_some() {
            return true;
        }
        self.meshlets[grouping as usize].get().is_some()
    }

    #[inline]
    pub(crate) fn meshlets(&self, grouping: Grouping) -> &Meshlets {
        #[cfg(feature = "std")]
        if let Some(deformation) = &self.deformation {
            return deformation.meshlets(self, grouping);
        } else if let Some(meshlets) = &self.rewritten_meshlets {
            return meshlets;
        }
        self.meshlets[grouping as usize].get_or_init(|| match &self.rest {
            _ if self.topology != Topology::Triangles => Box::new(Meshlets::of_strokes(self)),
            Some(rest) => {
                let mut meshlets = Box::<Meshlets>::default();
                meshlets.refit(rest.meshlets(grouping), self);
                meshlets
            }
            None => Box::new(Meshlets::new(self, grouping)),
        })
    }

    #[inline]
    pub(crate) fn compact(&self, grouping: Grouping) -> &Compact {
        self.compact[grouping as usize].get_or_init(|| Box::new(Compact::new(self, grouping)))
    }

    #[cfg(feature = "std")]
    pub(crate) fn with_uv(mut self, map: impl Fn(Vec2) -> Vec2) -> Self {
        self.vertices.to_mut().iter_mut().for_each(|vertex| vertex.uv = map(vertex.uv));
        Self { id: Id::next(), meshlets: Default::default(), ..self }
    }

    /// A copy with other colours, and with the meshlets that it has.
    #[cfg(feature = "std")]
    pub(crate) fn recolored(&self, map: impl Fn(Vec4) -> Vec4) -> Self {
        Self {
            topology: self.topology,
            colors: self.colors().iter().copied().map(map).collect(),
            details: self.details().to_vec().into(),
            triangles: OnceBox::with_value(Box::new(self.triangles().to_vec())),
            triangle_count: self.triangle_count,
            meshlets: self.meshlets.clone(),
            ..Self::of_vertices(self.vertices().to_vec().into(), self.bounds)
        }
    }

    /// Takes spatial meshlets that were made of an equal mesh, unless it has its own already.
    #[cfg(feature = "std")]
    pub(crate) fn adopt(&self, meshlets: Meshlets) {
        if self.topology == Topology::Triangles {
            self.meshlets[Grouping::Spatial as usize].get_or_init(|| Box::new(meshlets.with_normals_of(self)));
        }
    }
}

impl core::fmt::Debug for Mesh {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        write!(f, "Mesh({} vertices, {} {:?})", self.vertex_count(), self.primitive_count(), self.topology)
    }
}
