//! Shows frames in a window, with no read-back.

use std::sync::Arc;

use wgpu::{CurrentSurfaceTexture, TextureFormat};
use winit::window::Window;

use super::device::{self, Device};
use super::spare::PooledDevice;
use super::{Error, Gpu, Request};
use crate::frame::layer::Stack;

pub(super) struct Swapchain {
    surface: wgpu::Surface<'static>,
    window: Arc<Window>,
    config: wgpu::SurfaceConfiguration,
    is_outdated: bool,
}

impl Gpu {
    /// Opens an adapter that can draw to this window.
    pub fn with_window(request: &Request, window: &Arc<Window>) -> Result<Self, Error> {
        let unusable = || Error::Unavailable("no GPU driver can draw to the window".to_owned());
        let instance =
            device::instance(wgpu::InstanceDescriptor::new_with_display_handle(Box::new(Arc::clone(window))));
        let surface = instance.create_surface(Arc::clone(window)).inspect_err(|cause| log::debug!("{cause}"));
        let surface = surface.map_err(|_| unusable())?;
        let device = Device::open(&instance, request, Some(&surface))?;
        let config = surface.get_default_config(&device.adapter, 1, 1).ok_or_else(unusable)?;
        let format = best_format(&surface.get_capabilities(&device.adapter).formats).ok_or_else(unusable)?;
        let config = wgpu::SurfaceConfiguration { format, ..config };
        let window = Arc::clone(window);
        Ok(Self {
            swapchain: Some(Swapchain { surface, window, config, is_outdated: true }),
            ..Self::on(PooledDevice::once(device))?
        })
    }

    /// Gives `false` if the window takes no frame just now.
    pub fn present(&mut self, stack: &Stack<'_>, vsync: bool) -> Result<bool, Error> {
        let Some(swapchain) = &mut self.swapchain else { return Ok(false) };
        let mode = if vsync { wgpu::PresentMode::Fifo } else { wgpu::PresentMode::AutoNoVsync };
        swapchain.is_outdated |= std::mem::replace(&mut swapchain.config.present_mode, mode) != mode;
        let Some(image) = swapchain.next_image(&self.device, stack.size)? else { return Ok(false) };
        self.compose(stack, &image.texture.create_view(&Default::default()), wgpu::ColorWrites::COLOR)?;
        if let Some(swapchain) = self.swapchain.as_ref().filter(|_| vsync) {
            // On Wayland a hidden window is then asked for no frames, where presenting one would wait for ever.
            swapchain.window.pre_present_notify();
        }
        self.device.queue.present(image);
        self.device.check().map(|()| true)
    }
}

impl Swapchain {
    fn next_image(
        &mut self,
        device: &Device,
        [width, height]: [u32; 2],
    ) -> Result<Option<wgpu::SurfaceTexture>, Error> {
        if self.is_outdated || (width, height) != (self.config.width, self.config.height) {
            device.check_size("window", [width, height])?;
            self.config.width = width;
            self.config.height = height;
            self.surface.configure(&device.raw, &self.config);
            device.check()?;
        }
        let image = self.surface.get_current_texture();
        self.is_outdated = matches!(image, CurrentSurfaceTexture::Suboptimal(_) | CurrentSurfaceTexture::Outdated);
        match image {
            CurrentSurfaceTexture::Success(image) | CurrentSurfaceTexture::Suboptimal(image) => Ok(Some(image)),
            CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded | CurrentSurfaceTexture::Outdated => {
                Ok(None)
            }
            CurrentSurfaceTexture::Lost | CurrentSurfaceTexture::Validation => {
                Err(device.explain("its window is gone"))
            }
        }
    }
}

/// One that shows the picture's bytes as they are. An sRGB one does too, but blends the layers in linear light.
fn best_format(offered: &[TextureFormat]) -> Option<TextureFormat> {
    use TextureFormat::{Bgra8Unorm, Bgra8UnormSrgb, Rgb10a2Unorm, Rgba8Unorm, Rgba8UnormSrgb};
    [Bgra8Unorm, Rgba8Unorm, Rgb10a2Unorm, Bgra8UnormSrgb, Rgba8UnormSrgb].into_iter().find(|it| offered.contains(it))
}

#[cfg(test)]
mod tests {
    use super::TextureFormat::*;
    use super::*;

    #[test]
    fn the_format_is_one_that_the_window_offers_and_is_never_linear_light() {
        assert_eq!(best_format(&[Bgra8UnormSrgb, Rgba16Float, Rgba8Unorm]), Some(Rgba8Unorm));
        assert_eq!(best_format(&[Rgba8UnormSrgb]), Some(Rgba8UnormSrgb));
        assert_eq!(best_format(&[Rgba16Float, Rgb10a2Unorm]), Some(Rgb10a2Unorm));
        assert_eq!(best_format(&[Rgba16Float]), None);
    }
}
