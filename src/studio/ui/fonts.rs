//! The machine's fonts, for letters that the interface's own lack. No picture of a scene uses them.

use std::sync::{Arc, LazyLock};

use egui::epaint::text::{FallbackRequest, FontData, FontInsert, FontProvider};
use egui::text::LayoutJob;
use egui::{Galley, TextBuffer, Ui};
use fontdb::{Database, FaceInfo, Stretch, Style, Weight};
use read_fonts::{FontRef, TableProvider};

use super::theme;

/// Nothing is listed or read until egui meets a letter that it cannot draw.
pub struct SystemFonts(LazyLock<Database>);

impl Default for SystemFonts {
    fn default() -> Self {
        Self(LazyLock::new(|| {
            let mut database = Database::new();
            database.load_system_fonts();
            database
        }))
    }
}

impl FontProvider for SystemFonts {
    fn font_for(&self, request: &FallbackRequest<'_>) -> Option<FontInsert> {
        let letter = request.cluster.chars().next()?;
        let mut faces = Vec::from_iter(self.0.faces());
        faces.sort_by_key(|face| (oddness(face), &face.post_script_name));
        faces.into_iter().find_map(|face| {
            let bytes =
                self.0.with_face_data(face.id, |data, index| draws(data, index, letter).then(|| data.to_vec()))??;
            let data = FontData { index: face.index, ..FontData::from_owned(bytes) };
            Some(FontInsert::new(&format!("system {}", face.post_script_name), data, Vec::new()))
        })
    }
}

/// Least for an upright, regular sans-serif, like the interface's own.
fn oddness(face: &FaceInfo) -> impl Ord + use<> {
    let weight = face.weight.0.abs_diff(Weight::NORMAL.0);
    (face.style != Style::Normal, weight, face.stretch != Stretch::Normal, !face.post_script_name.contains("Sans"))
}

/// egui draws only outlines, and a colour font's are blank.
fn draws(data: &[u8], index: u32, letter: char) -> bool {
    FontRef::from_index(data, index).is_ok_and(|font| {
        let has_outlines = font.glyf().is_ok() || font.cff().is_ok() || font.cff2().is_ok();
        let is_colored = font.colr().is_ok() || font.sbix().is_ok() || font.cbdt().is_ok();
        let glyph = font.cmap().ok().and_then(|map| map.map_codepoint(letter));
        has_outlines && !is_colored && glyph.is_some_and(|glyph| glyph.to_u32() != 0)
    })
}

/// Lays out text that does not wrap, for editing. egui finds the cursor by counting glyphs, yet pads a word that runs
/// from the right with too many blank ones, so every edit after such a word would land in the wrong place.
pub fn lay_out_editable(ui: &Ui, job: LayoutJob) -> Arc<Galley> {
    let mut galley = ui.painter().layout_job(job);
    let job = Arc::clone(&galley.job);
    for (index, line) in job.text.split('\n').enumerate().filter(|(_, line)| !line.is_ascii()) {
        let mut surplus = galley.rows.get(index).map_or(0, |row| row.glyphs.len().saturating_sub(line.chars().count()));
        if surplus > 0 {
            Arc::make_mut(&mut Arc::make_mut(&mut galley).rows[index].row).glyphs.retain(|glyph| {
                let is_padding = surplus > 0 && glyph.advance_width == 0.0;
                surplus -= usize::from(is_padding);
                !is_padding
            });
        }
    }
    galley
}

/// The layouter of a field of one line.
pub fn lay_out_field(ui: &Ui, text: &dyn TextBuffer, _wrap_width: f32) -> Arc<Galley> {
    let color = ui.visuals().override_text_color.unwrap_or(ui.visuals().widgets.inactive.text_color());
    let job = LayoutJob::simple_singleline(text.as_str().to_owned(), theme::body(), color);
    lay_out_editable(ui, LayoutJob { keep_trailing_whitespace: true, ..job })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_machines_fonts_are_listed_only_for_a_letter_that_is_missing() {
        let fonts = Arc::new(SystemFonts(LazyLock::new(|| {
            let mut database = Database::new();
            database.load_font_data(epaint_default_fonts::UBUNTU_LIGHT.to_vec());
            database
        })));
        let mut own = egui::FontDefinitions::default();
        own.families.values_mut().for_each(|names| names.retain(|name| name == "Hack"));
        own.families.insert(egui::FontFamily::Proportional, vec!["Hack".to_owned()]);
        let context = egui::Context::default();
        context.set_fonts(own);
        context.add_font_provider(fonts.clone());
        let has = |letter| {
            let mut has = false;
            let mut output = context.run_ui(egui::RawInput::default(), |ui| {
                has = ui.fonts_mut(|fonts| fonts.has_glyph(&egui::FontId::monospace(12.0), letter));
            });
            output.textures_delta.clear();
            has
        };
        assert!(has('a') && LazyLock::get(&fonts.0).is_none());
        assert!(has('Ə') && !has('山'));
    }

    #[test]
    fn a_word_that_runs_from_the_right_does_not_move_the_cursor_after_it() {
        let text = "مرحبا\nab";
        let mut output = egui::Context::default().run_ui(egui::RawInput::default(), |ui| {
            let job = LayoutJob::simple(text.to_owned(), theme::code(), theme::TEXT, f32::INFINITY);
            assert_eq!(lay_out_editable(ui, job).end(), egui::text::CCursor::new(text.chars().count()));
        });
        output.textures_delta.clear();
    }
}
