//! A mesh of strokes that is written again and again in its own memory.

use glam::{Vec2, Vec3, Vec4};

use super::{Mesh, Topology, Vertex};
use crate::model::{Bounds, Id};

impl Mesh {
    /// Makes it the lines or the points of these finite positions and colours. It is empty, or has only been rewritten.
    pub(crate) fn rewrite(&mut self, topology: Topology, corners: impl Iterator<Item = (Vec3, Vec4)> + Clone) {
        let vertices = self.vertices.to_mut();
        vertices.clear();
        vertices.extend(corners.clone().map(|(position, _)| Vertex { position, normal: Vec3::Y, uv: Vec2::ZERO }));
        let colors = self.colors.to_mut();
        colors.clear();
        colors.extend(corners.map(|(_, color)| color));
        let meshlets = self.rewritten_meshlets.get_or_insert_default();
        meshlets.set_strokes(topology, vertices);
        self.bounds = meshlets.list.iter().map(|meshlet| meshlet.hull.bounds).fold(Bounds::EMPTY, Bounds::union);
        self.topology = topology;
        self.id = Id::next();
    }
}
