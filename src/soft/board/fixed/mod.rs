//! Shades the triangles of a plain surface. Floating point ends once a triangle is set up.
//!
//! Values run straight across a triangle that is too small for perspective to show. Across any other they are exact
//! at every few pixels, and run straight between those.

mod fill;
pub(super) mod vertices;

use bytemuck::Zeroable;
use fill::{Loop, Paint};
use vertices::{ALPHA, COARSER, FINER, Lighter, U, V, VALUES, Vertices};

use super::Pixel;
use super::brush::Placed;
use super::edges::{SHORT, ShortEdge};
use super::general::Moved;
use super::painter::{Job, Strip};
use super::spans::{Corner, Plane, Span, Triangle};
use super::weights::{Terms, WEIGHT_BITS};
use crate::frame::Surface;
use crate::model::{Alpha, Filter};
use crate::soft::grid::Rect;
use crate::soft::project::{Point, SUBPIXELS};
use crate::soft::stats::Counts;

const STRIDE: usize = 16;
/// The bits below the point of an ordinary triangle's weights.
const SLOPE_BITS: u32 = 32 - FINER;
/// The most rows that an ordinary triangle covers.
const MOST_ROWS: usize = (SHORT / SUBPIXELS) as usize;

/// Whether a board draws a surface in fixed point, so that it needs no program but `Displace`.
pub(crate) fn is_fixed(surface: &Surface) -> bool {
    let material = &surface.material;
    surface.shader.programs.is_plain && (material.texture.is_none() || material.sampler.filter == Filter::Point)
}

#[derive(Zeroable)]
pub(super) struct Scratch {
    vertices: Vertices,
    spans: [Span; MOST_ROWS],
}

pub(super) struct Fixed<'a, P> {
    shader: Shader<'a, P>,
    spans: &'a mut [Span; MOST_ROWS],
}

struct Shader<'a, P> {
    placed: Placed<'a>,
    whole: Rect,
    has_perspective: bool,
    lighter: Lighter<'a>,
    paint: Paint<'a>,
    fill: Loop<P>,
    triangle_count: u32,
    pixel_count: usize,
}

/// A triangle whose values do not run straight.
struct Curved {
    /// Each value at the first corner, and how it differs at the other two.
    corners: [[i32; 3]; VALUES],
    terms: Terms<i32>,
    stride: usize,
}

impl<'a, P: Pixel> Fixed<'a, P> {
    pub fn new(job: &Job<'a>, placed: Placed<'a>, moved: Option<&'a Moved>, scratch: &'a mut Scratch) -> Self {
        let surface = &placed.piece.draw.surface;
        let (paint, lighter) =
            (Paint::new(&surface.material), Lighter::new(job.frame, placed.piece, moved, &mut scratch.vertices));
        let has_perspective = !(surface.shader.programs.has_affine_uv && surface.material.texture.is_some());
        let fill = if job.is_shadow() { fill::cast_shadow } else { paint.choose_loop() };
        let shader = Shader {
            placed,
            whole: job.whole,
            has_perspective,
            lighter,
            paint,
            fill,
            triangle_count: 0,
            pixel_count: 0,
        };
        Self { shader, spans: &mut scratch.spans }
    }

    pub fn counts(&self) -> Counts {
        let (triangles_rasterised, vertices_shaded) =
            (self.shader.triangle_count.into(), self.shader.lighter.count.into());
        Counts {
            triangles_rasterised,
            vertices_shaded,
            pixels_shaded: self.shader.pixel_count as u64,
            ..Counts::default()
        }
    }

    #[inline(never)]
    pub fn draw(&mut self, triangle: &Triangle<'_>, strip: &mut Strip<'_, P>) {
        if !triangle.is_short() {
            return self.shader.draw_carefully(triangle, strip);
        }
        // Half of all triangles show no pixel even at their nearest, and need neither light nor planes.
        let (nearest, mut count) = (triangle.nearest(), 0);
        triangle.walk::<ShortEdge>(&self.shader.placed.limits.scissor, |span| {
            if let Some(span) = strip.first_shown(span, nearest) {
                self.spans[count % MOST_ROWS] = span;
                count += 1;
            }
        });
        if count > 0 {
            self.shader.shade(triangle, &self.spans[..count.min(MOST_ROWS)], strip);
        }
    }
}

impl<P: Pixel> Shader<'_, P> {
    #[inline(never)]
    fn shade(&mut self, triangle: &Triangle<'_>, spans: &[Span], strip: &mut Strip<'_, P>) {
        let Some(ordinary) = triangle.ordinary(&self.placed.limits) else {
            return self.draw_carefully(triangle, strip);
        };
        self.paint.depth = ordinary.depth;
        if triangle.is_clipped || shows_perspective(triangle, ordinary.size) && self.has_perspective {
            let curved = self.curved(triangle);
            return spans.iter().for_each(|span| self.draw_in_strides(&curved, *span, strip));
        }
        self.triangle_count += 1;
        let fixed = |[second, third]: [f32; 2]| {
            [(second * (1 << SLOPE_BITS) as f32) as i32, (third * (1 << SLOPE_BITS) as f32) as i32]
        };
        let (right, down) = (fixed(ordinary.weights[0]), fixed(ordinary.weights[1]));
        let ([a, b, c], first) = (self.lighter.values(triangle), *triangle.corners[0]);
        let plane = |index: usize| {
            let changes = [b[index].wrapping_sub(a[index]), c[index].wrapping_sub(a[index])];
            first.plane(
                finish(index, a[index].into(), 0),
                [finish(index, mix(changes, right), SLOPE_BITS), finish(index, mix(changes, down), SLOPE_BITS)],
            )
        };
        for index in [0, 1, 2, U, V] {
            self.paint.planes[index] = plane(index);
        }
        if self.paint.alpha != Alpha::Opaque {
            self.paint.planes[ALPHA] = plane(ALPHA);
        }
        self.fill(spans, strip);
    }

    #[inline(always)]
    fn fill(&mut self, spans: &[Span], strip: &mut Strip<'_, P>) {
        // Only the desktop shows this count.
        if cfg!(feature = "std") {
            self.pixel_count += spans.iter().map(|span| span.length).sum::<usize>();
        }
        (self.fill)(&self.paint, spans, strip);
    }

    #[inline(never)]
    fn draw_carefully(&mut self, triangle: &Triangle<'_>, strip: &mut Strip<'_, P>) {
        let (limits, mut curved) = (self.placed.limits, None);
        triangle.walk_carefully(&limits, &mut |span, depth| {
            if let Some(span) =
                strip.first_shown(span, depth.at(span.x, span.y).max(depth.at(span.x + span.length as i32 - 1, span.y)))
            {
                self.paint.depth = *depth;
                let curved = curved.get_or_insert_with(|| self.curved(triangle));
                self.draw_in_strides(curved, span, strip);
            }
        });
    }

    #[inline(never)]
    fn curved(&mut self, triangle: &Triangle<'_>) -> Curved {
        self.triangle_count += 1;
        let [a, b, c] = self.placed.points_of(triangle.number);
        // How many pixels the triangle's own may lie from its anchor.
        let reach = |place: fn(&Point) -> f32, side: i32| {
            let way = (place(&b) - place(&a)).abs() + (place(&c) - place(&a)).abs();
            let (pixels, side) = (way * (1.0 / SUBPIXELS as f32) + 1.0, side as f32);
            if pixels < side && !triangle.is_clipped { pixels } else { side }
        };
        let reach = [reach(|point| point.x, self.whole.right), reach(|point| point.y, self.whole.bottom)];
        // A corner behind the eye has no place on the screen to run straight from.
        let has_perspective = self.has_perspective || [a, b, c].iter().any(|corner| corner.inverse_w < 0.0);
        let terms = Terms::new([&a, &b, &c], self.whole, has_perspective).to_fixed(reach);
        // A level floor and all 2D content are equally far along a whole row.
        let stride = if terms.planes[2][1].unsigned_abs() < 64 { 16 * STRIDE } else { STRIDE };
        let [a, b, c] = self.lighter.values(triangle);
        Curved {
            corners: core::array::from_fn(|at| [a[at], b[at].wrapping_sub(a[at]), c[at].wrapping_sub(a[at])]),
            terms,
            stride,
        }
    }

    #[inline(never)]
    fn draw_in_strides(&mut self, curved: &Curved, Span { mut x, y, mut length }: Span, strip: &mut Strip<'_, P>) {
        let mut values = curved.values_at(x, y);
        while let Some(last) = length.checked_sub(1) {
            let stride = last.min(curved.stride);
            let ends = if stride > 0 { curved.values_at(x + stride as i32, y) } else { values };
            for (index, plane) in self.paint.planes.iter_mut().enumerate() {
                *plane = Plane::along(x, values[index], ends[index].wrapping_sub(values[index]) / stride.max(1) as i32);
            }
            let count = stride + usize::from(stride == last);
            self.fill(&[Span { x, y, length: count }], strip);
            (x, length, values) = (x + count as i32, length - count, ends);
        }
    }
}

impl Curved {
    #[inline(never)]
    fn values_at(&self, x: i32, y: i32) -> [i32; VALUES] {
        let (weights, mut values) = (self.terms.weights(x, y), [0; VALUES]);
        for (index, value) in values.iter_mut().enumerate() {
            let [first, to_second, to_third] = self.corners[index];
            *value = finish(index, first.into(), 0).wrapping_add(finish(
                index,
                mix([to_second, to_third], weights),
                WEIGHT_BITS,
            ));
        }
        values
    }
}

/// Whether leaving perspective out would move the middle of an edge by more than a pixel.
#[inline(always)]
fn shows_perspective(triangle: &Triangle<'_>, size: u32) -> bool {
    #[inline(never)]
    fn along_edge(from: &Corner, to: &Corner) -> bool {
        let length = (to.x - from.x).abs().max((to.y - from.y).abs());
        (to.inverse_w - from.inverse_w).abs() * length as f32 > (to.inverse_w + from.inverse_w) * (2 * SUBPIXELS) as f32
    }
    let [a, b, c] = triangle.corners;
    let spread = (b.inverse_w - a.inverse_w).abs() + (c.inverse_w - a.inverse_w).abs();
    // A rough bound settles it for nearly all.
    spread * size as f32 > a.inverse_w * (6 * SUBPIXELS) as f32
        && (along_edge(a, b) || along_edge(b, c) || along_edge(c, a))
}

/// The sum of two differences times their weights.
#[inline(always)]
fn mix(differences: [i32; 2], weights: [i32; 2]) -> i64 {
    (i64::from(differences[0]) * i64::from(weights[0])).wrapping_add(i64::from(differences[1]) * i64::from(weights[1]))
}

/// From one of a vertex's values, with so many more bits below its point, to the units of the pixel loop.
#[inline(always)]
fn finish(index: usize, value: i64, bits: u32) -> i32 {
    match index {
        U | V if bits == 0 => (value << COARSER) as i32,
        U | V => (value >> (bits - COARSER)) as i32,
        _ => (value >> (bits + FINER)) as i32,
    }
}
