//! What Tab and Shift+Tab do to lines of code.

use std::ops::Range;

pub const INDENT: &str = "    ";

/// Moves each line that a selection touches one step in, or out. Gives the new text, and the selection in it. Both
/// count characters.
pub fn shift_lines(text: &str, selection: Range<usize>, is_inward: bool) -> (String, Range<usize>) {
    let mut shifted = String::new();
    let mut moved = selection.clone();
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        let end = start + line.chars().count();
        // A selection that ends where a line starts does not touch it.
        let is_touched =
            (selection.start < end || !line.ends_with('\n')) && (start < selection.end || start == selection.start);
        if !is_touched || line == "\n" {
            shifted += line;
        } else if is_inward {
            shifted.extend([INDENT, line]);
            moved.start += if selection.start > start { INDENT.len() } else { 0 };
            moved.end += INDENT.len();
        } else {
            let spaces = line.bytes().take(INDENT.len()).take_while(|&byte| byte == b' ').count();
            let cut = if line.starts_with('\t') { 1 } else { spaces };
            shifted += &line[cut..];
            moved.start -= cut.min(selection.start.saturating_sub(start));
            moved.end -= cut.min(selection.end - start);
        }
        start = end;
    }
    (shifted, moved)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_indentation_of_the_touched_lines_changes() {
        let cases = [
            ("a\nb\nc", 0..4, true, "    a\n    b\nc", 0..12),
            ("é\n\nbb\nc", 1..4, true, "    é\n\n    bb\nc", 5..12),
            ("      a\n\tb\nc\n d", 2..12, false, "  a\nb\nc\n d", 0..7),
            ("a\n  b", 5..5, false, "a\nb", 3..3),
            ("  a\n  b", 4..4, false, "  a\nb", 4..4),
        ];
        for (text, selection, is_inward, shifted, moved) in cases {
            assert_eq!(shift_lines(text, selection, is_inward), (shifted.to_owned(), moved), "{text:?}");
        }
    }
}
