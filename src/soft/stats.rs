//! What a frame cost, stage by stage.

/// The times and counts of the last frame. Without the `std` feature the times are zero.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Stats {
    pub(crate) bin_ms: f64,
    pub(crate) shadow_ms: f64,
    pub(crate) tile_ms: f64,
    pub(crate) post_ms: f64,
    pub(crate) counts: Counts,
}

/// Summed over the picture and its shadow maps.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Counts {
    pub meshlets_binned: u64,
    pub meshlets_occluded: u64,
    pub triangles_rasterised: u64,
    pub vertices_shaded: u64,
    pub pixels_shaded: u64,
    pub triangles_shaded_whole: u64,
}

impl Stats {
    /// Each stage's name and wall-clock milliseconds, in the order that they run.
    pub fn stages(&self) -> impl Iterator<Item = (&'static str, f64)> {
        [("bin", self.bin_ms), ("shadows", self.shadow_ms), ("tiles", self.tile_ms), ("post", self.post_ms)].into_iter()
    }

    /// How much work there was. A meshlet or triangle counts once for each tile that it reaches.
    pub fn counts(&self) -> impl Iterator<Item = (&'static str, u64)> {
        let counts = self.counts;
        [
            ("meshlets_binned", counts.meshlets_binned),
            ("meshlets_occluded", counts.meshlets_occluded),
            ("triangles_rasterised", counts.triangles_rasterised),
            ("vertices_shaded", counts.vertices_shaded),
            ("pixels_shaded", counts.pixels_shaded),
            ("triangles_shaded_whole", counts.triangles_shaded_whole),
        ]
        .into_iter()
    }
}

impl core::ops::AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.meshlets_binned += other.meshlets_binned;
        self.meshlets_occluded += other.meshlets_occluded;
        self.triangles_rasterised += other.triangles_rasterised;
        self.vertices_shaded += other.vertices_shaded;
        self.pixels_shaded += other.pixels_shaded;
        self.triangles_shaded_whole += other.triangles_shaded_whole;
    }
}

/// Runs a stage, and adds its time to `total_ms`.
pub(crate) fn timed<T>(total_ms: &mut f64, stage: impl FnOnce() -> T) -> T {
    #[cfg(feature = "std")]
    let start = std::time::Instant::now();
    let result = stage();
    #[cfg(feature = "std")]
    let elapsed_ms = start.elapsed().as_secs_f64() * 1e3;
    #[cfg(not(feature = "std"))]
    let elapsed_ms = 0.0;
    *total_ms += elapsed_ms;
    result
}
