//! What keys, menus and buttons do.

use std::path::Path;

use egui::{Key, KeyboardShortcut, Modifiers};

use super::drawing::Look;
use super::file_actions::CloseAction;
use super::gizmo::Mode;
use super::ui::{Dialog, FileRequest, Search};
use super::{Studio, Tool, export, navigation};
use crate::app::Engine;
use crate::document::{Entry, Kind};
use crate::model::Bounds;
use crate::{Backend, Error};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Command {
    New,
    Open,
    Save,
    SaveAs,
    SaveAsTest,
    Screenshot,
    Export,
    Quit,
    Undo,
    Redo,
    Search(Search),
    FindAgain { is_backward: bool },
    SwitchKeyboard,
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
    Ground,
    Thumbnails,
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

pub const PLAIN: Modifiers = Modifiers::NONE;
pub const CONTROL: Modifiers = Modifiers::COMMAND;
pub const BOTH: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);

/// A shortcut also matches with Shift held, so those that need it come first. A command's first is the one shown.
const KEYS: [(Modifiers, Key, Command); 42] = [
    (BOTH, Key::S, Command::SaveAs),
    (BOTH, Key::Z, Command::Redo),
    (Modifiers::SHIFT, Key::G, Command::Ground),
    (Modifiers::SHIFT, Key::F3, Command::FindAgain { is_backward: true }),
    (PLAIN, Key::F3, Command::FindAgain { is_backward: false }),
    // Cmd+H hides a program.
    match cfg!(target_os = "macos") {
        true => (CONTROL.plus(Modifiers::ALT), Key::F, Command::Search(Search::Replace)),
        false => (CONTROL, Key::H, Command::Search(Search::Replace)),
    },
    (CONTROL, Key::F, Command::Search(Search::Find)),
    (CONTROL, Key::G, Command::Search(Search::Line)),
    (PLAIN, Key::F6, Command::SwitchKeyboard),
    (CONTROL, Key::N, Command::New),
    (CONTROL, Key::E, Command::Export),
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
    (PLAIN, Key::U, Command::Thumbnails),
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
            Self::New => "New\u{2026}",
            Self::Export => "Export\u{2026}",
            Self::Search(Search::Find) => "Find",
            Self::Search(Search::Replace) => "Replace",
            Self::Search(Search::Line) => "Go to a line",
            Self::FindAgain { is_backward: false } => "Next match",
            Self::FindAgain { is_backward: true } => "Previous match",
            Self::SwitchKeyboard => "Keys to the code, or back",
            Self::Thumbnails => "Buffers' thumbnails",
            Self::Ground => "Ground that shows shadows",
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

    /// Whether it is one that a text editor has too.
    fn works_while_typing(self) -> bool {
        use Command::*;
        let is_for_files = matches!(self, New | Open | Save | SaveAs | Export | Quit);
        is_for_files || matches!(self, Undo | Redo | Search(_) | FindAgain { .. } | SwitchKeyboard | Fullscreen | Help)
    }

    /// Takes its keys out of the input. While text is typed or the camera flies, no key changes the scene or the view.
    pub fn pressed(input: &mut egui::InputState, takes_letters: bool) -> Vec<Self> {
        let mut commands = Vec::new();
        input.events.retain(|event| {
            let &egui::Event::Key { key, modifiers, pressed: true, .. } = event else { return true };
            let is_free = |command: &Self| takes_letters || command.works_while_typing() && key != Key::Questionmark;
            let found = KEYS.iter().find(|(needed, own, _)| *own == key && modifiers.matches_logically(*needed));
            // Some layouts type letters with Ctrl+Alt.
            let found = found.filter(|(needed, ..)| needed.alt || !modifiers.alt);
            let command = found.map(|(.., command)| *command).filter(is_free);
            commands.extend(command);
            command.is_none()
        });
        commands
    }
}

/// egui's fields delete text on these keys of Emacs, which mean other things wherever Ctrl is the command key.
pub fn drop_emacs_keys(input: &mut egui::InputState) {
    input.events.retain(|event| match event {
        egui::Event::Key { key: Key::H | Key::K | Key::U | Key::W, modifiers, .. } => {
            !modifiers.ctrl || !modifiers.command || modifiers.shift
        }
        _ => true,
    });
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
            Command::Export => self.drawn.is_some() && self.recording.is_none(),
            Command::SaveAsTest | Command::Screenshot | Command::KeepView => self.drawn.is_some(),
            _ => true,
        }
    }

    pub(super) fn run(&mut self, command: Command, engine: &mut Engine) {
        if self.can(command) {
            let outcome = self.attempt(command, engine);
            self.report(outcome);
        }
    }

    fn attempt(&mut self, command: Command, engine: &mut Engine) -> Result<(), Error> {
        let selection = self.workspace.selection;
        let lens = self.drawn.as_ref().map(|drawn| drawn.lens);
        let panels = &mut self.panels;
        let view = &mut self.view;
        match command {
            Command::New => self.dialog = Some(Dialog::New(0)),
            Command::Export => self.ask_for_export(),
            Command::Search(search) => self.search_code(search),
            Command::FindAgain { is_backward } => self.code_pane.find_again(is_backward),
            Command::SwitchKeyboard if self.code_pane.has_keyboard => {
                self.code_pane.has_keyboard = false;
                engine.ui_context().memory_mut(egui::Memory::stop_text_input);
            }
            Command::SwitchKeyboard => self.focus_code(),
            Command::Ground => {
                let value = (!self.has_ground()).then(|| true.into());
                self.edit_as_looking(Entry::RENDER, "ground", value)?;
            }
            Command::Open => self.browse(FileRequest::Open, Path::new("")),
            Command::Save => self.save(None)?,
            Command::SaveAs => self.ask_for_name(None),
            Command::SaveAsTest => self.ask_for_test_name(),
            Command::Screenshot => self.screenshot(),
            Command::Quit => self.ask_to_close(CloseAction::Quit),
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
            Command::Thumbnails => view.has_thumbnails ^= true,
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

    pub(super) fn has_ground(&self) -> bool {
        self.document().get(Entry::RENDER, "ground") == Some(true.into())
    }

    fn frame_selection(&mut self) {
        let Some((drawn, scene)) = self.drawn.as_ref().zip(self.status.scene()) else { return };
        let of_object = |entry: Entry| Some(scene.survey(entry.index, drawn.shot.time)?.bounds);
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
}
