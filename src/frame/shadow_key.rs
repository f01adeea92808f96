//! Names what a frame's shadow maps will hold, so that a back end can keep those that it has.

use core::hash::{Hash, Hasher};

use xxhash_rust::xxh3::Xxh3Default;

use super::{Draw, Frame, Input, PhaseKind, ShadowKey};

/// `None` if a caster's shadow may change by itself.
pub(super) fn find(frame: &Frame) -> Option<ShadowKey> {
    let mut key = Xxh3Default::new();
    for pass in &frame.passes[..frame.shadow_pass_count()] {
        (pass.view.size, pass.scissor, pass.output, pass.filter as u8).hash(&mut key);
        key.write(bytemuck::bytes_of(&pass.view.clip_from_world));
        key.write(bytemuck::bytes_of(&pass.view.depth_limits));
    }
    // Hooks see these.
    (frame.settings.size, frame.hook_uniforms.time_delta.to_bits()).hash(&mut key);
    key.write(bytemuck::bytes_of(&frame.origin()));
    key.write(bytemuck::bytes_of(&frame.engine_uniforms.clip_planes));
    for draw in frame.draws.iter().filter(|draw| draw.cast_shadows) {
        if follows_frame(draw) {
            return None;
        }
        let copies = frame.copies_of(draw);
        (draw.mesh.id(), draw.surface.id, copies.len()).hash(&mut key);
        key.write(bytemuck::bytes_of(&draw.instance(&copies[0])));
        key.write(bytemuck::bytes_of(&draw.bounds.map(|bounds| bounds.max).unwrap_or_default()));
        key.write(bytemuck::cast_slice(&copies[1..]));
    }
    Some(ShadowKey(key.digest128()))
}

/// Whether the time, the camera, a light or a buffer may change a caster's shape, holes or alpha.
fn follows_frame(draw: &Draw) -> bool {
    let programs = &draw.surface.shader.programs;
    let is_shaded = programs.coverage.is_some() || draw.kind != PhaseKind::Solid;
    let Some(source) = &draw.surface.shader.source else { return is_shaded || programs.displace.is_some() };
    let reads_frame = source.is_animated()
        || source.sees_world()
        || draw.surface.hook.reads.iter().any(|read| read.input != Input::Occlusion);
    // `Shade` is given the lit colour, whatever else it names.
    is_shaded && (source.has_hook() || programs.has_affine_uv)
        || programs.is_pair
        || programs.displace.is_some() && reads_frame
}
