//! A window, and the two ways of showing a frame in it.

use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::Duration;

use winit::dpi::PhysicalSize;
use winit::event_loop::ActiveEventLoop;
use winit::window::Window;

use crate::frame::Frame;
use crate::model::Picture;
use crate::{Error, Options, Renderer};

/// For a monitor that does not tell its own.
const USUAL_MILLIHERTZ: u32 = 60_000;

type PixelSurface = softbuffer::Surface<Arc<Window>, Arc<Window>>;

pub(super) struct Presenter {
    renderer: Renderer,
    /// Made once no GPU holds the window.
    pixels: Option<PixelSurface>,
    picture: Picture,
    pub window: Arc<Window>,
}

impl Presenter {
    pub fn open(event_loop: &ActiveEventLoop, title: &str, size: [u32; 2], options: &Options) -> Result<Self, Error> {
        let attributes =
            Window::default_attributes().with_title(title).with_inner_size(PhysicalSize::<u32>::from(size));
        let window = Arc::new(event_loop.create_window(attributes).map_err(super::window_error)?);
        Ok(Self {
            renderer: Renderer::with_window(options, &window)?,
            pixels: None,
            picture: Picture::default(),
            window,
        })
    }

    /// The time from one of the monitor's refreshes to the next.
    pub fn period(&self) -> Duration {
        let rate = self.window.current_monitor().and_then(|monitor| monitor.refresh_rate_millihertz());
        Duration::from_secs(1000) / rate.filter(|&rate| rate > 0).unwrap_or(USUAL_MILLIHERTZ)
    }

    /// Gives `false` if the window takes no frame just now.
    pub fn show(&mut self, frame: &Frame) -> Result<bool, Error> {
        if let Some(is_shown) = self.renderer.present(frame)? {
            return Ok(is_shown);
        }
        self.renderer.draw(frame, &mut self.picture)?;
        self.show_picture().map_err(super::window_error)?;
        Ok(true)
    }

    fn show_picture(&mut self) -> Result<(), softbuffer::SoftBufferError> {
        let surface = match &mut self.pixels {
            Some(surface) => surface,
            none => {
                let context = softbuffer::Context::new(Arc::clone(&self.window))?;
                none.insert(PixelSurface::new(&context, Arc::clone(&self.window))?)
            }
        };
        let side = |side| NonZeroU32::new(side).unwrap_or(NonZeroU32::MIN);
        surface.resize(side(self.picture.width()), side(self.picture.height()))?;
        let mut buffer = surface.buffer_mut()?;
        for (shown, &rgba) in buffer.iter_mut().zip(self.picture.pixels()) {
            *shown = u32::from_be_bytes(rgba) >> 8;
        }
        self.window.pre_present_notify();
        buffer.present()
    }
}
