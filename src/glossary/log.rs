//! Which commits changed each file of a site. Git reads its history once for all files.

use std::collections::HashMap;
use std::path::Path;

use crate::base::git;

/// With these, git prints each commit's hash, and then two fields for each file that the commit changed:
/// `:OLD_MODE NEW_MODE OLD_HASH NEW_HASH STATUS`, and its path. A file that was moved has both of its paths.
const LIST_CHANGES: &[&str] =
    &["log", "--no-show-signature", "--relative", "--raw", "--no-abbrev", "-z", "--format=%H"];

pub struct Log<'a> {
    root: &'a Path,
    /// The hashes, the newest first.
    commits: Vec<String>,
    /// By the path from the site's root, the newest first.
    changes: HashMap<String, Vec<Change>>,
}

struct Change {
    /// The commit's position in `Log::commits`.
    position: usize,
    /// The hash of the file's new contents.
    contents: String,
    /// The file is new, or was moved or copied here.
    adds_path: bool,
}

/// A file, as one commit left it.
pub struct Version<'a> {
    pub commit: &'a str,
    /// The path that the file had then, from the site's root.
    pub path: &'a str,
    change: &'a Change,
}

impl Version<'_> {
    /// The file's contents. They are empty if the commit removed it.
    pub fn read(&self, files: &mut git::Files) -> Vec<u8> {
        files.read_object(&self.change.contents).unwrap_or_default()
    }
}

impl<'a> Log<'a> {
    /// It is empty if git is not installed, or if the site is in no repository.
    pub fn read(root: &'a Path) -> Self {
        let mut log = Self { root, commits: Vec::new(), changes: HashMap::new() };
        let text = list_changes(root, &["--full-history", "--sparse", "--no-follow", "--no-renames", "--", "."]);
        let mut fields = text.split('\0');
        while let Some(field) = fields.next() {
            match field.split_whitespace().collect::<Vec<_>>()[..] {
                [commit] => log.commits.push(commit.to_owned()),
                [.., contents, status] => {
                    let position = log.commits.len() - 1;
                    let change = Change { position, contents: contents.to_owned(), adds_path: status == "A" };
                    log.changes.entry(fields.next().unwrap_or_default().to_owned()).or_default().push(change);
                }
                [] => {}
            }
        }
        log
    }

    /// The last version of a file that was committed.
    pub fn newest(&self, path: &str) -> Option<Version<'_>> {
        self.newest_from(0, path)
    }

    /// The version before this one. It follows a file that was moved or copied.
    pub fn before(&self, version: &Version) -> Option<Version<'_>> {
        let earlier_path = if version.change.adds_path { self.path_before(version) } else { None };
        self.newest_from(version.change.position + 1, earlier_path.as_deref().unwrap_or(version.path))
    }

    /// The same as `newest`, without the commits that are newer than the one at this position.
    fn newest_from(&self, position: usize, path: &str) -> Option<Version<'_>> {
        let (path, changes) = self.changes.get_key_value(path)?;
        let change = changes.get(changes.partition_point(|change| change.position < position))?;
        Some(Version { commit: &self.commits[change.position], path, change })
    }

    /// Where a commit took a file from. Finding this is slow, so git is asked about only this commit and this file.
    fn path_before(&self, version: &Version) -> Option<String> {
        let text = list_changes(self.root, &["--follow", "--max-count=1", version.commit, "--", version.path]);
        match text.split_terminator('\0').collect::<Vec<_>>()[..] {
            [_commit, _change, old_path, _new_path] => Some(old_path.to_owned()),
            _ => None,
        }
    }
}

fn list_changes(root: &Path, options: &[&str]) -> String {
    let bytes = git::bytes(root, &[LIST_CHANGES, options].concat()).unwrap_or_default();
    String::from_utf8_lossy(&bytes).into_owned()
}
