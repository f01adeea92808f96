//! Shades the triangles of a plain surface. Floating point ends once a triangle is set up.
//!
//! Values run straight across a triangle that is too small for perspective to show. Across any other they are exact
//! at every few pixels, and run straight between those.

mod fill;
mod light;
mod shadows;
mod vertices;

use core::hint::black_box;

use bytemuck::Zeroable;
use fill::{ALPHA, COLORS, Loop, Paint, U, V, VALUES};
use light::Lights;
use shadows::{Receiver, Shadowed};
use vertices::{COARSER, FINER, Known, Vertices};

use super::Pixel;
use super::brush::Placed;
use super::general::Moved;
use super::integers::{mix, rough_size};
use super::painter::Job;
use super::spans::{ShortEdge, Span, walk};
use super::strip::Strip;
use super::triangle::{Corner, Plane, SHORT, SLOPE_BITS, Triangle};
use super::weights::{Ramp, Terms, WEIGHT_BITS};
use crate::frame::Surface;
use crate::model::{Alpha, Filter, Shading};
use crate::soft::grid::Rect;
use crate::soft::project::{Point, SUBPIXELS};
use crate::soft::stats::Counts;

const STRIDE: usize = 16;
/// The most rows that a short triangle covers.
const MOST_ROWS: usize = (2 * SHORT / SUBPIXELS) as usize;
/// Only the desktop shows how much was drawn.
const COUNTS: bool = cfg!(feature = "std");

/// Whether a board draws a surface in fixed point, so that it needs no program but `Displace`.
pub(crate) fn is_fixed(surface: &Surface) -> bool {
    let material = &surface.material;
    surface.shader.programs.is_plain && (material.texture.is_none() || material.sampler.filter == Filter::Point)
}

#[derive(Zeroable)]
pub(super) struct Scratch {
    known: Known,
    receiver: Receiver,
    spans: [Span; MOST_ROWS],
}

pub(super) struct Fixed<'a, P> {
    shader: Shader<'a, P>,
    spans: &'a mut [Span; MOST_ROWS],
}

#[repr(C)]
struct Shader<'a, P> {
    paint: Paint<'a>,
    vertices: Vertices<'a>,
    placed: Placed<'a>,
    whole: Rect,
    has_perspective: bool,
    /// With this, the vertices' colours are unlit.
    shadowed: Option<Shadowed<'a>>,
    fill: Loop<P>,
    triangle_count: u32,
    pixel_count: usize,
}

/// A triangle whose values do not run straight.
struct Curved {
    ramps: [Ramp; VALUES],
    terms: Terms<i32>,
    stride: usize,
}

impl<'a, P: Pixel> Fixed<'a, P> {
    #[inline(always)]
    pub fn new(job: &Job<'a>, placed: Placed<'a>, moved: Option<&'a Moved>, scratch: &'a mut Scratch) -> Self {
        let (surface, Scratch { known, receiver, spans }) = (&placed.piece.draw.surface, scratch);
        let (paint, is_lit) = (Paint::new(&surface.material), surface.material.shading != Shading::Unlit);
        let maps = job.shadow_maps.filter(|maps| is_lit && !maps.layers.is_empty());
        let lights = (is_lit && maps.is_none() && !job.is_shadow()).then(|| Lights::of(job.frame));
        let shader = Shader {
            vertices: Vertices::new(placed.piece, moved, lights, paint.color_scale::<P>(), known),
            placed,
            whole: job.whole,
            has_perspective: !(surface.shader.programs.has_affine_uv && surface.material.texture.is_some()),
            shadowed: maps.map(|maps| Shadowed::new(job.frame, maps, receiver)),
            fill: if job.is_shadow() { fill::cast_shadow } else { paint.choose_loop() },
            paint,
            triangle_count: 0,
            pixel_count: 0,
        };
        Self { shader, spans }
    }

    pub fn counts(&self) -> Counts {
        Counts {
            triangles_rasterised: self.shader.triangle_count.into(),
            vertices_shaded: self.shader.vertices.count.into(),
            pixels_shaded: self.shader.pixel_count as u64,
            ..Counts::default()
        }
    }

    #[inline(always)]
    pub fn draw(&mut self, triangle: &Triangle<'_>, strip: &mut Strip<'_, P>) {
        if !triangle.is_short() {
            return self.shader.draw_carefully(&{ *triangle }, strip);
        }
        // Half of all triangles show no pixel even at their nearest, and need neither light nor planes.
        let (nearest, mut count) = (triangle.nearest(), 0);
        walk::<ShortEdge>(triangle, &self.shader.placed.limits.scissor, |span| {
            if let Some(span) = strip.first_shown(span, nearest) {
                self.spans[count % MOST_ROWS] = span;
                count += 1;
            }
        });
        if let Some(spans @ [_, ..]) = self.spans.get(..count) {
            self.shader.shade(&{ *triangle }, spans, strip);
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
        if triangle.is_clipped
            || self.shadowed.is_some()
            || shows_perspective(triangle, ordinary.size) && self.has_perspective
        {
            return self.draw_curved(triangle, spans, strip);
        }
        self.triangle_count += u32::from(COUNTS);
        let [a, b, c] = self.vertices.values(triangle.number, ordinary.is_clockwise != self.placed.is_mirrored);
        let plane = |index: usize, [right, down]: [[i32; 2]; 2], corner: &Corner| {
            let Ramp { first, changes } = Ramp::new([a[index], b[index], c[index]]);
            let slope = |weights| finish(index, mix(changes, weights), SLOPE_BITS);
            corner.plane(finish(index, first.into(), 0), [slope(right), slope(down)])
        };
        // The compiler would otherwise widen these before a branch, and then multiply all 64 bits.
        let weights = ordinary.weights;
        let afresh = || (*black_box(&weights), **black_box(&triangle.corners[0]));
        let (weights, corner) = afresh();
        for index in [COLORS[0], COLORS[1], COLORS[2], U, V] {
            self.paint.planes[index] = plane(index, weights, &corner);
        }
        if self.paint.alpha != Alpha::Opaque {
            let (weights, corner) = afresh();
            self.paint.planes[ALPHA] = plane(ALPHA, weights, &corner);
        }
        self.count_pixels(spans);
        (self.fill)(&self.paint, spans, strip);
    }

    #[inline(always)]
    fn count_pixels(&mut self, spans: &[Span]) {
        if COUNTS {
            self.pixel_count += spans.iter().map(|span| span.length).sum::<usize>();
        }
    }

    #[inline(never)]
    fn draw_curved(&mut self, triangle: &Triangle<'_>, spans: &[Span], strip: &mut Strip<'_, P>) {
        let curved = self.curved(triangle);
        spans.iter().for_each(|span| self.draw_in_strides(&curved, *span, strip));
    }

    #[inline(never)]
    fn draw_carefully(&mut self, triangle: &Triangle<'_>, strip: &mut Strip<'_, P>) {
        let (limits, mut curved) = (self.placed.limits, None);
        triangle.walk_carefully(&limits, &mut |span @ Span { x, y, length }, depth| {
            if let Some(span) = strip.first_shown(span, depth.at(x, y).max(depth.at(x + length as i32 - 1, y))) {
                self.paint.depth = *depth;
                let curved = curved.get_or_insert_with(|| self.curved(triangle));
                self.draw_in_strides(curved, span, strip);
            }
        });
    }

    #[inline(never)]
    fn curved(&mut self, triangle: &Triangle<'_>) -> Curved {
        self.triangle_count += u32::from(COUNTS);
        let ([a, b, c], is_back) = (self.placed.points_of(triangle.number), triangle.is_back(self.placed.is_mirrored));
        // How many pixels the triangle's own may lie from its anchor.
        let reach = |place: fn(&Point) -> f32, side: i32| {
            let way = (place(&b) - place(&a)).abs() + (place(&c) - place(&a)).abs();
            let (pixels, side) = (way * (1.0 / SUBPIXELS as f32) + 1.0, side as f32);
            if pixels < side && !triangle.is_clipped { pixels } else { side }
        };
        let reach = [reach(|point| point.x, self.whole.right), reach(|point| point.y, self.whole.bottom)];
        let terms_with = |has_perspective| Terms::new([&a, &b, &c], self.whole, has_perspective).to_fixed(reach);
        // A corner behind the eye has no place on the screen to run straight from.
        let has_perspective = self.has_perspective || [a, b, c].iter().any(|corner| corner.inverse_w < 0.0);
        let terms = terms_with(has_perspective);
        if let Some(shadowed) = &mut self.shadowed {
            let sites = self.vertices.sites(triangle.number, is_back);
            shadowed.set_triangle(sites, if has_perspective { terms } else { terms_with(true) });
        }
        // A level floor and all 2D content are equally far along a whole row.
        let stride = if terms.planes[2][1].unsigned_abs() < 64 { 16 * STRIDE } else { STRIDE };
        let [a, b, c] = self.vertices.values(triangle.number, is_back);
        Curved { ramps: core::array::from_fn(|index| Ramp::new([a[index], b[index], c[index]])), terms, stride }
    }

    #[inline(never)]
    fn draw_in_strides(&mut self, curved: &Curved, Span { mut x, y, mut length }: Span, strip: &mut Strip<'_, P>) {
        let mut weights = curved.weights_at(x, y);
        while let Some(last) = length.checked_sub(1) {
            let stride = last.min(curved.stride);
            let ends = if stride > 0 { curved.weights_at(x + stride as i32, y) } else { weights };
            let step = |corner: usize| (ends[corner] - weights[corner]) / stride.max(1) as i32;
            curved.set_planes(&mut self.paint.planes, x, weights, [step(0), step(1)]);
            let span = Span { x, y, length: stride + usize::from(stride == last) };
            self.count_pixels(&[span]);
            match &self.shadowed {
                None => (self.fill)(&self.paint, &[span], strip),
                Some(shadowed) => fill::in_shadows(&self.paint, shadowed, span, strip),
            }
            (x, length, weights) = (x + span.length as i32, length - span.length, ends);
        }
    }
}

impl Curved {
    #[inline(never)]
    fn weights_at(&self, x: i32, y: i32) -> [i32; 2] {
        self.terms.weights(x, y)
    }

    /// For a row whose weights have these values at `x`, and change by `steps` for each pixel.
    #[inline(never)]
    fn set_planes(&self, planes: &mut [Plane; VALUES], x: i32, weights: [i32; 2], steps: [i32; 2]) {
        for (index, (plane, &Ramp { first, changes })) in planes.iter_mut().zip(&self.ramps).enumerate() {
            let change = |weights| finish(index, mix(changes, weights), WEIGHT_BITS);
            *plane = Plane::along(x, finish(index, first.into(), 0).wrapping_add(change(weights)), change(steps));
        }
    }
}

/// Whether leaving perspective out would move the middle of an edge by more than a pixel.
#[inline(always)]
fn shows_perspective(triangle: &Triangle<'_>, size: u32) -> bool {
    #[inline(never)]
    fn along_an_edge([a, b, c]: &[&Corner; 3]) -> bool {
        [(a, b), (b, c), (c, a)].into_iter().any(|(from, to)| {
            let (length, sum) = ((to.x - from.x).abs().max((to.y - from.y).abs()), to.inverse_w + from.inverse_w);
            (to.inverse_w - from.inverse_w).abs() * length as f32 > sum * (2 * SUBPIXELS) as f32
        })
    }
    // A rough bound settles it for nearly all. A float's bits differ by about 2^23 times the share that it does.
    let [a, b, c] = triangle.corners.map(|corner| corner.inverse_w.to_bits().cast_signed());
    let spread = rough_size(b.wrapping_sub(a)) + rough_size(c.wrapping_sub(a));
    (u64::from(spread) * u64::from(size)) >> 32 >= (6 * SUBPIXELS as u64) >> (32 - 23)
        && along_an_edge(&triangle.corners)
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
