//! The colour of a plain surface at a vertex: `shaders/light.hlsl` and the colours that multiply it.
//!
//! A board lights only the few vertices whose triangles show, one at a time, for which the interpreter is too slow.

use bytemuck::Zeroable;
use glam::{Affine3, Mat3, Vec3, Vec4};

use super::brush::{Groups, Placed};
use crate::frame::Frame;
use crate::frame::uniforms::LightUniforms;
use crate::model::Shading;
use crate::model::cluster::{MAX_VERTICES, position_at};

/// Full brightness, in fixed point.
pub(super) const COLOR_BITS: u32 = 16;
/// A brighter colour times a texel would not fit 32 bits.
const BRIGHTEST: i32 = 64 << COLOR_BITS;
const LIGHT_LIMIT: f32 = 2.0;

/// The colours that have been worked out for a piece.
#[derive(Zeroable)]
pub(super) struct Colors {
    /// For each vertex: 0 if it has none yet, 1 for its front's and 2 for its back's.
    sides: [u8; MAX_VERTICES],
    colors: [[i32; 4]; MAX_VERTICES],
}

pub(super) struct Lighter<'a> {
    frame: &'a Frame,
    placed: Placed<'a>,
    /// Those that `Displace` has bent.
    normals: Option<&'a Groups>,
    known: &'a mut Colors,
    /// Turns normals to the world, and leaves them about as long. It is found with the first colour.
    turn: Option<Mat3>,
    pub count: u32,
}

impl<'a> Lighter<'a> {
    pub fn new(frame: &'a Frame, placed: Placed<'a>, normals: Option<&'a Groups>, known: &'a mut Colors) -> Self {
        known.sides.fill(0);
        Self { frame, placed, normals, known, turn: None, count: 0 }
    }

    #[inline(always)]
    pub fn color(&mut self, vertex: u8, is_back: bool) -> [i32; 4] {
        if self.known.sides[usize::from(vertex)] != 1 + u8::from(is_back) {
            self.find(vertex, is_back);
        }
        self.known.colors[usize::from(vertex)]
    }

    #[inline(never)]
    fn find(&mut self, vertex: u8, is_back: bool) {
        let piece = self.placed.piece;
        let (mesh, material, number) =
            (&piece.draw.mesh, &piece.draw.surface.material, piece.number(vertex.into()) as usize);
        let mut color = material.color * piece.draw.tint;
        if let Some(&own) = mesh.colors().get(number) {
            color *= own;
        }
        if material.shading == Shading::VertexLit {
            let normal = self.normals.map_or_else(|| mesh.vertices()[number].normal, |bent| position_at(bent, vertex));
            let normal = *self.turn.get_or_insert_with(|| normal_matrix(piece.transform)) * normal;
            let normal = normal * (inverse_root(normal.length_squared()) * if is_back { -1.0 } else { 1.0 });
            let position = piece.transform.transform_point3(position_at(self.placed.positions, vertex));
            color *= light_at(self.frame, position, normal).extend(1.0);
        }
        let Vec4 { x, y, z, w } = color * (1 << COLOR_BITS) as f32;
        let fixed = |channel: f32| (channel as i32).clamp(0, BRIGHTEST - 1);
        self.known.colors[usize::from(vertex)] = [fixed(x), fixed(y), fixed(z), fixed(w)];
        self.known.sides[usize::from(vertex)] = 1 + u8::from(is_back);
        self.count += 1;
    }
}

#[cold]
fn normal_matrix(transform: &Affine3) -> Mat3 {
    let size = transform.matrix3.abs() * Vec3::ONE;
    let Mat3 { x_axis: x, y_axis: y, z_axis: z } = transform.matrix3 / size.element_sum();
    let cofactors = Mat3::from_cols(y.cross(z), z.cross(x), x.cross(y));
    if x.dot(cofactors.x_axis) < 0.0 { -cofactors } else { cofactors }
}

#[inline(always)]
fn light_at(frame: &Frame, position: Vec3, normal: Vec3) -> Vec3 {
    let mut sum = frame.hook_uniforms.ambient;
    for light in frame.engine_uniforms.lights.iter().take(frame.hook_uniforms.light_count as usize) {
        let strength = if light.kind == 0.0 { -normal.dot(light.direction) } else { lamp(light, position, normal) };
        if strength > 0.0 {
            sum += light.color * strength;
        }
    }
    sum.map(|channel| if channel < LIGHT_LIMIT { channel } else { LIGHT_LIMIT })
}

/// Not above 0 where a point light or a spot does not reach.
#[inline(always)]
fn lamp(light: &LightUniforms, position: Vec3, normal: Vec3) -> f32 {
    let to_light = light.position - position;
    let (distance_squared, facing) = (to_light.length_squared(), normal.dot(to_light));
    let reach = 1.0 - distance_squared * light.inverse_range_squared;
    if reach <= 0.0 || facing <= 0.0 {
        return 0.0;
    }
    let inverse_distance = inverse_root(distance_squared);
    let strength = facing * (reach * reach) * inverse_distance;
    if light.kind == 1.0 {
        return strength;
    }
    let t = ((-to_light.dot(light.direction) * inverse_distance - light.cos_outer) * light.cone.x).clamp(0.0, 1.0);
    strength * (t * t * (3.0 - 2.0 * t))
}

/// One over the square root, to 17 bits, with no division. It is finite at 0.
#[inline(always)]
fn inverse_root(number: f32) -> f32 {
    let refine = |guess: f32| guess * (1.5 - 0.5 * number * guess * guess);
    refine(refine(f32::from_bits(0x5f37_5a86_u32.wrapping_sub(number.to_bits() >> 1 & 0x3fff_ffff))))
}
