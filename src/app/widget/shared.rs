//! Drawing straight into a texture of the host's device.

use std::any::Any;

use egui::TextureId;

use super::EngineWidget;
use crate::app::{App, Config, Engine};
use crate::{Backend, Renderer, Result};

type Register = Box<dyn FnMut(&wgpu::TextureView, Option<TextureId>) -> Option<TextureId>>;

pub(super) struct SharedDevice {
    device: wgpu::Device,
    register: Register,
    /// With what the host calls it.
    texture: Option<(wgpu::Texture, TextureId)>,
}

impl EngineWidget {
    /// One that draws on the host's wgpu device, with no copy, if the host's wgpu is the same version as
    /// [ours](crate::wgpu). With any other version it is as [`EngineWidget::new`], so the host's code suits both.
    ///
    /// `register` makes a `TextureView` known to the host's egui renderer. It is called whenever the size changes, with
    /// the last one's id, which it should free. A shared texture's alpha is not premultiplied, so keep the app's
    /// background opaque.
    pub fn on_device<Adapter: Any, Device: Any, Queue: Any, TextureView: Any>(
        config: Config,
        adapter: &Adapter,
        device: &Device,
        queue: &Queue,
        mut register: impl FnMut(&TextureView, Option<TextureId>) -> TextureId + 'static,
    ) -> Result<Self> {
        let (Some(adapter), Some(device), Some(queue)) = (cast::<wgpu::Adapter>(adapter), cast(device), cast(queue))
        else {
            log::info!("the host has another version of wgpu, so pixels are copied to it");
            return Self::new(config);
        };
        let options = config.options()?;
        let is_emulated = adapter.get_info().device_type == wgpu::DeviceType::Cpu;
        if options.backend == Backend::Software || options.backend == Backend::Auto && is_emulated {
            return Self::new(config);
        }
        let renderer = Renderer::adopt(&options, adapter, device, queue)?;
        let register: Register = Box::new(move |view, old| Some(register(cast(view)?, old)));
        let shared = Some(SharedDevice { device: wgpu::Device::clone(device), register, texture: None });
        Ok(Self { shared, ..Self::of(config, renderer) })
    }

    /// Whether frames reach the host with no copy. That ends if the app changes its back end.
    pub fn shares_device(&self) -> bool {
        self.shared.as_ref().is_some_and(|shared| shared.serves(&self.engine))
    }
}

impl SharedDevice {
    pub fn serves(&self, engine: &Engine) -> bool {
        engine.renderer.as_ref().and_then(Renderer::wgpu_device).is_some_and(|(device, _)| *device == self.device)
    }

    pub fn draw(&mut self, engine: &mut Engine, app: &mut dyn App) -> Result<TextureId> {
        let [width, height] = engine.size();
        let size = wgpu::Extent3d { width, height, depth_or_array_layers: 1 };
        let (texture, id) = match self.texture.take() {
            Some(fitting) if fitting.0.size() == size => fitting,
            old => self.new_texture(size, old.map(|(_, id)| id))?,
        };
        engine.step_into_texture(app, &self.texture.insert((texture, id)).0).map(|()| id)
    }

    fn new_texture(&mut self, size: wgpu::Extent3d, old: Option<TextureId>) -> Result<(wgpu::Texture, TextureId)> {
        let texture = self.device.create_texture(&wgpu::TextureDescriptor {
            label: Some("twinlight widget"),
            size,
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::Rgba8Unorm,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT
                | wgpu::TextureUsages::TEXTURE_BINDING
                | wgpu::TextureUsages::COPY_SRC,
            view_formats: &[],
            texture_binding_view_dimension: None,
        });
        let id = (self.register)(&texture.create_view(&wgpu::TextureViewDescriptor::default()), old);
        let misfit = || crate::Error::Argument("a widget's `register` must take a `wgpu::TextureView`".to_owned());
        Ok((texture, id.ok_or_else(misfit)?))
    }
}

/// The types of two versions of a crate differ, though they have one name.
fn cast<T: Any>(value: &dyn Any) -> Option<&T> {
    value.downcast_ref()
}
