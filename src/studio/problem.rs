//! Errors and warnings, taken apart so that each can be shown at its line.

use std::path::{Path, PathBuf};

#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    pub is_error: bool,
    pub message: String,
    /// Any hints that follow it.
    pub notes: Vec<String>,
    pub place: Option<Place>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    pub path: PathBuf,
    /// Both count from 1; the column counts characters.
    pub line: usize,
    pub column: usize,
}

impl Problem {
    /// Reads the form that all of twinlight's messages have, in which several may follow one another.
    pub fn list(report: &str, is_error: bool) -> Vec<Self> {
        report.split("\nerror: ").map(|report| Self::read(report, is_error)).collect()
    }

    fn read(report: &str, is_error: bool) -> Self {
        let after = |mark: &'static str| report.lines().filter_map(move |line| line.trim_start().strip_prefix(mark));
        Self {
            is_error,
            message: report.lines().next().unwrap_or_default().to_owned(),
            notes: after("= ").map(|note| note.trim_start_matches("help: ").to_owned()).collect(),
            place: after("--> ").next().and_then(Place::read),
        }
    }

    pub fn place_in(&self, path: &Path) -> Option<&Place> {
        self.place.as_ref().filter(|place| place.path == path)
    }
}

impl std::fmt::Display for Problem {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.place {
            Some(place) => write!(formatter, "{}:{}: {}", super::file_name(&place.path), place.line, self.message),
            None => formatter.write_str(&self.message),
        }
    }
}

/// An error's cause, without the line that it quotes.
pub fn summary(error: &crate::Error) -> String {
    Problem::read(&error.to_string(), true).message
}

impl Place {
    fn read(text: &str) -> Option<Self> {
        let mut parts = text.rsplitn(3, ':');
        let column = parts.next()?.parse().ok()?;
        let line = parts.next()?.parse().ok()?;
        Some(Self { path: parts.next()?.into(), line, column })
    }

    /// The index among a text's characters, whose lines end in `\n`.
    pub fn character_in(&self, text: &str) -> usize {
        let mut lengths = text.split('\n').map(|line| line.chars().count());
        let before: usize = lengths.by_ref().take(self.line.saturating_sub(1)).map(|length| length + 1).sum();
        before + self.column.saturating_sub(1).min(lengths.next().unwrap_or(0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shader::Hook;

    #[test]
    fn each_error_has_its_place_and_hint() {
        let text = "float4 Shade(Fragment f)\n{\n    float x = /* \u{e9} */ oops;\n    return mix(f.base, 1, 0.5);\n}";
        let error = crate::Error::from(Hook::from_text(Path::new("C:/my hooks/a.hlsl"), text).unwrap_err());
        let [first, second] = &Problem::list(&error.to_string(), true)[..] else { panic!("{error}") };
        let at = |problem: &Problem| problem.place_in(Path::new("C:/my hooks/a.hlsl")).unwrap().character_in(text);
        assert_eq!(String::from_iter(text.chars().skip(at(first)).take(4)), "oops");
        assert_eq!(String::from_iter(text.chars().skip(at(second)).take(3)), "mix");
        assert!(first.message.contains("`oops`") && second.notes[0].contains("`lerp`"), "{first:?} {second:?}");
    }
}
