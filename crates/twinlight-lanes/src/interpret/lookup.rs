//! Hands rows to the host for a texture lookup.

use core::ops::Range;

use bytemuck::{cast_slice, cast_slice_mut};

use crate::host::{MipLevel, Resources, Row};
use crate::ir::lookup::{Lookup, MAX_OPERANDS, Method};
use crate::ir::program::{Active, VECTOR, stretches};

/// Makes one call for each stretch of active vectors.
pub(super) fn run(lookup: &Lookup, resources: &dyn Resources, rows: &mut [Row], active: Active) {
    // The host takes pairs of vectors, and looking up one idle pair costs less than another call.
    let pairs = ((active | active >> 1) & 0x5555_5555) * 3;
    for vectors in stretches(pairs, 2) {
        call(lookup, resources, rows, vectors.start * VECTOR..vectors.end * VECTOR);
    }
}

fn call(lookup: &Lookup, resources: &dyn Resources, rows: &mut [Row], lanes: Range<usize>) {
    let (operands, results) = borrow(lookup, rows, lanes);
    let [u, v, a, b, c, d] = operands.map(cast_slice::<u32, f32>);
    let texture = lookup.texture;
    let uv = [u, v];
    match lookup.method {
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
    lookup: &Lookup,
    mut rows: &'a mut [Row],
    lanes: Range<usize>,
) -> ([&'a [u32]; MAX_OPERANDS], [Option<&'a mut [f32]>; 4]) {
    let mut operands = [&[][..]; MAX_OPERANDS];
    let mut find_operands = |piece: &'a [Row], first: u32| {
        for (operand, row) in operands.iter_mut().zip(lookup.operands) {
            if let Some(row) = piece.get(row.wrapping_sub(first) as usize) {
                *operand = &row.0[lanes.clone()];
            }
        }
    };
    let mut results = [const { None }; 4];
    let mut first = 0;
    for (result, row) in results.iter_mut().zip(lookup.results).filter(|&(_, row)| row != Lookup::UNWANTED) {
        let (before, rest) = rows.split_at_mut((row - first) as usize);
        let (written, after) = rest.split_at_mut(1);
        find_operands(before, first);
        *result = Some(cast_slice_mut(&mut written[0].0[lanes.clone()]));
        rows = after;
        first = row + 1;
    }
    find_operands(rows, first);
    (operands, results)
}
