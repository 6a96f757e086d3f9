//! The folder in which host code works: a temporary copy of the files that its run names, and of no others.

use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::model::spec::Run;
use crate::worker::compile::files::{cannot_write, copy_run};
use crate::worker::fault::Result;

pub struct Folder {
    root: TempDir,
    /// The copy of the configuration's folder.
    pub working: PathBuf,
}

impl Folder {
    pub fn new(run: &Run) -> Result<Self> {
        let root = copy_run(run)?;
        // A fingerprint does not cover a file's permissions, so no run may depend on them.
        #[cfg(unix)]
        for path in run.files.iter().map(|file| &file.path).chain(run.binary_files.iter().map(|file| &file.path)) {
            let executable = std::os::unix::fs::PermissionsExt::from_mode(0o700);
            std::fs::set_permissions(root.path().join(path), executable).map_err(cannot_write)?;
        }
        Ok(Self { working: root.path().join(&run.folder), root })
    }

    /// The copy of the site's root.
    pub fn root(&self) -> &Path {
        self.root.path()
    }

    /// Makes it this process's current folder, until what it gives is dropped.
    pub fn enter(self) -> Result<Entered> {
        let before = std::env::current_dir().map_err(cannot_write)?;
        std::env::set_current_dir(&self.working).map_err(cannot_write)?;
        Ok(Entered { folder: self, before })
    }
}

pub struct Entered {
    pub folder: Folder,
    before: PathBuf,
}

impl Drop for Entered {
    fn drop(&mut self) {
        let _ = std::env::set_current_dir(&self.before);
    }
}
