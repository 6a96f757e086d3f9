//! Finds, in git's history, an entry as it was when it was sealed.

use std::path::Path;
use std::sync::Arc;

use super::log::{Log, Version};
use crate::base::diag::Source;
use crate::base::git;
use crate::gate::has_sealed_text;
use crate::source::content::Entry;

pub struct SealedVersion {
    /// The commit that added the seal or, if the seal is not committed yet, the last one.
    pub commit: String,
    pub source: Arc<Source>,
    /// The seal confirms that this is the text that was reviewed. An edit made between signing and committing would
    /// otherwise look reviewed.
    pub is_certain: bool,
}

pub fn find_sealed(root: &Path, log: &Log, files: &mut git::Files, entry: &Entry) -> Option<SealedVersion> {
    let seal = entry.meta.seal.as_deref()?;
    let mut next = log.newest(&entry.source.path).or_else(|| log.newest(&path_before_move(root, seal)?));
    let (mut first_with_seal, mut reviewed_text) = (None, None);
    while let Some(version) = next {
        if let Some(old) = read_entry(files, &version, entry) {
            let has_seal =
                old.meta.seal.as_deref().is_some_and(|own| own.split_whitespace().eq(seal.split_whitespace()));
            if (has_seal || reviewed_text.is_none()) && has_sealed_text(&old, seal) {
                reviewed_text = Some(Arc::clone(&old.source));
            }
            if !has_seal {
                break;
            }
            first_with_seal = Some((version.commit.to_owned(), old.source));
        }
        next = log.before(&version);
    }
    match (first_with_seal, reviewed_text) {
        (Some((commit, _)), Some(source)) => Some(SealedVersion { commit, source, is_certain: true }),
        (Some((commit, source)), None) => Some(SealedVersion { commit, source, is_certain: false }),
        (None, Some(source)) => {
            Some(SealedVersion { commit: git::text(root, &["rev-parse", "HEAD"])?, source, is_certain: true })
        }
        (None, None) => None,
    }
}

/// An earlier version of an entry. `None` if it cannot be parsed.
fn read_entry(files: &mut git::Files, version: &Version, entry: &Entry) -> Option<Entry> {
    let path = version.path;
    let source = text_of(path, &version.read(files))?;
    let route = if path == entry.source.path { entry.route.as_str() } else { path.rsplit_once('.')?.0 };
    Entry::parse(source, route.to_owned(), route.to_owned()).ok()
}

/// Where the last commit has the seal, for an entry whose move is not committed yet.
fn path_before_move(root: &Path, seal: &str) -> Option<String> {
    let found = git::text(
        root,
        &["grep", "--no-full-name", "--no-color", "-l", "-z", "-F", "-e", seal, "HEAD", "--", "content"],
    )?;
    Some(found.split('\0').next()?.strip_prefix("HEAD:")?.to_owned())
}

/// `None` for a binary file.
pub fn text_of(path: &str, bytes: &[u8]) -> Option<Arc<Source>> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    (!malformed && !text.contains('\0')).then(|| Source::new(path, text))
}
