//! Lines that end in `\n`, `\r\n` or `\r`. The standard library's do not end in the last.

use std::io::{self, BufRead};
use std::vec::Vec;

pub(crate) struct Lines<R> {
    pub(crate) reader: R,
    /// That of the last line read, counted from 1.
    pub(crate) number: u64,
    max_bytes: u64,
}

impl<R: BufRead> Lines<R> {
    pub(crate) fn new(reader: R, max_bytes: u64) -> Self {
        Self { reader, number: 0, max_bytes }
    }

    /// Adds the next line to `text`, if there is one, without its end, and says whether it is within
    /// the limit. Of one that is not, a part over the limit is added and the rest is skipped.
    pub(crate) fn append(&mut self, text: &mut Vec<u8>) -> io::Result<Option<bool>> {
        if self.buffer()?.is_empty() {
            return Ok(None);
        }
        self.number += 1;
        let limit = self.max_bytes.saturating_add(text.len() as u64);
        loop {
            let buffer = self.buffer()?;
            let len = line_len(buffer);
            let end = buffer.get(len).copied();
            if text.len() as u64 <= limit {
                text.extend_from_slice(&buffer[..len]);
            }
            self.reader.consume(len + usize::from(end.is_some()));
            if end == Some(b'\r') && self.buffer()?.starts_with(b"\n") {
                self.reader.consume(1);
            }
            if end.is_some() || len == 0 {
                return Ok(Some(text.len() as u64 <= limit));
            }
        }
    }

    /// Passes over so many `lines` of the [`buffer`](Self::buffer), which with their ends are so many `bytes`.
    #[cfg(feature = "csv")]
    pub(crate) fn skip(&mut self, lines: u64, bytes: usize) {
        self.number += lines;
        self.reader.consume(bytes);
    }

    /// Some of the bytes that come next, unless there are none.
    pub(crate) fn buffer(&mut self) -> io::Result<&[u8]> {
        loop {
            match self.reader.fill_buf() {
                Ok([]) => return Ok(&[]),
                Ok(_) => return self.reader.fill_buf(),
                Err(cause) if cause.kind() == io::ErrorKind::Interrupted => {}
                Err(cause) => return Err(cause),
            }
        }
    }
}

/// The number of bytes before the first that ends a line.
#[inline]
fn line_len(bytes: &[u8]) -> usize {
    let is_end = |byte: &u8| matches!(byte, b'\n' | b'\r');
    // A block is tested with no early exit, so that it takes a few vector instructions.
    let is_clear =
        |block: &&[u8; 16]| !block.iter().fold(false, |found, byte| found | is_end(byte));
    let clear = 16 * bytes.as_chunks().0.iter().take_while(is_clear).count();
    bytes[clear..].iter().position(is_end).map_or(bytes.len(), |at| clear + at)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_over_the_limit_is_refused_and_the_next_is_read_wherever_the_buffer_ends() {
        for capacity in 1..20 {
            let reader = io::BufReader::with_capacity(capacity, &b"1234\r\n123456789\rok"[..]);
            let (mut lines, mut line) = (Lines::new(reader, 4), Vec::new());
            assert_eq!(lines.append(&mut line).unwrap(), Some(true));
            assert_eq!(lines.append(&mut Vec::new()).unwrap(), Some(false));
            assert_eq!(lines.append(&mut line).unwrap(), Some(true));
            assert_eq!(lines.append(&mut line).unwrap(), None);
            assert_eq!(line, b"1234ok");
        }
    }
}
