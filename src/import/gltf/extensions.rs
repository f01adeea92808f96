//! Which of glTF's extensions are understood.

const DRAWN: [&str; 25] = [
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_dispersion",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_iridescence",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_basisu",
    "KHR_texture_transform",
    // These two draw their finest level, and their own copy of an image.
    "MSFT_lod",
    "MSFT_packing_occlusionRoughnessMetallic",
];

/// The starts of the names of those that change no picture: metadata, sound, physics and pointing.
const NOT_VISUAL: [&str; 13] = [
    "AGI_stk_metadata",
    "EXT_instance_features",
    "EXT_mesh_features",
    "EXT_mesh_manifold",
    "EXT_structural_metadata",
    "KHR_audio",
    "KHR_implicit_shapes",
    "KHR_node_hoverability",
    "KHR_node_selectability",
    "KHR_physics",
    "KHR_xmp",
    "MSFT_audio",
    "OMI_",
];

/// Those of some that may change the picture, and are not understood.
pub(super) fn lacking(names: &[String]) -> impl Iterator<Item = &str> {
    let is_known = |name: &str| DRAWN.contains(&name) || NOT_VISUAL.iter().any(|start| name.starts_with(start));
    names.iter().map(String::as_str).filter(move |name| !is_known(name))
}
