//! Meshes that face the camera.

use glam::{Affine3, Mat3, Vec2, Vec3, Vec4};

use super::{Canvas, Object};
use crate::Result;
use crate::app::checks::require;
use crate::app::{Engine, Primitive};
use crate::model::{Alpha, Material, Sampler, Shading, Wrap};

/// Of a particle's texture.
const DISC_SIDE: u32 = 32;

/// One copy of a mesh whose +Z points at the camera's plane, and whose +Y is up in the picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Billboard {
    /// Where the mesh's origin is in the world.
    pub position: Vec3,
    /// Scales the mesh across and up. A quad is 1 wide and high.
    pub size: Vec2,
    /// Radians clockwise in the picture.
    pub rotation: f32,
    /// Multiplies the object's tint.
    pub color: Vec4,
}

impl Billboard {
    /// An upright one that is as high as it is wide.
    pub fn new(position: Vec3, size: f32, color: Vec4) -> Self {
        Self { position, size: Vec2::splat(size), rotation: 0.0, color }
    }
}

impl Canvas<'_> {
    /// Draws a copy of an object, most often a [`Primitive::Quad`], for each billboard. Their ids count up from the
    /// object's. Blended ones are drawn from far to near, in whatever order they come.
    pub fn draw_billboards(
        &mut self,
        object: impl Into<Object>,
        billboards: impl IntoIterator<Item = Billboard>,
    ) -> Result {
        let object: Object = object.into();
        let facing = self.viewport.eye_space().eye_from_world.matrix3.transpose();
        (0..).zip(billboards).try_for_each(|(index, billboard)| {
            let Billboard { position, size, rotation, color } = billboard;
            let is_finite = position.is_finite() && size.is_finite() && rotation.is_finite() && color.is_finite();
            require("a billboard", &billboard, &[(is_finite, "finite numbers")])?;
            let scale = Mat3::from_diagonal(size.extend(size.abs().max_element()));
            let transform =
                Affine3 { matrix3: facing * Mat3::from_rotation_z(-rotation) * scale, translation: position };
            self.draw(Object { tint: object.tint * color, id: object.id.saturating_add(index), ..object }, transform)
        })
    }
}

impl Engine {
    /// Adds a quad and an unlit material that make a soft round spot, for [`Canvas::draw_billboards`]: with
    /// [`Alpha::Add`] a spark, and with [`Alpha::Blend`] smoke. It casts no shadow, and picking passes through it.
    pub fn add_particle(&mut self, alpha: Alpha) -> Result<Object> {
        let texel = |index: u32| {
            let place = (Vec2::new((index % DISC_SIDE) as f32, (index / DISC_SIDE) as f32) + 0.5) / DISC_SIDE as f32;
            let inward = (1.0 - (2.0 * place - 1.0).length_squared()).max(0.0);
            [255, 255, 255, (inward * inward * 255.0).round() as u8]
        };
        let disc = self.add_texture([DISC_SIDE; 2], &Vec::from_iter((0..DISC_SIDE * DISC_SIDE).map(texel)))?;
        let sampler = Sampler { wrap: [Wrap::Clamp; 2], ..Sampler::default() };
        let material = self.add_material(Material { shading: Shading::Unlit, alpha, sampler, ..Material::default() });
        self.set_texture(material, disc)?;
        let quad = self.add_primitive(Primitive::Quad)?;
        Ok(Object { cast_shadows: false, id: Object::UNPICKABLE, ..Object::with(quad, material) })
    }
}
