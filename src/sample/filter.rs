//! Texture lookups.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use fearless_simd_macros::simd;

use super::address::{SUBTEXELS, locate};
use super::{Scratch, read, write};
use crate::lanes::MipLevel;
use crate::model::{Encoding, Filter, Sampler, Texture, Wrap, srgb};

/// Red, green, blue and alpha for each lane; a channel that nobody reads is `None`.
type Channels<'a> = [Option<&'a mut [f32]>; 4];

/// A filtered lookup.
pub(crate) fn filter(
    level: Level,
    scratch: &mut Scratch,
    (texture, sampler): (&Texture, Sampler),
    uv: [&[f32]; 2],
    mip_level: MipLevel<'_>,
    mut rgba: Channels<'_>,
) {
    dispatch!(level, simd => filter_with(simd, scratch, (texture, sampler), uv, mip_level, &mut rgba));
}

#[simd]
fn filter_with<S: Simd>(
    simd: S,
    scratch: &mut Scratch,
    (texture, sampler): (&Texture, Sampler),
    uv: [&[f32]; 2],
    mip_level: MipLevel<'_>,
    rgba: &mut Channels<'_>,
) {
    let count = uv[0].len();
    scratch.wrap(simd, sampler.wrap, uv);
    let has_levels = sampler.filter == Filter::Trilinear && !matches!(mip_level, MipLevel::Zero);
    let needs_next = has_levels && scratch.choose_levels(simd, texture, mip_level, count);
    for next in 0..1 + i32::from(needs_next) {
        locate(simd, scratch, texture, sampler, has_levels.then_some(next), count);
        let is_next = next == 1;
        match (sampler.filter, texture.encoding()) {
            (Filter::Point, _) => nearest(simd, scratch, texture, count, rgba),
            (_, encoding) => {
                scratch.footprints.fetch(texture.words(), count);
                match encoding {
                    Encoding::Plain => mix_bytes(simd, scratch, count, is_next, rgba),
                    Encoding::Srgb => mix_decoded(simd, scratch, count, is_next, rgba),
                }
            }
        }
    }
}

#[inline(always)]
fn nearest<S: Simd>(simd: S, scratch: &mut Scratch, texture: &Texture, count: usize, rgba: &mut Channels<'_>) {
    let (texels, words) = (&mut scratch.footprints.top[..count], texture.words());
    for texel in texels.iter_mut() {
        *texel = words.get(*texel as u32 as usize).map_or(0, |word| word.cast_signed());
    }
    for (channel, lanes) in rgba.iter_mut().enumerate() {
        let Some(lanes) = lanes else { continue };
        for at in (0..count).step_by(S::f32s::LEN) {
            write(
                unpack::<S>(read::<S, S::i32s>(simd, texels, at).bitcast(), channel, texture.srgb_tables()),
                lanes,
                at,
            );
        }
    }
}

/// One channel of some pixels, from 0 to 1. With `tables`, colour is decoded from sRGB.
#[inline(always)]
pub(crate) fn unpack<S: Simd>(pixels: S::u32s, channel: usize, tables: Option<&srgb::Tables>) -> S::f32s {
    let bytes: S::i32s = ((pixels >> (8 * channel as u32)) & 255).bitcast();
    match tables {
        Some(tables) if channel < 3 => {
            S::f32s::from_fn(pixels.token(), |lane| tables.decode_to_float(bytes[lane] as u8))
        }
        _ => bytes.to_float::<S::f32s>() * (1.0 / 255.0),
    }
}

/// Writes a mip level's result, or blends the next level's into it.
#[inline(always)]
fn put<S: Simd>(simd: S, value: S::f32s, scratch: &Scratch, is_next: bool, lanes: &mut [f32], at: usize) {
    if is_next {
        let (first, share) =
            (read::<S, S::f32s>(simd, lanes, at), read::<S, S::f32s>(simd, &scratch.level_fraction, at));
        write(first + (value - first) * share, lanes, at);
    } else {
        write(value, lanes, at);
    }
}

/// Bilinear filtering in 16-bit lanes, two channels at a time.
#[inline(always)]
fn mix_bytes<S: Simd>(simd: S, scratch: &Scratch, count: usize, is_next: bool, rgba: &mut Channels<'_>) {
    let whole = S::u16s::splat(simd, SUBTEXELS as u16);
    for at in (0..count).step_by(S::f32s::LEN) {
        let [a, b, c, d] = scratch.footprints.texels(simd, at);
        let (right, down): (S::i32s, S::i32s) =
            (read(simd, &scratch.fractions[0], at), read(simd, &scratch.fractions[1], at));
        let (right, down): (S::u16s, S::u16s) = ((right | right << 16).bitcast(), (down | down << 16).bitcast());
        let (left, up) = (whole - right, whole - down);
        for low in 0..2 {
            if rgba[low].is_none() && rgba[low + 2].is_none() {
                continue;
            }
            let top = (spread::<S>(a, low) * left + spread::<S>(b, low) * right + 128) >> 8;
            let bottom = (spread::<S>(c, low) * left + spread::<S>(d, low) * right + 128) >> 8;
            let both: S::u32s = (top * up + bottom * down).bitcast();
            for (channel, mixed) in [(low, both & 0xffff), (low + 2, both >> 16)] {
                if let Some(lanes) = &mut rgba[channel] {
                    let value = mixed.bitcast::<S::i32s>().to_float::<S::f32s>() * (1.0 / (255.0 * SUBTEXELS as f32));
                    put(simd, value, scratch, is_next, lanes, at);
                }
            }
        }
    }
}

/// Red and blue, or green and alpha, each in 16 bits.
#[inline(always)]
fn spread<S: Simd>(texels: S::u32s, low: usize) -> S::u16s {
    let halves: S::u16s = texels.bitcast();
    if low == 0 { halves & 255 } else { halves >> 8 }
}

/// Bilinear filtering of sRGB texels, which must be decoded first.
#[simd]
fn mix_decoded<S: Simd>(simd: S, scratch: &Scratch, count: usize, is_next: bool, rgba: &mut Channels<'_>) {
    let tables = Some(srgb::Tables::get());
    for at in (0..count).step_by(S::f32s::LEN) {
        let [a, b, c, d] = scratch.footprints.texels(simd, at);
        let right =
            read::<S, S::i32s>(simd, &scratch.fractions[0], at).to_float::<S::f32s>() * (1.0 / SUBTEXELS as f32);
        let down = read::<S, S::i32s>(simd, &scratch.fractions[1], at).to_float::<S::f32s>() * (1.0 / SUBTEXELS as f32);
        for (channel, lanes) in rgba.iter_mut().enumerate() {
            let Some(lanes) = lanes else { continue };
            let (a, b) = (unpack::<S>(a, channel, tables), unpack::<S>(b, channel, tables));
            let (c, d) = (unpack::<S>(c, channel, tables), unpack::<S>(d, channel, tables));
            let (top, bottom) = (a + (b - a) * right, c + (d - c) * right);
            put(simd, top + (bottom - top) * down, scratch, is_next, lanes, at);
        }
    }
}

/// One channel of the four texels of a bilinear lookup, counter-clockwise from the bottom left.
pub(crate) fn gather(
    level: Level,
    scratch: &mut Scratch,
    (texture, sampler): (&Texture, Sampler),
    uv: [&[f32]; 2],
    channel: usize,
    mut corners: Channels<'_>,
) {
    dispatch!(level, simd => gather_with(simd, scratch, (texture, sampler), uv, channel, &mut corners));
}

#[simd]
fn gather_with<S: Simd>(
    simd: S,
    scratch: &mut Scratch,
    (texture, sampler): (&Texture, Sampler),
    uv: [&[f32]; 2],
    channel: usize,
    corners: &mut Channels<'_>,
) {
    let count = uv[0].len();
    scratch.wrap(simd, sampler.wrap, uv);
    locate(simd, scratch, texture, Sampler { filter: Filter::Bilinear, ..sampler }, None, count);
    scratch.footprints.fetch(texture.words(), count);
    for at in (0..count).step_by(S::f32s::LEN) {
        let mut texels = scratch.footprints.texels(simd, at);
        // Near a clamped edge both of a pair are the edge texel. Filtering gets that from a weight of zero.
        for (axis, side) in texture.size(0).into_iter().enumerate() {
            let from_middle = (read::<S, S::f32s>(simd, &scratch.uv[axis], at) - 0.5) * side as f32;
            let is_at_edge =
                from_middle.simd_lt(0.5 - side as f32 / 2.0) | from_middle.simd_ge(side as f32 / 2.0 - 0.5);
            if sampler.wrap[axis] != Wrap::Repeat {
                texels[1 + axis] = is_at_edge.select(texels[0], texels[1 + axis]);
                texels[3] = is_at_edge.select(texels[2 - axis], texels[3]);
            }
        }
        for (lanes, corner) in corners.iter_mut().zip([2, 3, 1, 0]) {
            if let Some(lanes) = lanes {
                write(unpack::<S>(texels[corner], channel.min(3), texture.srgb_tables()), lanes, at);
            }
        }
    }
}

/// The texel at whole coordinates; outside the image, the nearest one.
pub(crate) fn load(texture: &Texture, [x, y]: [&[i32]; 2], levels: &[i32], mut rgba: Channels<'_>) {
    let tables = texture.srgb_tables();
    for lane in 0..x.len() {
        let level = texture.level(levels[lane].max(0) as usize);
        let (x, y) = (x[lane].clamp(0, level.width as i32 - 1), y[lane].clamp(0, level.height as i32 - 1));
        let texel = texture.words()[(level.first_texel + y as u32 * (level.width + 1) + x as u32) as usize];
        for (channel, (lanes, byte)) in rgba.iter_mut().zip(texel.to_le_bytes()).enumerate() {
            if let Some(lanes) = lanes {
                let decoded = tables.filter(|_| channel < 3).map(|tables| tables.decode_to_float(byte));
                lanes[lane] = decoded.unwrap_or(f32::from(byte) * (1.0 / 255.0));
            }
        }
    }
}
