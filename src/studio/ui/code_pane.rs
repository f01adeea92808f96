//! The hooks, their includes and the scene as text, with each problem at its line.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use egui::text::{CCursor, CCursorRange, LayoutJob};
use egui::text_edit::TextEditOutput;
use egui::{
    Align2, Event, EventFilter, Frame, Galley, Id, Key, Margin, Panel, Rect, ScrollArea, Shape, TextEdit, TextFormat,
    Ui, pos2, vec2,
};

use super::indent::{INDENT, shift_lines};
use super::widgets::{self, Flat};
use super::{fonts, icons, theme};
use crate::document::{Entry, TextFile};
use crate::studio::highlight::{self, Language};
use crate::studio::problem::{Place, Problem};
use crate::studio::{Studio, file_name, has_extension};

const GUTTER: i8 = 46;
const LINE_HEIGHT: f32 = 19.0;
/// After this many seconds without typing, the next letter begins a new step of the history.
const PAUSE: f64 = 1.0;

#[derive(Default)]
pub struct CodePane {
    file: Option<PathBuf>,
    jump: Option<Jump>,
    /// Whether the editor is to take the keyboard, so that the next key is not a command.
    wants_focus: bool,
    /// What was shown in the last frame, with every line ending in `\n`.
    text: String,
    typed_at: f64,
    /// Keys that wait for the next frame.
    deferred: Vec<Event>,
    typeset: Option<Typeset>,
}

/// The last text that was laid out. Colouring it anew would be most of the pane's work in each frame.
struct Typeset {
    galley: Arc<Galley>,
    language: Language,
    /// A letter that was laid out along with it. egui gives the same one for as long as its fonts stay as they are.
    font_probe: Arc<Galley>,
}

enum Jump {
    To(Place),
    /// To the end of what undoing has changed.
    ToChange,
}

impl CodePane {
    fn lay_out(&mut self, ui: &Ui, text: &str, language: Language) -> Arc<Galley> {
        let font_probe = ui.painter().layout_no_wrap("a".to_owned(), theme::code(), theme::TEXT);
        let is_good = |old: &Typeset| {
            Arc::ptr_eq(&old.font_probe, &font_probe) && (old.language, old.galley.text()) == (language, text)
        };
        let kept = self.typeset.take().filter(is_good);
        let typeset = kept.unwrap_or_else(|| Typeset {
            galley: fonts::lay_out_editable(ui, colored(text, language)),
            language,
            font_probe,
        });
        Arc::clone(&self.typeset.insert(typeset).galley)
    }

    /// Tab acts on the selection as the frame begins. So one that follows another key within a frame, which may have
    /// changed that, waits for the next with all that is typed after it.
    fn defer_late_tab(&mut self, ui: &Ui) {
        let is_key = |event: &Event| {
            matches!(event, Event::Key { pressed: true, .. } | Event::Text(_) | Event::Paste(_) | Event::Cut)
        };
        let is_tab = |event: &Event| matches!(event, Event::Key { key: Key::Tab, pressed: true, .. });
        ui.input_mut(|input| {
            let events = &mut input.events;
            events.splice(..0, self.deferred.drain(..));
            let first = events.iter().position(is_key).map_or(events.len(), |index| index + 1);
            let late = events[first..].iter().position(is_tab).map_or(events.len(), |index| first + index);
            self.deferred.extend(events.extract_if(late.., |event| is_key(event)));
        });
        if !self.deferred.is_empty() {
            ui.request_repaint();
        }
    }

    pub fn follow_undo(&mut self, changed: Option<PathBuf>) {
        if changed.is_some() {
            self.jump = (changed == self.file).then_some(Jump::ToChange);
            self.file = changed;
        }
    }
}

impl Studio {
    pub(in crate::studio) fn show_code(&mut self, path: PathBuf, place: Option<Place>) {
        self.panels.code = true;
        self.panels.are_hidden = false;
        self.code_pane.file = Some(path);
        self.code_pane.jump = place.map(Jump::To);
        self.code_pane.wants_focus = true;
    }

    pub(super) fn show_code_pane(&mut self, ui: &mut Ui) {
        let chosen = self.code_pane.file.as_ref().and_then(|path| self.workspace.file(path));
        let Some(file) = chosen.or_else(|| self.workspace.files().next()).cloned() else { return };
        Panel::top("tabs").frame(theme::bar(Margin::symmetric(6, 5))).show(ui, |ui| self.show_tabs(ui, file.path()));
        if let Some(entry) = self.entry_to_tune(&file) {
            let frame = theme::bar(Margin::symmetric(12, 8));
            let most = ui.available_height() / 4.0;
            let area = ScrollArea::vertical().id_salt("controls").max_height(most).min_scrolled_height(most);
            Panel::bottom("controls")
                .frame(frame)
                .show(ui, |ui| area.show(ui, |ui| self.show_hook_controls(ui, entry, file.text())));
        }
        if !self.status.problems.is_empty() {
            Panel::bottom("problems").frame(theme::bar(Margin::same(6))).show(ui, |ui| self.show_problems(ui));
        }

        // A click on a tab or a problem may just have chosen another file.
        let chosen = self.code_pane.file.as_ref().and_then(|path| self.workspace.file(path));
        let file = chosen.cloned().unwrap_or(file);
        self.show_editor(ui, &file);
    }

    fn show_editor(&mut self, ui: &mut Ui, file: &TextFile) {
        let id = Id::unique(("code", file.path()));
        let mut text = file.text().replace("\r\n", "\n").replace('\r', "\n");
        let jump = self.code_pane.jump.take().map(|jump| match jump {
            Jump::To(place) => place.character_in(&text),
            Jump::ToChange => end_of_change(&self.code_pane.text, &text),
        });
        self.code_pane.defer_late_tab(ui);
        let had_selection = place_cursor(ui, id, jump);
        let is_shifted = follow_indentation(ui, id, &mut text);
        let language = if has_extension(file.path(), &["toml"]) { Language::Toml } else { Language::Hlsl };
        let mut layouter =
            |ui: &Ui, text: &dyn egui::TextBuffer, _| self.code_pane.lay_out(ui, text.as_str(), language);
        let room = ui.available_size();
        let area = ScrollArea::both().id_salt(file.path()).auto_shrink(false).animated(false).show(ui, |ui| {
            let below = ui.painter().add(Shape::Noop);
            let margin = Margin { left: GUTTER, right: 16, top: 8, bottom: 40 };
            let editor = TextEdit::multiline(&mut text).id(id).code_editor().frame(Frame::new().inner_margin(margin));
            let output = editor.desired_width(f32::INFINITY).min_size(room).layouter(&mut layouter).show(ui);
            if let Some(index) = jump {
                let cursor = output.galley.pos_from_cursor(CCursor::new(index));
                ui.scroll_to_rect(cursor.translate(output.galley_pos.to_vec2()).expand(60.0), None);
            }
            let washes = paint_margins(ui, &output, file.path(), &self.status.problems);
            ui.painter().set(below, washes);
            output.response.changed()
        });
        // After the editor, which gives up the keyboard on any click outside itself.
        let is_clicked = ui.input(|input| input.pointer.any_click()) && ui.rect_contains_pointer(area.inner_rect);
        hold_focus(ui, id, std::mem::take(&mut self.code_pane.wants_focus) || jump.is_some() || is_clicked);
        if area.inner || is_shifted {
            let now = ui.input(|input| input.time);
            // Undo brings back all that a key replaced, however lately that was typed.
            if now - std::mem::replace(&mut self.code_pane.typed_at, now) > PAUSE || had_selection {
                self.workspace.end_gesture();
            }
            self.workspace.type_text(file.path(), &text);
            self.code_pane.file = Some(file.path().to_owned());
        }
        self.code_pane.text = text;
    }

    /// Whose values the controls under a hook's code set, unless it has none or the inspector shows them already.
    fn entry_to_tune(&self, hook: &TextFile) -> Option<Entry> {
        let (first, uniforms) = self.status.hook(hook.path())?;
        let uses_it =
            |&entry: &Entry| self.workspace.document().path_of(entry, "shader").is_some_and(|path| path == hook.path());
        let selected = self.workspace.selection.filter(uses_it);
        let has_controls = uniforms.numbers().count() + uniforms.texture_names().count() > 0
            || ["uParams", "uColor"].iter().any(|name| hook.text().contains(name));
        selected
            .or(Some(first).filter(uses_it))
            .filter(|_| has_controls && !(self.panels.outline && selected.is_some()))
    }

    fn show_tabs(&mut self, ui: &mut Ui, current: &Path) {
        ScrollArea::horizontal().scroll_bar_visibility(egui::scroll_area::ScrollBarVisibility::AlwaysHidden).show(
            ui,
            |ui| {
                ui.horizontal(|ui| {
                    ui.spacing_mut().item_spacing.x = 2.0;
                    ui.style_mut().always_scroll_the_only_direction = true;
                    for file in self.workspace.files() {
                        let is_broken =
                            self.status.problems.iter().any(|it| it.is_error && it.place_in(file.path()).is_some());
                        let mark = if self.workspace.is_unsaved(file) { " \u{2022}" } else { "" };
                        let name = self.workspace.name_of(file) + mark;
                        let is_current = file.path() == current;
                        let color = is_broken.then_some(theme::RED).or(is_current.then_some(theme::TEXT));
                        let tab = Flat {
                            color,
                            is_tall: true,
                            fill: is_current.then_some(theme::FIELD),
                            ..Flat::text(&name)
                        };
                        if ui.add(tab).on_hover_text(file.path().display().to_string()).clicked() {
                            self.code_pane.file = Some(file.path().to_owned());
                            self.code_pane.wants_focus = true;
                        }
                    }
                });
            },
        );
    }

    fn show_problems(&mut self, ui: &mut Ui) {
        let mut clicked = None;
        let most = ui.content_rect().height() / 6.0;
        ui.spacing_mut().item_spacing.y = 0.0;
        ScrollArea::vertical().id_salt("problems").max_height(most).min_scrolled_height(most).show(ui, |ui| {
            for problem in &self.status.problems {
                let hint = problem.place.as_ref().map(|place| format!("{}:{}", file_name(&place.path), place.line));
                let row = Flat { hint: &hint.unwrap_or_default(), ..Flat::row(Some(icons::ALERT), &problem.message) };
                if ui.add(Flat { color: Some(color_of(problem)), ..row }).on_hover_text(&problem.message).clicked() {
                    clicked = problem.place.clone();
                    self.code_pane.wants_focus = true;
                }
                let indented = Frame::new().inner_margin(Margin { left: 28, right: 8, top: 0, bottom: 4 });
                problem.notes.iter().for_each(|note| _ = indented.show(ui, |ui| widgets::note(ui, note)));
            }
        });
        clicked.into_iter().for_each(|place| self.show_code(place.path.clone(), Some(place)));
    }
}

fn color_of(problem: &Problem) -> egui::Color32 {
    if problem.is_error { theme::RED } else { theme::AMBER }
}

fn colored(text: &str, language: Language) -> LayoutJob {
    let mut job = LayoutJob::default();
    let format = |token| TextFormat {
        line_height: Some(LINE_HEIGHT),
        valign: egui::Align::Center,
        ..TextFormat::simple(theme::code(), theme::token(token))
    };
    highlight::tokens(text, language).for_each(|(range, token)| job.append(&text[range], 0.0, format(token)));
    if text.is_empty() {
        job.append("", 0.0, format(highlight::Token::Plain));
    }
    job
}

/// After a click egui forgets for a frame that Tab and the arrows are the editor's, and would move the focus on them.
fn hold_focus(ui: &Ui, id: Id, is_wanted: bool) {
    if is_wanted {
        ui.memory_mut(|memory| memory.request_focus(id));
        ui.request_repaint();
    }
    let keys = EventFilter { tab: true, horizontal_arrows: true, vertical_arrows: true, ..EventFilter::default() };
    ui.memory_mut(|memory| memory.set_focus_lock_filter(id, keys));
}

/// Moves the cursor if there is a jump, and says whether text is selected.
fn place_cursor(ui: &Ui, id: Id, jump: Option<usize>) -> bool {
    if let Some(index) = jump {
        select(ui, id, index..index);
    }
    selection(ui, id).is_some_and(|selection| !selection.is_empty())
}

/// In characters.
fn selection(ui: &Ui, id: Id) -> Option<Range<usize>> {
    let [first, last] = TextEdit::load_state(ui, id)?.cursor.char_range()?.sorted_cursors();
    Some(first.index.0..last.index.0)
}

fn select(ui: &Ui, id: Id, range: Range<usize>) {
    let mut state = TextEdit::load_state(ui, id).unwrap_or_default();
    state.cursor.set_char_range(Some(CCursorRange::two(CCursor::new(range.start), CCursor::new(range.end))));
    state.store(ui, id);
}

/// Makes Tab and Enter indent, where egui's Tab would replace the selection. Says whether it changed the text.
fn follow_indentation(ui: &Ui, id: Id, text: &mut String) -> bool {
    let Some(mut selected) = selection(ui, id).filter(|_| ui.memory(|memory| memory.has_focus(id))) else {
        return false;
    };
    let before = String::from_iter(text.chars().take(selected.start));
    let mut line = before.rsplit('\n').next().unwrap_or_default().to_owned();
    let mut is_shifted = false;
    let mut events = ui.input_mut(|input| std::mem::take(&mut input.events));
    events.retain_mut(|event| {
        match event {
            Event::Key { key: Key::Tab, pressed: true, modifiers, .. } if modifiers.shift || !selected.is_empty() => {
                (*text, selected) = shift_lines(text, selected.clone(), !modifiers.shift);
                is_shifted = true;
                return false;
            }
            Event::Key { key: Key::Tab, pressed: true, .. } => *event = Event::Text(INDENT.into()),
            Event::Key { key: Key::Enter, pressed: true, .. } => {
                let indent = &line[..line.len() - line.trim_start().len()];
                line = format!("{indent}{}", if line.trim_end().ends_with('{') { INDENT } else { "" });
                *event = Event::Paste(format!("\n{line}"));
            }
            Event::Text(typed) => line += typed,
            _ => {}
        }
        true
    });
    ui.input_mut(|input| input.events = events);
    if is_shifted {
        select(ui, id, selected);
    }
    is_shifted
}

/// The index in the new text of the character after the last that differs.
fn end_of_change(old: &str, new: &str) -> usize {
    let start = old.chars().zip(new.chars()).take_while(|(a, b)| a == b).count();
    let end = old.chars().rev().zip(new.chars().rev()).take_while(|(a, b)| a == b).count();
    (new.chars().count() - end).max(start)
}

/// Paints the lines' numbers and their problems, and gives what belongs behind the text.
fn paint_margins(ui: &Ui, output: &TextEditOutput, path: &Path, problems: &[Problem]) -> Vec<Shape> {
    let origin = output.galley_pos;
    let view = ui.clip_rect();
    let painter = ui.painter();
    let mut washes = Vec::new();
    let cursor = output.cursor_range.map(|range| output.galley.layout_from_cursor(range.primary).row);
    for (index, row) in output.galley.rows.iter().enumerate() {
        let rect = row.rect().translate(origin.to_vec2());
        let line = Rect::from_x_y_ranges(view.x_range(), rect.y_range());
        if !line.intersects(view) {
            continue;
        }
        let found =
            problems.iter().find_map(|it| Some((it, it.place_in(path).filter(|place| place.line == index + 1)?)));
        let (wash, color) = match found {
            Some((problem, _)) => {
                (Some(if problem.is_error { theme::RED_WASH } else { theme::AMBER_WASH }), color_of(problem))
            }
            None if cursor == Some(index) => (Some(theme::PANEL), theme::MUTED),
            None => (None, theme::HOVER.lerp_to_gamma(theme::FAINT, 0.45)),
        };
        washes.extend(wash.map(|wash| Shape::rect_filled(line, 0, wash)));
        painter.text(pos2(origin.x - 14.0, rect.center().y), Align2::RIGHT_CENTER, index + 1, theme::figures(), color);
        if let Some((problem, place)) = found {
            let mut glyphs = row.glyphs.iter().skip(place.column.saturating_sub(1));
            let left = glyphs.next().map_or(rect.right(), |glyph| rect.left() + glyph.pos.x);
            let word = glyphs.take_while(|glyph| glyph.chr.is_alphanumeric() || glyph.chr == '_').last();
            let right = word.map_or(left + 8.0, |glyph| rect.left() + glyph.max_x());
            painter.hline(left..=right, rect.bottom() - 1.5, (1.5, color));
            let message = widgets::elided(ui, &problem.message, theme::small(), view.right() - rect.right() - 28.0);
            painter.galley(rect.right_center() + vec2(20.0, -message.size().y / 2.0), message, color);
        }
    }
    washes
}
