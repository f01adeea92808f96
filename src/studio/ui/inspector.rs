//! The keys of what is selected.

use egui::{Frame, Margin, ScrollArea, Ui};
use glam::Vec4;

use super::controls::{self, Edit, Paint};
use super::fields::{self, Control, Field};
use super::widgets::{self, Flat, Number};
use super::{FileRequest, icons, outline, theme};
use crate::document::{Document, Entry, Kind, Value};
use crate::shader::{Uniform, UniformKind};
use crate::studio::{Extensions, HOOKS, IMAGES, Studio, file_name};

/// A longer array is edited in the scene's text.
const MOST_NUMBERS: usize = 64;
/// A `float3` or `float4` whose name holds one of these gets a picker, as does one that the scene gives as `#hex`.
const COLOR_WORDS: [&str; 10] = ["col", "tint", "paint", "albedo", "hue", "ink", "shadow", "glow", "sky", "rgb"];

impl Studio {
    pub(super) fn show_inspector(&mut self, ui: &mut Ui) {
        ui.painter().hline(ui.max_rect().x_range(), ui.cursor().top(), (1.0, theme::LINE));
        let (document, selection) = (self.workspace.document().clone(), self.workspace.selection);
        ScrollArea::vertical().id_salt(("inspector", selection)).auto_shrink(false).show(ui, |ui| {
            Frame::new().inner_margin(Margin::same(12)).show(ui, |ui| {
                let Some(entry) = selection else {
                    if self.has_target() {
                        return self.show_target(ui);
                    }
                    return widgets::note(ui, "Click something in the picture or in the list to edit it.");
                };
                ui.add(egui::Label::new(egui::RichText::new(outline::name(&document, entry)).size(15.0)).truncate());
                for (title, fields) in fields::sections(entry.kind) {
                    let mut fields = fields.iter().filter(|field| field.need.is_met(&document, entry)).peekable();
                    fields.peek().inspect(|_| widgets::section(ui, title));
                    fields.for_each(|field| self.show_field(ui, &document, entry, field));
                }
            });
        });
    }

    /// The controls of a hook, for an entry that uses it: all that it declares, and the built-in ones that it names.
    pub(super) fn show_hook_controls(&mut self, ui: &mut Ui, entry: Entry, code: &str) {
        let document = self.workspace.document().clone();
        for field in fields::HOOK_VALUES.iter().filter(|field| code.contains(field.label)) {
            self.show_field(ui, &document, entry, field);
        }
    }

    fn show_field(&mut self, ui: &mut Ui, document: &Document, entry: Entry, field: &Field) {
        let (key, value) = (field.key, document.get(entry, field.key));
        let clips = self
            .status
            .scene()
            .filter(|_| key == "animation")
            .map(|scene| scene.clip_names(entry.index))
            .unwrap_or_default();
        match field.control {
            Control::Uniforms => return self.show_uniforms(ui, document, entry),
            Control::Clip if clips.is_empty() => return,
            _ => {}
        }
        let text = value.as_ref().and_then(Value::text);
        let edit = controls::row(ui, field.label, value.is_some(), |ui| match &field.control {
            Control::Numbers(number, count, default) => {
                let own = value.as_ref().and_then(Value::numbers).filter(|numbers| numbers.len() == *count);
                let Some(mut numbers) = own.or_else(|| Some(default.as_ref()?[..*count].to_vec())) else {
                    let button = ui.add(Flat { color: Some(theme::FAINT), ..Flat::field("Automatic") });
                    return button.clicked().then(|| Edit::Set(self.first_value(key, *count)));
                };
                controls::numbers(ui, number, &mut numbers).then(|| Edit::Set(controls::listed(numbers)))
            }
            Control::Scale => {
                let mut scale = value.as_ref().and_then(Value::vector).map_or([1.0; 3], Into::into);
                let is_changed = controls::numbers(ui, &Number::free((scale[0].abs() / 100.0).max(1e-5)), &mut scale);
                is_changed.then(|| Edit::Set(if scale == [scale[0]; 3] { scale[0].into() } else { scale.into() }))
            }
            Control::Color(default) => {
                let channels = Vec4::from(default.map(|byte| f32::from(byte) / 255.0));
                let paint = Paint {
                    channels,
                    listed: None,
                    is_linear: is_linear(document),
                    has_alpha: entry.kind != Kind::Light,
                };
                written_paint(paint, value.as_ref()).show(ui)
            }
            Control::Switch(default) => {
                let is_on = value.as_ref().and_then(Value::boolean).unwrap_or(*default);
                widgets::switch(ui, is_on).then(|| Edit::Set((!is_on).into()))
            }
            Control::Choice(words, default) => {
                controls::word_choice(ui, &fields::word(document, entry, key), words, default)
            }
            Control::File(extensions) => self.file_control(ui, document, entry, key, extensions),
            Control::Text => controls::text(ui, text.unwrap_or_default()),
            Control::Parent => controls::choice(ui, text.unwrap_or("None"), || parents(document, entry)),
            Control::Clip => clip_control(ui, value.as_ref(), &clips),
            Control::Uniforms => None,
        });
        self.apply(entry, key, edit);
    }

    pub(super) fn apply(&mut self, entry: Entry, key: &str, edit: Option<Edit>) {
        let outcome = match edit {
            Some(Edit::Set(value)) => self.edit(entry, key, Some(value)),
            Some(Edit::Unset) => self.edit(entry, key, None),
            None => Ok(()),
        };
        self.report(outcome);
    }

    /// For a key that was left to be worked out.
    fn first_value(&self, key: &str, count: usize) -> Value {
        let camera = self.camera().unwrap_or_default();
        match key {
            "position" => camera.position.into(),
            "target" => camera.target.into(),
            "near" => 0.1.into(),
            _ => controls::listed(vec![100.0; count]),
        }
    }

    fn file_control(
        &mut self,
        ui: &mut Ui,
        document: &Document,
        entry: Entry,
        key: &str,
        extensions: Extensions,
    ) -> Option<Edit> {
        let path = document.path_of(entry, key);
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            let side = |ui: &mut Ui, icon, tip| {
                ui.add(Flat { fill: Some(theme::FIELD), ..Flat::icon(icon) }).on_hover_text(tip).clicked()
            };
            match &path {
                _ if extensions != HOOKS => {}
                Some(path) if side(ui, icons::CODE, "Edit its code") => self.show_code(path.clone(), None),
                None if side(ui, icons::PLUS, "Start a new hook") => {
                    let added = self.add_hook(entry);
                    self.report(added);
                }
                _ => {}
            }
            let (name, color) =
                path.as_deref().map_or(("None".to_owned(), theme::FAINT), |path| (file_name(path), theme::TEXT));
            if ui.add(Flat { color: Some(color), ..Flat::field(&name) }).clicked() {
                self.browse(FileRequest::Set(entry, key.to_owned(), extensions), "".as_ref());
            }
        });
        None
    }

    fn show_uniforms(&mut self, ui: &mut Ui, document: &Document, entry: Entry) {
        let declared = document.path_of(entry, "shader").and_then(|path| Some(self.status.hook(&path)?.1.clone()));
        let Some(uniforms) = declared else { return };
        for (uniform, defaults) in uniforms.numbers() {
            let key = format!("uniforms.{}", uniform.name);
            let edit = ui.push_id(&key, |ui| {
                uniform_rows(ui, uniform, &defaults, document.get(entry, &key), is_linear(document))
            });
            self.apply(entry, &key, edit.inner);
        }
        for name in uniforms.texture_names() {
            let key = format!("uniforms.{name}");
            let is_set = document.get(entry, &key).is_some();
            let edit = controls::row(ui, name, is_set, |ui| self.file_control(ui, document, entry, &key, IMAGES));
            self.apply(entry, &key, edit);
        }
    }
}

fn is_linear(document: &Document) -> bool {
    fields::word(document, Entry::RENDER, "color_space") == "linear"
}

fn written_paint(default: Paint, value: Option<&Value>) -> Paint {
    let Some((value, channels)) = value.and_then(|value| Some((value, value.color()?))) else { return default };
    Paint { channels, listed: value.numbers().map(|numbers| numbers.len()), ..default }
}

fn uniform_rows(
    ui: &mut Ui,
    uniform: &Uniform,
    defaults: &[f64],
    value: Option<Value>,
    is_linear: bool,
) -> Option<Edit> {
    let (name, count, is_set) = (&uniform.name, defaults.len(), value.is_some());
    let own = value.as_ref().and_then(Value::numbers).filter(|numbers| numbers.len() == count);
    let mut numbers = own.unwrap_or_else(|| defaults.to_vec());
    let is_named_as_color = COLOR_WORDS.iter().any(|word| name.to_lowercase().contains(word));
    let is_color = matches!(&*uniform.type_name, "float3" | "float4" | "half3" | "half4")
        && (value.as_ref().is_some_and(|value| value.text().is_some())
            || is_named_as_color && numbers.iter().all(|number| (0.0..=1.0).contains(number)));
    match uniform.kind {
        _ if is_color => {
            let channels = Value::from(numbers).color().unwrap_or_default();
            let paint = Paint { channels, listed: Some(count), is_linear, has_alpha: count == 4 };
            controls::row(ui, name, is_set, |ui| written_paint(paint, value.as_ref()).show(ui))
        }
        UniformKind::Bool if count == 1 => controls::row(ui, name, is_set, |ui| {
            widgets::switch(ui, numbers[0] != 0.0).then(|| Edit::Set((numbers[0] == 0.0).into()))
        }),
        _ if count > MOST_NUMBERS => controls::row(ui, name, is_set, |ui| {
            widgets::note(ui, &uniform.type_name);
            None
        }),
        kind => {
            let (number, mut edit) = (number_for(kind, defaults), None);
            for (index, part) in numbers.chunks_mut(if count % 3 == 0 && count % 4 != 0 { 3 } else { 4 }).enumerate() {
                let label = if index == 0 { name } else { "" };
                let show = |ui: &mut Ui| controls::numbers(ui, &number, part).then(|| Edit::Set(0.into()));
                edit = edit.or(ui.push_id(index, |ui| controls::row(ui, label, is_set && index == 0, show)).inner);
            }
            edit.map(|edit| if let Edit::Set(_) = edit { Edit::Set(controls::listed(numbers)) } else { edit })
        }
    }
}

/// A slider's track reaches a round number past twice the value that the hook declares.
fn number_for(kind: UniformKind, defaults: &[f64]) -> Number {
    let reach = defaults.iter().map(|number| number.abs() * 2.0).fold(0.0, f64::max);
    let reach = if reach == 0.0 || (0.2..=1.0).contains(&reach) { 1.0 } else { reach };
    let power = 10f64.powf(reach.log10().floor());
    let end = [1.0, 2.0, 5.0].map(|digit| digit * power).into_iter().find(|&end| end >= reach).unwrap_or(10.0 * power);
    let slider = Number::slider(if defaults[0] < 0.0 { -end } else { 0.0 }, end, 0.0);
    let slider = Number { track: slider.track.filter(|_| defaults.len() == 1), ..Number::free(slider.speed) };
    match kind {
        UniformKind::Float => slider,
        UniformKind::Int => Number { track: slider.track, ..Number::whole(i32::MIN.into(), i32::MAX.into()) },
        UniformKind::Uint => Number { track: slider.track, ..Number::whole(0.0, u32::MAX.into()) },
        UniformKind::Bool => Number::whole(0.0, 1.0),
    }
}

fn parents(document: &Document, child: Entry) -> Vec<(String, Edit)> {
    let names =
        document.entries(Kind::Object).filter(|&other| other != child).filter_map(|other| document.get(other, "name"));
    let named = names.filter_map(|name| Some((name.text()?.to_owned(), Edit::Set(name))));
    [("None".to_owned(), Edit::Unset)].into_iter().chain(named).collect()
}

pub fn clip_control(ui: &mut Ui, value: Option<&Value>, clips: &[String]) -> Option<Edit> {
    const REST: &str = "Rest pose";
    let label = |index: usize| {
        clips.get(index).filter(|name| !name.is_empty()).cloned().unwrap_or_else(|| format!("Clip {index}"))
    };
    let current = match value {
        Some(Value::Boolean(false)) => REST.to_owned(),
        Some(Value::Text(name)) => name.clone(),
        _ => label(value.and_then(Value::number).unwrap_or(0.0) as usize),
    };
    controls::choice(ui, &current, || {
        let written = |(index, name): (usize, &String)| {
            if name.is_empty() { (index as u32).into() } else { name.as_str().into() }
        };
        let options = clips.iter().enumerate().map(|clip| (label(clip.0), Edit::Set(written(clip))));
        options.chain([(REST.to_owned(), Edit::Set(false.into()))]).collect()
    })
}
