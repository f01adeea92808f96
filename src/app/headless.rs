//! Runs an app a frame at a time: in a test, or inside someone else's program.

use super::checks::{check_event, require};
use super::{App, Engine, Event};
use crate::frame::Settings;
use crate::frame::layer::Stack;
use crate::model::Picture;
use crate::{Error, Renderer, Result};

impl Engine {
    /// Gives the app an event, as a window would.
    pub fn send(&mut self, app: &mut dyn App, event: Event) -> Result {
        check_event(&event)?;
        self.start(app)?;
        #[cfg(feature = "ui")]
        {
            self.interface.set_cursor(self.config.cursor);
            self.interface.hear(&event, self.config.scale);
        }
        self.deliver(app, &event)
    }

    /// Draws one frame without a window. The first is at time 0, and each is [`Config::time_step`] after the last.
    ///
    /// [`Config::time_step`]: super::Config::time_step
    pub fn step(&mut self, app: &mut dyn App) -> Result<&Picture> {
        self.advance(app, Renderer::draw_stack)?;
        Ok(&self.picture)
    }

    /// As [`Engine::step`], into RGBA bytes of your own. Rows start `stride` bytes apart, and what lies between them is
    /// left alone. A new size reaches the app as an event.
    pub fn step_into(&mut self, app: &mut dyn App, bytes: &mut [u8], size: [u32; 2], stride: usize) -> Result {
        let [width, height] = size;
        let row = size[0] as usize * 4;
        let needed = stride.saturating_mul(height.saturating_sub(1) as usize).saturating_add(row);
        if stride < row {
            return Err(Error::Argument(format!("a stride of {stride} bytes is less than a row of {width} pixels")));
        } else if bytes.len() < needed {
            let shape = format!("{width}x{height} pixels with a stride of {stride}");
            let given = bytes.len();
            return Err(Error::Argument(format!("{shape} need {needed} bytes, but the slice has {given}")));
        }
        self.resize(app, size)?;
        for (own, given) in self.step(app)?.pixels().as_flattened().chunks(row).zip(bytes.chunks_mut(stride)) {
            given[..own.len()].copy_from_slice(own);
        }
        Ok(())
    }

    /// Draws the last step's first canvas again, as the mean of many frames: so many, unless its scene says otherwise.
    #[cfg(feature = "studio")]
    pub(crate) fn refine(
        &mut self,
        usual_count: u32,
        progress: &mut dyn FnMut(crate::renderer::Progress<'_>) -> std::ops::ControlFlow<()>,
    ) -> Result {
        self.with_renderer(|engine, renderer| {
            let frame = engine.viewports.first_frame();
            let Some(frame) = frame.filter(|frame| frame.refine_count() != Some(1)) else { return Ok(()) };
            renderer.refine(frame, frame.refine_count().unwrap_or(usual_count), &mut engine.picture, progress)
        })
    }

    fn resize(&mut self, app: &mut dyn App, size @ [width, height]: [u32; 2]) -> Result {
        if !Settings::allows(size) {
            let most = Settings::MAX_SIDE;
            return Err(Error::Argument(format!("cannot draw {width}x{height} pixels; a side is from 1 to {most}")));
        }
        if size == self.size { Ok(()) } else { self.send(app, Event::Resized(size)) }
    }

    fn advance(
        &mut self,
        app: &mut dyn App,
        show: impl FnOnce(&mut Renderer, &Stack<'_>, &mut Picture) -> Result,
    ) -> Result {
        #[cfg(feature = "run")]
        if self.presenter.is_some() {
            return Err(Error::Argument("an engine that runs in a window cannot also be stepped".to_owned()));
        }
        self.start(app)?;
        let step = self.config.time_step;
        require("an engine", &step, &[(step.is_finite(), "a finite `time_step`")])?;
        let (time, delta) = self.time.map_or((0.0, 0.0), |time| (time + step, step));
        self.frame(app, time, delta, show)
    }
}

#[cfg(feature = "gpu")]
impl Engine {
    /// An engine that draws on a device of yours, for [`Engine::step_into_texture`]. The device's errors go on
    /// reaching your own handlers.
    pub fn on_device(
        config: super::Config,
        adapter: &wgpu::Adapter,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
    ) -> Result<Self> {
        let mut engine = Self::new(config);
        engine.renderer = Some(Renderer::adopt(&engine.config.options, adapter, device, queue)?);
        Ok(engine)
    }

    /// As [`Engine::step`], into a texture of the device that [`Engine::on_device`] was given. It submits to the queue,
    /// and neither waits nor reads back. A new size reaches the app as an event.
    ///
    /// The texture is a 2D `RENDER_ATTACHMENT` with one sample, in `Rgba8Unorm`, `Bgra8Unorm` or their sRGB forms.
    pub fn step_into_texture(&mut self, app: &mut dyn App, texture: &wgpu::Texture) -> Result {
        use wgpu::TextureFormat::{Bgra8Unorm, Rgba8Unorm};
        let needs = [
            (texture.usage().contains(wgpu::TextureUsages::RENDER_ATTACHMENT), "the usage RENDER_ATTACHMENT"),
            (texture.dimension() == wgpu::TextureDimension::D2, "two dimensions"),
            (texture.sample_count() == 1, "one sample"),
            (matches!(texture.format().remove_srgb_suffix(), Rgba8Unorm | Bgra8Unorm), "RGBA or BGRA bytes"),
        ];
        if let Some((_, need)) = needs.iter().find(|(is_met, _)| !is_met) {
            return Err(Error::Argument(format!("a texture that is drawn into must have {need}")));
        }
        self.resize(app, [texture.width(), texture.height()])?;
        let view = texture.create_view(&wgpu::TextureViewDescriptor {
            dimension: Some(wgpu::TextureViewDimension::D2),
            mip_level_count: Some(1),
            array_layer_count: Some(1),
            ..Default::default()
        });
        self.advance(app, |renderer, stack, _| renderer.compose(stack, &view))
    }
}
