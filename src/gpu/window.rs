//! Shows frames in a window, with no read-back.

use std::sync::Arc;

use wgpu::CurrentSurfaceTexture;
use winit::window::Window;

use super::device::{self, Device};
use super::{Error, Gpu, Request};
use crate::frame::layer::Stack;

pub(super) struct Swapchain {
    surface: wgpu::Surface<'static>,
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
        // The picture's bytes are shown as they are.
        let config = wgpu::SurfaceConfiguration { format: config.format.remove_srgb_suffix(), ..config };
        Ok(Self { swapchain: Some(Swapchain { surface, config, is_outdated: true }), ..Self::on(device)? })
    }

    /// Gives `false` if the window takes no frame just now.
    pub fn present(&mut self, stack: &Stack<'_>, vsync: bool) -> Result<bool, Error> {
        let Some(swapchain) = &mut self.swapchain else { return Ok(false) };
        let mode = if vsync { wgpu::PresentMode::Fifo } else { wgpu::PresentMode::AutoNoVsync };
        swapchain.is_outdated |= std::mem::replace(&mut swapchain.config.present_mode, mode) != mode;
        let Some(image) = swapchain.next_image(&self.device, stack.size)? else { return Ok(false) };
        self.compose(stack, &image.texture.create_view(&Default::default()), wgpu::ColorWrites::COLOR)?;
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
            Error::check_limit(
                "the longer side of the window",
                width.max(height),
                device.limits.max_texture_dimension_2d,
            )?;
            (self.config.width, self.config.height) = (width, height);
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
