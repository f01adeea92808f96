//! Gives fragments the lanes of a batch, and notes their triangles for `interpolate`.

use alloc::vec::Vec;

use fearless_simd::f32x8;
use fearless_simd::prelude::*;

use super::fragments::Span;
use crate::frame::Stages;
use crate::lanes::{BATCH, Row};
use crate::model::meshlet::{self, MAX_VERTICES};
use crate::soft::geometry::project::Point;

/// Eight varyings of one vertex, or eight values of one instance.
pub(crate) type Octet = [f32; 8];

/// How many octets a surface's inputs take.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Layout {
    pub varying_octets: usize,
    pub flat_octets: usize,
}

impl Layout {
    pub fn of(stages: &Stages) -> Self {
        let octets = |values: &[usize]| values.len().div_ceil(8).max(1);
        Self { varying_octets: octets(&stages.varying_rows), flat_octets: octets(&stages.flats) }
    }

    pub fn stride(self) -> usize {
        3 * self.varying_octets + self.flat_octets
    }
}

/// Where a triangle's corners are among its piece's points, and among the vertex program's results.
#[derive(Clone, Copy, Default)]
pub(crate) struct Corners {
    pub points: meshlet::Corners,
    pub lanes: meshlet::Corners,
}

/// Those of a piece's triangles that have fragments still to shade.
pub(crate) struct VisiblePiece<'a> {
    pub spans: &'a [Span],
    pub corners: &'a [Corners],
    pub points: &'a [Point; MAX_VERTICES],
    /// The vertex program's results, a vertex at a time.
    pub varyings: &'a [Octet],
    pub flats: &'a [Octet],
    /// Which of the flat values says whether a face is a front one.
    pub front_flat: Option<usize>,
}

/// Some lanes that all belong to one triangle. A narrow chunk's last lanes may not, and are written again later.
#[derive(Clone, Copy, Default)]
pub(crate) struct Chunk {
    pub triangle: u8,
    pub lane: u8,
}

/// For each triangle: the terms of its second and third corners' weights, and the sum of all three, as planes.
#[repr(C, align(32))]
#[derive(Clone, Copy, bytemuck::Zeroable)]
pub(crate) struct Planes {
    /// The point of the picture that is nearest to the first corner, in pixels from the centre of the tile's first.
    pub anchor: [[f32; BATCH + 8]; 2],
    /// Each one's value there, and its change for a pixel to the right and down.
    pub terms: [[[f32; BATCH + 8]; 3]; 3],
}

/// The triangles of the batch that is being filled.
pub(crate) struct Interpolator {
    /// The second and third corners' weights, and what their terms were scaled by to get them.
    pub weights: [Row; 3],
    pub corners: [[Point; 3]; BATCH],
    pub planes: Planes,
    /// For each triangle: each octet of varyings at the first corner and how it differs at the other two; then the
    /// flat values.
    pub octets: Vec<Octet>,
    pub layout: Layout,
    pub narrow: [Chunk; BATCH + 2],
    pub wide: [Chunk; BATCH / 16],
    pub counts: Counts,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Counts {
    pub triangles: usize,
    pub lanes: usize,
    pub narrow: usize,
    pub wide: usize,
}

impl Default for Interpolator {
    fn default() -> Self {
        Self {
            weights: bytemuck::Zeroable::zeroed(),
            corners: bytemuck::Zeroable::zeroed(),
            planes: bytemuck::Zeroable::zeroed(),
            octets: Vec::new(),
            layout: Layout::default(),
            narrow: [Chunk::default(); BATCH + 2],
            wide: Default::default(),
            counts: Counts::default(),
        }
    }
}

impl Interpolator {
    pub fn prepare(&mut self, stages: &Stages) {
        self.layout = Layout::of(stages);
        self.octets.resize(self.octets.len().max(BATCH * self.layout.stride()), [0.0; 8]);
        self.counts = Counts::default();
    }

    pub fn lane_count(&self) -> usize {
        self.counts.lanes
    }

    /// Gives lanes to a piece's fragments from `next` on, until the batch is full. Moves both `next` and the piece's
    /// spans past what was added.
    #[inline(always)]
    pub fn add<S: Simd>(&mut self, simd: S, piece: &mut VisiblePiece<'_>, next: &mut usize) {
        // Nearly all surfaces have this layout, for which the inner loops vanish.
        const SMALLEST: Layout = Layout { varying_octets: 1, flat_octets: 1 };
        match self.layout {
            SMALLEST => self.add_laid_out(simd, SMALLEST, piece, next),
            layout => self.add_laid_out(simd, layout, piece, next),
        }
    }

    #[inline(always)]
    fn add_laid_out<S: Simd>(&mut self, simd: S, layout: Layout, piece: &mut VisiblePiece<'_>, next: &mut usize) {
        let Counts { mut triangles, mut lanes, mut narrow, mut wide } = self.counts;
        let width = layout.varying_octets;
        let batch_start = *next - lanes;
        let mut finished = 0;
        let varyings = &piece.varyings[..BATCH * width];
        let octets = &mut self.octets[..BATCH * layout.stride()];
        for (span, corners) in piece.spans.iter().zip(piece.corners) {
            let triangle = triangles % BATCH;
            for corner in 0..3 {
                self.corners[triangle][corner] = piece.points[usize::from(corners.points[corner])];
            }
            let own = &mut octets[triangle * layout.stride()..][..layout.stride()];
            for octet in 0..width {
                let at = |corner: usize| &varyings[usize::from(corners.lanes[corner]) * width + octet];
                let a = f32x8::load_array_ref(simd, at(0));
                let b = f32x8::load_array_ref(simd, at(1));
                let c = f32x8::load_array_ref(simd, at(2));
                own[3 * octet..][..3].copy_from_slice(&[a.to_array(), (b - a).to_array(), (c - a).to_array()]);
            }
            own[3 * width..].copy_from_slice(&piece.flats[..layout.flat_octets]);
            if let Some(flat) = piece.front_flat {
                own[3 * width..].as_flattened_mut()[flat] = f32::from_bits(if span.id.is_back() { 0 } else { !0 });
            }

            let end = span.end as usize - batch_start;
            let count = end.min(BATCH) - lanes;
            let chunk = |lane: usize| Chunk { triangle: triangle as u8, lane: lane as u8 };
            let rest = lanes + count / 16 * 16;
            while lanes < rest {
                self.wide[wide % (BATCH / 16)] = chunk(lanes);
                lanes += 16;
                wide += 1;
            }
            self.narrow[narrow % BATCH] = chunk(rest);
            self.narrow[narrow % BATCH + 1] = chunk(rest + 8);
            triangles += 1;
            lanes = end.min(BATCH);
            narrow += (count % 16).div_ceil(8);
            finished += usize::from(end <= BATCH);
            if end >= BATCH {
                break;
            }
        }
        self.counts = Counts { triangles, lanes, narrow, wide };
        *next = batch_start + lanes;
        piece.spans = &piece.spans[finished..];
        piece.corners = &piece.corners[finished..];
    }
}
