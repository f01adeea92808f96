//! Recognises the lines that tobj reads correctly as they are, which is nearly all of any large file.
//!
//! Only a line's shape is looked at: no number is converted.

/// A vertex attribute or a face, in the simplest spelling.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum PlainLine {
    /// `v`, `vt` or `vn`, as 0, 1 or 2, and how many numbers follow.
    Attribute { attribute: usize, numbers: usize },
    /// Three or more corners of one form, whose indices count from 1.
    Face { has_uv: bool, has_normal: bool },
}

/// So that tobj's arithmetic on an index cannot overflow.
const LONGEST_INDEX: usize = 9;

/// The first line, if it is plain, and what follows its line end.
pub(super) fn first_line(text: &[u8]) -> Option<(PlainLine, &[u8])> {
    let (attribute, rest) = match text {
        [b'f', rest @ ..] => return face(rest),
        [b'v', b't', rest @ ..] => (1, rest),
        [b'v', b'n', rest @ ..] => (2, rest),
        [b'v', rest @ ..] => (0, rest),
        _ => return None,
    };
    let (numbers, rest) = words(rest, number)?;
    Some((PlainLine::Attribute { attribute, numbers }, rest))
}

fn face(text: &[u8]) -> Option<(PlainLine, &[u8])> {
    let mut first_form = None;
    let (corners, rest) = words(text, |word| {
        let (form, rest) = corner(word)?;
        (*first_form.get_or_insert(form) == form).then_some(rest)
    })?;
    let [has_uv, has_normal] = first_form?;
    (corners >= 3).then_some((PlainLine::Face { has_uv, has_normal }, rest))
}

/// Passes over the rest of a line, and counts its words. `skip` passes over one.
fn words<'a>(mut text: &'a [u8], mut skip: impl FnMut(&'a [u8]) -> Option<&'a [u8]>) -> Option<(usize, &'a [u8])> {
    let mut count = 0;
    loop {
        let word = skip_while(text, |byte| matches!(byte, b' ' | b'\t'));
        match word {
            [b'\n', rest @ ..] | [b'\r', b'\n', rest @ ..] => return Some((count, rest)),
            _ if word.len() == text.len() => return None,
            _ => text = skip(word)?,
        }
        count += 1;
    }
}

/// `v`, `v/vt`, `v//vn` or `v/vt/vn`: whether it has each of the last two.
fn corner(text: &[u8]) -> Option<([bool; 2], &[u8])> {
    Some(match index(text)? {
        [b'/', b'/', rest @ ..] => ([false, true], index(rest)?),
        [b'/', rest @ ..] => match index(rest)? {
            [b'/', rest @ ..] => ([true, true], index(rest)?),
            rest => ([true, false], rest),
        },
        rest => ([false, false], rest),
    })
}

fn index(text: &[u8]) -> Option<&[u8]> {
    digits(text).filter(|rest| text[0] != b'0' && text.len() - rest.len() <= LONGEST_INDEX)
}

fn number(text: &[u8]) -> Option<&[u8]> {
    let rest = digits(unsigned(text))?;
    match rest.strip_prefix(b".").map_or(Some(rest), digits)? {
        [b'e' | b'E', exponent @ ..] => digits(unsigned(exponent)),
        rest => Some(rest),
    }
}

fn unsigned(text: &[u8]) -> &[u8] {
    if let [b'-' | b'+', rest @ ..] = text { rest } else { text }
}

/// At least one.
fn digits(text: &[u8]) -> Option<&[u8]> {
    Some(skip_while(text, |byte| byte.is_ascii_digit())).filter(|rest| rest.len() < text.len())
}

fn skip_while(text: &[u8], is_skipped: impl Fn(u8) -> bool) -> &[u8] {
    &text[text.iter().position(|&byte| !is_skipped(byte)).unwrap_or(text.len())..]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kind(line: &str) -> Option<PlainLine> {
        first_line(line.as_bytes()).map(|(kind, rest)| {
            assert!(rest.is_empty(), "{line}");
            kind
        })
    }

    #[test]
    fn what_exporters_write_is_plain() {
        assert_eq!(kind("v  -1.5 2 3.0e-05 \r\n"), Some(PlainLine::Attribute { attribute: 0, numbers: 3 }));
        assert_eq!(kind("vt\t0.25 1\n"), Some(PlainLine::Attribute { attribute: 1, numbers: 2 }));
        assert_eq!(kind("f 1//10 2//20 3//30 4//40\n"), Some(PlainLine::Face { has_uv: false, has_normal: true }));
        assert_eq!(kind("f 1/2/3 4/5/6 7/8/9\n"), Some(PlainLine::Face { has_uv: true, has_normal: true }));
    }

    #[test]
    fn what_tobj_would_misread_is_not() {
        let attributes =
            ["v 1,5 2 3\n", "v 1 2 3 # top\n", "v 1 2 \\\n", "v 1 2 3\rv 4", "v 1-2 3\n", "v 1 2 3", "vp 1\n"];
        let faces = ["f 1 2\n", "f 1/1 2 3\n", "f 1/0 2/0 3/0\n", "f -1 -2 -3\n", "f 1 2 12345678901\n", "f1 2 3\n"];
        for line in attributes.into_iter().chain(faces) {
            assert_eq!(kind(line), None, "{line}");
        }
    }
}
