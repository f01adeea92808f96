//! Lists a piece's fragments, runs them through its programs, and writes the results.

use fearless_simd::dispatch;

use super::inputs::interpolate;
use super::{Face, Fragment, Moved, Shader, load};
use crate::board::Pixel;
use crate::board::pipeline::Placed;
use crate::board::pixel::{channels, to_word};
use crate::board::spans::SpanRoom;
use crate::board::strip::Strip;
use crate::board::triangle::Triangle;
use crate::board::worker::Job;
use crate::frame::resources::DrawResources;
use crate::frame::signature::{COLOR, FAULT, IS_KEPT, PACKED_COLOR};
use crate::frame::{Stages, Surface};
use crate::lanes::BATCH;
use crate::model::Alpha;
use crate::soft::Error;
use crate::soft::error::Place;
use crate::soft::output::format::Format;
use crate::soft::stats::Counts;

impl Shader {
    pub fn begin<'a>(&'a mut self, job: &'a Job<'a>, placed: Placed<'a>, moved: Option<&'a Moved>) -> Batch<'a> {
        let surface = &*placed.piece.draw.surface;
        let programs = &surface.shader.programs;
        let is_blended = surface.material.alpha == Alpha::Blend;
        // A blended colour has no alpha in a hole.
        let coverage = programs.coverage.as_ref().filter(|_| job.is_shadow() || !is_blended);
        let color = Some(&programs.color).filter(|_| !job.is_shadow());
        let in_squares = coverage.into_iter().chain(color).any(|stages| stages.pixel.takes_derivatives());
        let loaded = None;
        let count = 0;
        let counts = Counts::default();
        let outcome = Ok(());
        let moved = moved.filter(|_| !programs.is_pair);
        Batch { shader: self, job, placed, moved, surface, coverage, color, in_squares, loaded, count, counts, outcome }
    }
}

/// The fragments of one piece, on their way through its programs.
pub(in crate::board) struct Batch<'a> {
    shader: &'a mut Shader,
    job: &'a Job<'a>,
    placed: Placed<'a>,
    /// What the vertex program is given in place of the mesh's own vertices.
    moved: Option<&'a Moved>,
    surface: &'a Surface,
    coverage: Option<&'a Stages>,
    color: Option<&'a Stages>,
    /// Whether whole 2x2 squares are listed, for a shader that takes derivatives.
    in_squares: bool,
    /// The stages whose varyings the vertex batch holds.
    loaded: Option<&'a Stages>,
    count: usize,
    counts: Counts,
    outcome: Result<(), Error>,
}

impl<'a> Batch<'a> {
    pub fn draw<P: Pixel>(&mut self, triangle: &Triangle<'_>, room: &mut SpanRoom, strip: &mut Strip<'_, P>) {
        let Placed { limits, is_mirrored, .. } = self.placed;
        let face = Face { number: triangle.number, is_back: triangle.is_back(is_mirrored) };
        self.counts.triangles_rasterised += 1;
        triangle.for_each_span(&limits, room, &mut |span, plane| {
            for (x, index) in (span.x..).zip(strip.rows.range(&span)) {
                let depth = plane.at(x - span.x);
                if depth > strip.depths[index] {
                    self.push(Fragment { face, x: x as u16, y: span.y as u16, depth }, strip);
                }
            }
        });
    }

    pub fn finish<P: Pixel>(mut self, strip: &mut Strip<'_, P>) -> Result<Counts, Error> {
        self.flush(strip);
        self.outcome.map(|()| self.counts)
    }

    #[inline(always)]
    fn push<P: Pixel>(&mut self, fragment @ Fragment { face, x, y, .. }: Fragment, strip: &mut Strip<'_, P>) {
        let is_known = |first: &Fragment| (first.face, first.x, first.y) == (face, x & !1, y & !1);
        let has_square = self.in_squares && self.count >= 4 && is_known(&self.shader.fragments[self.count - 4]);
        if !has_square && self.count == BATCH {
            self.flush(strip);
        }
        if !self.in_squares {
            self.shader.fragments[self.count] = fragment;
            self.count += 1;
            return;
        }
        for corner in (0..4).filter(|_| !has_square) {
            self.shader.fragments[self.count] =
                Fragment { face, x: x & !1 | corner & 1, y: y & !1 | corner >> 1, depth: 0 };
            self.count += 1;
        }
        self.shader.fragments[self.count - 4 + usize::from(x & 1 | (y & 1) << 1)] = fragment;
    }

    #[inline(never)]
    fn flush<P: Pixel>(&mut self, strip: &mut Strip<'_, P>) {
        if self.count > 0 && self.outcome.is_ok() {
            self.outcome = self.shade().map(|()| self.write(strip));
        }
        self.count = 0;
    }

    /// Finds the holes, and leaves the colours in the machine.
    fn shade(&mut self) -> Result<(), Error> {
        if let Some(stages) = self.coverage {
            self.run(stages)?;
            let Shader { fragments, pixels, .. } = &mut *self.shader;
            let is_kept = &pixels.rows()[stages.pixel.output_row(IS_KEPT)].0[..self.count];
            fragments.iter_mut().zip(is_kept).for_each(|(fragment, is_kept)| fragment.depth &= is_kept.cast_signed());
        }
        let Some(stages) = self.color else { return Ok(()) };
        self.run(stages)?;
        if !self.surface.shader.programs.color_has_faults {
            return Ok(());
        }
        let codes = &self.shader.pixels.rows()[stages.pixel.output_row(FAULT)].0;
        let first = (0..self.count).find(|&lane| codes[lane] != 0 && self.shader.fragments[lane].depth > 0);
        first.map_or(Ok(()), |lane| Err(Error::raised(self.surface, codes[lane], self.place(lane))))
    }

    fn place(&self, lane: usize) -> Place {
        let Fragment { x, y, .. } = self.shader.fragments[lane];
        if self.job.is_shadow() { Place::ShadowTexel([x.into(), y.into()]) } else { Place::Pixel([x.into(), y.into()]) }
    }

    fn run(&mut self, stages: &'a Stages) -> Result<(), Error> {
        let Job { frame, level, inputs, .. } = *self.job;
        let placed = self.placed;
        let Shader { vertices, pixels, scratch, fragments, .. } = &mut *self.shader;
        let resources = DrawResources { inputs, ..DrawResources::new(frame, self.surface, level, scratch) };
        let mut ran = Ok(());
        if !self.loaded.replace(stages).is_some_and(|loaded| core::ptr::eq(loaded, stages)) {
            let loaded = load(vertices, &stages.vertex, &resources, placed.piece);
            if let Some(moved) = self.moved {
                loaded.iter_mut().zip(0..=u8::MAX).for_each(|(vertex, lane)| *vertex = moved.vertex(vertex, lane));
            }
            self.counts.vertices_shaded += vertices.len() as u64;
            ran = dispatch!(level, simd => vertices.run(simd, &stages.vertex, &resources).map(drop));
            pixels.prepare(&stages.pixel, &resources);
        }
        let mut first = 0;
        for run in fragments[..self.count].chunk_by(|a, b| a.face == b.face) {
            interpolate(self.job, placed, stages, vertices.rows(), run, first, pixels.rows_mut());
            first += run.len();
        }
        self.counts.pixels_shaded += self.count as u64;
        let ran = ran.and_then(|()| pixels.run(level, &stages.pixel, &resources, self.count));
        ran.map_err(|fault| Error::in_hook(self.surface, fault.clone(), self.place(fault.lane.min(self.count - 1))))
    }

    /// Fragments of one batch may hide each other, so their depths are tested again.
    fn write<P: Pixel>(&mut self, strip: &mut Strip<'_, P>) {
        let Shader { pixels, fragments, below, .. } = &mut *self.shader;
        let result = |stages: &Stages, scalar: usize| &pixels.rows()[stages.pixel.output_row(scalar)].0;
        let Some(stages) = self.color.filter(|_| self.surface.material.alpha == Alpha::Blend) else {
            let colors = self.color.map(|stages| result(stages, PACKED_COLOR));
            for (lane, fragment) in
                fragments[..self.count].iter().enumerate().filter(|(_, fragment)| fragment.depth > 0)
            {
                let index = strip.rows.index(fragment.x.into(), fragment.y.into());
                if fragment.depth > strip.depths[index] {
                    strip.depths[index] = fragment.depth;
                    colors.inspect(|colors| strip.colors[index] = P::pack(channels(colors[lane])));
                }
            }
            return;
        };
        // No two pixels of one triangle are the same, so they can be blended side by side.
        let format = Format::of(self.job.frame, self.job.pass);
        let mut first = 0;
        for run in fragments[..self.count].chunk_by(|a, b| a.face == b.face) {
            let shown = || run.iter().enumerate().filter(|(_, fragment)| fragment.depth > 0);
            for (lane, fragment) in shown() {
                below.0[lane] = to_word(strip.colors[strip.rows.index(fragment.x.into(), fragment.y.into())]);
            }
            let source = [0, 1, 2, 3].map(|channel| bytemuck::cast_slice(&result(stages, COLOR + channel)[first..]));
            dispatch!(self.job.level, simd => format.over(simd, source, &mut below.0[..run.len().next_multiple_of(16)]));
            for (lane, fragment) in shown() {
                strip.colors[strip.rows.index(fragment.x.into(), fragment.y.into())] = P::pack(channels(below.0[lane]));
            }
            first += run.len();
        }
    }
}
