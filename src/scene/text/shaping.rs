//! A line of characters to glyphs from left to right: the bidirectional algorithm (UAX #9), then runs of one script
//! and font, each of which HarfRust shapes.

use std::ops::Range;

use glam::Vec2;
use harfrust::{Buffer, BufferFlags, Direction, GlyphId, Script, ShapeOptions, ShapePlan, ShaperFont};
use unicode_bidi::ParagraphBidiInfo;
use unicode_segmentation::UnicodeSegmentation;

use super::font::{Font, FontList};
use crate::memo::QuickMap;
use crate::model::Id;

/// How far into a cluster its missing letter is looked for.
const CLUSTER_LETTERS: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct ShapedGlyph {
    /// Its index in the list.
    pub font: usize,
    pub id: GlyphId,
    /// In pixels, with y down.
    pub position: Vec2,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Line {
    pub width: f32,
    pub is_right_to_left: bool,
    /// A character that no font has.
    pub missing: Option<char>,
}

#[derive(Default)]
pub(super) struct Shaper {
    buffer: Buffer,
    /// A plan costs far more to make than a label does to shape.
    plans: QuickMap<(Id, Script, Direction), ShapePlan>,
    runs: Vec<Run>,
}

struct Run {
    bytes: Range<usize>,
    font: usize,
    script: Script,
    direction: Direction,
}

impl Shaper {
    /// Adds the glyphs of a line that has no control characters, placed from the left end of its baseline.
    pub fn shape(&mut self, text: &str, fonts: &FontList, height: f32, glyphs: &mut Vec<ShapedGlyph>) -> Line {
        let Some(table) = fonts.get(0).ascii.as_ref().filter(|_| text.is_ascii()) else {
            return self.shape_in_full(text, fonts, height, glyphs);
        };
        let scale = fonts.scale(0, height);
        let mut width = 0.0;
        glyphs.extend(text.bytes().map(|code| {
            let (id, advance) = table[usize::from(code)];
            let position = Vec2::new(width, 0.0);
            width += advance * scale;
            ShapedGlyph { font: 0, id, position }
        }));
        Line { width, ..Line::default() }
    }

    fn shape_in_full(&mut self, text: &str, fonts: &FontList, height: f32, glyphs: &mut Vec<ShapedGlyph>) -> Line {
        let mut line = Line { is_right_to_left: self.itemize(text, fonts), ..Line::default() };
        let mut runs = std::mem::take(&mut self.runs);
        for run in runs.drain(..) {
            let font = fonts.get(run.font);
            let scale = fonts.scale(run.font, height);
            self.shape_run(text, &run, font);
            for (info, place) in self.buffer.glyph_infos().iter().zip(self.buffer.glyph_positions()) {
                if info.glyph_id == 0 && line.missing.is_none() {
                    let rest = text[run.bytes.clone()].get(info.cluster as usize..).unwrap_or_default();
                    line.missing = rest.chars().take(CLUSTER_LETTERS).find(|&letter| font.lacks(letter));
                }
                let offset = Vec2::new(place.x_offset as f32, -(place.y_offset as f32)) * scale;
                let position = Vec2::new(line.width, 0.0) + offset;
                glyphs.push(ShapedGlyph { font: run.font, id: info.glyph_id.into(), position });
                line.width += place.x_advance as f32 * scale;
            }
        }
        self.runs = runs;
        line
    }

    /// Lists a line's runs from left to right, and says whether it reads from the right.
    fn itemize(&mut self, text: &str, fonts: &FontList) -> bool {
        // No script that comes before Hebrew in Unicode runs from the right.
        if text.chars().all(|letter| letter < '\u{590}') {
            self.split(text, 0..text.len(), Direction::LeftToRight, fonts);
            return false;
        }
        let bidi = ParagraphBidiInfo::new(text, None);
        let (levels, ranges) = bidi.visual_runs(0..text.len());
        for bytes in ranges {
            let direction = if levels[bytes.start].is_rtl() { Direction::RightToLeft } else { Direction::LeftToRight };
            self.split(text, bytes, direction, fonts);
        }
        bidi.paragraph_level.is_rtl()
    }

    /// Adds the runs of a stretch of one direction. Spaces, digits and punctuation take the script before them.
    fn split(&mut self, text: &str, bytes: Range<usize>, direction: Direction, fonts: &FontList) {
        let first = self.runs.len();
        let stretch = &text[bytes.clone()];
        let mut script = script_of(stretch).unwrap_or(Script::COMMON);
        for (offset, cluster) in stretch.grapheme_indices(true) {
            let start = bytes.start + offset;
            let end = start + cluster.len();
            let font = fonts.choose(cluster);
            script = script_of(cluster).unwrap_or(script);
            match self.runs[first..].last_mut() {
                Some(run) if run.font == font && run.script == script => run.bytes.end = end,
                _ => self.runs.push(Run { bytes: start..end, font, script, direction }),
            }
        }
        if direction == Direction::RightToLeft {
            self.runs[first..].reverse();
        }
    }

    /// Leaves its glyphs in the buffer.
    fn shape_run(&mut self, text: &str, run: &Run, font: &Font) {
        let buffer = &mut self.buffer;
        buffer.clear();
        buffer.set_flags(BufferFlags::REMOVE_DEFAULT_IGNORABLES);
        buffer.set_direction(run.direction);
        buffer.set_script(Some(run.script));
        buffer.push_str(&text[run.bytes.clone()]);
        // Letters join across a change of font.
        buffer.set_pre_context(&text[..run.bytes.start]);
        buffer.set_post_context(&text[run.bytes.end..]);
        let new_plan = || ShapePlan::new(&font.tables, run.direction, Some(run.script), None, &[]);
        let plan = self.plans.entry((font.id, run.script, run.direction)).or_insert_with(new_plan);
        if harfrust::shape(&ShaperFont::new(&font.tables), buffer, ShapeOptions::new().plan(Some(plan))).is_err() {
            buffer.clear();
        }
    }
}

/// That of the first character that belongs to one.
fn script_of(text: &str) -> Option<Script> {
    let mut scripts = text.chars().map(|letter| harfrust::unicode::script(letter.into()));
    scripts.find(|script| ![Script::COMMON, Script::INHERITED, Script::UNKNOWN].contains(script))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shortcut_for_ascii_is_what_the_shaper_gives() {
        let pairs = String::from_iter((' '..='~').flat_map(|a| (' '..='~').flat_map(move |b| [a, b])));
        let [quick, full] = [Shaper::shape, Shaper::shape_in_full].map(|shape| {
            let mut glyphs = Vec::new();
            (shape(&mut Shaper::default(), &pairs, FontList::built_in(), 13.0, &mut glyphs), glyphs)
        });
        assert_eq!(quick.1.len(), pairs.len());
        assert!(quick == full);
    }
}
