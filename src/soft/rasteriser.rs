//! Runs a frame's passes.

use alloc::vec::Vec;

use super::bin::grid::{Grid, Rect};
use super::bin::{Bins, Work};
use super::images::Images;
use super::pass::Tiling;
use super::stats::timed;
use super::threads::Threads;
use super::tile::{Context, OutputMerge};
use super::{Error, Stats, Tuning};
use crate::board::{PixelProbe, Preview};
use crate::frame::resources::Inputs;
use crate::frame::{Format, Frame, ImageId, Pass, Progress, Reads, StepUniforms};
use crate::model::Picture;

/// Draws frames on the CPU. It owns all the memory that drawing needs, and keeps it from frame to frame.
pub struct Rasteriser {
    threads: Threads,
    tile_size: Option<u32>,
    /// Of the passes that the bins hold.
    tilings: Vec<Tiling>,
    bins: Bins,
    images: Images,
    progress: Progress,
    preview: Preview,
    stats: Stats,
}

impl Rasteriser {
    /// Starts the threads.
    pub fn new(tuning: Tuning) -> Result<Self, Error> {
        let threads = Threads::new(tuning.threads, tuning.simd.level())?;
        Ok(Self {
            bins: Bins::new(threads.workers.count()),
            threads,
            tile_size: tuning.tile_size,
            tilings: Vec::new(),
            images: Images::default(),
            progress: Progress::default(),
            preview: Preview::default(),
            stats: Stats::default(),
        })
    }

    /// Draws a finished frame, giving the picture its size.
    pub fn draw(&mut self, frame: &Frame, picture: &mut Picture) -> Result<(), Error> {
        match frame.settings.format.is_board() {
            true => self.draw_as_board(frame, picture, None),
            false => self.draw_tiles(frame, picture),
        }
    }

    fn draw_as_board(
        &mut self,
        frame: &Frame,
        picture: &mut Picture,
        probe: Option<PixelProbe<'_>>,
    ) -> Result<(), Error> {
        picture.try_resize(frame.settings.size).map_err(Error::refused("the picture"))?;
        let Self { threads, preview, stats, tile_size, .. } = self;
        *stats = Stats::default();
        stats.counts = timed(&mut stats.tile_ms, || {
            preview.draw(frame, picture, &mut threads.workers, threads.level, *tile_size, probe)
        })?;
        Ok(())
    }

    fn draw_tiles(&mut self, frame: &Frame, picture: &mut Picture) -> Result<(), Error> {
        self.stats = Stats::default();
        self.images.make_room(frame);
        core::mem::swap(picture, &mut self.images.render_targets[ImageId::PICTURE].bytes);
        let drawn = self.run_steps(frame).and_then(|()| self.run_passes(frame));
        core::mem::swap(picture, &mut self.images.render_targets[ImageId::PICTURE].bytes);
        self.threads.memories.iter_mut().for_each(|worker| self.stats.counts += worker.take_counts());
        drawn
    }

    /// Draws as ever, and returns what copies of the probe found meanwhile. Only tiles can be probed, so a board's
    /// frame is drawn both ways.
    #[cfg(feature = "std")]
    pub(crate) fn draw_probing(
        &mut self,
        frame: &Frame,
        picture: &mut Picture,
        probe: &super::Probe,
    ) -> Result<super::Probe, Error> {
        self.threads.memories.iter_mut().for_each(|worker| drop(worker.swap_probe(Some(probe.fresh()))));
        let drawn = self.draw_tiles(frame, picture);
        let mut found = probe.fresh();
        self.threads.memories.iter_mut().filter_map(|worker| worker.swap_probe(None)).for_each(|own| found.absorb(own));
        drawn?;
        if frame.settings.format.is_board() {
            self.draw(frame, picture)?;
        }
        Ok(found)
    }

    /// Draws as ever, and returns the objects that show in one pixel, in the order of drawing. Any shaders will do.
    #[cfg(feature = "std")]
    pub(crate) fn draw_naming(
        &mut self,
        frame: &Frame,
        picture: &mut Picture,
        pixel: [u32; 2],
    ) -> Result<Vec<u32>, Error> {
        let shown = spin::mutex::SpinMutex::<_>::new(Vec::new());
        let add = |object: u32, hides: bool| {
            let mut shown = shown.lock();
            shown.retain(|&known| !hides && known != object);
            shown.push(object);
        };
        if frame.settings.format.is_board() {
            let shows = |draw: usize, hides| add(frame.draws[draw].object, hides);
            let pixel = pixel.map(|along| along.min(crate::frame::Settings::MAX_SIDE) as i32);
            self.draw_as_board(frame, picture, Some(PixelProbe { pixel, shows: &shows }))?;
            self.draw(frame, picture)?;
        } else {
            let covers = self.draw_probing(frame, picture, &super::Probe::of_covers())?.covers;
            covers
                .iter()
                .filter(|cover| cover.pixel == pixel)
                .for_each(|cover| add(frame.draws[cover.draw as usize].object, cover.hides));
        }
        Ok(shown.into_inner())
    }

    /// Draws a frame that has no picture, even a board's, for [`Rasteriser::floats`].
    #[cfg(feature = "std")]
    pub(crate) fn draw_floats(&mut self, frame: &Frame) -> Result<(), Error> {
        self.draw_tiles(frame, &mut Picture::default())
    }

    /// The texels of one of the last frame's images of floats.
    #[cfg(feature = "std")]
    pub(crate) fn floats(&self, image: ImageId) -> &[[f32; 4]] {
        match &self.images.snapshots[image] {
            crate::frame::resources::Snapshot::Floats(texture) => texture.texels(),
            _ => &[],
        }
    }

    /// How many threads draw.
    pub fn threads(&self) -> usize {
        self.threads.workers.count()
    }

    /// The last frame's shadow maps, each stretched from dark for its farthest caster to white for its nearest.
    pub fn shadow_pictures(&self) -> impl Iterator<Item = Picture> {
        let maps = &self.images.shadow_maps;
        maps.layers.iter().take(self.images.used_layer_count).map(|&layer| maps.picture(layer))
    }

    /// What the last frame cost.
    pub fn stats(&self) -> &Stats {
        &self.stats
    }

    /// Brings the buffers up to the frame's time.
    fn run_steps(&mut self, frame: &Frame) -> Result<(), Error> {
        if frame.images.buffers.is_empty() {
            return Ok(());
        }
        let passes = &frame.simulation.passes;
        let mut steps = self.progress.take_steps(frame)?;
        if steps.start == 0 {
            self.images.clear_buffers(frame)?;
        }
        self.bin(frame, passes)?;
        while !frame.is_interrupted()
            && let Some(step) = steps.next()
        {
            // Only the last step is probed.
            self.threads.memories.iter_mut().for_each(|worker| worker.reset_probe());
            for (index, pass) in passes.iter().enumerate() {
                let StepUniforms { hook, engine } = &StepUniforms::new(frame, pass, step);
                self.run(
                    frame,
                    pass,
                    index,
                    Inputs { hook_uniforms: hook, engine_uniforms: engine, ..Inputs::bare(frame) },
                )?;
            }
        }
        self.progress.reach(steps.start);
        Ok(())
    }

    fn run_passes(&mut self, frame: &Frame) -> Result<(), Error> {
        *self.threads.was_cut_short.get_mut() = false;
        let (kept, key) = frame.reuse_shadow_maps(self.images.shadow_key.take());
        let passes = &frame.passes[kept..];
        self.bin(frame, passes)?;
        if kept == 0 {
            self.images.fit_shadow_maps(frame, &self.tilings)?;
        }
        passes.iter().enumerate().try_for_each(|(index, pass)| self.run(frame, pass, index, Inputs::bare(frame)))?;
        self.images.shadow_key = key.filter(|_| kept > 0 || !*self.threads.was_cut_short.get_mut());
        Ok(())
    }

    fn bin(&mut self, frame: &Frame, passes: &[Pass]) -> Result<(), Error> {
        let Self { threads, tilings, bins, stats, .. } = self;
        tilings.clear();
        for pass in passes {
            let grid = Grid::new(Rect::of_size(pass.view.size), self.tile_size, threads.workers.count());
            let scissor = pass.scissor.map(|sides| sides.map(i32::from));
            let scissor = scissor.map_or(grid.area(), |[left, top, right, bottom]| Rect { left, top, right, bottom });
            tilings.push(Tiling { grid, scissor, first_bin: tilings.last().map_or(0, Tiling::end_bin) });
        }
        let reads = Reads::default();
        let inputs = Inputs { images: Some((&reads, &self.images.snapshots)), ..Inputs::bare(frame) };
        let work = Work { frame, passes, tilings, inputs };
        timed(&mut stats.bin_ms, || bins.fill(&mut threads.workers, threads.level, work))?;
        stats.counts.meshlets_binned += bins.item_count() as u64;
        Ok(())
    }

    /// `index` is the pass's place among those that were binned. Of `inputs` only the uniforms count.
    fn run(&mut self, frame: &Frame, pass: &Pass, index: usize, inputs: Inputs<'_>) -> Result<(), Error> {
        let Self { threads, tilings, bins, images, stats, .. } = self;
        let total_ms = match pass.has_depth_buffer {
            _ if pass.is_depth_only() => &mut stats.shadow_ms,
            true => &mut stats.tile_ms,
            false => &mut stats.post_ms,
        };
        timed(total_ms, || {
            images.begin(frame, pass)?;
            let Images { render_targets, snapshots, shadow_maps, used_cells, .. } = images;
            let inputs = Inputs { images: Some((&pass.reads, snapshots)), ..inputs };
            let tiling = &tilings[index];
            let context = Context { frame, pass, tiling, bins, inputs, output: pass.output, merge: OutputMerge::Bytes };
            let format = frame.images[pass.render_target].format;
            if format == Format::Depth {
                threads.draw_depths(&context, shadow_maps, used_cells)?;
                images.note_casters(pass, tiling);
                return Ok(());
            }
            let inputs = Inputs { shadow_maps: pass.reads.shadow_maps.map(|_| &*shadow_maps), ..inputs };
            let render_target = &mut render_targets[pass.render_target];
            if format == Format::Bytes {
                threads.draw_bytes(&Context { inputs, ..context }, render_target.bytes.words_mut())?;
            } else {
                threads.draw_floats(
                    &Context { inputs, merge: OutputMerge::Floats, ..context },
                    render_target.floats.texels_mut(),
                )?;
            }
            images.end(frame, pass);
            Ok(())
        })
    }
}
