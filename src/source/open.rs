//! Finds a site and reads its settings. This is apart from `project` because the settings' comments are read by the
//! rules of `content`, which itself uses `project`.

use std::path::Path;

use super::content::remove_comments;
use super::project::{Config, Project};
use crate::base::diag::{Diagnostic, Result, Source};
use crate::base::yaml;

impl Project {
    /// Opens the site at `root`, or else in the nearest folder upwards that has settings, or else here.
    pub fn open(root: Option<&Path>) -> Result<Self> {
        let start = root.unwrap_or(Path::new("."));
        let start = start
            .canonicalize()
            .map_err(|error| Diagnostic::usage(format!("cannot open {}: {error}", start.display())))?;
        let levels = if root.is_some() { 1 } else { usize::MAX };
        let found = start.ancestors().take(levels).find_map(|folder| Some((folder, settings_in(folder)?)));
        let Some((root, names)) = found else {
            return Ok(Self { root: start, config: Config::default(), settings_file: None });
        };
        if let [first, second, ..] = &names[..] {
            return Err(Diagnostic::error(format!("both {first} and {second} hold settings")).hint("keep one of them"));
        }
        let source = Source::read(root, &names[0])?;
        let mut settings = yaml::parse(&source, 0..source.text.len())?;
        remove_comments(&mut settings, &source)?;
        let config = settings.to(&source)?;
        Ok(Self { root: root.to_owned(), config, settings_file: Some(source) })
    }
}

fn settings_in(folder: &Path) -> Option<Vec<String>> {
    let names = folder.read_dir().ok()?.flatten().filter_map(|entry| entry.file_name().into_string().ok());
    let mut names: Vec<String> =
        names.filter(|name| matches!(&*name.to_lowercase(), "glossgen.yaml" | "glossgen.yml")).collect();
    names.sort();
    (!names.is_empty()).then_some(names)
}
