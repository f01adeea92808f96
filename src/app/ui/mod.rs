//! An egui interface over the frame.
//!
//! Our 2D pass draws its meshes into a picture of its own, in software, and only where they differ from the last
//! frame's. Both back ends lay that same picture over the canvases.

mod damage;
mod holes;
mod images;
mod painter;
mod script;
mod slabs;

use std::sync::Arc;
use std::time::Instant;

use painter::Painter;
use script::Script;

use super::alarm::Alarm;
use super::stats::milliseconds_since;
use super::{Cursor, Engine, Event, Input, Key};
use crate::Result;
use crate::frame::layer::Layer;
use crate::model::Texture;

/// Keeps the font atlas small enough to copy whenever a letter is added.
const ATLAS_SIDE: usize = 2048;
const IMAGE_SIDE: usize = Texture::MAX_SIDE as usize;

pub(super) struct Interface {
    context: egui::Context,
    script: Script,
    #[cfg(feature = "window")]
    window: Option<(Arc<winit::window::Window>, egui_winit::State)>,
    /// This frame's shapes, and how many pixels a point is.
    shapes: Option<(Vec<egui::epaint::ClippedShape>, f32)>,
    painter: Painter,
    /// The `Ui` that spans the window, if the last frame had an interface.
    root: Option<egui::Id>,
    cursor: Cursor,
}

impl Engine {
    /// Lays an egui interface over this frame. Call it once in a frame; egui may call `build` twice to settle a layout.
    ///
    /// Clicks on its panels, windows and widgets, and keys while a field of it has the focus, do not reach the app.
    ///
    /// ```
    /// use twinlight::prelude::*;
    ///
    /// let mut speed = 1.0;
    /// let mut app = |engine: &mut Engine| {
    ///     engine.ui(|ui, _engine| ui.add(egui::Slider::new(&mut speed, 0.0..=5.0).text("speed")));
    ///     Ok(())
    /// };
    /// let mut engine = Engine::new(Config { size: [240, 40], ..Config::default() });
    /// assert!(engine.step(&mut app)?.pixels().iter().any(|pixel| *pixel != [0, 0, 0, 255]));
    /// # Ok::<(), Error>(())
    /// ```
    pub fn ui<R>(&mut self, mut build: impl FnMut(&mut egui::Ui, &mut Self) -> R) -> R {
        let context = self.interface.context.clone();
        let mut input = self.interface.take_input();
        let size = egui::Vec2::from(self.size.map(|side| side as f32)) / (self.config.scale * context.zoom_factor());
        input.screen_rect = Some(egui::Rect::from_min_size(egui::Pos2::ZERO, size));
        input.viewports.entry(egui::ViewportId::ROOT).or_default().native_pixels_per_point = Some(self.config.scale);
        input.time = self.time.or(Some(0.0));
        input.max_texture_side = Some(ATLAS_SIDE);
        let mut outcome = None;
        let mut output = context.run_ui(input, |ui| {
            allow_side(ui, IMAGE_SIDE);
            outcome = Some(build(ui, self));
            self.interface.root = Some(ui.unique_id());
            allow_side(ui, ATLAS_SIDE);
        });
        allow_side(&context, IMAGE_SIDE);
        self.interface.painter.images.apply(&mut output.textures_delta);
        self.interface.shapes = Some((output.shapes, output.pixels_per_point));
        self.interface.answer(output.platform_output);
        outcome.expect("egui makes at least one pass")
    }

    /// egui's own state, for its style, fonts and images.
    pub fn ui_context(&self) -> &egui::Context {
        &self.interface.context
    }

    pub(super) fn paint_interface(&mut self) -> Result {
        let start = Instant::now();
        let interface = &mut self.interface;
        if let Some((shapes, scale)) = interface.shapes.take() {
            let meshes = holes::cut(interface.context.tessellate(shapes, scale));
            interface.painter.paint(&meshes, self.size, scale, &self.config.options)?;
        } else {
            interface.hide();
        }
        self.stats.ui_ms = milliseconds_since(start);
        Ok(())
    }
}

impl Interface {
    pub fn new(alarm: &Arc<Alarm>) -> Self {
        let context = egui::Context::default();
        let alarm = Arc::clone(alarm);
        allow_side(&context, IMAGE_SIDE);
        context.set_request_repaint_callback(move |request| alarm.set(request.delay));
        Self {
            context,
            script: Script::default(),
            #[cfg(feature = "window")]
            window: None,
            shapes: None,
            painter: Painter::default(),
            root: None,
            cursor: Cursor::Free,
        }
    }

    #[cfg(feature = "window")]
    pub fn attach(&mut self, window: &Arc<winit::window::Window>) {
        let context = self.context.clone();
        let scale = Some(window.scale_factor() as f32);
        let state = egui_winit::State::new(context, egui::ViewportId::ROOT, window, scale, window.theme(), None);
        self.window = Some((Arc::clone(window), state));
    }

    /// A grabbed cursor points at nothing.
    pub fn set_cursor(&mut self, cursor: Cursor) {
        if std::mem::replace(&mut self.cursor, cursor) != cursor && cursor == Cursor::Grabbed {
            self.script.hear(&Event::PointerLeft, 1.0);
            #[cfg(feature = "window")]
            if let Some((_, state)) = &mut self.window {
                state.egui_input_mut().events.push(egui::Event::PointerGone);
            }
        }
    }

    /// Says whether the event calls for a frame.
    #[cfg(feature = "window")]
    pub fn hear_window(&mut self, event: &winit::event::WindowEvent) -> bool {
        use winit::event::{ElementState::Pressed, WindowEvent::MouseInput};
        let is_hidden = self.cursor == Cursor::Grabbed && matches!(event, MouseInput { state: Pressed, .. });
        let Some((window, state)) = self.window.as_mut().filter(|_| !is_hidden) else { return false };
        state.on_window_event(window, event).repaint && self.root.is_some()
    }

    pub fn hear(&mut self, event: &Event, scale: f32) {
        if self.cursor != Cursor::Grabbed || !matches!(event, Event::ButtonDown(_) | Event::PointerMoved(_)) {
            self.script.hear(event, scale * self.context.zoom_factor());
        }
    }

    /// Whether an event is the interface's alone.
    pub fn takes(&self, event: &Event, input: &Input) -> bool {
        let Some(root) = self.root else { return false };
        let is_covered = |place: glam::Vec2| {
            let place = egui::Pos2::from(place.to_array()) / self.context.pixels_per_point();
            let is_floating = |layer: egui::LayerId| layer.order != egui::Order::Background;
            // A panel is listed as a widget too. So is the root, as the box around them all.
            let is_under = |widget: &egui::WidgetRect| widget.id != root && widget.interact_rect.contains(place);
            let background = egui::LayerId::background();
            self.context.layer_id_at(place).is_some_and(is_floating)
                || self.context.viewport(|it| it.prev_pass.widgets.get_layer(background).any(is_under))
        };
        match event {
            Event::ButtonDown(_) | Event::Scrolled(_) => {
                self.cursor != Cursor::Grabbed && input.pointer().is_some_and(is_covered)
            }
            Event::KeyDown(Key::Shift | Key::Control | Key::Alt | Key::Super) => false,
            Event::KeyDown(_) | Event::PhysicalKeyDown(_) | Event::Text(_) => self.context.egui_wants_keyboard_input(),
            _ => false,
        }
    }

    pub fn layer(&self) -> Option<Layer<'_>> {
        self.root.and(self.painter.layer())
    }

    fn take_input(&mut self) -> egui::RawInput {
        #[cfg(feature = "window")]
        if let Some((_, state)) = &mut self.window {
            // `take_egui_input` would ask the window for its size, and under X11 that panics once it is destroyed.
            let mut input = state.egui_input_mut().take();
            // egui loses a move that comes in the frame of its press, so after a slow frame that waits for the next.
            if let Some(start) = start_of_drag(&input.events) {
                state.egui_input_mut().events = input.events.split_off(start);
                self.context.request_repaint();
            }
            return input;
        }
        self.script.take()
    }

    /// Sets the pointer's shape and the clipboard.
    fn answer(&mut self, output: egui::PlatformOutput) {
        #[cfg(feature = "window")]
        if let Some((window, state)) = &mut self.window {
            // egui shows the cursor whenever it gives it a shape.
            let cursor_icon = if self.cursor == Cursor::Free { output.cursor_icon } else { egui::CursorIcon::None };
            return state.handle_platform_output(window, egui::PlatformOutput { cursor_icon, ..output });
        }
        self.script.answer(output);
    }

    /// The events of a frame without an interface are not kept for a later one.
    fn hide(&mut self) {
        self.root = None;
        self.script.forget();
        #[cfg(feature = "window")]
        if let Some((_, state)) = &mut self.window {
            state.egui_input_mut().events.clear();
            state.egui_input_mut().dropped_files.clear();
        }
    }
}

/// The first move of the pointer after a press.
#[cfg(feature = "window")]
fn start_of_drag(events: &[egui::Event]) -> Option<usize> {
    let press = events.iter().position(|event| matches!(event, egui::Event::PointerButton { pressed: true, .. }))?;
    (press..events.len()).find(|&index| matches!(events[index], egui::Event::PointerMoved(_)))
}

/// egui has one limit for two things: it sizes the font atlas as a pass begins, and refuses larger images at any time.
fn allow_side(context: &egui::Context, side: usize) {
    context.input_mut(|input| input.max_texture_side = side);
}
