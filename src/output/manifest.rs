//! The list of the files that glossgen wrote into a folder. A file is listed before it is made, so that a killed build
//! leaves nothing unlisted.

use std::fs::File;
use std::io::{Read, Write};
use std::path::{Component, Path, PathBuf};

use foldhash::HashSet;

use crate::base::diag::{Diagnostic, Result};

pub const NAME: &str = ".glossgen-files";
const PUBLISHED: &str = "# Written by glossgen build, which may remove these files and no others.";
const PREVIEW: &str =
    "# Written by glossgen build --drafts, which may remove these files and no others. Do not publish this folder.";

pub struct Manifest {
    path: PathBuf,
    /// Locked while the build lasts, and open for appending.
    file: File,
    header: &'static str,
    text: String,
    /// The folder was empty.
    pub is_new: bool,
    /// What earlier builds wrote.
    pub files: HashSet<String>,
    /// What this build has listed in advance.
    announced: HashSet<Box<str>>,
}

impl Manifest {
    pub fn open(folder: &Path, drafts: bool) -> Result<Self> {
        let path = folder.join(NAME);
        let failed = |error| Diagnostic::io("write to", folder, error);
        std::fs::create_dir_all(folder).map_err(failed)?;
        let is_new = !path.is_file();
        let is_foreign = |file: std::fs::DirEntry| {
            ![".DS_Store", ".gitkeep", "Thumbs.db"].iter().any(|name| file.file_name() == *name)
        };
        if is_new && folder.read_dir().map_err(failed)?.flatten().any(is_foreign) {
            let error = Diagnostic::error(format!("{} holds files that glossgen did not write", folder.display()));
            return Err(error.hint("empty it, or name another folder with `--out`"));
        }
        let mut file = File::options().read(true).append(true).create(true).open(&path).map_err(failed)?;
        if let Err(std::fs::TryLockError::WouldBlock) = file.try_lock() {
            return Err(Diagnostic::error(format!("another build is writing to {}", folder.display()))
                .hint("wait for it to end"));
        }
        let mut text = String::new();
        file.read_to_string(&mut text).map_err(failed)?;
        if drafts && !text.is_empty() && !text.starts_with(PREVIEW) {
            return Err(super::drafts_refused(folder));
        }
        let header = if drafts { PREVIEW } else { PUBLISHED };
        if text.is_empty() {
            file.write_all(format!("{header}\n").as_bytes()).map_err(failed)?;
        }
        let stays_inside = |path: &&str| {
            !path.is_empty() && Path::new(path).components().all(|part| matches!(part, Component::Normal(_)))
        };
        let files = text.lines().skip(1).filter(stays_inside).map(str::to_owned).collect();
        Ok(Self { path, file, header, text, is_new, files, announced: Default::default() })
    }

    /// Lists many files with one write.
    pub fn announce<'a>(&mut self, paths: impl Iterator<Item = &'a str>) -> Result<()> {
        self.announced = paths.filter(|path| !path.contains(['\n', '\r'])).map(Into::into).collect();
        self.append(&self.announced.iter().flat_map(|path| [path, "\n"]).collect::<String>())
    }

    pub fn add(&self, path: &str) -> Result<()> {
        if self.announced.contains(path) { Ok(()) } else { self.append(&format!("{path}\n")) }
    }

    fn append(&self, lines: &str) -> Result<()> {
        (&self.file).write_all(lines.as_bytes()).map_err(|error| Diagnostic::io("write", &self.path, error))
    }

    /// Makes these the listed files. `scratch` is a free path beside it.
    pub fn replace<'a>(self, files: impl Iterator<Item = &'a str>, scratch: &Path) -> Result<()> {
        let text: String = [self.header].into_iter().chain(files).flat_map(|line| [line, "\n"]).collect();
        if text == self.text && self.file.metadata().is_ok_and(|now| now.len() == text.len() as u64) {
            return Ok(());
        }
        let replaced = std::fs::write(scratch, text).and_then(|()| std::fs::rename(scratch, &self.path));
        replaced.map_err(|error| Diagnostic::io("write", &self.path, error))
    }
}
