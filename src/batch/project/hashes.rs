//! Content hashes, and a cache that spares reading a file whose metadata is unchanged.
//!
//! The cache file is `CACHE_HEADER`, pairs of a stamp and a hash, and the hash of all that. Each is 16 little-endian
//! bytes. A file with another header or checksum is ignored.

use std::collections::HashMap;
use std::fs::{self, File, Metadata};
use std::io::{self, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3Default, xxh3_128};

use crate::io::{FileError, FileErrorKind, write_atomically};

const CACHE_HEADER: [u8; 16] = *b"normalsmith h v1";
const READ_BUFFER_BYTES: usize = 1 << 16;
/// Two writes within this time may get the same timestamp, on a file system with fractions of a second and on others.
const TIMESTAMP_TICKS: [Duration; 2] = [Duration::from_millis(20), Duration::from_secs(2)];

/// XXH3 with 128 bits. It serializes as hexadecimal digits.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(super) struct Digest(u128);

impl TryFrom<String> for Digest {
    type Error = std::num::ParseIntError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        u128::from_str_radix(&text, 16).map(Self)
    }
}

impl From<Digest> for String {
    fn from(digest: Digest) -> Self {
        format!("{:032x}", digest.0)
    }
}

impl Digest {
    pub fn from_bytes(bytes: &[u8]) -> Self {
        Self(xxh3_128(bytes))
    }

    pub fn from_reader(reader: impl Read) -> io::Result<Self> {
        let mut hasher = Xxh3Default::new();
        io::copy(&mut BufReader::with_capacity(READ_BUFFER_BYTES, reader), &mut hasher)?;
        Ok(Self(hasher.digest128()))
    }
}

/// The metadata of a file, which any later write changes once the file is settled.
struct Stamp {
    digest: Digest,
    /// The last change, since the Unix epoch.
    change_time: Duration,
}

impl Stamp {
    fn new(path: &Path, metadata: &Metadata) -> io::Result<Self> {
        let modification_time = metadata.modified()?.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        #[cfg(unix)]
        let (change_time, file_id) = {
            use std::os::unix::fs::MetadataExt;
            (Duration::new(metadata.ctime().max(0) as u64, metadata.ctime_nsec() as u32), u128::from(metadata.ino()))
        };
        #[cfg(not(unix))]
        let (change_time, file_id) = (
            modification_time,
            metadata.created()?.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_nanos(),
        );
        let fields = [metadata.len().into(), modification_time.as_nanos(), change_time.as_nanos(), file_id];
        let digest = Digest::from_bytes(&[bytemuck::cast_slice(&fields), path.as_os_str().as_encoded_bytes()].concat());
        Ok(Self { digest, change_time })
    }

    /// exFAT counts in 10 ms, and FAT in 2 s.
    fn is_coarse(&self) -> bool {
        self.change_time.subsec_nanos().is_multiple_of(10_000_000)
    }

    fn is_settled(&self) -> bool {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        now > self.change_time + TIMESTAMP_TICKS[usize::from(self.is_coarse())]
    }
}

pub(super) struct HashCache {
    path: PathBuf,
    /// Content hashes by stamp, from the cache file.
    stored: HashMap<Digest, Digest>,
    state: Mutex<CacheState>,
}

#[derive(Default)]
struct CacheState {
    /// Content hashes by stamp, of the settled files of this build.
    current: HashMap<Digest, Digest>,
    written: Vec<(Stamp, Digest)>,
}

impl HashCache {
    pub fn load(path: PathBuf) -> Self {
        let bytes = fs::read(&path).unwrap_or_default();
        let to_digest = |bytes| Digest(u128::from_le_bytes(bytes));
        let stored = match bytes.as_chunks() {
            ([CACHE_HEADER, pairs @ .., checksum], [])
                if to_digest(*checksum) == Digest::from_bytes(&bytes[..bytes.len() - 16]) =>
            {
                pairs.as_chunks().0.iter().map(|pair| pair.map(to_digest).into()).collect()
            }
            _ => HashMap::new(),
        };
        Self { path, stored, state: Mutex::default() }
    }

    fn lock(&self) -> MutexGuard<'_, CacheState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn hash_file(&self, path: &Path) -> Result<Digest, FileError> {
        let wrap_error = |error| FileError { path: path.to_owned(), kind: FileErrorKind::Read(error) };
        let metadata = fs::metadata(path).map_err(wrap_error)?;
        if !metadata.is_file() {
            return Err(FileError { path: path.to_owned(), kind: FileErrorKind::NotAFile });
        }
        let stamp = Stamp::new(path, &metadata).map_err(wrap_error)?;
        let is_settled = stamp.is_settled();
        let digest =
            match self.stored.get(&stamp.digest).copied().or_else(|| self.lock().current.get(&stamp.digest).copied()) {
                Some(digest) => digest,
                None => File::open(path).and_then(Digest::from_reader).map_err(wrap_error)?,
            };
        self.lock().current.extend(is_settled.then_some((stamp.digest, digest)));
        Ok(digest)
    }

    /// Records a file that was just written. It is saved only if it has settled before the build ends.
    pub fn insert_written_file(&self, path: &Path, digest: Digest) {
        let stamp = fs::metadata(path).and_then(|metadata| Stamp::new(path, &metadata)).ok();
        self.lock().written.extend(stamp.filter(|stamp| !stamp.is_coarse()).map(|stamp| (stamp, digest)));
    }

    /// Stores the hashes of this build. An error is ignored, because it only slows the next one.
    pub fn save(&self) {
        let CacheState { mut current, written } = std::mem::take(&mut *self.lock());
        current.extend(
            written.iter().filter(|(stamp, _)| stamp.is_settled()).map(|(stamp, digest)| (stamp.digest, *digest)),
        );
        if current == self.stored {
            return;
        }
        let pairs = current.into_iter().flat_map(<[_; 2]>::from).flat_map(|digest| digest.0.to_le_bytes());
        let mut bytes = Vec::from_iter(CACHE_HEADER.into_iter().chain(pairs));
        bytes.extend(xxh3_128(&bytes).to_le_bytes());
        _ = self.path.parent().map(fs::create_dir_all);
        _ = write_atomically(self.path.with_file_name(".gitignore"), false, |file| file.write_all(b"*\n"));
        _ = write_atomically(&self.path, true, |file| file.write_all(&bytes));
    }
}
