//! The state that events add up to.

use glam::{Vec2, Vec4};

use super::{Button, Event, Key, Rect};

/// The keyboard and the mouse. Clicks and keys that the egui interface takes are left out.
#[derive(Clone, Debug, Default)]
pub struct Input {
    keys: Switches<Key>,
    /// `None` until an event tells a key's place. A script that never does is taken to type on a US keyboard.
    physical_keys: Option<Switches<Key>>,
    buttons: Switches<Button>,
    /// Kept when the pointer leaves.
    place: Option<Vec2>,
    is_inside: bool,
    /// Where each button last went down.
    presses: [Option<Vec2>; 3],
    /// Where the left button was last let go.
    dragged_to: Option<Vec2>,
    drags: [Vec2; 3],
    motion: Vec2,
    scroll: Vec2,
}

#[derive(Clone, Debug)]
struct Switches<T> {
    held: Vec<T>,
    pressed: Vec<T>,
}

impl Input {
    /// Whether a key is down.
    pub fn is_key_down(&self, key: Key) -> bool {
        self.keys.held.contains(&key)
    }

    /// Whether a key went down since the last frame.
    pub fn was_key_pressed(&self, key: Key) -> bool {
        self.keys.pressed.contains(&key)
    }

    /// Whether the key is down that lies where a US keyboard has this one. Use it for keys that are chosen for their
    /// place: `Key::Char('w')` is then Z in France, and Ц in Russia.
    pub fn is_physical_key_down(&self, key: Key) -> bool {
        self.by_place(key).held.contains(&key)
    }

    /// Whether such a key went down since the last frame.
    pub fn was_physical_key_pressed(&self, key: Key) -> bool {
        self.by_place(key).pressed.contains(&key)
    }

    /// Whether a button is down.
    pub fn is_button_down(&self, button: Button) -> bool {
        self.buttons.held.contains(&button)
    }

    /// Whether a button went down since the last frame.
    pub fn was_button_pressed(&self, button: Button) -> bool {
        self.buttons.pressed.contains(&button)
    }

    /// Where the pointer is, if it is over the window or dragging.
    pub fn pointer(&self) -> Option<Vec2> {
        self.place.filter(|_| self.is_inside || !self.buttons.held.is_empty())
    }

    /// How far the pointer moved with this button down, since the last frame.
    pub fn drag(&self, button: Button) -> Vec2 {
        self.drags[button as usize]
    }

    /// As [`Input::drag`], but zero if the button went down outside this area.
    pub fn drag_in(&self, button: Button, area: Rect) -> Vec2 {
        only_in(area, self.presses[button as usize], self.drag(button))
    }

    /// How far the mouse itself moved since the last frame: the sum of each [`Event::MouseMoved`]. It goes on while the
    /// cursor is [grabbed](super::Cursor::Grabbed). With most mice a unit is about a pixel.
    pub fn motion(&self) -> Vec2 {
        self.motion
    }

    /// The notches that were scrolled since the last frame; y is positive away from the user.
    pub fn scroll(&self) -> Vec2 {
        self.scroll
    }

    /// As [`Input::scroll`], but zero if the pointer is outside this area.
    pub fn scroll_in(&self, area: Rect) -> Vec2 {
        only_in(area, self.place, self.scroll)
    }

    /// `uMouse` for hooks that draw this area: the pointer, and where the left button last went down. It counts from
    /// the area's bottom left, with a pixel's centre at one half.
    pub fn mouse_uniform(&self, area: Rect) -> Vec4 {
        (to_hook(self.place, area), to_hook(self.presses[Button::Left as usize], area)).into()
    }

    /// Where the left button was last let go, in the same pixels.
    pub(super) fn drag_uniform(&self, area: Rect) -> Vec2 {
        to_hook(self.dragged_to, area)
    }

    /// Gives `false` for an event that is no news, such as a release whose press was never seen.
    pub(super) fn apply(&mut self, event: &Event) -> bool {
        match *event {
            Event::PointerMoved(place) => {
                let step = place - self.place.replace(place).unwrap_or(place);
                self.buttons.held.iter().for_each(|&button| self.drags[button as usize] += step);
                self.is_inside = true;
            }
            Event::MouseMoved(step) => self.motion += step,
            Event::PointerLeft => self.is_inside = false,
            Event::Scrolled(notches) => self.scroll += notches,
            Event::ButtonDown(button) => {
                self.presses[button as usize] = self.place;
                return self.buttons.press(button);
            }
            Event::ButtonUp(button) => {
                if button == Button::Left && self.is_button_down(button) {
                    self.dragged_to = self.place;
                }
                return self.buttons.release(button);
            }
            Event::KeyDown(key) => return self.keys.press(key),
            Event::KeyUp(key) => return self.keys.release(key),
            Event::PhysicalKeyDown(key) => return self.physical_keys.get_or_insert_default().press(key),
            Event::PhysicalKeyUp(key) => return self.physical_keys.get_or_insert_default().release(key),
            _ => {}
        }
        true
    }

    /// The event that lets go of something that is held.
    pub(super) fn next_release(&self) -> Option<Event> {
        let physical = self.physical_keys.as_ref().and_then(|keys| keys.held.last().copied());
        let key = physical.map(Event::PhysicalKeyUp).or(self.keys.held.last().copied().map(Event::KeyUp));
        key.or(self.buttons.held.last().copied().map(Event::ButtonUp))
    }

    pub(super) fn end_frame(&mut self) {
        self.keys.pressed.clear();
        self.physical_keys.iter_mut().for_each(|keys| keys.pressed.clear());
        self.buttons.pressed.clear();
        (self.drags, self.motion, self.scroll) = Default::default();
    }

    /// Layouts move only the keys that type something.
    fn by_place(&self, key: Key) -> &Switches<Key> {
        self.physical_keys.as_ref().filter(|_| matches!(key, Key::Char(_))).unwrap_or(&self.keys)
    }
}

/// A pointer that has never moved may be anywhere.
fn only_in(area: Rect, place: Option<Vec2>, amount: Vec2) -> Vec2 {
    if place.is_none_or(|place| area.contains(place)) { amount } else { Vec2::ZERO }
}

fn to_hook(place: Option<Vec2>, area: Rect) -> Vec2 {
    place.map_or(Vec2::ZERO, |place| {
        let pixel = (place - area.corner()).floor();
        Vec2::new(pixel.x + 0.5, area.height as f32 - pixel.y - 0.5)
    })
}

impl<T: Copy + PartialEq> Switches<T> {
    fn press(&mut self, switch: T) -> bool {
        let is_new = !self.held.contains(&switch);
        if is_new {
            self.held.push(switch);
            self.pressed.push(switch);
        }
        is_new
    }

    fn release(&mut self, switch: T) -> bool {
        self.held.extract_if(.., |held| *held == switch).count() > 0
    }
}

impl<T> Default for Switches<T> {
    fn default() -> Self {
        Self { held: Vec::new(), pressed: Vec::new() }
    }
}
