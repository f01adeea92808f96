//! Places in the source, and errors put into words.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use codespan_reporting::diagnostic::{Diagnostic, Label};
use codespan_reporting::files::SimpleFiles;
use codespan_reporting::term;

use super::{Source, limits};

/// Positions from here up stand for tokens that came out of a macro, one position each.
const FIRST_EXPANDED: u32 = 1 << 31;
/// How many of the macros around an error are shown.
const MACROS_SHOWN: usize = 3;
/// How far a comment after a declaration is looked for, so that one very long line does not take quadratic time.
const LINE_BYTES_READ: usize = 512;
/// In bytes. A minified file is one line.
const LONGEST_QUOTE: usize = 2000;

/// A range of positions in a [`SourceMap`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Span) -> Span {
        Span { start: self.start, end: last.end }
    }
}

impl From<Span> for naga::Span {
    fn from(span: Span) -> Self {
        naga::Span::new(span.start, span.end)
    }
}

impl From<naga::Span> for Span {
    fn from(span: naga::Span) -> Self {
        span.to_range().map_or_else(Span::default, |range| Span { start: range.start as u32, end: range.end as u32 })
    }
}

/// One fault, with its places. It is boxed so that results stay small.
#[derive(Clone, Debug)]
pub(super) struct Error(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    span: Span,
    message: String,
    related: Vec<(Span, String)>,
    notes: Vec<String>,
    is_unsupported: bool,
}

impl Error {
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        Self(Box::new(Details {
            span,
            message: message.into(),
            related: Vec::new(),
            notes: Vec::new(),
            is_unsupported: false,
        }))
    }

    /// Valid HLSL that cannot run here. In the user's code it is held back until something reaches it, so that a
    /// library may hold such code.
    pub fn unsupported(span: Span, message: impl Into<String>) -> Self {
        let mut error = Self::new(span, message);
        error.0.is_unsupported = true;
        error
    }

    pub fn as_unsupported(&self) -> Option<(&str, Span)> {
        self.0.is_unsupported.then_some((&self.0.message, self.0.span))
    }

    /// The echo of an error that has been reported already.
    pub fn echo() -> Self {
        Self::new(Span::default(), "")
    }

    pub fn related(mut self, span: Span, text: impl Into<String>) -> Self {
        self.0.related.push((span, text.into()));
        self
    }

    pub fn note(mut self, text: impl Into<String>) -> Self {
        self.0.notes.push(text.into());
        self
    }

    pub fn help(self, text: impl fmt::Display) -> Self {
        self.note(format!("help: {text}"))
    }
}

pub(super) type Result<T> = std::result::Result<T, Error>;

/// The errors of one run.
#[derive(Default)]
pub(super) struct Errors {
    list: Vec<Error>,
    stopped: bool,
}

impl Errors {
    pub fn push(&mut self, error: Error) {
        let repeats = |old: &Error| old.0.span == error.0.span && old.0.message == error.0.message;
        if !self.stopped && !error.0.message.is_empty() && !self.list.iter().any(repeats) {
            self.list.push(error);
            self.stopped = self.list.len() == limits::ERRORS;
        }
    }

    /// Records an error after which nothing more is worth saying.
    pub fn stop(&mut self, error: Error) -> Error {
        self.push(error);
        self.stopped = true;
        Error::echo()
    }

    pub fn stopped(&self) -> bool {
        self.stopped
    }

    pub fn into_list(self) -> Vec<Error> {
        self.list
    }

    pub fn check(&mut self) -> std::result::Result<(), Vec<Error>> {
        if self.list.is_empty() { Ok(()) } else { Err(std::mem::take(&mut self.list)) }
    }
}

impl From<Error> for Vec<Error> {
    fn from(error: Error) -> Self {
        vec![error]
    }
}

#[derive(Clone, Debug)]
struct File {
    source: Source,
    start: u32,
}

/// A token that a macro produced.
#[derive(Clone, Copy, Debug)]
struct Expanded {
    written: Span,
    invocation: Span,
}

/// The files of one compilation, laid end to end so that a span says which file it is in.
#[derive(Clone, Debug, Default)]
pub struct SourceMap {
    files: Vec<File>,
    expanded: Vec<Expanded>,
}

impl SourceMap {
    /// An error at one of the module's spans.
    pub fn error(&self, span: naga::Span, message: impl Into<String>) -> Diagnostics {
        self.report(&[Error::new(span.into(), message)])
    }

    /// Adds a file, and gives the position of its first byte.
    pub(super) fn add(&mut self, source: &Source) -> Result<u32> {
        let start = self.files.last().map_or(1, |file| file.start + file.source.text.len() as u32 + 1);
        if start as usize + source.text.len() > limits::SOURCE_BYTES {
            let path = source.path.display();
            let limit = limits::SOURCE_BYTES >> 20;
            return Err(Error::new(Span::default(), format!("{path} takes the shader past the limit of {limit} MiB")));
        }
        self.files.push(File { source: source.clone(), start });
        Ok(start)
    }

    /// The span of a token that is `written` in a macro's body, as one `invocation` produces it.
    pub(super) fn expand(&mut self, written: Span, invocation: Span) -> Span {
        let start = FIRST_EXPANDED + self.expanded.len() as u32;
        self.expanded.push(Expanded { written, invocation });
        Span { start, end: start + 1 }
    }

    /// The path of the file that holds a span, and that file's text up to the span.
    pub(super) fn text_before(&self, span: Span) -> Option<(&std::path::Path, &str)> {
        let (file, range) = self.locate(span)?;
        let source = &self.files[file].source;
        Some((&source.path, &source.text[..range.start]))
    }

    /// The text from a span to the end of its line.
    pub(super) fn rest_of_line(&self, span: Span) -> Option<&str> {
        let (file, range) = self.locate(span)?;
        let text = &self.files[file].source.text[range.end..];
        text[..text.floor_char_boundary(LINE_BYTES_READ)].lines().next()
    }

    fn expansion_at(&self, position: u32) -> Option<Expanded> {
        self.expanded.get(position.checked_sub(FIRST_EXPANDED)? as usize).copied()
    }

    /// The file and byte range of a span; for text that a macro made, those of the outermost invocation.
    fn locate(&self, mut span: Span) -> Option<(usize, Range<usize>)> {
        while let Some(expanded) = self.expansion_at(span.start) {
            span.start = expanded.invocation.start;
        }
        while let Some(expanded) = self.expansion_at(span.end.saturating_sub(1)) {
            span.end = expanded.invocation.end;
        }
        let index = self.files.partition_point(|file| file.start <= span.start).checked_sub(1)?;
        let File { source, start } = &self.files[index];
        let offset = |position: u32| source.text.floor_char_boundary(position.saturating_sub(*start) as usize);
        let from = offset(span.start);
        let line_end = source.text[from..].find(['\r', '\n']).map_or(source.text.len(), |length| from + length);
        Some((index, from..offset(span.end).clamp(from, line_end)))
    }

    fn diagnostic(&self, Error(error): &Error) -> Diagnostic<usize> {
        let mut labels = Vec::from_iter(self.locate(error.span).map(|(file, range)| Label::primary(file, range)));
        let macros = std::iter::successors(self.expansion_at(error.span.start), |inner| {
            self.expansion_at(inner.invocation.start)
        });
        let macros = macros.take(MACROS_SHOWN).map(|expanded| (expanded.written, "in this macro"));
        for (span, text) in macros.chain(error.related.iter().map(|(span, text)| (*span, text.as_str()))) {
            labels.extend(self.locate(span).map(|(file, range)| Label::secondary(file, range).with_message(text)));
        }
        Diagnostic::error().with_message(&error.message).with_labels(labels).with_notes(error.notes.clone())
    }

    pub(super) fn report(&self, errors: &[Error]) -> Diagnostics {
        Diagnostics { text: self.texts(errors).concat().trim_end().into(), messages: self.messages(errors).into() }
    }

    pub(super) fn messages(&self, errors: &[Error]) -> Vec<Message> {
        let message = |Error(error): &Error| Message {
            text: error.message.clone(),
            notes: error.notes.clone(),
            place: self
                .locate(error.span)
                .map(|(file, range)| Location { source: self.files[file].source.clone(), range }),
        };
        errors.iter().map(message).collect()
    }

    pub(super) fn is_in(&self, file: &Source, Error(error): &Error) -> bool {
        self.text_before(error.span).is_some_and(|(path, _)| path == file.path)
    }

    /// Each with its place, but not the word "error".
    pub(super) fn warning_texts(&self, warnings: &[Error]) -> Vec<String> {
        self.texts(warnings).iter().map(|text| text.trim_start_matches("error: ").trim_end().to_owned()).collect()
    }

    fn texts(&self, errors: &[Error]) -> Vec<String> {
        let mut files = SimpleFiles::new();
        for File { source, .. } in &self.files {
            files.add(source.path.display().to_string(), &*source.text);
        }
        let config = term::Config { chars: term::Chars::ascii(), ..term::Config::default() };
        let texts = errors.iter().map(|error| {
            term::emit_into_string(&config, &files, &self.diagnostic(error))
                .map_or_else(|_| format!("error: {}\n\n", error.0.message), without_long_quotes)
        });
        texts.collect()
    }
}

/// Leaves out the quoted code and its carets, if some line of that is too long to read.
fn without_long_quotes(report: String) -> String {
    let is_quote = |line: &&str| {
        line.trim_start().trim_start_matches(|it: char| it.is_ascii_digit()).trim_start().starts_with('|')
    };
    if report.lines().filter(is_quote).all(|line| line.len() <= LONGEST_QUOTE) {
        return report;
    }
    report.split_inclusive('\n').filter(|line| !is_quote(line)).collect()
}

/// Why a compilation failed: each error with `path:line:column`, the line and a caret.
#[derive(Clone, PartialEq, Eq)]
pub struct Diagnostics {
    text: Arc<str>,
    messages: Arc<[Message]>,
}

impl Diagnostics {
    /// The errors as data, for editors.
    pub fn messages(&self) -> &[Message] {
        &self.messages
    }
}

/// One error or warning.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Message {
    /// What is wrong, in one line.
    pub text: String,
    /// Further lines. Advice begins with `help: `.
    pub notes: Vec<String>,
    /// Where it is; for text that a macro made, where the macro is used.
    pub place: Option<Location>,
}

/// Some bytes of a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    /// The file.
    pub source: Source,
    /// The bytes of its text.
    pub range: Range<usize>,
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}

impl fmt::Debug for Diagnostics {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl std::error::Error for Diagnostics {}
