//! Splits a mesh into meshlets, which the software back end culls, bins and transforms as units.

mod tight;

use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4, Vec4Swizzles};
use serde::{Deserialize, Serialize};

use super::{Alpha, Bounds, Material, Mesh, Topology, Vertex};

/// The most triangles in a meshlet.
pub const MAX_TRIANGLES: usize = 128;
/// The most vertices in a meshlet, so that a byte numbers them.
pub const MAX_VERTICES: usize = 256;
/// How many positions lie side by side in a [`PositionGroup`].
pub const GROUP: usize = 8;

/// The x, the y and the z of eight positions.
pub type PositionGroup = [[f32; GROUP]; 3];

#[inline]
pub fn position_at(groups: &[PositionGroup], index: u8) -> Vec3 {
    let group = usize::from(index) / GROUP;
    let lane = usize::from(index) % GROUP;
    let [x, y, z] = &groups[group];
    Vec3::new(x[lane], y[lane], z[lane])
}

/// Three indices within a meshlet, padded to a word.
pub type Corners = [u8; 4];

/// Which triangles share a meshlet.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Grouping {
    /// Those that lie close together.
    Spatial,
    /// Those that follow each other in the mesh, since blending depends on their order.
    InOrder,
}

impl Grouping {
    #[inline]
    pub fn of(material: &Material) -> Self {
        if material.alpha == Alpha::Blend { Self::InOrder } else { Self::Spatial }
    }
}

/// A mesh's meshlets, and the arrays that they index.
#[derive(Clone, Default)]
pub struct Meshlets {
    pub list: Vec<Meshlet>,
    /// Each meshlet's distinct positions; a short last group is filled up with one of them.
    pub positions: Vec<PositionGroup>,
    /// Each meshlet's vertices, by their numbers in the mesh.
    pub vertex_numbers: Vec<u32>,
    /// Each triangle's corners among its meshlet's vertices, and among its positions: vertices on a seam or a crease
    /// share one, which is projected once. Both end with a group to spare.
    pub vertex_indices: Vec<Corners>,
    pub position_indices: Vec<Corners>,
    /// Each triangle's number in the mesh, which settles ties in depth.
    pub numbers: Vec<u32>,
}

#[derive(Clone)]
pub struct Meshlet {
    pub hull: Hull,
    pub positions: Range<u32>,
    pub vertices: Range<u32>,
    pub triangles: Range<u32>,
    /// Whether the corners of each triangle share a normal.
    pub is_faceted: bool,
}

/// What a meshlet is culled by.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Hull {
    pub bounds: Bounds,
    /// Half the diagonal of `bounds`.
    radius: f32,
    cone: Cone,
}

impl Hull {
    pub fn new(bounds: Bounds, cone: Cone) -> Self {
        Self { bounds, radius: bounds.half_size().length(), cone }
    }

    /// Whether an eye sees only backs. With w = 0 it is the direction toward a parallel view's eye.
    #[inline]
    pub fn faces_away(&self, eye: Vec4) -> bool {
        let sight = self.bounds.centre() * eye.w - eye.xyz();
        let ahead = sight.dot(self.cone.axis) - self.radius * eye.w;
        ahead > 0.0 && ahead * ahead > self.cone.spread * self.cone.spread * sight.length_squared()
    }
}

/// Holds the normals of all of a meshlet's triangles.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Cone {
    pub axis: Vec3,
    /// The sine of the widest angle from the axis; above 1 if some normal is at right angles or more.
    pub spread: f32,
}

impl Cone {
    pub const OPEN: Self = Self { axis: Vec3::ZERO, spread: 2.0 };
}

/// A triangle on its way into a meshlet.
#[derive(Clone, Copy)]
struct Loose {
    centre: Vec3,
    number: u32,
}

impl Meshlets {
    pub fn new(mesh: &Mesh, grouping: Grouping) -> Self {
        Self::without_normals(mesh, grouping).with_normals_of(mesh)
    }

    /// Runs of lines or points in their own order, which need no lists of corners. Their `triangles` count them,
    /// and points have no `positions`.
    pub fn of_strokes(mesh: &Mesh) -> Self {
        let mut meshlets = Self::default();
        meshlets.set_strokes(mesh.topology(), mesh.vertices());
        meshlets
    }

    /// The same in the memory of those of other strokes.
    pub fn set_strokes(&mut self, topology: Topology, vertices: &[Vertex]) {
        let corner_count = topology.corner_count() as u32;
        self.list.clear();
        self.list.reserve_exact(vertices.len().div_ceil(MAX_TRIANGLES));
        self.positions.clear();
        self.vertex_numbers.truncate(vertices.len());
        self.vertex_numbers.extend(self.vertex_numbers.len() as u32..vertices.len() as u32);
        let mut positions = [Vec3::ZERO; MAX_TRIANGLES];
        for (start, run) in (0..).step_by(MAX_TRIANGLES).zip(vertices.chunks(MAX_TRIANGLES)) {
            let vertices = start..start + run.len() as u32;
            let triangles = vertices.start / corner_count..vertices.end / corner_count;
            if topology == Topology::Points {
                let hull = Hull::new(Bounds::around(run.iter().map(|vertex| vertex.position)), Cone::OPEN);
                self.list.push(Meshlet { hull, positions: 0..0, vertices, triangles, is_faceted: false });
            } else {
                positions.iter_mut().zip(run).for_each(|(position, vertex)| *position = vertex.position);
                self.add(&positions[..run.len()], Cone::OPEN, vertices, triangles);
            }
        }
    }

    /// All that depends only on the mesh's positions and triangles.
    pub fn without_normals(mesh: &Mesh, grouping: Grouping) -> Self {
        Self::build(mesh, grouping, false)
    }

    /// The same, but smaller and with tighter boxes, for a board.
    pub fn tight(mesh: &Mesh, grouping: Grouping) -> Self {
        Self::build(mesh, grouping, grouping == Grouping::Spatial)
    }

    fn build(mesh: &Mesh, grouping: Grouping, is_tight: bool) -> Self {
        let mut loose: Vec<Loose> = (0..mesh.triangles().len() as u32)
            .map(|number| Loose { centre: corners(mesh, number).iter().sum(), number })
            .collect();
        let mut builder = Builder {
            mesh,
            grouping,
            is_tight,
            meshlets: Self::default(),
            seen: vec![(0, 0); mesh.vertices().len()],
            attempt: 0,
        };
        let Self { vertex_indices, position_indices, numbers, .. } = &mut builder.meshlets;
        vertex_indices.reserve_exact(loose.len() + GROUP);
        position_indices.reserve_exact(loose.len() + GROUP);
        numbers.reserve_exact(loose.len());
        if is_tight {
            builder.split(&mut loose);
        } else {
            sort_into_parts(&mut loose, grouping);
            loose.chunks_mut(MAX_TRIANGLES).for_each(|part| builder.split(part));
        }
        builder.meshlets.vertex_indices.extend([[0; 4]; GROUP]);
        builder.meshlets.position_indices.extend([[0; 4]; GROUP]);
        builder.meshlets
    }

    /// Finds which meshlets are faceted.
    pub fn with_normals_of(mut self, mesh: &Mesh) -> Self {
        for Meshlet { vertices, triangles, is_faceted, .. } in &mut self.list {
            let numbers = &self.vertex_numbers[vertices.start as usize..];
            let normal = |corner: u8| mesh.vertices()[numbers[usize::from(corner)] as usize].normal;
            let triangles = &self.vertex_indices[triangles.start as usize..triangles.end as usize];
            *is_faceted = triangles.iter().all(|&[a, b, c, _]| normal(a) == normal(b) && normal(a) == normal(c));
        }
        self
    }

    /// Makes these the meshlets of `rest` around a pose of their mesh. They are new, or were those of another pose.
    /// Vertices that shared a position may have parted, so none do.
    pub fn refit(&mut self, rest: &Self, pose: &Mesh) {
        if self.list.is_empty() {
            self.vertex_numbers.clone_from(&rest.vertex_numbers);
            self.vertex_indices.clone_from(&rest.vertex_indices);
            self.position_indices.clone_from(&rest.vertex_indices);
            self.numbers.clone_from(&rest.numbers);
        }
        self.list.clear();
        self.positions.clear();
        let moved = pose.vertices();
        let mut positions = [Vec3::ZERO; MAX_VERTICES];
        for Meshlet { vertices, triangles, .. } in &rest.list {
            let numbers = &rest.vertex_numbers[vertices.start as usize..vertices.end as usize];
            positions.iter_mut().zip(numbers).for_each(|(position, &at)| *position = moved[at as usize].position);
            self.add(&positions[..numbers.len()], Cone::OPEN, vertices.clone(), triangles.clone());
        }
        *self = core::mem::take(self).with_normals_of(pose);
    }

    fn add(&mut self, positions: &[Vec3], cone: Cone, vertices: Range<u32>, triangles: Range<u32>) {
        let first = self.positions.len() as u32;
        let bounds = Bounds::around(positions.iter().copied());
        self.positions.extend(positions.chunks(GROUP).map(|group| {
            core::array::from_fn(|axis| core::array::from_fn(|lane| group.get(lane).unwrap_or(&group[0])[axis]))
        }));
        let positions = first..self.positions.len() as u32;
        self.list.push(Meshlet { hull: Hull::new(bounds, cone), positions, vertices, triangles, is_faceted: false });
    }
}

fn corners(mesh: &Mesh, number: u32) -> [Vec3; 3] {
    mesh.triangles()[number as usize].map(|index| mesh.vertices()[index as usize].position)
}

struct Builder<'a> {
    mesh: &'a Mesh,
    grouping: Grouping,
    is_tight: bool,
    meshlets: Meshlets,
    /// For each of the mesh's vertices: the last attempt that used it, and its index there.
    seen: Vec<(u32, u8)>,
    attempt: u32,
}

impl Builder<'_> {
    /// Cuts the triangles until each part fits a meshlet.
    fn split(&mut self, loose: &mut [Loose]) {
        let cut = match if self.is_tight { tight::cut(self.mesh, loose) } else { None } {
            Some(cut) => cut,
            None if loose.is_empty() || (loose.len() <= MAX_TRIANGLES && self.try_add(loose)) => return,
            None => halve(loose, self.grouping),
        };
        let (first, second) = loose.split_at_mut(cut);
        self.split(first);
        self.split(second);
    }

    /// Adds the triangles as one meshlet, unless they have too many vertices.
    fn try_add(&mut self, loose: &mut [Loose]) -> bool {
        loose.sort_unstable_by_key(|triangle| triangle.number);
        let first_vertex = self.meshlets.vertex_numbers.len();
        self.attempt += 1;
        for &index in loose.iter().flat_map(|triangle| &self.mesh.triangles()[triangle.number as usize]) {
            if self.seen[index as usize].0 != self.attempt {
                self.seen[index as usize] = (self.attempt, (self.meshlets.vertex_numbers.len() - first_vertex) as u8);
                self.meshlets.vertex_numbers.push(index);
            }
        }
        let vertices = &self.meshlets.vertex_numbers[first_vertex..];
        if vertices.len() > MAX_VERTICES {
            self.meshlets.vertex_numbers.truncate(first_vertex);
            return false;
        }

        let (positions, position_of) = weld(self.mesh, vertices);
        let Meshlets { vertex_numbers, vertex_indices, position_indices, numbers, .. } = &mut self.meshlets;
        let first_triangle = numbers.len() as u32;
        for triangle in &*loose {
            let [a, b, c] = self.mesh.triangles()[triangle.number as usize].map(|index| self.seen[index as usize].1);
            vertex_indices.push([a, b, c, a]);
            position_indices.push([a, b, c, a].map(|vertex| position_of[usize::from(vertex)]));
            numbers.push(triangle.number);
        }
        let vertices = first_vertex as u32..vertex_numbers.len() as u32;
        let triangles = first_triangle..numbers.len() as u32;
        self.meshlets.add(&positions, normal_cone(self.mesh, loose), vertices, triangles);
        true
    }
}

/// Halves some triangles again and again, until each run of [`MAX_TRIANGLES`] lies close together.
fn sort_into_parts(loose: &mut [Loose], grouping: Grouping) {
    if loose.len() <= MAX_TRIANGLES {
        return;
    }
    let cut = halve(loose, grouping);
    let (first, second) = loose.split_at_mut(cut);
    // Not rayon's: a thread of the rasteriser must not take up other jobs while it waits here.
    #[cfg(feature = "std")]
    if cut > 256 * MAX_TRIANGLES {
        return std::thread::scope(|scope| {
            scope.spawn(|| sort_into_parts(first, grouping));
            sort_into_parts(second, grouping);
        });
    }
    sort_into_parts(first, grouping);
    sort_into_parts(second, grouping);
}

/// Parts some triangles along their longest side, and says where the second part starts.
fn halve(loose: &mut [Loose], grouping: Grouping) -> usize {
    // Cutting at a whole number of meshlets keeps all but one of them full.
    let half = loose.len() / 2;
    let cut = if loose.len() > MAX_TRIANGLES { half.next_multiple_of(MAX_TRIANGLES) } else { half };
    if grouping == Grouping::Spatial {
        let axis = Bounds::around(loose.iter().map(|triangle| triangle.centre)).half_size().max_position();
        // The number breaks ties, so the parts do not depend on how the library selects.
        loose.select_nth_unstable_by(cut, |a, b| {
            a.centre[axis].total_cmp(&b.centre[axis]).then(a.number.cmp(&b.number))
        });
    }
    cut
}

/// The distinct positions of some vertices, and each vertex's place among them.
fn weld(mesh: &Mesh, vertices: &[u32]) -> (Vec<Vec3>, [u8; MAX_VERTICES]) {
    let position = |vertex: u8| mesh.vertices()[vertices[usize::from(vertex)] as usize].position;
    let mut sorted: Vec<_> =
        (0..vertices.len()).map(|vertex| (position(vertex as u8).to_array().map(f32::to_bits), vertex as u8)).collect();
    sorted.sort_unstable();
    let mut positions = Vec::new();
    let mut position_of = [0; MAX_VERTICES];
    for same in sorted.chunk_by(|a, b| a.0 == b.0) {
        for &(_, vertex) in same {
            position_of[usize::from(vertex)] = positions.len() as u8;
        }
        positions.push(position(same[0].1));
    }
    (positions, position_of)
}

fn normal_cone(mesh: &Mesh, loose: &[Loose]) -> Cone {
    // Rounding vertices to the pixel grid can turn a triangle that is nearly edge-on to face the eye.
    const MARGIN: f32 = 0.03;
    let normals: Vec<Vec3> = loose
        .iter()
        .map(|triangle| corners(mesh, triangle.number))
        .filter(|[a, b, c]| a != b && b != c && c != a)
        .map(|[a, b, c]| (b - a).cross(c - a).normalize_or_zero())
        .collect();
    let axis = normals.iter().sum::<Vec3>().normalize_or_zero();
    let cosine = normals.iter().map(|normal| normal.dot(axis)).fold(1.0, f32::min);
    if cosine > 0.0 { Cone { axis, spread: libm::sqrtf(1.0 - cosine * cosine) + MARGIN } } else { Cone::OPEN }
}
