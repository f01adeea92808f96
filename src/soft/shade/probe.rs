//! Watches the pixel programs as they run, to say which object covers a pixel and how it got its colour.

use alloc::vec::Vec;
use core::ops::Range;

use super::{Destination, Job};
use crate::frame::signature::{COLOR, FAULT, IS_KEPT, PRINTED, PRINTED_COUNT};
use crate::lanes::{BATCH, Machine, Row};
use crate::soft::Error;
use crate::soft::error::Place;

/// The most words of one pixel's printing that are read.
const MOST_WORDS: usize = 1 << 13;
/// Lanes come in squares of 2x2 for a program that takes derivatives.
const SQUARE: usize = 4;

/// What to watch for, and what has been found.
#[derive(Default)]
pub(crate) struct Probe {
    /// Without one, it lists what covers every pixel.
    pixel: Option<[u32; 2]>,
    /// Those of any one pixel are in the order of drawing. Post hooks are left out.
    pub covers: Vec<Cover>,
    pub hits: Vec<Hit>,
}

/// A triangle left some colour in a pixel.
pub(crate) struct Cover {
    pub pixel: [u32; 2],
    pub draw: u32,
    /// Whether nothing is left of what was there.
    pub hides: bool,
}

/// A triangle was shaded at the watched pixel.
pub(crate) struct Hit {
    pub draw: usize,
    pub triangle: u32,
    pub samples: u32,
    pub is_kept: bool,
    pub fault: Option<Error>,
    /// What the shader printed.
    pub words: Vec<u32>,
    pub is_cut_short: bool,
}

impl Probe {
    pub fn of_covers() -> Self {
        Self::default()
    }

    /// The frame's shaders must have been compiled to print.
    pub fn of_pixel(pixel: [u32; 2]) -> Self {
        Self { pixel: Some(pixel), ..Self::default() }
    }

    /// One for the same thing that has found nothing yet.
    pub(crate) fn fresh(&self) -> Self {
        Self { pixel: self.pixel, ..Self::default() }
    }

    pub(crate) fn absorb(&mut self, other: Self) {
        self.covers.extend(other.covers);
        self.hits.extend(other.hits);
    }

    /// Runs a batch whose inputs are ready, and notes what comes of it. It leaves the inputs as they were.
    #[cold]
    pub(crate) fn watch(
        &mut self,
        machine: &mut Machine,
        job: &Job<'_>,
        batch: Range<usize>,
        destination: &Destination<'_>,
    ) -> Result<(), Error> {
        let fragments = batch.clone().filter(|&fragment| job.samples(fragment) > 0);
        let watched =
            Vec::from_iter(fragments.filter(|&at| self.pixel.is_none_or(|pixel| job.fragments.pixel(at) == pixel)));
        let is_coverage = matches!(destination, Destination::Coverage(_));
        if watched.is_empty() || self.pixel.is_none() && (is_coverage || job.pass.reads.texture.is_some()) {
            return Ok(());
        }
        let inputs = machine.rows()[..job.stages.pixel.inputs().len()].to_vec();
        if self.pixel.is_some() {
            for fragment in watched {
                let hit = hit(machine, job, &inputs, fragment, fragment - batch.start)?;
                // A fragment that passes the test for holes is met again if it shows.
                self.hits.extend((!is_coverage || !hit.is_kept).then_some(hit));
            }
        } else {
            let is_blended = matches!(destination, Destination::Blend(_) | Destination::BlendFloats(_));
            if is_blended {
                job.run(machine, batch.clone())?;
            }
            for fragment in watched {
                let alpha = || f32::from_bits(job.result(machine, COLOR + 3)[fragment - batch.start]);
                let alpha = if is_blended { alpha() } else { 1.0 };
                let draw = job.origin(fragment).0 as u32;
                let hides = alpha == 1.0 && job.fragments.misses(fragment) == 0;
                self.covers.extend((alpha > 0.0).then(|| Cover { pixel: job.fragments.pixel(fragment), draw, hides }));
            }
        }
        machine.rows_mut()[..inputs.len()].copy_from_slice(&inputs);
        Ok(())
    }
}

/// A run gives one printed word for each lane: the one that its last input asks for. So the fragment's square is
/// copied across the batch, and each copy asks for another word.
fn hit(machine: &mut Machine, job: &Job<'_>, inputs: &[Row], fragment: usize, lane: usize) -> Result<Hit, Error> {
    let square = lane / SQUARE * SQUARE;
    let corner = lane % SQUARE;
    let program = &job.stages.pixel;
    let mut words = Vec::new();
    let count = loop {
        for (row, input) in machine.rows_mut().iter_mut().zip(inputs) {
            row.0 = core::array::from_fn(|at| {
                input.0[if program.takes_derivatives() { square + at % SQUARE } else { lane }]
            });
        }
        machine.rows_mut()[inputs.len() - 1].0 = core::array::from_fn(|at| (words.len() + at / SQUARE) as u32);
        let ran = machine.run(job.resources.level, program, &job.resources, BATCH);
        ran.map_err(|fault| Error::in_hook(job.resources.surface, fault, job.place(fragment)))?;
        words.extend(job.result(machine, PRINTED)[corner..BATCH].iter().step_by(SQUARE));
        let count = job.result(machine, PRINTED_COUNT)[corner] as usize;
        if words.len() >= count.min(MOST_WORDS) {
            break count;
        }
    };
    words.truncate(count);
    let (draw, triangle) = job.origin(fragment);
    let code = job.result(machine, FAULT)[corner];
    let place = Place::Pixel(job.fragments.pixel(fragment));
    Ok(Hit {
        draw,
        triangle,
        samples: job.samples(fragment),
        is_kept: job.result(machine, IS_KEPT)[corner] != 0,
        fault: (code != 0).then(|| Error::raised(job.resources.surface, code, place)),
        is_cut_short: words.len() < count,
        words,
    })
}
