//! What a key takes, as plain data.

use std::fmt;
use std::ops::{Bound, RangeBounds};

use super::KeyInfo;

/// The shape of a key's value, which chooses its control.
#[derive(Clone)]
pub(crate) enum Form {
    /// One, or a list of so many.
    Numbers(Range, usize),
    /// One number or three.
    Scale,
    Color,
    Boolean,
    /// Words, or numbers as they are written.
    Choice(Vec<&'static str>),
    File(FileKind),
    /// A list of them, as these words say. It is edited as TOML.
    Files(&'static str),
    Text,
    ObjectName,
    Clip,
    Listed(Listed),
    /// Those that the table's hook declares.
    Uniforms,
    Table(Vec<KeyInfo>),
    /// Whatever these words say. It is edited as TOML.
    Other(&'static str),
}

/// One of the things that models list, by its name or its number.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Listed {
    Camera,
    Variant,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum FileKind {
    Model,
    Image,
    Hook,
    Font,
}

/// The numbers that a key takes, and how they are best edited.
#[derive(Clone, Copy)]
pub(crate) struct Range {
    pub bounds: (Bound<f64>, Bound<f64>),
    pub is_whole: bool,
    /// For one point of dragging.
    pub step: f64,
    /// Where a slider's track ends, if it is to have one.
    pub track_end: Option<f64>,
    /// The usual values, for a menu.
    pub presets: &'static [&'static str],
}

impl Range {
    pub const fn new(least: Bound<f64>, most: Bound<f64>) -> Self {
        Self { bounds: (least, most), is_whole: false, step: 0.01, track_end: None, presets: &[] }
    }

    pub const fn step(self, step: f64) -> Self {
        Self { step, ..self }
    }

    pub const fn slider(self, end: f64) -> Self {
        Self { track_end: Some(end), ..self }
    }

    pub fn contains(&self, number: f32) -> bool {
        self.bounds.contains(&f64::from(number))
    }
}

/// Goes on from "must be", and is empty for any number.
impl fmt::Display for Range {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        use Bound::{Excluded, Included, Unbounded};
        match self.bounds {
            (Included(least), Included(most)) => return write!(formatter, "from {least} to {most}"),
            (Included(least), _) => write!(formatter, "{least} or more")?,
            (Excluded(least), _) => write!(formatter, "above {least}")?,
            (Unbounded, _) => {}
        }
        let and = if self.bounds.0 == Unbounded { "" } else { " and " };
        match self.bounds.1 {
            Included(most) => write!(formatter, "{and}at most {most}"),
            Excluded(most) => write!(formatter, "{and}below {most}"),
            Unbounded => Ok(()),
        }
    }
}
