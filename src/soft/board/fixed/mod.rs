//! Shades the triangles of a plain surface. Floating point ends once a triangle is set up; `fill` has none.

mod fill;

use fill::{Gradients, Loop, Paint};

use super::Pixel;
use super::brush::{Groups, Placed};
use super::light::{Colors, Lighter};
use super::painter::{Job, Strip};
use super::spans::{Triangle, WIDEST};
use super::weights::Terms;
use crate::frame::Surface;
use crate::model::Filter;
use crate::soft::grid::Rect;
use crate::soft::piece::TriangleId;
use crate::soft::project::{Point, SUBPIXELS};
use crate::soft::stats::Counts;

/// Whether a board draws a surface in fixed point, so that it needs no program but `Displace`.
pub(crate) fn is_fixed(surface: &Surface) -> bool {
    let material = &surface.material;
    surface.shader.programs.is_plain && (material.texture.is_none() || material.sampler.filter == Filter::Point)
}

pub(super) struct Fixed<'a, P> {
    placed: Placed<'a>,
    whole: Rect,
    lighter: Lighter<'a>,
    paint: Paint<'a>,
    fill: Loop<P>,
    gradients: Gradients,
    pixel_count: usize,
}

impl<'a, P: Pixel> Fixed<'a, P> {
    pub fn new(job: &Job<'a>, placed: Placed<'a>, normals: Option<&'a Groups>, colors: &'a mut Colors) -> Self {
        let (paint, lighter) =
            (Paint::new(&placed.piece.draw.surface.material), Lighter::new(job.frame, placed, normals, colors));
        Self {
            placed,
            whole: job.whole,
            lighter,
            fill: paint.choose_loop(),
            paint,
            gradients: Gradients::default(),
            pixel_count: 0,
        }
    }

    pub fn counts(&self) -> Counts {
        Counts {
            vertices_shaded: self.lighter.count.into(),
            pixels_shaded: self.pixel_count as u64,
            ..Counts::default()
        }
    }

    pub fn draw(&mut self, triangle: &Triangle<'_>, strip: &mut Strip<'_, P>) {
        let mut is_set_up = false;
        triangle.for_each_span(|span| {
            let Some(span) = span.visible(&strip.depths[strip.range(&span)]) else { return };
            // Most triangles show no pixel, and need neither light nor gradients.
            if !core::mem::replace(&mut is_set_up, true) {
                self.set_up(triangle.id());
            }
            let range = strip.range(&span);
            match strip.colors.get_mut(range.clone()) {
                Some(colors) => (self.fill)(&self.paint, &self.gradients, &span, &mut strip.depths[range], colors),
                None => self.cast_shadow(&span, &mut strip.depths[range]),
            }
            self.pixel_count += span.length;
        });
    }

    #[inline(never)]
    fn cast_shadow(&self, span: &super::spans::Span, depths: &mut [i32]) {
        (self.fill)(&self.paint, &self.gradients, span, depths, &mut [P::default(); WIDEST as usize][..span.length]);
    }

    #[inline(never)]
    fn set_up(&mut self, id: TriangleId) {
        let Placed { piece, points, .. } = self.placed;
        let [a, b, c, _] = piece.corners()[id.triangle()];
        let corners = [&points[usize::from(a)], &points[usize::from(b)], &points[usize::from(c)]];
        let has_perspective = !(piece.draw.surface.shader.programs.has_affine_uv && self.paint.is_textured());
        self.gradients.terms = Terms::new(corners, self.whole, has_perspective).to_fixed(reach(corners, self.whole));
        let mut color = |vertex: u8| self.lighter.color(vertex, id.is_back());
        self.gradients.set_colors([color(a), color(b), color(c)]);
        if self.paint.is_textured() {
            let vertices = piece.draw.mesh.vertices();
            let uv = |vertex: u8| vertices[piece.number(vertex.into()) as usize].uv;
            self.gradients.set_uvs(&self.paint, [uv(a), uv(b), uv(c)]);
        }
    }
}

/// How many pixels a triangle's own may lie from its anchor, across and down.
#[inline(always)]
fn reach([a, b, c]: [&Point; 3], whole: Rect) -> [f32; 2] {
    let is_clipped = (a.depth.to_bits() | b.depth.to_bits() | c.depth.to_bits()).cast_signed() < 0;
    let along = |a: f32, b: f32, c: f32, side: i32| {
        let (pixels, side) = (((b - a).abs() + (c - a).abs()) * (1.0 / SUBPIXELS as f32) + 1.0, side as f32);
        if pixels < side && !is_clipped { pixels } else { side }
    };
    [along(a.x, b.x, c.x, whole.right), along(a.y, b.y, c.y, whole.bottom)]
}
