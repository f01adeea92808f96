//! The light on a vertex-lit triangle in a scene with shadows: `shaders/shadow.hlsl` in integers.
//!
//! Each light's strength and the way to its map are found at the corners, and interpolated with perspective.

use bytemuck::Zeroable;
use glam::{Mat3, Vec3, Vec4, Vec4Swizzles};

use super::light::{LIGHT_BITS, Lights, SurfacePoint, is_sun, limited, strength};
use crate::board::integers::{multiply_high, reciprocal};
use crate::board::weights::{Ramp, Terms};
use crate::frame::uniforms::{LightUniforms, ShadowUniforms};
use crate::frame::{Frame, Lighting};
use crate::sample::{DEPTH_ONE, ShadowLayer, ShadowMaps};

/// As in `shaders/shadow.hlsl`.
const NORMAL_OFFSET_TEXELS: f32 = 1.25;
/// The bits below the point of a place on a map, of a light's strength, and of a distance that a shadow fades over.
const TEXEL_BITS: u32 = 8;
const STRENGTH_BITS: u32 = 24;
const FADE_BITS: u32 = 12;
/// All of a light.
const LIT: i32 = 1 << (2 * TEXEL_BITS);
/// No part of a ray from a lamp is longer.
const LONGEST_RAY: i32 = 1 << 28;

/// What is kept of one triangle.
#[derive(Zeroable)]
pub(super) struct Receiver {
    terms: Terms<i32>,
    unshadowed: [Ramp; 3],
    beams: [ShadowedLight; Lighting::MAX_SHADOWS],
}

/// How one light with a shadow falls on a triangle.
#[derive(Zeroable)]
struct ShadowedLight {
    kind: Kind,
    first_layer: usize,
    color: [i32; 3],
    strength: Ramp,
    /// From a sun: the texel and half the depth. From a lamp: the ray, at the scale that suits the triangle.
    place: [Ramp; 3],
    /// From a sun: the way from the camera, in shadow distances. From a lamp: a quarter of the normal offset for each
    /// unit of the ray's length, with 32 bits below the point.
    offset: [Ramp; 3],
    lens: Lens,
}

#[repr(u8)]
#[derive(Clone, Copy, PartialEq, Eq, Zeroable)]
enum Kind {
    Sun = 0,
    FadingSun,
    Cone,
    Cube,
}

/// From a ray to its place on a lamp's map.
#[derive(Zeroable)]
struct Lens {
    face_scale: i32,
    depth_offset: i32,
    /// Depth is the offset plus `depth_scale * 2^depth_exponent` over the ray's length along the face's axis.
    depth_scale: u32,
    depth_exponent: i32,
}

/// Where a point lands on one of a light's maps.
struct Lookup {
    face: usize,
    /// From the map's centre.
    texel: [i32; 2],
    depth: i32,
}

pub(super) struct Shadowed<'a> {
    frame: &'a Frame,
    maps: &'a ShadowMaps,
    count: usize,
    /// Light of 1, in fixed point.
    light_unit: f32,
    receiver: &'a mut Receiver,
}

impl<'a> Shadowed<'a> {
    pub fn new(frame: &'a Frame, maps: &'a ShadowMaps, light_unit: f32, receiver: &'a mut Receiver) -> Self {
        Self { frame, maps, count: frame.lighting.shadow_count(), light_unit, receiver }
    }

    /// Moves on to another triangle.
    #[inline(never)]
    pub fn set_triangle(&mut self, sites: [SurfacePoint; 3], terms: Terms<i32>) {
        let lights = Lights::of(self.frame);
        let uniforms = &self.frame.engine_uniforms;
        self.receiver.terms = terms;
        self.receiver.unshadowed = ramps(sites.map(|site| lights.at(site) * self.light_unit));
        let maps = &uniforms.shadow_maps[..self.count];
        for (slot, beam) in self.receiver.beams[..self.count].iter_mut().enumerate() {
            let light = &uniforms.lights[slot];
            let map = &maps[slot];
            beam.strength = Ramp::new(sites.map(|site| (strength(light, site) * (1 << STRENGTH_BITS) as f32) as i32));
            if beam.strength.is_zero() {
                continue;
            }
            beam.color = (light.color * self.light_unit).to_array().map(|channel| channel as i32);
            beam.first_layer = map.first_layer as usize;
            if is_sun(light) {
                beam.aim_from_sun(map, self.frame.hook_uniforms.camera_position, sites);
            } else {
                let end = maps.get(slot + 1).map_or(self.maps.layers.len(), |next| next.first_layer as usize);
                beam.kind = if end - beam.first_layer > 1 { Kind::Cube } else { Kind::Cone };
                beam.aim_from_lamp(light, map, sites);
            }
        }
    }

    /// Some colours times the light at a pixel.
    #[inline(always)]
    pub fn light(&self, colors: [i32; 3], x: i32, y: i32) -> [i32; 3] {
        let weights = self.receiver.terms.weights(x, y);
        let mut sums = at(&self.receiver.unshadowed, weights);
        for beam in &self.receiver.beams[..self.count] {
            let strength = beam.strength.at(weights);
            if strength > 0 {
                let strength = (i64::from(strength) * i64::from(beam.lit(self.maps, weights))) >> LIT.ilog2();
                for (sum, color) in sums.iter_mut().zip(beam.color) {
                    *sum =
                        sum.saturating_add(((i64::from(color) * i64::from(strength as i32)) >> STRENGTH_BITS) as i32);
                }
            }
        }
        let lit =
            |channel: usize| ((i64::from(colors[channel]) * i64::from(limited(sums[channel]))) >> LIGHT_BITS) as i32;
        [lit(0), lit(1), lit(2)]
    }
}

impl ShadowedLight {
    fn aim_from_sun(&mut self, map: &ShadowUniforms, camera: Vec3, sites: [SurfacePoint; 3]) {
        let rows = &map.texel_from_world;
        let lift = map.texel_width * NORMAL_OFFSET_TEXELS;
        self.place = ramps(sites.map(|SurfacePoint { position, normal }| {
            let lifted = (position + normal * lift).extend(1.0);
            let half = map.size * 0.5;
            let texel = |row: Vec4| (row.dot(lifted) - half) * (1 << TEXEL_BITS) as f32;
            Vec3::new(texel(rows.x_axis), texel(rows.y_axis), rows.z_axis.dot(lifted) * (DEPTH_ONE / 2.0))
        }));
        self.kind = if map.inverse_reach_squared > 0.0 { Kind::FadingSun } else { Kind::Sun };
        if self.kind == Kind::FadingSun {
            let scale = libm::sqrtf(map.inverse_reach_squared) * (1 << FADE_BITS) as f32;
            self.offset = ramps(sites.map(|site| (site.position - camera) * scale));
        }
    }

    fn aim_from_lamp(&mut self, light: &LightUniforms, map: &ShadowUniforms, sites: [SurfacePoint; 3]) {
        let mut rays = sites.map(|site| site.position - light.position);
        let mut normals = sites.map(|site| site.normal);
        if self.kind == Kind::Cone {
            let rows = &map.texel_from_world;
            let ahead = map.texel_from_world.w_axis.xyz();
            let across = |row: Vec3| (row - ahead * (map.size * 0.5)) / map.face_scale;
            let turn = Mat3::from_cols(across(rows.x_axis.xyz()), across(rows.y_axis.xyz()), ahead).transpose();
            rays = rays.map(|ray| turn * ray);
            normals = normals.map(|normal| turn * normal);
        }
        let scale = LONGEST_RAY as f32 / rays[0].abs().max(rays[1].abs()).max(rays[2].abs()).max_element();
        self.place = ramps(rays.map(|ray| ray * scale));
        self.offset = ramps(normals.map(|normal| normal * (map.texel_width * NORMAL_OFFSET_TEXELS * (1 << 30) as f32)));
        let (fraction, exponent) = libm::frexpf(map.depth_scale * scale * DEPTH_ONE);
        self.lens = Lens {
            face_scale: (map.face_scale * (1 << TEXEL_BITS) as f32) as i32,
            depth_offset: (map.depth_offset * DEPTH_ONE) as i32,
            depth_scale: (fraction * (1 << 24) as f32) as u32,
            depth_exponent: exponent - 24,
        };
    }

    /// How much of the light reaches a pixel, up to [`LIT`].
    #[inline(always)]
    fn lit(&self, maps: &ShadowMaps, weights: [i32; 2]) -> i32 {
        let place = at(&self.place, weights);
        let lookup = match self.kind {
            Kind::Sun | Kind::FadingSun => {
                Some(Lookup { face: 0, texel: [place[0], place[1]], depth: place[2].saturating_add(place[2]) })
            }
            Kind::Cone | Kind::Cube => self.follow_ray(place, at(&self.offset, weights)),
        };
        let lit = lookup.and_then(|lookup| compare(maps, self.first_layer, lookup)).unwrap_or(LIT);
        if self.kind != Kind::FadingSun {
            return lit;
        }
        // It fades over the last tenth of its distance.
        let squares = at(&self.offset, weights).map(|part| part.clamp(-1 << FADE_BITS, 1 << FADE_BITS).pow(2));
        let share = squares.iter().sum::<i32>() >> (2 * FADE_BITS - LIT.ilog2());
        lit.max((5 * share - 4 * LIT).min(LIT))
    }

    /// `None` far outside a cone.
    #[inline(never)]
    fn follow_ray(&self, ray: [i32; 3], offset: [i32; 3]) -> Option<Lookup> {
        let longest = ray.iter().fold(1, |bits, part| bits | part.unsigned_abs());
        let magnified = longest.leading_zeros().checked_sub(LONGEST_RAY.leading_zeros())?;
        let ray = ray.map(|part| part << magnified);
        let length = (ray.iter().map(|part| (part >> 14).pow(2) as u32).sum::<u32>().isqrt() << 14) as i32;
        let lift = |axis: usize| (multiply_high(offset[axis], length) << 2).clamp(-2 * LONGEST_RAY, 2 * LONGEST_RAY);
        let ray = core::array::from_fn(|axis| ray[axis] + lift(axis));
        let (face, [right, down, along]) = if self.kind == Kind::Cube { cube_face(ray) } else { (0, ray) };
        if along <= right.abs().max(down.abs()) / 4 {
            return None;
        }
        let shift = along.leading_zeros();
        let inverse = reciprocal((along as u32) << shift);
        let texel = |across: i32| {
            // The tangent is at most 4, and has 28 bits below its point.
            let tangent = ((i64::from(across) * i64::from(inverse)) >> (62 - 28 - shift)) as i32;
            ((i64::from(tangent) * i64::from(self.lens.face_scale)) >> 28).clamp(-1 << 30, 1 << 30) as i32
        };
        let exponent = self.lens.depth_exponent + (magnified + shift) as i32 - 62;
        let depth = (u64::from(self.lens.depth_scale) * u64::from(inverse)) >> (-exponent).clamp(0, 63);
        let depth = self.lens.depth_offset.saturating_add(depth.min(i32::MAX as u64) as i32);
        Some(Lookup { face, texel: [texel(right), texel(down)], depth })
    }
}

/// The face that a ray lands on, and the ray as that face sees it: to the right, down and ahead.
#[inline(always)]
fn cube_face([x, y, z]: [i32; 3]) -> (usize, [i32; 3]) {
    let (axis, right, up, along) = if x.abs() >= y.abs().max(z.abs()) {
        (0, z, y, x)
    } else if y.abs() >= z.abs() {
        (1, x, z, y)
    } else {
        (2, -x, y, z)
    };
    (2 * axis + usize::from(along < 0), [right * along.signum(), -up, along.abs()])
}

/// The share of the four texels around a point that is no nearer to the light; `None` outside the map.
#[inline(always)]
fn compare(maps: &ShadowMaps, first_layer: usize, Lookup { face, texel, depth }: Lookup) -> Option<i32> {
    let &ShadowLayer { first_row, size } = maps.layers.get(first_layer + face)?;
    let one = 1 << TEXEL_BITS;
    let width = (size - 1) << TEXEL_BITS;
    let [x, y] = texel.map(|place| (width / 2).wrapping_add_signed(place));
    if x >= width || y >= width {
        return None;
    }
    let first = (first_row + (y >> TEXEL_BITS)) as usize * maps.pitch + (x >> TEXEL_BITS) as usize;
    let row = |first: usize| {
        let &[left, right] = maps.depths.get(first..)?.first_chunk()?;
        let share = x as i32 % one;
        let passes = |stored: u32, share: i32| if stored as i32 > depth.max(0) { 0 } else { share };
        Some(passes(left, one - share) + passes(right, share))
    };
    let top = row(first)?;
    let bottom = row(first + maps.pitch)?;
    Some(top * one + (bottom - top) * (y as i32 % one))
}

/// For each part of a vector that is known at the corners.
fn ramps(corners: [Vec3; 3]) -> [Ramp; 3] {
    let ramp = |part: usize| Ramp::new(corners.map(|corner| (corner[part] as i32).clamp(1 - (1 << 30), 1 << 30)));
    [ramp(0), ramp(1), ramp(2)]
}

#[inline(always)]
fn at([x, y, z]: &[Ramp; 3], weights: [i32; 2]) -> [i32; 3] {
    [x.at(weights), y.at(weights), z.at(weights)]
}
