//! kernels/: configurations and parameters to checked runs, each with its fingerprint.

mod args;
mod checks;
mod command;
mod config;
mod fill;
mod imports;
mod kind;
mod launch;
mod listed;
mod numbers;
mod program;
mod readings;
mod sources;
mod spec;
mod substitute;

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;

use crate::base::diag::{Diagnostic, Result, Source, Span};
use crate::base::paths::{extension, fold_path, folder_of};
use crate::base::yaml::{self, Kind, Node};
use crate::model::spec::Run;
use crate::model::{Param, Params, fingerprint};
use crate::source::project::Project;
use numbers::Numbers;

pub use config::Config;
pub use numbers::number_of;

const YAML: &[&str] = &["yaml", "yml"];

/// The site's kernel configurations by name. One that cannot be read keeps its fault until something names it.
pub struct Kernels(BTreeMap<String, Result<Arc<Kernel>>>);

impl Kernels {
    pub fn load(project: &Project, diagnostics: &mut Vec<Diagnostic>) -> Self {
        let files = project.files("kernels", diagnostics);
        let loaded = files.par_iter().filter_map(|path| {
            let name = extension(path.strip_prefix("kernels/")?, YAML)?;
            Some((path, fold_path(name), Kernel::load(project, path, fold_path(name)).map(Arc::new)))
        });
        let (mut kernels, mut paths) = (BTreeMap::new(), BTreeMap::new());
        for (path, name, kernel) in loaded.collect::<Vec<_>>() {
            let twice = paths.insert(name.clone(), path).map(|first| {
                Diagnostic::error(format!("{first} and {path} are both the kernel `{name}`"))
                    .hint("rename or remove one of them")
            });
            kernels.insert(name, twice.map_or(kernel, Err));
        }
        Self(kernels)
    }

    /// The kernel that is named at `span`.
    pub fn get(&self, name: &str, span: impl FnOnce() -> Span) -> Result<&Arc<Kernel>> {
        match self.0.get(&fold_path(extension(name, YAML).unwrap_or(name))) {
            Some(kernel) => kernel.as_ref().map_err(Clone::clone),
            None => Err(Diagnostic::error(format!("unknown kernel `{name}`"))
                .at(span())
                .hint(format!("there is no kernels/{name}.yaml; `glossgen new --kernel NAME` starts one"))
                .suggest(name, self.0.keys())),
        }
    }

    pub fn all(&self) -> impl Iterator<Item = &Result<Arc<Kernel>>> {
        self.0.values()
    }
}

pub struct Kernel {
    pub name: String,
    pub defaults: Params,
    source: Arc<Source>,
    tree: Node,
    sources: sources::Cache,
}

impl Kernel {
    fn load(project: &Project, path: &str, name: String) -> Result<Self> {
        let source = Source::read(&project.root, path)?;
        let tree = yaml::parse(&source, 0..source.text.len())?;
        let defaults = child(&tree, "params").map(|params| params.to(&source)).transpose()?.unwrap_or_default();
        Ok(Self { name, defaults, source, tree, sources: sources::Cache::default() })
    }

    /// Gives a parameter a value, if the kernel has it. Where the default is a whole number, `2048.0` and `2^11` are 2048.
    pub fn set(&self, params: &mut Params, name: &str, value: &Param) -> Option<()> {
        let name = self.declared(name)?;
        let whole = numbers::number_of(value).filter(|number| number.fract() == 0.0 && number.abs() < 1e15);
        let whole = whole.filter(|_| matches!(self.defaults[name], Param::Integer(_)));
        params.insert(name.clone(), whole.map_or_else(|| value.clone(), |whole| Param::Integer(whole as i64))).map(drop)
    }

    /// Its own spelling of a parameter.
    pub fn declared(&self, name: &str) -> Option<&String> {
        let exact = self.defaults.get_key_value(name).map(|(own, _)| own);
        exact.or_else(|| self.defaults.keys().find(|own| own.eq_ignore_ascii_case(name)))
    }

    /// Works out the run for a value of every parameter.
    pub fn run(&self, project: &Project, params: Params) -> Result<Run> {
        let tree = substitute::substitute(&self.tree, &params, &self.source)?;
        let config: Config = tree.to(&self.source)?;
        let numbers = Numbers { source: &self.source, params: &params };
        let spec = spec::read(&config, &tree, &numbers)?;
        let sources = self.sources.get(project, &config, &numbers)?;
        Ok(Run {
            kernel: self.name.clone(),
            id: fingerprint::run_id(&self.name, &params),
            fingerprint: fingerprint::of(&spec, &sources.digest),
            files: sources.files.clone(),
            binary_files: sources.binary_files.clone(),
            folder: folder_of(&self.source.path).to_owned(),
            include_folders: sources.include_folders.clone(),
            compute: config.compute.as_ref().map_or(Ok((None, None)), |text| numbers.compute(text))?,
            timeout_seconds: spec::timeout_seconds(&config, &numbers)?,
            spec,
            params,
        })
    }

    /// The place of a key such as `["check", "out"]`, or of as much of it as the file has. A list's items go by their
    /// `name`.
    pub fn locate(&self, key: &[String]) -> Span {
        let (mut node, mut range) = (&self.tree, self.tree.range.clone());
        for name in key {
            let Some((own, inner)) = entry(node, name) else { break };
            (node, range) = (inner, own.range.clone());
        }
        self.source.span(range)
    }
}

fn entry<'a>(node: &'a Node, name: &str) -> Option<(&'a Node, &'a Node)> {
    match &node.kind {
        Kind::Map(pairs) => {
            pairs.iter().find(|(key, _)| key.text().eq_ignore_ascii_case(name)).map(|(key, value)| (key, value))
        }
        Kind::List(items) => {
            let is_named = |item: &&Node| child(item, "name").is_some_and(|own| own.text() == name);
            let among_fields = || items.iter().find_map(|item| entry(child(item, "fields")?, name));
            items.iter().find(is_named).map(|item| (item, item)).or_else(among_fields)
        }
        _ => None,
    }
}

fn child<'a>(node: &'a Node, name: &str) -> Option<&'a Node> {
    entry(node, name).map(|(_, value)| value)
}
