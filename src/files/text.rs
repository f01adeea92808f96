//! A file's bytes as text, and edited text as bytes again.

use std::borrow::Cow;
use std::collections::{HashMap, VecDeque};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

/// Why some text has U+FFFD in it.
pub(crate) const NOT_UTF_8: &str = "it has bytes that are not UTF-8, as in Windows-1252; save the file as UTF-8";

/// UTF-8, or what the byte order mark says. Stray bytes become U+FFFD.
pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    UTF_8.decode(bytes).0
}

pub(crate) fn with_line_feeds(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// Text in the form of the bytes that it was edited from: their encoding, their byte order mark and their stray bytes.
pub(crate) fn encode_like(text: &str, old: &[u8]) -> Vec<u8> {
    let (encoding, mark_length) = Encoding::for_bom(old).unwrap_or((UTF_8, 0));
    let (mark, old) = old.split_at(mark_length);
    let units = |bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    let body: Vec<u8> = match encoding {
        _ if encoding == UTF_16LE => units(u16::to_le_bytes),
        _ if encoding == UTF_16BE => units(u16::to_be_bytes),
        _ => with_stray_bytes(text, old),
    };
    [mark, &body].concat()
}

/// Puts back what each U+FFFD stands for. A word that holds one is looked up among the old words: first as part of
/// its whole line, since in some code pages all words of one length look alike, and then alone.
fn with_stray_bytes(text: &str, old: &[u8]) -> Vec<u8> {
    let mut originals: HashMap<Cow<'_, str>, VecDeque<&[u8]>> = HashMap::new();
    for line in lines(old).filter(|line| str::from_utf8(line).is_err()) {
        for piece in [line].into_iter().chain(words(line)) {
            originals.entry(String::from_utf8_lossy(piece)).or_default().push_back(piece);
        }
    }
    // Those that look alike are taken in order, and the last serves for any copies.
    let mut original = |piece: &[u8]| {
        let queue = originals.get_mut(str::from_utf8(piece).ok()?)?;
        if queue.len() > 1 { queue.pop_front() } else { queue.front().copied() }
    };
    let mut bytes = Vec::with_capacity(text.len());
    for line in lines(text.as_bytes()) {
        let whole = original(line);
        let by_words = Vec::from_iter(words(line).map(|word| original(word).unwrap_or(word))).concat();
        bytes.extend(whole.unwrap_or(&by_words));
    }
    bytes
}

fn lines(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bytes.split_inclusive(|byte| matches!(byte, b'\n' | b'\r'))
}

/// Runs of letters, and the runs between them.
fn words(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    let is_letter = |byte: &u8| byte.is_ascii_alphabetic() || !byte.is_ascii();
    line.chunk_by(move |a, b| is_letter(a) == is_letter(b))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stray_bytes_outlive_edits_around_them() {
        let old = b"# \xe4\xe0\r\nname = 'caf\xe9'\r\nx = 1 # \xed\xe5 \xa35\r\n# \xff\xfe\r\n";
        assert_eq!(encode_like(&decode(old), old), old);
        let edited = decode(old).replace("x = 1", "x = 25").replace("name", "parent") + "y = '\u{e9}'";
        let expected = b"# \xe4\xe0\r\nparent = 'caf\xe9'\r\nx = 25 # \xed\xe5 \xa35\r\n# \xff\xfe\r\ny = '\xc3\xa9'";
        assert_eq!(encode_like(&edited, old), expected);
    }
}
