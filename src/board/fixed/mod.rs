//! Shades the triangles of a plain surface. Floating point ends once a triangle is set up.
//!
//! Values run straight across a triangle that is too small for perspective to show. Across any other they are exact
//! at every few pixels, and run straight between those.

mod fill;
mod light;
mod linear;
mod shadows;
mod vertices;

use core::hint::black_box;

use bytemuck::Zeroable;
use fill::{ALPHA, COLORS, Loop, SpanShading, U, V, VALUES};
use light::{LIGHT_BITS, Lights};
use linear::{Gains, Linear};
use shadows::{Receiver, Shadowed};
use vertices::{COARSER, FINER, Known, Vertices};

use super::Pixel;
use super::general::Moved;
use super::integers::{mix, rough_size};
use super::pipeline::Placed;
use super::spans::{Span, SpanRoom, Spans, spans_of_small};
use super::strip::Strip;
use super::triangle::{Corner, Plane, SLOPE_BITS, Triangle};
use super::weights::{Ramp, Terms, WEIGHT_BITS};
use super::worker::Job;
use crate::frame::Surface;
use crate::model::{Alpha, Filter, Shading};
use crate::soft::bin::grid::Rect;
use crate::soft::geometry::project::{Point, SUBPIXELS};
use crate::soft::geometry::shape::SMALL;
use crate::soft::stats::Counts;

const STRIDE: i32 = 16;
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
}

#[repr(C)]
pub(super) struct Fixed<'a, P> {
    shading: SpanShading<'a>,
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
    stride: i32,
}

impl<'a, P: Pixel> Fixed<'a, P> {
    #[inline(always)]
    pub fn new(job: &Job<'a>, placed: Placed<'a>, moved: Option<&'a Moved>, scratch: &'a mut Scratch) -> Self {
        let surface = &placed.piece.draw.surface;
        let Scratch { known, receiver } = scratch;
        let (linear, gains) = Linear::of(job.frame, placed.piece.draw).unzip();
        let shading = SpanShading::new(&surface.material, linear);
        let gains = gains.unwrap_or(Gains::NONE);
        let light_unit = gains.light * (1 << LIGHT_BITS) as f32;
        let is_lit = surface.material.shading != Shading::Unlit;
        let maps = job.inputs.shadow_maps.filter(|_| is_lit);
        let lights = (is_lit && maps.is_none() && !job.is_shadow()).then(|| Lights::of(job.frame));
        Self {
            vertices: Vertices::new(
                placed.piece,
                moved,
                lights,
                shading.color_scale::<P>() * gains.tint,
                light_unit,
                known,
            ),
            placed,
            whole: job.whole,
            has_perspective: !(surface.shader.programs.has_affine_uv && surface.material.texture.is_some()),
            shadowed: maps.map(|maps| Shadowed::new(job.frame, maps, light_unit, receiver)),
            fill: if job.is_shadow() { fill::cast_shadow } else { shading.choose_loop() },
            shading,
            triangle_count: 0,
            pixel_count: 0,
        }
    }

    pub fn counts(&self) -> Counts {
        Counts {
            triangles_rasterised: self.triangle_count.into(),
            vertices_shaded: self.vertices.count.into(),
            pixels_shaded: self.pixel_count as u64,
            ..Counts::default()
        }
    }

    #[inline(always)]
    pub fn draw(&mut self, triangle: &Triangle<'_>, room: &mut SpanRoom, strip: &mut Strip<'_, P>) {
        // The rare ways get copies, so that the usual one keeps the triangle in registers.
        let shape = triangle.shape();
        let extent = triangle.shape().extent();
        if extent >= SMALL {
            return self.draw_carefully(&{ *triangle }, room, strip);
        }
        // Many triangles show no pixel even at their nearest, and need neither light nor planes.
        let spans = spans_of_small(&shape, &self.placed.limits.scissor, room);
        let Some(spans) = spans.and_then(|spans| strip.open_part(spans, triangle.nearest(extent))) else { return };
        if !self.draw_ordinary(triangle, extent, &spans, strip) {
            self.draw_carefully(&{ *triangle }, room, strip);
        }
    }

    /// Returns false, with nothing drawn, if the triangle is not ordinary.
    #[inline(always)]
    fn draw_ordinary(
        &mut self,
        triangle: &Triangle<'_>,
        extent: i32,
        spans: &Spans<'_>,
        strip: &mut Strip<'_, P>,
    ) -> bool {
        let origin = [spans.left, spans.top];
        let Some(ordinary) = triangle.ordinary(extent, origin, &self.placed.limits) else { return false };
        self.shading.depth = ordinary.depth;
        if triangle.is_clipped || self.shadowed.is_some() || shows_perspective(triangle, extent) && self.has_perspective
        {
            self.draw_curved(&{ *triangle }, &{ *spans }, strip);
            return true;
        }
        self.triangle_count += u32::from(COUNTS);
        let values = self.vertices.values(triangle.number, ordinary.is_clockwise != self.placed.is_mirrored);
        set_straight_planes(&mut self.shading, values, &ordinary.weights, triangle.corners[0].way_to(origin));
        self.count_pixels(spans);
        (self.fill)(&mut self.shading, spans, strip);
        true
    }

    #[inline(always)]
    fn count_pixels(&mut self, spans: &Spans<'_>) {
        if COUNTS {
            self.pixel_count += spans.iter().map(|span| span.length).sum::<usize>();
        }
    }

    #[inline(never)]
    fn draw_curved(&mut self, triangle: &Triangle<'_>, spans: &Spans<'_>, strip: &mut Strip<'_, P>) {
        let depth = self.shading.depth;
        let mut curved = None;
        for span in spans.iter() {
            let depth = depth.moved([span.x - spans.left, span.y - spans.top]);
            self.draw_in_strides(triangle, &mut curved, span, &depth, strip);
        }
    }

    #[inline(never)]
    fn draw_carefully(&mut self, triangle: &Triangle<'_>, room: &mut SpanRoom, strip: &mut Strip<'_, P>) {
        let limits = self.placed.limits;
        let mut curved = None;
        triangle.walk_carefully(&limits, room, &mut |span, depth| {
            self.draw_in_strides(triangle, &mut curved, span, depth, strip);
        });
    }

    #[inline(never)]
    fn curved(&mut self, triangle: &Triangle<'_>) -> Curved {
        self.triangle_count += u32::from(COUNTS);
        let [a, b, c] = self.placed.points_of(triangle.number);
        let is_back = triangle.is_back(self.placed.is_mirrored);
        // How many pixels the triangle's own may lie from its anchor.
        let reach = |place: fn(&Point) -> f32, side: i32| {
            let way = (place(&b) - place(&a)).abs() + (place(&c) - place(&a)).abs();
            let pixels = way * (1.0 / SUBPIXELS as f32) + 1.0;
            let side = side as f32;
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

    /// `curved` is worked out when a pixel first shows.
    #[inline(never)]
    fn draw_in_strides(
        &mut self,
        triangle: &Triangle<'_>,
        curved: &mut Option<Curved>,
        span @ Span { x, y, length }: Span,
        depth: &Plane,
        strip: &mut Strip<'_, P>,
    ) {
        let mut column = strip.hidden_length(&span, depth) as i32;
        let last = length as i32 - 1;
        if column > last {
            return;
        }
        let curved = curved.get_or_insert_with(|| self.curved(triangle));
        let mut weights = curved.weights_at(x + column, y);
        while column <= last {
            let stride = curved.stride.min(last - column);
            let ends = if stride > 0 { curved.weights_at(x + column + stride, y) } else { weights };
            let step = |corner: usize| (ends[corner] - weights[corner]) / stride.max(1);
            curved.set_planes(&mut self.shading.planes, weights, [step(0), step(1)]);
            self.shading.depth = Plane::along(depth.at(column), depth.right);
            let drawn = stride + i32::from(column + stride == last);
            let spans = Spans { left: x + column, top: y, rows: &[[0, drawn]] };
            self.count_pixels(&spans);
            match &self.shadowed {
                None => (self.fill)(&mut self.shading, &spans, strip),
                Some(shadowed) => fill::in_shadows(&mut self.shading, shadowed, &spans, strip),
            }
            column += drawn;
            weights = ends;
        }
    }
}

impl Curved {
    #[inline(never)]
    fn weights_at(&self, x: i32, y: i32) -> [i32; 2] {
        self.terms.weights(x, y)
    }

    /// For a row whose weights start with these values, and change by `steps` for each pixel.
    #[inline(never)]
    fn set_planes(&self, planes: &mut [Plane; VALUES], weights: [i32; 2], steps: [i32; 2]) {
        for (index, (plane, &Ramp { first, changes })) in planes.iter_mut().zip(&self.ramps).enumerate() {
            let change = |weights| finish(index, mix(changes, weights), WEIGHT_BITS);
            *plane = Plane::along(finish(index, first.into(), 0).wrapping_add(change(weights)), change(steps));
        }
    }
}

/// `way` leads from the first corner to the pixel that the planes are counted from.
#[inline(always)]
fn set_straight_planes(
    shading: &mut SpanShading<'_>,
    [a, b, c]: [&[i32; VALUES]; 3],
    weights: &[[i32; 2]; 2],
    way: [i32; 2],
) {
    let has_alpha = shading.alpha != Alpha::Opaque;
    let mut set = |index: usize, [right, down]: [[i32; 2]; 2], way: [i32; 2]| {
        let Ramp { first, changes } = Ramp::new([a[index], b[index], c[index]]);
        let slopes @ [right, down] = [right, down].map(|weights| finish(index, mix(changes, weights), SLOPE_BITS));
        let start = finish(index, first.into(), 0).wrapping_add((mix(slopes, way) >> SUBPIXELS.ilog2()) as i32);
        shading.planes[index] = Plane { start, right, down };
    };
    // The compiler would otherwise widen these before a branch, and then multiply all 64 bits.
    let given = (*weights, way);
    let (weights, way) = *black_box(&given);
    for index in [COLORS[0], COLORS[1], COLORS[2], U, V] {
        set(index, weights, way);
    }
    if has_alpha {
        let (weights, way) = *black_box(&given);
        set(ALPHA, weights, way);
    }
}

/// Whether leaving perspective out would move the middle of an edge by more than a pixel.
#[inline(always)]
fn shows_perspective(triangle: &Triangle<'_>, extent: i32) -> bool {
    #[inline(never)]
    fn along_an_edge([a, b, c]: &[&Corner; 3]) -> bool {
        [(a, b), (b, c), (c, a)].into_iter().any(|(from, to)| {
            let length = (to.x - from.x).abs().max((to.y - from.y).abs());
            let sum = to.inverse_w + from.inverse_w;
            (to.inverse_w - from.inverse_w).abs() * length as f32 > sum * (2 * SUBPIXELS) as f32
        })
    }
    // A rough bound settles it for nearly all. A float's bits differ by about 2^23 times the share that it does.
    let [a, b, c] = triangle.corners.map(|corner| corner.inverse_w.to_bits().cast_signed());
    let spread = rough_size(b.wrapping_sub(a)) + rough_size(c.wrapping_sub(a));
    (u64::from(spread) * u64::from(extent.cast_unsigned())) >> 32 >= (6 * SUBPIXELS as u64) >> (32 - 23)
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
