//! Decoding from and encoding to streams.

use std::io::{Cursor, Error, ErrorKind, Read, Result, Seek, SeekFrom, Write};

use normalsmith::io::{self, Container, Decoder, FileErrorKind, ReadOptions, WriteOptions};
use normalsmith::{Format, Green, Quality, Size};

use super::corruption::create_valid_files;
use super::{RGB8, create_texture, create_write_options, read_as_file, read_bytes, try_read_bytes, write_to_bytes};
use crate::support::LABELLED_CONTAINERS;

/// Large enough for several strips, bands and parallel tasks.
const LARGE_SIZE: Size = Size::new(700, 600);
const PREFIX: &[u8] = b"archive header";

/// A reader that calls `limit_read` with the position before each read, to get the maximum length or an error.
struct MockReader<'a, F> {
    cursor: Cursor<&'a [u8]>,
    limit_read: F,
}

impl<F: FnMut(u64) -> Result<usize>> Read for MockReader<'_, F> {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize> {
        let length = buffer.len().min((self.limit_read)(self.cursor.position())?);
        self.cursor.read(&mut buffer[..length])
    }
}

impl<F> Seek for MockReader<'_, F> {
    fn seek(&mut self, target: SeekFrom) -> Result<u64> {
        self.cursor.seek(target)
    }
}

/// A writer that fails every seek, like a pipe.
struct UnseekableWriter(Vec<u8>);

impl Write for UnseekableWriter {
    fn write(&mut self, bytes: &[u8]) -> Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> Result<()> {
        Ok(())
    }
}

impl Seek for UnseekableWriter {
    fn seek(&mut self, _: SeekFrom) -> Result<u64> {
        Err(ErrorKind::NotSeekable.into())
    }
}

/// A small file of every format, and a large one with metadata for every container.
fn create_files() -> Vec<Vec<u8>> {
    let texture = create_texture(Format::Plain(RGB8), LARGE_SIZE, 1);
    let create_options = |container| WriteOptions { green: Some(Green::Down), ..create_write_options(container) };
    let mut files = create_valid_files();
    files.extend(LABELLED_CONTAINERS.map(|container| write_to_bytes(&texture, &create_options(container))));
    files
}

#[test]
fn decode_matches_read_for_every_format_at_any_start_position() {
    for (index, file) in create_files().iter().enumerate() {
        let expected = read_bytes(file);
        assert!(io::decode(Cursor::new(file), &ReadOptions::default()).unwrap() == expected, "file {index}");

        let mut cursor = Cursor::new([PREFIX, file].concat());
        cursor.set_position(PREFIX.len() as u64);
        let decoder = Decoder::new(&mut cursor, &ReadOptions::default()).unwrap();
        assert_eq!(decoder.size(), expected.image.size());
        assert!(decoder.decode().unwrap() == expected, "file {index} after a prefix");
    }
}

#[test]
fn decode_matches_read_for_truncated_files() {
    for file in create_valid_files() {
        let truncated = &file[..file.len() / 2];
        let actual = io::decode(Cursor::new(truncated), &ReadOptions::default()).unwrap_err();
        assert_eq!(actual.to_string(), try_read_bytes(truncated).unwrap_err().kind.to_string());
    }
    assert!(matches!(io::decode(Cursor::new([]), &ReadOptions::default()), Err(FileErrorKind::Empty)));
}

#[test]
fn decoder_with_extension_matches_read_for_raw_files() {
    // Starts with the signature of BMP, so the header is parsed twice.
    let (bytes, options) = (b"BM34567890123456", ReadOptions::default());
    for (extension, raw_size) in [("raw", None), ("R16", Some(Size::new(4, 2))), ("r32", None)] {
        let options = ReadOptions { raw_size, ..options };
        let actual = Decoder::with_extension(Cursor::new(bytes), extension, &options).unwrap().decode().unwrap();
        assert_eq!(actual, read_as_file(&format!("heights.{extension}"), bytes, &options).unwrap());
    }
    assert!(matches!(io::decode(Cursor::new([7; 16]), &options), Err(FileErrorKind::UnknownFormat)));
}

#[test]
fn decode_tolerates_short_and_interrupted_reads() {
    for (index, file) in create_files().iter().enumerate() {
        let mut rng = fastrand::Rng::with_seed(1);
        let limit_read = |_| if rng.bool() { Ok(rng.usize(1..20)) } else { Err(ErrorKind::Interrupted.into()) };
        let actual = io::decode(MockReader { cursor: Cursor::new(file), limit_read }, &ReadOptions::default());
        assert!(actual.unwrap() == read_bytes(file), "file {index}");
    }
}

#[test]
fn decode_returns_reader_error_instead_of_corruption() {
    for (index, file) in create_files().iter().enumerate() {
        let failure_offset = file.len() as u64 / 2;
        let limit_read = |position: u64| match failure_offset.saturating_sub(position) {
            0 => Err(Error::other("mock failure")),
            remaining_bytes => Ok(remaining_bytes as usize),
        };
        let result = io::decode(MockReader { cursor: Cursor::new(file), limit_read }, &ReadOptions::default());
        let kind = result.unwrap_err();
        assert!(matches!(&kind, FileErrorKind::Read(error) if error.to_string() == "mock failure"), "{index}: {kind}");
    }
}

#[test]
fn panic_during_decoding_becomes_error() {
    let file = write_to_bytes(&create_texture(Format::Plain(RGB8), LARGE_SIZE, 1), &WriteOptions::default());
    let limit_read = |position| if position == 0 { Ok(1000) } else { panic!("mock panic") };
    let result = io::decode(MockReader { cursor: Cursor::new(&file), limit_read }, &ReadOptions::default());
    assert!(matches!(result, Err(FileErrorKind::DecoderPanic)));
}

#[test]
fn encode_matches_write_for_every_container_at_any_start_position() {
    let texture = create_texture(Format::Plain(RGB8), Size::new(403, 331), 1);
    for container in LABELLED_CONTAINERS {
        for (quality, prefix) in [(Quality::Fast, PREFIX), (Quality::Normal, &[]), (Quality::Best, PREFIX)] {
            let options = WriteOptions { quality, green: Some(Green::Up), ..create_write_options(container) };
            let mut cursor = Cursor::new(Vec::new());
            cursor.write_all(prefix).unwrap();
            io::encode(&mut cursor, &texture, &options).unwrap();
            cursor.write_all(b"suffix").unwrap();
            let expected = [prefix, &write_to_bytes(&texture, &options), b"suffix"].concat();
            assert!(cursor.into_inner() == expected, "{container} {quality:?}");
        }
    }
}

#[test]
fn encode_seeks_only_for_tiff_and_exr() {
    let texture = create_texture(Format::Plain(RGB8), Size::new(16, 16), 1);
    for container in LABELLED_CONTAINERS {
        let result = io::encode(UnseekableWriter(Vec::new()), &texture, &create_write_options(container));
        assert_eq!(result.is_err(), matches!(container, Container::Tiff | Container::Exr), "{container}");
    }
}

#[test]
fn encode_returns_writer_error() {
    let texture = create_texture(Format::Plain(RGB8), Size::new(16, 16), 1);
    for container in LABELLED_CONTAINERS {
        let result = io::encode(Cursor::new([0; 100]), &texture, &create_write_options(container));
        assert!(matches!(result, Err(FileErrorKind::Write(_))), "{container}: {result:?}");
    }
}
