//! Runs a frame's passes.

use alloc::vec::Vec;
use core::sync::atomic::{AtomicU32, Ordering};

use fearless_simd::{Level, dispatch};

use super::bin::Bins;
use super::bin::grid::{BLOCK, Cells, Grid, Rect};
use super::output::render_target::{TilePixels, Tiles};
use super::pass::{Pass, PassKind, shadow_maps};
use super::stats::timed;
use super::tile::{self, Context, Painter};
use super::workers::Workers;
use super::{Error, Stats, Tuning};
use crate::board::Preview;
use crate::board::Watch;
use crate::frame::Frame;
use crate::model::{Encoding, Picture, Texture};
use crate::sample::ShadowMaps;

/// Draws frames on the CPU. It owns all the memory that drawing needs, and keeps it from frame to frame.
pub struct Rasteriser {
    crew: Crew,
    tile_size: Option<u32>,
    passes: Vec<Pass>,
    bins: Bins,
    shadow_maps: ShadowMaps,
    /// For each tile of the shadow maps, the cells whose texels may not be 0. Most are never drawn in, and need not
    /// be cleared again.
    used_cells: Vec<SharedCells>,
    /// The picture so far as a post hook reads it, and room for one of its rows.
    so_far: (Texture, Vec<[u8; 3]>),
    preview: Preview,
    stats: Stats,
}

/// The threads, each with its memory.
struct Crew {
    level: Level,
    workers: Workers,
    painters: Vec<Painter>,
}

/// In halves, since small CPUs have no 64-bit atomics. Only the thread that has the tile touches it.
#[derive(Default)]
struct SharedCells([AtomicU32; 2]);

impl SharedCells {
    fn get(&self) -> Cells {
        bytemuck::cast(self.0.each_ref().map(|half| half.load(Ordering::Relaxed)))
    }

    fn set(&self, cells: Cells) {
        let halves: [u32; 2] = bytemuck::cast(cells);
        self.0.iter().zip(halves).for_each(|(half, bits)| half.store(bits, Ordering::Relaxed));
    }
}

impl Rasteriser {
    /// Starts the threads.
    pub fn new(tuning: Tuning) -> Result<Self, Error> {
        let workers = Workers::new(tuning.threads)?;
        let painters = (0..workers.count()).map(Painter::new).collect();
        Ok(Self {
            bins: Bins::new(workers.count()),
            crew: Crew { level: tuning.simd.level(), workers, painters },
            tile_size: tuning.tile_size,
            passes: Vec::new(),
            shadow_maps: ShadowMaps::default(),
            used_cells: Vec::new(),
            so_far: (Texture::white(), Vec::new()),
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

    fn draw_as_board(&mut self, frame: &Frame, picture: &mut Picture, watch: Option<Watch<'_>>) -> Result<(), Error> {
        let [width, height] = frame.settings.size;
        picture.resize(width, height);
        let Self { crew, preview, stats, tile_size, .. } = self;
        *stats = Stats::default();
        stats.counts = timed(&mut stats.tile_ms, || {
            preview.draw(frame, picture, &mut crew.workers, crew.level, *tile_size, watch)
        })?;
        Ok(())
    }

    fn draw_tiles(&mut self, frame: &Frame, picture: &mut Picture) -> Result<(), Error> {
        let [width, height] = frame.settings.size;
        picture.resize(width, height);
        let whole = Rect::of_size(frame.settings.size);
        self.begin(frame)?;
        self.add_pass(PassKind::Picture, whole);
        frame.post.clone().for_each(|draw| self.add_pass(PassKind::Post { draw }, whole));
        self.run_passes(frame, picture)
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
        self.crew.painters.iter_mut().for_each(|painter| drop(painter.swap_probe(Some(probe.fresh()))));
        let (drawn, mut found) = (self.draw_tiles(frame, picture), probe.fresh());
        self.crew.painters.iter_mut().filter_map(|painter| painter.swap_probe(None)).for_each(|own| found.absorb(own));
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
            self.draw_as_board(frame, picture, Some(Watch { pixel, shows: &shows }))?;
            self.draw(frame, picture)?;
        } else {
            let covers = self.draw_probing(frame, picture, &super::Probe::of_covers())?.covers;
            covers.iter().filter(|cover| cover.pixel == pixel).for_each(|cover| add(cover.object, cover.hides));
        }
        Ok(shown.into_inner())
    }

    /// Draws the same pixels with memory for only a strip of them, as a display without a framebuffer needs.
    ///
    /// `show` gets the first row's number and the strip, from the top down. A strip's height is `rows` rounded up to a
    /// multiple of 4. A frame with a post hook, which reads the whole picture, or in a board's format comes as one strip.
    pub fn draw_in_strips(
        &mut self,
        frame: &Frame,
        rows: u32,
        strip: &mut Picture,
        mut show: impl FnMut(u32, &Picture),
    ) -> Result<(), Error> {
        if !frame.post.is_empty() || frame.settings.format.is_board() {
            return self.draw(frame, strip).map(|()| show(0, strip));
        }
        let whole = Rect::of_size(frame.settings.size);
        let rows = rows.clamp(1, frame.settings.size[1]).next_multiple_of(BLOCK as u32);
        self.begin(frame)?;
        for top in (0..whole.bottom).step_by(rows as usize) {
            let area = Rect { top, bottom: top + rows as i32, ..whole }.intersection(whole);
            strip.resize(area.width() as u32, area.height() as u32);
            self.add_pass(PassKind::Picture, area);
            self.run_passes(frame, strip)?;
            self.passes.clear();
            show(top as u32, strip);
        }
        Ok(())
    }

    /// How many threads draw.
    pub fn threads(&self) -> usize {
        self.crew.workers.count()
    }

    /// The last frame's shadow maps, each stretched from dark for its farthest caster to white for its nearest.
    pub fn shadow_pictures(&self) -> impl Iterator<Item = Picture> {
        self.shadow_maps.layers.iter().map(|&layer| self.shadow_maps.picture(layer))
    }

    /// What the last frame cost.
    pub fn stats(&self) -> &Stats {
        &self.stats
    }

    /// Starts the list of passes with the shadow maps, and makes room for those.
    fn begin(&mut self, frame: &Frame) -> Result<(), Error> {
        self.stats = Stats::default();
        self.passes.clear();
        for (layer, view) in frame.shadow_views.iter().enumerate() {
            self.add_pass(PassKind::Shadow { layer }, Rect::of_size(view.size));
        }
        let sizes = frame.shadow_views.iter().map(|view| view.size[0]);
        // A frame that needs none leaves them, since it may share a window with one that does.
        if frame.shadow_views.is_empty() || sizes.clone().eq(self.shadow_maps.layers.iter().map(|layer| layer.size)) {
            return Ok(());
        }
        let pitch = ShadowMaps::pitch_for(sizes.clone().max().unwrap_or(0));
        self.shadow_maps = shadow_maps(sizes, pitch)?;
        self.used_cells =
            self.passes.iter().flat_map(|pass| 0..pass.grid.tile_count()).map(|_| SharedCells::default()).collect();
        Ok(())
    }

    fn add_pass(&mut self, kind: PassKind, area: Rect) {
        let first_bin = self.passes.last().map_or(0, |pass| pass.first_bin + pass.grid.tile_count());
        self.passes.push(Pass { kind, grid: Grid::new(area, self.tile_size, self.threads()), first_bin });
    }

    fn run_passes(&mut self, frame: &Frame, picture: &mut Picture) -> Result<(), Error> {
        let Self { crew, passes, bins, shadow_maps, used_cells, so_far: (so_far, row), stats, .. } = self;
        timed(&mut stats.bin_ms, || bins.fill(&mut crew.workers, crew.level, frame, passes))?;
        stats.counts.clusters_binned += bins.item_count() as u64;
        for pass in &*passes {
            let context = Context { frame, pass, bins, shadow_maps: None, picture: None };
            match pass.kind {
                PassKind::Shadow { layer } => {
                    let (first_row, pitch) = (shadow_maps.layers[layer].first_row as usize, shadow_maps.pitch);
                    let tiles =
                        Tiles::new(pass.grid, &mut shadow_maps.depths[first_row * pitch..], pitch, crew.painters.len());
                    timed(&mut stats.shadow_ms, || crew.draw_shadow(&context, &tiles, &used_cells[pass.first_bin..]))?;
                }
                PassKind::Picture => {
                    let context = Context { shadow_maps: Some(shadow_maps), ..context };
                    timed(&mut stats.tile_ms, || crew.draw_color(&context, picture))?;
                }
                PassKind::Post { .. } => timed(&mut stats.post_ms, || {
                    let encoding = if frame.settings.linear { Encoding::Srgb } else { Encoding::Plain };
                    so_far.refill(picture, encoding, row);
                    crew.draw_color(
                        &Context { shadow_maps: Some(shadow_maps), picture: Some(so_far), ..context },
                        picture,
                    )
                })?,
            }
        }
        crew.painters.iter_mut().for_each(|painter| stats.counts += painter.take_counts());
        Ok(())
    }
}

impl Crew {
    fn draw_shadow(
        &mut self,
        context: &Context<'_>,
        tiles: &Tiles<'_>,
        used_cells: &[SharedCells],
    ) -> Result<(), Error> {
        let level = self.level;
        self.for_each_tile(context, tiles, |painter, target, has_items| {
            let used = &used_cells[target.tile().index];
            let stale = used.get();
            if has_items {
                used.set(dispatch!(level, simd => tile::draw_shadow(simd, painter, context, target, stale))?);
            } else if stale != 0 {
                target.fill(0);
                used.set(0);
            }
            Ok(())
        })
    }

    fn draw_color(&mut self, context: &Context<'_>, picture: &mut Picture) -> Result<(), Error> {
        let (level, settings, is_post) = (self.level, &context.frame.settings, context.picture.is_some());
        let tiles =
            Tiles::new(context.pass.grid, picture.words_mut(), context.pass.grid.area().width(), self.painters.len());
        self.for_each_tile(context, &tiles, |painter, target, has_items| {
            if has_items && settings.multisample && !is_post {
                dispatch!(level, simd => tile::draw_color::<_, 4>(simd, painter, context, target))?;
            } else if has_items {
                dispatch!(level, simd => tile::draw_color::<_, 1>(simd, painter, context, target))?;
            } else if !is_post {
                target.fill(u32::from_le_bytes(settings.background));
            }
            Ok(())
        })
    }

    /// `draw` gets a painter that has loaded the tile's items, and whether there are any.
    fn for_each_tile(
        &mut self,
        context: &Context<'_>,
        tiles: &Tiles<'_>,
        draw: impl Fn(&mut Painter, &mut TilePixels<'_>, bool) -> Result<(), Error> + Sync,
    ) -> Result<(), Error> {
        self.workers.run(&mut self.painters, context.pass.grid.tile_count(), |painter| {
            while let Some(mut target) = tiles.claim(painter.number).filter(|_| !context.frame.is_interrupted()) {
                let has_items = painter.load(context, &target.tile());
                draw(painter, &mut target, has_items).inspect_err(|_| tiles.abandon())?;
            }
            Ok(())
        })
    }
}
