//! Finds what a ray meets among a frame's objects.

mod holes;

use alloc::vec::Vec;
use core::cell::RefCell;

use fearless_simd::{Level, dispatch};
use glam::{Affine3, Vec2, Vec3};
use holes::{Sight, Spot};

use super::resources::DrawResources;
use super::vertices::VertexBatch;
use super::{Draw, Frame, Object, PhaseKind, Role};
use crate::lanes::{BATCH, Program};
use crate::model::meshlet::{Grouping, Meshlets};
use crate::model::{Bounds, StrokeSize, Topology};

/// More than rounding changes a distance by, as a share of it.
const LAYER_MARGIN: f32 = 1e-5;

/// Where a ray meets an object.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The object's `id`.
    pub id: u32,
    /// Which of the copies that were added together, from 0.
    pub instance: usize,
    /// The index of its model's node, as an [`Actor`](crate::app::Actor) numbers them; `None` for a mesh with no
    /// nodes, and in a scene.
    pub node: Option<usize>,
    /// The index in its mesh of the triangle, the line or the point. Points, and the lines of a polyline, are stored
    /// in an order of their own, so tell those by `position`.
    pub triangle: usize,
    /// The point in the world.
    pub position: Vec3,
    /// The triangle's unit normal, on the ray's side.
    pub normal: Vec3,
    /// How far along the ray the point is.
    pub distance: f32,
}

impl Frame {
    /// The object that shows at a place in the finished frame's picture, in pixels from its top left.
    pub fn pick(&self, place: Vec2) -> Option<Hit> {
        let camera = &self.seen_from;
        let sight = Sight::new(place, |place| camera.ray(place, self.settings.size));
        let ray = &sight.rays[0];
        let slant = ray.direction.dot((camera.target - camera.position).normalize_or(Vec3::NEG_Z));
        let reach = [camera.near.unwrap_or(0.0), camera.far.unwrap_or(f32::INFINITY)].map(|plane| plane / slant);
        // Objects that follow 2D content are drawn over the earlier ones, however far they are.
        let mut groups = self.phases.chunk_by(|_, next| !next.clears_depth).rev();
        groups.find_map(|phases| {
            let phases = phases.iter().filter(|phase| phase.kind != PhaseKind::Overlay);
            self.nearest(phases.flat_map(|phase| &self.draws[phase.draws.clone()]), &sight, reach)
        })
    }

    /// Back faces count only if they are drawn, and holes never. Transparency is not looked at.
    fn nearest<'a>(&self, draws: impl Iterator<Item = &'a Draw>, sight: &Sight, mut reach: [f32; 2]) -> Option<Hit> {
        let ray = &sight.rays[0];
        let mut found = None;
        let mut layer = 0;
        let mut positions = Vec::new();
        for draw in draws.filter(|draw| draw.role == Role::Object && draw.object != Object::UNPICKABLE) {
            let is_double_sided = draw.surface.material.double_sided;
            // In one plane, the lower layer wins.
            if found.is_some() && core::mem::replace(&mut layer, draw.layer) != layer {
                reach[1] *= 1.0 - LAYER_MARGIN;
            }
            for instance in draw.instances.clone() {
                let transform = &self.transforms[instance as usize];
                if draw.mesh.topology() != Topology::Triangles {
                    if let Some((number, distance)) = self.meet_strokes(draw, instance, &mut positions, sight, reach) {
                        (reach[1], layer) = (distance, draw.layer);
                        found = Some((draw, instance, number, [Vec3::ZERO; 3], distance));
                    }
                    continue;
                }
                let local = ray.moved(&transform.inverse());
                // An object that is scaled flat has no space of its own to take the ray into.
                let is_flat = !local.direction.is_finite();
                if !is_flat && draw.bounds.is_some_and(|bounds| !local.enters(bounds, reach[1])) {
                    continue;
                }
                let mut nearest_here = None;
                let meet = |triangle: usize, corners: [Vec3; 3]| {
                    let distance = match is_flat {
                        true => ray.meets(corners.map(|corner| transform.transform_point3(corner)), is_double_sided),
                        false => local.meets(corners, is_double_sided),
                    };
                    // Triangles come in any order, and a tie goes to the mesh's first.
                    if let Some(distance) = distance.filter(|&distance| distance >= reach[0] && distance < reach[1])
                        && nearest_here.is_none_or(|(nearest, _)| (distance, triangle) < nearest)
                        && !self.is_hole(draw, &Spot::on_triangle(draw, instance, triangle), sight)
                    {
                        nearest_here = Some(((distance, triangle), corners));
                    }
                };
                let may_meet = |bounds| is_flat || local.enters(bounds, reach[1]);
                self.for_triangles(draw, transform, &mut positions, may_meet, meet);
                if let Some(((distance, triangle), corners)) = nearest_here {
                    reach[1] = distance;
                    layer = draw.layer;
                    found = Some((draw, instance, triangle, corners, distance));
                }
            }
        }
        let (draw, instance, triangle, [a, b, c], distance) = found?;
        let matrix = self.transforms[instance as usize].matrix3;
        let normal = (matrix * (b - a)).normalize_or_zero().cross(matrix * (c - a)).normalize_or(-ray.direction);
        // A blended object's copies have been split into a draw each.
        let first = self.draws.iter().filter(|other| other.number == draw.number).map(|own| own.instances.start).min();
        Some(Hit {
            id: draw.object,
            instance: (instance - first?) as usize,
            node: draw.node(),
            triangle,
            position: ray.origin + ray.direction * distance + self.origin(),
            normal: if normal.dot(ray.direction) > 0.0 { -normal } else { normal },
            distance,
        })
    }

    /// The nearest line or point of one copy that a ray passes within half its width of, and how far along the ray.
    fn meet_strokes(
        &self,
        draw: &Draw,
        copy: u32,
        moved: &mut Vec<Vec3>,
        sight: &Sight,
        reach: [f32; 2],
    ) -> Option<(usize, f32)> {
        let transform = &self.transforms[copy as usize];
        let ray = &sight.rays[0];
        let mesh = &draw.mesh;
        let corner_count = draw.mesh.topology().corner_count();
        moved.clear();
        draw.surface
            .shader
            .programs
            .displace
            .iter()
            .for_each(|displace| self.displace(draw, displace, transform, moved));
        let place =
            |at: usize| transform.transform_point3(moved.get(at).copied().unwrap_or(mesh.vertices()[at].position));
        let (pixels, in_world) = draw.surface.material.stroke.parts();
        let focal_length = self.camera.focal_length();
        let w_row = self.camera.clip_from_world.row(3);
        let is_near = |bounds: Bounds| {
            let bounds = bounds.transformed(transform);
            let radius = bounds.half_size().length();
            let pixel =
                (w_row.dot(bounds.centre().extend(1.0)).abs() + radius * w_row.truncate().length()) / focal_length;
            let aside = (bounds.centre() - ray.origin).reject_from_normalized(ray.direction);
            aside.length() <= radius + (pixels + 1.0) * pixel + in_world
        };
        // A large cloud has few meshlets near the ray.
        let grouping = Grouping::of(&draw.surface.material);
        let meshlets = (moved.is_empty() && mesh.has_meshlets(grouping)).then(|| &mesh.meshlets(grouping).list);
        let near = meshlets.into_iter().flatten().filter(|meshlet| is_near(meshlet.hull.bounds));
        let runs = near.map(|meshlet| meshlet.triangles.start as usize..meshlet.triangles.end as usize);
        let hits = runs.chain(meshlets.is_none().then(|| 0..mesh.primitive_count())).flatten().filter_map(|number| {
            let [from, to] = [0, corner_count - 1].map(|end| place(number * corner_count + end) - ray.origin);
            let [start, end] = [from, to].map(|end| end.reject_from_normalized(ray.direction));
            let share = (start.dot(start - end) / start.distance_squared(end).max(f32::MIN_POSITIVE)).clamp(0.0, 1.0);
            let closest = from.lerp(to, share);
            let pixel = w_row.dot((closest + ray.origin).extend(1.0)) / focal_length;
            let width = (pixels + in_world / pixel).clamp(1.0, StrokeSize::MOST_PIXELS) * pixel;
            // It is drawn nearer by its width.
            let distance = closest.dot(ray.direction) - width;
            let is_met = start.lerp(end, share).length() <= width / 2.0 && (reach[0]..reach[1]).contains(&distance);
            (is_met && !self.is_hole(draw, &Spot::on_stroke(draw, copy, number, share), sight))
                .then_some((number, distance))
        });
        hits.min_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// Gives `take` the triangles of one copy as it is drawn, in object space. It may leave out those in a box that
    /// `is_wanted` turns down.
    fn for_triangles(
        &self,
        draw: &Draw,
        transform: &Affine3,
        positions: &mut Vec<Vec3>,
        is_wanted: impl Fn(Bounds) -> bool,
        mut take: impl FnMut(usize, [Vec3; 3]),
    ) {
        let mesh = &draw.mesh;
        let grouping = Grouping::of(&draw.surface.material);
        let triangles = mesh.triangles();
        let vertices = mesh.vertices();
        let mut take_stored = |number: usize| take(number, triangles[number].map(|at| vertices[at as usize].position));
        if let Some(displace) = &draw.surface.shader.programs.displace {
            positions.clear();
            self.displace(draw, displace, transform, positions);
            (0..triangles.len()).for_each(|number| take(number, triangles[number].map(|at| positions[at as usize])));
        } else if mesh.has_meshlets(grouping) {
            let Meshlets { list, numbers, .. } = mesh.meshlets(grouping);
            let wanted = list.iter().filter(|meshlet| is_wanted(meshlet.hull.bounds));
            wanted
                .flat_map(|meshlet| meshlet.triangles.clone())
                .for_each(|at| take_stored(numbers[at as usize] as usize));
        } else {
            // Only a GPU has drawn it, and making meshlets takes far longer than this.
            (0..triangles.len()).for_each(take_stored);
        }
    }

    fn displace(&self, draw: &Draw, displace: &Program, transform: &Affine3, positions: &mut Vec<Vec3>) {
        let scratch = RefCell::default();
        let mut batch = VertexBatch::default();
        let copy = self.transforms.element_offset(transform).map_or(draw.instances.start, |index| index as u32);
        let instance = draw.numbered_instance(&self.transforms, copy);
        let resources = DrawResources::new(self, &draw.surface, Level::baseline(), &scratch);
        batch.prepare(displace, &resources);
        for (first, vertices) in (0..).step_by(BATCH).zip(draw.mesh.vertices().chunks(BATCH)) {
            let number = |lane| first + lane as u32;
            batch.push(displace, &draw.mesh, vertices.len(), number, &instance);
            // The back end reports a fault when it meets it itself.
            let rows = dispatch!(resources.level, simd => batch.run(simd, displace, &resources)).ok();
            let moved = |lane: usize| {
                let coordinate = |axis| rows.map(|rows| f32::from_bits(rows[displace.output_row(axis)].0[lane]));
                Vec3::from([0, 1, 2].map(|axis| coordinate(axis).unwrap_or(f32::NAN)))
            };
            positions.extend((0..vertices.len()).map(moved));
        }
    }
}
