//! Shades the triangles of a plain surface. Floating point ends once a triangle is set up.
//!
//! Values run straight across a triangle that is small enough for that to show no error. Across any other they are
//! exact at every eighth pixel, and run straight between those.

mod fill;

use fill::{Loop, Paint, Planes, TEXEL_BITS};

use super::Pixel;
use super::brush::Placed;
use super::general::Moved;
use super::light::{Colors, Lighter};
use super::painter::{Job, Strip};
use super::spans::{Slopes, Span, Triangle};
use super::weights::{Terms, WEIGHT_BITS};
use crate::frame::Surface;
use crate::model::{Alpha, Filter, Wrap};
use crate::soft::grid::Rect;
use crate::soft::project::{Point, SUBPIXELS};
use crate::soft::stats::Counts;

const STRIDE: usize = 8;
/// The longest way round a small triangle's first corner, in subpixels.
const SMALL: u32 = 96 * SUBPIXELS as u32;
/// The bits below the point of a small triangle's weights.
const SLOPE_BITS: u32 = 22;
/// The differences between corners have so many bits fewer below a texel, so a floor may repeat its image thousands of
/// times.
const COARSER: u32 = 4;
/// Keeps rounding from choosing between two texels when a pixel's centre lies just on their border.
const TEXEL_NUDGE: i32 = 1 << (TEXEL_BITS - 9);

/// Whether a board draws a surface in fixed point, so that it needs no program but `Displace`.
pub(crate) fn is_fixed(surface: &Surface) -> bool {
    let material = &surface.material;
    surface.shader.programs.is_plain && (material.texture.is_none() || material.sampler.filter == Filter::Point)
}

pub(super) struct Fixed<'a, P> {
    placed: Placed<'a>,
    whole: Rect,
    has_perspective: bool,
    lighter: Lighter<'a>,
    paint: Paint<'a>,
    fill: Loop<P>,
    slopes: Slopes,
    /// For a triangle that is not small: each value at the first corner and how it differs at the other two.
    corners: [[i32; 3]; 6],
    terms: Terms<i32>,
    counts: [u32; 2],
}

/// How a triangle's spans are drawn.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Way {
    Unknown,
    Straight,
    InStrides,
}

impl<'a, P: Pixel> Fixed<'a, P> {
    pub fn new(job: &Job<'a>, placed: Placed<'a>, moved: Option<&'a Moved>, colors: &'a mut Colors) -> Self {
        let surface = &placed.piece.draw.surface;
        let (paint, lighter) = (Paint::new(&surface.material), Lighter::new(job.frame, placed.piece, moved, colors));
        let has_perspective = !(surface.shader.programs.has_affine_uv && paint.is_textured());
        let fill = if job.is_shadow() { fill::cast_shadow } else { paint.choose_loop() };
        let (slopes, corners, terms, counts) = Default::default();
        Self { placed, whole: job.whole, has_perspective, lighter, paint, fill, slopes, corners, terms, counts }
    }

    pub fn counts(&self) -> Counts {
        let [triangles_rasterised, pixels_shaded] = self.counts.map(u64::from);
        Counts { triangles_rasterised, pixels_shaded, vertices_shaded: self.lighter.count.into(), ..Counts::default() }
    }

    #[inline(always)]
    pub fn draw(&mut self, triangle: &Triangle<'_>, strip: &mut Strip<'_, P>) {
        let (limits, mut slopes, mut way) = (self.placed.limits, self.slopes, Way::Unknown);
        triangle.for_each_span(&limits, &mut slopes, |mut span, slopes| {
            let range = strip.range(&span);
            let Some(mut depths) = strip.depths.get_mut(range.clone()) else { return };
            // Half of all triangles show no pixel, and need neither light nor planes.
            loop {
                let [stored, ..] = depths else { return };
                if span.depth > *stored {
                    break;
                }
                (depths, span.depth) = (&mut depths[1..], span.depth.wrapping_add(span.depth_step));
            }
            if way == Way::Unknown {
                way = self.set_up(triangle, slopes);
            }
            let colors = strip.colors.get_mut(range.end - depths.len()..range.end).unwrap_or_default();
            (span.x, span.length) = (span.x + (span.length - depths.len()) as i32, depths.len());
            self.counts[1] += span.length as u32;
            match way {
                Way::Straight => (self.fill)(&self.paint, &span, depths, colors),
                _ => self.draw_in_strides(span, depths, colors),
            }
        });
    }

    #[inline(never)]
    fn set_up(&mut self, triangle: &Triangle<'_>, slopes: &Slopes) -> Way {
        let ([a, b, c, _], piece) = (triangle.vertices, self.placed.piece);
        self.counts[0] += 1;
        let colors = self.lighter.colors([a, b, c], triangle.is_back);
        let color = |channel: usize| {
            [colors[0][channel], colors[1][channel] - colors[0][channel], colors[2][channel] - colors[0][channel]]
        };
        let uvs = [&piece.vertex(a.into()).uv, &piece.vertex(b.into()).uv, &piece.vertex(c.into()).uv];
        let texel = |axis: usize| {
            let (a, b, c, (wrap, side)) = (uvs[0][axis], uvs[1][axis], uvs[2][axis], self.paint.axes[axis]);
            // Whole periods change no texel, and would overflow.
            let first = if wrap == Wrap::Clamp { a } else { a - (a as i32 & !1) as f32 };
            [
                ((first * side) as i32).wrapping_shl(COARSER).wrapping_add(TEXEL_NUDGE),
                ((b - a) * side) as i32,
                ((c - a) * side) as i32,
            ]
        };
        if !is_small(triangle, self.has_perspective) {
            self.corners = [color(0), color(1), color(2), color(3), texel(0), texel(1)];
            self.find_terms(triangle);
            return Way::InStrides;
        }

        // Each corner's weight at the anchor, and its change to the right and down.
        let weights = |corner: usize| {
            let (right, down, scale) = (slopes.weights[0][corner], slopes.weights[1][corner], (1 << SLOPE_BITS) as f32);
            let start = right * slopes.to_centre[0] + down * slopes.to_centre[1];
            [(start * scale) as i32, (right * scale) as i32, (down * scale) as i32]
        };
        let (second, third) = (weights(0), weights(1));
        let plane = |[first, to_second, to_third]: [i32; 3], shift: u32| {
            let change = |part: usize| mix([to_second, to_third], [second[part], third[part]], shift);
            [first.wrapping_add(change(0)), change(1), change(2)]
        };
        let [across, down] = [plane(texel(0), SLOPE_BITS - COARSER), plane(texel(1), SLOPE_BITS - COARSER)];
        let Planes { anchor, values } = &mut self.paint.planes;
        (*anchor, values[4], values[5]) = (slopes.anchor, across, down);
        [values[0], values[1], values[2]] =
            [plane(color(0), SLOPE_BITS), plane(color(1), SLOPE_BITS), plane(color(2), SLOPE_BITS)];
        if self.paint.alpha != Alpha::Opaque {
            values[3] = plane(color(3), SLOPE_BITS);
        }
        Way::Straight
    }

    #[inline(never)]
    fn find_terms(&mut self, triangle: &Triangle<'_>) {
        let ([a, b, c, _], points) = (triangle.vertices, self.placed.points);
        let points = [&points.point(a), &points.point(b), &points.point(c)];
        // How many pixels the triangle's own may lie from its anchor.
        let reach = |place: fn(&Point) -> f32, side: i32| {
            let [a, b, c] = [place(points[0]), place(points[1]), place(points[2])];
            let (pixels, side) = (((b - a).abs() + (c - a).abs()) * (1.0 / SUBPIXELS as f32) + 1.0, side as f32);
            if pixels < side && !triangle.is_clipped { pixels } else { side }
        };
        let reach = [reach(|point| point.x, self.whole.right), reach(|point| point.y, self.whole.bottom)];
        self.terms = Terms::new(points, self.whole, self.has_perspective).to_fixed(reach);
    }

    #[inline(never)]
    fn values_at(&self, x: i32, y: i32) -> [i32; 6] {
        let weights = self.terms.weights(x, y);
        let at = |index: usize, shift: u32| {
            let [first, to_second, to_third] = self.corners[index];
            first.wrapping_add(mix([to_second, to_third], weights, shift))
        };
        let (color, texel) = (WEIGHT_BITS, WEIGHT_BITS - COARSER);
        [at(0, color), at(1, color), at(2, color), at(3, color), at(4, texel), at(5, texel)]
    }

    #[inline(never)]
    fn draw_in_strides(&mut self, mut span: Span, mut depths: &mut [i32], mut colors: &mut [P]) {
        let mut values = self.values_at(span.x, span.y);
        while let Some(last) = depths.len().checked_sub(1) {
            let stride = last.min(STRIDE);
            let ends = if stride > 0 { self.values_at(span.x + stride as i32, span.y) } else { values };
            self.paint.planes.anchor = [span.x, span.y];
            for (index, plane) in self.paint.planes.values.iter_mut().enumerate() {
                [plane[0], plane[1]] = [values[index], ends[index].wrapping_sub(values[index]) / stride.max(1) as i32];
            }
            let count = stride + usize::from(stride == last);
            let (own_depths, own_colors) = (depths.split_off_mut(..count), colors.split_off_mut(..count));
            (self.fill)(&self.paint, &span, own_depths.unwrap_or_default(), own_colors.unwrap_or_default());
            (span.x, values) = (span.x + count as i32, ends);
            span.depth = span.depth.wrapping_add(span.depth_step.wrapping_mul(count as i32));
        }
    }
}

/// The sum of two differences times their weights.
#[inline(always)]
fn mix(differences: [i32; 2], weights: [i32; 2], shift: u32) -> i32 {
    let product = |index: usize| i64::from(differences[index]) * i64::from(weights[index]);
    (product(0).wrapping_add(product(1)) >> shift) as i32
}

/// Whether leaving out perspective moves nothing by more than a quarter of a pixel, and the weights' slopes fit.
#[inline(always)]
fn is_small(triangle: &Triangle<'_>, has_perspective: bool) -> bool {
    let [a, b, c] = triangle.corners;
    let size = a.x.abs_diff(b.x) + a.y.abs_diff(b.y) + a.x.abs_diff(c.x) + a.y.abs_diff(c.y);
    let spread = (b.inverse_w - a.inverse_w).abs() + (c.inverse_w - a.inverse_w).abs();
    // A slope is at most 256 times the size over the area.
    let is_sliver = (triangle.area as i32).unsigned_abs() <= size;
    size < SMALL
        && !is_sliver
        && !triangle.is_clipped
        && (spread * size as f32 <= a.inverse_w * (2 * SUBPIXELS) as f32 || !has_perspective)
}
