//! Compiled kernels and opcode counts, kept outside the site. A cache that is missing, broken or read-only costs only
//! time.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub fn folder() -> Option<PathBuf> {
    let chosen = std::env::var_os("GLOSSGEN_CACHE").filter(|folder| !folder.is_empty());
    chosen.map(PathBuf::from).or_else(|| Some(dirs::cache_dir()?.join("glossgen")))
}

/// Stands in a key for an installed file or folder: it changes when that is replaced.
pub fn stamp(path: &Path) -> (String, Option<(u64, SystemTime)>) {
    let state = path.metadata().and_then(|metadata| Ok((metadata.len(), metadata.modified()?)));
    (path.display().to_string(), state.ok())
}

/// The place of one value. Its file starts with a digest of the rest.
pub struct Entry(Option<PathBuf>);

impl Entry {
    /// `key` is all that decides the value.
    pub fn new(key: &impl Serialize) -> Self {
        Self::within(folder(), key)
    }

    fn within(folder: Option<PathBuf>, key: &impl Serialize) -> Self {
        let key = serde_json::to_vec(&(env!("CARGO_PKG_VERSION"), key)).ok();
        Self(folder.zip(key).map(|(folder, key)| folder.join(&blake3::hash(&key).to_hex()[..40])))
    }

    pub fn read<T: DeserializeOwned>(&self) -> Option<T> {
        let bytes = std::fs::read(self.0.as_ref()?).ok()?;
        let (digest, json) = bytes.split_first_chunk()?;
        (blake3::hash(json).as_bytes() == digest).then(|| serde_json::from_slice(json).ok())?
    }

    pub fn write(&self, value: &impl Serialize) -> Option<()> {
        let (path, json) = (self.0.as_ref()?, serde_json::to_vec(value).ok()?);
        std::fs::create_dir_all(path.parent()?).ok()?;
        let mut file = tempfile::NamedTempFile::new_in(path.parent()?).ok()?;
        file.write_all(&[blake3::hash(&json).as_bytes(), &json[..]].concat()).ok()?;
        file.persist(path).ok().map(drop)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_damaged_entry_is_a_miss() {
        let folder = tempfile::tempdir().unwrap();
        let entry = |key: &str| Entry::within(Some(folder.path().join("new")), &key);
        entry("a").write(&1234).unwrap();
        assert_eq!((entry("a").read(), entry("b").read::<u32>()), (Some(1234), None));
        let path = entry("a").0.unwrap();
        let bytes = std::fs::read(&path).unwrap();
        std::fs::write(&path, &bytes[..bytes.len() - 1]).unwrap();
        assert_eq!(entry("a").read::<u32>(), None);
    }
}
