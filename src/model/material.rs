//! What a surface is made of.

use alloc::sync::Arc;

use glam::Vec4;

use super::Texture;

/// How a mesh's surface looks. The default is opaque white, lit per pixel.
#[derive(Clone, Debug)]
pub struct Material {
    /// Where and how light is worked out.
    pub shading: Shading,
    /// What alpha does.
    pub alpha: Alpha,
    /// Whether back faces are drawn.
    pub double_sided: bool,
    /// Multiplies the texture.
    pub color: Vec4,
    /// White if absent.
    pub texture: Option<Arc<Texture>>,
    /// How the texture is read.
    pub sampler: Sampler,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            shading: Shading::default(),
            alpha: Alpha::default(),
            double_sided: false,
            color: Vec4::ONE,
            texture: None,
            sampler: Sampler::default(),
        }
    }
}

/// Where and how light is worked out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Shading {
    /// No light: the surface shows its own colour.
    Unlit,
    /// At each vertex, with shadows still looked up at each pixel.
    VertexLit,
    /// At each pixel, with the triangle's own normal.
    Flat,
    /// At each pixel, with the interpolated normal.
    #[default]
    PixelLit,
}

/// What a surface's alpha does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Alpha {
    /// Nothing.
    #[default]
    Opaque,
    /// Below one half, there is a hole.
    Cutout,
    /// The surface is laid over what is behind it.
    Blend,
}

/// How a texture is read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sampler {
    /// How texels are mixed.
    pub filter: Filter,
    /// What lies past the edges, across and down.
    pub wrap: [Wrap; 2],
}

/// How texels are mixed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Filter {
    /// The nearest texel of the full-size image.
    Point,
    /// Four texels of the full-size image.
    Bilinear,
    /// Four texels from each of the two nearest mip levels.
    #[default]
    Trilinear,
}

/// What lies past a texture's edge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Wrap {
    /// The image again.
    #[default]
    Repeat,
    /// The edge texel.
    Clamp,
    /// The image, reflected.
    Mirror,
}
