//! A file's text in pages of whole statements, so that a large one is never in memory at once.

use std::io::{self, Read};

use encoding_rs::{Decoder, UTF_8};

const PAGE_BYTES: u64 = 1 << 18;

/// Together its pages are what `files::decode` gives.
pub(super) struct Pages<R> {
    file: R,
    /// `None` after the end.
    decoder: Option<Decoder>,
    /// The start of a statement that the last page did not end.
    rest: String,
}

impl<R: Read> Pages<R> {
    pub fn new(file: R) -> Self {
        Self { file, decoder: Some(UTF_8.new_decoder()), rest: String::new() }
    }

    pub fn next(&mut self) -> io::Result<Option<String>> {
        let Some(decoder) = &mut self.decoder else { return Ok(None) };
        // Reading more as the rest grows keeps the time linear when one statement is very long.
        let wanted = PAGE_BYTES.max(self.rest.len() as u64);
        let mut bytes = Vec::with_capacity(wanted as usize);
        let mut page = std::mem::take(&mut self.rest);
        let is_last = ((&mut self.file).take(wanted).read_to_end(&mut bytes)? as u64) < wanted;
        page.reserve(decoder.max_utf8_buffer_length(bytes.len()).unwrap_or_default());
        // With that much room, all of the bytes are taken.
        let _ = decoder.decode_to_string(&bytes, &mut page, is_last);
        if is_last {
            self.decoder = None;
        } else {
            self.rest = page.split_off(last_statement_end(&page));
        }
        Ok(Some(page))
    }
}

/// Just past the last line end that no backslash continues.
fn last_statement_end(mut text: &str) -> usize {
    while let Some(end) = memchr::memrchr2(b'\n', b'\r', text.as_bytes()) {
        text = text[..end].trim_end_matches(|letter: char| letter <= ' ' || letter.is_whitespace());
        if !text.ends_with('\\') {
            return end + 1;
        }
    }
    0
}
