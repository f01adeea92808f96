//! The rows of an inspector. Each control shows a value, and gives a new one if the user changes it.

use egui::color_picker::show_color_at;
use egui::{Align, Color32, Layout, Popup, PopupCloseBehavior, Rect, Sense, Ui, UiBuilder, vec2};
use glam::Vec4;

use super::widgets::{self, Flat, Number};
use super::{fields, icons, picker, theme};
use crate::document::Value;
use crate::model::srgb;
use crate::studio::gizmo::rounded;

const LABEL_WIDTH: f32 = 92.0;

/// What the user did in a row.
pub enum Edit {
    Set(Value),
    Unset,
}

/// A label and a control. The label of a key that is set is brighter, and has a button that unsets it.
pub fn row(ui: &mut Ui, label: &str, is_set: bool, control: impl FnOnce(&mut Ui) -> Option<Edit>) -> Option<Edit> {
    row_with_help(ui, label, is_set, || label.to_owned(), control)
}

/// The help shows when the label is pointed at.
pub fn row_with_help(
    ui: &mut Ui,
    label: &str,
    is_set: bool,
    help: impl FnOnce() -> String,
    control: impl FnOnce(&mut Ui) -> Option<Edit>,
) -> Option<Edit> {
    let (_, rect) = ui.allocate_space(vec2(ui.available_width(), theme::ROW));
    if !ui.is_rect_visible(rect) {
        return None;
    }
    let label_rect = rect.with_max_x(rect.left() + LABEL_WIDTH);
    let id = ui.scope_id().with(label);
    ui.interact(label_rect, id.with("help"), Sense::hover()).on_hover_ui(|ui| _ = ui.label(help()));
    let can_unset = is_set && ui.rect_contains_pointer(label_rect);
    let text = widgets::elided(ui, label, theme::body(), LABEL_WIDTH - if can_unset { 20.0 } else { 2.0 });
    let color = if is_set { theme::TEXT } else { theme::FAINT };
    ui.painter().galley(label_rect.left_center() - vec2(0.0, text.size().y / 2.0), text, color);
    let button = label_rect.with_min_x(label_rect.right() - 20.0);
    let is_unset = can_unset && {
        let response = ui.interact(button, id.with("unset"), Sense::CLICK).on_hover_text("Back to the default");
        icons::CLOSE.paint(ui.painter(), button.center(), if response.hovered() { theme::TEXT } else { theme::FAINT });
        response.clicked()
    };
    let builder = UiBuilder::new().id_salt(label).max_rect(rect.with_min_x(label_rect.right()));
    control(&mut ui.new_child(builder.layout(Layout::left_to_right(Align::Center)))).or(is_unset.then_some(Edit::Unset))
}

/// Side by side. Says whether one was changed.
pub fn numbers(ui: &mut Ui, number: &Number, values: &mut [f64]) -> bool {
    let count = values.len();
    let width = (ui.available_width() - ui.spacing().item_spacing.x * (count - 1) as f32) / count as f32;
    let mut is_changed = false;
    for (index, value) in values.iter_mut().enumerate() {
        let mut edited = *value;
        if (Number { mark: (count == 3).then(|| theme::axis(index)), ..number.clone() }).show(ui, &mut edited, width) {
            *value = edited;
            is_changed = true;
        }
    }
    is_changed
}

/// One number as itself, and more as a list.
pub fn listed(numbers: Vec<f64>) -> Value {
    if let [number] = numbers[..] { number.into() } else { numbers.into() }
}

/// A field that opens a list of labels, each with what choosing it does. The list is made only while it is open.
pub fn choice(ui: &mut Ui, current: &str, options: impl FnOnce() -> Vec<(String, Edit)>) -> Option<Edit> {
    let button = ui.add(Flat { has_menu: true, ..Flat::field(current) });
    let mut chosen = None;
    widgets::menu(&button, 0.0, |ui| {
        for (label, edit) in options() {
            if widgets::choice(ui, &label, label == current) {
                chosen = Some(edit);
            }
        }
    });
    chosen
}

pub fn word_choice(ui: &mut Ui, current: &str, words: &[&str], default: &str) -> Option<Edit> {
    let options = || {
        let unset =
            (!default.is_empty() && !words.contains(&default)).then(|| (fields::sentence(default), Edit::Unset));
        unset.into_iter().chain(words.iter().map(|word| (fields::sentence(word), Edit::Set(chosen(word))))).collect()
    };
    choice(ui, &fields::sentence(if current.is_empty() { default } else { current }), options)
}

pub fn chosen(word: &str) -> Value {
    word.parse::<f64>().map_or_else(|_| word.into(), Value::from)
}

/// It is set as it is typed, so that saving or leaving cannot pass it by.
pub fn text(ui: &mut Ui, current: &str) -> Option<Edit> {
    let id = ui.scope_id().with("typed");
    let mut typed = ui.data_mut(|data| data.remove_temp(id)).unwrap_or_else(|| current.replace('\n', "\\n"));
    let field = egui::TextEdit::singleline(&mut typed).background_color(theme::FIELD).margin(vec2(8.0, 3.0));
    let response = ui.add_sized(ui.available_size(), field.layouter(&mut super::fonts::lay_out_field));
    if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, typed.clone()));
    }
    let typed = typed.replace("\\n", "\n");
    (response.changed() && typed != current)
        .then(|| if typed.is_empty() { Edit::Unset } else { Edit::Set(typed.into()) })
}

/// Any value, typed as TOML. It is set whenever that is whole.
pub fn toml(ui: &mut Ui, current: Option<&Value>) -> Option<Edit> {
    match text(ui, &current.map(Value::to_string).unwrap_or_default())? {
        Edit::Set(typed) => Value::parse(typed.text()?).map(Edit::Set),
        Edit::Unset => Some(Edit::Unset),
    }
}

/// A colour as a scene holds it.
#[derive(Clone, Copy)]
pub struct Paint {
    pub channels: Vec4,
    /// How many numbers it is written as; `None` for `#hex`.
    pub listed: Option<usize>,
    /// Whether numbers are linear light in this scene.
    pub is_linear: bool,
    pub has_alpha: bool,
}

impl Paint {
    fn bytes(self) -> [u8; 4] {
        let is_linear = self.is_linear && self.listed.is_some();
        let shown =
            if is_linear { self.channels.truncate().map(srgb::encode).extend(self.channels.w) } else { self.channels };
        shown.to_array().map(picker::to_byte)
    }

    /// In the form that the file has it in.
    fn written(self, bytes: [u8; 4]) -> Value {
        let Some(count) = self.listed else { return picker::hex(bytes).into() };
        let channel = |(index, byte): (usize, u8)| {
            let share = f32::from(byte) / 255.0;
            rounded(if self.is_linear && index < 3 { srgb::decode(share) } else { share }.into(), 3)
        };
        let count = if bytes[3] == u8::MAX { count } else { 4 };
        Vec::from_iter(bytes.into_iter().enumerate().take(count).map(channel)).into()
    }

    /// A swatch that opens a picker.
    pub fn show(self, ui: &mut Ui) -> Option<Edit> {
        let old @ [red, green, blue, alpha] = self.bytes();
        let button = ui.add(Flat { indent: 26.0, ..Flat::field(&picker::hex(old)) });
        let swatch = Rect::from_min_size(button.rect.min + vec2(3.0, 3.0), vec2(24.0, theme::ROW - 6.0));
        match alpha {
            u8::MAX => _ = ui.painter().rect_filled(swatch, 3, Color32::from_rgb(red, green, blue)),
            _ => show_color_at(ui.painter(), Color32::from_rgba_unmultiplied(red, green, blue, alpha), swatch),
        }
        let popup = Popup::menu(&button).gap(4.0).close_behavior(PopupCloseBehavior::CloseOnClickOutside);
        let new = popup
            .style(egui::style::StyleModifier::default())
            .frame(theme::card())
            .show(|ui| picker::show(ui, old, self.has_alpha))?
            .inner;
        (new != old).then(|| Edit::Set(self.written(new)))
    }
}
