//! The only code that writes the output folder.
//!
//! If the folder has an earlier site, changed files wait in a staging folder until all are made, so a failed build harms
//! nothing. If moving them in fails, every move is undone. The home page is removed first and written last, so a
//! killed build never looks complete.

mod manifest;
mod moves;
mod paths;

use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::{fs, io};

use foldhash::HashSet;

use crate::base::diag::{Diagnostic, Result};
use crate::base::paths::fold_path;
use crate::site::Sink;
use crate::source::project::{Project, SOURCE_FOLDERS};
use manifest::Manifest;
use moves::Moves;
use paths::Paths;

pub use paths::DryRun;

const STAGING: &str = ".glossgen-unfinished";
const HOME: &str = "index.html";

pub struct Output {
    folder: PathBuf,
    staging: PathBuf,
    manifest: Manifest,
    /// The files of this build.
    files: Paths<State>,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Unchanged,
    /// Written in its place, since there was no site to harm.
    Placed,
    Staged,
}

pub struct Summary {
    pub files: usize,
    pub changed: usize,
    pub removed: usize,
}

fn drafts_refused(folder: &Path) -> Diagnostic {
    Diagnostic::error(format!("{} is for the published site, and takes no drafts", folder.display()))
        .hint("leave out `--out`, and the preview goes to preview/")
}

impl Output {
    /// `public/` or `preview/`, unless another is given.
    pub fn folder(project: &Project, given: Option<&Path>, drafts: bool) -> PathBuf {
        given.map_or_else(|| project.root.join(if drafts { "preview" } else { "public" }), Path::to_owned)
    }

    /// Whether an earlier build wrote this folder.
    pub fn exists(folder: &Path) -> bool {
        folder.join(manifest::NAME).is_file()
    }

    pub fn open(project: &Project, folder: &Path, drafts: bool) -> Result<Self> {
        let real = real_path(folder);
        if drafts
            && (real.starts_with(real_path(&project.root.join("public"))) || real.ancestors().skip(1).any(Self::exists))
        {
            return Err(drafts_refused(folder));
        }
        if let Some(source) = SOURCE_FOLDERS.iter().find(|source| real.starts_with(project.root.join(source))) {
            return Err(Diagnostic::usage(format!("the output cannot go into {source}/"))
                .hint("name another folder with `--out`"));
        }
        let manifest = Manifest::open(&real, drafts)?;
        let staging = real.join(STAGING);
        ignore_not_found(fs::remove_dir_all(&staging))
            .and_then(|()| fs::create_dir(&staging))
            .map_err(|error| Diagnostic::io("write to", folder, error))?;
        Ok(Self { folder: real, staging, manifest, files: Paths::default() })
    }

    /// Speeds up a first build that will write these files. It does nothing in a later build, where one of these
    /// paths may be a file that glossgen did not write.
    pub fn announce<'a>(&mut self, paths: impl Iterator<Item = &'a str>) -> Result<()> {
        if self.manifest.is_new { self.manifest.announce(paths) } else { Ok(()) }
    }

    /// Puts the new site in place of the old.
    pub fn commit(mut self) -> Result<Summary> {
        let files = self.files.take();
        let kept: HashSet<&String> = files.iter().map(|(path, _)| path).collect();
        let mut obsolete: Vec<&String> = self.manifest.files.iter().filter(|old| !kept.contains(old)).collect();
        obsolete.sort_unstable();
        let summary = Summary {
            files: files.len(),
            changed: files.iter().filter(|(_, state)| *state != State::Unchanged).count(),
            removed: obsolete.len(),
        };
        let mut moves = Moves::default();
        if summary.changed + summary.removed > 0
            && let Err(error) = self.move_in(&files, &obsolete, &mut moves)
        {
            moves.undo();
            self.discard(&files);
            return Err(error);
        }
        self.manifest.replace(files.iter().map(|(path, _)| path.as_str()), &self.staging.join(manifest::NAME))?;
        fs::remove_dir_all(&self.staging).map_err(|error| Diagnostic::io("remove", &self.staging, error))?;
        Ok(summary)
    }

    /// Moves the old files out, into the staging folder, and the new ones in.
    fn move_in(&self, files: &[(String, State)], obsolete: &[&String], moves: &mut Moves) -> Result<()> {
        let set_aside = |path: &str, moves: &mut Moves| match self.own_file(path) {
            Some(file) => moves.make(file, self.staging.join(format!(".glossgen-old-{}", moves.count()))),
            None => Ok(()),
        };
        let mut staged: Vec<&str> =
            files.iter().filter(|(_, state)| *state == State::Staged).map(|(path, _)| path.as_str()).collect();
        if files.contains(&(HOME.to_owned(), State::Unchanged)) {
            moves.make(self.folder.join(HOME), self.staging.join(HOME))?;
            staged.push(HOME);
        } else if self.manifest.files.contains(HOME) {
            set_aside(HOME, moves)?;
        }
        for path in obsolete {
            set_aside(path, moves)?;
            self.remove_empty_folders(path);
        }
        staged.sort_by_key(|path| *path == HOME);
        for path in staged {
            self.manifest.add(path)?;
            if self.manifest.files.contains(path) {
                set_aside(path, moves)?;
            }
            moves.make(self.staging.join(path), self.folder.join(path))?;
        }
        Ok(())
    }

    /// Removes what a failed build wrote. Anything that stays behind is listed, and the next build removes it.
    pub fn abandon(mut self) {
        let files = self.files.take();
        self.discard(&files);
    }

    fn discard(&self, files: &[(String, State)]) {
        for (path, state) in files {
            if *state == State::Placed
                && let Some(file) = self.own_file(path)
            {
                let _ = fs::remove_file(file);
            }
            if *state != State::Unchanged {
                self.remove_empty_folders(path);
            }
        }
        let _ = fs::remove_dir_all(&self.staging);
    }

    /// The file that has this path, if there is one. What a link to a folder leads to is not glossgen's.
    fn own_file(&self, path: &str) -> Option<PathBuf> {
        let file = self.folder.join(path);
        let is_file = file.symlink_metadata().is_ok_and(|found| !found.is_dir());
        (is_file && is_reached_without_links(&file)).then_some(file)
    }

    /// Removes the folders that lead to a file, as far as they are empty.
    fn remove_empty_folders(&self, path: &str) {
        let file = self.folder.join(path);
        if is_reached_without_links(&file) {
            let mut folders = file.ancestors().skip(1).take_while(|folder| *folder != self.folder);
            let _ = folders.try_for_each(|folder| ignore_not_found(fs::remove_dir(folder)));
        }
    }

    fn state_of(&self, path: &str, bytes: &[u8]) -> Result<State> {
        if self.manifest.is_new && path != HOME {
            return Ok(State::Placed);
        }
        let file = self.folder.join(path);
        if self.manifest.files.contains(path) {
            return Ok(if has_contents(&file, bytes) { State::Unchanged } else { State::Staged });
        }
        // Where letter case does not count, the file may be glossgen's under its old spelling.
        if file.symlink_metadata().is_ok()
            && !self.manifest.files.iter().any(|old| old != path && fold_path(old) == fold_path(path))
        {
            let error = Diagnostic::error(format!("{} is in the way, and glossgen did not write it", file.display()));
            return Err(error.hint("move it elsewhere"));
        }
        Ok(State::Staged)
    }
}

impl Sink for Output {
    fn write(&self, path: &str, bytes: &[u8]) -> Result<()> {
        let state = self.files.claim(path, || self.state_of(path, bytes))?;
        let file = match state {
            State::Unchanged => return Ok(()),
            State::Placed => self.manifest.add(path).map(|()| self.folder.join(path))?,
            State::Staged => self.staging.join(path),
        };
        with_folders(&file, || fs::write(&file, bytes)).map_err(|error| Diagnostic::io("write", &file, error))
    }
}

/// It reads at most one byte more than `bytes` has, so it need not ask for the file's size.
fn has_contents(file: &Path, bytes: &[u8]) -> bool {
    let limit = bytes.len() + 1;
    let mut found = Vec::with_capacity(limit);
    let read = fs::File::open(file).and_then(|file| file.take(limit as u64).read_to_end(&mut found));
    read.is_ok() && found == bytes
}

fn is_reached_without_links(file: &Path) -> bool {
    file.parent().is_some_and(|parent| real_path(parent) == parent)
}

/// Makes a file, and its folders only if that fails: most folders exist already.
fn with_folders(file: &Path, make: impl Fn() -> io::Result<()>) -> io::Result<()> {
    make().or_else(|error| match (error.kind(), file.parent()) {
        (ErrorKind::NotFound, Some(folder)) => fs::create_dir_all(folder).and_then(|()| make()),
        _ => Err(error),
    })
}

fn ignore_not_found(result: io::Result<()>) -> io::Result<()> {
    result.or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

/// The absolute path with links followed, as far as it exists.
fn real_path(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| {
        let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        match (path.parent(), path.file_name()) {
            (Some(parent), Some(name)) => real_path(parent).join(name),
            (Some(parent), None) => real_path(parent).parent().map_or(path.clone(), Path::to_owned),
            (None, _) => path,
        }
    })
}
