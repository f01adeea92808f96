//! Settles how a surface's textures are read.

use super::{SurfaceRequest, Usage};
use crate::model::{Filter, Material, Shading};

/// The switches that follow from it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct TextureSwitches {
    /// A bit for each texture that is filtered so, as `shaders/anisotropic.hlsl` numbers them.
    pub anisotropic: u32,
    /// Whether the texture is read through `shaders/cutout.hlsl`.
    pub keeps_coverage: bool,
}

/// Gives a material the filters and the texture that it is drawn with.
pub(super) fn settle(material: &mut Material, request: &SurfaceRequest<'_>) -> TextureSwitches {
    let automatic = if material.shading == Shading::Pbr { Filter::Anisotropic } else { Filter::Trilinear };
    let is_basic = is_filtered_by_hand(material, request);
    let maps = material.pbr.maps.iter_mut().map(|map| &mut map.sampler.filter);
    for filter in maps.chain([&mut material.sampler.filter]) {
        *filter = match *filter {
            given if is_basic => given.basic(),
            Filter::Auto => automatic,
            given => given,
        };
    }
    // The interface's images, which only its hook draws, are premultiplied.
    if request.usage != Usage::Overlay || request.hook.is_none() {
        material.texture = material.drawn_texture(request.opacity);
    }
    let is_sampler_read = material.texture.is_some() || request.hook.is_some();
    let maps = material.pbr.maps.lookups().0.into_iter().map(|map| Some(map.sampler));
    let samplers = [is_sampler_read.then_some(material.sampler)].into_iter().chain(maps);
    let bits = samplers.map(|sampler| u32::from(sampler.is_some_and(|sampler| sampler.filter == Filter::Anisotropic)));
    TextureSwitches {
        anisotropic: bits.enumerate().map(|(place, bit)| bit << place).sum(),
        keeps_coverage: material.texture.as_ref().is_some_and(|texture| texture.dithered_level.is_some()),
    }
}

/// Whether it reads a narrow texture or one of the frame's images. A GPU's shader filters those itself, and needs the
/// mip level of every lookup.
fn is_filtered_by_hand(material: &Material, request: &SurfaceRequest<'_>) -> bool {
    let values = request.uniforms.map(|uniforms| &uniforms.values);
    let of_hook = values.iter().flat_map(|values| &values.textures).filter_map(|(_, texture)| texture.as_ref());
    let mut textures = material.pbr.maps.iter().map(|map| &map.texture).chain(&material.texture).chain(of_hook);
    request.usage == Usage::Post
        || request.hook.is_some_and(|hook| hook.scene_read().is_some())
        || values.is_some_and(|values| !values.reads.is_empty())
        || textures.any(|texture| texture.format().size() <= 2)
}
