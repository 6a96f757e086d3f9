//! Noticing changes to the files that a site is made from.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use notify::{Config, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use crate::base::diag::{Diagnostic, Result};
use crate::base::paths::extension;
use crate::model::spec::Run;
use crate::source::project::is_litter;

const FOLDERS: [&str; 5] = ["content", "kernels", "measurements", "static", "themes"];

pub struct Watch {
    root: PathBuf,
    watcher: RecommendedWatcher,
    watched: BTreeSet<PathBuf>,
    /// The kernels' sources that lie outside those folders.
    strays: BTreeSet<PathBuf>,
}

impl Watch {
    /// `changed` gets the paths of each change. If they are not known, it gets the root.
    pub fn new(root: &Path, changed: impl Fn(Vec<PathBuf>) + Send + 'static) -> Result<Self> {
        let everything = vec![root.to_owned()];
        let handler = move |event: notify::Result<notify::Event>| {
            changed(event.ok().filter(|event| !event.need_rescan()).map_or(everything.clone(), |event| event.paths));
        };
        let watcher = RecommendedWatcher::new(handler, Config::default().with_event_kinds(EventKindMask::CORE));
        let watcher = watcher.map_err(|error| Diagnostic::io("watch", root, error))?;
        Ok(Self { root: root.to_owned(), watcher, watched: BTreeSet::new(), strays: BTreeSet::new() })
    }

    /// Takes in the folders that have appeared, and the sources of these runs. The root is watched without what lies
    /// below it, which may be a large build folder.
    pub fn extend(&mut self, runs: &[Run]) -> Result<()> {
        let sources = runs.iter().flat_map(|run| &run.files).map(|file| Path::new(&file.path));
        let strays = sources.filter(|path| !FOLDERS.iter().any(|folder| path.starts_with(folder)));
        self.strays.extend(strays.map(|path| self.root.join(path)));
        let shallow = self.strays.iter().filter_map(|path| path.parent()).chain([self.root.as_path()]);
        let mut wanted: BTreeMap<_, _> =
            shallow.map(|folder| (folder.to_owned(), RecursiveMode::NonRecursive)).collect();
        wanted.extend(FOLDERS.map(|folder| (self.root.join(folder), RecursiveMode::Recursive)));
        for (folder, mode) in wanted {
            if !self.watched.contains(&folder) && folder.is_dir() {
                self.watcher.watch(&folder, mode).map_err(|error| Diagnostic::io("watch", &folder, error))?;
                self.watched.insert(folder);
            }
        }
        Ok(())
    }

    /// Whether a change to these paths bears on the site.
    pub fn matters(&mut self, paths: &[PathBuf]) -> bool {
        // Such a folder may have been replaced, and must be watched anew.
        let replaced = paths.iter().filter(|path| self.watched.remove(*path)).count();
        replaced > 0 || paths.iter().any(|path| self.strays.contains(path) || self.is_source(path))
    }

    fn is_source(&self, path: &Path) -> bool {
        let Ok(path) = path.strip_prefix(&self.root) else { return false };
        let top = path.iter().next().unwrap_or_default().to_string_lossy();
        let is_settings = extension(&top, &["yaml", "yml"]).is_some_and(|stem| stem.eq_ignore_ascii_case("glossgen"));
        (is_settings || FOLDERS.contains(&&*top)) && !path.iter().any(is_litter)
    }
}
