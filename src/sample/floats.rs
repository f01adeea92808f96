//! Lookups in textures of floats.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x4, i32x16};
use fearless_simd_macros::simd;

use super::address::{SUBTEXELS, choose_levels, subtexel, wrap};
use super::{Channels, Lanes, Scratch, read, vectors, write};
use crate::lanes::MipLevel;
use crate::model::floats::{FloatTexture, Layout, Texel};
use crate::model::{Filter, Sampler, Wrap};
use crate::transpose::{deinterleaved, to_fields};

impl FloatTexture {
    /// A filtered lookup.
    pub fn filter(
        &self,
        level: Level,
        scratch: &mut Scratch,
        sampler: Sampler,
        uv: [&[f32]; 2],
        wanted: MipLevel<'_>,
        rgba: Channels<'_>,
    ) {
        dispatch!(level, simd => filter(simd, scratch, self, sampler, uv, wanted));
        dispatch!(level, simd => deliver(simd, scratch, rgba));
    }

    /// The texel at whole coordinates; outside the image, the nearest one.
    pub fn load(&self, level: Level, scratch: &mut Scratch, [x, y]: [&[i32]; 2], levels: &[i32], rgba: Channels<'_>) {
        dispatch!(level, simd => load(simd, scratch, self, [x, y], levels, rgba));
    }

    /// One channel of the four texels of a bilinear lookup, counter-clockwise from the bottom left.
    pub fn gather(
        &self,
        level: Level,
        scratch: &mut Scratch,
        sampler: Sampler,
        uv: [&[f32]; 2],
        channel: usize,
        corners: Channels<'_>,
    ) {
        dispatch!(level, simd => wrap(simd, scratch, sampler.wrap, uv));
        let size = self.size(0);
        for (lane, result) in results(&mut scratch.partial)[..uv[0].len()].iter_mut().enumerate() {
            let [[left, right], [top, bottom]] = [0, 1].map(|axis| {
                let side = size[axis] as i32;
                let first = ((scratch.uv[axis][lane] * (side * SUBTEXELS) as f32 + 0.5) as i32 - SUBTEXELS / 2) >> 8;
                let repeats = sampler.wrap[axis] == Wrap::Repeat;
                [first, first + 1].map(|at| if repeats { at.rem_euclid(side) } else { at.clamp(0, side - 1) } as usize)
            });
            let square = [[left, bottom], [right, bottom], [right, top], [left, top]];
            *result = square.map(|[x, y]| self.texels[y * size[0] as usize + x][channel.min(3)]);
        }
        dispatch!(level, simd => deliver(simd, scratch, corners));
    }

    /// `place` is in subtexels. A lookup at a texel's centre gives just that texel, whatever its neighbours hold.
    #[inline(always)]
    fn bilinear<S: Simd>(
        &self,
        simd: S,
        Layout { start, size: [width, height] }: Layout,
        [x, y]: [i32; 2],
    ) -> f32x4<S> {
        let width = width as usize;
        let left = (x >> 8) as usize;
        let top = (y >> 8) as usize;
        let row = start + top * width;
        let first = f32x4::load_array_ref(simd, &self.texels[row + left]);
        if (x | y) & (SUBTEXELS - 1) == 0 {
            return first;
        }
        // At a clamped edge the texel that this wraps round to has no weight, and the first stands in for it.
        let across = x & (SUBTEXELS - 1);
        let down = y & (SUBTEXELS - 1);
        let right = left + usize::from(across != 0);
        let right = if right == width { 0 } else { right };
        let bottom = top + usize::from(down != 0);
        let below = start + if bottom == height as usize { 0 } else { bottom * width };
        let texel = |index: usize| f32x4::load_array_ref(simd, &self.texels[index]);
        let across = across as f32 / SUBTEXELS as f32;
        let down = down as f32 / SUBTEXELS as f32;
        let upper = first + (texel(row + right) - first) * across;
        let lower = texel(below + left) + (texel(below + right) - texel(below + left)) * across;
        upper + (lower - upper) * down
    }
}

/// Room for a texel for each lane.
#[inline(always)]
fn results(room: &mut [Lanes<f32>; 4]) -> &mut Lanes<Texel> {
    bytemuck::cast_mut(room)
}

#[simd]
fn filter<S: Simd>(
    simd: S,
    scratch: &mut Scratch,
    texture: &FloatTexture,
    sampler: Sampler,
    uv: [&[f32]; 2],
    wanted: MipLevel<'_>,
) {
    let count = uv[0].len();
    wrap(simd, scratch, sampler.wrap, uv);
    if !sampler.filter.has_mip_levels() || texture.level_count() == 1 || matches!(wanted, MipLevel::Zero) {
        let layout = texture.layout(0);
        place(simd, scratch, texture, sampler, None, count);
        let [x, y] = &scratch.footprints[0].fractions;
        for (lane, result) in results(&mut scratch.partial)[..count].iter_mut().enumerate() {
            *result = texture.bilinear(simd, layout, [x[lane], y[lane]]).to_array();
        }
        return;
    }
    let (needs_next, _) = choose_levels(simd, scratch, texture.size(0), texture.level_count(), wanted, count);
    for next in 0..=usize::from(needs_next) {
        place(simd, scratch, texture, sampler, Some(next), count);
        let [x, y] = &scratch.footprints[0].fractions;
        for (lane, result) in results(&mut scratch.partial)[..count].iter_mut().enumerate() {
            let share = scratch.level_fraction[lane];
            if next == 0 || share > 0.0 {
                let layout = texture.layout(scratch.level[lane] as usize + next);
                let texel = texture.bilinear(simd, layout, [x[lane], y[lane]]);
                let chosen = f32x4::load_array_ref(simd, result);
                *result = if next == 0 { texel } else { chosen + (texel - chosen) * share }.to_array();
            }
        }
    }
}

#[simd]
fn load<S: Simd>(
    simd: S,
    scratch: &mut Scratch,
    texture: &FloatTexture,
    [x, y]: [&[i32]; 2],
    levels: &[i32],
    mut rgba: Channels<'_>,
) {
    let count = x.len();
    let first = &mut scratch.footprints[0].first;
    for at in vectors::<S>(count) {
        let mut layout = [0, texture.size(0)[0], texture.size(0)[1]].map(|number| S::i32s::splat(simd, number as i32));
        if texture.level_count() > 1 {
            let own = |lane: usize| texture.layout(levels[at + lane].max(0) as usize);
            layout[0] = S::i32s::from_fn(simd, |lane| own(lane).start as i32);
            layout[1] = S::i32s::from_fn(simd, |lane| own(lane).size[0] as i32);
            layout[2] = S::i32s::from_fn(simd, |lane| own(lane).size[1] as i32);
        }
        let [start, width, height] = layout;
        let column = read::<S, S::i32s>(simd, x, at).max(0).min(width - 1);
        write(start + read::<S, S::i32s>(simd, y, at).max(0).min(height - 1) * width + column, first, at);
    }
    let Some(last) = texture.texels.len().checked_sub(1) else { return };
    let texels = &texture.texels[..=last];
    let steps = i32x16::from_fn(simd, |lane| lane as i32);
    for (pair, places) in first[..count].as_chunks::<16>().0.iter().enumerate() {
        // A row of an effect's texels mostly reads a row of neighbours.
        if S::f32s::LEN == 16
            && i32x16::load_array_ref(simd, places).simd_eq(steps + places[0]).all_true()
            && let Some(run) = texels.get(places[0] as usize..).and_then(<[_]>::first_chunk)
        {
            write_wanted(deinterleaved(simd, run), &mut rgba, 16 * pair);
            continue;
        }
        for (half, places) in places.as_chunks::<8>().0.iter().enumerate() {
            let fields = to_fields(simd, |lane| &texels[(places[lane] as u32 as usize).min(last)]);
            write_wanted(fields, &mut rgba, 16 * pair + 8 * half);
        }
    }
}

#[inline(always)]
fn write_wanted<S: Simd, V: SimdBase<S, Element = f32>>(fields: [V; 4], rgba: &mut Channels<'_>, at: usize) {
    for (lanes, field) in rgba.iter_mut().zip(fields) {
        if let Some(lanes) = lanes {
            write(field, lanes, at);
        }
    }
}

/// Finds each lane's place in subtexels: in the largest level, or so many levels past its chosen one.
#[inline(always)]
fn place<S: Simd>(
    simd: S,
    scratch: &mut Scratch,
    texture: &FloatTexture,
    sampler: Sampler,
    next: Option<usize>,
    count: usize,
) {
    let whole_texels = if sampler.filter == Filter::Point { -SUBTEXELS } else { !0 };
    for (axis, side) in texture.size(0).into_iter().enumerate() {
        for at in vectors::<S>(count) {
            let mut side = S::i32s::splat(simd, side as i32);
            if let Some(next) = next {
                let level = read::<S, S::i32s>(simd, &scratch.level, at) + next as i32;
                side = (side >> level.min(texture.level_count() as i32 - 1)).max(1);
            }
            let place = subtexel::<S>(read(simd, &scratch.uv[axis], at), side, sampler.filter, sampler.wrap[axis]);
            write(place & whole_texels, &mut scratch.footprints[0].fractions[axis], at);
        }
    }
}

/// Transposes the results into the channels that are wanted.
#[simd]
fn deliver<S: Simd>(simd: S, scratch: &mut Scratch, mut rgba: Channels<'_>) {
    let count = rgba.iter().flatten().map(|lanes| lanes.len()).max().unwrap_or(0);
    for (group, texels) in results(&mut scratch.partial)[..count].as_chunks::<8>().0.iter().enumerate() {
        write_wanted(to_fields(simd, |lane| &texels[lane]), &mut rgba, 8 * group);
    }
}
