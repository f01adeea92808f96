//! What happens to a window, in words that need no window.

use std::path::PathBuf;

use glam::Vec2;

/// Something that the user or the system did.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// The window has this width and height now, in pixels.
    Resized([u32; 2]),
    /// A point is this many pixels now.
    Rescaled(f32),
    /// The window has gained the keyboard, or lost it. Losing it lets go of every key and button.
    Focused(bool),
    /// The pointer is here now.
    PointerMoved(Vec2),
    /// The mouse itself moved this far, in its own units and with y running down. No edge of the screen stops it.
    MouseMoved(Vec2),
    /// The pointer has left the window.
    PointerLeft,
    /// A button was pressed, where the pointer last moved to.
    ButtonDown(Button),
    /// A button was let go.
    ButtonUp(Button),
    /// A wheel or a touchpad moved by this many notches; y is positive away from the user.
    Scrolled(Vec2),
    /// A key was pressed. It is not repeated while the key is held.
    KeyDown(Key),
    /// A key was let go.
    KeyUp(Key),
    /// The key was pressed that a US keyboard has this [`Key::Char`] on, whatever the user's layout makes of it. It
    /// comes before that key's `KeyDown`.
    PhysicalKeyDown(Key),
    /// Such a key was let go.
    PhysicalKeyUp(Key),
    /// Text was typed.
    Text(String),
    /// A file was dropped on the window. Under Wayland none can be.
    FileDropped(PathBuf),
    /// The user wants the window closed. The run ends, unless the app calls
    /// [`Engine::keep_open`](super::Engine::keep_open). On macOS, Quit ends it whatever the app does.
    CloseRequested,
}

#[cfg(any(feature = "run", feature = "ui"))]
impl Event {
    /// How much scrolling on a touchpad counts as one notch of a wheel.
    pub(super) const POINTS_PER_NOTCH: f32 = 40.0;

    pub(super) fn of_button(button: Button, is_down: bool) -> Self {
        if is_down { Self::ButtonDown(button) } else { Self::ButtonUp(button) }
    }

    pub(super) fn of_key(key: Key, is_down: bool) -> Self {
        if is_down { Self::KeyDown(key) } else { Self::KeyUp(key) }
    }

    pub(super) fn of_physical_key(key: Key, is_down: bool) -> Self {
        if is_down { Self::PhysicalKeyDown(key) } else { Self::PhysicalKeyUp(key) }
    }

    /// From whether Shift, Control, Alt and Super are down.
    pub(super) fn of_modifiers(are_down: [bool; 4]) -> [Self; 4] {
        let keys = [Key::Shift, Key::Control, Key::Alt, Key::Super];
        std::array::from_fn(|index| Self::of_key(keys[index], are_down[index]))
    }
}

/// A button of the mouse.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Button {
    /// The main one.
    Left,
    /// The one for menus.
    Right,
    /// The wheel.
    Middle,
}

/// A key, by what the user's layout prints on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Key {
    /// The key that types this with no modifier held, so a letter is in lower case.
    Char(char),
    /// A function key, from 1 to 12.
    F(u8),
    Space,
    Enter,
    Escape,
    Tab,
    Backspace,
    Insert,
    Delete,
    Home,
    End,
    PageUp,
    PageDown,
    Left,
    Right,
    Up,
    Down,
    Shift,
    Control,
    Alt,
    /// The Windows or Command key.
    Super,
}
