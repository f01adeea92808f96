//! Lookups in textures of floats.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8, i32x8, i32x16};
use fearless_simd_macros::simd;

use super::address::{SUBTEXELS, choose_levels, subtexel, wrap};
use super::{Channels, Lanes, Scratch, read, vectors, write};
use crate::lanes::MipLevel;
use crate::model::floats::{FloatTexture, Texel};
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
        dispatch!(level, simd => filter(simd, scratch, (self, sampler), uv, wanted, rgba));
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
}

/// Eight lookups, whose places are in subtexels. One at a texel's centre gives just that texel, whatever its neighbours hold.
// A microcontroller has no vectors to keep in registers, and no flash for three copies.
#[cfg_attr(target_os = "none", inline(never))]
#[cfg_attr(not(target_os = "none"), inline(always))]
fn bilinear<S: Simd>(texels: &[Texel], [start, width, height]: [i32x8<S>; 3], [x, y]: [i32x8<S>; 2]) -> [f32x8<S>; 4] {
    let left = x >> 8;
    let top = y >> 8;
    let row = start + top * width;
    let mut fields = fetch(texels, row + left);
    let across = x & (SUBTEXELS - 1);
    let down = y & (SUBTEXELS - 1);
    let is_centre = (across | down).simd_eq(0);
    if is_centre.all_true() {
        return fields;
    }
    // At a clamped edge the texel that this wraps round to has no weight, and the first stands in for it.
    let right = left + across.min(1);
    let right = right & right.simd_ne(width).to_vector();
    let bottom = top + down.min(1);
    let below = start + (bottom & bottom.simd_ne(height).to_vector()) * width;
    let others = [fetch(texels, row + right), fetch(texels, below + left), fetch(texels, below + right)];
    let across = across.to_float::<f32x8<S>>() * (1.0 / SUBTEXELS as f32);
    let down = down.to_float::<f32x8<S>>() * (1.0 / SUBTEXELS as f32);
    for (channel, first) in fields.iter_mut().enumerate() {
        let upper = *first + (others[0][channel] - *first) * across;
        let lower = others[1][channel] + (others[2][channel] - others[1][channel]) * across;
        *first = is_centre.select(*first, upper + (lower - upper) * down);
    }
    fields
}

/// `texels` is not empty.
#[inline(always)]
fn fetch<S: Simd>(texels: &[Texel], indices: i32x8<S>) -> [f32x8<S>; 4] {
    let places = indices.to_array();
    to_fields(indices.simd, |lane| &texels[(places[lane] as u32 as usize).min(texels.len() - 1)])
}

/// The start, the width and the height of each lane's mip level.
#[inline(always)]
fn layouts<S: Simd, V: SimdInt<S, Element = i32>>(
    simd: S,
    texture: &FloatTexture,
    level: impl Fn(usize) -> usize,
) -> [V; 3] {
    [
        V::from_fn(simd, |lane| texture.layout(level(lane)).start as i32),
        V::from_fn(simd, |lane| texture.layout(level(lane)).size[0] as i32),
        V::from_fn(simd, |lane| texture.layout(level(lane)).size[1] as i32),
    ]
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
    (texture, sampler): (&FloatTexture, Sampler),
    uv: [&[f32]; 2],
    wanted: MipLevel<'_>,
    mut rgba: Channels<'_>,
) {
    let count = uv[0].len();
    let texels = &texture.texels[..];
    if texels.is_empty() {
        return;
    }
    wrap(simd, scratch, sampler.wrap, uv);
    if !sampler.filter.has_mip_levels() || texture.level_count() == 1 || matches!(wanted, MipLevel::Zero) {
        let largest = layouts(simd, texture, |_| 0);
        place(simd, scratch, texture, sampler, None, count);
        for at in (0..count).step_by(8) {
            write_wanted(bilinear(texels, largest, places(simd, scratch, 0, at)), &mut rgba, at);
        }
        return;
    }
    let (needs_next, _) = choose_levels(simd, scratch, texture.size(0), texture.level_count(), wanted, count);
    for next in 0..=usize::from(needs_next) {
        place(simd, scratch, texture, sampler, Some(next), count);
    }
    for at in (0..count).step_by(8) {
        let chosen = |lane: usize| scratch.level[at + lane] as usize;
        let mut fields = bilinear(texels, layouts(simd, texture, chosen), places(simd, scratch, 0, at));
        let share: f32x8<S> = read(simd, &scratch.level_fraction, at);
        if share.simd_gt(0.0).any_true() {
            let next = layouts(simd, texture, |lane| chosen(lane) + 1);
            for (field, next) in fields.iter_mut().zip(bilinear(texels, next, places(simd, scratch, 1, at))) {
                *field = share.simd_gt(0.0).select(*field + (next - *field) * share, *field);
            }
        }
        write_wanted(fields, &mut rgba, at);
    }
}

/// Eight of those that [`place`] found.
#[inline(always)]
fn places<S: Simd>(simd: S, scratch: &Scratch, next: usize, at: usize) -> [i32x8<S>; 2] {
    let [x, y] = &scratch.footprints[next].fractions;
    [read(simd, x, at), read(simd, y, at)]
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
        let [start, width, height]: [S::i32s; 3] = match texture.level_count() {
            1 => layouts(simd, texture, |_| 0),
            _ => layouts(simd, texture, |lane| levels[at + lane].max(0) as usize),
        };
        let column = read::<S, S::i32s>(simd, x, at).max(0).min(width - 1);
        write(start + read::<S, S::i32s>(simd, y, at).max(0).min(height - 1) * width + column, first, at);
    }
    let texels = &texture.texels[..];
    if texels.is_empty() {
        return;
    }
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
            write_wanted(fetch(texels, i32x8::load_array_ref(simd, places)), &mut rgba, 16 * pair + 8 * half);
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
            write(place & whole_texels, &mut scratch.footprints[next.unwrap_or(0)].fractions[axis], at);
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
