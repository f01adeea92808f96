//! egui's input where there is no window: our own events in its words, and a clipboard.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::app::{Button, Event, Key};

#[derive(Default)]
pub(super) struct Script {
    input: egui::RawInput,
    pointer: egui::Pos2,
    modifiers: egui::Modifiers,
    /// The place of the key whose event comes next.
    physical_key: Option<egui::Key>,
    clipboard: String,
}

#[derive(Debug)]
struct Dropped(PathBuf);

impl Script {
    pub fn hear(&mut self, event: &Event, pixels_per_point: f32) {
        let pos = self.pointer;
        let modifiers = self.modifiers;
        let heard = match *event {
            Event::PointerMoved(place) => {
                self.pointer = egui::Pos2::from(place.to_array()) / pixels_per_point;
                egui::Event::PointerMoved(self.pointer)
            }
            Event::MouseMoved(step) => egui::Event::MouseMoved(step.to_array().into()),
            Event::PointerLeft => egui::Event::PointerGone,
            Event::ButtonDown(button) | Event::ButtonUp(button) => {
                let button = match button {
                    Button::Left => egui::PointerButton::Primary,
                    Button::Right => egui::PointerButton::Secondary,
                    Button::Middle => egui::PointerButton::Middle,
                };
                egui::Event::PointerButton { pos, button, pressed: matches!(event, Event::ButtonDown(_)), modifiers }
            }
            Event::Scrolled(notches) => egui::Event::MouseWheel {
                unit: egui::MouseWheelUnit::Line,
                delta: notches.to_array().into(),
                phase: egui::TouchPhase::Move,
                source: egui::MouseWheelSource::Wheel,
                modifiers,
            },
            Event::PhysicalKeyDown(key) | Event::PhysicalKeyUp(key) => return self.physical_key = to_egui(key),
            Event::KeyDown(key) | Event::KeyUp(key) => {
                let physical_key = self.physical_key.take();
                let heard = self.key(key, physical_key, matches!(event, Event::KeyDown(_)));
                return self.input.events.extend(heard);
            }
            Event::Text(ref text) => egui::Event::Text(text.clone()),
            Event::Focused(is_focused) => {
                self.input.focused = is_focused;
                egui::Event::WindowFocused(is_focused)
            }
            Event::FileDropped(ref path) => return self.input.dropped_files.push(Arc::new(Dropped(path.clone()))),
            Event::Resized(_) | Event::Rescaled(_) | Event::CloseRequested => return,
        };
        self.input.events.push(heard);
    }

    pub fn take(&mut self) -> egui::RawInput {
        self.input.take()
    }

    pub fn forget(&mut self) {
        self.input.events.clear();
        self.input.dropped_files.clear();
    }

    pub fn answer(&mut self, output: egui::PlatformOutput) {
        for command in output.commands {
            if let egui::OutputCommand::CopyText(text) = command {
                self.clipboard = text;
            }
        }
    }

    /// Control is the command key on every system, so that a script means the same everywhere.
    fn key(&mut self, key: Key, physical_key: Option<egui::Key>, pressed: bool) -> Option<egui::Event> {
        let modifiers = &mut self.modifiers;
        let is_command = pressed && modifiers.command;
        match key {
            Key::Shift => modifiers.shift = pressed,
            Key::Alt => modifiers.alt = pressed,
            Key::Control => (modifiers.ctrl, modifiers.command) = (pressed, pressed),
            Key::Char('c') if is_command => return Some(egui::Event::Copy),
            Key::Char('x') if is_command => return Some(egui::Event::Cut),
            Key::Char('v') if is_command => return Some(egui::Event::Paste(self.clipboard.clone())),
            _ => {
                let key = to_egui(key).or(physical_key)?;
                return Some(egui::Event::Key { key, physical_key, pressed, repeat: false, modifiers: *modifiers });
            }
        }
        Some(egui::Event::ModifiersChanged(*modifiers))
    }
}

fn to_egui(key: Key) -> Option<egui::Key> {
    egui::Key::from_name(&match key {
        Key::Char(letter) => letter.to_string(),
        Key::F(number) => format!("F{number}"),
        // egui knows the others by the same names.
        named => format!("{named:?}"),
    })
}

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        crate::files::read(&self.0).map_err(|cause| cause.to_string())
    }
}
