//! The ways of showing a frame in a window.

use std::num::NonZeroU32;
use std::sync::Arc;

use winit::window::Window;

use super::window_error;
use crate::frame::layer::Stack;
use crate::model::Picture;
use crate::renderer::Relay;
use crate::{Options, Renderer, Result};

/// On Windows, GDI cannot draw to a window that has had a flip-model swap chain; see `DXGI_SWAP_EFFECT`.
const SWAP_CHAIN_IS_FOR_GOOD: bool = cfg!(windows);

type PixelSurface = softbuffer::Surface<Arc<Window>, Arc<Window>>;

/// The part of a window that a frame borrows while the app has the engine.
pub(super) struct Screen {
    route: Route,
    has_had_swap_chain: bool,
    window: Arc<Window>,
}

/// How a picture that was drawn in software reaches the window.
enum Route {
    /// None has needed to since the renderer started.
    Unopened,
    Pixels(PixelSurface),
    Relay(Box<Relay>),
    /// None can, so another window is needed.
    Spent,
}

impl Screen {
    pub fn new(window: &Arc<Window>) -> Self {
        Self { route: Route::Unopened, has_had_swap_chain: false, window: Arc::clone(window) }
    }

    pub fn new_renderer(&mut self, options: &Options) -> Result<Renderer> {
        self.route = Route::Unopened;
        let renderer = Renderer::with_window(options, &self.window)?;
        self.has_had_swap_chain |= renderer.description().backend == "gpu";
        Ok(renderer)
    }

    pub fn is_spent(&self) -> bool {
        matches!(self.route, Route::Spent)
    }

    /// Gives `false` if the window takes no frame just now.
    pub fn show(
        &mut self,
        renderer: &mut Renderer,
        stack: &Stack<'_>,
        vsync: bool,
        picture: &mut Picture,
    ) -> Result<bool> {
        if let Some(is_shown) = renderer.present(stack, vsync)? {
            return Ok(is_shown);
        }
        renderer.draw_stack(stack, picture)?;
        if matches!(self.route, Route::Unopened) {
            self.route = self.open_route().map_err(window_error)?;
        }
        let is_shown = match &mut self.route {
            Route::Pixels(surface) => Some(copy(picture, surface, vsync).map(|()| true).map_err(window_error)?),
            Route::Relay(relay) => relay.present(picture, vsync),
            Route::Unopened | Route::Spent => None,
        };
        if is_shown.is_none() {
            self.route = Route::Spent;
        }
        Ok(is_shown == Some(true))
    }

    fn open_route(&self) -> Result<Route, softbuffer::SoftBufferError> {
        if SWAP_CHAIN_IS_FOR_GOOD && self.has_had_swap_chain {
            return Ok(Relay::open(&self.window).map(Box::new).map_or(Route::Spent, Route::Relay));
        }
        let context = softbuffer::Context::new(Arc::clone(&self.window))?;
        PixelSurface::new(&context, Arc::clone(&self.window)).map(Route::Pixels)
    }
}

fn copy(picture: &Picture, surface: &mut PixelSurface, vsync: bool) -> Result<(), softbuffer::SoftBufferError> {
    if vsync {
        // On Wayland this holds the next frame back until the screen wants one.
        surface.window().pre_present_notify();
    }
    let side = |side| NonZeroU32::new(side).unwrap_or(NonZeroU32::MIN);
    surface.resize(side(picture.width()), side(picture.height()))?;
    let mut buffer = surface.buffer_mut()?;
    for (shown, &rgba) in buffer.iter_mut().zip(picture.pixels()) {
        *shown = u32::from_be_bytes(rgba) >> 8;
    }
    buffer.present()
}
