//! Chooses a file. It is our own, so that it works where there is no desktop to provide one.

use std::path::{Path, PathBuf};

use egui::text::{CCursor, CCursorRange};
use egui::{Frame, Key, RichText, ScrollArea, TextEdit, Ui, Vec2};

use super::widgets::{self, Flat};
use super::{dialogs, footage, icons, theme};
use crate::document::{Entry, Kind};
use crate::studio::file_actions::CloseAction;
use crate::studio::recording::Footage;
use crate::studio::{Extensions, HOOKS, MODELS, PICTURES, file_name, has_extension};

/// What a file is wanted for.
#[derive(Clone)]
pub enum FileRequest {
    Open,
    /// With what to do once it is saved.
    SaveAs(Option<CloseAction>),
    SaveAsTest,
    Export(Footage),
    Set(Entry, String, Extensions),
    Add(Kind, &'static str, Extensions),
}

pub struct Browser {
    pub request: FileRequest,
    pub error: Option<String>,
    folder: PathBuf,
    /// Whether each is a file, and its name; folders come first.
    listing: Vec<(bool, String)>,
    /// A name in the folder, or any path from there.
    typed: String,
    /// Whether its field has yet to take the keyboard.
    pub is_fresh: bool,
}

impl Browser {
    /// In the nearest folder of the path that exists, with the rest of it typed in.
    pub fn new(request: FileRequest, path: &Path) -> Self {
        let path = std::path::absolute(Path::new(".").join(path)).unwrap_or_default();
        let folder = path.ancestors().find(|folder| folder.is_dir()).unwrap_or(&path);
        let typed = path.strip_prefix(folder).unwrap_or(&path).display().to_string();
        let mut browser =
            Self { request, error: None, folder: PathBuf::new(), listing: Vec::new(), typed, is_fresh: true };
        browser.enter(folder);
        browser
    }

    /// Once it is answered, gives the file, or `None` if the user has cancelled.
    pub fn show(&mut self, ui: &mut Ui, room: Vec2) -> Option<Option<PathBuf>> {
        let (title, verb) = match self.request {
            FileRequest::Open => ("Open a scene, a model or a hook", "Open"),
            FileRequest::SaveAs(_) => ("Save the scene", "Save"),
            FileRequest::SaveAsTest => ("Save this view as a test", "Save"),
            FileRequest::Export(_) => ("Export a picture or an animation", "Export"),
            FileRequest::Set(..) | FileRequest::Add(..) => ("Choose a file", "Choose"),
        };
        ui.set_width(room.x.clamp(100.0, 440.0));
        let name_id = ui.scope_id().with("name");
        ui.heading(title);
        widgets::note(ui, &self.folder.display().to_string());
        ui.add_space(4.0);
        let controls = if let FileRequest::Export(_) = self.request { 130.0 } else { 0.0 };
        let clicked = self.show_listing(ui, (room.y - 170.0 - controls).clamp(30.0, 260.0 - controls));
        ui.add_space(4.0);
        // Enter in one of the controls only ends the typing there.
        let is_in_control = ui.memory(|memory| memory.focused()).is_some_and(|id| id != name_id);
        if let FileRequest::Export(footage) = &mut self.request {
            footage::show_controls(ui, footage, &mut self.typed);
            ui.add_space(4.0);
        }

        let mut layouter = super::fonts::lay_out_field;
        let field = TextEdit::singleline(&mut self.typed).hint_text("Name or path").desired_width(f32::INFINITY);
        let field = field.id(name_id).layouter(&mut layouter);
        let mut field = field.margin(Vec2::new(8.0, 5.0)).return_key(None).show(ui);
        if !ui.is_sizing_pass() && std::mem::take(&mut self.is_fresh) || ui.memory(|memory| memory.focused().is_none())
        {
            field.response.request_focus();
            let all = CCursorRange::two(CCursor::new(0), CCursor::new(self.typed.chars().count()));
            field.state.cursor.set_char_range(Some(all));
            field.state.store(ui, field.response.id);
        }
        self.error.as_ref().inspect(|error| _ = ui.label(RichText::new(*error).font(theme::small()).color(theme::RED)));
        ui.add_space(8.0);
        let [accept, cancel] = dialogs::buttons(ui, [verb, "Cancel"]);

        let is_entered =
            (accept || !is_in_control && ui.input(|input| input.key_pressed(Key::Enter))) && !self.typed.is_empty();
        match clicked.or_else(|| is_entered.then(|| self.folder.join(std::mem::take(&mut self.typed)))) {
            _ if cancel => Some(None),
            Some(path) if path.is_dir() => {
                self.enter(&path);
                None
            }
            Some(path) => self.accept(path).map(Some),
            None => None,
        }
    }

    fn show_listing(&mut self, ui: &mut Ui, height: f32) -> Option<PathBuf> {
        let mut clicked = None;
        Frame::new().fill(theme::WELL).corner_radius(6).inner_margin(4).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            let area = ScrollArea::vertical()
                .id_salt(&self.folder)
                .auto_shrink(false)
                .max_height(height)
                .min_scrolled_height(height);
            area.show_rows(ui, theme::ROW + 2.0, self.listing.len(), |ui, rows| {
                for (is_file, name) in &self.listing[rows] {
                    if ui.add(Flat::row(Some(if *is_file { icons::FILE } else { icons::FOLDER }), name)).clicked() {
                        clicked = Some(self.folder.join(name));
                    }
                }
            });
        });
        clicked
    }

    fn accept(&mut self, path: PathBuf) -> Option<PathBuf> {
        self.typed = path.strip_prefix(&self.folder).unwrap_or(&path).display().to_string();
        match self.request {
            FileRequest::SaveAs(_) | FileRequest::SaveAsTest if !has_extension(&path, &["toml"]) => {
                Some(path.with_added_extension("toml"))
            }
            FileRequest::Export(_) if !has_extension(&path, PICTURES) => {
                self.error = Some("The name must end in .png, .gif or .apng.".to_owned());
                None
            }
            FileRequest::SaveAs(_) | FileRequest::SaveAsTest | FileRequest::Export(_) => Some(path),
            _ if path.is_file() => Some(path),
            _ => {
                self.error = Some(format!("There is no {} here.", self.typed));
                None
            }
        }
    }

    fn enter(&mut self, folder: &Path) {
        let is_wanted = |path: &Path| match self.request {
            FileRequest::Open => {
                [&["toml", "twl", "json"], MODELS, HOOKS].iter().any(|extensions| has_extension(path, extensions))
            }
            FileRequest::SaveAs(_) | FileRequest::SaveAsTest => has_extension(path, &["toml"]),
            FileRequest::Export(_) => has_extension(path, PICTURES),
            FileRequest::Set(.., extensions) | FileRequest::Add(.., extensions) => has_extension(path, extensions),
        };
        match crate::files::canonical(folder).and_then(|folder| Ok((folder.read_dir()?, folder))) {
            Ok((entries, folder)) => {
                let paths = entries.flatten().map(|entry| entry.path()).filter(|path| path.is_dir() || is_wanted(path));
                let mut listing = Vec::from_iter(paths.map(|path| (!path.is_dir(), file_name(&path))));
                listing.retain(|(_, name)| !name.starts_with('.'));
                listing.extend(folder.parent().map(|_| (false, "..".to_owned())));
                listing.sort_by_cached_key(|(is_file, name)| (*is_file, name.to_lowercase()));
                self.folder = folder;
                self.listing = listing;
                self.error = None;
            }
            Err(cause) => self.error = Some(format!("Cannot read {}: {cause}", folder.display())),
        }
    }
}
