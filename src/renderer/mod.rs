//! Chooses a back end, and falls back.

#[cfg(feature = "gpu")]
mod accelerator;
#[cfg(not(feature = "gpu"))]
#[path = "no_accelerator.rs"]
mod accelerator;
mod compose;
mod options;
mod refine;
#[cfg(feature = "run")]
mod relay;
mod sequence;
mod shot;
mod textures;

#[cfg(feature = "run")]
use std::sync::Arc;

use accelerator::Accelerator;
pub use options::{Backend, Description, Options, Purpose, Stats};
#[cfg(feature = "studio")]
pub(crate) use refine::Progress;
pub(crate) use refine::still_in_software;
#[cfg(feature = "run")]
pub(crate) use relay::Relay;
pub use shot::{Outputs, Shot};

use crate::Error;
use crate::frame::Frame;
#[cfg(any(feature = "gpu", feature = "run"))]
use crate::frame::layer::Stack;
use crate::model::Picture;
use crate::soft::Rasteriser;
pub use crate::soft::Simd;

/// Turns frames into pictures.
///
/// A GPU that is lost, or runs out of memory, is started afresh. If that does not help, or a frame is past the GPU's
/// limits, the software back end takes over. Each of these is logged once.
pub struct Renderer {
    rasteriser: Rasteriser,
    accelerator: Option<Accelerator>,
    /// Holds a frame on its way into a stack's picture.
    layer: Picture,
    /// Room for the id of each of a frame's transforms.
    ids: Vec<u32>,
}

impl Renderer {
    /// Starts the back end that the options and the purpose call for, and logs which it is.
    pub fn new(options: &Options, purpose: Purpose) -> Result<Self, Error> {
        Self::start(options, purpose, || Accelerator::headless(options.backend))
    }

    #[cfg(feature = "run")]
    pub(crate) fn with_window(options: &Options, window: &Arc<winit::window::Window>) -> Result<Self, Error> {
        Self::start(options, Purpose::Sequence, || Accelerator::with_window(options.backend, window))
    }

    /// Draws on a device that someone else opened.
    #[cfg(feature = "gpu")]
    pub(crate) fn adopt(
        options: &Options,
        adapter: &wgpu::Adapter,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
    ) -> Result<Self, Error> {
        let options = Options { backend: Backend::Gpu, ..*options };
        Self::start(&options, Purpose::Sequence, || Accelerator::adopt(adapter, device, queue))
    }

    fn start(
        options: &Options,
        purpose: Purpose,
        start_gpu: impl FnOnce() -> Result<Accelerator, String>,
    ) -> Result<Self, Error> {
        let backend = options.backend;
        let mut renderer =
            Self { rasteriser: options.rasteriser()?, accelerator: None, layer: Picture::default(), ids: Vec::new() };
        let wants_gpu = !matches!((backend, purpose), (Backend::Software, _) | (Backend::Auto, Purpose::Still));
        match wants_gpu.then(start_gpu).transpose() {
            Ok(accelerator) => {
                renderer.accelerator = accelerator;
                log::info!("drawing with {}", renderer.description());
            }
            Err(cause) if backend == Backend::Gpu => return Err(Error::Gpu(cause)),
            Err(cause) => {
                let level = if backend == Backend::Auto { log::Level::Info } else { log::Level::Warn };
                log::log!(level, "drawing with {}, because {cause}", renderer.description());
            }
        }
        Ok(renderer)
    }

    /// Draws a finished frame. The picture takes the frame's size.
    pub fn draw(&mut self, frame: &Frame, picture: &mut Picture) -> Result<(), Error> {
        if !self.accelerator.as_mut().map_or(Ok(false), |gpu| gpu.draw(frame, picture))? {
            self.rasteriser.draw(frame, picture)?;
        }
        Ok(())
    }

    /// Draws straight to the window, and says whether the window took the frame. After `None` no GPU holds the
    /// window any more, and the caller must show pictures itself.
    #[cfg(feature = "run")]
    pub(crate) fn present(&mut self, stack: &Stack<'_>, vsync: bool) -> Result<Option<bool>, Error> {
        let is_shown = self.accelerator.as_mut().map_or(Ok(None), |gpu| gpu.present(stack, vsync))?;
        if is_shown.is_none() {
            self.accelerator = None;
        }
        Ok(is_shown)
    }

    /// Draws straight into a texture of the renderer's own device.
    #[cfg(feature = "gpu")]
    pub(crate) fn compose(&mut self, stack: &Stack<'_>, render_target: &wgpu::TextureView) -> Result<(), Error> {
        let cause = "the engine draws in software; make it with `Engine::on_device`";
        let gpu = self.accelerator.as_mut().ok_or_else(|| Error::Gpu(cause.to_owned()))?;
        gpu.compose(stack, render_target)
    }

    /// What the last frame cost.
    pub fn stats(&self) -> Stats {
        self.accelerator.as_ref().and_then(Accelerator::stats).unwrap_or_else(|| {
            let stats = self.rasteriser.stats();
            Stats { stages: stats.stages().collect(), counts: stats.counts().collect(), ..Stats::default() }
        })
    }

    /// What drew the last frame, or will draw the first.
    pub fn description(&self) -> Description {
        let on_gpu = self.accelerator.as_ref().and_then(Accelerator::adapter);
        let (backend, adapter, threads) = match on_gpu {
            Some(adapter) => ("gpu", adapter, 1),
            None => ("software", "twinlight rasteriser".to_owned(), self.rasteriser.threads()),
        };
        Description { backend, adapter, threads }
    }

    /// The device and queue of the GPU back end, for work of your own. They change if the device is lost.
    /// A later renderer may be given the same ones.
    #[cfg(feature = "gpu")]
    pub fn wgpu_device(&self) -> Option<(&wgpu::Device, &wgpu::Queue)> {
        self.accelerator.as_ref()?.device()
    }
}
