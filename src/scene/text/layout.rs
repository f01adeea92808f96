//! Lines, one below another, and how they are aligned.

use std::borrow::Cow;
use std::ops::Range;

use glam::Vec2;

use super::font::FontList;
use super::shaping::{Line, ShapedGlyph, Shaper};
use crate::baked::text::Metrics;

const TAB: &str = "    ";
/// In pixels; what a sum of advances may be over by through rounding.
const SLACK: f32 = 1.0 / 64.0;

/// How a text's lines lie about the x of its position.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TextAlign {
    /// The text lies to its right, and each line keeps to the side of the text that it is read from.
    #[default]
    Start,
    /// Each line's left end is there.
    Left,
    /// Each line's middle is there.
    Center,
    /// Each line's right end is there.
    Right,
}

/// What of a text is at the y of its position.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum VerticalAlign {
    /// The top of the first line.
    #[default]
    Top,
    /// The middle of all the lines.
    Middle,
    /// What the first line's letters stand on.
    Baseline,
    /// The bottom of the last line.
    Bottom,
}

/// The box around a text's lines, in whole pixels.
#[derive(Clone, Copy)]
pub(crate) struct Block {
    pub size: Vec2,
    /// Of the first line.
    baseline: f32,
    /// A character that no font has.
    pub missing: Option<char>,
}

/// Keeps its memory from one text to the next.
#[derive(Default)]
pub(super) struct Layout {
    shaper: Shaper,
    lines: Vec<(Line, Range<usize>)>,
    /// Those of the last text, from its block's top left.
    pub glyphs: Vec<ShapedGlyph>,
}

impl TextAlign {
    pub(crate) const NAMES: [(&str, Self); 4] =
        [("start", Self::Start), ("left", Self::Left), ("center", Self::Center), ("right", Self::Right)];

    /// How much of a width lies left of the position. It is whole, so aligning changes no glyph's pixels.
    fn overhang(self, width: f32) -> f32 {
        match self {
            Self::Start | Self::Left => 0.0,
            Self::Center => (width / 2.0).floor(),
            Self::Right => width,
        }
    }
}

impl VerticalAlign {
    pub(crate) const NAMES: [(&str, Self); 4] =
        [("top", Self::Top), ("middle", Self::Middle), ("baseline", Self::Baseline), ("bottom", Self::Bottom)];
}

impl Block {
    /// Its top left, for a text at a position.
    pub fn corner(&self, position: Vec2, align: TextAlign, vertical: VerticalAlign) -> Vec2 {
        let above = match vertical {
            VerticalAlign::Top => 0.0,
            VerticalAlign::Middle => (self.size.y / 2.0).floor(),
            VerticalAlign::Baseline => self.baseline,
            VerticalAlign::Bottom => self.size.y,
        };
        position.round() - Vec2::new(align.overhang(self.size.x), above)
    }
}

impl Layout {
    pub fn lay_out(&mut self, text: &str, fonts: &FontList, height: f32, align: TextAlign) -> Block {
        self.lines.clear();
        self.glyphs.clear();
        for text in text.lines() {
            let first = self.glyphs.len();
            let line = self.shaper.shape(&without_controls(text), fonts, height, &mut self.glyphs);
            self.lines.push((Line { width: whole(line.width), ..line }, first..self.glyphs.len()));
        }
        let Metrics { ascent, line_height } = metrics(fonts, height);
        let width = self.lines.iter().map(|(line, _)| line.width).fold(0.0, f32::max);
        for (number, (line, glyphs)) in self.lines.iter().enumerate() {
            let align = if align == TextAlign::Start && line.is_right_to_left { TextAlign::Right } else { align };
            let left = align.overhang(width) - align.overhang(line.width);
            let start = Vec2::new(left, (ascent + number as f32 * line_height).round());
            self.glyphs[glyphs.clone()].iter_mut().for_each(|glyph| glyph.position += start);
        }
        let size = Vec2::new(width, whole(height + self.lines.len().saturating_sub(1) as f32 * line_height));
        Block { size, baseline: ascent.round(), missing: self.lines.iter().find_map(|(line, _)| line.missing) }
    }
}

/// Lines are the first font's, whichever fonts their letters come from.
pub(super) fn metrics(fonts: &FontList, height: f32) -> Metrics {
    let scale = fonts.scale(0, height);
    Metrics { ascent: fonts.get(0).ascent * scale, line_height: height + fonts.get(0).line_gap * scale }
}

fn whole(length: f32) -> f32 {
    if length > SLACK { (length - SLACK).ceil() } else { 0.0 }
}

fn without_controls(line: &str) -> Cow<'_, str> {
    if line.contains(char::is_control) {
        line.replace('\t', TAB).replace(char::is_control, "").into()
    } else {
        line.into()
    }
}
