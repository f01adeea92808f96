//! What keys, menus and buttons do.

use std::path::{Path, PathBuf};

use egui::{Key, KeyboardShortcut, Modifiers};
use glam::Vec3;

use super::drawing::{Look, Reply};
use super::gizmo::{Mode, rounded};
use super::ui::{Browser, Dialog, Errand};
use super::{Studio, Tool, export, navigation};
use crate::app::Engine;
use crate::document::{Document, Entry, Kind, TextFile, Value};
use crate::model::Bounds;
use crate::{Backend, Error, Scene};

const NEW_HOOK: &str = "\
// Colours each pixel. f.base is the lit surface.
float4 Shade(Fragment f)
{
    return f.base;
}
";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Command {
    Open,
    Save,
    SaveAs,
    SaveAsTest,
    Screenshot,
    Quit,
    Undo,
    Redo,
    Duplicate,
    Delete,
    Deselect,
    Use(Tool),
    Frame,
    SceneCamera,
    FrontView,
    KeepView,
    NextLook,
    Grid,
    Play,
    Rewind,
    SwitchBackend,
    Code,
    Outline,
    Statistics,
    HideAll,
    Fullscreen,
    Help,
}

const PLAIN: Modifiers = Modifiers::NONE;
const CONTROL: Modifiers = Modifiers::COMMAND;
const BOTH: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);

/// A shortcut also matches with Shift held, so those that need it come first. A command's first is the one shown.
const KEYS: [(Modifiers, Key, Command); 32] = [
    (BOTH, Key::S, Command::SaveAs),
    (BOTH, Key::Z, Command::Redo),
    (CONTROL, Key::O, Command::Open),
    (CONTROL, Key::S, Command::Save),
    (CONTROL, Key::T, Command::SaveAsTest),
    (CONTROL, Key::Q, Command::Quit),
    (CONTROL, Key::Z, Command::Undo),
    (CONTROL, Key::Y, Command::Redo),
    (CONTROL, Key::D, Command::Duplicate),
    (PLAIN, Key::P, Command::Screenshot),
    (PLAIN, Key::Delete, Command::Delete),
    (PLAIN, Key::Backspace, Command::Delete),
    (PLAIN, Key::Escape, Command::Deselect),
    (PLAIN, Key::W, Command::Use(Tool::Gizmo(Mode::Move))),
    (PLAIN, Key::E, Command::Use(Tool::Gizmo(Mode::Rotate))),
    (PLAIN, Key::R, Command::Use(Tool::Gizmo(Mode::Scale))),
    (PLAIN, Key::I, Command::Use(Tool::Inspect)),
    (PLAIN, Key::F, Command::Frame),
    (PLAIN, Key::Num0, Command::SceneCamera),
    (PLAIN, Key::Num1, Command::FrontView),
    (PLAIN, Key::V, Command::NextLook),
    (PLAIN, Key::G, Command::Grid),
    (PLAIN, Key::Space, Command::Play),
    (PLAIN, Key::Home, Command::Rewind),
    (PLAIN, Key::B, Command::SwitchBackend),
    (PLAIN, Key::C, Command::Code),
    (PLAIN, Key::S, Command::Outline),
    (PLAIN, Key::T, Command::Statistics),
    (PLAIN, Key::H, Command::HideAll),
    (PLAIN, Key::F11, Command::Fullscreen),
    (PLAIN, Key::F1, Command::Help),
    (PLAIN, Key::Questionmark, Command::Help),
];

pub const LOOKS: [(Look, &str); 7] = [
    (Look::Shaded, "Shaded"),
    (Look::Wireframe, "Wireframe"),
    (Look::Normals, "Normals"),
    (Look::Uvs, "UVs"),
    (Look::Depth, "Depth"),
    (Look::Overdraw, "Overdraw"),
    (Look::ShadowMaps, "Shadow maps"),
];

impl Command {
    pub fn label(self) -> &'static str {
        match self {
            Self::Open => "Open\u{2026}",
            Self::Save => "Save",
            Self::SaveAs => "Save as\u{2026}",
            Self::SaveAsTest => "Save as test\u{2026}",
            Self::Screenshot => "Screenshot",
            Self::Quit => "Quit",
            Self::Undo => "Undo",
            Self::Redo => "Redo",
            Self::Duplicate => "Duplicate",
            Self::Delete => "Delete",
            Self::Deselect => "Deselect",
            Self::Use(Tool::Gizmo(Mode::Move)) => "Move",
            Self::Use(Tool::Gizmo(Mode::Rotate)) => "Rotate",
            Self::Use(Tool::Gizmo(Mode::Scale)) => "Scale",
            Self::Use(Tool::Inspect) => "Inspect a pixel",
            Self::Frame => "Frame the selection",
            Self::SceneCamera => "Scene's camera",
            Self::FrontView => "Front, in pixels",
            Self::KeepView => "Set the camera to this view",
            Self::NextLook => "Next debug view",
            Self::Grid => "Grid",
            Self::Play => "Play or pause",
            Self::Rewind => "Back to the start",
            Self::SwitchBackend => "Switch the back end",
            Self::Code => "Code",
            Self::Outline => "Scene",
            Self::Statistics => "Statistics",
            Self::HideAll => "Picture only",
            Self::Fullscreen => "Full screen",
            Self::Help => "Help",
        }
    }

    pub fn shortcut(self) -> Option<KeyboardShortcut> {
        let found = KEYS.into_iter().find(|(_, _, command)| *command == self);
        found.map(|(modifiers, key, _)| KeyboardShortcut::new(modifiers, key))
    }

    /// Takes its keys out of the input. While text is typed or the camera flies, plain letters are not commands.
    pub fn pressed(input: &mut egui::InputState, takes_letters: bool) -> Vec<Self> {
        let mut commands = Vec::new();
        input.events.retain(|event| {
            let &egui::Event::Key { key, modifiers, pressed: true, .. } = event else { return true };
            let is_free = takes_letters || modifiers.command || matches!(key, Key::F1 | Key::F11);
            let found =
                KEYS.iter().find(|(needed, own, _)| is_free && *own == key && modifiers.matches_logically(*needed));
            commands.extend(found.map(|(_, _, command)| *command));
            found.is_none()
        });
        commands
    }
}

impl Studio {
    pub(super) fn can(&self, command: Command) -> bool {
        let selection = self.workspace.selection;
        match command {
            Command::Undo => self.workspace.history().can_undo(),
            Command::Redo => self.workspace.history().can_redo(),
            Command::Duplicate => selection.is_some_and(|entry| entry.kind.is_listed()),
            Command::Delete => selection.is_some_and(|entry| entry.kind.is_listed() || entry == Entry::ENVIRONMENT),
            Command::SwitchBackend => cfg!(feature = "gpu"),
            Command::SaveAsTest | Command::Screenshot | Command::KeepView => self.drawn.is_some(),
            _ => true,
        }
    }

    pub(super) fn run(&mut self, command: Command, engine: &mut Engine) {
        if self.can(command) {
            let outcome = self.attempt(command, engine);
            self.settle(outcome);
        }
    }

    fn attempt(&mut self, command: Command, engine: &mut Engine) -> Result<(), Error> {
        let (selection, lens) = (self.workspace.selection, self.drawn.as_ref().map(|drawn| drawn.lens));
        let (panels, view) = (&mut self.panels, &mut self.view);
        match command {
            Command::Open => self.browse(Errand::Open, Path::new("")),
            Command::Save => self.save(None)?,
            Command::SaveAs => self.ask_for_name(None),
            Command::SaveAsTest => {
                let path = export::unused_path(&self.folder().join("tests").join(self.stem()), "toml");
                self.dialog = Some(Dialog::Browse(Browser::new(Errand::SaveAsTest, &path)));
            }
            Command::Screenshot => self.screenshot(),
            Command::Quit => self.leave(Departure::Quit),
            Command::Undo | Command::Redo => {
                let changed = if command == Command::Undo { self.workspace.undo() } else { self.workspace.redo() };
                self.code_pane.follow_undo(changed.filter(|path| path != self.workspace.scene_path()));
            }
            Command::Duplicate => {
                self.workspace.change_and_select(|it| selection.map(|entry| it.duplicate(entry)).transpose())?
            }
            Command::Delete => self
                .workspace
                .change_and_select(|it| selection.map_or(Ok(()), |entry| it.remove(entry)).map(|()| None))?,
            Command::Deselect if panels.are_hidden => panels.are_hidden = false,
            Command::Deselect if self.inspected.is_some() => self.inspected = None,
            Command::Deselect => self.workspace.selection = None,
            Command::Use(tool) => (view.tool, self.inspected) = (tool, None),
            Command::Frame => self.frame_selection(),
            Command::SceneCamera => view.camera = None,
            Command::FrontView => {
                view.camera = lens.map(|lens| navigation::pixel_front(lens.camera.projection, lens.size))
            }
            Command::KeepView => {
                let camera = self.camera().unwrap_or_default();
                self.workspace.change(None, |document| export::write_camera(document, &camera))?;
            }
            Command::NextLook => {
                let index = LOOKS.iter().position(|(look, _)| *look == view.look).unwrap_or(0);
                view.look = LOOKS[(index + 1) % LOOKS.len()].0;
            }
            Command::Grid => view.has_grid ^= true,
            Command::Play => view.is_playing ^= true,
            Command::Rewind => view.time = 0.0,
            Command::SwitchBackend => {
                engine.set_backend(if super::backend_of(engine) == Backend::Gpu {
                    Backend::Software
                } else {
                    Backend::Gpu
                })?;
            }
            Command::Code => panels.code ^= true,
            Command::Outline => panels.outline ^= true,
            Command::Statistics => panels.statistics ^= true,
            Command::HideAll => panels.are_hidden ^= true,
            Command::Fullscreen => engine.set_fullscreen(!engine.config().fullscreen),
            Command::Help => self.dialog = Some(Dialog::Help),
        }
        Ok(())
    }

    /// Asks first, if there is unsaved work.
    pub(super) fn leave(&mut self, departure: Departure) {
        match self.workspace.has_unsaved() {
            true => self.dialog = Some(Dialog::Unsaved(departure)),
            false => self.depart(departure),
        }
    }

    pub(super) fn depart(&mut self, departure: Departure) {
        let revision = self.workspace.revision();
        match departure {
            Departure::Quit => self.is_quitting = true,
            Departure::Open(path) => {
                self.say(format!("Opening {}\u{2026}", super::file_name(&path)));
                self.drawing.meanwhile(move || Ok(Reply::Opened(Box::new(Document::open(path)?), revision)));
            }
            Departure::Switch(document) => self.drawing.meanwhile(move || Ok(Reply::Opened(document, revision))),
        }
    }

    /// Goes on to `then` only once all is saved.
    pub(super) fn save(&mut self, then: Option<Departure>) -> Result<(), Error> {
        let names = Vec::from_iter(self.workspace.unsaved().map(|file| super::file_name(file.path())));
        self.workspace.save()?;
        match then {
            _ if self.workspace.needs_a_name() => self.ask_for_name(then),
            Some(departure) => self.depart(departure),
            None if names.is_empty() => self.say("There is nothing to save"),
            None => self.say(format!("Saved {}", names.join(", "))),
        }
        Ok(())
    }

    /// Does what a file was chosen for.
    pub(super) fn finish(&mut self, errand: Errand, path: &Path) -> Result<(), Error> {
        let name = Value::from(self.workspace.document().name_for(path));
        match errand {
            Errand::Open => self.leave(Departure::Open(path.to_owned())),
            Errand::SaveAs(then) => {
                self.workspace.save_as(path)?;
                self.say(format!("Saved {}", super::file_name(path)));
                then.into_iter().for_each(|departure| self.depart(departure));
            }
            Errand::SaveAsTest => self.save_as_test(path)?,
            Errand::Set(entry, key, _) => self.edit(entry, &key, Some(name))?,
            Errand::Add(kind, key, _) => {
                self.add(kind, &path.file_stem().unwrap_or_default().to_string_lossy(), vec![(key, name)])?
            }
        }
        Ok(())
    }

    /// While the scene's panel is open, a file joins the scene if it can. Otherwise it is opened.
    pub(super) fn take_dropped(&mut self, path: &Path) -> Result<(), Error> {
        let is_among = |extensions| self.panels.outline && super::has_extension(path, extensions);
        let errand = match self.workspace.selection.filter(|entry| entry.kind == Kind::Object) {
            _ if is_among(super::MODELS) => Errand::Add(Kind::Object, "model", super::MODELS),
            Some(object) if is_among(super::HOOKS) => Errand::Set(object, "shader".into(), super::HOOKS),
            Some(object) if is_among(super::IMAGES) => Errand::Set(object, "texture".into(), super::IMAGES),
            None if is_among(super::IMAGES) => Errand::Add(Kind::Sprite, "image", super::IMAGES),
            _ => Errand::Open,
        };
        self.finish(errand, path)
    }

    /// Sets or unsets a key as part of a gesture, along with any key that makes no sense without it.
    pub(super) fn edit(&mut self, entry: Entry, key: &str, value: Option<Value>) -> Result<(), Error> {
        self.workspace.change(Some(&format!("{entry} {key}")), |document| {
            match key {
                "shader" => document.unset(entry, "uniforms")?,
                "model" => document.unset(entry, "animation")?,
                "repeat.count" | "repeat.step" if value.is_none() => return document.unset(entry, "repeat"),
                "repeat.count" | "repeat.step" if document.get(entry, "repeat").is_none() => {
                    let repeat = ["count", "step"].map(|key| (key.to_owned(), [1, 1, 1].into()));
                    document.set(entry, "repeat", Value::Table(repeat.into()))?;
                }
                _ => {}
            }
            export::put(document, entry, key, value)
        })
    }

    /// Adds a table and selects it. What has a place appears where the camera looks.
    pub(super) fn add(&mut self, kind: Kind, name: &str, mut keys: Vec<(&str, Value)>) -> Result<(), Error> {
        let target = self.camera().map_or(Vec3::ZERO, |camera| camera.target).as_dvec3().map(|it| rounded(it, 1));
        if kind == Kind::Object {
            keys.insert(0, ("name", self.workspace.document().unused_name(name).into()));
            keys.push(("position", target.into()));
        } else if matches!(name, "point" | "spot") && kind == Kind::Light {
            keys.push(("position", target.with_y(rounded(target.y + 2.0, 1)).into()));
        }
        self.workspace.change_and_select(|document| document.add(kind, keys).map(Some))
    }

    /// Writes a hook that changes nothing yet, gives it to an object, and shows its code.
    pub(super) fn add_hook(&mut self, object: Entry) -> Result<(), Error> {
        let path = export::unused_path(&self.folder().join("hook"), "hlsl");
        TextFile::new(&path, NEW_HOOK).save()?;
        self.finish(Errand::Set(object, "shader".into(), super::HOOKS), &path)?;
        self.show_code(path, None);
        Ok(())
    }

    /// Opens the file browser in the scene's folder, with a name filled in.
    pub(super) fn browse(&mut self, errand: Errand, name: &Path) {
        self.dialog = Some(Dialog::Browse(Browser::new(errand, &self.folder().join(name))));
    }

    fn ask_for_name(&mut self, then: Option<Departure>) {
        let own = self.workspace.scene_path();
        let path = if own.exists() { export::unused_path(&own.with_extension(""), "toml") } else { own.to_owned() };
        self.dialog = Some(Dialog::Browse(Browser::new(Errand::SaveAs(then), &path)));
    }

    fn save_as_test(&mut self, path: &Path) -> Result<(), Error> {
        let Some(drawn) = &self.drawn else { return Ok(()) };
        let refusal = |cause: String| Err(Error::Unusable { path: path.to_owned(), cause });
        if let Some(problem) = self.status.error() {
            return refusal(format!("the scene has an error: {}", problem.message));
        }
        let is_shared = |file: &&TextFile| !file.is_new() && file.path() != self.workspace.scene_path();
        if let Some(code) = self.workspace.unsaved().find(is_shared) {
            return refusal(format!("save {} first, since the test will read it", super::file_name(code.path())));
        }
        let code = self.workspace.files().filter(|file| file.path() != self.workspace.scene_path());
        let view = (drawn.lens.camera, drawn.shot.time, drawn.lens.size);
        export::write_test(self.workspace.document().clone(), code, path, view)?;
        let path = path.to_owned();
        self.drawing.meanwhile(move || export::store_picture(&path).map(|()| Reply::Wrote(path)));
        Ok(())
    }

    fn screenshot(&self) {
        let Some(picture) = self.drawn.as_ref().map(|drawn| drawn.picture.clone()) else { return };
        let path = export::unused_path(&self.folder().join(self.stem()), "png");
        self.drawing.meanwhile(move || picture.save(&path).map(|()| Reply::Wrote(path)));
    }

    fn frame_selection(&mut self) {
        let Some((drawn, scene)) = self.drawn.as_ref().zip(self.status.scene()) else { return };
        let of_object = |entry: Entry| Some(Scene::survey(scene, entry.index, drawn.shot.time)?.bounds);
        let of_light =
            |entry| Some(Bounds::around([self.workspace.document().get(entry, "position")?.vector()?.as_vec3()]));
        let bounds = match self.workspace.selection {
            Some(entry) if entry.kind == Kind::Object => of_object(entry),
            Some(entry) if entry.kind == Kind::Light => of_light(entry),
            _ => None,
        };
        let bounds = bounds.unwrap_or_else(|| scene.bounds(drawn.shot.time));
        self.view.camera = Some(navigation::framing(drawn.lens.camera, bounds, drawn.lens.size));
    }

    fn folder(&self) -> &Path {
        self.workspace.scene_path().parent().unwrap_or(Path::new(""))
    }

    fn stem(&self) -> &Path {
        Path::new(self.workspace.scene_path().file_stem().unwrap_or_default())
    }
}

/// What would lose unsaved work.
#[derive(Clone, Debug)]
pub enum Departure {
    Quit,
    Open(PathBuf),
    /// To a document that has been opened already.
    Switch(Box<Document>),
}
