//! The textures that only `pbr` surfaces read. They are bound beside a hook's own, so other surfaces pay nothing.

use std::sync::Arc;

use glam::Vec3;

use crate::frame::HookValues;
use crate::model::environment::LightMap;
use crate::model::{Filter, Map, Mesh, Pbr, PbrMaps, Sampler, Wrap};

/// Of the first map in `shaders/pbr.hlsl`, far past any hook's. Each map is followed by its sampler.
const FIRST_BINDING: u32 = 500;

/// The switches of `shaders/pbr.hlsl`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct PbrSwitches {
    /// Which uv set each map follows, counting from 1.
    uv_sets: PbrMaps<i32>,
    has_tangents: bool,
    has_sheen: bool,
    /// Whether one lookup gives occlusion, roughness and metal, as most exporters pack them.
    has_packed_occlusion: bool,
}

impl PbrSwitches {
    pub fn new(pbr: &Pbr, mesh: &Mesh) -> Self {
        let uv_sets = pbr.maps.filter_map(|map| Some(1 + i32::from(map.uses_second_uv)));
        let has_tangents =
            pbr.maps.normal.is_some() && mesh.details().first().is_some_and(|detail| detail.tangent.w != 0.0);
        let lookup = |map: &Map| (map.texture.id(), map.sampler, map.uses_second_uv, map.transform);
        let [metal_rough, occlusion] =
            [&pbr.maps.metallic_roughness, &pbr.maps.occlusion].map(|map| map.as_ref().map(lookup));
        let has_packed_occlusion = occlusion.is_some() && occlusion == metal_rough;
        Self { uv_sets, has_tangents, has_sheen: pbr.sheen != Vec3::ZERO, has_packed_occlusion }
    }

    /// Whether the shader reads the mesh's [`Detail`](crate::model::Detail)s.
    pub fn reads_details(self) -> bool {
        self.has_tangents || self.uv_sets.iter().any(|&set| set == 2)
    }

    pub fn defines(self) -> impl Iterator<Item = (&'static str, i32)> {
        let maps = [
            ("METAL_ROUGH_MAP", self.uv_sets.metallic_roughness),
            ("NORMAL_MAP", self.uv_sets.normal),
            ("OCCLUSION_MAP", self.uv_sets.occlusion),
            ("EMISSIVE_MAP", self.uv_sets.emissive),
        ];
        let maps = maps.into_iter().map(|(name, set)| (name, set.unwrap_or(0)));
        let flags = [
            ("HAS_TANGENTS", self.has_tangents),
            ("HAS_SHEEN", self.has_sheen),
            ("HAS_DETAILS", self.reads_details()),
            ("HAS_PACKED_OCCLUSION", self.has_packed_occlusion),
        ];
        maps.chain(flags.map(|(name, flag)| (name, flag.into())))
    }
}

pub(super) fn bind(values: &mut HookValues, pbr: &Pbr, environment: Option<&LightMap>) {
    let around = Sampler { filter: Filter::Trilinear, wrap: [Wrap::Repeat, Wrap::Clamp] };
    let maps = pbr.maps.in_binding_order().into_iter().map(|map| map.map(|map| (&map.texture, map.sampler)));
    let maps = maps.chain([environment.map(|map| (&map.texture, around))]);
    for (binding, map) in (FIRST_BINDING..).step_by(2).zip(maps) {
        if let Some((texture, sampler)) = map {
            values.textures.push((binding, Some(Arc::clone(texture))));
            values.samplers.push((binding + 1, sampler));
        }
    }
}
