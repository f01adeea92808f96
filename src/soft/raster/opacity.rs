//! A tile of a shadow map's layer of blended casters: the nearest depth, and in its low bits the opacity of them all.

use alloc::vec::Vec;

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16};
use fearless_simd_macros::simd;

use super::alpha_test::Waiting;
use super::blocks::Block;
use super::depth::DepthBuffer;
use super::{BlockWriter, Coverage, Sink};
use crate::sample::OPACITY_MASK;
use crate::soft::bin::piece::TriangleId;

/// As in `shaders/shadow.hlsl`.
const MOST_OPACITY: f32 = 31.0 / 32.0;
const LEAST_ALPHA: f32 = 1.0 / 255.0;

#[derive(Default)]
pub(crate) struct OpacityBuffer {
    pub texels: DepthBuffer,
    /// What the shader gave for each waiting fragment.
    pub alphas: Vec<f32>,
}

/// Adds the waiting blocks, where they lie before the solid casters.
#[simd]
pub(crate) fn accumulate<S: Simd>(simd: S, buffer: &mut OpacityBuffer, waiting: &Waiting, solid: &[Block]) {
    let mut rest = &buffer.alphas[..];
    for (block, lanes, depths) in waiting.blocks() {
        let (own, later) = rest.split_at(lanes.count_ones() as usize);
        rest = later;
        let alpha = f32x16::load_array(simd, own.try_into().unwrap_or_else(|_| unpacked(own, lanes)));
        add(simd, &mut buffer.texels.0[block], &solid[block], depths.load(simd), alpha);
    }
    buffer.alphas.clear();
}

#[inline(always)]
fn add<S: Simd>(simd: S, texels: &mut Block, solid: &Block, depth: i32x16<S>, alpha: f32x16<S>) {
    let stored = texels.load(simd);
    let opacity: f32x16<S> = (stored & OPACITY_MASK).to_float();
    let opacity = opacity + (-opacity + OPACITY_MASK as f32) * alpha * MOST_OPACITY + 0.5;
    let texel = (depth.max(stored) & !OPACITY_MASK) | opacity.to_int::<i32x16<S>>();
    let counts = depth.simd_gt(solid.load(simd)) & alpha.simd_ge(LEAST_ALPHA);
    texels.0 = counts.select(texel, stored).to_array();
}

/// Adds the blocks of a piece that has one alpha all over, such as plain glass, with no shader to wait for.
pub(crate) struct EvenOpacity<'a> {
    pub texels: &'a mut [Block],
    pub solid: &'a [Block],
    /// Of its front faces and its back ones.
    pub alphas: [f32; 2],
}

impl Sink<1> for EvenOpacity<'_> {
    #[inline(always)]
    fn writer(&mut self, _: usize) -> impl BlockWriter<1> {
        EvenOpacity { texels: self.texels, solid: self.solid, alphas: self.alphas }
    }
}

impl BlockWriter<1> for EvenOpacity<'_> {
    #[inline(always)]
    fn take<S: Simd>(&mut self, simd: S, id: TriangleId, block: u32, [depth]: Coverage<S, 1>) {
        let alpha = f32x16::splat(simd, self.alphas[usize::from(id.is_back())]);
        add(simd, &mut self.texels[block as usize], &self.solid[block as usize], depth, alpha);
    }
}

/// Gives each of a set of lanes its value.
#[inline(always)]
fn unpacked(values: &[f32], mut lanes: u16) -> [f32; 16] {
    let mut all = [0.0; 16];
    for &value in values {
        all[lanes.trailing_zeros() as usize % 16] = value;
        lanes &= lanes.wrapping_sub(1);
    }
    all
}
