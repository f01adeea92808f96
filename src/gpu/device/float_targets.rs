//! Lets desktop OpenGL draw into whole floats, where wgpu 31 holds that it cannot.
//!
//! Every version since 3.0 can. But wgpu looks for `GL_ARB_color_buffer_float`, which Mesa 22 leaves out of a core
//! profile. Such an adapter is exposed again, as having the formats that WebGPU guarantees.

use glow::HasContext;
use wgpu::hal::Instance;
use wgpu::hal::api::Gles;
use wgpu::{DownlevelFlags, Features, TextureFormat, TextureUsages};

/// The adapter that takes this one's place, if it has the fault.
pub(super) fn restore(instance: &wgpu::Instance, adapter: &wgpu::Adapter) -> Option<wgpu::Adapter> {
    let usages = adapter.get_texture_format_features(TextureFormat::Rgba32Float).allowed_usages;
    if adapter.get_info().backend != wgpu::Backend::Gl || usages.contains(TextureUsages::RENDER_ATTACHMENT) {
        return None;
    }
    #[expect(unsafe_code, reason = "wgpu has no safe way to correct an adapter")]
    // SAFETY: nothing of the instance's is destroyed, and the adapter goes back to the instance that it came from. The
    // formats that we draw into are all required by OpenGL 3.3, the least that wgpu takes.
    unsafe {
        let mut exposed = instance.as_hal::<Gles>()?.enumerate_adapters(None).pop()?;
        let is_desktop = !exposed.adapter.adapter_context().lock().version().is_embedded;
        exposed.features.remove(Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES);
        exposed.capabilities.downlevel.flags.insert(DownlevelFlags::WEBGPU_TEXTURE_FORMAT_SUPPORT);
        is_desktop.then(|| instance.create_adapter_from_hal(exposed))
    }
}
