//! An egui interface over the frame.
//!
//! Our 2D pass draws its meshes into a picture of its own, in software, and only where they differ from the last
//! frame's. Both back ends lay that same picture over the canvases.

mod damage;
mod images;
mod painter;
mod script;

use std::sync::Arc;
use std::time::Instant;

use painter::Painter;
use script::Script;

use super::alarm::Alarm;
use super::stats::milliseconds_since;
use super::{Engine, Event, Input, Key, Rect};
use crate::Result;
use crate::frame::layer::Layer;

/// Keeps the font atlas small enough to copy whenever a letter is added.
const ATLAS_SIDE: usize = 2048;

pub(super) struct Interface {
    context: egui::Context,
    script: Script,
    #[cfg(feature = "window")]
    window: Option<(Arc<winit::window::Window>, egui_winit::State)>,
    /// This frame's shapes, and how many pixels a point is.
    shapes: Option<(Vec<egui::epaint::ClippedShape>, f32)>,
    painter: Painter,
    /// What no panel took, in points, if the last frame had an interface.
    free_area: Option<egui::Rect>,
}

impl Engine {
    /// Lays an egui interface over this frame. Call it once in a frame; egui may call `build` twice to settle a layout.
    ///
    /// Clicks on its panels and windows, and keys while a field of it has the focus, do not reach the app. A
    /// widget that is in neither takes its whole row of the window.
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
        let (context, mut input) = (self.interface.context.clone(), self.interface.take_input(self.config.scale));
        let size = egui::Vec2::from(self.size.map(|side| side as f32)) / (self.config.scale * context.zoom_factor());
        input.screen_rect = Some(egui::Rect::from_min_size(egui::Pos2::ZERO, size));
        (input.time, input.max_texture_side) = (self.time.or(Some(0.0)), Some(ATLAS_SIDE));
        let mut outcome = None;
        let mut output = context.run_ui(input, |ui| {
            outcome = Some(build(ui, self));
            self.interface.free_area = Some(ui.available_rect_before_wrap());
        });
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
        let (start, interface) = (Instant::now(), &mut self.interface);
        if let Some((shapes, scale)) = interface.shapes.take() {
            let meshes = interface.context.tessellate(shapes, scale);
            interface.painter.paint(&meshes, (self.size, scale), &self.config.options)?;
        } else {
            interface.hide();
        }
        self.stats.ui_ms = milliseconds_since(start);
        Ok(())
    }
}

impl Rect {
    /// The pixels of a rectangle of the interface, which counts in points.
    pub fn from_ui(points: egui::Rect, ui: &egui::Ui) -> Self {
        let [min, max] = [points.min, points.max].map(|corner| glam::vec2(corner.x, corner.y) * ui.pixels_per_point());
        Self::between(min, max)
    }
}

impl Interface {
    pub fn new(alarm: &Arc<Alarm>) -> Self {
        let (context, alarm) = (egui::Context::default(), Arc::clone(alarm));
        context.set_request_repaint_callback(move |request| alarm.set(request.delay));
        Self {
            context,
            script: Script::default(),
            #[cfg(feature = "window")]
            window: None,
            shapes: None,
            painter: Painter::default(),
            free_area: None,
        }
    }

    #[cfg(feature = "window")]
    pub fn attach(&mut self, window: &Arc<winit::window::Window>) {
        let (context, scale) = (self.context.clone(), Some(window.scale_factor() as f32));
        let state = egui_winit::State::new(context, egui::ViewportId::ROOT, window, scale, window.theme(), None);
        self.window = Some((Arc::clone(window), state));
    }

    /// Says whether the event calls for a frame.
    #[cfg(feature = "window")]
    pub fn hear_window(&mut self, event: &winit::event::WindowEvent) -> bool {
        let Some((window, state)) = &mut self.window else { return false };
        state.on_window_event(window, event).repaint && self.free_area.is_some()
    }

    pub fn hear(&mut self, event: &Event, scale: f32) {
        self.script.hear(event, scale * self.context.zoom_factor());
    }

    /// Whether an event is the interface's alone.
    pub fn takes(&self, event: &Event, input: &Input) -> bool {
        let Some(free_area) = self.free_area else { return false };
        let is_covered = |place: glam::Vec2| {
            let place = egui::Pos2::from(place.to_array()) / self.context.pixels_per_point();
            let is_floating = |layer: egui::LayerId| layer.order != egui::Order::Background;
            !free_area.contains(place) || self.context.layer_id_at(place).is_some_and(is_floating)
        };
        match event {
            Event::ButtonDown(_) | Event::Scrolled(_) => input.pointer().is_some_and(is_covered),
            Event::KeyDown(Key::Shift | Key::Control | Key::Alt | Key::Super) => false,
            Event::KeyDown(_) | Event::Text(_) => self.context.egui_wants_keyboard_input(),
            _ => false,
        }
    }

    pub fn layer(&self) -> Option<Layer<'_>> {
        self.free_area.and(self.painter.layer())
    }

    fn take_input(&mut self, scale: f32) -> egui::RawInput {
        #[cfg(feature = "window")]
        if let Some((window, state)) = &mut self.window {
            return state.take_egui_input(window);
        }
        self.script.take(scale)
    }

    /// Sets the pointer's shape and the clipboard.
    fn answer(&mut self, output: egui::PlatformOutput) {
        #[cfg(feature = "window")]
        if let Some((window, state)) = &mut self.window {
            return state.handle_platform_output(window, output);
        }
        self.script.answer(output);
    }

    /// The events of a frame without an interface are not kept for a later one.
    fn hide(&mut self) {
        self.free_area = None;
        self.script.forget();
        #[cfg(feature = "window")]
        if let Some((_, state)) = &mut self.window {
            state.egui_input_mut().events.clear();
            state.egui_input_mut().dropped_files.clear();
        }
    }
}
