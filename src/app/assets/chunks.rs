//! The vertices of a point cloud or a polyline, drawn in chunks so that a change costs only the chunks that it touches.

use std::ops::Range;
use std::sync::Arc;

use glam::{Vec3, Vec4};

use crate::frame::Surface;
use crate::import::spatial_key;
use crate::model::meshlet::Grouping;
use crate::model::{Bounds, Mesh, Topology};
use crate::world::Part;

/// The points of a chunk. With more, scattered ones make tighter meshlets; with fewer, a small change is cheaper.
const CLOUD_CHUNK: usize = 1 << 15;
/// The lines of a chunk, whose order is their own.
const POLYLINE_CHUNK: usize = 1 << 11;
/// A chunk's points are sorted again when its meshlets have grown this much since the last time.
const MOST_GROWTH: f32 = 1.5;

#[derive(Default)]
pub(super) struct Chunks {
    /// With lines, they join each vertex to the next.
    topology: Topology,
    /// In the app's order, as are the colours.
    pub positions: Vec<Vec3>,
    pub colors: Vec<Vec4>,
    list: Vec<Chunk>,
    /// Meshes that frames still held when their chunks changed. Their memory serves again once those let go.
    retired: Vec<Arc<Mesh>>,
    /// What was last drawn.
    parts: Vec<Part>,
    /// Room for sorting.
    keys: Vec<u64>,
}

struct Chunk {
    mesh: Arc<Mesh>,
    /// Of its points, along a Hilbert curve as they once lay.
    order: Vec<u32>,
    /// What `spread` gave then.
    sorted_spread: f32,
}

impl Chunks {
    pub fn new(topology: Topology) -> Self {
        Self { topology, ..Self::default() }
    }

    pub fn bounds(&self) -> Bounds {
        self.list.iter().map(|chunk| chunk.mesh.bounds()).fold(Bounds::EMPTY, Bounds::union)
    }

    /// Each chunk with the same surface.
    pub fn parts(&mut self, surface: &Arc<Surface>) -> &[Part] {
        self.parts.clear();
        self.parts.extend(self.list.iter().map(|chunk| (Arc::clone(&chunk.mesh), Arc::clone(surface))));
        &self.parts
    }

    /// Follows a change to these vertices, or the removal of those from here on.
    pub fn refresh(&mut self, changed: Range<usize>) {
        let is_cloud = self.topology == Topology::Points;
        let length = if is_cloud { CLOUD_CHUNK } else { POLYLINE_CHUNK };
        // A line also reads the vertex after its first.
        let lead = usize::from(!is_cloud);
        let count = self.positions.len().saturating_sub(lead);
        let blank = || Chunk { mesh: Arc::new(Mesh::empty()), order: Vec::new(), sorted_spread: 0.0 };
        self.parts.clear();
        self.list.resize_with(count.div_ceil(length), blank);
        for index in changed.start.saturating_sub(lead) / length..changed.end.div_ceil(length).min(self.list.len()) {
            let own = index * length..count.min((index + 1) * length);
            if is_cloud { self.write_points(index, own) } else { self.write_lines(index, own) }
        }
    }

    fn write_lines(&mut self, index: usize, own: Range<usize>) {
        let ends = (2 * own.start..2 * own.end).map(|end| end.div_ceil(2));
        let corners = ends.map(|at| (self.positions[at], self.colors[at]));
        unshared(&mut self.list[index].mesh, &mut self.retired).rewrite(Topology::Lines, corners);
    }

    fn write_points(&mut self, index: usize, own: Range<usize>) {
        let Chunk { mesh, order, sorted_spread } = &mut self.list[index];
        let mesh = unshared(mesh, &mut self.retired);
        let positions = &self.positions[own.clone()];
        let colors = &self.colors[own];
        let write = |mesh: &mut Mesh, order: &[u32]| {
            mesh.rewrite(Topology::Points, order.iter().map(|&at| (positions[at as usize], colors[at as usize])));
            spread(mesh)
        };
        if order.len() > positions.len() {
            order.retain(|&at| (at as usize) < positions.len());
        }
        let is_new = order.is_empty();
        order.extend(order.len() as u32..positions.len() as u32);
        if is_new || write(mesh, order) > *sorted_spread * MOST_GROWTH {
            let key = spatial_key(Bounds::around(positions.iter().copied()));
            self.keys.clear();
            self.keys.extend((0..).zip(positions).map(|(at, &position)| key(position) | at));
            self.keys.sort_unstable();
            order.iter_mut().zip(&self.keys).for_each(|(at, &key)| *at = key as u32);
            *sorted_spread = write(mesh, order);
        }
    }
}

/// The mean size of a mesh's meshlets. A larger one is projected for more tiles.
fn spread(mesh: &Mesh) -> f32 {
    let meshlets = &mesh.meshlets(Grouping::Spatial).list;
    meshlets.iter().map(|meshlet| meshlet.hull.bounds.half_size().length()).sum::<f32>() / meshlets.len() as f32
}

/// Copy on write, without the copy: a mesh that a frame holds is swapped for one that none does.
fn unshared<'a>(mesh: &'a mut Arc<Mesh>, retired: &mut Vec<Arc<Mesh>>) -> &'a mut Mesh {
    if Arc::strong_count(mesh) > 1 {
        let free = retired.iter().position(|mesh| Arc::strong_count(mesh) == 1);
        let free = free.map_or_else(|| Arc::new(Mesh::empty()), |index| retired.swap_remove(index));
        retired.push(std::mem::replace(mesh, free));
    }
    if Arc::get_mut(mesh).is_none() {
        // A GPU frees its copy when the `Arc` that it watches is gone.
        let watched = std::mem::replace(mesh, Arc::new(Mesh::empty()));
        *mesh = Arc::new(Arc::into_inner(watched).unwrap_or_else(Mesh::empty));
    }
    Arc::get_mut(mesh).expect("nothing else holds it")
}
