//! Meshes from slices, shapes and files.

use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use glam::{Affine3, Vec2, Vec3, Vec4};

use super::actor::Figure;
use super::chunks::Chunks;
use super::{CompiledParts, MaterialId, MeshId, Pieces};
use crate::app::checks::are_finite;
use crate::app::{Engine, Primitive};
use crate::import::{Images, Model, with_normals_by_angle};
use crate::memo::QuickMap;
use crate::model::{Bounds, Material, Mesh, Topology, Vertex};
use crate::world::rig::Rig;
use crate::{Error, Result};

/// As a share of a mesh's size. Meshlets whose vertices have moved farther may be too spread out to draw quickly.
const FARTHEST_POSE: f32 = 0.05;

/// A mesh as slices. Each of `normals`, `uvs` and `colors` is empty, or as long as `positions`.
#[derive(Clone, Copy, Debug, Default)]
pub struct MeshData<'a> {
    /// In object space.
    pub positions: &'a [Vec3],
    /// Without them, each vertex gets the mean of its triangles', and the own material of lines or points is unlit.
    pub normals: &'a [Vec3],
    /// (0, 0) is an image's top left.
    pub uvs: &'a [Vec2],
    /// They multiply the material's colour.
    pub colors: &'a [Vec4],
    /// Indices of vertices. Front faces wind counter-clockwise.
    pub triangles: &'a [[u32; 3]],
}

pub(in crate::app) struct StoredMesh {
    pub(super) parts: Vec<(Arc<Mesh>, Material)>,
    pub(super) nodes: Nodes,
    /// By material, library and parts.
    pub(super) compiled: QuickMap<(Option<MaterialId>, usize, Range<usize>), CompiledParts>,
    pub(super) bounds: Bounds,
    /// The mesh from slices that its one part is, or is a pose of.
    rest: Option<Arc<Mesh>>,
    /// What slices make when they update it.
    pub(super) topology: Topology,
    /// Present for a cloud or a polyline. They are drawn in place of its one part.
    pub(super) chunks: Option<Box<Chunks>>,
}

/// Where a mesh's parts are drawn. Each of the two is made when it is first needed.
#[derive(Default)]
pub(in crate::app) struct Nodes {
    /// Whether some part may not be where its vertices say. If so, the figure is there from the start.
    move_parts: bool,
    figure: OnceLock<Figure>,
    rest_pieces: OnceLock<Pieces>,
}

impl Engine {
    /// Copies a mesh in. Its own material is white.
    pub fn add_mesh(&mut self, data: &MeshData<'_>) -> Result<MeshId> {
        Ok(self.assets.meshes.add(data.stored(Topology::Triangles, None)?))
    }

    /// Copies in a mesh with a point at each position, and no `triangles`. It stores them in an order of its own.
    pub fn add_points(&mut self, data: &MeshData<'_>) -> Result<MeshId> {
        Ok(self.assets.meshes.add(data.stored(Topology::Points, None)?))
    }

    /// Copies in a mesh with a line between each two positions, and no `triangles`.
    pub fn add_lines(&mut self, data: &MeshData<'_>) -> Result<MeshId> {
        Ok(self.assets.meshes.add(data.stored(Topology::Lines, None)?))
    }

    /// Adds one of the built-in shapes. Its own material is white.
    pub fn add_primitive(&mut self, primitive: Primitive) -> Result<MeshId> {
        Ok(self.assets.meshes.add(Model::from_mesh(primitive.mesh()?).into()))
    }

    /// Reads a glTF, OBJ, STL or PLY model as one mesh with its own materials. It is drawn in its rest pose, and an
    /// [`Engine::actor`] poses it.
    pub fn load_mesh(&mut self, path: impl AsRef<Path>) -> Result<MeshId> {
        let model = Model::load_sharing(path.as_ref(), None, &Images::new(self.assets.encoding))?;
        Ok(self.assets.meshes.add(model.into()))
    }

    /// The same for a model that has been loaded or built, perhaps on another thread. It shares the model's meshes and
    /// textures, so it takes next to no time, unless it must call [`Model::with_linear_colors`].
    pub fn add_model(&mut self, model: Model) -> Result<MeshId> {
        Ok(self.assets.meshes.add(model.with_linear_colors(self.config.linear)?.into()))
    }

    /// Gives a handle other vertices and triangles. Points and lines stay so. After an error it keeps the old ones.
    ///
    /// It is quickest if the triangles and colours stay the same, and the vertices move only a little each time.
    pub fn update_mesh(&mut self, mesh: MeshId, data: &MeshData<'_>) -> Result {
        let stored = self.assets.meshes.get_mut(mesh)?;
        *stored = data.stored(stored.topology, stored.rest.as_ref())?;
        self.assets.has_changed = true;
        Ok(())
    }

    /// Frees a mesh, and makes its handle stale.
    pub fn remove_mesh(&mut self, mesh: MeshId) -> Result {
        self.assets.has_changed = true;
        self.assets.meshes.remove(mesh).map(drop)
    }

    /// The box around a mesh, in its own space.
    pub fn mesh_bounds(&self, mesh: MeshId) -> Result<Bounds> {
        Ok(self.assets.meshes.get(mesh)?.bounds)
    }
}

impl From<Model> for StoredMesh {
    fn from(model: Model) -> Self {
        let origin = model.origin().as_vec3();
        let move_parts = model.rig().is_some() || origin != Vec3::ZERO;
        let figure = move_parts.then(|| figure(model.parts(), model.rig(), origin));
        Self {
            parts: model.parts().to_vec(),
            nodes: Nodes { move_parts, figure: figure.map(OnceLock::from).unwrap_or_default(), ..Nodes::default() },
            compiled: QuickMap::default(),
            bounds: model.bounds().transformed(&Affine3::from_translation(origin)),
            rest: None,
            topology: Topology::Triangles,
            chunks: None,
        }
    }
}

impl StoredMesh {
    pub(super) fn figure(&self) -> &Figure {
        self.nodes.figure.get_or_init(|| figure(&self.parts, None, Vec3::ZERO))
    }
}

impl Nodes {
    #[inline]
    pub(super) fn rest_pieces(&self) -> Option<&Pieces> {
        let figure = self.move_parts.then(|| self.figure.get())??;
        Some(self.rest_pieces.get_or_init(|| figure.rest_pieces()))
    }
}

fn figure(parts: &[(Arc<Mesh>, Material)], rig: Option<&Arc<Rig>>, origin: Vec3) -> Figure {
    let rig = rig.map_or_else(|| Arc::new(Rig::of_parts(parts)), Arc::clone);
    Figure::new(rig, parts.iter().map(|(mesh, _)| Arc::clone(mesh)).collect(), origin)
}

impl MeshData<'_> {
    /// A pose of `rest` keeps its meshlets, which take much longer to make than to draw.
    fn stored(self, topology: Topology, rest: Option<&Arc<Mesh>>) -> Result<StoredMesh> {
        let vertices = self.vertices(topology == Topology::Triangles)?;
        if topology != Topology::Triangles {
            return Ok(StoredMesh {
                topology,
                ..Model::from_strokes(topology, vertices, self.colors.to_vec())?.into()
            });
        }
        let rest = rest.filter(|rest| self.is_pose_of(rest));
        let model = Model::from_mesh(match rest {
            Some(rest) => rest.posed(|moved, _| moved.copy_from_slice(&vertices)),
            None => Mesh::new(vertices, self.colors.to_vec(), self.triangles.to_vec())?,
        });
        let rest = Arc::clone(rest.unwrap_or(&model.parts()[0].0));
        Ok(StoredMesh { rest: Some(rest), ..model.into() })
    }

    /// Of points, if it has no triangles. Normals that it lacks are made as a file's are, with sharp creases.
    pub(crate) fn model(self) -> Result<Model> {
        let model = self.plain_model()?;
        if self.triangles.is_empty() || !self.normals.is_empty() {
            return Ok(model);
        }
        Ok(Model::from_mesh(with_normals_by_angle(&model.parts()[0].0)?))
    }

    /// The same with each vertex's mean normal, so that triangles keep their own vertices.
    pub(super) fn plain_model(self) -> Result<Model> {
        let vertices = self.vertices(!self.triangles.is_empty())?;
        Ok(match self.triangles {
            [] => Model::from_strokes(Topology::Points, vertices, self.colors.to_vec())?,
            triangles => Model::from_mesh(Mesh::new(vertices, self.colors.to_vec(), triangles.to_vec())?),
        })
    }

    fn is_pose_of(&self, rest: &Mesh) -> bool {
        let reach = rest.bounds().half_size().max_element() * 2.0 * FARTHEST_POSE;
        let is_near =
            |(moved, vertex): (&Vec3, &Vertex)| moved.is_finite() && moved.abs_diff_eq(vertex.position, reach);
        self.positions.len() == rest.vertices().len()
            && self.triangles == rest.triangles()
            && self.colors == rest.colors()
            && self.positions.iter().zip(rest.vertices()).all(is_near)
    }

    fn vertices(&self, has_faces: bool) -> Result<Vec<Vertex>> {
        let count = self.positions.len();
        let lengths = [("normals", self.normals.len()), ("uvs", self.uvs.len()), ("colors", self.colors.len())];
        if let Some((name, length)) = lengths.iter().find(|(_, length)| ![0, count].contains(length)) {
            return Err(Error::Argument(format!("the mesh has {count} positions but {length} {name}")));
        }
        let finite =
            [("normals", are_finite(self.normals)), ("uvs", are_finite(self.uvs)), ("colors", are_finite(self.colors))];
        if let Some((name, _)) = finite.iter().find(|(_, is_finite)| !is_finite) {
            return Err(Error::Argument(format!("one of the mesh's {name} is not a finite number")));
        }
        if has_faces && self.triangles.is_empty() && count > 0 {
            return Err(Error::Argument(format!("the mesh has {count} positions but no triangles")));
        }
        if !has_faces && !self.triangles.is_empty() {
            return Err(Error::Argument("a mesh of points or lines has no `triangles`".into()));
        }
        let normals = if self.normals.is_empty() { &self.summed_normals() } else { self.normals };
        let vertex = |index: usize| Vertex {
            position: self.positions[index],
            normal: normals[index].normalize_or(if has_faces { Vec3::Y } else { Vec3::ZERO }),
            uv: self.uvs.get(index).copied().unwrap_or_default(),
        };
        Ok((0..count).map(vertex).collect())
    }

    /// Larger triangles count for more.
    fn summed_normals(&self) -> Vec<Vec3> {
        let mut sums = vec![Vec3::ZERO; self.positions.len()];
        for triangle in self.triangles {
            // `Mesh::new` reports an index that is out of range.
            if let [Some(&a), Some(&b), Some(&c)] = triangle.map(|index| self.positions.get(index as usize)) {
                triangle.iter().for_each(|&index| sums[index as usize] += (b - a).cross(c - a));
            }
        }
        sums
    }
}
