//! The small parts that the panels are made of.

use std::ops::RangeInclusive;
use std::sync::Arc;

use egui::text::{LayoutJob, TextWrapping};
use egui::{Align2, Color32, FontId, Galley, Popup, Rect, Response, RichText, Sense, Ui, Vec2, Widget, pos2, vec2};

use super::icons::{self, Icon};
use super::theme::{self, RADIUS, ROW};

/// A button that has no fill until it is pointed at or chosen.
#[derive(Clone, Copy, Default)]
pub struct Flat<'a> {
    pub icon: Option<Icon>,
    pub text: &'a str,
    /// At its far end.
    pub hint: &'a str,
    pub is_on: bool,
    pub has_menu: bool,
    /// Whether it spans its row, as in a list.
    pub is_wide: bool,
    /// Whether it is as high as one with no fill.
    pub is_tall: bool,
    pub indent: f32,
    pub color: Option<Color32>,
    pub fill: Option<Color32>,
}

impl<'a> Flat<'a> {
    pub fn icon(icon: Icon) -> Self {
        Self { icon: Some(icon), ..Self::default() }
    }

    pub fn text(text: &'a str) -> Self {
        Self { text, ..Self::default() }
    }

    pub fn row(icon: Option<Icon>, text: &'a str) -> Self {
        Self { icon, text, is_wide: true, color: Some(theme::TEXT), ..Self::default() }
    }

    /// One of an inspector's fields.
    pub fn field(text: &'a str) -> Self {
        Self { fill: Some(theme::FIELD), ..Self::row(None, text) }
    }
}

impl Widget for Flat<'_> {
    fn ui(self, ui: &mut Ui) -> Response {
        let height = if self.fill.is_some() && !self.is_tall { ROW } else { ROW + 2.0 };
        let has_text = !self.text.is_empty();
        let hint = elided(ui, self.hint, theme::small(), f32::INFINITY);
        let lead = self.indent + if self.icon.is_some() { 28.0 } else { 8.0 };
        let tail = hint.size().x + 8.0 * f32::from(has_text) + 14.0 * f32::from(self.has_menu);
        let text =
            elided(ui, self.text, theme::body(), if self.is_wide { ui.available_width() - lead - tail } else { 220.0 });
        let width = if self.is_wide { ui.available_width() } else { lead + text.size().x + tail };
        let (rect, response) = ui.allocate_exact_size(vec2(width, height), Sense::click());
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, ui.is_enabled(), self.text));

        let is_lit =
            response.hovered() || response.has_focus() || Popup::is_id_open(ui, Popup::default_response_id(&response));
        let (fill, color) = match self.color {
            _ if self.is_on => (Some(theme::AMBER_WASH), theme::AMBER),
            own if is_lit => {
                (Some(if self.fill.is_some() { theme::HOVER } else { theme::LINE }), own.unwrap_or(theme::TEXT))
            }
            own => (self.fill, own.unwrap_or(theme::MUTED)),
        };
        let painter = ui.painter();
        let middle = rect.center().y;
        fill.inspect(|&fill| _ = painter.rect_filled(rect, RADIUS, fill));
        let icon_color = if color == theme::TEXT && self.is_wide { theme::MUTED } else { color };
        self.icon.inspect(|icon| icon.paint(painter, pos2(rect.left() + self.indent + 14.0, middle), icon_color));
        painter.galley(pos2(rect.left() + lead, middle - text.size().y / 2.0), text, color);
        painter.galley(pos2(rect.right() - tail, middle - hint.size().y / 2.0), hint, theme::FAINT);
        if self.has_menu {
            icons::CHEVRON.paint(painter, pos2(rect.right() - 12.0, middle), theme::FAINT);
        }
        response
    }
}

/// One line, cut short with an ellipsis. It takes its colour when it is painted.
pub fn elided(ui: &Ui, text: &str, font: FontId, width: f32) -> Arc<Galley> {
    let job = LayoutJob::simple_singleline(text.to_owned(), font, Color32::PLACEHOLDER);
    ui.painter().layout_job(LayoutJob { wrap: TextWrapping::truncate_at_width(width.max(0.0)), ..job })
}

/// The list that a button opens.
pub fn menu(button: &Response, width: f32, content: impl FnOnce(&mut Ui)) {
    Popup::menu(button).gap(4.0).show(|ui| menu_list(ui, width.max(button.rect.width() - 12.0), content));
}

pub fn menu_list(ui: &mut Ui, width: f32, content: impl FnOnce(&mut Ui)) {
    ui.set_width(width);
    ui.spacing_mut().item_spacing.y = 0.0;
    let height = ui.content_rect().height() - 100.0;
    egui::ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, content);
}

/// One of a menu's choices. Says whether it was clicked.
pub fn choice(ui: &mut Ui, text: &str, is_chosen: bool) -> bool {
    ui.add(Flat { is_on: is_chosen, ..Flat::row(None, text) }).clicked()
}

pub fn heading(ui: &mut Ui, text: &str) {
    ui.label(RichText::new(text.to_uppercase()).size(10.5).extra_letter_spacing(1.0).color(theme::FAINT));
}

/// A heading that begins a group of rows.
pub fn section(ui: &mut Ui, text: &str) {
    ui.add_space(10.0);
    heading(ui, text);
    ui.add_space(1.0);
}

pub fn note(ui: &mut Ui, text: &str) {
    ui.label(RichText::new(text).font(theme::small()).color(theme::FAINT));
}

/// An upright line between the groups of a bar.
pub fn divider(ui: &mut Ui) {
    let (_, rect) = ui.allocate_space(vec2(9.0, 16.0));
    ui.painter().vline(rect.center().x, rect.y_range(), (1.0, theme::LINE));
}

/// A name on the left, and a figure on the right.
pub fn figure(ui: &mut Ui, name: &str, value: &str) {
    let (_, rect) = ui.allocate_space(vec2(ui.available_width(), 14.0));
    let value = ui.painter().text(rect.right_center(), Align2::RIGHT_CENTER, value, theme::figures(), theme::TEXT);
    let name = elided(ui, name, theme::small(), value.left() - rect.left() - 6.0);
    ui.painter().galley(rect.left_center() - Vec2::Y * name.size().y / 2.0, name, theme::MUTED);
}

/// A thin bar that is filled to a share.
pub fn meter(ui: &mut Ui, share: f32, color: Color32) {
    let (_, rect) = ui.allocate_space(vec2(ui.available_width(), 3.0));
    ui.painter().rect_filled(rect, 1.5, theme::HOVER);
    ui.painter().rect_filled(rect.with_max_x(rect.left() + rect.width() * share.clamp(0.0, 1.0)), 1.5, color);
}

/// The button that a dialog suggests, or one of its others.
pub fn button(ui: &mut Ui, text: &str, is_main: bool) -> Response {
    let (color, fill) = if is_main { (theme::BACKDROP, theme::AMBER) } else { (theme::TEXT, theme::HOVER) };
    ui.add(egui::Button::new(RichText::new(text).color(color)).fill(fill).min_size(vec2(76.0, 26.0)))
}

/// Says whether it was clicked.
pub fn switch(ui: &mut Ui, is_on: bool) -> bool {
    let (rect, response) = ui.allocate_exact_size(vec2(28.0, ROW), Sense::click());
    let track = Rect::from_center_size(rect.center(), vec2(28.0, 16.0));
    let (fill, knob) = if is_on { (theme::AMBER, theme::PANEL) } else { (theme::HOVER, theme::MUTED) };
    ui.painter().rect_filled(track, 8, fill);
    ui.painter().circle_filled(track.center() + Vec2::X * if is_on { 6.0 } else { -6.0 }, 5.5, knob);
    response.clicked()
}

/// A number to drag or to type.
#[derive(Clone)]
pub struct Number {
    pub limits: RangeInclusive<f64>,
    /// With this, it fills like a slider.
    pub track: Option<RangeInclusive<f64>>,
    /// For one point of dragging, where there is no track.
    pub speed: f64,
    pub is_whole: bool,
    /// The colour of a mark at its side.
    pub mark: Option<Color32>,
}

impl Number {
    pub const fn free(speed: f64) -> Self {
        Self { limits: -1e30..=1e30, track: None, speed, is_whole: false, mark: None }
    }

    pub const fn within(least: f64, most: f64, speed: f64) -> Self {
        Self { limits: least..=most, ..Self::free(speed) }
    }

    pub const fn whole(least: f64, most: f64) -> Self {
        Self { is_whole: true, ..Self::within(least, most, 0.1) }
    }

    /// A slider that may be dragged or typed past the end of its track, as far as `most`.
    pub const fn slider(least: f64, end: f64, most: f64) -> Self {
        Self { track: Some(least..=end), ..Self::within(least, most, (end - least) / 160.0) }
    }

    /// Says whether it was changed.
    pub fn show(&self, ui: &mut Ui, value: &mut f64, width: f32) -> bool {
        let (_, rect) = ui.allocate_space(vec2(width, ROW));
        let fill = if ui.rect_contains_pointer(rect) { theme::HOVER } else { theme::FIELD };
        ui.painter().rect_filled(rect, RADIUS, fill);
        let share = self.track.as_ref().map(|track| ((*value - track.start()) / (track.end() - track.start())) as f32);
        let part =
            share.map(|share| (share * width, Color32::from_rgb(58, 72, 104))).or(self.mark.map(|mark| (2.0, mark)));
        if let Some((width, color)) = part {
            ui.painter().with_clip_rect(rect.with_max_x(rect.left() + width)).rect_filled(rect, RADIUS, color);
        }

        let layout = egui::Layout::centered_and_justified(egui::Direction::LeftToRight);
        let mut inner = ui.new_child(egui::UiBuilder::new().max_rect(rect).layout(layout));
        inner.shrink_clip_rect(rect);
        inner.spacing_mut().button_padding.x = 2.0;
        let widgets = &mut inner.visuals_mut().widgets;
        for state in [&mut widgets.inactive, &mut widgets.hovered, &mut widgets.active] {
            state.weak_bg_fill = Color32::TRANSPARENT;
        }
        let old = *value;
        let shown = figures(*value);
        // A slider's filling follows the pointer.
        let speed =
            self.track.as_ref().map_or(self.speed, |track| (track.end() - track.start()) / f64::from(width.max(1.0)));
        let number = egui::DragValue::new(value).speed(speed).range(self.limits.clone());
        let number = number.clamp_existing_to_range(false).custom_formatter(|value, _| figures(value));
        inner.add(if self.is_whole { number.fixed_decimals(0) } else { number });
        *value = if self.is_whole { value.round() } else { *value };
        // Clicking in and out of it must not round what the file holds.
        figures(*value) != shown && *value != old && value.is_finite()
    }
}

/// As many digits as fit a field.
pub fn figures(number: f64) -> String {
    let digits = if number.abs() >= 0.01 { 3 } else { 2 - number.abs().max(1e-30).log10().floor() as i32 };
    (crate::studio::gizmo::rounded(number, digits) + 0.0).to_string()
}

/// With its thousands set apart.
pub fn count(number: u64) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", count(number / 1000), number % 1000) }
}
