//! The colour of a plain surface at a vertex: `shaders/light.hlsl`, and the colours that multiply it.
//!
//! A board lights only the few vertices whose triangles show, one at a time, for which the interpreter is too slow.

use bytemuck::Zeroable;
use glam::{Affine3, Mat3, Vec3, Vec4};

use super::brush::Piece;
use super::general::Moved;
use crate::frame::Frame;
use crate::frame::uniforms::LightUniforms;
use crate::model::Shading;
use crate::model::cluster::MAX_VERTICES;

/// The bits below the point of a colour.
pub(super) const COLOR_BITS: u32 = 16;
/// A brighter colour times a texel would not fit 32 bits.
const BRIGHTEST: i32 = (64 << COLOR_BITS) - 1;
/// Half a level of 255, so that a product with a texel need only be cut short.
const ROUNDING: i32 = 1 << (COLOR_BITS - 9);
const LIGHT_LIMIT: f32 = 2.0;

/// The colours that have been worked out for a piece.
#[derive(Zeroable)]
pub(super) struct Colors {
    /// For each vertex: 0 if it has none yet, 1 for its front's and 2 for its back's.
    sides: [u8; MAX_VERTICES],
    colors: [[i32; 4]; MAX_VERTICES],
}

pub(super) struct Lighter<'a> {
    piece: &'a Piece<'a>,
    moved: Option<&'a Moved>,
    known: &'a mut Colors,
    /// In fixed point's units.
    color: Vec4,
    vertex_colors: &'a [Vec4],
    /// `None` for an unlit surface. The matrix turns normals to the world, and leaves them about as long.
    light: Option<(Vec3, &'a [LightUniforms], Mat3)>,
    pub count: u32,
}

impl<'a> Lighter<'a> {
    pub fn new(frame: &'a Frame, piece: &'a Piece<'a>, moved: Option<&'a Moved>, known: &'a mut Colors) -> Self {
        known.sides[..piece.vertex_count()].fill(0);
        let (material, lights) =
            (&piece.draw.surface.material, &frame.engine_uniforms.lights[..frame.hook_uniforms.light_count as usize]);
        let light = (material.shading == Shading::VertexLit)
            .then(|| (frame.hook_uniforms.ambient, lights, normal_matrix(piece.transform)));
        let color = material.color * piece.draw.tint * (1 << COLOR_BITS) as f32;
        Self { piece, moved, known, color, vertex_colors: piece.draw.mesh.colors(), light, count: 0 }
    }

    #[inline(always)]
    pub fn colors(&mut self, vertices @ [a, b, c]: [u8; 3], is_back: bool) -> [&[i32; 4]; 3] {
        for vertex in vertices {
            if self.known.sides[usize::from(vertex)] != 1 + u8::from(is_back) {
                self.find(vertex, is_back);
            }
        }
        [&self.known.colors[usize::from(a)], &self.known.colors[usize::from(b)], &self.known.colors[usize::from(c)]]
    }

    #[inline(never)]
    fn find(&mut self, vertex: u8, is_back: bool) {
        let mut color = self.color;
        if let Some((ambient, lights, turn)) = &self.light {
            let (own, moved) = (self.piece.vertex(vertex.into()), self.moved);
            let own = moved.map_or(*own, |moved| moved.vertex(own, vertex));
            let (position, normal) = (self.piece.transform.transform_point3(own.position), *turn * own.normal);
            let scale = inverse_root(normal.length_squared());
            color *= light_at(*ambient, lights, position, normal * if is_back { -scale } else { scale }).extend(1.0);
        }
        if !self.vertex_colors.is_empty() {
            color *= self.vertex_colors.get(self.piece.number(vertex.into()) as usize).unwrap_or(&Vec4::ONE);
        }
        let fixed = |channel: f32| (channel as i32).clamp(0, BRIGHTEST) + ROUNDING;
        self.known.colors[usize::from(vertex)] = [fixed(color.x), fixed(color.y), fixed(color.z), fixed(color.w)];
        self.known.sides[usize::from(vertex)] = 1 + u8::from(is_back);
        self.count += 1;
    }
}

fn normal_matrix(transform: &Affine3) -> Mat3 {
    let size = transform.matrix3.abs() * Vec3::ONE;
    let Mat3 { x_axis: x, y_axis: y, z_axis: z } = transform.matrix3 * (1.0 / size.element_sum());
    let cofactors = Mat3::from_cols(y.cross(z), z.cross(x), x.cross(y));
    if x.dot(cofactors.x_axis) < 0.0 { -cofactors } else { cofactors }
}

#[inline(always)]
fn light_at(mut sum: Vec3, lights: &[LightUniforms], position: Vec3, normal: Vec3) -> Vec3 {
    for light in lights {
        let strength =
            if light.kind.to_bits() == 0 { Some(-normal.dot(light.direction)) } else { lamp(light, position, normal) };
        if let Some(strength) = strength.filter(|&strength| strength > 0.0) {
            sum += light.color * strength;
        }
    }
    sum.map(|channel| if channel < LIGHT_LIMIT { channel } else { LIGHT_LIMIT })
}

/// `None` where a point light or a spot does not reach.
#[inline(always)]
fn lamp(light: &LightUniforms, position: Vec3, normal: Vec3) -> Option<f32> {
    let to_light = light.position - position;
    let distance_squared = to_light.length_squared();
    let reach = Some(1.0 - distance_squared * light.inverse_range_squared).filter(|&reach| reach > 0.0)?;
    let facing = Some(normal.dot(to_light)).filter(|&facing| facing > 0.0)?;
    let inverse_distance = inverse_root(distance_squared);
    let strength = facing * (reach * reach) * inverse_distance;
    if light.kind.to_bits() == 1f32.to_bits() {
        return Some(strength);
    }
    let t = ((-to_light.dot(light.direction) * inverse_distance - light.cos_outer) * light.cone.x).clamp(0.0, 1.0);
    Some(strength * (t * t * (3.0 - 2.0 * t)))
}

/// One over the square root, to within a quarter of a level of 255, with no division. It is finite at 0.
#[inline(always)]
fn inverse_root(number: f32) -> f32 {
    // Halving a float's bits nearly takes its root. One step of Newton's method follows, tuned for the least error.
    let guess = f32::from_bits(0x5f1f_fff9_u32.wrapping_sub(number.to_bits() >> 1));
    guess * 0.703_952_25 * (2.389_244_6 - number * guess * guess)
}
