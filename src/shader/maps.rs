//! What only `pbr` surfaces have: their switches, and their textures, which are bound beside a hook's own.

use std::sync::Arc;

use glam::Vec3;

use crate::frame::{HookValues, Input, Read, binding};
use crate::model::environment::LightMap;
use crate::model::{Alpha, Filter, Map, Material, Mesh, Pbr, PbrMaps, Sampler, Wrap};

/// As in `shaders/maps.hlsl`, far past any hook's. Its sampler follows, and then each lookup's texture and sampler.
const ENVIRONMENT_BINDING: u32 = 500;
/// Glass that is smoother than this blurs nothing.
const SMOOTHEST_FROST: f32 = 0.05;

/// The switches of `shaders/pbr.hlsl` and the files that go with it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct PbrSwitches {
    /// The number of each map's lookup.
    lookups: PbrMaps<u8>,
    /// A bit for each of those numbers.
    on_second_uv: u32,
    has_tangents: bool,
    has_sheen: bool,
    has_clearcoat: bool,
    has_iridescence: bool,
    has_anisotropy: bool,
    /// Glass is always drawn blended. This is what its own alpha does.
    glass: Option<Alpha>,
    is_frosted: bool,
    has_volume: bool,
    has_dispersion: bool,
}

impl PbrSwitches {
    pub fn new(Material { pbr, alpha, .. }: &Material, mesh: &Mesh) -> Self {
        let (maps, lookups) = pbr.maps.lookups();
        let has_volume = pbr.is_glass() && pbr.thickness > 0.0;
        Self {
            lookups,
            on_second_uv: maps.iter().zip(1..).map(|(map, number)| u32::from(map.uses_second_uv) << number).sum(),
            has_tangents: pbr.needs_tangents(&pbr.maps) && mesh.details().first().is_some_and(|it| it.tangent.w != 0.0),
            has_sheen: pbr.sheen != Vec3::ZERO,
            has_clearcoat: pbr.clearcoat > 0.0,
            has_iridescence: pbr.iridescence > 0.0,
            has_anisotropy: pbr.anisotropy > 0.0,
            glass: pbr.is_glass().then_some(*alpha),
            is_frosted: pbr.is_glass() && is_frosted(pbr),
            has_volume,
            has_dispersion: has_volume && pbr.dispersion > 0.0,
        }
    }

    /// Whether the shader reads the mesh's [`Detail`](crate::model::Detail)s.
    pub fn reads_details(self) -> bool {
        self.has_tangents || self.on_second_uv != 0
    }

    pub fn is_glass(self) -> bool {
        self.glass.is_some()
    }

    pub fn defines(&self) -> impl Iterator<Item = (&'static str, i32)> {
        let maps = self.lookups.by_define().map(|(name, number)| (name, number.copied().unwrap_or(0).into()));
        let numbers = [
            ("LOOKUP_COUNT", self.lookups.iter().copied().max().unwrap_or(0).into()),
            ("ON_SECOND_UV", self.on_second_uv.cast_signed()),
            ("GLASS", self.glass.map_or(0, |alpha| 1 + alpha as i32)),
        ];
        let flags = [
            ("HAS_TANGENTS", self.has_tangents),
            ("HAS_DETAILS", self.reads_details()),
            ("HAS_SHEEN", self.has_sheen),
            ("HAS_CLEARCOAT", self.has_clearcoat),
            ("HAS_IRIDESCENCE", self.has_iridescence),
            ("HAS_ANISOTROPY", self.has_anisotropy),
            ("IS_FROSTED", self.is_frosted),
            ("HAS_VOLUME", self.has_volume),
            ("HAS_DISPERSION", self.has_dispersion),
        ];
        maps.chain(numbers).chain(flags.map(|(name, flag)| (name, flag.into())))
    }
}

fn is_frosted(pbr: &Pbr) -> bool {
    pbr.roughness > SMOOTHEST_FROST || pbr.maps.glossiness.is_some()
}

pub(super) fn bind(values: &mut HookValues, pbr: &Pbr, environment: Option<&LightMap>, is_board: bool) {
    let around = Sampler { filter: Filter::Trilinear, wrap: [Wrap::Repeat, Wrap::Clamp] };
    let environment = environment.map(|map| Map::plain(Arc::clone(&map.texture), around));
    let maps = [environment].into_iter().chain(pbr.maps.lookups().0.into_iter().map(Some));
    for (binding, map) in (ENVIRONMENT_BINDING..).step_by(2).zip(maps) {
        if let Some(Map { texture, sampler, .. }) = map {
            values.textures.push((binding, Some(texture)));
            values.samplers.push((binding + 1, sampler));
        }
    }
    if pbr.is_glass() && !is_board {
        values.reads.push(Read { binding: binding::BACKDROP, input: Input::Backdrop, names_levels: is_frosted(pbr) });
    }
}
