//! A plain surface's colour and uv at a vertex, with the light of `shaders/light.hlsl`.
//!
//! A board lights only the few vertices whose triangles show, one at a time, for which the interpreter is too slow.

use bytemuck::Zeroable;
use glam::{Affine3, Mat3, Vec2, Vec3, Vec4};

use super::fill::{COLOR_BITS, TEXEL_BITS};
use crate::frame::Frame;
use crate::frame::uniforms::LightUniforms;
use crate::model::Shading;
use crate::model::cluster::MAX_VERTICES;
use crate::soft::board::brush::Piece;
use crate::soft::board::general::Moved;
use crate::soft::board::spans::Triangle;

/// Red, green and blue come first among the values.
pub(super) const ALPHA: usize = 3;
pub(super) const U: usize = 4;
pub(super) const V: usize = 5;
pub(super) const VALUES: usize = 6;
/// A vertex's colour has so many more bits below its point than a pixel's.
pub(super) const FINER: u32 = 10;
/// Its uv has so many fewer, so that a floor may repeat its image thousands of times.
pub(super) const COARSER: u32 = 4;

/// A colour is the product of a tint up to 8, and of light up to 2.
const TINT_BITS: u32 = 12;
const LIGHT_BITS: u32 = COLOR_BITS + FINER - TINT_BITS;
/// Half a level of 255, so that a product with a texel need only be cut short.
const ROUNDING: i32 = 1 << (COLOR_BITS + FINER - 9);
/// Keeps rounding from choosing between two texels when a pixel's centre lies just on their border.
const NUDGE: i32 = 1 << (TEXEL_BITS - COARSER - 9);

/// The values that have been worked out for a piece.
#[derive(Zeroable)]
pub(in crate::soft::board) struct Vertices {
    /// For each vertex: 0 if it has none yet, 1 for its front's and 2 for its back's.
    sides: [u8; MAX_VERTICES],
    values: [[i32; VALUES]; MAX_VERTICES],
}

pub(super) struct Lighter<'a> {
    piece: &'a Piece<'a>,
    moved: Option<&'a Moved>,
    known: &'a mut Vertices,
    color: Vec4,
    /// That colour in fixed point.
    tint: [i32; 4],
    vertex_colors: &'a [Vec4],
    /// From a uv to texels in fixed point.
    uv_scale: Vec2,
    ambient: Vec3,
    lights: &'a [LightUniforms],
    /// Turns normals to the world, and leaves them about as long; `None` if they need no turning.
    turn: Option<Mat3>,
    pub count: u32,
}

impl<'a> Lighter<'a> {
    pub fn new(frame: &'a Frame, piece: &'a Piece<'a>, moved: Option<&'a Moved>, known: &'a mut Vertices) -> Self {
        known.sides[..piece.vertex_count()].fill(0);
        let (material, uniforms) = (&piece.draw.surface.material, &frame.hook_uniforms);
        let (ambient, lights) = match material.shading {
            Shading::Unlit => (Vec3::ONE, &[][..]),
            _ => (uniforms.ambient, &frame.engine_uniforms.lights[..uniforms.light_count as usize]),
        };
        let is_turned = !lights.is_empty() && piece.transform.matrix3 != Mat3::IDENTITY;
        let (color, sides) =
            (material.color * piece.draw.tint, material.texture.as_ref().map_or([0; 2], |texture| texture.size(0)));
        Self {
            piece,
            moved,
            known,
            color,
            tint: to_tint(color),
            vertex_colors: piece.draw.mesh.colors(),
            uv_scale: sides.map(|side| (side << (TEXEL_BITS - COARSER)) as f32).into(),
            ambient,
            lights,
            turn: is_turned.then(|| normal_matrix(piece.transform)),
            count: 0,
        }
    }

    #[inline(always)]
    pub fn values(&mut self, triangle: &Triangle<'_>) -> [&[i32; VALUES]; 3] {
        let (&[a, b, c, _], side) = (&self.piece.vertex_corners[triangle.number], 1 + u8::from(triangle.is_back));
        for vertex in [a, b, c] {
            if self.known.sides[usize::from(vertex)] != side {
                self.known.sides[usize::from(vertex)] = side;
                self.find(vertex, triangle.is_back);
            }
        }
        [&self.known.values[usize::from(a)], &self.known.values[usize::from(b)], &self.known.values[usize::from(c)]]
    }

    #[inline(never)]
    fn find(&mut self, vertex: u8, is_back: bool) {
        let (own, transform) = (self.piece.vertex(vertex.into()), self.piece.transform);
        let own = if let Some(moved) = self.moved { &moved.vertex(own, vertex) } else { own };
        let (position, normal) = match &self.turn {
            None => (own.position + transform.translation, own.normal),
            Some(turn) => {
                let normal = *turn * own.normal;
                (transform.transform_point3(own.position), normal * inverse_root(normal.length_squared()))
            }
        };
        let light = light_at(self.ambient, self.lights, position, if is_back { -normal } else { normal })
            * (1 << LIGHT_BITS) as f32;
        let tint = if self.vertex_colors.is_empty() { &self.tint } else { &self.own_tint(vertex) };
        let lit = |channel: usize| (light[channel] as i32).clamp(0, (2 << LIGHT_BITS) - 1) * tint[channel] + ROUNDING;
        let texel = |axis: usize| to_wrapped(own.uv[axis] * self.uv_scale[axis]).wrapping_add(NUDGE);
        self.known.values[usize::from(vertex)] =
            [lit(0), lit(1), lit(2), (tint[ALPHA] << LIGHT_BITS) + ROUNDING, texel(0), texel(1)];
        self.count += 1;
    }

    #[inline(never)]
    fn own_tint(&self, vertex: u8) -> [i32; 4] {
        to_tint(self.color * self.vertex_colors.get(self.piece.number(vertex.into()) as usize).unwrap_or(&Vec4::ONE))
    }
}

fn to_tint(color: Vec4) -> [i32; 4] {
    (color * (1 << TINT_BITS) as f32 + 0.5).to_array().map(|channel| (channel as i32).clamp(0, 8 << TINT_BITS))
}

/// The low bits of a whole number. Far from 0 they still give the right texel of an image that repeats.
#[inline(always)]
fn to_wrapped(number: f32) -> i32 {
    #[cold]
    #[inline(never)]
    fn wide(number: f32) -> i32 {
        number as i64 as i32
    }
    let narrow = number as i32;
    if narrow.wrapping_add(1 << 30) >= 0 { narrow } else { wide(number) }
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
    sum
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
    // A narrow cone magnifies any error in its cosine.
    let inverse_distance = inverse_distance * (1.5 - 0.5 * distance_squared * inverse_distance * inverse_distance);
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
