//! Works out a pixel program's inputs.

use super::Fragment;
use crate::board::pipeline::Placed;
use crate::board::weights::Terms;
use crate::board::worker::Job;
use crate::frame::Stages;
use crate::frame::signature::INSTANCE;
use crate::lanes::Row;

/// Fills in the pixel program's inputs for some fragments of one triangle, of which the first is in lane `first`.
pub(super) fn interpolate(
    job: &Job<'_>,
    placed: Placed<'_>,
    stages: &Stages,
    varyings: &[Row],
    run: &[Fragment],
    first: usize,
    rows: &mut [Row],
) {
    /// How many fragments' weights are kept on the stack.
    const PART: usize = 32;
    let face = run[0].face;
    let piece = placed.piece;
    let [a, b, c, _] = piece.vertex_corners[usize::from(face.number)].map(usize::from);
    let points = placed.points_of(face.number);
    let terms = Terms::new(points.each_ref(), job.whole, true);
    // The first corner's value and two differences, which keeps a constant exact.
    let corners = |varying: usize| {
        let at = |vertex: usize| f32::from_bits(varyings[stages.varying_rows[varying]].0[vertex]);
        [at(a), at(b) - at(a), at(c) - at(a)]
    };
    for (first, part) in (first..).step_by(PART).zip(run.chunks(PART)) {
        let mut weights = [[0.0; 3]; PART];
        weights
            .iter_mut()
            .zip(part)
            .for_each(|(to, fragment)| *to = terms.weights(fragment.x.into(), fragment.y.into()));
        let mut rows = rows.iter_mut().map(|row| row.0[first..][..part.len()].iter_mut().zip(&weights));
        for (varying, lanes) in (0..stages.value_count).zip(&mut rows) {
            let [start, to_second, to_third] = corners(varying);
            lanes.for_each(|(lane, [second, third, _])| {
                *lane = (second * to_second + third * to_third + start).to_bits()
            });
        }
        for (axis, varyings) in stages.slopes.iter().enumerate() {
            let [of_second, of_third, of_all] = terms.planes.map(|plane| plane[1 + axis]);
            for (&varying, lanes) in varyings.iter().zip(&mut rows) {
                let [_, to_second, to_third] = corners(varying);
                for (lane, [second, third, scale]) in lanes {
                    let second = (of_second - second * of_all) * scale;
                    let third = (of_third - third * of_all) * scale;
                    *lane = (second * to_second + third * to_third).to_bits();
                }
            }
        }
    }

    let lanes = first..first + run.len();
    let first_flat = stages.value_count + stages.slopes[0].len() + stages.slopes[1].len();
    let instance: [u32; INSTANCE] = bytemuck::cast(piece.draw.instance(piece.transform));
    for (&flat, row) in stages.flats.iter().zip(&mut rows[first_flat..]) {
        row.0[lanes.clone()].fill(instance.get(flat).copied().unwrap_or(if face.is_back { 0 } else { !0 }));
    }
    for (axis, row) in stages.pixel_rows.iter().enumerate().filter_map(|(axis, row)| Some((axis, (*row)?))) {
        for (lane, fragment) in rows[row].0[lanes.clone()].iter_mut().zip(run) {
            // Hooks count rows from the bottom.
            let pixel = if axis == 0 { fragment.x.into() } else { job.whole.bottom - 1 - i32::from(fragment.y) };
            *lane = (pixel as f32 + 0.5).to_bits();
        }
    }
}
