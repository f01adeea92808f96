//! The bar above the picture, with the menu and the tools, and the one below it, with the time and the back end.

use egui::{Align, Align2, Layout, Rect, Sense, Ui, UiBuilder, pos2, vec2};

use super::controls::Edit;
use super::widgets::{self, Flat};
use super::{icons, inspector, theme};
use crate::Backend;
use crate::app::Engine;
use crate::studio::command::{Command, LOOKS};
use crate::studio::gizmo::Mode;
use crate::studio::{Studio, Tool, backend_of};

/// The tools' width together, by which they are centred.
const TOOLS_WIDTH: f32 = 360.0;
/// The seconds that the scrubber spans where no clip says how many.
const SPAN: f64 = 10.0;

impl Studio {
    pub(super) fn top_bar(&mut self, ui: &mut Ui, engine: &mut Engine) {
        let bar = ui.max_rect();
        let width = ui.available_width();
        ui.spacing_mut().item_spacing.x = 2.0;
        let right =
            side(ui, bar, Layout::right_to_left(Align::Center), |ui| self.pane_buttons(ui, engine, width > 760.0));
        let left = side(ui, bar, Layout::left_to_right(Align::Center), |ui| self.file_buttons(ui, engine, width));
        let start = (bar.center().x - TOOLS_WIDTH / 2.0).min(right.left() - TOOLS_WIDTH).max(left.right() + 8.0);
        let room = bar.with_min_x(start).with_max_x(right.left());
        side(ui, room, Layout::left_to_right(Align::Center), |ui| self.tool_buttons(ui, engine, room.width()));
    }

    fn file_buttons(&mut self, ui: &mut Ui, engine: &mut Engine, width: f32) {
        let name = if width > 620.0 { self.title() } else { String::new() };
        let button = ui.add(Flat { indent: 22.0, has_menu: true, color: Some(theme::TEXT), ..Flat::text(&name) });
        icons::paint_logo(ui.painter(), button.rect.left_center() + vec2(14.0, 0.0));
        widgets::menu(&button, 220.0, |ui| {
            self.starter_menus(ui);
            self.command_rows(ui, engine, &[Command::Open, Command::Save, Command::SaveAs]);
            ui.separator();
            self.command_rows(ui, engine, &[Command::Export, Command::Screenshot, Command::SaveAsTest]);
            ui.separator();
            self.command_rows(ui, engine, &[Command::HideAll, Command::Fullscreen, Command::Quit]);
        });
        if width > 860.0 && (self.can(Command::Undo) || self.can(Command::Redo)) {
            self.command_button(ui, engine, Command::Undo, Flat::icon(icons::UNDO));
            self.command_button(ui, engine, Command::Redo, Flat::icon(icons::REDO));
        }
        if width > 620.0 && self.workspace.has_unsaved() {
            self.command_button(ui, engine, Command::Save, Flat { color: Some(theme::AMBER), ..Flat::text("Save") });
        }
    }

    fn tool_buttons(&mut self, ui: &mut Ui, engine: &mut Engine, room: f32) {
        let tools = [
            (Tool::Gizmo(Mode::Move), icons::MOVE),
            (Tool::Gizmo(Mode::Rotate), icons::ROTATE),
            (Tool::Gizmo(Mode::Scale), icons::SCALE),
            (Tool::Inspect, icons::INSPECT),
        ];
        for (tool, icon) in tools.into_iter().filter(|_| room > 120.0) {
            self.command_button(
                ui,
                engine,
                Command::Use(tool),
                Flat { is_on: self.view.tool == tool, ..Flat::icon(icon) },
            );
        }
        if room < TOOLS_WIDTH - 10.0 {
            return;
        }
        widgets::divider(ui);
        let camera = ui.add(Flat { has_menu: true, ..Flat::icon(icons::CAMERA) });
        widgets::menu(&camera, 220.0, |ui| {
            self.command_rows(ui, engine, &[Command::Frame, Command::SceneCamera, Command::FrontView]);
            ui.separator();
            self.command_rows(ui, engine, &[Command::KeepView]);
        });
        self.command_button(ui, engine, Command::Grid, Flat { is_on: self.view.has_grid, ..Flat::icon(icons::GRID) });
        self.command_button(
            ui,
            engine,
            Command::Ground,
            Flat { is_on: self.has_ground(), ..Flat::icon(icons::GROUND) },
        );
        let name = LOOKS.iter().find(|(look, _)| *look == self.view.look).map_or("", |(_, name)| name);
        let button = ui.add(Flat { has_menu: true, is_on: self.view.look != LOOKS[0].0, ..Flat::text(name) });
        widgets::menu(&button, 140.0, |ui| {
            for (look, name) in LOOKS {
                if widgets::choice(ui, name, look == self.view.look) {
                    self.view.look = look;
                }
            }
        });
    }

    fn pane_buttons(&mut self, ui: &mut Ui, engine: &mut Engine, has_words: bool) {
        self.command_button(ui, engine, Command::Help, Flat::icon(icons::HELP));
        let panes =
            [(Command::Outline, icons::LAYERS, self.panels.outline), (Command::Code, icons::CODE, self.panels.code)];
        for (command, icon, is_on) in panes {
            let text = if has_words { command.label() } else { "" };
            self.command_button(ui, engine, command, Flat { text, is_on, ..Flat::icon(icon) });
        }
    }

    pub(super) fn bottom_bar(&mut self, ui: &mut Ui, engine: &mut Engine) {
        let bar = ui.max_rect();
        ui.spacing_mut().item_spacing.x = 2.0;
        let right =
            side(ui, bar, Layout::right_to_left(Align::Center), |ui| self.renderer_buttons(ui, engine, bar.width()));
        side(ui, bar.with_max_x(right.left() - 12.0), Layout::left_to_right(Align::Center), |ui| {
            let clips = self.status.shown.as_ref().and_then(|shown| shown.clips.clone());
            if let Some((object, names)) = clips.filter(|_| ui.available_width() > 300.0) {
                let chosen = self.workspace.document().get(object, "animation");
                let edit =
                    ui.allocate_ui(vec2(130.0, theme::ROW), |ui| inspector::clip_control(ui, chosen.as_ref(), &names));
                if let Some(Edit::Set(clip)) = edit.inner {
                    let edited = self.edit_as_looking(object, "animation", Some(clip));
                    self.report(edited);
                }
            }
            if self.is_animated() { self.timeline(ui, engine) } else { self.summary(ui) }
        });
    }

    fn renderer_buttons(&mut self, ui: &mut Ui, engine: &mut Engine, width: f32) {
        let statistics = Flat { is_on: self.panels.statistics, ..Flat::icon(icons::CHART) };
        self.command_button(ui, engine, Command::Statistics, statistics);
        if width > 520.0 {
            let (_, rect) = ui.allocate_space(vec2(60.0, 16.0));
            let cost = self.viewport.cost.renderer.as_ref().map(|_| self.viewport.cost.milliseconds);
            let cost = cost.map(|ms| format!("{ms:.*} ms", usize::from(ms < 99.9))).unwrap_or_default();
            ui.painter().text(
                rect.right_center() - vec2(4.0, 0.0),
                Align2::RIGHT_CENTER,
                cost,
                theme::figures(),
                theme::FAINT,
            );
        }
        let backend = backend_of(engine);
        let names = [(Backend::Software, "Software"), (Backend::Gpu, "GPU")];
        let is_board = self.status.scene().is_some_and(|scene| scene.target().is_board());
        let drawing = self.drawn.as_ref().map_or(backend, |drawn| drawn.backend());
        let button = Flat { has_menu: true, ..Flat::text(names[usize::from(drawing == Backend::Gpu)].1) };
        let button = ui.add_enabled(!is_board, button);
        widgets::menu(&button, 110.0, |ui| {
            for (other, name) in names {
                if widgets::choice(ui, name, other == backend) && other != backend {
                    self.run(Command::SwitchBackend, engine);
                }
            }
        });
        self.target_button(ui);
    }

    fn summary(&self, ui: &mut Ui) {
        let Some(drawn) = &self.drawn else { return };
        let stats = &drawn.cost;
        let [width, height] = drawn.lens.size;
        let objects = if stats.objects == 1 {
            "1 object".to_owned()
        } else {
            format!("{} objects", widgets::count(stats.objects as u64))
        };
        let text = format!(
            "{objects}   \u{b7}   {} triangles   \u{b7}   {width} \u{d7} {height}",
            widgets::count(stats.triangles as u64)
        );
        ui.add_space(6.0);
        ui.add(egui::Label::new(egui::RichText::new(text).font(theme::small()).color(theme::FAINT)).truncate());
    }

    fn timeline(&mut self, ui: &mut Ui, engine: &mut Engine) {
        self.command_button(ui, engine, Command::Rewind, Flat::icon(icons::REWIND));
        self.command_button(
            ui,
            engine,
            Command::Play,
            Flat::icon(if self.view.is_playing { icons::PAUSE } else { icons::PLAY }),
        );
        let (_, rect) = ui.allocate_space(vec2(62.0, 16.0));
        // Nobody can read hundredths as they run, and each change is drawn at the picture's expense.
        let now = if self.view.is_playing { (self.view.time * 10.0).floor() / 10.0 } else { self.view.time };
        let time = format!("{now:.*} s", if self.view.is_playing { 1 } else { 2 });
        ui.painter().text(
            rect.left_center() + vec2(4.0, 0.0),
            Align2::LEFT_CENTER,
            time,
            theme::figures(),
            theme::MUTED,
        );
        if ui.available_width() < 40.0 {
            return;
        }

        let clip = self.status.scene().map(|scene| f64::from(scene.clip_duration())).filter(|&clip| clip > 0.0);
        let span = clip.unwrap_or(SPAN);
        let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), 24.0), Sense::drag());
        let track = rect.shrink2(vec2(6.0, 11.0));
        let start = (now / span).floor() * span;
        if let Some(pointer) = response.interact_pointer_pos() {
            // It stops just short of the end, which is the start of the next span.
            let share = ((pointer.x - track.left()) / track.width()).clamp(0.0, 0.9999);
            self.view.time = start + f64::from(share) * span;
            self.view.is_playing = false;
            ui.request_repaint();
        }
        let x = (track.left() + track.width() * ((now - start) / span) as f32).round();
        ui.painter().rect_filled(track, 0, theme::HOVER);
        ui.painter().rect_filled(track.with_max_x(x), 0, theme::FAINT);
        let color = if response.hovered() || response.dragged() { theme::TEXT } else { theme::AMBER };
        ui.painter().circle_filled(pos2(x, track.center().y), 5.0, color);
    }
}

/// Lays out one part of a bar, and gives the room that it took.
fn side(ui: &mut Ui, room: Rect, layout: Layout, content: impl FnOnce(&mut Ui)) -> Rect {
    let mut part = ui.new_child(UiBuilder::new().max_rect(room).layout(layout));
    content(&mut part);
    part.min_rect()
}
