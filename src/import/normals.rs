//! Makes normals for the corners that have none.

use glam::{DVec3, Vec3};

use super::polygons;
use crate::hints;
use crate::memo::QuickMap;
use crate::model::weld::Weld;
use crate::model::{Mesh, MeshError, Vertex};

/// Which faces share a normal where they meet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Smoothing {
    /// The file does not say, so faces do unless they meet at a crease.
    #[default]
    ByAngle,
    Flat,
    Group(u32),
}

/// The cosine of the angle between two faces, about 50 degrees, past which their edge is a crease.
const CREASE: f64 = 0.64;
/// How many patches at one point are searched, which keeps the time linear for any file.
const MOST_PATCHES: usize = 64;
const NONE: u32 = u32::MAX;

/// The faces that share one normal at one point.
struct Patch {
    smoothing: Smoothing,
    /// Weighted by area.
    sum: DVec3,
    /// The previous patch at the same point.
    previous: u32,
}

/// A mesh of triangles with the normals that a file which has none would get: smooth, but for its creases.
pub(crate) fn with_normals_by_angle(mesh: &Mesh) -> Result<Mesh, MeshError> {
    let mut vertices = Vec::from_iter(mesh.vertices().iter().map(|&vertex| Vertex { normal: Vec3::ZERO, ..vertex }));
    let mut triangles = mesh.triangles().to_vec();
    let mut maker = NormalMaker::new(&vertices, 3 * triangles.len());
    for (number, triangle) in triangles.iter().enumerate() {
        maker.add_face(&vertices, 3 * number, triangle, Smoothing::ByAngle);
    }
    let originals = maker.apply(&mut vertices, triangles.as_flattened_mut());
    let copied_colors = originals.iter().filter_map(|&original| mesh.colors().get(original as usize));
    Mesh::new(vertices, mesh.colors().iter().chain(copied_colors).copied().collect(), triangles)
}

/// Gathers faces, and then gives each of their corners the mean normal of its patch.
pub(super) struct NormalMaker {
    /// The copies of a vertex along a uv seam share a point, so that the seam does not show.
    point_of_vertex: Vec<u32>,
    latest_patch_at_point: Vec<u32>,
    patches: Vec<Patch>,
    /// `NONE` if it has a normal already.
    patch_of_corner: Vec<u32>,
}

impl NormalMaker {
    pub fn new(vertices: &[Vertex], corner_count: usize) -> Self {
        // Adding zero turns -0 into 0.
        let points = Weld::new(vertices.len(), |index| vertices[index].position + 0.0);
        let mut patch_of_corner = hints::zeroed_on_large_pages(corner_count);
        patch_of_corner.fill(NONE);
        Self {
            point_of_vertex: points.groups,
            latest_patch_at_point: vec![NONE; points.firsts.len()],
            patches: Vec::with_capacity(points.firsts.len()),
            patch_of_corner,
        }
    }

    /// Takes in the face whose corners start at place `first`. A vertex lacks a normal if that is zero.
    pub fn add_face(&mut self, vertices: &[Vertex], first: usize, face: &[u32], smoothing: Smoothing) {
        let lacks_normal = |index: u32| vertices[index as usize].normal == Vec3::ZERO;
        if !face.iter().any(|&index| lacks_normal(index)) {
            return;
        }
        let normal = polygons::area_normal(vertices, face);
        let flat = (smoothing == Smoothing::Flat).then(|| self.new_patch(smoothing, NONE));
        for (place, &index) in (first..).zip(face).filter(|&(_, &index)| lacks_normal(index)) {
            let patch = flat.unwrap_or_else(|| {
                let point = self.point_of_vertex[index as usize] as usize;
                self.patch_at(point, smoothing, normal)
            });
            self.patches[patch as usize].sum += normal;
            self.patch_of_corner[place] = patch;
        }
    }

    /// Sets the normals. A vertex that needs several is copied, and the original of each copy is returned.
    pub fn apply(self, vertices: &mut Vec<Vertex>, corners: &mut [u32]) -> Vec<u32> {
        let mut owners = vec![NONE; vertices.len()];
        let mut copies = QuickMap::default();
        let mut originals = Vec::new();
        for (place, patch) in self.patch_of_corner.into_iter().enumerate().filter(|&(_, patch)| patch != NONE) {
            let index = corners[place];
            let normal = || self.patches[patch as usize].sum.normalize_or(DVec3::Y).as_vec3();
            if owners[index as usize] == NONE {
                owners[index as usize] = patch;
                vertices[index as usize].normal = normal();
            } else if owners[index as usize] != patch {
                corners[place] = *copies.entry((index, patch)).or_insert_with(|| {
                    originals.push(index);
                    vertices.push(Vertex { normal: normal(), ..vertices[index as usize] });
                    vertices.len() as u32 - 1
                });
            }
        }
        originals
    }

    fn patch_at(&mut self, point: usize, smoothing: Smoothing, normal: DVec3) -> u32 {
        // Patches of one group stay apart too if they face away from each other, as the sides of a leaf do.
        let least = if smoothing == Smoothing::ByAngle { CREASE } else { -0.99 };
        let mut index = self.latest_patch_at_point[point];
        for _ in 0..MOST_PATCHES {
            let Some(patch) = self.patches.get(index as usize) else { break };
            let lengths = (patch.sum.length_squared() * normal.length_squared()).sqrt();
            if patch.smoothing == smoothing && patch.sum.dot(normal) >= least * lengths {
                return index;
            }
            index = patch.previous;
        }
        self.latest_patch_at_point[point] = self.new_patch(smoothing, self.latest_patch_at_point[point]);
        self.latest_patch_at_point[point]
    }

    fn new_patch(&mut self, smoothing: Smoothing, previous: u32) -> u32 {
        self.patches.push(Patch { smoothing, sum: DVec3::ZERO, previous });
        self.patches.len() as u32 - 1
    }
}
