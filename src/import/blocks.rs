//! A reader over blocks of bytes, by which mended text gets to a parser.

use std::io::{self, BufRead, Cursor, Read};

/// No block is taken before it is needed, so the last one taken is where a parser stopped. An empty one is the end.
pub(super) struct Blocks<I> {
    blocks: I,
    current: Cursor<Vec<u8>>,
}

impl<I: Iterator<Item = Vec<u8>>> Blocks<I> {
    pub fn new(blocks: I) -> Self {
        Self { blocks, current: Cursor::default() }
    }
}

impl<I: Iterator<Item = Vec<u8>>> BufRead for Blocks<I> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.current.fill_buf()?.is_empty() {
            self.current = Cursor::new(self.blocks.next().unwrap_or_default());
        }
        self.current.fill_buf()
    }

    fn consume(&mut self, length: usize) {
        self.current.consume(length);
    }
}

impl<I: Iterator<Item = Vec<u8>>> Read for Blocks<I> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.fill_buf()?;
        self.current.read(buffer)
    }
}
