//! Cuts text into the tokens of the C preprocessor.

use super::diagnostics::{Error, Result, Span};
use crate::limits::FILE_TOKENS;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Word,
    Number,
    String,
    Punctuation,
    /// A character that a shader has no use for. It is an error only if it reaches the parser.
    Stray,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    pub span: Span,
    pub starts_line: bool,
    pub follows_space: bool,
    /// Set on a macro's name met inside that macro, which C never expands afterwards.
    pub frozen: bool,
}

impl<'a> Token<'a> {
    pub fn new(kind: TokenKind, text: &'a str, span: Span) -> Self {
        Self { kind, text, span, starts_line: false, follows_space: true, frozen: false }
    }
}

/// The tokens of a text whose first byte is at position `base`.
pub fn tokenize(text: &str, base: u32) -> Result<Vec<Token<'_>>> {
    match scan(text, base) {
        (_, Some(comment)) => Err(Error::new(comment, "this comment is never closed with `*/`")),
        (tokens, None) => match tokens.get(FILE_TOKENS) {
            Some(extra) => Err(Error::new(extra.span, format!("the file has more than {FILE_TOKENS} tokens"))),
            None => Ok(tokens),
        },
    }
}

/// The same for unfinished text, with byte offsets for positions.
pub fn tokenize_leniently(text: &str) -> Vec<Token<'_>> {
    scan(text, 0).0
}

/// The tokens, up to one past the limit, and the start of a comment that runs to the end of the text.
fn scan(text: &str, base: u32) -> (Vec<Token<'_>>, Option<Span>) {
    let span = |start: usize, length: usize| Span { start: base + start as u32, end: base + (start + length) as u32 };
    let mut tokens = Vec::with_capacity(FILE_TOKENS.min(text.len() / 4));
    let mut at = text.len() - text.trim_start_matches('\u{feff}').len();
    let mut starts_line = true;
    let mut follows_space = false;
    while at < text.len() && tokens.len() <= FILE_TOKENS {
        let rest = &text[at..];
        at += match rest.as_bytes() {
            [b'\n', ..] => {
                starts_line = true;
                1
            }
            [b' ' | b'\t' | b'\r' | 0x0b | 0x0c, ..] => run(rest.as_bytes(), 1, |byte| byte == b' '),
            [b'\\', ..] if let Some(length) = continuation(rest) => length,
            [b'/', b'/', ..] => line_comment(rest),
            [b'/', b'*', ..] => match rest[2..].find("*/") {
                Some(length) => length + 4,
                None => return (tokens, Some(span(at, 2))),
            },
            _ => {
                let (kind, length) = token(rest);
                tokens.push(Token {
                    starts_line,
                    follows_space,
                    ..Token::new(kind, &rest[..length], span(at, length))
                });
                starts_line = false;
                follows_space = false;
                at += length;
                continue;
            }
        };
        follows_space = true;
    }
    (tokens, None)
}

/// The length of a backslash that joins two lines.
fn continuation(text: &str) -> Option<usize> {
    let after = text[1..].trim_start_matches([' ', '\t', '\r']).strip_prefix('\n')?;
    Some(text.len() - after.len())
}

fn line_comment(text: &str) -> usize {
    let mut ends = text.match_indices('\n').map(|(end, _)| end);
    ends.find(|&end| !text[..end].trim_end_matches('\r').ends_with('\\')).unwrap_or(text.len())
}

pub fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

fn token(text: &str) -> (TokenKind, usize) {
    let bytes = text.as_bytes();
    let length = match bytes {
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => return (TokenKind::Number, number(bytes)),
        [first, ..] if is_word_byte(*first) => return (TokenKind::Word, run(bytes, 0, is_word_byte)),
        [b'"', ..] => return string(bytes),
        [b'\'', b'\\', b' '..=b'~', b'\'', ..] => return (TokenKind::Number, 4),
        [b'\'', b' '..=b'~', b'\'', ..] => return (TokenKind::Number, 3),
        [b'<', b'<', b'=', ..] | [b'>', b'>', b'=', ..] | [b'.', b'.', b'.', ..] => 3,
        [first @ (b'<' | b'>' | b'+' | b'-' | b'&' | b'|' | b'^' | b':' | b'#'), second, ..] if first == second => 2,
        [b'<' | b'>' | b'+' | b'-' | b'*' | b'/' | b'%' | b'&' | b'|' | b'^' | b'!' | b'=', b'=', ..] => 2,
        [b'$' | b'\'' | b'@' | b'\\' | b'`', ..] => return (TokenKind::Stray, 1),
        [first, ..] if first.is_ascii_punctuation() => 1,
        _ => return (TokenKind::Stray, text.ceil_char_boundary(1)),
    };
    (TokenKind::Punctuation, length)
}

fn run(bytes: &[u8], from: usize, accepts: impl Fn(u8) -> bool) -> usize {
    from + bytes[from..].iter().take_while(|&&byte| accepts(byte)).count()
}

/// A number stops before a swizzle, as in `0.5.xxx` and `1.xx`.
fn number(bytes: &[u8]) -> usize {
    let digits = |from| run(bytes, from, |byte| byte.is_ascii_digit());
    let mut end = digits(0);
    match bytes[end..] {
        [b'.', b'x' | b'r', ..] => return end,
        [b'.', b'#', b'I', b'N', b'F', ..] => end += 5,
        [b'.', ..] => end = digits(end + 1),
        _ => {}
    }
    if let [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] = bytes[end..] {
        end += 2;
    }
    run(bytes, end, is_word_byte)
}

/// A string that is not closed on its line is one stray token, so that skipped text may hold one.
fn string(bytes: &[u8]) -> (TokenKind, usize) {
    let mut end = 1;
    loop {
        match bytes[end..] {
            [b'"', ..] => return (TokenKind::String, end + 1),
            [b'\\', b'"' | b'\\', ..] => end += 2,
            [] | [b'\n' | b'\r', ..] => return (TokenKind::Stray, end),
            _ => end += 1,
        }
    }
}

/// Tokens as they were written, with one space wherever there was any.
pub fn spell(tokens: &[Token<'_>]) -> String {
    let pieces = tokens.iter().flat_map(|token| [if token.follows_space { " " } else { "" }, token.text]);
    pieces.skip(1).collect()
}
