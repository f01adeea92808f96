//! Texture lookups.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use fearless_simd_macros::simd;

use super::address::locate;
use super::{Channels, Footprints, Lanes, Sampled, Scratch, read, vectors, write};
use crate::lanes::MipLevel;
use crate::model::{Encoding, Filter, Sampler, Texture, Wrap, srgb};

/// From bytes times weights to 0..1.
const WEIGHTED_SCALE: f32 = 1.0 / (255.0 * 256.0);

/// What the footprints hold.
#[derive(Clone, Copy)]
struct Fetched {
    count: usize,
    level_count: usize,
    is_opaque: bool,
}

/// A filtered lookup. Firmware has no room for the filters past the basic ones, and reads them as trilinear.
#[inline]
pub(crate) fn filter(
    level: Level,
    scratch: &mut Scratch,
    sampled: Sampled<'_>,
    uv: [&[f32]; 2],
    mip_level: MipLevel<'_>,
    rgba: Channels<'_>,
) {
    match (sampled.sampler.filter, mip_level) {
        #[cfg(feature = "std")]
        (Filter::Anisotropic, MipLevel::Gradients { dx, dy }) => {
            super::anisotropic::filter(level, scratch, sampled, uv, [dx, dy], rgba);
        }
        #[cfg(feature = "std")]
        (Filter::Pixelated, _) => super::pixelated::filter(level, scratch, sampled, uv, mip_level, rgba),
        _ => filter_evenly(level, scratch, sampled, uv, mip_level, rgba),
    }
}

/// A point, bilinear or trilinear lookup.
pub(super) fn filter_evenly(
    level: Level,
    scratch: &mut Scratch,
    Sampled { texture, sampler }: Sampled<'_>,
    uv: [&[f32]; 2],
    mip_level: MipLevel<'_>,
    rgba: Channels<'_>,
) {
    let level_count = dispatch!(level, simd => locate(simd, scratch, Sampled { texture, sampler }, uv, mip_level));
    let count = uv[0].len();
    let footprints = &mut scratch.footprints[..level_count];
    let rgba = without_absent_alpha(texture, rgba);
    let is_opaque = texture.is_opaque();
    match rgba {
        _ if sampler.filter == Filter::Point => {
            footprints[0].fetch_nearest(texture, count);
            dispatch!(level, simd => unpack_nearest(simd, &footprints[0], texture, rgba));
        }
        [None, None, None, Some(alpha)] => {
            footprints.iter_mut().for_each(|footprints| footprints.fetch_alphas(texture, count));
            dispatch!(level, simd => mix_alpha(simd, scratch, level_count > 1, alpha));
        }
        _ => {
            footprints.iter_mut().for_each(|footprints| footprints.fetch_texels(texture, count));
            let fetched = Fetched { count, level_count, is_opaque };
            match texture.encoding() {
                Encoding::Plain => dispatch!(level, simd => mix_bytes(simd, scratch, fetched, rgba)),
                Encoding::Srgb => dispatch!(level, simd => mix_decoded(simd, scratch, fetched, rgba)),
            }
        }
    }
}

/// An opaque texture stores no alpha, so that channel is answered here.
pub(super) fn without_absent_alpha<'a>(texture: &Texture, mut rgba: Channels<'a>) -> Channels<'a> {
    if let Some(alpha) = rgba[3].take_if(|_| texture.is_opaque()) {
        alpha.fill(1.0);
    }
    rgba
}

#[simd]
fn unpack_nearest<S: Simd>(simd: S, footprints: &Footprints, texture: &Texture, rgba: Channels<'_>) {
    let tables = texture.srgb_tables();
    for (channel, lanes) in rgba.into_iter().enumerate() {
        let Some(lanes) = lanes else { continue };
        for at in vectors::<S>(lanes.len()) {
            write(unpack::<S>(read::<S, S::i32s>(simd, &footprints.first, at).bitcast(), channel, tables), lanes, at);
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

/// A share of 0 gives just `from`, so a lane gets the same result whether or not its batch reads the next mip level.
#[inline(always)]
fn lerp<S: Simd>(from: S::f32s, to: S::f32s, share: S::f32s) -> S::f32s {
    from + (to - from) * share
}

/// In several short loops, since the CPU can overlap more turns of each than of one long one.
#[simd]
fn mix_bytes<S: Simd>(simd: S, scratch: &mut Scratch, fetched: Fetched, rgba: Channels<'_>) {
    let sums: &mut [[Lanes<u32>; 2]; 2] = bytemuck::cast_mut(&mut scratch.partial);
    for (footprints, sums) in scratch.footprints.iter().zip(&mut *sums).take(fetched.level_count) {
        for at in vectors::<S>(fetched.count) {
            let [red_and_blue, green_and_alpha] = weighted_sums(simd, footprints, at, fetched.is_opaque);
            write(red_and_blue, &mut sums[0], at);
            write(green_and_alpha, &mut sums[1], at);
        }
    }
    for (channel, lanes) in rgba.into_iter().enumerate() {
        let Some(lanes) = lanes else { continue };
        let chosen = &sums[0][channel % 2];
        let next = &sums[1][channel % 2];
        match (fetched.level_count > 1, channel >= 2) {
            (false, false) => finish::<S, false>(simd, chosen, None, lanes),
            (false, true) => finish::<S, true>(simd, chosen, None, lanes),
            (true, false) => finish::<S, false>(simd, chosen, Some((next, &scratch.level_fraction)), lanes),
            (true, true) => finish::<S, true>(simd, chosen, Some((next, &scratch.level_fraction)), lanes),
        }
    }
}

/// One channel, from the low or the high halves of the chosen level's sums and of the next one's, with its share.
#[inline(always)]
fn finish<S: Simd, const IS_HIGH: bool>(
    simd: S,
    chosen: &Lanes<u32>,
    next: Option<(&Lanes<u32>, &Lanes<f32>)>,
    lanes: &mut [f32],
) {
    for at in vectors::<S>(lanes.len()) {
        let mut value = half_of::<S, IS_HIGH>(read(simd, chosen, at));
        if let Some((next, shares)) = next {
            value = lerp::<S>(value, half_of::<S, IS_HIGH>(read(simd, next, at)), read(simd, shares, at));
        }
        write(value * WEIGHTED_SCALE, lanes, at);
    }
}

/// Bilinear filtering in 16-bit lanes: red with blue, and green with alpha.
#[inline(always)]
fn weighted_sums<S: Simd>(simd: S, footprints: &Footprints, at: usize, is_opaque: bool) -> [S::u32s; 2] {
    let right: S::i32s = read(simd, &footprints.fractions[0], at);
    let down: S::i32s = read(simd, &footprints.fractions[1], at);
    let weights = Footprints::weights::<S>((right | right << 16).bitcast(), (down | down << 16).bitcast());
    let mut whole = S::u16s::splat(simd, 0);
    let mut high = S::u16s::splat(simd, 0);
    for (texels, weight) in footprints.texels(simd, at, is_opaque).into_iter().zip(weights) {
        whole += texels.bitcast::<S::u16s>() * weight;
        high += (texels.bitcast::<S::u16s>() >> 8) * weight;
    }
    // The low bytes' sum fits 16 bits, so it is what remains of the wrapped whole.
    [(whole - (high << 8)).bitcast(), high.bitcast()]
}

#[inline(always)]
fn half_of<S: Simd, const IS_HIGH: bool>(sums: S::u32s) -> S::f32s {
    let half = if IS_HIGH { sums >> 16 } else { sums & 0xffff };
    half.bitcast::<S::i32s>().to_float()
}

/// A cutout's test reads nothing but alpha, of which one word holds a whole footprint.
#[simd]
fn mix_alpha<S: Simd>(simd: S, scratch: &Scratch, has_next: bool, alpha: &mut [f32]) {
    for at in vectors::<S>(alpha.len()) {
        let chosen = weighted_alpha(simd, &scratch.footprints[0], at);
        let next = if has_next { weighted_alpha(simd, &scratch.footprints[1], at) } else { chosen };
        write(lerp::<S>(chosen, next, read(simd, &scratch.level_fraction, at)) * WEIGHTED_SCALE, alpha, at);
    }
}

#[inline(always)]
fn weighted_alpha<S: Simd>(simd: S, footprints: &Footprints, at: usize) -> S::f32s {
    let right: S::i32s = read(simd, &footprints.fractions[0], at);
    let down: S::i32s = read(simd, &footprints.fractions[1], at);
    let [top_left, top_right, bottom_left, bottom_right] = Footprints::weights::<S>(right.bitcast(), down.bitcast());
    let lefts = (top_left.bitcast::<S::u32s>() & 0xffff) | bottom_left.bitcast::<S::u32s>() << 16;
    let rights = top_right.bitcast::<S::u32s>() | bottom_right.bitcast::<S::u32s>() << 16;
    let alphas: S::u16s = read::<S, S::i32s>(simd, &footprints.first, at).bitcast();
    let rows: S::i32s =
        ((alphas & 255) * lefts.bitcast::<S::u16s>() + (alphas >> 8) * rights.bitcast::<S::u16s>()).bitcast();
    ((rows + (rows >> 16)) & 0xffff).to_float()
}

/// sRGB texels must be decoded before they are mixed.
#[simd]
fn mix_decoded<S: Simd>(simd: S, scratch: &mut Scratch, fetched: Fetched, rgba: Channels<'_>) {
    let [red, green, blue, alpha] = rgba;
    let mut colors = [red, green, blue];
    let tables = srgb::Tables::get();
    for (level, footprints) in scratch.footprints[..fetched.level_count].iter().enumerate() {
        let shares = (level > 0).then_some(&scratch.level_fraction);
        if srgb::decodes_in_registers::<S>() {
            for at in vectors::<S>(fetched.count) {
                let [a, b, c, d] = footprints.texels(simd, at, fetched.is_opaque);
                let a = tables.decode_pixels::<S>(a);
                let b = tables.decode_pixels::<S>(b);
                let c = tables.decode_pixels::<S>(c);
                let d = tables.decode_pixels::<S>(d);
                for channel in 0..3 {
                    if let Some(lanes) = &mut colors[channel] {
                        mix_corners(
                            simd,
                            footprints,
                            [a[channel], b[channel], c[channel], d[channel]],
                            shares,
                            lanes,
                            at,
                        );
                    }
                }
            }
            continue;
        }
        for (channel, lanes) in colors.iter_mut().enumerate() {
            let Some(lanes) = lanes else { continue };
            footprints.look_up(channel, fetched.is_opaque, tables.floats(), fetched.count, &mut scratch.partial);
            let [a, b, c, d] = &scratch.partial;
            for at in vectors::<S>(lanes.len()) {
                let corners = [read(simd, a, at), read(simd, b, at), read(simd, c, at), read(simd, d, at)];
                mix_corners(simd, footprints, corners, shares, lanes, at);
            }
        }
    }
    if alpha.is_some() {
        mix_bytes(simd, scratch, fetched, [None, None, None, alpha]);
    }
}

/// Bilinear filtering of one channel. With `shares`, it is of the next mip level, and the lanes hold the chosen one's.
#[inline(always)]
fn mix_corners<S: Simd>(
    simd: S,
    footprints: &Footprints,
    [a, b, c, d]: [S::f32s; 4],
    shares: Option<&Lanes<f32>>,
    lanes: &mut [f32],
    at: usize,
) {
    let right = read::<S, S::i32s>(simd, &footprints.fractions[0], at).to_float::<S::f32s>() / 256.0;
    let down = read::<S, S::i32s>(simd, &footprints.fractions[1], at).to_float::<S::f32s>() / 256.0;
    let mut value = lerp::<S>(lerp::<S>(a, b, right), lerp::<S>(c, d, right), down);
    if let Some(shares) = shares {
        value = lerp::<S>(read(simd, lanes, at), value, read(simd, shares, at));
    }
    write(value, lanes, at);
}

/// One channel of the four texels of a bilinear lookup, counter-clockwise from the bottom left.
pub(crate) fn gather(
    level: Level,
    scratch: &mut Scratch,
    Sampled { texture, sampler }: Sampled<'_>,
    uv: [&[f32]; 2],
    channel: usize,
    corners: Channels<'_>,
) {
    if channel >= 3 && texture.is_opaque() {
        return corners.into_iter().flatten().for_each(|lanes| lanes.fill(1.0));
    }
    let sampler = Sampler { filter: Filter::Bilinear, ..sampler };
    dispatch!(level, simd => locate(simd, scratch, Sampled { texture, sampler }, uv, MipLevel::Zero));
    scratch.footprints[0].fetch_texels(texture, uv[0].len());
    dispatch!(level, simd => unpack_corners(simd, scratch, Sampled { texture, sampler }, channel.min(3), uv[0].len(), corners));
}

#[simd]
fn unpack_corners<S: Simd>(
    simd: S,
    scratch: &Scratch,
    Sampled { texture, sampler }: Sampled<'_>,
    channel: usize,
    count: usize,
    mut corners: Channels<'_>,
) {
    for at in vectors::<S>(count) {
        let mut texels = scratch.footprints[0].texels(simd, at, texture.is_opaque());
        // Near a clamped edge both of a pair are the edge texel. Filtering gets that from a weight of zero.
        for (axis, side) in texture.size(0).into_iter().enumerate() {
            let place = read::<S, S::f32s>(simd, &scratch.uv[axis], at) * side as f32;
            let is_at_edge = place.simd_lt(0.5) | place.simd_ge(side as f32 - 0.502);
            if sampler.wrap[axis] != Wrap::Repeat {
                texels[1 + axis] = is_at_edge.select(texels[0], texels[1 + axis]);
                texels[3] = is_at_edge.select(texels[2 - axis], texels[3]);
            }
        }
        for (lanes, corner) in corners.iter_mut().zip([2, 3, 1, 0]) {
            if let Some(lanes) = lanes {
                write(unpack::<S>(texels[corner], channel, texture.srgb_tables()), lanes, at);
            }
        }
    }
}

/// The texel at whole coordinates; outside the image, the nearest one.
pub(crate) fn load(
    level: Level,
    scratch: &mut Scratch,
    texture: &Texture,
    [x, y]: [&[i32]; 2],
    mip_levels: &[i32],
    rgba: Channels<'_>,
) {
    let footprints = &mut scratch.footprints[0];
    for (lane, first) in footprints.first[..x.len()].iter_mut().enumerate() {
        let mip_level = mip_levels[lane].max(0) as usize;
        let [width, height] = texture.size(mip_level);
        let within = |along: i32, side: u32| (along.max(0) as u32).min(side - 1);
        *first = texture.index(mip_level, within(x[lane], width), within(y[lane], height)) as i32;
    }
    footprints.fetch_nearest(texture, x.len());
    dispatch!(level, simd => unpack_nearest(simd, footprints, texture, without_absent_alpha(texture, rgba)));
}
