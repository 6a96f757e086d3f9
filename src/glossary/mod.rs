//! A site, loaded as far as its records. Every command starts from this.

pub mod standing;

use std::path::Path;

use rayon::prelude::*;

use crate::base::diag::{Diagnostic, Result};
use crate::base::paths::fold_path;
use crate::evidence::plan::Plan;
use crate::evidence::records::Records;
use crate::evidence::resolve::{self, Inputs};
use crate::gate::{self, Candidate, Publication, Withheld};
use crate::source::content::{self, Content, Index, Links};
use crate::source::kernels::Kernels;
use crate::source::project::Project;

#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    /// Withheld entries are read only as far as their front matter matters.
    Published,
    Everything,
}

pub struct Glossary {
    pub project: Project,
    pub content: Content,
    pub kernels: Kernels,
    pub plan: Plan,
    pub records: Records,
    /// For each entry, why it is withheld.
    pub withheld: Vec<Option<Withheld>>,
    /// The indices of the entries in scope.
    pub used: Vec<usize>,
    /// What is wrong with the files, the links and the runs that are in scope.
    pub diagnostics: Vec<Diagnostic>,
    /// The part of them that belongs to no one entry: files that could not be read, and unknown keys.
    pub site_faults: Vec<Diagnostic>,
    scope: Scope,
    /// For each entry, its links and what is wrong with its body.
    links: Vec<(Links, Vec<Diagnostic>)>,
}

impl Glossary {
    pub fn load(project: Project, scope: Scope) -> Self {
        Self::reload(project, scope, Vec::new())
    }

    /// Gives the same as `load`, sooner where entries of an earlier load are unchanged.
    pub fn reload(project: Project, scope: Scope, earlier: Vec<content::Entry>) -> Self {
        let mut diagnostics = Vec::new();
        let content = content::load(&project, earlier, &mut diagnostics);
        let entries = &content.entries;
        let withheld: Vec<_> =
            entries.par_iter().map(|entry| gate::admit(&entry.meta, project.config.require_seal)).collect();
        let in_scope: Vec<bool> =
            withheld.iter().map(|withheld| scope == Scope::Everything || withheld.is_none()).collect();
        let used: Vec<usize> = (0..entries.len()).filter(|&index| in_scope[index]).collect();
        diagnostics.extend(content::unknown_keys(used.iter().map(|&index| &entries[index])));

        let link = || {
            let index = Index::new(&content, project.config.base_url.as_ref());
            let link = |(entry, &in_scope): (&content::Entry, &bool)| {
                let mut faults = if in_scope { entry.faults.clone() } else { return Default::default() };
                (index.links(entry, &mut faults), faults)
            };
            entries.par_iter().zip(&in_scope).map(link).collect::<Vec<_>>()
        };
        let plan = || {
            let mut faults = Vec::new();
            let kernels = Kernels::load(&project, &mut faults);
            let plan = Plan::new(&project, &kernels, entries, &in_scope);
            (Records::load(&project, &plan.runs, &mut faults), kernels, plan, faults)
        };
        let (links, (records, kernels, plan, unread)) = rayon::join(link, plan);
        diagnostics.extend(unread);
        let site_faults = diagnostics.clone();
        diagnostics.extend(used.iter().flat_map(|&entry| links[entry].1.iter().chain(plan.faults(entry))).cloned());
        Self { project, content, kernels, plan, records, withheld, used, diagnostics, site_faults, scope, links }
    }

    /// What loading found wrong with one entry: its body, its links and its runs.
    pub fn load_faults(&self, entry: usize) -> Vec<Diagnostic> {
        [&self.links[entry].1, self.plan.faults(entry)].concat()
    }

    /// All that is wrong with these entries, their seals aside.
    pub fn faults_of<'a>(&self, candidates: impl Iterator<Item = &'a Candidate<'a>>) -> Vec<Diagnostic> {
        candidates
            .flat_map(|each| {
                [self.load_faults(each.index), each.figures.faults.clone(), each.figures.lacking.clone()].concat()
            })
            .collect()
    }

    /// Entries with their figures, from the records as they now stand.
    pub fn candidates(&self, entries: &[usize]) -> Vec<Candidate<'_>> {
        let inputs = Inputs { config: &self.project.config, plan: &self.plan, records: &self.records };
        let candidate = |&index: &usize| {
            let entry = &self.content.entries[index];
            Candidate {
                index,
                entry,
                withheld: self.withheld[index],
                links: &self.links[index].0,
                figures: resolve::resolve(inputs, entry, index),
            }
        };
        entries.par_iter().map(candidate).collect()
    }

    /// What may be written: a preview if everything is in scope. Adds all of the site's diagnostics to those given.
    pub fn publication(&self, diagnostics: &mut Vec<Diagnostic>) -> Option<Publication<'_>> {
        diagnostics.extend(self.diagnostics.iter().cloned());
        gate::certify(
            &self.project,
            &self.content,
            self.candidates(&self.used),
            self.scope == Scope::Everything,
            diagnostics,
        )
    }

    /// The entries that a command line names, each by name, file or folder, ascending. No names means all in scope.
    pub fn select(&self, names: &[String]) -> Result<Vec<usize>> {
        if names.is_empty() {
            return Ok(self.used.clone());
        }
        let index = Index::new(&self.content, None);
        let mut selected = std::collections::BTreeSet::new();
        for name in names {
            let from_here = Path::new(name)
                .canonicalize()
                .ok()
                .and_then(|path| Some(path.strip_prefix(&self.project.root).ok()?.to_str()?.to_owned()));
            let paths = from_here
                .into_iter()
                .chain([name.clone(), format!("content/{name}")])
                .filter_map(|path| crate::base::paths::join("", &path));
            let under = |path: String| {
                let path = fold_path(&path);
                let holds = |file: String| {
                    path.is_empty()
                        || file.strip_prefix(&path).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
                };
                let found: Vec<usize> = self
                    .used
                    .iter()
                    .copied()
                    .filter(|&entry| holds(fold_path(&self.content.entries[entry].source.path)))
                    .collect();
                (!found.is_empty()).then_some(found)
            };
            // A bare name means the entry, also where a folder has that name.
            let is_file_name = |entry: &usize| fold_path(&self.content.entries[*entry].id) == fold_path(name);
            let named = index.named(name);
            let found = named
                .filter(is_file_name)
                .map(|entry| vec![entry])
                .or_else(|| paths.filter_map(under).next())
                .or(named.map(|entry| vec![entry]));
            let unknown = || {
                Diagnostic::usage(format!("there is no entry `{name}`"))
                    .hint(index.hint(name, "`glossgen status` lists the entries"))
            };
            match found {
                Some(found) => selected.extend(found),
                None => return Err(self.fault_of_unread(name).unwrap_or_else(unknown)),
            }
        }
        Ok(selected.into_iter().collect())
    }

    /// Why a file that a command line names is no entry.
    fn fault_of_unread(&self, name: &str) -> Option<Diagnostic> {
        let route = self.content.unread.iter().find(|route| !route.is_empty() && name.contains(route.as_str()))?;
        self.diagnostics
            .iter()
            .find(|fault| fault.span.as_ref().is_some_and(|span| span.source.path.contains(route)))
            .cloned()
    }
}
