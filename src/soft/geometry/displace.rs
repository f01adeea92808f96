//! Runs `Displace` on a meshlet's vertices.

use fearless_simd::prelude::*;
use glam::Vec3;

use crate::frame::resources::DrawResources;
use crate::frame::signature::DISPLACE_FAULT;
use crate::frame::vertices::VertexBatch;
use crate::lanes::{Program, Row};
use crate::model::Bounds;
use crate::model::meshlet::{GROUP, PositionGroup};
use crate::soft::Error;
use crate::soft::error::Place;

/// Where `Displace` has taken a batch of vertices.
pub(crate) struct Displaced<'a> {
    rows: &'a [Row],
    program: &'a Program,
    group_count: usize,
    has_normals: bool,
}

impl<'a> Displaced<'a> {
    /// Runs a filled batch. `number` gives each lane's vertex in the mesh, for the message of a fault.
    #[inline(always)]
    pub fn new<S: Simd>(
        simd: S,
        batch: &'a mut VertexBatch,
        resources: &DrawResources<'_>,
        program: &'a Program,
        number: impl Fn(usize) -> u32,
    ) -> Result<Self, Error> {
        let surface = resources.surface;
        let count = batch.len();
        let rows = batch.run(simd, program, resources).map_err(|fault| {
            let place = Place::Vertex(number(fault.lane));
            Error::in_hook(surface, fault, place)
        })?;
        if surface.shader.programs.displace_has_faults {
            let codes = &rows[program.output_row(DISPLACE_FAULT)].0[..count];
            if let Some(lane) = codes.iter().position(|&code| code != 0) {
                return Err(Error::raised(surface, codes[lane], Place::Vertex(number(lane))));
            }
        }
        Ok(Self {
            rows,
            program,
            group_count: count.div_ceil(GROUP),
            has_normals: surface.shader.programs.displaces_normals,
        })
    }

    #[inline(always)]
    pub fn positions(&self) -> impl Iterator<Item = PositionGroup> {
        self.groups(0, self.group_count)
    }

    /// None unless `Displace` bends them.
    #[inline(always)]
    pub fn normals(&self) -> impl Iterator<Item = PositionGroup> {
        if self.has_normals { self.groups(3, self.group_count) } else { self.groups(0, 0) }
    }

    #[inline(always)]
    fn groups(&self, first_result: usize, count: usize) -> impl Iterator<Item = PositionGroup> {
        let lanes =
            |axis| bytemuck::cast_slice::<_, [f32; GROUP]>(&self.rows[self.program.output_row(first_result + axis)].0);
        let x = lanes(0);
        let y = lanes(1);
        let z = lanes(2);
        (0..count).map(move |group| [x[group], y[group], z[group]])
    }
}

/// The box around the first `count` positions, but for coordinates that are not finite. Spare lanes of the last group
/// are overwritten with a real position.
#[inline(always)]
pub(crate) fn finite_bounds(groups: &mut [PositionGroup], count: usize) -> Bounds {
    let groups = &mut groups[..count.div_ceil(GROUP)];
    for lanes in groups.last_mut().into_iter().flatten() {
        let first = lanes[0];
        lanes[(count - 1) % GROUP + 1..].fill(first);
    }
    let mut min = [[f32::MAX; GROUP]; 3];
    let mut max = [[f32::MIN; GROUP]; 3];
    for group in &*groups {
        let extremes = min.as_flattened_mut().iter_mut().zip(max.as_flattened_mut());
        for ((min, max), &value) in extremes.zip(group.as_flattened()) {
            *min = if value < *min && value >= f32::MIN { value } else { *min };
            *max = if value > *max && value <= f32::MAX { value } else { *max };
        }
    }
    let corner = |lanes: PositionGroup, pick: fn(f32, f32) -> f32| {
        Vec3::from(lanes.map(|axis| axis.into_iter().fold(axis[0], pick)))
    };
    Bounds { min: corner(min, f32::min), max: corner(max, f32::max) }
}
