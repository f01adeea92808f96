//! Hands rows to the host for a texture lookup.

use core::ops::Range;

use bytemuck::{CheckedBitPattern, cast_slice, cast_slice_mut};
use serde::Serialize;

use super::host::{Binding, MipLevel, Resources, Row};
use super::program::{Active, VECTOR, stretches};

/// The most operands that a lookup has.
pub(super) const MAX_OPERANDS: usize = 6;

/// Which call to make. The first two operands are the coordinates; the comments name the rest.
#[repr(u32)]
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Serialize, CheckedBitPattern)]
pub(super) enum Method {
    Sample {
        sampler: Binding,
    },
    /// The level.
    SampleLevel {
        sampler: Binding,
    },
    /// The change in u and v toward the right, then downward.
    SampleGradients {
        sampler: Binding,
    },
    /// The level.
    Load,
    Gather {
        sampler: Binding,
        channel: u8,
    },
    /// The layer and the depth.
    Compare,
}

#[repr(C)]
#[derive(Clone, Copy, PartialEq, Debug, Serialize, CheckedBitPattern)]
pub(super) struct Lookup {
    pub texture: Binding,
    /// Rows; those that the method does not use repeat the first.
    pub operands: [u32; MAX_OPERANDS],
    /// Rows in ascending order, none of them an operand; or [`Lookup::UNWANTED`].
    pub results: [u32; 4],
    pub method: Method,
}

impl Lookup {
    pub(super) const UNWANTED: u32 = u32::MAX;

    /// Makes one call for each stretch of active vectors.
    pub(super) fn run(&self, resources: &dyn Resources, rows: &mut [Row], active: Active) {
        // The host takes pairs of vectors, and looking up one idle pair costs less than another call.
        let pairs = ((active | active >> 1) & 0x5555_5555) * 3;
        for vectors in stretches(pairs, 2) {
            self.call(resources, rows, vectors.start * VECTOR..vectors.end * VECTOR);
        }
    }

    fn call(&self, resources: &dyn Resources, rows: &mut [Row], lanes: Range<usize>) {
        let (operands, results) = self.borrow(rows, lanes);
        let [u, v, a, b, c, d] = operands.map(cast_slice::<u32, f32>);
        let (texture, uv) = (self.texture, [u, v]);
        match self.method {
            Method::Sample { sampler } => resources.sample(texture, sampler, uv, MipLevel::Zero, results),
            Method::SampleLevel { sampler } => resources.sample(texture, sampler, uv, MipLevel::Exact(a), results),
            Method::SampleGradients { sampler } => {
                resources.sample(texture, sampler, uv, MipLevel::Gradients { dx: [a, b], dy: [c, d] }, results);
            }
            Method::Load => resources.load(texture, uv.map(cast_slice), cast_slice(a), results),
            Method::Gather { sampler, channel } => resources.gather(texture, sampler, uv, channel.into(), results),
            Method::Compare => {
                if let [Some(lit), ..] = results {
                    resources.compare(texture, uv, cast_slice(a), b, lit);
                }
            }
        }
    }

    /// Cuts `rows` at each result, and finds the operands in the pieces between.
    fn borrow<'a>(
        &self,
        mut rows: &'a mut [Row],
        lanes: Range<usize>,
    ) -> ([&'a [u32]; MAX_OPERANDS], [Option<&'a mut [f32]>; 4]) {
        let mut operands = [&[][..]; MAX_OPERANDS];
        let mut find_operands = |piece: &'a [Row], first: u32| {
            for (operand, row) in operands.iter_mut().zip(self.operands) {
                if let Some(row) = piece.get(row.wrapping_sub(first) as usize) {
                    *operand = &row.0[lanes.clone()];
                }
            }
        };
        let mut results = [const { None }; 4];
        let mut first = 0;
        for (result, row) in results.iter_mut().zip(self.results).filter(|&(_, row)| row != Self::UNWANTED) {
            let (before, rest) = rows.split_at_mut((row - first) as usize);
            let (written, after) = rest.split_at_mut(1);
            find_operands(before, first);
            *result = Some(cast_slice_mut(&mut written[0].0[lanes.clone()]));
            (rows, first) = (after, row + 1);
        }
        find_operands(rows, first);
        (operands, results)
    }
}
