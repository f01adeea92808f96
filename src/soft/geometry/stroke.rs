//! Points and lines as shapes in the picture. `shaders/widen.hlsl` has the same.
//!
//! A point is a square of whole pixels, and a line a strip of eight triangles from tip to tip. Both are drawn nearer by
//! their width, so that they show on a surface that they lie in.

use core::f32::consts::FRAC_1_SQRT_2;

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8, mask32x8};
use fearless_simd_macros::simd;
use glam::{DVec4, Vec2, Vec3, Vec4};

use super::cull::{Rules, lanes_below};
use super::project::{Footprint, GUARD_BAND, Point, Projector, SUBPIXELS, load_points, load_positions};
use super::setup::{Setups, set_up_apart};
use crate::frame::{Draw, View};
use crate::model::meshlet::{Corners, GROUP, MAX_TRIANGLES, position_at};
use crate::model::{Bounds, StrokeSize, Topology};
use crate::sample::DEPTH_ONE;
use crate::soft::bin::grid::Rect;
use crate::soft::bin::piece::{Piece, TriangleId};
use crate::soft::raster::opened::Opened;
use crate::transpose::to_fields;

/// The strip around a line's first end, as steps along the line and across it. That of its second end is the opposite.
const CAP: [Vec2; 5] = [
    Vec2::NEG_X,
    Vec2::new(-FRAC_1_SQRT_2, FRAC_1_SQRT_2),
    Vec2::new(-FRAC_1_SQRT_2, -FRAC_1_SQRT_2),
    Vec2::Y,
    Vec2::NEG_Y,
];

type CornerList = [Corners; MAX_TRIANGLES];

/// A stroke is shaded as a triangle that has a vertex twice or three times. These are the corners of each among its
/// piece's vertices, and among the points that [`place_corners`] gives.
pub(crate) fn corners_of(topology: Topology) -> [&'static CornerList; 2] {
    const fn list(step: usize, [a, b, c]: [usize; 3]) -> CornerList {
        let mut list = [[0; 4]; MAX_TRIANGLES];
        let mut index = 0;
        while index < MAX_TRIANGLES {
            list[index] = [(index * step + a) as u8, (index * step + b) as u8, (index * step + c) as u8, 0];
            index += 1;
        }
        list
    }
    static OF_POINTS: [CornerList; 2] = [list(1, [0, 0, 0]), list(0, [0, 1, 2])];
    static OF_LINES: [CornerList; 2] = [list(2, [0, 1, 1]), list(3, [0, 1, 2])];
    if topology == Topology::Points { OF_POINTS.each_ref() } else { OF_LINES.each_ref() }
}

/// How one draw's strokes are widened in one view.
#[derive(Clone, Copy)]
pub(crate) struct Stroker {
    /// The width in pixels is the first, plus the second over w.
    width: [f32; 2],
    /// For each pixel of width, depth gains itself times the first, plus the second.
    lift: [f32; 2],
}

/// Eight points. Their sides are in pixels, and the right and the bottom are not a part of them.
pub(crate) struct Squares<S: Simd> {
    pub sides: [i32x8<S>; 4],
    pub depth: f32x8<S>,
    pub is_shown: mask32x8<S>,
}

/// What a view leaves of a line.
struct Segment {
    ends: [Point; 2],
    /// In subpixels.
    radii: [f32; 2],
    /// Of unit length.
    along: Vec2,
    is_cut: bool,
}

impl Stroker {
    pub fn new(view: &View, draw: &Draw) -> Self {
        let (pixels, in_world) = draw.surface.material.stroke.parts();
        let focal_length = view.focal_length();
        let [z, w] = [2, 3].map(|row| view.clip_from_world.row(row).truncate());
        let lift = if w == Vec3::ZERO { [0.0, z.length()] } else { [1.0, -z.dot(w) / w.dot(w)] };
        Self {
            width: [pixels, in_world * focal_length],
            lift: [lift[0] / focal_length, lift[1] * DEPTH_ONE / focal_length],
        }
    }

    fn width_at(self, inverse_w: f32) -> f32 {
        (self.width[0] + self.width[1] * inverse_w).clamp(1.0, StrokeSize::MOST_PIXELS)
    }

    fn lifted(self, depth: f32, width: f32) -> f32 {
        (depth + (depth * self.lift[0] + self.lift[1]) * width).min(DEPTH_ONE)
    }

    /// As [`Projector::footprint`], for the strokes whose vertices lie in a box.
    #[inline(always)]
    pub fn footprint<S: Simd>(self, simd: S, projector: &Projector, bounds: &Bounds, area: Rect) -> Option<Footprint> {
        // One more pixel covers the rounding of a square's size and place.
        let width = self.width_at(1.0 / projector.least_w(bounds).max(1e-20)) + 1.0;
        let Footprint { rect, nearest } =
            projector.padded_footprint(simd, bounds, area, width * (SUBPIXELS / 2) as f32)?;
        let nearest = match projector.has_float_depth() {
            true => self.lifted(f32::from_bits(nearest.cast_unsigned()), width).to_bits().cast_signed(),
            false => self.lifted(nearest as f32, width) as i32,
        };
        Some(Footprint { rect, nearest })
    }

    /// Of some points, and only what of them lies in a rectangle.
    #[inline(always)]
    pub fn squares<S: Simd>(self, simd: S, projector: &Projector, positions: [f32x8<S>; 3], area: Rect) -> Squares<S> {
        let [x, y, depth, inverse_w] = projector.point(positions);
        let is_placed = depth.simd_gt(0.0);
        let zero = f32x8::splat(simd, 0.0);
        let width = is_placed.select(inverse_w * self.width[1] + self.width[0], zero);
        let width: i32x8<S> = (width.max(1.0).min(StrokeSize::MOST_PIXELS) + 0.5).to_int();
        let back = (width - 1) * (SUBPIXELS / 2);
        let left = (is_placed.select(x, zero).to_int::<i32x8<S>>() - back) >> SUBPIXELS.ilog2();
        let top = (is_placed.select(y, zero).to_int::<i32x8<S>>() - back) >> SUBPIXELS.ilog2();
        let sides =
            [left.max(area.left), top.max(area.top), (left + width).min(area.right), (top + width).min(area.bottom)];
        let depth = (depth + (depth * self.lift[0] + self.lift[1]) * width.to_float::<f32x8<S>>()).min(DEPTH_ONE);
        Squares { sides, depth, is_shown: is_placed & sides[0].simd_lt(sides[2]) & sides[1].simd_lt(sides[3]) }
    }

    #[inline(always)]
    fn segment(self, projector: &Projector, whole @ [from, to]: [Vec4; 2]) -> Option<Segment> {
        let is_well_inside =
            |end: Vec4| end.x.abs().max(end.y.abs()) < end.w * (GUARD_BAND * 0.5) && end.z >= 0.0 && end.z <= end.w;
        let is_whole = is_well_inside(from) && is_well_inside(to) && (from + to).is_finite();
        let ([from, to], is_cut) = if is_whole { (whole, false) } else { clip_line(whole)? };
        let mut ends: [Point; 2] = bytemuck::cast([projector.divide(from.to_array()), projector.divide(to.to_array())]);
        let mut radii = [0.0; 2];
        for (end, radius) in ends.iter_mut().zip(&mut radii) {
            let width = self.width_at(end.inverse_w);
            end.depth = self.lifted(end.depth.max(0.0), width);
            *radius = width * (SUBPIXELS / 2) as f32;
        }
        let along = (place(ends[1]) - place(ends[0])).normalize_or(Vec2::X);
        Some(Segment { ends, radii, along, is_cut })
    }
}

/// Liang and Barsky's clipping, to the near and far planes and well within the guard band. Also says whether it cut.
#[cold]
fn clip_line(ends: [Vec4; 2]) -> Option<([Vec4; 2], bool)> {
    const REACH: f64 = GUARD_BAND as f64 * 0.9;
    let [a, b] = ends.map(|end| end.as_dvec4());
    let heights = |DVec4 { x, y, z, w }| [w - z, z, w * REACH - x, w * REACH + x, w * REACH - y, w * REACH + y];
    let [mut first, mut last] = [0.0, 1.0f64];
    for (at_a, at_b) in heights(a).into_iter().zip(heights(b)) {
        match (at_a >= 0.0, at_b >= 0.0) {
            (true, true) => {}
            (true, false) => last = last.min(at_a / (at_a - at_b)),
            (false, true) => first = f64::max(first, at_a / (at_a - at_b)),
            (false, false) => return None,
        }
    }
    let is_left = first <= last && (a + b).is_finite();
    is_left.then(|| ([first, last].map(|share| a.lerp(b, share).as_vec4()), (first, last) != (0.0, 1.0)))
}

/// Gives each stroke of a piece the three points that its varyings are interpolated between. For a line those are its
/// tips, and a point beside the second. All points share any three, as their varyings are even.
#[simd]
#[inline(never)]
pub(crate) fn place_corners<S: Simd>(
    _simd: S,
    Opened { piece, projector, view, .. }: &Opened<'_>,
    points: &mut [Point],
) {
    let stroker = Stroker::new(view, piece.draw);
    let any = [Vec2::ZERO, Vec2::X, Vec2::Y].map(|at| moved(Point { inverse_w: 1.0, ..Point::default() }, at * 4096.0));
    for (line, corners) in points.as_chunks_mut::<3>().0.iter_mut().enumerate().take(piece.numbers.len()) {
        *corners = any;
        if piece.draw.mesh.topology() == Topology::Points {
            return;
        }
        let clip = ends_of(projector, piece, line);
        let Some(Segment { ends, radii, along, is_cut }) = stroker.segment(projector, clip) else { continue };
        let [from, to] = match is_cut {
            true => clip.map(|end| bytemuck::cast(projector.divide(end.to_array()))),
            false => [moved(ends[0], -along * radii[0]), moved(ends[1], along * radii[1])],
        };
        if place(from) != place(to) {
            *corners = [from, to, moved(to, (place(to) - place(from)).perp())];
        }
    }
}

/// Eight of a piece's points, from one on. Spare lanes repeat the last. Meshlets hold no copy, as a cloud is large.
#[inline(always)]
pub(crate) fn point_positions<S: Simd>(simd: S, piece: &Piece<'_>, first: usize) -> [f32x8<S>; 3] {
    if let Some(moved) = piece.positions.get(first / GROUP) {
        return load_positions(simd, moved);
    }
    let own: &[[[f32; 4]; 2]] = bytemuck::cast_slice(&piece.points()[first..]);
    let [x, y, z, _] = match own.first_chunk::<GROUP>() {
        Some(whole) => to_fields(simd, |lane| &whole[lane][0]),
        None => to_fields(simd, |lane| &own[lane.min(own.len() - 1)][0]),
    };
    [x, y, z]
}

#[inline(always)]
fn ends_of(projector: &Projector, piece: &Piece<'_>, line: usize) -> [Vec4; 2] {
    let from = position_at(piece.positions, (2 * line) as u8);
    let to = position_at(piece.positions, (2 * line + 1) as u8);
    [projector.to_clip(from.to_array()).into(), projector.to_clip(to.to_array()).into()]
}

fn place(point: Point) -> Vec2 {
    Vec2::new(point.x, point.y)
}

/// To whole subpixels.
#[inline(always)]
fn moved(point: Point, step: Vec2) -> Point {
    let whole = |step: f32| (step + 0.5f32.copysign(step)) as i64 as f32;
    Point { x: point.x + whole(step.x), y: point.y + whole(step.y), ..point }
}

/// Calls `draw` with the triangles of those of a piece's strokes that may cover a sample, in their order.
#[simd]
#[inline(never)]
pub(crate) fn set_up_strokes<S: Simd>(
    simd: S,
    Opened { piece, projector, rules, view, .. }: &Opened<'_>,
    first_id: TriangleId,
    setups: &mut Setups,
    draw: &mut dyn FnMut(&Setups),
) {
    let stroker = Stroker::new(view, piece.draw);
    let mut strip = [Point::default(); GROUP + 2];
    if piece.draw.mesh.topology() == Topology::Points {
        for first in (0..piece.numbers.len()).step_by(GROUP) {
            let Squares { sides, depth, is_shown } =
                stroker.squares(simd, projector, point_positions(simd, piece, first), rules.scissor);
            let shown = is_shown.to_bitmask() as u32 & lanes_below(piece.numbers.len() - first);
            for lane in (0..GROUP).filter(|lane| shown >> lane & 1 != 0) {
                for (corner, point) in strip[..4].iter_mut().enumerate() {
                    let [x, y] =
                        [corner % 2 * 2, corner / 2 * 2 + 1].map(|side| (sides[side][lane] * SUBPIXELS) as f32);
                    *point = Point { x, y, depth: depth[lane], inverse_w: 1.0 };
                }
                set_up_strip(simd, &strip, 2, first_id.plus(first + lane), rules, setups);
                draw(setups);
            }
        }
        return;
    }
    let Rect { left, top, right, bottom } = rules.scissor;
    let [least, most] =
        [[left, top], [right, bottom]].map(|corner| Vec2::from(corner.map(|at| (at * SUBPIXELS) as f32)));
    for line in 0..piece.numbers.len() {
        let Some(Segment { ends, radii, along, .. }) = stroker.segment(projector, ends_of(projector, piece, line))
        else {
            continue;
        };
        let [a, b] = [place(ends[0]), place(ends[1])];
        let reach = radii[0].max(radii[1]) + 1.0;
        if (a.min(b) - reach).cmpgt(most).any() || (a.max(b) + reach).cmplt(least).any() {
            continue;
        }
        for (index, &step) in CAP.iter().enumerate() {
            let step = along.rotate(step);
            strip[index] = moved(ends[0], step * radii[0]);
            strip[GROUP + 1 - index] = moved(ends[1], -step * radii[1]);
        }
        set_up_strip(simd, &strip, GROUP, first_id.plus(line), rules, setups);
        draw(setups);
    }
}

#[simd]
fn set_up_strip<S: Simd>(
    simd: S,
    strip: &[Point; GROUP + 2],
    triangle_count: usize,
    id: TriangleId,
    rules: &Rules,
    setups: &mut Setups,
) {
    let corners = [
        load_points(simd, |lane| &strip[lane]),
        load_points(simd, |lane| &strip[lane + 1]),
        load_points(simd, |lane| &strip[lane + 2]),
    ];
    set_up_apart(simd, &corners, id, lanes_below(triangle_count), rules, setups);
    // A stroke has no back.
    setups.id = [id.bits(); GROUP];
}
