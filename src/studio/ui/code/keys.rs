//! The editor's keys, which are those of VS Code.

use egui::{Key, Modifiers};

use crate::studio::command::{BOTH, CONTROL, PLAIN};
use crate::studio::editor::{Action, Motion};

const SHIFT: Modifiers = Modifiers::SHIFT;
const ALT: Modifiers = Modifiers::ALT;
/// What makes an arrow go by words.
const WORD: Modifiers = if cfg!(target_os = "macos") { ALT } else { CONTROL };

/// Each also selects, with Shift. The last four are a Mac's.
const MOTIONS: [(Modifiers, Key, Motion); 14] = [
    (PLAIN, Key::ArrowLeft, Motion::Left),
    (PLAIN, Key::ArrowRight, Motion::Right),
    (PLAIN, Key::ArrowUp, Motion::Lines(-1)),
    (PLAIN, Key::ArrowDown, Motion::Lines(1)),
    (WORD, Key::ArrowLeft, Motion::WordLeft),
    (WORD, Key::ArrowRight, Motion::WordRight),
    (PLAIN, Key::Home, Motion::Home),
    (PLAIN, Key::End, Motion::End),
    (CONTROL, Key::Home, Motion::Top),
    (CONTROL, Key::End, Motion::Bottom),
    (Modifiers::MAC_CMD, Key::ArrowLeft, Motion::Home),
    (Modifiers::MAC_CMD, Key::ArrowRight, Motion::End),
    (Modifiers::MAC_CMD, Key::ArrowUp, Motion::Top),
    (Modifiers::MAC_CMD, Key::ArrowDown, Motion::Bottom),
];

const ACTIONS: [(Modifiers, Key, Action); 25] = [
    (PLAIN, Key::Enter, Action::NewLine),
    (SHIFT, Key::Enter, Action::NewLine),
    (CONTROL, Key::Enter, Action::LineBelow),
    (BOTH, Key::Enter, Action::LineAbove),
    (PLAIN, Key::Backspace, Action::Erase(Motion::Left)),
    (SHIFT, Key::Backspace, Action::Erase(Motion::Left)),
    (PLAIN, Key::Delete, Action::Erase(Motion::Right)),
    (WORD, Key::Backspace, Action::Erase(Motion::WordLeft)),
    (WORD, Key::Delete, Action::Erase(Motion::WordRight)),
    (PLAIN, Key::Tab, Action::Tab),
    (SHIFT, Key::Tab, Action::Dedent),
    (CONTROL, Key::CloseBracket, Action::Indent),
    (CONTROL, Key::OpenBracket, Action::Dedent),
    (CONTROL, Key::Slash, Action::ToggleComment),
    // Many layouts type a slash with Shift.
    (BOTH, Key::Slash, Action::ToggleComment),
    (ALT, Key::ArrowUp, Action::SwapLines { is_upward: true }),
    (ALT, Key::ArrowDown, Action::SwapLines { is_upward: false }),
    (ALT.plus(SHIFT), Key::ArrowUp, Action::DuplicateLines { is_upward: true }),
    (ALT.plus(SHIFT), Key::ArrowDown, Action::DuplicateLines { is_upward: false }),
    (BOTH, Key::K, Action::DeleteLines),
    (CONTROL, Key::A, Action::SelectAll),
    (CONTROL, Key::L, Action::SelectLines),
    (CONTROL, Key::D, Action::SelectWord),
    (BOTH, Key::Backslash, Action::ToBracket),
    (BOTH, Key::Pipe, Action::ToBracket),
];

/// `page` is how many lines are in view.
pub fn action(held: Modifiers, key: Key, page: isize) -> Option<Action> {
    let pages = [(PLAIN, Key::PageUp, Motion::Lines(-page)), (PLAIN, Key::PageDown, Motion::Lines(page))];
    let motion = find(MOTIONS.into_iter().chain(pages), Modifiers { shift: false, ..held }, key);
    motion.map(if held.shift { Action::Extend } else { Action::Move }).or_else(|| find(ACTIONS, held, key))
}

fn find<T>(table: impl IntoIterator<Item = (Modifiers, Key, T)>, held: Modifiers, key: Key) -> Option<T> {
    table.into_iter().find(|(needed, own, _)| *own == key && held.matches_exact(*needed)).map(|(.., found)| found)
}
