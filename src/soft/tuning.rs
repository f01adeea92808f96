//! Choices that change the speed, and never a pixel.

use fearless_simd::Level;

/// Choices that change the speed, and never a pixel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tuning {
    /// How many threads draw; `None` for one on each core.
    pub threads: Option<usize>,
    /// The side of a tile, rounded up to a power of two from 8 to 128; `None` suits it to the picture.
    pub tile_size: Option<u32>,
    /// Which instructions may be used.
    pub simd: Simd,
}

/// The widest vector instructions that may be used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Simd {
    /// The best that this CPU has.
    #[default]
    Auto,
    /// At most AVX2.
    Avx2,
    /// Only what every CPU of this kind has, and no generated machine code.
    Baseline,
}

impl Simd {
    pub(crate) fn level(self) -> Level {
        let best = crate::hints::best_simd_level();
        match self {
            Self::Baseline => twinlight_lanes::lowest_level(),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Self::Avx2 => best.as_avx2().map_or(best, Level::Avx2),
            _ => best,
        }
    }
}
