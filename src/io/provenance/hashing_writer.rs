//! Computes a file's checksum while it is written, when its bytes are still in cache.

use std::io::{self, Seek, SeekFrom, Write};

use crc32fast::Hasher;

use super::locator::{ChecksumField, Label};

/// Covers the label of every container that is written sequentially.
const HEAD_BYTES: usize = 4096;

pub struct HashingWriter<W> {
    writer: W,
    /// The first [`HEAD_BYTES`], which are hashed once the checksum's range is known.
    head: Vec<u8>,
    /// The hash of the remaining bytes. `None` after a seek.
    tail_hasher: Option<Hasher>,
}

impl<W> HashingWriter<W> {
    pub fn new(writer: W) -> Self {
        Self { writer, head: Vec::new(), tail_hasher: Some(Hasher::new()) }
    }

    /// The checksum's field, and the hash of all other bytes. `None` after a seek, or if the head has no such field.
    pub fn finish(self) -> Option<(ChecksumField, Hasher)> {
        let (field, mut hasher) = (Label::find(&self.head, 0)?.checksum?, Hasher::new());
        hasher.update(&self.head[..field.range.start as usize]);
        hasher.update(self.head.get(field.range.end as usize..)?);
        hasher.combine(&self.tail_hasher?);
        Some((field, hasher))
    }
}

impl<W: Write> Write for HashingWriter<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let byte_count = self.writer.write(bytes)?;
        let (head, tail) = bytes[..byte_count].split_at(byte_count.min(HEAD_BYTES - self.head.len()));
        self.head.extend(head);
        self.tail_hasher.iter_mut().for_each(|hasher| hasher.update(tail));
        Ok(byte_count)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

impl<W: Seek> Seek for HashingWriter<W> {
    fn seek(&mut self, target: SeekFrom) -> io::Result<u64> {
        self.tail_hasher = None;
        self.writer.seek(target)
    }
}
