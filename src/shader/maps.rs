//! The textures that only `pbr` surfaces read. They are bound beside a hook's own, so other surfaces pay nothing.

use std::sync::Arc;

use glam::Vec3;

use crate::frame::HookValues;
use crate::model::environment::LightMap;
use crate::model::{Filter, Mesh, Pbr, Sampler, Wrap};

/// Of the first map in `shaders/pbr.hlsl`, far past any hook's. Each map is followed by its sampler.
const FIRST_BINDING: u32 = 500;

/// The switches of `shaders/pbr.hlsl`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct PbrSwitches {
    /// For each map, 0 if it is absent, else which uv set it follows, counting from 1.
    maps: [i32; 4],
    has_tangents: bool,
    has_sheen: bool,
}

impl PbrSwitches {
    pub fn new(pbr: &Pbr, mesh: &Mesh) -> Self {
        let maps = pbr.maps.each_ref().map(|map| map.as_ref().map_or(0, |map| 1 + i32::from(map.uses_second_uv)));
        let has_tangents =
            maps[Pbr::NORMAL_MAP] != 0 && mesh.details().first().is_some_and(|detail| detail.tangent.w != 0.0);
        Self { maps, has_tangents, has_sheen: pbr.sheen != Vec3::ZERO }
    }

    /// Whether the shader reads the mesh's [`Detail`](crate::model::Detail)s.
    pub fn reads_details(self) -> bool {
        self.has_tangents || self.maps.contains(&2)
    }

    pub fn defines(self) -> impl Iterator<Item = (&'static str, i32)> {
        let maps = ["METAL_ROUGH_MAP", "NORMAL_MAP", "OCCLUSION_MAP", "EMISSIVE_MAP"].into_iter().zip(self.maps);
        let flags =
            [("HAS_TANGENTS", self.has_tangents), ("HAS_SHEEN", self.has_sheen), ("HAS_DETAILS", self.reads_details())];
        maps.chain(flags.map(|(name, flag)| (name, flag.into())))
    }
}

pub(super) fn bind(values: &mut HookValues, pbr: &Pbr, environment: Option<&LightMap>) {
    let around = Sampler { filter: Filter::Trilinear, wrap: [Wrap::Repeat, Wrap::Clamp] };
    let maps = pbr.maps.iter().map(|map| map.as_ref().map(|map| (&map.texture, map.sampler)));
    let maps = maps.chain([environment.map(|map| (&map.texture, around))]);
    for (binding, map) in (FIRST_BINDING..).step_by(2).zip(maps) {
        if let Some((texture, sampler)) = map {
            values.textures.push((binding, Some(Arc::clone(texture))));
            values.samplers.push((binding + 1, sampler));
        }
    }
}
