//! The statements of a text file of lines, whatever its line ends and spacing.

use std::borrow::Cow;
use std::cell::Cell;
use std::ops::Range;

use super::progress::Progress;

/// One line that is neither empty nor a comment, joined to those that it continues on.
pub(super) struct Statement<'a> {
    /// Where it starts in the file's text.
    start: usize,
    text: Cow<'a, str>,
    keyword_length: usize,
}

impl Statement<'_> {
    pub fn keyword(&self) -> &str {
        &self.text[..self.keyword_length]
    }

    /// What follows the keyword, if that is a name. A `#` inside a word is part of it.
    pub fn name(&self) -> &str {
        let rest = self.rest();
        let is_comment = |&at: &usize| {
            let is_alone = |neighbour: Option<char>| neighbour.is_none_or(char::is_whitespace);
            is_alone(rest[..at].chars().next_back()) && is_alone(rest[at + 1..].chars().next())
        };
        let comment = rest.match_indices('#').map(|(at, _)| at).find(is_comment);
        rest[..comment.unwrap_or(rest.len())].trim_end()
    }

    /// What follows the keyword, if that is numbers.
    pub fn data(&self) -> &str {
        let rest = self.rest();
        // Old Microsoft libraries print a NaN as `-1.#IND`.
        let comment = memchr::memchr_iter(b'#', rest.as_bytes()).find(|&at| !rest[..at].ends_with("1."));
        &rest[..comment.unwrap_or(rest.len())]
    }

    /// All of it but a comment, as a line with plain numbers. One that is not finite is written as one that overflows.
    pub fn plain_line(&self) -> String {
        let words = [self.keyword()].into_iter().chain(self.data().split_whitespace());
        let mut line = String::with_capacity(self.text.len() + 1);
        for word in words {
            line.extend((!line.is_empty()).then_some(' '));
            let word = respell(word);
            let is_word = word.ends_with(char::is_alphabetic) && self.keyword() != "property";
            line.push_str(if is_word && word.parse::<f64>().is_ok() { "1e999" } else { &word });
        }
        line + "\n"
    }

    /// The place of the whole statement in the file's text.
    pub fn span(&self) -> Range<usize> {
        self.span_of(&self.text)
    }

    /// The place in the file's text of a slice of this statement.
    pub fn span_of(&self, part: &str) -> Range<usize> {
        let start = self.start + (part.as_ptr().addr() - self.text.as_ptr().addr());
        start..start + part.len()
    }

    fn rest(&self) -> &str {
        self.text[self.keyword_length..].trim_start()
    }
}

pub(super) struct Statements<'a> {
    text: &'a str,
    /// Where `text` starts in the file's.
    offset: usize,
    next_line: usize,
}

impl<'a> Statements<'a> {
    pub fn new(text: &'a str) -> Self {
        Self::starting_at(0, text)
    }

    /// For a part of a file.
    pub fn starting_at(offset: usize, text: &'a str) -> Self {
        Self { text, offset, next_line: 0 }
    }

    /// Notes in `place` where each statement is as it is taken, so that a parser's error can point at it.
    pub fn tracked(self, place: &Cell<Range<usize>>, progress: &Progress) -> impl Iterator<Item = Statement<'a>> {
        self.enumerate().map(|(number, statement)| {
            if number % 4096 == 0 {
                progress.reach(statement.span().end);
            }
            place.set(statement.span());
            statement
        })
    }

    /// The text from the next line on.
    pub fn unread(&self) -> &'a str {
        self.text.get(self.next_line..).unwrap_or_default()
    }

    /// Leaves out some bytes of that, which must be whole lines.
    pub fn pass_over(&mut self, length: usize) {
        self.next_line += length;
    }

    /// Whether the last statement ran into the end of the file, with no line end.
    pub fn is_cut_short(&self) -> bool {
        self.next_line > self.text.len()
    }

    /// The next line that is not blank, trimmed, and where it starts.
    fn line(&mut self) -> Option<(usize, &'a str)> {
        loop {
            let rest = self.text.get(self.next_line..)?;
            let length = memchr::memchr2(b'\n', b'\r', rest.as_bytes()).unwrap_or(rest.len());
            let line = rest[..length].trim_start();
            let start = self.next_line + length - line.len();
            self.next_line += length + if rest[length..].starts_with("\r\n") { 2 } else { 1 };
            // Some files are padded with zeros, or end with the DOS end-of-file mark.
            let line = line.trim_end_matches(|letter: char| letter <= ' ');
            if !line.is_empty() {
                return Some((start, line));
            }
        }
    }
}

impl<'a> Iterator for Statements<'a> {
    type Item = Statement<'a>;

    fn next(&mut self) -> Option<Statement<'a>> {
        let (start, line) = std::iter::from_fn(|| self.line()).find(|(_, line)| !line.starts_with('#'))?;
        let mut text = Cow::Borrowed(line);
        while continues(&text) {
            text.to_mut().pop();
            let Some((next_start, next)) = self.line() else { break };
            // Spaces stand in for the line end, so that places in the statement are places in the file.
            let gap = next_start - start - text.len();
            text.to_mut().extend(std::iter::repeat_n(' ', gap));
            text.to_mut().push_str(next);
        }
        let keyword_length = text.find(char::is_whitespace).unwrap_or(text.len());
        Some(Statement { start: self.offset + start, text, keyword_length })
    }
}

/// A name such as `C:\models\` may end in a backslash too.
fn continues(line: &str) -> bool {
    let Some(before) = line.strip_suffix('\\') else { return false };
    let has_name =
        || matches!(line.split_whitespace().next(), Some("o" | "g" | "usemtl" | "newmtl" | "solid" | "comment"));
    before.ends_with(char::is_whitespace) || !has_name()
}

/// A number as Rust spells it, from the ways that C libraries and locales do.
pub(super) fn respell(number: &str) -> Cow<'_, str> {
    if !number.bytes().any(|byte| matches!(byte, b',' | b'#' | b'(')) {
        Cow::Borrowed(number)
    } else if number.contains(".#") || number.to_ascii_lowercase().contains("nan(") {
        Cow::Borrowed("nan")
    } else {
        Cow::Owned(number.trim_end_matches(',').replace(',', "."))
    }
}
