//! What a running program and its caller exchange.

use core::ops::Range;

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

/// The most lanes that one run handles.
pub const BATCH: usize = 256;

/// How many iterations one lane's loops may take, all of them counted together.
pub const LOOP_BUDGET: u32 = 60_000;

/// One scalar for each lane: floats as their bits, booleans as 0 or `!0`.
///
/// The 16 spare lanes let the caller store a whole vector at any offset below [`BATCH`].
#[repr(C, align(64))]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Row(pub [u32; BATCH + 16]);

impl Row {
    /// Fills some lanes, in whole vectors that may run past the last of them.
    #[inline(always)]
    pub fn spread(&mut self, lanes: Range<usize>, word: u32) {
        let mut lane = lanes.start;
        while lane < lanes.end.min(BATCH) {
            self.0[lane..lane + 16].fill(word);
            lane += 16;
        }
    }
}

/// Names a uniform block, a texture or a sampler.
#[repr(C)]
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Serialize, Deserialize, Pod, Zeroable)]
pub struct Binding {
    /// The bind group.
    pub group: u32,
    /// The place within the group.
    pub binding: u32,
}

/// A lane's loops passed [`LOOP_BUDGET`].
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Fault {
    /// The lane.
    pub lane: usize,
    /// The naga span of the loop.
    pub span: Range<u32>,
}

/// Which mip level a lookup reads.
#[derive(Clone, Copy, Debug)]
pub enum MipLevel<'a> {
    /// The largest.
    Zero,
    /// A level for each lane.
    Exact(&'a [f32]),
    /// The level that suits these changes of the coordinates from one pixel to the next.
    Gradients {
        /// The change in u and v toward the right.
        dx: [&'a [f32]; 2],
        /// The change in u and v downward.
        dy: [&'a [f32]; 2],
    },
}

/// The uniforms and textures that a program reads.
///
/// In each call all slices have one length, a multiple of 16 and at most [`BATCH`]. Idle lanes may hold anything,
/// NaN included, so the host clamps. A channel that is `None` is not needed.
pub trait Resources {
    /// A uniform block, laid out as the naga types say. Reads past the end give 0.
    fn buffer(&self, binding: Binding) -> &[u32];

    /// The width and height of one mip level, and the number of levels.
    fn texture_size(&self, texture: Binding, level: u32) -> [u32; 3];

    /// A filtered lookup.
    fn sample(
        &self,
        texture: Binding,
        sampler: Binding,
        uv: [&[f32]; 2],
        level: MipLevel<'_>,
        rgba: [Option<&mut [f32]>; 4],
    );

    /// One texel.
    fn load(&self, texture: Binding, xy: [&[i32]; 2], level: &[i32], rgba: [Option<&mut [f32]>; 4]);

    /// One channel of the four texels that a bilinear lookup would mix.
    fn gather(
        &self,
        texture: Binding,
        sampler: Binding,
        uv: [&[f32]; 2],
        channel: usize,
        texels: [Option<&mut [f32]>; 4],
    );

    /// A filtered depth comparison.
    fn compare(&self, texture: Binding, uv: [&[f32]; 2], layer: &[i32], depth: &[f32], lit: &mut [f32]);
}

/// For a program that reads nothing but its arguments.
pub struct NoResources;

impl Resources for NoResources {
    fn buffer(&self, _: Binding) -> &[u32] {
        &[]
    }

    fn texture_size(&self, _: Binding, _: u32) -> [u32; 3] {
        [1; 3]
    }

    fn sample(&self, _: Binding, _: Binding, _: [&[f32]; 2], _: MipLevel<'_>, _: [Option<&mut [f32]>; 4]) {}

    fn load(&self, _: Binding, _: [&[i32]; 2], _: &[i32], _: [Option<&mut [f32]>; 4]) {}

    fn gather(&self, _: Binding, _: Binding, _: [&[f32]; 2], _: usize, _: [Option<&mut [f32]>; 4]) {}

    fn compare(&self, _: Binding, _: [&[f32]; 2], _: &[i32], _: &[f32], _: &mut [f32]) {}
}
