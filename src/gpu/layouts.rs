//! The bind groups that `shaders/` declares.

use wgpu::{BindGroupLayout, BindingType, SamplerBindingType, TextureSampleType, TextureViewDimension};

use super::Error;
use super::device::Device;
use super::inputs::Input;
use super::lookups::Extra;
use crate::frame::{HookValues, binding};

pub(super) const FRAME_GROUP: u32 = binding::ENGINE_UNIFORMS.group;
pub(super) const MATERIAL_GROUP: u32 = binding::MATERIAL_UNIFORMS.group;
pub(super) const HOOK_GROUP: u32 = binding::HOOK_UNIFORMS.group;
pub(super) const INPUT_GROUP: u32 = 3;

// The bindings of the frame's group that only the GPU has.
pub(super) const PASS_UNIFORMS: u32 = 2;
pub(super) const SHADOW_TEXTURE: u32 = 3;
pub(super) const SHADOW_SAMPLER: u32 = 4;
pub(super) const SHADOW_DEPTH_SAMPLER: u32 = 6;
pub(super) const TRANSMITTANCE_SAMPLER: u32 = 8;

/// Besides a hook's own, a shader has the material's texture and three for shadows, and a sampler for each.
const BUILT_IN_TEXTURES: usize = 4;

const UNIFORMS: BindingType = uniforms(false);
const TEXTURE: BindingType = texture(TextureSampleType::Float { filterable: true }, TextureViewDimension::D2);
const UNFILTERED: TextureSampleType = TextureSampleType::Float { filterable: false };
const UNFILTERED_TEXTURE: BindingType = texture(UNFILTERED, TextureViewDimension::D2);
const SAMPLER: BindingType = BindingType::Sampler(SamplerBindingType::Filtering);

/// A number in a bind group, and what is bound there.
pub(super) type Binding = (u32, BindingType);

pub(super) const FRAME: [Binding; 9] = [
    (binding::HOOK_FRAME_UNIFORMS.binding, UNIFORMS),
    (binding::ENGINE_UNIFORMS.binding, UNIFORMS),
    (PASS_UNIFORMS, uniforms(true)),
    (SHADOW_TEXTURE, texture(TextureSampleType::Depth, TextureViewDimension::D2Array)),
    (SHADOW_SAMPLER, BindingType::Sampler(SamplerBindingType::Comparison)),
    (binding::SHADOW_DEPTHS.binding, texture(UNFILTERED, TextureViewDimension::D2Array)),
    (SHADOW_DEPTH_SAMPLER, BindingType::Sampler(SamplerBindingType::NonFiltering)),
    (
        binding::SHADOW_TRANSMITTANCE.binding,
        texture(TextureSampleType::Float { filterable: true }, TextureViewDimension::D2Array),
    ),
    (TRANSMITTANCE_SAMPLER, SAMPLER),
];
/// What the frame's group gains in `shaders/peel.hlsl`.
pub(super) const PEEL: [Binding; 3] = [(16, UNIFORMS), (17, UNFILTERED_TEXTURE), (18, UNFILTERED_TEXTURE)];
pub(super) const MATERIAL: [Binding; 3] = [
    (binding::MATERIAL_UNIFORMS.binding, UNIFORMS),
    (binding::TEXTURE.binding, TEXTURE),
    (binding::SAMPLER.binding, SAMPLER),
];

const fn uniforms(has_dynamic_offset: bool) -> BindingType {
    BindingType::Buffer { ty: wgpu::BufferBindingType::Uniform, has_dynamic_offset, min_binding_size: None }
}

const fn texture(sample_type: TextureSampleType, view_dimension: TextureViewDimension) -> BindingType {
    BindingType::Texture { sample_type, view_dimension, multisampled: false }
}

/// The layouts that do not depend on a hook.
pub(super) struct Layouts {
    pub frame: BindGroupLayout,
    pub peeled_frame: BindGroupLayout,
    pub material: BindGroupLayout,
}

impl Layouts {
    pub fn new(device: &Device) -> Self {
        Self {
            frame: layout(device, "frame", &FRAME),
            peeled_frame: layout(device, "frame and slice", &[&FRAME[..], &PEEL].concat()),
            material: layout(device, "material", &MATERIAL),
        }
    }
}

/// What `shaders/screen.wgsl` reads.
pub(super) fn screen(device: &Device, multisampled: bool) -> BindGroupLayout {
    let source =
        BindingType::Texture { sample_type: UNFILTERED, view_dimension: TextureViewDimension::D2, multisampled };
    layout(device, "screen", &[(0, source), (1, UNIFORMS)])
}

pub(super) fn inputs(inputs: &[Input]) -> Vec<Binding> {
    let kind = |input: &Input| {
        if input.is_filtered_by_hardware() { TEXTURE } else { UNFILTERED_TEXTURE }
    };
    (0..).zip(inputs.iter().map(kind)).collect()
}

/// What a hook declares.
pub(super) fn hook(
    device: &Device,
    label: &str,
    values: &HookValues,
    extras: &[Extra],
    inputs: &[Input],
    is_peeled: bool,
) -> Result<Vec<Binding>, Error> {
    let HookValues { uniforms, textures, samplers, .. } = values;
    let room = |limit: u32| (limit as usize).saturating_sub(BUILT_IN_TEXTURES);
    let limits = [
        (
            "number of textures and their colour tables",
            textures.len() + extras.len() + inputs.len() + if is_peeled { 2 } else { 0 },
            room(device.limits.max_sampled_textures_per_shader_stage),
        ),
        ("number of samplers", samplers.len(), room(device.limits.max_samplers_per_shader_stage)),
        ("size in bytes of the uniforms", uniforms.len() * 4, device.limits.max_uniform_buffer_binding_size as usize),
    ];
    for (what, wanted, limit) in limits {
        Error::check_limit(format_args!("the {what} in {label}"), wanted, limit)?;
    }
    let uniforms = (!uniforms.is_empty()).then_some((binding::HOOK_UNIFORMS.binding, UNIFORMS));
    let textures = textures.iter().map(|(binding, _)| (*binding, TEXTURE));
    let textures = textures.chain(extras.iter().map(|extra| (extra.binding, TEXTURE)));
    let samplers = samplers.iter().map(|(binding, _)| (*binding, SAMPLER));
    Ok(uniforms.into_iter().chain(textures).chain(samplers).collect())
}

pub(super) fn layout(device: &Device, label: &str, bindings: &[Binding]) -> BindGroupLayout {
    let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT;
    let entry = |&(binding, ty): &Binding| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
    let entries: Vec<_> = bindings.iter().map(entry).collect();
    device.raw.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: Some(label), entries: &entries })
}
