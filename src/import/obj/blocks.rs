//! A reader over blocks of bytes that another thread makes.

use std::io::{self, BufRead, Cursor, Read};
use std::sync::mpsc::Receiver;

/// It ends when the sender is dropped.
pub(super) struct Blocks {
    receiver: Receiver<Vec<u8>>,
    current: Cursor<Vec<u8>>,
}

impl Blocks {
    pub fn new(receiver: Receiver<Vec<u8>>) -> Self {
        Self { receiver, current: Cursor::default() }
    }
}

impl BufRead for Blocks {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.current.fill_buf()?.is_empty() {
            self.current = Cursor::new(self.receiver.recv().unwrap_or_default());
        }
        self.current.fill_buf()
    }

    fn consume(&mut self, length: usize) {
        self.current.consume(length);
    }
}

impl Read for Blocks {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.fill_buf()?;
        self.current.read(buffer)
    }
}
