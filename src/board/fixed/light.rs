//! The light of `shaders/light.hlsl` at one vertex.
//!
//! A board lights only the few vertices whose triangles show, one at a time, for which the interpreter is too slow.

use core::hint::black_box;

use glam::Vec3;

use crate::frame::Frame;
use crate::frame::uniforms::LightUniforms;

/// The bits below the point of light in fixed point.
pub(super) const LIGHT_BITS: u32 = 13;
/// As in `shaders/light.hlsl`.
pub(super) const LIGHT_LIMIT: f32 = 2.0;

#[inline(always)]
pub(super) fn limited(light: i32) -> i32 {
    light.clamp(0, ((LIGHT_LIMIT as i32) << LIGHT_BITS) - 1)
}

/// A place on a surface, in the world.
#[derive(Clone, Copy)]
pub(super) struct SurfacePoint {
    pub position: Vec3,
    pub normal: Vec3,
}

/// All the light that casts no shadow.
#[derive(Clone, Copy)]
pub(super) struct Lights<'a> {
    ambient: Vec3,
    suns: &'a [LightUniforms],
    points: &'a [LightUniforms],
    spots: &'a [LightUniforms],
}

impl<'a> Lights<'a> {
    pub fn of(frame: &'a Frame) -> Self {
        let uniforms = &frame.hook_uniforms;
        let all = &frame.engine_uniforms.lights[frame.lighting.shadow_count()..uniforms.light_count as usize];
        let (suns, lamps) = all.split_at(all.iter().take_while(|light| is_sun(light)).count());
        let (points, spots) = lamps.split_at(lamps.iter().take_while(|light| !is_spot(light)).count());
        Self { ambient: uniforms.ambient, suns, points, spots }
    }

    #[inline(always)]
    pub fn at(&self, site: SurfacePoint) -> Vec3 {
        let mut sum = self.ambient;
        // There are few of each kind, so unrolled loops would only cost time. A `black_box` keeps them rolled.
        for light in self.suns {
            black_box(());
            sum = sun(light, site).map_or(sum, |strength| sum + light.color * strength);
        }
        for light in self.points {
            black_box(());
            sum = point(light, site).map_or(sum, |strength| sum + light.color * strength);
        }
        for light in self.spots {
            sum = spot(light, site).map_or(sum, |strength| sum + light.color * strength);
        }
        sum
    }
}

/// The share of any light's colour that falls on a surface, shadows aside.
pub(super) fn strength(light: &LightUniforms, site: SurfacePoint) -> f32 {
    match light {
        _ if is_sun(light) => sun(light, site),
        _ if is_spot(light) => spot(light, site),
        _ => point(light, site),
    }
    .unwrap_or(0.0)
}

// Comparing bits costs a core with no FPU nothing.
pub(super) fn is_sun(light: &LightUniforms) -> bool {
    light.kind.to_bits() == 0
}

fn is_spot(light: &LightUniforms) -> bool {
    light.kind.to_bits() == 2f32.to_bits()
}

#[inline(always)]
fn positive(number: f32) -> Option<f32> {
    (number > 0.0).then_some(number)
}

#[inline(always)]
fn sun(light: &LightUniforms, site: SurfacePoint) -> Option<f32> {
    positive(-site.normal.dot(light.direction))
}

#[inline(always)]
fn point(light: &LightUniforms, site: SurfacePoint) -> Option<f32> {
    let to_light = light.position - site.position;
    let distance_squared = to_light.length_squared();
    let reach = positive(1.0 - distance_squared * light.inverse_range_squared)?;
    Some(positive(site.normal.dot(to_light))? * (reach * reach) * inverse_root(distance_squared))
}

#[inline(always)]
fn spot(light: &LightUniforms, site: SurfacePoint) -> Option<f32> {
    let strength = point(light, site)?;
    let from_light = site.position - light.position;
    let distance_squared = from_light.length_squared();
    let rough = inverse_root(from_light.length_squared());
    // A narrow cone magnifies any error in its cosine.
    let inverse_distance = rough * (1.5 - 0.5 * distance_squared * rough * rough);
    let t = ((from_light.dot(light.direction) * inverse_distance - light.cos_outer) * light.cone.x).clamp(0.0, 1.0);
    Some(strength * (t * t * (3.0 - 2.0 * t)))
}

/// One over the square root, to within a quarter of a level of 255, with no division. It is finite at 0.
#[inline(always)]
pub(super) fn inverse_root(number: f32) -> f32 {
    // Halving a float's bits nearly takes its root. One step of Newton's method follows, tuned for the least error.
    let guess = f32::from_bits(0x5f1f_fff9_u32.wrapping_sub(number.to_bits() >> 1));
    guess * 0.703_952_25 * (2.389_244_6 - number * guess * guess)
}
