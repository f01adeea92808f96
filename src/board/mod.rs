//! Draws a frame in memory that is fixed beforehand, as a board must.
//!
//! The geometry is the tiles' own (`project`, `clip`, `shape`), taken one lane at a time, so a triangle covers the same
//! pixels and has the same depth plane. What differs is the order of work, since a board has no room for bins and a
//! buffer of ids, and no vectors: on a Cortex-M4F, setting up eight lanes and walking 4x4 blocks takes some ten times
//! the instructions that one lane and rows do.
//!
//! 1. The picture is cut into strips, and only one strip has a depth buffer (`worker`).
//! 2. Pieces are drawn near to far, from a list of fixed length (`queue`).
//! 3. A piece is projected once for each strip that it reaches (`pipeline`, `points`), and its triangles' equations are
//!    stepped through in rows (`triangle`, `spans`).
//! 4. A span is shaded at once: in fixed point if its surface is plain (`fixed`), else by its programs (`general`).
//!
//! No pixel depends on the height of a strip, the length of the list or the number of cores.

mod fixed;
mod general;
mod integers;
mod memory;
mod piece;
mod pipeline;
mod pixel;
mod points;
mod preview;
mod probe;
mod queue;
mod spans;
mod strip;
mod triangle;
mod weights;
mod worker;

use alloc::vec::Vec;

use fearless_simd::Level;
use spin::mutex::SpinMutex;

#[cfg(feature = "std")]
pub(crate) use fixed::is_fixed;
pub(crate) use memory::{Needs, Plan};
pub use pixel::Pixel;
use pixel::to_word;
pub(crate) use preview::Preview;
pub(crate) use probe::PixelProbe;
use worker::{Job, StripWorker};

use crate::frame::resources::{Inputs, Snapshot};
use crate::frame::{Frame, ImageId, Pass, PerImage};
use crate::model::Texture;
use crate::sample::ShadowMaps;
use crate::soft::Error;
use crate::soft::bin::grid::Rect;
use crate::soft::pass::shadow_maps;
use crate::soft::stats::Counts;

/// A share of a frame. Each core that calls it takes strips until none is left.
pub type Work<'a> = &'a (dyn Fn() + Sync);

/// Calls the work on some cores, and returns when they all have finished.
pub(crate) type Share<'a> = &'a mut dyn FnMut(Work<'_>);

/// All the memory for drawing frames that have the same [`Needs`].
pub(crate) struct Strips {
    cores: Cores,
    shadow_maps: ShadowMaps,
    /// The picture so far, if a pass reads it, and room for one of its rows.
    snapshots: PerImage<Snapshot>,
    row: Vec<u32>,
}

struct Cores {
    level: Level,
    rows: usize,
    workers: Vec<StripWorker>,
}

/// Whole rows of a pass, from row `top` down.
struct Band<'a, T> {
    pixels: &'a mut [T],
    pitch: usize,
    top: u32,
}

impl Strips {
    pub fn new(needs: &Needs, plan: Plan, level: Level) -> Result<Self, Error> {
        let workers = (0..plan.cores).map(|_| StripWorker::new(needs, plan)).collect();
        let snapshot = needs.post_layout().map(|layout| Snapshot::Bytes(Texture::blank(layout, Vec::new())));
        Ok(Self {
            cores: Cores { level, rows: plan.rows, workers },
            shadow_maps: shadow_maps(needs.shadow_sizes(), needs.shadow_pitch())?,
            row: alloc::vec![0; if snapshot.is_some() { needs.size[0] as usize } else { 0 }],
            snapshots: PerImage {
                transient: snapshot.map_or_else(Vec::new, |own| alloc::vec![own]),
                buffers: Vec::new(),
            },
        })
    }

    /// Fills `band` with whole rows of the picture, from the top down, and each time calls `show` with the first row's
    /// number. A frame with a post hook needs a band that holds it all.
    pub fn draw<P: Pixel>(
        &mut self,
        frame: &Frame,
        band: &mut [P],
        share: Share<'_>,
        probe: Option<PixelProbe<'_>>,
        show: &mut dyn FnMut(u32, &[P]),
    ) -> Result<(), Error> {
        let Self { cores, shadow_maps, snapshots, row } = self;
        let is_drawable = |pass: &Pass| pass.is_depth_only() || pass.render_target == ImageId::PICTURE;
        if !frame.passes.iter().chain(&frame.simulation.passes).all(is_drawable) {
            return Err(Error::NotForBoards);
        }
        for pass in frame.passes.iter().filter(|pass| pass.is_depth_only()) {
            let job = cores.begin(frame, pass);
            let pitch = shadow_maps.pitch;
            let first = shadow_maps.layers[pass.layer as usize].first_row as usize * pitch;
            let depths = &mut shadow_maps.depths[first..][..pass.view.size[1] as usize * pitch];
            cores.run(&job, Band { pixels: depths, pitch, top: 0 }, share, |worker, area, depths| {
                worker.draw_shadow::<P>(&job, area, bytemuck::cast_slice_mut(depths), pitch)
            })?;
        }

        let [width, height] = frame.settings.size.map(|side| side as usize);
        for top in (0..height as u32).step_by(band.len() / width) {
            let count = band.len().min((height - top as usize) * width);
            let band = &mut band[..count];
            for pass in frame.passes.iter().filter(|pass| !pass.is_depth_only()) {
                if let (Some(_), [Snapshot::Bytes(so_far)]) = (pass.reads.texture, &mut snapshots.transient[..]) {
                    for (y, pixels) in (0..).zip(band.chunks(width)) {
                        row.iter_mut().zip(pixels).for_each(|(word, pixel)| *word = to_word(*pixel));
                        so_far.store_row(0, y, bytemuck::cast_slice(row));
                    }
                }
                // A frame of several bands has one such pass, whose list of pieces serves them all.
                let job = if top == 0 { cores.begin(frame, pass) } else { cores.job(frame, pass) };
                let shadow_maps = pass.reads.shadow_maps.map(|_| &*shadow_maps);
                let inputs = Inputs { shadow_maps, images: Some((&pass.reads, snapshots)), ..job.inputs };
                let job = Job { inputs, probe: probe.filter(|_| pass.has_depth_buffer), ..job };
                cores.run(&job, Band { pixels: band, pitch: width, top }, share, |worker, area, colors| {
                    worker.draw(&job, area, colors)
                })?;
            }
            show(top, band);
        }
        Ok(())
    }

    pub(crate) fn take_counts(&mut self) -> Counts {
        let mut counts = Counts::default();
        self.cores.workers.iter_mut().for_each(|worker| counts += worker.take_counts());
        counts
    }
}

impl Cores {
    fn begin<'a>(&mut self, frame: &'a Frame, pass: &'a Pass) -> Job<'a> {
        self.workers.iter_mut().for_each(StripWorker::begin_pass);
        self.job(frame, pass)
    }

    fn job<'a>(&self, frame: &'a Frame, pass: &'a Pass) -> Job<'a> {
        let whole = Rect::of_size(pass.view.size);
        Job { frame, pass, whole, level: self.level, inputs: Inputs::bare(frame), probe: None }
    }

    /// Cuts a band into strips.
    fn run<T: Send>(
        &mut self,
        job: &Job<'_>,
        Band { pixels, pitch, top }: Band<'_, T>,
        share: Share<'_>,
        draw: impl Fn(&mut StripWorker, Rect, &mut [T]) -> Result<(), Error> + Sync,
    ) -> Result<(), Error> {
        let strips = SpinMutex::<_>::new(pixels.chunks_mut(self.rows * pitch).zip((top as i32..).step_by(self.rows)));
        let workers = SpinMutex::<_>::new(self.workers.iter_mut());
        let outcome = SpinMutex::<_>::new(Ok(()));
        let next_strip = || strips.lock().next().filter(|_| !job.frame.is_interrupted());
        let work = || {
            let Some(worker) = workers.lock().next() else { return };
            while let Some((strip, top)) = next_strip() {
                let area = Rect { top, bottom: top + (strip.len() / pitch) as i32, ..job.whole };
                if let Err(error) = draw(worker, area, strip) {
                    *outcome.lock() = Err(error);
                    strips.lock().by_ref().for_each(drop);
                }
            }
        };
        share(&work);
        // In case no core took the work.
        work();
        outcome.into_inner()
    }
}
