//! Runs a surface's own programs: `Displace`, and the shading of all that is not plain.

use alloc::boxed::Box;
use core::cell::RefCell;

use fearless_simd::dispatch;

use super::Pixel;
use super::brush::{Piece, Placed};
use super::painter::{Job, Strip};
use super::pixel::{channels, to_word};
use super::spans::Triangle;
use super::weights::Terms;
use crate::frame::resources::DrawResources;
use crate::frame::signature::{COLOR, FAULT, INSTANCE, IS_KEPT, PACKED_COLOR};
use crate::frame::vertices::VertexBatch;
use crate::frame::{Stages, Surface};
use crate::lanes::{BATCH, Machine, Program, Room, Row};
use crate::model::cluster::{GROUP, MAX_VERTICES, PositionGroup, position_at};
use crate::model::{Alpha, Bounds, Vertex};
use crate::sample;
use crate::soft::Error;
use crate::soft::displace::{Displaced, finite_bounds};
use crate::soft::error::Place;
use crate::soft::format::Format;
use crate::soft::stats::Counts;

/// All the memory that programs need.
pub(super) struct General {
    pub moved: Moved,
    pub shader: Shader,
}

type Groups = [PositionGroup; MAX_VERTICES / GROUP];

/// The piece that was last displaced.
#[derive(Default)]
pub(super) struct Moved {
    pub positions: Groups,
    normals: Groups,
    has_normals: bool,
}

pub(super) struct Shader {
    vertices: VertexBatch,
    pixels: Machine,
    scratch: RefCell<sample::Scratch>,
    fragments: [Fragment; BATCH],
    /// Room for blending.
    below: Row,
}

/// One of the piece's triangles.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Face {
    number: u8,
    is_back: bool,
}

/// A pixel of a triangle.
#[derive(Clone, Copy, Default)]
struct Fragment {
    face: Face,
    x: u16,
    y: u16,
    /// 0 in a hole, and where it is shaded only for its neighbours' derivatives.
    depth: i32,
}

impl Moved {
    #[inline(never)]
    pub fn vertex(&self, own: &Vertex, index: u8) -> Vertex {
        let normal = if self.has_normals { position_at(&self.normals, index) } else { own.normal };
        Vertex { position: position_at(&self.positions, index), normal, uv: own.uv }
    }
}

impl General {
    #[inline(never)]
    pub fn new([vertex, pixel]: [Room; 2]) -> Box<Self> {
        let mut general = Box::write(
            Box::new_uninit(),
            Self {
                moved: Moved::default(),
                shader: Shader {
                    vertices: VertexBatch::default(),
                    pixels: Machine::default(),
                    scratch: RefCell::default(),
                    fragments: [Fragment::default(); BATCH],
                    below: bytemuck::Zeroable::zeroed(),
                },
            },
        );
        general.shader.vertices.make_room(vertex);
        general.shader.pixels.make_room(pixel);
        general
    }

    /// The slot is filled already, unless the frame needs more than was planned for.
    pub fn in_slot(slot: &mut Option<Box<Self>>) -> &mut Self {
        slot.get_or_insert_with(|| Self::new(Default::default()))
    }

    /// Returns the box around the moved vertices.
    pub fn displace(&mut self, job: &Job<'_>, piece: &Piece<'_>) -> Result<Bounds, Error> {
        let (Self { moved, shader }, programs) = (self, &piece.draw.surface.shader.programs);
        let Some(program) = &programs.displace else { return Ok(Bounds::EMPTY) };
        let resources = DrawResources::new(job.frame, &piece.draw.surface, job.level, &shader.scratch);
        load(&mut shader.vertices, program, &resources, piece);
        let (batch, number) = (&mut shader.vertices, |lane| piece.number(lane));
        let displaced = dispatch!(job.level, simd => Displaced::new(simd, batch, &resources, program, number))?;
        moved.positions.iter_mut().zip(displaced.positions()).for_each(|(to, group)| *to = group);
        moved.normals.iter_mut().zip(displaced.normals()).for_each(|(to, group)| *to = group);
        moved.has_normals = programs.displaces_normals;
        Ok(finite_bounds(&mut moved.positions, piece.vertex_count()))
    }
}

impl Shader {
    pub fn begin<'a>(&'a mut self, job: &'a Job<'a>, placed: Placed<'a>, moved: Option<&'a Moved>) -> Batch<'a> {
        let surface = &*placed.piece.draw.surface;
        let (programs, is_blended) = (&surface.shader.programs, surface.material.alpha == Alpha::Blend);
        // A blended colour has no alpha in a hole.
        let coverage = programs.coverage.as_ref().filter(|_| job.is_shadow() || !is_blended);
        let color = Some(&programs.color).filter(|_| !job.is_shadow());
        let in_squares = coverage.into_iter().chain(color).any(|stages| stages.pixel.takes_derivatives());
        let (loaded, count, counts, outcome) = (None, 0, Counts::default(), Ok(()));
        let moved = moved.filter(|_| !programs.is_pair);
        Batch { shader: self, job, placed, moved, surface, coverage, color, in_squares, loaded, count, counts, outcome }
    }
}

/// Puts all of a piece's vertices in the batch.
fn load<'a>(
    batch: &'a mut VertexBatch,
    program: &Program,
    resources: &DrawResources<'_>,
    piece: &Piece<'_>,
) -> &'a mut [Vertex] {
    let (mesh, instance) = (&piece.draw.mesh, piece.draw.instance(piece.transform));
    batch.prepare(program, resources);
    let room = batch.push(program, mesh, (piece.vertex_count(), |lane| piece.number(lane)), &instance);
    room.iter_mut().enumerate().for_each(|(lane, vertex)| *vertex = *piece.vertex(lane));
    room
}

/// The fragments of one piece, on their way through its programs.
pub(super) struct Batch<'a> {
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
    pub fn draw<P: Pixel>(&mut self, triangle: &Triangle<'_>, strip: &mut Strip<'_, P>) {
        let (face, limits) = (Face { number: triangle.number as u8, is_back: triangle.is_back }, self.placed.limits);
        self.counts.triangles_rasterised += 1;
        triangle.for_each_span(&limits, &mut |span, plane| {
            for (x, index) in (span.x..).zip(strip.rows.range(&span)) {
                let depth = plane.at(x, span.y);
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
        let (Job { frame, level, shadow_maps, picture, .. }, placed) = (*self.job, self.placed);
        let Shader { vertices, pixels, scratch, fragments, .. } = &mut *self.shader;
        let resources =
            DrawResources { shadow_maps, picture, ..DrawResources::new(frame, self.surface, level, scratch) };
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
            interpolate(self.job, placed, (stages, vertices.rows()), (run, first), pixels.rows_mut());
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
        let (format, mut first) = (Format::of(&self.job.frame.settings), 0);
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

/// Fills in the pixel program's inputs for some fragments of one triangle, of which the first is in lane `first`.
fn interpolate(
    job: &Job<'_>,
    placed: Placed<'_>,
    (stages, varyings): (&Stages, &[Row]),
    (run, first): (&[Fragment], usize),
    rows: &mut [Row],
) {
    /// How many fragments' weights are kept on the stack.
    const PART: usize = 32;
    let (face, piece) = (run[0].face, placed.piece);
    let ([a, b, c, _], points) =
        (piece.vertex_corners[usize::from(face.number)].map(usize::from), placed.points_of(face.number.into()));
    let terms = Terms::new(points.each_ref(), job.whole, true);
    // The first corner's value and two differences, which keeps a constant exact.
    let corners = |varying: usize| {
        let at = |vertex: usize| f32::from_bits(varyings[stages.varying_rows[varying]].0[vertex]);
        [at(a), at(b) - at(a), at(c) - at(a)]
    };
    for (first, part) in (first..).step_by(PART).zip(run.chunks(PART)) {
        let mut weights = [[0.0; 3]; PART];
        weights
            .iter_mut()
            .zip(part)
            .for_each(|(to, fragment)| *to = terms.weights(fragment.x.into(), fragment.y.into()));
        let mut rows = rows.iter_mut().map(|row| row.0[first..][..part.len()].iter_mut().zip(&weights));
        for (varying, lanes) in (0..stages.value_count).zip(&mut rows) {
            let [start, to_second, to_third] = corners(varying);
            lanes.for_each(|(lane, [second, third, _])| {
                *lane = (second * to_second + third * to_third + start).to_bits()
            });
        }
        for (axis, varyings) in stages.slopes.iter().enumerate() {
            let [of_second, of_third, of_all] = terms.planes.map(|plane| plane[1 + axis]);
            for (&varying, lanes) in varyings.iter().zip(&mut rows) {
                let [_, to_second, to_third] = corners(varying);
                for (lane, [second, third, scale]) in lanes {
                    let (second, third) = ((of_second - second * of_all) * scale, (of_third - third * of_all) * scale);
                    *lane = (second * to_second + third * to_third).to_bits();
                }
            }
        }
    }

    let (lanes, first_flat) =
        (first..first + run.len(), stages.value_count + stages.slopes[0].len() + stages.slopes[1].len());
    let instance: [u32; INSTANCE] = bytemuck::cast(piece.draw.instance(piece.transform));
    for (&flat, row) in stages.flats.iter().zip(&mut rows[first_flat..]) {
        row.0[lanes.clone()].fill(instance.get(flat).copied().unwrap_or(if face.is_back { 0 } else { !0 }));
    }
    for (axis, row) in stages.pixel_rows.iter().enumerate().filter_map(|(axis, row)| Some((axis, (*row)?))) {
        for (lane, fragment) in rows[row].0[lanes.clone()].iter_mut().zip(run) {
            // Hooks count rows from the bottom.
            let pixel = if axis == 0 { fragment.x.into() } else { job.whole.bottom - 1 - i32::from(fragment.y) };
            *lane = (pixel as f32 + 0.5).to_bits();
        }
    }
}
