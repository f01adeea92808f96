//! Sets up the triangles of a piece for a tile, eight at a time.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8};
use fearless_simd_macros::simd;

use super::clip::clip;
use super::cull::{Corners, Outline, Rules, cull, lanes_below, load_corners, needs_clipping};
use super::project::{Point, load_points};
use super::shape::{Plane, SMALL};
use crate::hints::align_stack;
use crate::model::meshlet::{self, GROUP, MAX_TRIANGLES, MAX_VERTICES, position_at};
use crate::soft::bin::piece::TriangleId;
use crate::soft::raster::lane_sets::widen;
use crate::soft::raster::opened::Opened;

/// A triangle has three planes for its edges, one for its depth, and one for that fraction.
pub(crate) const PLANES: usize = 5;
pub(crate) const DEPTH: usize = 3;
pub(crate) const DEPTH_FRACTION: usize = 4;

type Lanes = [i32; GROUP];

/// Up to eight triangles. Values are those at the centre of the top left pixel of each one's first block.
#[repr(C, align(32))]
#[derive(Default)]
pub(crate) struct Setups {
    pub id: Lanes,
    pub first_block: Lanes,
    pub columns: Lanes,
    pub rows: Lanes,
    /// A sample is inside where no edge's plane is negative.
    pub planes: [Plane<Lanes>; PLANES],
    /// The 256ths that each edge's `start` was rounded down by, which samples off the centre need.
    pub edge_remainders: [Lanes; 3],
    /// With floating-point depth, what a unit of each one's depth plane is worth.
    pub depth_units: [f32; GROUP],
    pub has_float_depth: bool,
    /// No depth may be greater, or skipping a hidden piece could change a pixel.
    pub nearest: i32,
    /// A bit for each lane that holds a triangle to draw.
    pub live: u32,
}

#[inline(always)]
fn stored<S: Simd>(Plane { start, right, down }: Plane<i32x8<S>>) -> Plane<Lanes> {
    Plane { start: start.to_array(), right: right.to_array(), down: down.to_array() }
}

/// Calls `draw` with those of a piece's triangles that may cover a sample, in their order.
#[simd]
pub(crate) fn set_up_piece<S: Simd>(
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
        let corners = load_corners(simd, points, &indices);
        let present = lanes_below(count - group * GROUP);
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
    [a, b, c, _]: meshlet::Corners,
    id: TriangleId,
    draw: &mut dyn FnMut(&Setups),
) {
    let polygon = clip(projector, [a, b, c].map(|corner| position_at(piece.positions, corner)));
    let points = &polygon.points;
    let fan = [
        load_points(simd, |_| &points[0]),
        load_points(simd, |lane| &points[lane + 1]),
        load_points(simd, |lane| &points[lane + 2]),
    ];
    let mut setups = Setups::default();
    set_up_apart(simd, &fan, id, (1 << polygon.count.saturating_sub(2)) - 1, rules, &mut setups);
    draw(&setups);
}

/// For the rarer callers. Unoptimised, the stack frame of `set_up` is vast, and must not stay under those of `draw`.
#[simd]
pub(super) fn set_up_apart<S: Simd>(
    simd: S,
    corners: &Corners<S>,
    id: TriangleId,
    present: u32,
    rules: &Rules,
    setups: &mut Setups,
) {
    set_up(simd, corners, i32x8::splat(simd, id.bits()), present, rules, setups);
}

#[inline(always)]
fn set_up<S: Simd>(simd: S, corners: &Corners<S>, ids: i32x8<S>, present: u32, rules: &Rules, setups: &mut Setups) {
    let Outline { shape, pixels: [left, top, right, bottom], area, is_back, may_show } =
        Outline::of(simd, corners, rules);
    let [a, b, c] = corners;
    setups.live = present & may_show;

    let start = [left & !3, top & !3];
    let columns = (right + 3 - start[0]) >> 2;
    let rows = (bottom + 3 - start[1]) >> 2;
    let block_row = (start[1] - rules.tile.area.top) >> 2 << (rules.tile.shift - 2);
    setups.first_block = (block_row + ((start[0] - rules.tile.area.left) >> 2)).to_array();
    setups.columns = columns.to_array();
    setups.rows = rows.to_array();
    setups.id = (ids | (is_back.to_vector() & TriangleId::BACK)).to_array();

    let has_large = shape.extent().simd_ge(SMALL).to_bitmask() as u32 & setups.live != 0;
    let edges = shape.reversed_if(area.simd_lt(0.0)).edges(start, has_large.then_some([columns << 1, rows << 1]));
    for (index, edge) in edges.iter().enumerate() {
        setups.planes[index] = stored(edge.plane);
        setups.edge_remainders[index] = edge.remainder.to_array();
    }
    let mut scale = f32x8::splat(simd, rules.depth_scale);
    setups.has_float_depth = rules.has_float_depth;
    if rules.has_float_depth {
        let [unit, per_unit] = depth_unit([a[2], b[2], c[2]]);
        setups.depth_units = unit.to_array();
        scale *= per_unit;
    }
    let [whole, fraction] = shape.depth([a[2] * scale, b[2] * scale, c[2] * scale], area, start, rules.slope_bias);
    setups.planes[DEPTH] = stored(whole);
    setups.planes[DEPTH_FRACTION] = stored(fraction);
    setups.nearest = rules.nearest;
}

/// Block floating point: a power of two, and its inverse, that gives a triangle's nearest corner 29 bits. Its plane is
/// then stepped in integers as ever, so that no depth depends on the tile.
#[inline(always)]
fn depth_unit<S: Simd>([a, b, c]: [f32x8<S>; 3]) -> [f32x8<S>; 2] {
    const ONE: i32 = 1f32.to_bits().cast_signed();
    const EXPONENT: i32 = 255 << 23;
    let nearest = a.bitcast::<i32x8<S>>().max(b.bitcast::<i32x8<S>>()).max(c.bitcast::<i32x8<S>>());
    let unit = (nearest.max(29 << 23) & EXPONENT) - (28 << 23);
    [unit.bitcast(), (-unit + 2 * ONE).bitcast()]
}
