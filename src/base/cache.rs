//! Compiled code, opcode counts and other slow answers, kept outside the site. A cache that is missing, broken or
//! read-only costs only time.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::SystemTime;

use serde::Serialize;
use serde::de::DeserializeOwned;

/// Beyond this size, the entries that were used longest ago are deleted.
pub const LIMIT_BYTES: u64 = 512 << 20;
/// A process looks at the cache's size on its first write, and again each time it has written this much.
const BYTES_BETWEEN_TRIMS: u64 = 16 << 20;
/// An entry's file is named by this many hexadecimal digits.
const NAME_LENGTH: usize = 40;

pub fn folder() -> Option<PathBuf> {
    let chosen = std::env::var_os("GLOSSGEN_CACHE").filter(|folder| !folder.is_empty());
    let folder = chosen.map(PathBuf::from).or_else(|| Some(dirs::cache_dir()?.join("glossgen")))?;
    std::path::absolute(folder).ok()
}

/// Represents an installed file or folder in a key: it changes when that is replaced.
pub fn stamp(path: &Path) -> (String, Option<(u64, SystemTime)>) {
    let state = path.metadata().and_then(|metadata| Ok((metadata.len(), metadata.modified()?)));
    (path.display().to_string(), state.ok())
}

/// The place of one value. Its file holds a digest of the rest, a line of JSON, and any attached bytes.
pub struct Entry(Option<PathBuf>);

impl Entry {
    /// `key` is all that decides the value.
    pub fn new(key: &impl Serialize) -> Self {
        Self::within(folder(), key)
    }

    fn within(folder: Option<PathBuf>, key: &impl Serialize) -> Self {
        let key = serde_json::to_vec(&(env!("CARGO_PKG_VERSION"), key)).ok();
        Self(folder.zip(key).map(|(folder, key)| folder.join(&blake3::hash(&key).to_hex()[..NAME_LENGTH])))
    }

    pub fn read<T: DeserializeOwned>(&self) -> Option<T> {
        self.read_with_bytes().map(|(value, _)| value)
    }

    pub fn read_with_bytes<T: DeserializeOwned>(&self) -> Option<(T, Vec<u8>)> {
        let path = self.0.as_ref()?;
        let bytes = fs::read(path).ok()?;
        let (digest, rest) = bytes.split_first_chunk()?;
        if blake3::hash(rest).as_bytes() != digest {
            return None;
        }
        let end = memchr::memchr(b'\n', rest)?;
        let value = serde_json::from_slice(&rest[..end]).ok()?;
        // The file's time is that of its last use.
        let _ = File::options().write(true).open(path).and_then(|file| file.set_modified(SystemTime::now()));
        Some((value, rest[end + 1..].to_vec()))
    }

    pub fn write(&self, value: &impl Serialize) -> Option<()> {
        self.write_with_bytes(value, &[])
    }

    pub fn write_with_bytes(&self, value: &impl Serialize, bytes: &[u8]) -> Option<()> {
        static WRITTEN_SINCE_TRIM: AtomicU64 = AtomicU64::new(BYTES_BETWEEN_TRIMS);
        let path = self.0.as_ref()?;
        let folder = path.parent()?;
        let contents = [&serde_json::to_vec(value).ok()?, &b"\n"[..], bytes].concat();
        fs::create_dir_all(folder).ok()?;
        let mut file = tempfile::NamedTempFile::new_in(folder).ok()?;
        file.write_all(blake3::hash(&contents).as_bytes()).ok()?;
        file.write_all(&contents).ok()?;
        file.persist(path).ok()?;
        if WRITTEN_SINCE_TRIM.fetch_add(contents.len() as u64, Ordering::Relaxed) >= BYTES_BETWEEN_TRIMS {
            WRITTEN_SINCE_TRIM.store(0, Ordering::Relaxed);
            trim(folder, LIMIT_BYTES);
        }
        Some(())
    }
}

/// Keeps the most recently used entries that fit. Other files in the folder are left alone.
fn trim(folder: &Path, limit: u64) {
    let mut entries = Vec::new();
    for file in folder.read_dir().into_iter().flatten().flatten() {
        let name = file.file_name();
        let is_entry = name.len() == NAME_LENGTH && name.as_encoded_bytes().iter().all(u8::is_ascii_hexdigit);
        if is_entry && let Ok(metadata) = file.metadata() {
            entries.push((metadata.modified().ok(), metadata.len(), file.path()));
        }
    }
    entries.sort();
    let mut total = 0;
    for (_, bytes, path) in entries.iter().rev() {
        total += bytes;
        if total > limit {
            let _ = fs::remove_file(path);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn a_damaged_entry_is_a_miss() {
        let folder = tempfile::tempdir().unwrap();
        let entry = |key: &str| Entry::within(Some(folder.path().join("new")), &key);
        entry("a").write_with_bytes(&1234, b"\n\0").unwrap();
        assert_eq!(entry("a").read_with_bytes(), Some((1234, b"\n\0".to_vec())));
        assert_eq!(entry("b").read::<u32>(), None);
        let path = entry("a").0.unwrap();
        let bytes = fs::read(&path).unwrap();
        fs::write(&path, &bytes[..bytes.len() - 1]).unwrap();
        assert_eq!(entry("a").read::<u32>(), None);
    }

    #[test]
    fn a_full_cache_loses_only_the_entries_used_longest_ago() {
        let folder = tempfile::tempdir().unwrap();
        let entry = |key: u64| Entry::within(Some(folder.path().to_owned()), &key);
        for key in 0..3 {
            entry(key).write_with_bytes(&key, &[0; 1000]).unwrap();
            let file = File::options().write(true).open(entry(key).0.unwrap()).unwrap();
            file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(key)).unwrap();
        }
        fs::write(folder.path().join("notes.txt"), [0; 5000]).unwrap();
        assert_eq!(entry(0).read(), Some(0));
        trim(folder.path(), 2500);
        assert_eq!([0, 1, 2].map(|key| entry(key).read()), [Some(0), None, Some(2)]);
        assert!(folder.path().join("notes.txt").exists());
    }
}
