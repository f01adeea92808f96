//! A plain surface's colour and uv at a vertex, worked out when a triangle first needs them.

use bytemuck::Zeroable;
use glam::{Affine3, Mat3, Vec2, Vec3, Vec4};

use super::fill::{COLOR_BITS, TEXEL_BITS, VALUES};
use super::light::{LIGHT_BITS, Lights, SurfacePoint, inverse_root, limited};
use crate::board::general::Moved;
use crate::board::piece::Piece;
use crate::board::triangle::SLOPE_BITS;
use crate::model::meshlet::MAX_VERTICES;
use crate::model::{Shading, Vertex};

/// A vertex's colour has so many more bits below its point than a pixel's, which makes a slope a product's upper word.
pub(super) const FINER: u32 = 32 - SLOPE_BITS;
/// Its uv has so many fewer, so that a floor may repeat its image thousands of times.
pub(super) const COARSER: u32 = 4;

/// A colour is the product of a tint up to 8, and of light up to 2.
const TINT_BITS: u32 = COLOR_BITS + FINER - LIGHT_BITS;
/// Keeps rounding from choosing between two texels when a pixel's centre lies just on their border.
const NUDGE: i32 = 1 << (TEXEL_BITS - COARSER - 9);

/// The values that have been worked out for a piece.
#[repr(C)]
#[derive(Zeroable)]
pub(super) struct Known {
    /// For each vertex: 0 if it has none yet, 1 for its front's and 2 for its back's.
    sides: [u8; MAX_VERTICES],
    values: [[i32; VALUES]; MAX_VERTICES],
}

pub(super) struct Vertices<'a> {
    piece: &'a Piece<'a>,
    moved: Option<&'a Moved>,
    known: &'a mut Known,
    color: Vec4,
    /// That colour in fixed point.
    tint: [i32; 4],
    vertex_colors: &'a [Vec4],
    /// From a uv to texels in fixed point.
    uv_scale: Vec2,
    /// `None` leaves the colours unlit.
    lights: Option<Lights<'a>>,
    /// Light of 1, in fixed point.
    light_unit: f32,
    /// Turns normals to the world, and leaves them about as long; `None` if they need no turning.
    turn: Option<Mat3>,
    pub count: u32,
}

impl<'a> Vertices<'a> {
    #[inline(always)]
    pub fn new(
        piece: &'a Piece<'a>,
        moved: Option<&'a Moved>,
        lights: Option<Lights<'a>>,
        color_scale: Vec3,
        light_unit: f32,
        known: &'a mut Known,
    ) -> Self {
        known.sides[..piece.vertex_count().next_multiple_of(4)].fill(0);
        let material = &piece.draw.surface.material;
        let is_turned = material.shading != Shading::Unlit && piece.transform.matrix3 != Mat3::IDENTITY;
        let color = material.color * piece.draw.tint * color_scale.extend(1.0);
        let sides = material.texture.as_ref().map_or([0; 2], |texture| texture.size(0));
        Self {
            piece,
            moved,
            known,
            color,
            tint: to_tint(color),
            vertex_colors: piece.draw.mesh.colors(),
            uv_scale: sides.map(|side| (side << (TEXEL_BITS - COARSER)) as f32).into(),
            lights,
            light_unit,
            turn: is_turned.then(|| normal_matrix(piece.transform)),
            count: 0,
        }
    }

    /// At a triangle's corners.
    #[inline(always)]
    pub fn values(&mut self, triangle: u8, is_back: bool) -> [&[i32; VALUES]; 3] {
        let [a, b, c, _] = self.piece.vertex_corners[usize::from(triangle)];
        let side = 1 + u8::from(is_back);
        for vertex in [a, b, c] {
            if self.known.sides[usize::from(vertex)] != side {
                self.find(vertex, side);
            }
        }
        [&self.known.values[usize::from(a)], &self.known.values[usize::from(b)], &self.known.values[usize::from(c)]]
    }

    /// Of a triangle's corners.
    pub fn sites(&self, triangle: u8, is_back: bool) -> [SurfacePoint; 3] {
        let [a, b, c, _] = self.piece.vertex_corners[usize::from(triangle)];
        [a, b, c].map(|vertex| {
            let own = self.piece.vertex(vertex.into());
            self.site(&self.moved.map_or(*own, |moved| moved.vertex(own, vertex)), is_back)
        })
    }

    #[inline(always)]
    fn site(&self, vertex: &Vertex, is_back: bool) -> SurfacePoint {
        let (position, normal) = match &self.turn {
            None => (vertex.position + self.piece.transform.translation, vertex.normal),
            Some(turn) => {
                let normal = *turn * vertex.normal;
                (self.piece.transform.transform_point3(vertex.position), normal * inverse_root(normal.length_squared()))
            }
        };
        if is_back {
            core::hint::cold_path();
            return SurfacePoint { position, normal: -normal };
        }
        SurfacePoint { position, normal }
    }

    #[inline(never)]
    fn find(&mut self, vertex: u8, side: u8) {
        let own = self.piece.vertex(vertex.into());
        let own = if let Some(moved) = self.moved { &moved.vertex(own, vertex) } else { own };
        let tint = if self.vertex_colors.is_empty() { &self.tint } else { &self.own_tint(vertex) };
        let texels = own.uv * self.uv_scale;
        let [u, v] = to_wrapped(texels).map(|texel| texel.wrapping_add(NUDGE));
        let light = self.lights.as_ref().map_or([1 << LIGHT_BITS; 3], |lights| {
            let light = lights.at(self.site(own, side > 1)) * self.light_unit;
            [limited(light.x as i32), limited(light.y as i32), limited(light.z as i32)]
        });
        self.known.values[usize::from(vertex)] =
            [tint[3] << LIGHT_BITS, light[0] * tint[0], light[1] * tint[1], light[2] * tint[2], u, v];
        self.known.sides[usize::from(vertex)] = side;
        self.count += u32::from(super::COUNTS);
    }

    #[inline(never)]
    fn own_tint(&self, vertex: u8) -> [i32; 4] {
        to_tint(self.color * self.vertex_colors.get(self.piece.number(vertex.into()) as usize).unwrap_or(&Vec4::ONE))
    }
}

fn to_tint(color: Vec4) -> [i32; 4] {
    (color * (1 << TINT_BITS) as f32 + 0.5).to_array().map(|channel| (channel as i32).clamp(0, (8 << TINT_BITS) - 1))
}

/// The low bits of two whole numbers. Far from 0 they still give the right texel of an image that repeats.
#[inline(always)]
fn to_wrapped(Vec2 { x, y }: Vec2) -> [i32; 2] {
    #[cold]
    #[inline(never)]
    fn wide(number: f32) -> i32 {
        number as i64 as i32
    }
    let u = x as i32;
    let v = y as i32;
    if u.wrapping_add(1 << 30) | v.wrapping_add(1 << 30) >= 0 { [u, v] } else { [wide(x), wide(y)] }
}

fn normal_matrix(transform: &Affine3) -> Mat3 {
    let size = transform.matrix3.abs() * Vec3::ONE;
    let Mat3 { x_axis: x, y_axis: y, z_axis: z } = transform.matrix3 * (1.0 / size.element_sum());
    let cofactors = Mat3::from_cols(y.cross(z), z.cross(x), x.cross(y));
    if x.dot(cofactors.x_axis) < 0.0 { -cofactors } else { cofactors }
}
