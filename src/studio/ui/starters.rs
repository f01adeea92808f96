//! Choosing a template or an example, in the file menu or in a dialog.

use egui::containers::menu::SubMenu;
use egui::{Key, ScrollArea, Ui, Vec2, vec2};

use super::widgets::{self, Flat};
use super::{fields, icons, theme};
use crate::studio::Studio;
use crate::studio::file_actions::CloseAction;
use crate::studio::starters::{EXAMPLES, Shelf, TEMPLATES};

const SHELVES: [(&str, Shelf); 2] = [("New", TEMPLATES), ("Examples", EXAMPLES)];

impl Studio {
    pub(super) fn starter_menus(&mut self, ui: &mut Ui) {
        for (title, shelf) in SHELVES {
            let row = ui.add(Flat::row(None, title));
            icons::CHEVRON_RIGHT.paint(ui.painter(), row.rect.right_center() - vec2(12.0, 0.0), theme::FAINT);
            SubMenu::new()
                .show(ui, &row, |ui| widgets::menu_list(ui, 150.0, |ui| _ = self.show_shelf(ui, shelf, None)));
        }
    }

    /// Says whether one has been chosen. The arrows move `chosen` through both shelves.
    pub(super) fn ask_what_to_start(&mut self, ui: &mut Ui, chosen: &mut usize, room: Vec2) -> bool {
        let count: usize = SHELVES.iter().map(|(_, shelf)| shelf.starters().count()).sum();
        let presses = |key| ui.input(|input| input.num_presses(key));
        *chosen = (*chosen + presses(Key::ArrowDown) + presses(Key::ArrowUp) * (count - 1)) % count;
        ui.memory_mut(egui::Memory::stop_text_input);
        ui.set_width(room.x.clamp(100.0, 260.0));
        ui.heading("Start from");
        ui.spacing_mut().item_spacing.y = 0.0;
        let height = (room.y - 50.0).min(420.0);
        let area = ScrollArea::vertical().max_height(height).min_scrolled_height(height).animated(false);
        let shown = area.show(ui, |ui| {
            let mut index = Some(*chosen);
            SHELVES.into_iter().any(|(title, shelf)| {
                widgets::section(ui, title);
                let own = index;
                index = index.and_then(|index| index.checked_sub(shelf.starters().count()));
                self.show_shelf(ui, shelf, own)
            })
        });
        shown.inner
    }

    /// Says whether one has been chosen, by a click or by Enter on the lit one.
    fn show_shelf(&mut self, ui: &mut Ui, shelf: Shelf, lit: Option<usize>) -> bool {
        let mut chosen = None;
        for (index, starter) in shelf.starters().enumerate() {
            let is_on = lit == Some(index);
            let row = ui.add(Flat { is_on, ..Flat::row(None, &fields::sentence(&starter.name())) });
            let is_pressed = |key| is_on && ui.input(|input| input.key_pressed(key));
            if is_pressed(Key::ArrowUp) || is_pressed(Key::ArrowDown) {
                row.scroll_to_me(None);
            }
            chosen = chosen.or((row.clicked() || is_pressed(Key::Enter)).then_some(starter));
        }
        let Some(starter) = chosen else { return false };
        self.ask_to_close(CloseAction::Start(starter));
        true
    }
}
