//! A kernel's source file and the site's headers that it includes.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex};

use super::config::Config;
use crate::base::diag::{Diagnostic, Result, Source, Span};
use crate::base::paths::{folder_of, join};
use crate::base::yaml::TextOr;
use crate::model::fingerprint;
use crate::source::project::Project;

pub struct Sources {
    pub files: Vec<Arc<Source>>,
    pub folders: Vec<String>,
    pub digest: blake3::Hash,
}

/// Reads a configuration's files once, however many runs it has. The key is the source and the include folders.
#[derive(Default)]
pub struct Cache(Mutex<HashMap<Vec<String>, Arc<Sources>>>);

impl Cache {
    pub fn get(&self, project: &Project, config: &Config, yaml: &Arc<Source>) -> Result<Arc<Sources>> {
        let folders = config.include.iter().filter_map(|item| match &item.value {
            TextOr::Text(folder) => Some((folder, &item.range)),
            TextOr::Map(_) => None,
        });
        let named = || config.source.iter().map(|source| (&source.value, &source.range)).chain(folders.clone());
        let key: Vec<String> = named().map(|(path, _)| path.clone()).collect();
        let mut cache = self.0.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        if let Some(sources) = cache.get(&key) {
            return Ok(Arc::clone(sources));
        }
        let mut folders = named()
            .map(|(path, range)| {
                let span = yaml.span(range.clone());
                let missing = Diagnostic::error(format!("`{path}` does not exist")).at(span.clone());
                find(project, folder_of(&yaml.path), path, &span)?
                    .ok_or(missing.hint("the path starts from this configuration's folder"))
            })
            .collect::<Result<Vec<_>>>()?;
        let files = if config.source.is_some() { read(project, &folders.remove(0), &folders)? } else { Vec::new() };
        let sources = Arc::new(Sources { digest: fingerprint::of_sources(&files), files, folders });
        cache.insert(key, Arc::clone(&sources));
        Ok(sources)
    }
}

/// The path from the site's root, if the file exists.
fn find(project: &Project, folder: &str, relative: &str, span: &Span) -> Result<Option<String>> {
    match join(folder, relative).filter(|_| !Path::new(relative).has_root()) {
        Some(path) if !project.root.join(&path).exists() => Ok(None),
        Some(path) if project.contains(Path::new(&path)) => Ok(Some(path)),
        _ => Err(Diagnostic::error(format!("`{relative}` lies outside the site"))
            .at(span.clone())
            .hint("copy it into kernels/")),
    }
}

/// An include that is none of the site's files is left for the compiler to find.
fn read(project: &Project, source: &str, folders: &[String]) -> Result<Vec<Arc<Source>>> {
    let mut files = vec![Source::read(&project.root, source)?];
    let mut next = 0;
    while let Some(file) = files.get(next).cloned() {
        next += 1;
        for (name, span) in includes(&file) {
            let places = [folder_of(&file.path)].into_iter().chain(folders.iter().map(String::as_str));
            let found =
                places.filter_map(|folder| find(project, folder, name, &span).transpose()).next().transpose()?;
            if let Some(path) =
                found.filter(|path| project.root.join(path).is_file() && files.iter().all(|known| known.path != *path))
            {
                files.push(Source::read(&project.root, &path)?);
            }
        }
    }
    Ok(files)
}

fn includes(file: &Arc<Source>) -> impl Iterator<Item = (&str, Span)> {
    let mut end = 0;
    file.text.split_inclusive('\n').filter_map(move |line| {
        end += line.len();
        let rest = crate::model::spec::included(line)?;
        let (name, _) = rest.strip_prefix(['"', '<'])?.split_once(['"', '>'])?;
        let start = end - rest.len() + 1;
        Some((name, file.span(start..start + name.len())))
    })
}
