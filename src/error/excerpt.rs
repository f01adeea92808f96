//! Shows a place in a file: its line, with a caret.

use std::fmt::Display;
use std::ops::Range;
use std::path::Path;

use codespan_reporting::diagnostic::{Diagnostic, Label};
use codespan_reporting::files::{Error, Files};
use codespan_reporting::term;

/// How many bytes of a line are shown on each side of the place. A generated file may be one long line.
const REACH: usize = 200;

/// Part of one line, which knows where in its file it starts.
struct Excerpt<'a> {
    path: &'a Path,
    text: &'a str,
    line: usize,
    column: usize,
}

pub(super) fn report(path: &Path, text: &str, span: Range<usize>, cause: impl Display) -> Option<String> {
    let (before, after) = text.split_at(text.floor_char_boundary(span.start));
    let line_start = before.rfind(['\r', '\n']).map_or(0, |end| end + 1);
    let first = text.floor_char_boundary(before.len().saturating_sub(REACH)).max(line_start);
    let after = after[..after.floor_char_boundary(REACH)].split(['\r', '\n']).next()?;
    let is_own_end = |&at: &usize| !text[at..].starts_with("\r\n");
    let excerpt = Excerpt {
        path,
        text: &text[first..before.len() + after.len()],
        line: 1 + memchr::memchr2_iter(b'\r', b'\n', before.as_bytes()).filter(is_own_end).count(),
        column: 1 + text[line_start..first].chars().count(),
    };
    let start = before.len() - first;
    let label = Label::primary((), start..start + after.floor_char_boundary(span.end.saturating_sub(before.len())));
    let diagnostic = Diagnostic::error().with_message(cause).with_label(label);
    let config = term::Config { chars: term::Chars::ascii(), ..term::Config::default() };
    Some(term::emit_into_string(&config, &excerpt, &diagnostic).ok()?.trim_end().to_owned())
}

impl<'a> Files<'a> for Excerpt<'a> {
    type FileId = ();
    type Name = std::path::Display<'a>;
    type Source = &'a str;

    fn name(&'a self, (): ()) -> Result<Self::Name, Error> {
        Ok(self.path.display())
    }

    fn source(&'a self, (): ()) -> Result<&'a str, Error> {
        Ok(self.text)
    }

    fn line_index(&'a self, (): (), _: usize) -> Result<usize, Error> {
        Ok(0)
    }

    fn line_range(&'a self, (): (), _: usize) -> Result<Range<usize>, Error> {
        Ok(0..self.text.len())
    }

    fn line_number(&'a self, (): (), _: usize) -> Result<usize, Error> {
        Ok(self.line)
    }

    fn column_number(&'a self, (): (), _: usize, byte: usize) -> Result<usize, Error> {
        Ok(self.column + self.text[..byte].chars().count())
    }
}
