//! Finds triangles' edge and depth equations, eight at a time.
//!
//! Coverage is exact, and depth is a function of the triangle and the pixel alone, so neither depends on the tile.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8};
use fearless_simd_macros::simd;

use super::clip::clip;
use super::cull::{Corners, Outline, Rules, cull, lanes_below, load_corners, needs_clipping};
use super::lane_sets::widen;
use super::opened::Opened;
use super::piece::TriangleId;
use super::project::{Point, SUBPIXELS, load_points};
use crate::hints::align_stack;
use crate::model::cluster::{self, GROUP, MAX_TRIANGLES, MAX_VERTICES};

/// The bits of a depth slope that lie below one unit.
pub(super) const DEPTH_FRACTION_BITS: u32 = 14;
/// A triangle has three planes for its edges, one for its depth, and one for that fraction.
pub(super) const PLANES: usize = 5;
pub(super) const DEPTH: usize = 3;
pub(super) const DEPTH_FRACTION: usize = 4;
/// An empty depth buffer holds 0, which even a surface on the far plane must beat, however its depth is rounded.
pub(super) const DEPTH_LIFT: i32 = 8;
/// The most that depth changes from one pixel to the next.
pub(super) const STEEPEST: f32 = (1 << 29) as f32;
/// An edge function beyond this in the middle of a tile has one sign all over it, and one within it cannot overflow.
const SETTLED: f32 = (1 << 30) as f32;
/// A triangle of fewer subpixels across than this has an area and edge functions that fit 32 bits anywhere near it.
const SMALL: i32 = 1 << 15;

type Lanes = [i32; GROUP];

/// Up to eight triangles. Values are those at the centre of the top left pixel of each one's first block.
#[repr(C, align(32))]
#[derive(Default)]
pub(super) struct Setups {
    pub id: Lanes,
    pub first_block: Lanes,
    pub columns: Lanes,
    pub rows: Lanes,
    /// A sample is inside where no edge's plane is negative.
    pub planes: [Plane; PLANES],
    /// The 256ths that each edge's `start` was rounded down by, which samples off the centre need.
    pub edge_remainders: [Lanes; 3],
    /// No depth may be greater, or skipping a hidden piece could change a pixel.
    pub nearest: i32,
    /// A bit for each lane that holds a triangle to draw.
    pub live: u32,
}

/// `start + right * x + down * y` for x and y in pixels, in wrapping arithmetic.
#[derive(Default)]
pub(super) struct Plane {
    pub start: Lanes,
    pub right: Lanes,
    pub down: Lanes,
}

impl Plane {
    #[inline(always)]
    fn new<S: Simd>(start: i32x8<S>, [right, down]: [i32x8<S>; 2]) -> Self {
        Self { start: start.to_array(), right: right.to_array(), down: down.to_array() }
    }
}

/// Calls `draw` with those of a piece's triangles that may cover a sample, in their order.
#[simd]
pub(super) fn set_up_piece<S: Simd>(
    simd: S,
    opened: &Opened<'_>,
    points: &[Point; MAX_VERTICES],
    first_id: TriangleId,
    setups: &mut Setups,
    draw: &mut dyn FnMut(&Setups),
) {
    align_stack();
    let Opened { piece, rules, .. } = opened;
    let mut survivors = [0; MAX_TRIANGLES + GROUP];
    let count = cull(simd, piece, points, rules, &mut survivors);
    for (group, triangles) in survivors.as_chunks::<GROUP>().0.iter().enumerate().take(count.div_ceil(GROUP)) {
        let mut indices = [[0; 4]; GROUP];
        for lane in 0..GROUP {
            indices[lane] = piece.point_indices[usize::from(triangles[lane])];
        }
        let (corners, present) = (load_corners(simd, points, &indices), lanes_below(count - group * GROUP));
        let mut to_clip = needs_clipping(&corners) & present;
        set_up(simd, &corners, widen(simd, triangles) + first_id.bits(), present & !to_clip, rules, setups);
        while to_clip != 0 {
            let lane = to_clip.trailing_zeros() as usize % GROUP;
            to_clip &= to_clip - 1;
            let later = setups.live & (!0 << lane);
            setups.live &= !later;
            draw(setups);
            setups.live = later;
            draw_clipped(simd, opened, indices[lane], first_id.plus(triangles[lane].into()), draw);
        }
        draw(setups);
    }
}

#[simd]
#[cold]
fn draw_clipped<S: Simd>(
    simd: S,
    Opened { piece, projector, rules, .. }: &Opened<'_>,
    indices: cluster::Corners,
    id: TriangleId,
    draw: &mut dyn FnMut(&Setups),
) {
    let polygon = clip(simd, projector, piece.positions, indices);
    let points = polygon.points.as_flattened();
    let fan = [
        load_points(simd, |_| &points[0]),
        load_points(simd, |lane| &points[lane + 1]),
        load_points(simd, |lane| &points[lane + 2]),
    ];
    let mut setups = Setups::default();
    set_up(simd, &fan, i32x8::splat(simd, id.bits()), (1 << polygon.count.saturating_sub(2)) - 1, rules, &mut setups);
    draw(&setups);
}

#[inline(always)]
fn set_up<S: Simd>(simd: S, corners: &Corners<S>, ids: i32x8<S>, present: u32, rules: &Rules, setups: &mut Setups) {
    let Outline { x, y, pixels: [left, top, last_x, last_y], extent, sides, area, is_back, may_show } =
        Outline::of(simd, corners, rules);
    let [a, b, c] = corners;
    setups.live = present & may_show;

    let start = [left & !3, top & !3];
    let (columns, rows) = (((last_x - start[0]) >> 2) + 1, ((last_y - start[1]) >> 2) + 1);
    let block_row = (start[1] - rules.tile.area.top) >> 2 << (rules.tile.shift - 2);
    setups.first_block = (block_row + ((start[0] - rules.tile.area.left) >> 2)).to_array();
    (setups.columns, setups.rows) = (columns.to_array(), rows.to_array());
    setups.id = (ids | (is_back.to_vector() & TriangleId::BACK)).to_array();

    let flip = area.simd_lt(0.0).to_vector();
    let has_large = extent.simd_ge(SMALL).to_bitmask() as u32 & setups.live != 0;
    let middle = has_large.then_some([columns << 1, rows << 1]);
    for (from, to) in [(0, 1), (1, 2), (2, 0)] {
        let normal = [((y[from] - y[to]) ^ flip) - flip, ((x[to] - x[from]) ^ flip) - flip];
        (setups.planes[from], setups.edge_remainders[from]) = edge(normal, [x[from], y[from]], start, middle);
    }
    [setups.planes[DEPTH], setups.planes[DEPTH_FRACTION]] =
        depth([a[2], b[2], c[2]], sides, area, [x[0], y[0]], start, rules.slope_bias);
    setups.nearest = rules.nearest;
}

/// `normal` points inward from an edge through `vertex`. `middle` is how far the middle of the blocks lies from
/// `start`; small triangles do without it.
#[inline(always)]
fn edge<S: Simd>(
    normal: [i32x8<S>; 2],
    vertex: [i32x8<S>; 2],
    start: [i32x8<S>; 2],
    middle: Option<[i32x8<S>; 2]>,
) -> (Plane, Lanes) {
    let [mut right, mut down] = normal;
    // The top-left rule: the neighbour has the opposite normal, so exactly one of the two takes a sample on the edge.
    let owns_ties = right.simd_gt(0) | (right.simd_eq(0) & down.simd_gt(0));

    // From the vertex to the first pixel's centre is some whole pixels and at most half of one. Steps are whole
    // pixels, so the sign is kept if the sum is divided by 256 and rounded down.
    let (to_x, to_y) = (-vertex[0] + SUBPIXELS, -vertex[1] + SUBPIXELS);
    let (pixels_x, pixels_y) = (start[0] + (to_x >> 8), start[1] + (to_y >> 8));
    let fine = right * ((to_x & 255) - 128) + down * ((to_y & 255) - 128) + !owns_ties.to_vector();
    let mut value = right * pixels_x + down * pixels_y + (fine >> 8);

    if let Some([across, downward]) = middle {
        let along_x = right.to_float::<f32x8<S>>() * (pixels_x + across).to_float::<f32x8<S>>();
        let rough = along_x + down.to_float::<f32x8<S>>() * (pixels_y + downward).to_float::<f32x8<S>>();
        let is_open = rough.abs().simd_lt(SETTLED);
        value = is_open.select(value, rough.simd_lt(0.0).to_vector());
        (right, down) = (right & is_open.to_vector(), down & is_open.to_vector());
    }
    (Plane::new(value, [right, down]), (fine & 255).to_array())
}

/// Depth in whole units, and the fraction that keeps it exact from block to block. Both are counted from the pixel
/// that holds the first vertex.
#[inline(always)]
fn depth<S: Simd>(
    z: [f32x8<S>; 3],
    sides: [[f32x8<S>; 2]; 2],
    area: f32x8<S>,
    first_vertex: [i32x8<S>; 2],
    start: [i32x8<S>; 2],
    slope_bias: f32,
) -> [Plane; 2] {
    let (zero, scale) = (i32x8::splat(area.simd, 0), f32x8::splat(area.simd, SUBPIXELS as f32) / area);
    let rises = [z[1] - z[0], z[2] - z[0]];
    let slopes = [rises[0] * sides[1][1] - rises[1] * sides[0][1], rises[1] * sides[0][0] - rises[0] * sides[1][0]];
    let (mut anchor, mut steepest) = (z[0], f32x8::splat(area.simd, 0.0));
    let (mut wholes, mut fractions, mut offsets) = ([zero; 2], [zero; 2], [zero; 2]);
    for axis in 0..2 {
        let slope = (slopes[axis] * scale).max(-STEEPEST).min(STEEPEST);
        let to_centre = (-(first_vertex[axis] & 255) + SUBPIXELS / 2).to_float::<f32x8<S>>() * (1.0 / SUBPIXELS as f32);
        anchor += slope * to_centre;
        steepest = steepest.max(slope.abs());
        let whole = slope.round_ties_even();
        wholes[axis] = whole.to_int();
        fractions[axis] = ((slope - whole) * (1 << DEPTH_FRACTION_BITS) as f32).to_int();
        offsets[axis] = start[axis] - (first_vertex[axis] >> 8);
    }
    let anchor = (anchor - steepest * slope_bias).to_int::<i32x8<S>>() + DEPTH_LIFT;
    [
        Plane::new(anchor + wholes[0] * offsets[0] + wholes[1] * offsets[1], wholes),
        Plane::new(fractions[0] * offsets[0] + fractions[1] * offsets[1], fractions),
    ]
}
