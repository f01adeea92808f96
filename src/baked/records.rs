//! A baked file's directory. Its records name each other by their places in their lists.
//!
//! In order it has a [`Preamble`]; the nodes, those of them that move, and their transforms at time 0; the items;
//! whether the scene is animated; and then meshes, textures, shaders, surfaces, parts and fonts. If any light has a
//! radius or is `inverse_square`, each one's radius follows; and then, if any is `inverse_square`, whether each is.

use alloc::string::String;
use alloc::vec::Vec;
use core::ops::Range;

use glam::{Affine3, DVec3, Vec2, Vec3, Vec4};
use serde::{Deserialize, Serialize};

use super::file::Array;
use super::text::{Glyph, Metrics};
use crate::frame::{Programs, Settings};
use crate::lanes::Code;
use crate::model::compact::CompactMeshlet;
use crate::model::meshlet::{Corners, Grouping};
use crate::model::packed::Layout;
use crate::model::{Alpha, Bounds, Detail, Light, Sampler, Shading, Vertex};
use crate::target::Target;
use crate::world::framing::Framing;
use crate::world::pose::{Pose, Repeat};

#[derive(Serialize, Deserialize)]
pub(super) struct Preamble {
    pub target: Target,
    pub settings: Settings,
    pub lights: Vec<Light>,
    pub framing: Framing,
}

/// Each of the first items is an object, which stands at the node of the same number.
#[derive(Serialize, Deserialize)]
pub(super) struct NodeRecord {
    pub parent: Option<usize>,
    pub pose: Pose,
}

#[derive(Serialize, Deserialize)]
pub(super) struct ItemRecord {
    pub is_visible: bool,
    pub tint: Vec4,
    pub params: Vec3,
    pub color: Vec4,
    pub position: Vec2,
    pub size: Vec2,
    pub name: String,
    pub id: u32,
    pub layer: i32,
    pub role: Role,
    pub groups: Vec<Group>,
    pub uniforms: Vec<UniformRecord>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) enum Role {
    Object {
        origin: DVec3,
        repeat: Repeat,
        cast_shadows: bool,
        max_displacement: Option<f32>,
    },
    Background,
    Sprite,
    /// With the number of its font, if it can be changed.
    Text(Option<u32>),
    Post,
}

/// Some of the scene's parts, which are drawn once for each node of their model; or just once if it has none.
#[derive(Serialize, Deserialize)]
pub(super) struct Group {
    pub parts: Range<usize>,
    pub nodes: Vec<Affine3>,
}

/// A uniform that a hook declares.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct UniformRecord {
    pub name: String,
    pub is_float: bool,
    /// Of each of its numbers among the hook's words.
    pub offsets: Vec<u32>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct MeshRecord {
    pub vertices: Array<Vertex>,
    pub colors: Array<Vec4>,
    pub details: Array<Detail>,
    pub bounds: Bounds,
    pub grouping: Grouping,
    pub meshlets: Array<CompactMeshlet>,
    pub indices: IndicesRecord,
    pub corners: Array<Corners>,
    pub point_corners: Array<Corners>,
}

#[derive(Serialize, Deserialize)]
pub(super) enum IndicesRecord {
    Short(Array<u16>),
    Long(Array<u32>),
}

#[derive(Serialize, Deserialize)]
pub(super) struct TextureRecord {
    pub layout: Layout,
    pub bytes: Array<u8>,
    pub palette: Array<u32>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct ShaderRecord {
    pub programs: Programs,
    /// For each of them.
    pub code: Vec<[Array<u32>; Code::LIST_COUNT]>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct SurfaceRecord {
    pub shader: u32,
    pub shading: Shading,
    pub alpha: Alpha,
    pub cutoff: f32,
    pub double_sided: bool,
    pub color: Vec4,
    pub texture: Option<u32>,
    pub sampler: Sampler,
    pub uniforms: Vec<u32>,
    pub hook_uniforms: Vec<u32>,
    pub hook_textures: Vec<(u32, Option<u32>)>,
    pub hook_samplers: Vec<(u32, Sampler)>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct FontRecord {
    pub metrics: Metrics,
    pub glyphs: Array<Glyph>,
    pub surface: u32,
}
