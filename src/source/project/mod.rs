//! A site on disk: its root, its settings and its files.

mod config;
mod people;
mod write;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::base::diag::{Diagnostic, Source};
use crate::base::yaml::Spanned;

pub use config::{BaseUrl, Config, Tolerance};
pub use people::{People, Person};
pub use write::{Replacement, replace_all, write_atomically};

/// The folders that a site is made from.
pub const SOURCE_FOLDERS: [&str; 5] = ["content", "kernels", "measurements", "static", "themes"];

#[derive(Clone, Debug)]
pub struct Project {
    /// Absolute, with links followed.
    pub root: PathBuf,
    pub config: Config,
    /// The file that `config` is from.
    pub settings_file: Option<Arc<Source>>,
}

impl Project {
    /// Gives an error the place of the setting that it is about.
    pub fn in_settings<T>(&self, error: Diagnostic, setting: &Spanned<T>) -> Diagnostic {
        Diagnostic { span: self.settings_file.as_ref().map(|file| file.span(setting.range.clone())), ..error }
    }

    /// The files under a folder of the site, sorted, as paths from its root. The temporary files of editors and
    /// operating systems are skipped, and a link that leads out of the site is reported and not followed.
    pub fn files(&self, folder: &str, diagnostics: &mut Vec<Diagnostic>) -> Vec<String> {
        let top = self.root.join(folder);
        let mut files = Vec::new();
        if !top.is_dir() {
            return files;
        }
        let mut walk = walkdir::WalkDir::new(top).follow_links(true).into_iter();
        while let Some(entry) = walk.next() {
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) if error.path().and_then(Path::file_name).is_some_and(is_ignored) => continue,
                Err(error) => {
                    diagnostics.push(Diagnostic::io("read", Path::new(folder), error));
                    continue;
                }
            };
            let relative = entry.path().strip_prefix(&self.root).unwrap_or(entry.path());
            let ignored = is_ignored(entry.file_name()) || is_merge_copy(entry.path());
            let outside = !ignored && (entry.path_is_symlink() || entry.depth() == 0) && !self.contains(entry.path());
            if outside {
                let error = Diagnostic::error(format!("{} is a link that leads out of the site", relative.display()));
                diagnostics.push(error.hint("copy it into the site instead"));
            }
            if entry.file_type().is_dir() && (ignored || outside) {
                walk.skip_current_dir();
            } else if entry.file_type().is_file() && !ignored && !outside {
                match relative.to_str() {
                    Some(path) if path.contains(char::is_control) => diagnostics.push(
                        Diagnostic::error(format!("the name {} has a control character", path.escape_debug()))
                            .hint("rename it"),
                    ),
                    Some(path) => files.push(path.replace(std::path::MAIN_SEPARATOR, "/")),
                    None => diagnostics.push(
                        Diagnostic::error(format!("the name {} is not Unicode", relative.display())).hint("rename it"),
                    ),
                }
            }
        }
        files.sort_unstable();
        files
    }

    /// Whether the file exists and, with links followed, is in the site.
    pub fn contains(&self, path: &Path) -> bool {
        self.root.join(path).canonicalize().is_ok_and(|real| real.starts_with(&self.root))
    }
}

/// Whether a file or folder of this name belongs to an editor or an operating system, and not to the site.
pub fn is_ignored(name: &std::ffi::OsStr) -> bool {
    let name = name.to_string_lossy();
    name.starts_with('.')
        || name.starts_with("~$")
        || name.ends_with('~')
        || (name.starts_with('#') && name.ends_with('#'))
        || ["Thumbs.db", "desktop.ini", "__MACOSX", "@eaDir", "Icon\r"]
            .iter()
            .any(|ignored| ignored.eq_ignore_ascii_case(&name))
}

/// Whether it is a copy that `git mergetool` made of a file beside it, as `warp_LOCAL_1234.md` is of `warp.md`.
fn is_merge_copy(path: &Path) -> bool {
    let original = || {
        let (rest, process) = path.file_stem()?.to_str()?.rsplit_once('_')?;
        let (stem, side) = rest.rsplit_once('_')?;
        let is_copy = ["BACKUP", "BASE", "LOCAL", "REMOTE"].contains(&side) && process.parse::<u32>().is_ok();
        is_copy.then(|| path.with_file_name(stem).with_added_extension(path.extension().unwrap_or_default()))
    };
    original().is_some_and(|original| original.exists())
}
