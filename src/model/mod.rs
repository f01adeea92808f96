//! Meshes, textures, materials, lights and cameras as plain data.

#[cfg(feature = "std")]
pub(crate) mod alpha;
mod bounds;
mod camera;
pub(crate) mod compact;
#[cfg(feature = "std")]
pub(crate) mod convexity;
#[cfg(feature = "std")]
pub(crate) mod deformer;
#[cfg(feature = "std")]
pub(crate) mod environment;
pub(crate) mod floats;
#[cfg(feature = "std")]
mod fog;
pub(crate) mod format;
mod light;
mod material;
mod mesh;
pub(crate) mod meshlet;
pub(crate) mod mips;
#[cfg(feature = "std")]
pub(crate) mod normals;
pub(crate) mod packed;
#[cfg(feature = "std")]
mod panorama;
mod pbr;
mod picture;
#[cfg(feature = "std")]
pub(crate) mod quasirandom;
mod ray;
#[cfg(feature = "std")]
pub(crate) mod sky;
pub mod srgb;
pub(crate) mod texture;
mod tone_map;
#[cfg(feature = "std")]
pub(crate) mod weld;

use core::sync::atomic::{AtomicUsize, Ordering};

pub use bounds::Bounds;
pub use camera::{Camera, Projection};
pub(crate) use camera::{EyeSpace, look_along};
#[cfg(feature = "std")]
pub use environment::Environment;
#[cfg(feature = "std")]
pub use fog::Fog;
pub use format::{PixelFormat, TexelFormat};
pub use light::{Light, LightKind};
pub use material::{Alpha, Filter, Material, Sampler, Shading, StrokeSize, Wrap};
#[cfg(feature = "gpu")]
pub(crate) use mesh::deformation::Deformation;
#[cfg(feature = "std")]
pub(crate) use mesh::deformation::Fit;
pub use mesh::{Detail, Mesh, MeshError, Topology, Vertex};
pub use pbr::{Map, Pbr, PbrMaps};
pub use picture::Picture;
pub use ray::Ray;
pub use texture::{Encoding, Texture, TextureError};
pub(crate) use tone_map::FixedCurve;
pub use tone_map::ToneMap;

/// Tells one immutable mesh, texture, shader or surface from every other, so a back end can cache its copy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(usize);

impl Id {
    pub(crate) fn next() -> Self {
        static NEXT: AtomicUsize = AtomicUsize::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}
