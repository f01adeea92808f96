//! The tree of all that the scene holds.

use std::collections::HashMap;

use egui::{Align, Frame, Layout, Margin, ScrollArea, Ui};

use super::icons::{self, Icon};
use super::widgets::{self, Flat};
use super::{FileRequest, fields, theme};
use crate::app::{Engine, Primitive};
use crate::document::{Document, Entry, Kind, Value};
use crate::model::LightKind;
use crate::studio::command::Command;
use crate::studio::{HOOKS, IMAGES, MODELS, Studio, file_name};

const ROW_HEIGHT: f32 = theme::ROW + 2.0;

#[derive(Default)]
pub struct Outline {
    /// With the revision that they are for.
    rows: Option<(u64, Vec<Row>)>,
    /// The selection that has been scrolled to.
    followed: Option<Entry>,
}

struct Row {
    entry: Entry,
    depth: usize,
    name: String,
    hint: String,
}

impl Studio {
    pub(super) fn show_outline(&mut self, ui: &mut Ui, engine: &mut Engine) {
        let height = ui.available_height();
        Frame::new().inner_margin(Margin { left: 12, right: 6, top: 6, bottom: 0 }).show(ui, |ui| {
            ui.horizontal(|ui| {
                widgets::heading(ui, "Scene");
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| self.outline_buttons(ui, engine));
            });
        });
        let revision = self.workspace.revision();
        let known = self.outline.rows.take().filter(|(known, _)| *known == revision);
        let (_, rows) = self.outline.rows.insert(known.unwrap_or_else(|| (revision, rows(self.workspace.document()))));
        let selection = &mut self.workspace.selection;
        let most = ((height * 0.36 / ROW_HEIGHT).floor().max(2.0) + 0.5) * ROW_HEIGHT;
        let is_news = std::mem::replace(&mut self.outline.followed, *selection) != *selection;
        let news = rows.iter().position(|row| is_news && Some(row.entry) == *selection);
        let mut is_framed = false;
        let followed = &mut self.outline.followed;
        Frame::new().inner_margin(Margin { left: 6, right: 6, top: 0, bottom: 4 }).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            let mut area = ScrollArea::vertical().id_salt("outline").max_height(most).min_scrolled_height(most);
            if let Some(index) = news {
                area = area.vertical_scroll_offset(((index as f32 + 0.5) * ROW_HEIGHT - most / 2.0).max(0.0));
            }
            area.show_rows(ui, ROW_HEIGHT, rows.len(), |ui, shown| {
                for Row { entry, depth, name, hint } in &rows[shown] {
                    let is_on = *selection == Some(*entry);
                    let indent = (*depth).min(8) as f32 * 14.0;
                    let response = ui.add(Flat { is_on, indent, hint, ..Flat::row(Some(icon(entry.kind)), name) });
                    if response.clicked() {
                        *selection = Some(*entry);
                        *followed = Some(*entry);
                        is_framed = response.double_clicked();
                    }
                }
            });
        });
        if is_framed {
            self.run(Command::Frame, engine);
        }
    }

    fn outline_buttons(&mut self, ui: &mut Ui, engine: &mut Engine) {
        ui.spacing_mut().item_spacing.x = 0.0;
        let add = ui.add(Flat { text: "Add", ..Flat::icon(icons::PLUS) });
        widgets::menu(&add, 170.0, |ui| self.add_menu(ui));
        self.command_button(ui, engine, Command::Delete, Flat::icon(icons::TRASH));
        self.command_button(ui, engine, Command::Duplicate, Flat::icon(icons::COPY));
    }

    fn add_menu(&mut self, ui: &mut Ui) {
        let is_clicked =
            |ui: &mut Ui, kind, text: &str| ui.add(Flat::row(Some(icon(kind)), &fields::sentence(text))).clicked();
        let mut added = None;
        for (name, _) in Primitive::NAMES {
            if is_clicked(ui, Kind::Object, name) {
                added = Some((Kind::Object, name, vec![("primitive", Value::from(name))]));
            }
        }
        ui.separator();
        for (name, _) in LightKind::NAMES {
            if is_clicked(ui, Kind::Light, &format!("{name} light")) {
                let intensity = if name == "ambient" { 0.3 } else { 1.0 };
                added = Some((Kind::Light, name, vec![("kind", name.into()), ("intensity", intensity.into())]));
            }
        }
        if self.workspace.document().entries(Kind::Environment).len() == 0
            && is_clicked(ui, Kind::Environment, "environment")
        {
            added = Some((Kind::Environment, "", Vec::new()));
        }
        ui.separator();
        let files = [
            ("model\u{2026}", Kind::Object, "model", MODELS),
            ("sprite\u{2026}", Kind::Sprite, "image", IMAGES),
            ("post effect\u{2026}", Kind::Post, "shader", HOOKS),
            ("buffer\u{2026}", Kind::Buffer, "shader", HOOKS),
        ];
        for (text, kind, key, extensions) in files {
            if is_clicked(ui, kind, text) {
                self.browse(FileRequest::Add(kind, key, extensions), "".as_ref());
            }
        }
        if is_clicked(ui, Kind::Text, "text") {
            added = Some((
                Kind::Text,
                "",
                vec![("text", "Text".into()), ("position", [24, 24].into()), ("height", 24.into())],
            ));
        }
        let outcome = added.map_or(Ok(()), |(kind, name, keys)| self.add(kind, name, keys));
        self.report(outcome);
    }
}

pub fn icon(kind: Kind) -> Icon {
    match kind {
        Kind::Render | Kind::Test => icons::SLIDERS,
        Kind::Camera => icons::CAMERA,
        Kind::Environment => icons::GLOBE,
        Kind::Light => icons::LIGHT,
        Kind::Object => icons::CUBE,
        Kind::Sprite => icons::IMAGE,
        Kind::Text => icons::TYPE,
        Kind::Post | Kind::Buffer => icons::SPARK,
    }
}

pub fn name(document: &Document, entry: Entry) -> String {
    let text = |key| Some(document.get(entry, key)?.text()?.lines().next()?.to_owned());
    let file = |key| document.path_of(entry, key).map(|path| file_name(&path));
    let own = match entry.kind {
        Kind::Object => {
            text("name").or_else(|| file("model")).or_else(|| text("primitive")).or(Some("cube".to_owned()))
        }
        Kind::Light => Some(fields::sentence(&format!("{} light", fields::light_kind(document, entry)))),
        Kind::Sprite => file("image"),
        Kind::Text => text("text"),
        Kind::Post => file("shader"),
        Kind::Buffer => text("name"),
        _ => None,
    };
    own.unwrap_or_else(|| fields::sentence(entry.kind.name()))
}

fn rows(document: &Document) -> Vec<Row> {
    let flat = |kinds: &'static [Kind]| kinds.iter().flat_map(|&kind| document.entries(kind)).map(|entry| (entry, 0));
    let entries = [(Entry::RENDER, 0), (Entry::CAMERA, 0)].into_iter().chain(flat(&[Kind::Environment, Kind::Light]));
    let entries =
        entries.chain(family_tree(document)).chain(flat(&[Kind::Sprite, Kind::Text, Kind::Post, Kind::Buffer]));
    let entries = entries.chain([(Entry::TEST, 0)]);
    let hint = |entry: Entry| {
        document.path_of(entry, "shader").filter(|_| entry.kind == Kind::Object).map(|path| file_name(&path))
    };
    let row = |(entry, depth)| Row { entry, depth, name: name(document, entry), hint: hint(entry).unwrap_or_default() };
    entries.map(row).collect()
}

/// Each object with its depth, after its parent. Those in a cycle, which is an error, come last.
fn family_tree(document: &Document) -> Vec<(Entry, usize)> {
    let text = |object, key| Some(document.get(object, key)?.text()?.to_owned());
    let mut children: HashMap<Option<String>, Vec<Entry>> = HashMap::new();
    document.entries(Kind::Object).for_each(|object| children.entry(text(object, "parent")).or_default().push(object));
    let mut take =
        |parent, depth| Vec::from_iter(children.remove(&parent).into_iter().flatten().rev().map(|it| (it, depth)));
    let mut waiting = take(None, 0);
    let mut tree = Vec::new();
    while let Some((object, depth)) = waiting.pop() {
        tree.push((object, depth));
        waiting.extend(text(object, "name").map(|name| take(Some(name), depth + 1)).unwrap_or_default());
    }
    let mut lost = Vec::from_iter(children.into_values().flatten().map(|object| (object, 0)));
    lost.sort_by_key(|(object, _)| object.index);
    [tree, lost].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn children_follow_their_parents_and_no_object_is_left_out() {
        let text = "object = [{ name = 'hand', parent = 'arm' }, { parent = 'nobody' }, { name = 'arm' }, { parent = 'hand' }, {}]";
        let tree = family_tree(&Document::from_text("s.toml", text));
        let tree = Vec::from_iter(tree.into_iter().map(|(object, depth)| (object.index, depth)));
        assert_eq!(tree, [(2, 0), (0, 1), (3, 2), (4, 0), (1, 0)]);
    }
}
