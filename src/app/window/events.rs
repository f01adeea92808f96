//! From winit's events to ours.

use glam::Vec2;
use winit::event::{DeviceEvent, KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::{self, KeyCode, NamedKey, PhysicalKey};
use winit::platform::modifier_supplement::KeyEventExtModifierSupplement;

use crate::app::{Button, Event, Key};

const FUNCTION_KEYS: [NamedKey; 12] = {
    use NamedKey::*;
    [F1, F2, F3, F4, F5, F6, F7, F8, F9, F10, F11, F12]
};

/// The keys that type something, row by row, with what they type on a US keyboard.
const US_LAYOUT: [(&[KeyCode], &str); 4] = {
    use KeyCode::*;
    [
        (
            &[Backquote, Digit1, Digit2, Digit3, Digit4, Digit5, Digit6, Digit7, Digit8, Digit9, Digit0, Minus, Equal],
            "`1234567890-=",
        ),
        (
            &[KeyQ, KeyW, KeyE, KeyR, KeyT, KeyY, KeyU, KeyI, KeyO, KeyP, BracketLeft, BracketRight, Backslash],
            "qwertyuiop[]\\",
        ),
        (&[KeyA, KeyS, KeyD, KeyF, KeyG, KeyH, KeyJ, KeyK, KeyL, Semicolon, Quote], "asdfghjkl;'"),
        (&[KeyZ, KeyX, KeyC, KeyV, KeyB, KeyN, KeyM, Comma, Period, Slash], "zxcvbnm,./"),
    ]
};

impl Event {
    /// What an event of a winit window of your own comes to, for [`Engine::send`](crate::Engine::send). `scale` is that
    /// window's scale factor. Some may be no news, such as a key's repeats; the engine drops those.
    pub fn from_winit(event: &WindowEvent, scale: f32) -> impl Iterator<Item = Self> + use<> {
        let events = match event {
            WindowEvent::ModifiersChanged(modifiers) => {
                let held = modifiers.state();
                Self::of_modifiers([held.shift_key(), held.control_key(), held.alt_key(), held.super_key()]).map(Some)
            }
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } => {
                let is_down = event.state.is_pressed();
                let text = event.text_with_all_modifiers().filter(|text| is_down && !text.contains(char::is_control));
                [
                    physical_key(event.physical_key).map(|key| Self::of_physical_key(key, is_down)),
                    key(event).map(|key| Self::of_key(key, is_down)),
                    text.map(|text| Self::Text(text.into())),
                    None,
                ]
            }
            event => [single(event, scale), None, None, None],
        };
        events.into_iter().flatten()
    }

    /// The same for an event of a device: the mouse's own motion.
    pub fn from_winit_device(event: &DeviceEvent) -> Option<Self> {
        let DeviceEvent::MouseMotion { delta: (x, y) } = *event else { return None };
        Some(Self::MouseMoved(Vec2::new(x as f32, y as f32)))
    }
}

fn single(event: &WindowEvent, scale: f32) -> Option<Event> {
    Some(match *event {
        WindowEvent::Resized(size) if size.width > 0 && size.height > 0 => Event::Resized(size.into()),
        WindowEvent::ScaleFactorChanged { scale_factor, .. } => Event::Rescaled(scale_factor as f32),
        WindowEvent::Focused(is_focused) => Event::Focused(is_focused),
        WindowEvent::CursorMoved { position, .. } => Event::PointerMoved(Vec2::from_array(position.into())),
        WindowEvent::CursorLeft { .. } => Event::PointerLeft,
        WindowEvent::MouseInput { state, button, .. } => {
            let button = match button {
                MouseButton::Left => Button::Left,
                MouseButton::Right => Button::Right,
                MouseButton::Middle => Button::Middle,
                _ => return None,
            };
            Event::of_button(button, state.is_pressed())
        }
        WindowEvent::MouseWheel { delta, .. } => Event::Scrolled(match delta {
            MouseScrollDelta::LineDelta(x, y) => Vec2::new(x, y),
            MouseScrollDelta::PixelDelta(pixels) => Vec2::from_array(pixels.into()) / (scale * Event::POINTS_PER_NOTCH),
        }),
        WindowEvent::DroppedFile(ref path) => Event::FileDropped(path.clone()),
        WindowEvent::CloseRequested => Event::CloseRequested,
        _ => return None,
    })
}

fn physical_key(key: PhysicalKey) -> Option<Key> {
    let mut keys = US_LAYOUT.iter().flat_map(|(codes, typed)| codes.iter().zip(typed.chars()));
    keys.find(|(code, _)| key == **code).map(|(_, typed)| Key::Char(typed))
}

fn key(event: &KeyEvent) -> Option<Key> {
    let named = match event.key_without_modifiers() {
        keyboard::Key::Character(text) => return text.chars().flat_map(char::to_lowercase).next().map(Key::Char),
        keyboard::Key::Named(named) => named,
        _ => return None,
    };
    Some(match named {
        NamedKey::Space => Key::Space,
        NamedKey::Enter => Key::Enter,
        NamedKey::Escape => Key::Escape,
        NamedKey::Tab => Key::Tab,
        NamedKey::Backspace => Key::Backspace,
        NamedKey::Insert => Key::Insert,
        NamedKey::Delete => Key::Delete,
        NamedKey::Home => Key::Home,
        NamedKey::End => Key::End,
        NamedKey::PageUp => Key::PageUp,
        NamedKey::PageDown => Key::PageDown,
        NamedKey::ArrowLeft => Key::Left,
        NamedKey::ArrowRight => Key::Right,
        NamedKey::ArrowUp => Key::Up,
        NamedKey::ArrowDown => Key::Down,
        _ => Key::F(1 + FUNCTION_KEYS.iter().position(|key| *key == named)? as u8),
    })
}

#[cfg(test)]
mod tests {
    use winit::event::{DeviceId, TouchPhase};

    use super::*;

    #[test]
    fn a_touchpad_scrolls_as_far_at_any_scale() {
        for scale in [1.0, 2.0] {
            let delta = MouseScrollDelta::PixelDelta([0.0, 80.0 * scale].into());
            let event = WindowEvent::MouseWheel { device_id: DeviceId::dummy(), delta, phase: TouchPhase::Moved };
            assert_eq!(single(&event, scale), Some(Event::Scrolled(Vec2::new(0.0, 2.0))));
        }
    }
}
