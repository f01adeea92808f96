//! What a frame needs to be drawn in strips, and how a budget is shared out.

use super::fixed::is_fixed;
use super::general::General;
use super::pipeline::Vertices;
use super::queue::Entry;
use super::worker::StripWorker;
use crate::frame::resources::Snapshot;
use crate::frame::{Frame, ImageId, Lighting};
use crate::lanes::Room;
use crate::model::packed::Layout;
use crate::model::{Encoding, TexelFormat};
use crate::sample::ShadowLayer;
use crate::soft::pass::{grouping, shadow_sizes};

const USUAL_ROWS: u32 = 32;
const FEWEST_ENTRIES: usize = 16;

/// All of a frame that decides how much memory drawing it takes.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Needs {
    pub size: [u32; 2],
    piece_count: usize,
    /// The side of each shadow map, and then zeros.
    shadow_sizes: [u16; 6 * Lighting::MAX_SHADOWS],
    /// What the picture's bytes mean, if a post hook reads them.
    post: Option<Encoding>,
    /// For the vertex programs and for the pixel programs, if any must run.
    pub(super) machines: Option<[Room; 2]>,
}

/// How large the parts that can shrink are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Plan {
    pub cores: usize,
    /// Of a strip.
    pub rows: usize,
    /// Of the list of pieces.
    pub(super) entries: usize,
}

impl Needs {
    pub fn of(frame: &Frame) -> Self {
        let mut sizes = shadow_sizes(frame);
        let mut needs = Self {
            size: frame.settings.size,
            piece_count: 0,
            shadow_sizes: core::array::from_fn(|_| sizes.next().unwrap_or(0) as u16),
            post: frame.images[ImageId::PICTURE].feeds_back.then(|| frame.settings.encoding()),
            machines: None,
        };
        for draw in frame.draws.iter() {
            let pieces = draw.mesh.compact(grouping(draw)).meshlets.len().saturating_mul(draw.instances.len());
            needs.piece_count = needs.piece_count.saturating_add(pieces);
            let programs = &draw.surface.shader.programs;
            let stages = [&programs.color].into_iter().chain(&programs.coverage).filter(|_| !is_fixed(&draw.surface));
            let rooms = stages.map(|stages| [stages.vertex.room(), stages.pixel.room()]);
            for [vertex, pixel] in
                rooms.chain(programs.displace.iter().map(|displace| [displace.room(), Room::default()]))
            {
                let most = needs.machines.get_or_insert_default();
                *most = [most[0].union(vertex), most[1].union(pixel)];
            }
        }
        needs
    }

    /// Strips of `rows`, and a list that holds every piece.
    pub fn full_plan(&self, cores: usize, rows: Option<u32>) -> Plan {
        let rows = rows.unwrap_or(USUAL_ROWS).clamp(1, self.size[1]) as usize;
        Plan { cores, rows, entries: self.piece_count.max(FEWEST_ENTRIES) }
    }

    /// The fastest plan whose `cost` is within a budget; or else the least cost that there is.
    pub fn plan_within(&self, full: Plan, budget: usize, cost: impl Fn(Plan) -> usize) -> Result<Plan, usize> {
        let least = Plan { rows: 1, entries: FEWEST_ENTRIES, ..full };
        let spare = budget.checked_sub(cost(least)).ok_or(cost(least))?;
        let entries_in = |bytes: usize| (bytes / full.cores / size_of::<Entry>() + FEWEST_ENTRIES).min(full.entries);
        // The list gets up to half, then the strips what they can use, and then the list the rest.
        let plans = (1..=full.rows).rev().map(|rows| Plan { rows, entries: entries_in(spare / 2), ..full });
        let rows = plans.into_iter().find(|&plan| cost(plan) <= budget).map_or(1, |plan| plan.rows);
        Ok(Plan { rows, entries: entries_in(budget - cost(Plan { rows, ..least })), ..full })
    }

    /// The bytes that [`Strips`](super::Strips) holds on the heap.
    pub fn heap_size(&self, plan: Plan) -> usize {
        let machines = |[vertex, pixel]: [Room; 2]| size_of::<General>() + vertex.heap_size() + pixel.heap_size();
        let worker = size_of::<StripWorker>()
            + size_of::<Vertices>()
            + self.machines.map_or(0, machines)
            + plan.rows * self.size[0] as usize * size_of::<i32>()
            + plan.entries * size_of::<Entry>();
        let shadow_map = |size: u32| size as usize * self.shadow_pitch() * size_of::<u32>() + size_of::<ShadowLayer>();
        let row = self.size[0] as usize * size_of::<u32>();
        let post = |layout: Layout| size_of::<Snapshot>() + layout.byte_count().unwrap_or(0) + row;
        plan.cores * worker + self.shadow_sizes().map(shadow_map).sum::<usize>() + self.post_layout().map_or(0, post)
    }

    /// How many pixels a display with no framebuffer is given at a time.
    pub fn band_length(&self, plan: Plan) -> usize {
        let [width, height] = self.size.map(|side| side as usize);
        width * if self.post.is_some() { height } else { height.min(plan.rows * plan.cores) }
    }

    /// Whether some surface is drawn or displaced by its programs.
    pub fn runs_programs(&self) -> bool {
        self.machines.is_some()
    }

    pub(super) fn shadow_sizes(&self) -> impl Iterator<Item = u32> + Clone {
        self.shadow_sizes.iter().take_while(|&&size| size > 0).map(|&size| size.into())
    }

    pub(super) fn shadow_pitch(&self) -> usize {
        self.shadow_sizes().max().unwrap_or(0) as usize
    }

    pub(super) fn post_layout(&self) -> Option<Layout> {
        let size = self.size;
        let format = TexelFormat::Rgba8888;
        self.post.map(|encoding| Layout { size, level_count: 1, format, encoding, is_opaque: false })
    }
}
