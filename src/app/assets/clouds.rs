//! Point clouds and polylines that are kept, and updated in part.

use std::sync::Arc;

use glam::{Vec3, Vec4};

use super::chunks::Chunks;
use super::{MeshId, StoredMesh};
use crate::app::Engine;
use crate::app::checks::{are_finite, check_material};
use crate::import::Model;
use crate::model::{Material, Mesh, Shading, StrokeSize, Topology};
use crate::{Error, Result};

impl Engine {
    /// Adds a mesh with a square at each position, for [`Engine::update_vertices`] to change. `colors` is empty for
    /// white, or has one for each. Its own material is unlit.
    ///
    /// ```
    /// # use twinlight::prelude::*;
    /// # let mut engine = Engine::new(Config::default());
    /// let cloud = engine.add_cloud(&[Vec3::ZERO, Vec3::X], &[], StrokeSize::Pixels(2.0))?;
    /// engine.update_vertices(cloud, 1, &[Vec3::Y, Vec3::Z], &[])?;
    /// assert_eq!(engine.mesh_bounds(cloud)?.max, vec3(0.0, 1.0, 1.0));
    /// # Ok::<(), Error>(())
    /// ```
    pub fn add_cloud(&mut self, positions: &[Vec3], colors: &[Vec4], size: StrokeSize) -> Result<MeshId> {
        self.add_chunks(Topology::Points, positions, colors, size)
    }

    /// The same with a line from each position to the next. Its joins and its ends are round.
    pub fn add_polyline(&mut self, positions: &[Vec3], colors: &[Vec4], width: StrokeSize) -> Result<MeshId> {
        self.add_chunks(Topology::Lines, positions, colors, width)
    }

    /// Replaces the vertices of a cloud or a polyline from this one on, and adds those that lie past its end. An empty
    /// slice leaves the positions or the colours as they are. The cost follows the count, and not the mesh's size.
    pub fn update_vertices(&mut self, mesh: MeshId, first: usize, positions: &[Vec3], colors: &[Vec4]) -> Result {
        self.assets.meshes.get_mut(mesh)?.change_chunks(|chunks| update(chunks, first, positions, colors))
    }

    /// Drops all but the first so many vertices of a cloud or a polyline.
    pub fn truncate_vertices(&mut self, mesh: MeshId, count: usize) -> Result {
        self.assets.meshes.get_mut(mesh)?.change_chunks(|chunks| {
            if count < chunks.positions.len() {
                chunks.positions.truncate(count);
                chunks.colors.truncate(count);
                chunks.refresh(count..count + 1);
            }
            Ok(())
        })
    }

    fn add_chunks(
        &mut self,
        topology: Topology,
        positions: &[Vec3],
        colors: &[Vec4],
        stroke: StrokeSize,
    ) -> Result<MeshId> {
        let material = Material { shading: Shading::Unlit, stroke, ..Material::default() };
        check_material(&material)?;
        // Surfaces are compiled for this, and drawn on the chunks.
        let mut sample = Mesh::empty();
        sample.rewrite(topology, [(Vec3::ZERO, Vec4::ONE); 2].into_iter());
        let mut stored = StoredMesh::from(Model::from_mesh(Mesh::empty()));
        stored.parts = vec![(Arc::new(sample), material)];
        stored.topology = topology;
        stored.chunks = Some(Box::new(Chunks::new(topology)));
        stored.change_chunks(|chunks| update(chunks, 0, positions, colors))?;
        Ok(self.assets.meshes.add(stored))
    }
}

impl StoredMesh {
    fn change_chunks(&mut self, change: impl FnOnce(&mut Chunks) -> Result) -> Result {
        let cause = "only a mesh from `add_cloud` or `add_polyline` can be changed in part";
        let chunks = self.chunks.as_mut().ok_or_else(|| Error::Argument(cause.to_owned()))?;
        change(chunks)?;
        self.bounds = chunks.bounds();
        Ok(())
    }
}

/// A material whose `stroke` is the default leaves a cloud or a polyline its own.
pub(super) fn sized(given: Material, own: &Material) -> Material {
    Material { stroke: if given.stroke == StrokeSize::default() { own.stroke } else { given.stroke }, ..given }
}

/// After an error nothing has changed.
fn update(chunks: &mut Chunks, first: usize, positions: &[Vec3], colors: &[Vec4]) -> Result {
    let count = chunks.positions.len();
    let end = first.saturating_add(positions.len().max(colors.len()));
    let refuse = |cause: String| Err(Error::Argument(cause));
    if !positions.is_empty() && !colors.is_empty() && positions.len() != colors.len() {
        return refuse(format!("there are {} positions but {} colors", positions.len(), colors.len()));
    } else if first > count || positions.is_empty() && end > count {
        return refuse(format!("vertices {first} to {end} would leave some without a position: the mesh has {count}"));
    } else if !are_finite(positions) || !are_finite(colors) {
        let wrong =
            positions.iter().position(|own| !own.is_finite()).or(colors.iter().position(|own| !own.is_finite()));
        return refuse(format!("vertex {} needs a finite position and colour", first + wrong.unwrap_or(0)));
    }
    chunks.positions.resize(count.max(end), Vec3::ZERO);
    chunks.colors.resize(count.max(end), Vec4::ONE);
    chunks.positions[first..][..positions.len()].copy_from_slice(positions);
    chunks.colors[first..][..colors.len()].copy_from_slice(colors);
    if first < end {
        chunks.refresh(first..end);
    }
    Ok(())
}
