//! An app inside another program's egui interface.

mod events;
#[cfg(feature = "gpu")]
mod shared;

use std::fmt;
use std::time::Instant;

use egui::{Color32, ColorImage, CursorGrab, Response, Sense, TextureId, TextureOptions, Ui, ViewportCommand};
use events::Listener;

use super::engine::usable_size;
use super::{App, Config, Cursor, Engine, Event, LONGEST_DELTA};
use crate::{Purpose, Renderer, Result};

/// Runs an [`App`] as a widget of an egui or eframe program.
///
/// The app gets the pointer while that is over the widget or drags from it, and the keys once it has been clicked.
/// Escape gives the keys back to the host, and the cursor too if that is grabbed.
///
/// ```
/// use twinlight::prelude::*;
///
/// let mut widget = EngineWidget::new(Config::default())?;
/// let cube = widget.engine.add_primitive(Primitive::Cube)?;
/// let mut orbit = Orbit::default();
/// let mut app = |engine: &mut Engine| {
///     orbit.update(engine);
///     engine.canvas(&View::new(orbit.camera())).draw(cube, Affine3::IDENTITY)
/// };
/// # let mut host = Engine::new(Config { size: [32, 32], ..Config::default() });
/// # host.ui(|ui, _| {
/// // In each of the host's frames:
/// widget.show(ui, &mut app)?;
/// # Ok::<(), Error>(()) })?;
/// # Ok::<(), Error>(())
/// ```
pub struct EngineWidget {
    /// What runs the app. If it is not animated, call its `request_redraw` when the host changes what the app shows.
    pub engine: Engine,
    listener: Listener,
    /// The host's time at the last frame.
    last_time: Option<f64>,
    /// What the last frame is in.
    texture: Option<TextureId>,
    copy: Option<egui::TextureHandle>,
    #[cfg(feature = "gpu")]
    shared: Option<shared::SharedDevice>,
    is_grabbed: bool,
}

impl EngineWidget {
    /// One that copies each frame's pixels to the host, which may draw with anything. [`Backend::Auto`] means a
    /// hardware GPU if there is one.
    ///
    /// [`Backend::Auto`]: crate::Backend::Auto
    pub fn new(config: Config) -> Result<Self> {
        let renderer = Renderer::new(&config.options()?, Purpose::Sequence)?;
        Ok(Self::of(config, renderer))
    }

    fn of(config: Config, renderer: Renderer) -> Self {
        let mut engine = Engine::new(config);
        engine.renderer = Some(renderer);
        Self {
            engine,
            listener: Listener::default(),
            last_time: None,
            texture: None,
            copy: None,
            #[cfg(feature = "gpu")]
            shared: None,
            is_grabbed: false,
        }
    }

    /// Fills the room that is left in `ui`. It gives the app the host's events, and draws a frame if one is due.
    pub fn show(&mut self, ui: &mut Ui, app: &mut dyn App) -> Result<Response> {
        let scale = ui.pixels_per_point();
        let largest =
            ui.content_rect().size().min(egui::Vec2::splat(ui.input(|it| it.max_texture_side) as f32 / scale));
        let room = ui.available_size_before_wrap().min(largest);
        let response = ui.allocate_response(room, Sense::click_and_drag());
        let area = super::Rect::from_ui(response.rect, ui);
        if !ui.is_rect_visible(response.rect) || area.size().contains(&0) {
            return Ok(response);
        }
        let context = ui.ctx().clone();
        self.engine.alarm.bell.get_or_init(|| Box::new(move || context.request_repaint()));
        self.fit(app, usable_size(area.size()), scale)?;
        for event in self.listener.hear(ui, &response, area.corner(), self.is_grabbed) {
            self.engine.send(app, event)?;
        }
        if self.engine.needs_redraw() || self.texture.is_none() {
            self.draw(ui, app)?;
        }
        if let Some(texture) = self.texture {
            // On whole pixels, so that no filter blurs it.
            let corner = egui::Pos2::from(area.corner().to_array());
            let pixels = egui::Rect::from_min_size(corner, area.size().map(|side| side as f32).into());
            let whole = egui::Rect::from_min_max(egui::Pos2::ZERO, egui::pos2(1.0, 1.0));
            ui.painter().image(texture, pixels / scale, whole, Color32::WHITE);
        }
        self.follow_cursor(ui, &response);
        match self.engine.alarm.due() {
            _ if self.engine.config.animated => ui.request_repaint(),
            Some(due) => ui.request_repaint_after(due.saturating_duration_since(Instant::now())),
            None => {}
        }
        Ok(response)
    }

    fn fit(&mut self, app: &mut dyn App, size: [u32; 2], scale: f32) -> Result {
        if self.last_time.is_none() {
            // As in a window, `init` sees the real ones.
            self.engine.size = size;
            self.engine.config.scale = scale;
        }
        let rescaled = (scale != self.engine.scale()).then_some(Event::Rescaled(scale));
        let resized = (size != self.engine.size()).then_some(Event::Resized(size));
        rescaled.into_iter().chain(resized).try_for_each(|event| self.engine.send(app, event))
    }

    fn draw(&mut self, ui: &Ui, app: &mut dyn App) -> Result {
        let now = ui.input(|input| input.time);
        let passed = now - self.last_time.replace(now).unwrap_or(now);
        self.engine.set_time_step(passed.clamp(0.0, LONGEST_DELTA));
        #[cfg(feature = "gpu")]
        if let Some(shared) = self.shared.as_mut().filter(|shared| shared.serves(&self.engine)) {
            self.texture = Some(shared.draw(&mut self.engine, app)?);
            return Ok(());
        }
        let picture = self.engine.step(app)?;
        let size = picture.size().map(|side| side as usize);
        let image = ColorImage::from_rgba_unmultiplied(size, picture.pixels().as_flattened());
        match &mut self.copy {
            Some(copy) => copy.set(image, TextureOptions::NEAREST),
            none => *none = Some(ui.load_texture("twinlight", image, TextureOptions::NEAREST)),
        }
        self.texture = self.copy.as_ref().map(egui::TextureHandle::id);
        Ok(())
    }

    fn follow_cursor(&mut self, ui: &Ui, response: &Response) {
        let cursor = self.engine.config.cursor;
        let is_grabbed = cursor == Cursor::Grabbed && response.has_focus();
        if std::mem::replace(&mut self.is_grabbed, is_grabbed) != is_grabbed {
            // X11 cannot lock the cursor, and macOS cannot confine it.
            let modes: &[_] =
                if is_grabbed { &[CursorGrab::Confined, CursorGrab::Locked] } else { &[CursorGrab::None] };
            modes.iter().for_each(|&mode| ui.send_viewport_cmd(ViewportCommand::CursorGrab(mode)));
        }
        // One that is only confined would wander onto the host's buttons.
        let middle = response.rect.center();
        if is_grabbed && ui.pointer_latest_pos().is_some_and(|place| place.distance(middle) > 2.0) {
            ui.send_viewport_cmd(ViewportCommand::CursorPosition(middle));
        }
        if is_grabbed || cursor == Cursor::Hidden && response.hovered() {
            ui.set_cursor_icon(egui::CursorIcon::None);
        }
    }
}

impl fmt::Debug for EngineWidget {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("EngineWidget").field("engine", &self.engine).finish_non_exhaustive()
    }
}
