//! The picture, and what the pointer does to it.

use std::collections::HashSet;

use egui::{CursorIcon, Id, Key, PointerButton, Pos2, Response, Sense, Ui};
use glam::{Affine3, DVec3, Vec2, Vec3};

use super::theme;
use crate::app::Rect;
use crate::document::{Entry, Kind};
use crate::studio::drawing::{Cost, Look, Reply};
use crate::studio::gizmo::{Gizmo, Handle, Mode, Quantity};
use crate::studio::lens::Lens;
use crate::studio::{Studio, Tool, navigation};
use crate::testing::Inspector;
use crate::{Moment, Options};

/// How much scrolling counts as one notch of a wheel.
const POINTS_PER_NOTCH: f32 = 40.0;
/// The seconds for which a frame's cost is shown, so that it can be read.
const COST_PERIOD: f64 = 0.25;

#[derive(Default)]
pub struct Viewport {
    /// In the window's pixels.
    pub area: Rect,
    /// The pixels that the panes leave for it.
    pub room: [u32; 2],
    pub cost: Cost,
    cost_time: f64,
    drag: Option<Drag>,
    /// The keys that are down, named as on a US keyboard. egui knows them only by what they type.
    held: HashSet<Key>,
}

#[derive(Clone, Copy)]
enum Drag {
    /// With where the pointer last was.
    Camera(Pos2),
    /// Nothing more happens until a button goes down again.
    Dropped,
    /// As it all was when the button went down.
    Handle { entry: Entry, gizmo: Gizmo, handle: Handle, from: Vec2 },
}

/// Between the interface's points and the picture's pixels.
#[derive(Clone, Copy)]
pub struct Mapping {
    pub rect: egui::Rect,
    pub lens: Lens,
}

impl Viewport {
    /// For when what is being dragged may be about to change, or to go.
    pub fn drop_handle(&mut self) {
        if let Some(drag @ Drag::Handle { .. }) = &mut self.drag {
            *drag = Drag::Dropped;
        }
    }
}

impl Mapping {
    fn pixels_per_point(&self) -> f32 {
        self.lens.size[1] as f32 / self.rect.height()
    }

    fn to_picture(self, point: Pos2) -> Vec2 {
        Vec2::from(<[f32; 2]>::from(point - self.rect.min)) * self.pixels_per_point()
    }

    pub fn to_screen(self, pixel: Vec2) -> Pos2 {
        self.rect.min + egui::Vec2::from(pixel.to_array()) / self.pixels_per_point()
    }

    pub fn project(&self, point: Vec3) -> Option<Pos2> {
        self.lens.project(point).map(|pixel| self.to_screen(pixel))
    }
}

impl Studio {
    pub(super) fn show_viewport(&mut self, ui: &mut Ui, room: egui::Rect) {
        ui.input(|input| note_keys(input, &mut self.viewport.held));
        let whole = Rect::from_ui(room, ui);
        let own_size = self.drawn.as_ref().filter(|drawn| drawn.shot.size.is_none()).map(|drawn| drawn.lens.size);
        self.viewport.room = whole.size();
        self.viewport.area = own_size.map_or(whole, |size| letterbox(size, whole));
        let response = ui.interact(room, Id::unique("viewport"), Sense::CLICK | Sense::DRAG);
        if super::is_pressed_in(ui, room) {
            // Or the keys that fly the camera would be typed into the code.
            ui.memory_mut(egui::Memory::stop_text_input);
            self.code_pane.has_keyboard = false;
        }
        let Some(drawn) = self.drawn.as_ref().filter(|_| room.is_positive()) else {
            ui.painter().rect_filled(room, 0, theme::BACKDROP);
            if self.status.error().is_none() {
                ui.painter().text(
                    room.center(),
                    egui::Align2::CENTER_CENTER,
                    "Loading\u{2026}",
                    theme::body(),
                    theme::FAINT,
                );
            }
            return;
        };
        let Rect { x, y, width, height } = self.viewport.area;
        let rect = egui::Rect::from_min_size([x as f32, y as f32].into(), [width as f32, height as f32].into())
            / ui.pixels_per_point();
        if own_size.is_some() {
            ui.painter_at(room).rect_stroke(rect, 0, (1.0, theme::HOVER), egui::StrokeKind::Outside);
        }
        let mapping = Mapping { rect, lens: drawn.lens };
        let now = ui.input(|input| input.time);
        if self.is_current() && !self.is_moving() || (now - self.viewport.cost_time).abs() > COST_PERIOD {
            self.viewport.cost = drawn.cost.clone();
            self.viewport.cost_time = now;
        }
        if drawn.shot.look == Look::ShadowMaps {
            return;
        }

        let gizmo = self.gizmo(&mapping);
        let handle_at = |point| gizmo.and_then(|gizmo| gizmo.handle_at(mapping.to_picture(point)));
        self.follow_buttons(ui, &response, &mapping, gizmo);
        self.follow_wheel(ui, &response);
        self.follow_pointer(ui, &response, &mapping);
        let lit = match self.viewport.drag {
            Some(Drag::Handle { handle, .. }) => Some(handle),
            Some(Drag::Camera(_) | Drag::Dropped) => None,
            None => response.hover_pos().and_then(handle_at),
        };
        if let Some(point) =
            response.interact_pointer_pos().filter(|&point| response.clicked() && handle_at(point).is_none())
        {
            self.click(mapping.to_picture(point), mapping.lens);
            self.panels.outline |=
                response.double_clicked() && self.view.tool != Tool::Inspect && !self.is_screen_shader();
        }
        if self.view.tool == Tool::Inspect {
            response.on_hover_cursor(CursorIcon::Crosshair);
        }
        if !self.panels.are_hidden {
            self.show_marks(ui, room, &mapping, gizmo.map(|gizmo| (gizmo, lit)));
        }
    }

    /// The handles of the tool, if it can change the selection.
    fn gizmo(&self, mapping: &Mapping) -> Option<Gizmo> {
        let (Tool::Gizmo(mode), entry, drawn) = (self.view.tool, self.workspace.selection?, self.drawn.as_ref()?)
        else {
            return None;
        };
        (drawn.shot.selection == Some(entry) && !self.panels.are_hidden).then_some(())?;
        let document = self.workspace.document();
        let vector = |key, default| document.get(entry, key).and_then(|value| value.vector()).unwrap_or(default);
        let (space, quantity) = if entry.kind == Kind::Light {
            let kind = super::fields::light_kind(document, entry);
            let position = vector("position", DVec3::ZERO);
            let turned = Quantity::Direction(vector("direction", DVec3::NEG_Y));
            match (&*kind, mode) {
                ("directional", _) => (Affine3::from_translation(mapping.lens.camera.target), turned),
                ("spot", Mode::Rotate) => (Affine3::from_translation(position.as_vec3()), turned),
                ("spot" | "point", _) => (Affine3::from_translation(position.as_vec3()), Quantity::Position(position)),
                _ => return None,
            }
        } else {
            let own = drawn.selected.survey.as_ref()?.transform;
            let parents = Affine3 { translation: own.translation, ..drawn.selected.parent.unwrap_or_default() };
            match mode {
                Mode::Move => (parents, Quantity::Position(vector("position", DVec3::ZERO))),
                Mode::Rotate => (parents, Quantity::Rotation(vector("rotation", DVec3::ZERO))),
                Mode::Scale => (own, Quantity::Scale(vector("scale", DVec3::ONE))),
            }
        };
        Some(Gizmo { lens: mapping.lens, pixels_per_point: mapping.pixels_per_point(), space, quantity })
    }

    fn follow_buttons(&mut self, ui: &Ui, response: &Response, mapping: &Mapping, gizmo: Option<Gizmo>) {
        let (origin, modifiers) = ui.input(|input| (input.pointer.press_origin(), input.modifiers));
        let is_down = |button| ui.input(|input| input.pointer.button_down(button));
        // One drag may end and the next begin within a frame.
        self.viewport.drag.take_if(|_| ui.input(|input| input.pointer.any_pressed()));
        if let (None, Some(origin), true) = (self.viewport.drag, origin, response.is_pointer_button_down_on()) {
            let from = mapping.to_picture(origin);
            let held = gizmo.zip(self.workspace.selection).filter(|_| is_down(PointerButton::Primary));
            let held = held
                .and_then(|(gizmo, entry)| Some(Drag::Handle { entry, gizmo, handle: gizmo.handle_at(from)?, from }));
            let is_the_hooks =
                self.is_screen_shader() && self.hook_place(from).is_some() && is_down(PointerButton::Primary);
            self.viewport.drag = held.or(Some(if is_the_hooks { Drag::Dropped } else { Drag::Camera(origin) }));
        }
        let is_moving = response.dragged() || response.drag_stopped();
        match (self.viewport.drag, ui.input(|input| input.pointer.latest_pos()), self.camera()) {
            (Some(Drag::Handle { entry, gizmo, handle, from }), Some(point), _) if is_moving => {
                // A camera that is fitted to the scene would move with the object.
                self.view.camera = Some(gizmo.lens.camera);
                if let Some(value) = gizmo.dragged(handle, [from, mapping.to_picture(point)], modifiers.command) {
                    let edited = self.edit(entry, gizmo.quantity.key(), Some(value));
                    self.report(edited);
                }
            }
            (Some(Drag::Camera(last)), Some(point), Some(camera)) if is_moving || is_down(PointerButton::Secondary) => {
                let drag = Vec2::from(<[f32; 2]>::from(point - last)) / mapping.rect.height();
                let was = |button| is_down(button) || response.drag_stopped_by(button);
                self.viewport.drag = Some(Drag::Camera(point));
                self.view.camera = Some(match () {
                    () if was(PointerButton::Secondary) => {
                        navigation::flown(camera, drag, travel(ui, &self.viewport.held))
                    }
                    () if was(PointerButton::Middle) || modifiers.shift => {
                        navigation::orbited(camera, |orbit| orbit.pan(drag))
                    }
                    () => navigation::orbited(camera, |orbit| orbit.turn(drag)),
                });
            }
            _ => {}
        }
        self.viewport.drag.take_if(|_| !ui.input(|input| input.pointer.any_down()));
    }

    fn follow_wheel(&mut self, ui: &Ui, response: &Response) {
        let notches =
            ui.input(|input| input.smooth_scroll_delta().y / POINTS_PER_NOTCH + input.zoom_delta().log2() * 5.0);
        if response.hovered() && notches != 0.0 {
            self.view.camera = self.camera().map(|camera| navigation::orbited(camera, |orbit| orbit.zoom(notches)));
        }
    }

    fn follow_pointer(&mut self, ui: &Ui, response: &Response, mapping: &Mapping) {
        let place = |point| self.hook_place(mapping.to_picture(point));
        let Some(now) = response.hover_pos().or(response.interact_pointer_pos()).and_then(place) else {
            return self.view.pointer.is_down = false;
        };
        let (is_pressed, is_down, origin) = ui.input(|input| {
            (input.pointer.primary_pressed(), input.pointer.primary_down(), input.pointer.press_origin())
        });
        let is_pressed = is_pressed && super::is_pressed_in(ui, mapping.rect);
        let pressed_at = origin.and_then(place).unwrap_or(now);
        let pointer = &mut self.view.pointer;
        pointer.place = now;
        if is_pressed {
            pointer.pressed_at = pressed_at;
        }
        if is_pressed || pointer.is_down {
            pointer.dragged_to = now;
        }
        // A click that comes within one frame is held for that frame.
        pointer.is_down = is_pressed || pointer.is_down && is_down;
        if pointer.is_down && !is_down {
            ui.request_repaint();
        }
    }

    /// A pixel as `uMouse` has it, if any hook can tell.
    fn hook_place(&self, pixel: Vec2) -> Option<Vec2> {
        let height = self
            .drawn
            .as_ref()
            .filter(|_| self.status.shown.as_ref().is_some_and(|shown| shown.reads_mouse))?
            .lens
            .size[1];
        Some(Vec2::new(pixel.x.floor() + 0.5, height as f32 - pixel.y.floor() - 0.5))
    }

    fn click(&mut self, pixel: Vec2, lens: Lens) {
        let shares = pixel / Vec2::from(lens.size.map(|side| side as f32));
        if self.view.tool != Tool::Inspect && !self.is_screen_shader() {
            return self.drawing.pick(shares);
        } else if self.view.tool != Tool::Inspect || shares.floor() != Vec2::ZERO {
            return;
        }
        let Some((shown, drawn)) = self.status.shown.as_ref().zip(self.drawn.as_ref()) else { return };
        let document = shown.document.clone();
        let shot = drawn.shot;
        let pixel = pixel.to_array().map(|side| side as u32);
        let moment =
            Moment { time: shot.time, size: Some(lens.size), camera: Some(lens.camera), ..shot.pointer.moment(1.0) };
        // What is told of a pixel holds for one moment only.
        self.inspected = Some((pixel, None));
        self.view.is_playing = false;
        self.view.time = shot.time.into();
        self.drawing.spawn_job(move || {
            Ok(Reply::Inspected(
                pixel,
                Inspector::of_document(&document)?.inspect(&moment, pixel, &Options::default())?,
            ))
        });
    }
}

/// In the middle of the room: enlarged a whole number of times, so that its pixels stay square, or else shrunk to fit.
fn letterbox(size: [u32; 2], room: Rect) -> Rect {
    let most = (room.width as f32 / size[0] as f32).min(room.height as f32 / size[1] as f32);
    let [width, height] = size.map(|side| ((side as f32 * if most < 1.0 { most } else { most.floor() }) as u32).max(1));
    let margin = |whole: u32, own: u32| (whole.saturating_sub(own) / 2) as i32;
    Rect { x: room.x + margin(room.width, width), y: room.y + margin(room.height, height), width, height }
}

fn note_keys(input: &egui::InputState, held: &mut HashSet<Key>) {
    for event in &input.raw.events {
        match *event {
            egui::Event::Key { key, physical_key, pressed: true, .. } => _ = held.insert(physical_key.unwrap_or(key)),
            egui::Event::Key { key, physical_key, .. } => _ = held.remove(&physical_key.unwrap_or(key)),
            egui::Event::WindowFocused(false) => held.clear(),
            _ => {}
        }
    }
}

/// For how many seconds the keys fly the camera to the right, upward and ahead in this frame.
fn travel(ui: &Ui, held: &HashSet<Key>) -> Vec3 {
    let way = ui.input(|input| {
        let along = |[forward, back]: [Key; 2]| f32::from(held.contains(&forward)) - f32::from(held.contains(&back));
        let way = Vec3::from([[Key::D, Key::A], [Key::E, Key::Q], [Key::W, Key::S]].map(along));
        way.normalize_or_zero() * input.stable_dt.min(0.1) * if input.modifiers.shift { 3.0 } else { 0.75 }
    });
    if way != Vec3::ZERO {
        ui.request_repaint();
    }
    way
}
