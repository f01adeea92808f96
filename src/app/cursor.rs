//! Hiding and grabbing the cursor.

use super::Engine;

/// What becomes of the mouse's cursor over the window.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cursor {
    /// It shows, and goes where it likes.
    #[default]
    Free,
    /// It moves as usual, unseen.
    Hidden,
    /// It is unseen, and cannot leave. The pointer stays where it was, egui gets no clicks, and
    /// [`Input::motion`](super::Input::motion) tells how the mouse moves. It is free while another window has the focus.
    Grabbed,
}

impl Engine {
    /// Changes [`Config::cursor`](super::Config::cursor).
    pub fn set_cursor(&mut self, cursor: Cursor) {
        self.config.cursor = cursor;
    }
}
