//! From the events of a host's egui to ours.

use egui::{EventFilter, Modifiers, MouseWheelUnit, PointerButton, Response, Ui};
use glam::Vec2;

use crate::app::{Button, Event, Key};

/// Escape is left to egui, so that there is a way out.
const OWN_KEYS: EventFilter = EventFilter { tab: true, horizontal_arrows: true, vertical_arrows: true, escape: false };

#[derive(Default)]
pub(super) struct Listener {
    has_focus: bool,
    has_pointer: bool,
    modifiers: Modifiers,
    /// Each key that is down, by its place. egui names it by what it types, which Shift may change before it is let go.
    held: Vec<(egui::Key, Key)>,
    heard: Vec<Event>,
}

/// What is the widget's in one of the host's frames.
struct Share<'a> {
    has_pointer: bool,
    has_keys: bool,
    is_grabbed: bool,
    /// In the widget's pixels, and whether that is inside it.
    place_in_widget: &'a dyn Fn(egui::Pos2) -> (Vec2, bool),
}

impl Listener {
    /// `corner` is the widget's, in pixels.
    pub fn hear(&mut self, ui: &Ui, response: &Response, corner: Vec2, is_grabbed: bool) -> std::vec::Drain<'_, Event> {
        if response.is_pointer_button_down_on() || response.clicked() {
            response.request_focus();
        }
        ui.memory_mut(|memory| memory.set_focus_lock_filter(response.id, OWN_KEYS));
        let has_focus = response.has_focus();
        let had_focus = std::mem::replace(&mut self.has_focus, has_focus);
        let has_pointer = response.hovered() || response.is_pointer_button_down_on() || response.drag_stopped();
        let had_pointer = std::mem::replace(&mut self.has_pointer, has_pointer);
        let to_layer = ui.layer_transform_from_global(ui.layer_id()).unwrap_or_default();
        let scale = ui.pixels_per_point();
        let place_in_widget = &|point: egui::Pos2| {
            let point = to_layer * point;
            (Vec2::new(point.x, point.y) * scale - corner, response.rect.contains(point))
        };
        let share = Share { has_pointer, has_keys: has_focus || had_focus, is_grabbed, place_in_widget };

        self.heard.extend((has_focus && !had_focus).then_some(Event::Focused(true)));
        ui.input_mut(|input| {
            input.events.iter().for_each(|event| self.translate(event, &share));
            self.follow_modifiers(if has_pointer || has_focus { input.modifiers } else { Modifiers::NONE });
            if has_pointer {
                // Or a scroll area around the widget would move too.
                input.smooth_scroll_delta = egui::Vec2::ZERO;
            }
        });
        self.heard.extend((had_pointer && !has_pointer).then_some(Event::PointerLeft));
        if had_focus && !has_focus {
            self.heard.push(Event::Focused(false));
            self.modifiers = Modifiers::NONE;
            self.held.clear();
        }
        self.heard.drain(..)
    }

    fn translate(&mut self, event: &egui::Event, share: &Share<'_>) {
        match *event {
            egui::Event::PointerMoved(point) if share.has_pointer && !share.is_grabbed => {
                self.heard.push(Event::PointerMoved((share.place_in_widget)(point).0));
            }
            egui::Event::MouseMoved(step) if share.has_pointer || share.is_grabbed => {
                self.heard.push(Event::MouseMoved(Vec2::new(step.x, step.y)));
            }
            egui::Event::PointerButton { pos, button, pressed, modifiers } => {
                let (place, is_inside) = (share.place_in_widget)(pos);
                if pressed && share.has_pointer && is_inside {
                    self.follow_modifiers(modifiers);
                    self.heard.extend((!share.is_grabbed).then_some(Event::PointerMoved(place)));
                } else if pressed || !share.has_keys && !share.has_pointer {
                    return;
                }
                self.heard.extend(from_button(button).map(|button| Event::of_button(button, pressed)));
            }
            egui::Event::MouseWheel { unit, delta, .. } if share.has_pointer => {
                let per_notch = if unit == MouseWheelUnit::Point { Event::POINTS_PER_NOTCH } else { 1.0 };
                self.heard.push(Event::Scrolled(Vec2::new(delta.x, delta.y) / per_notch));
            }
            egui::Event::Key { key, physical_key, pressed, modifiers, .. } if share.has_keys => {
                self.follow_modifiers(modifiers);
                self.key(key, physical_key.unwrap_or(key), pressed);
            }
            egui::Event::Text(ref text) if share.has_keys => self.heard.push(Event::Text(text.clone())),
            _ => {}
        }
    }

    fn key(&mut self, key: egui::Key, place: egui::Key, is_down: bool) {
        let known = self.held.extract_if(.., |(held, _)| *held == place).next();
        let Some(key) = known.map(|(_, key)| key).or(from_key(key)) else { return };
        self.held.extend(is_down.then_some((place, key)));
        let place = from_key(place).filter(|place| matches!(place, Key::Char(_)));
        self.heard.extend(place.map(|place| Event::of_physical_key(place, is_down)));
        self.heard.push(Event::of_key(key, is_down));
    }

    /// Any event costs a frame, so they are told only when they change.
    fn follow_modifiers(&mut self, held: Modifiers) {
        if std::mem::replace(&mut self.modifiers, held) != held {
            self.heard.extend(Event::of_modifiers([held.shift, held.ctrl, held.alt, held.mac_cmd]));
        }
    }
}

fn from_button(button: PointerButton) -> Option<Button> {
    match button {
        PointerButton::Primary => Some(Button::Left),
        PointerButton::Secondary => Some(Button::Right),
        PointerButton::Middle => Some(Button::Middle),
        PointerButton::Extra1 | PointerButton::Extra2 => None,
    }
}

fn from_key(key: egui::Key) -> Option<Key> {
    Some(match key {
        egui::Key::Space => Key::Space,
        egui::Key::Enter => Key::Enter,
        egui::Key::Escape => Key::Escape,
        egui::Key::Tab => Key::Tab,
        egui::Key::Backspace => Key::Backspace,
        egui::Key::Insert => Key::Insert,
        egui::Key::Delete => Key::Delete,
        egui::Key::Home => Key::Home,
        egui::Key::End => Key::End,
        egui::Key::PageUp => Key::PageUp,
        egui::Key::PageDown => Key::PageDown,
        egui::Key::ArrowLeft => Key::Left,
        egui::Key::ArrowRight => Key::Right,
        egui::Key::ArrowUp => Key::Up,
        egui::Key::ArrowDown => Key::Down,
        egui::Key::Minus => Key::Char('-'),
        egui::Key::Quote => Key::Char('\''),
        _ => match key.symbol_or_name().parse::<char>() {
            Ok(letter) => Key::Char(letter.to_ascii_lowercase()),
            Err(_) => Key::F(key.name().strip_prefix('F')?.parse().ok().filter(|&number| number <= 12)?),
        },
    })
}
