//! Reads the spellings of a number.

use crate::ast::Literal;

/// The value of a number token, if it is well formed.
pub fn number(text: &str) -> Option<Literal> {
    if let Some(quoted) = text.strip_prefix('\'') {
        return character(quoted.as_bytes()).map(|code| Literal::Int(code.into()));
    }
    if let Some(digits) = text.strip_prefix("0x").or_else(|| text.strip_prefix("0X")) {
        return integer(digits, 16);
    }
    if let Some(digits) = text.strip_prefix("0b").or_else(|| text.strip_prefix("0B")) {
        return integer(digits, 2);
    }
    if text.starts_with("1.#INF") {
        return Some(Literal::Float(f32::INFINITY));
    }
    if !text.contains(['.', 'e', 'E', 'f', 'F', 'h', 'H']) {
        return integer(text, if text.starts_with('0') { 8 } else { 10 });
    }
    match text.strip_suffix(['h', 'H']) {
        Some(digits) => digits.parse().ok().map(Literal::Half),
        None => text.strip_suffix(['f', 'F', 'l', 'L']).unwrap_or(text).parse().ok().map(Literal::Float),
    }
}

fn character(quoted: &[u8]) -> Option<u8> {
    match *quoted {
        [b'\\', b'n', _] => Some(b'\n'),
        [b'\\', b'r', _] => Some(b'\r'),
        [b'\\', b't', _] => Some(b'\t'),
        [b'\\', b'0', _] => Some(0),
        [b'\\', plain @ (b'\\' | b'\'' | b'"'), _] | [plain, _] => Some(plain),
        _ => None,
    }
}

fn integer(text: &str, radix: u32) -> Option<Literal> {
    let value = u64::from_str_radix(text.trim_end_matches(['u', 'U', 'l', 'L']), radix).ok()?;
    Some(if text.contains(['u', 'U']) { Literal::Uint(value) } else { Literal::Int(value) })
}
