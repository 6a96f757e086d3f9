//! A site, loaded as far as its records. Every command starts from this.

pub mod changes;
mod history;
mod log;
pub mod status;

use std::collections::HashMap;
use std::path::Path;

use rayon::prelude::*;

use crate::base::diag::{Diagnostic, Result};
use crate::base::paths::{fold_path, join};
use crate::evidence::excerpts::{self, Excerpts};
use crate::evidence::plan::Plan;
use crate::evidence::records::Records;
use crate::evidence::resolve::{self, Inputs};
use crate::gate::{self, Candidate, Publication, Reviewed, Sealer, Withheld};
use crate::source::content::{self, Content, EntryIndex, Index, Links, Target, Unread};
use crate::source::kernels::Kernels;
use crate::source::project::Project;

/// Which entries a command works on.
#[derive(Clone, Copy, PartialEq)]
pub enum Include {
    /// Withheld entries are read only as far as their front matter matters.
    Published,
    Everything,
}

/// An entry's links, and what is wrong with them and with its body.
type EntryLinks = (Links, Vec<Diagnostic>);

pub struct Glossary {
    pub project: Project,
    pub content: Content,
    pub kernels: Kernels,
    pub plan: Plan,
    pub records: Records,
    pub excerpts: Excerpts,
    /// For each entry, why it is withheld.
    pub withheld: Vec<Option<Withheld>>,
    /// The entries that the command works on, as `Include` says.
    pub included: Vec<EntryIndex>,
    /// What is wrong with the files, the links and the runs that are in scope.
    pub diagnostics: Vec<Diagnostic>,
    /// The part of them that belongs to no one entry: files that could not be read, and unknown keys.
    pub site_errors: Vec<Diagnostic>,
    /// What each link of the header points to.
    pub header_links: Vec<Target>,
    include: Include,
    links: Vec<EntryLinks>,
}

impl Glossary {
    pub fn load(project: Project, include: Include) -> Self {
        Self::reload(project, include, Vec::new())
    }

    /// Gives the same as `load`, sooner where entries of an earlier load are unchanged.
    pub fn reload(project: Project, include: Include, earlier: Vec<content::Entry>) -> Self {
        let mut diagnostics = Vec::new();
        let mut content = content::load(&project, earlier, &mut diagnostics);
        let withheld: Vec<_> =
            content.entries.par_iter().map(|entry| gate::admit(&entry.meta, &project.config)).collect();
        content::keep_published_readmes(&mut content.entries, |entry| withheld[entry].is_some());
        let entries = &content.entries;
        let in_scope: Vec<bool> =
            withheld.iter().map(|withheld| include == Include::Everything || withheld.is_none()).collect();
        let included: Vec<_> = content.indices().filter(|index| in_scope[index.0]).collect();
        diagnostics.extend(content::unknown_keys(included.iter().map(|&index| &content[index])));
        let ((mut links, header_links), (kernels, plan, records, unread)) = rayon::join(
            || resolve_links(&project, &content, &withheld, &in_scope, &mut diagnostics),
            || plan_runs(&project, entries, &in_scope),
        );
        diagnostics.extend(unread);
        let site_errors = diagnostics.clone();
        content::diagram::attach(&project, &mut content, &mut links);
        let (entries, is_withheld) = (&content.entries, &withheld.iter().map(Option::is_some).collect::<Vec<_>>());
        let sources = excerpts::Sources {
            project: &project,
            kernels: &kernels,
            plan: &plan,
            records: &records,
            entries,
            is_withheld,
        };
        let excerpts = Excerpts::find(sources, &included);
        for &entry in &included {
            links[entry.0].1.extend_from_slice(excerpts.diagnostics(entry));
            diagnostics.extend(links[entry.0].1.iter().chain(plan.errors(entry)).cloned());
        }
        Self {
            project,
            content,
            kernels,
            plan,
            records,
            excerpts,
            withheld,
            included,
            diagnostics,
            site_errors,
            header_links,
            include,
            links,
        }
    }

    /// What loading found wrong with one entry: its body, its links and its runs.
    pub fn load_errors(&self, entry: EntryIndex) -> Vec<Diagnostic> {
        [&self.links[entry.0].1, self.plan.errors(entry)].concat()
    }

    /// What figures are computed from.
    pub fn inputs(&self) -> Inputs<'_> {
        Inputs { config: &self.project.config, plan: &self.plan, records: &self.records }
    }

    /// Entries with their figures, from the records as they are now.
    pub fn candidates(&self, entries: &[EntryIndex]) -> Vec<Candidate<'_>> {
        entries.par_iter().map(|&index| self.candidate(index)).collect()
    }

    fn candidate(&self, index: EntryIndex) -> Candidate<'_> {
        let entry = &self.content[index];
        let mut figures = resolve::resolve(self.inputs(), entry, index);
        let excerpts = self.excerpts.of(index);
        excerpts::check_machine_code(entry, excerpts, &mut figures);
        Candidate { index, entry, withheld: self.withheld[index.0], links: &self.links[index.0].0, excerpts, figures }
    }

    /// Marks the runs whose machine code an entry shows. `verify` and `compare` do not call this, and so spend no time on it.
    pub fn ask_for_listings(&mut self) {
        for run in self.excerpts.listed_runs() {
            self.plan.runs[run.0].wants_listing = true;
        }
    }

    pub fn sealer(&self) -> Sealer<'_> {
        Sealer::new(&self.project, &self.records, &self.content.assets)
    }

    /// Entries with their figures, the state of their seals, and what is wrong with them.
    pub fn review(&self, entries: &[EntryIndex]) -> Vec<Reviewed<'_>> {
        let sealer = self.sealer();
        entries
            .par_iter()
            .map(|&index| Reviewed::new(self.candidate(index), &sealer, self.load_errors(index)))
            .collect()
    }

    /// What may be written: a preview if everything is in scope. Adds all of the site's diagnostics to those given.
    pub fn publication(&self, diagnostics: &mut Vec<Diagnostic>) -> Option<Publication<'_>> {
        diagnostics.extend(self.site_errors.iter().cloned());
        let is_preview = self.include == Include::Everything;
        gate::certify(
            &self.project,
            &self.content,
            &self.header_links,
            self.review(&self.included),
            is_preview,
            diagnostics,
        )
    }

    /// The entries that a command line names, each by name, file or folder, ascending. No names means all in scope.
    pub fn select(&self, names: &[String]) -> Result<Vec<EntryIndex>> {
        if names.is_empty() {
            return Ok(self.included.clone());
        }
        let index = Index::new(&self.content, None, |_| false);
        let files: Vec<String> = self.content.entries.iter().map(|entry| fold_path(&entry.source.path)).collect();
        let ids: HashMap<String, EntryIndex> =
            self.content.indices().map(|entry| (fold_path(&self.content[entry].id), entry)).collect();
        let mut selected = std::collections::BTreeSet::new();
        for name in names {
            let paths = self.paths_meant_by(name);
            // A bare name means the entry, also where a folder has that name.
            if let Some(&entry) = ids.get(&fold_path(name)) {
                selected.insert(entry);
                continue;
            }
            let under = |path: &String| -> Vec<EntryIndex> {
                self.included.iter().copied().filter(|&entry| is_under(&files[entry.0], path)).collect()
            };
            let by_path = paths.iter().map(under).find(|found| !found.is_empty());
            match by_path.or_else(|| Some(vec![index.named(name)?])) {
                Some(found) => selected.extend(found),
                None => {
                    let unknown = Diagnostic::usage(format!("there is no entry `{name}`"));
                    let hint = index.hint(name, "`glossgen status` lists the entries");
                    return Err(self.error_of_unread(&paths).unwrap_or(unknown.hint(hint)));
                }
            }
        }
        Ok(selected.into_iter().collect())
    }

    /// The paths from the site's root, folded, that a name on the command line may mean.
    fn paths_meant_by(&self, name: &str) -> Vec<String> {
        let real = Path::new(name).canonicalize().ok();
        let from_here = real.as_deref().and_then(|path| path.strip_prefix(&self.project.root).ok()?.to_str());
        let in_content = format!("content/{name}");
        let paths = from_here.into_iter().chain([name, &in_content]).filter_map(|path| join("", path));
        paths.map(|path| fold_path(&path)).collect()
    }

    /// Why a file that has one of these paths, with or without its extension, or that is under one, could not be read.
    fn error_of_unread(&self, paths: &[String]) -> Option<Diagnostic> {
        let is_meant = |unread: &&Unread| {
            let file = fold_path(&unread.path);
            let stem = file.rsplit_once('.').map_or("", |(stem, _)| stem);
            paths.iter().any(|path| is_under(&file, path) || stem == path || stem.rsplit('/').next() == Some(path))
        };
        Some(self.content.unread.iter().find(is_meant)?.error.clone())
    }
}

/// The links of each entry, and those of the header. Errors in the header's links go to `diagnostics`.
fn resolve_links(
    project: &Project,
    content: &Content,
    withheld: &[Option<Withheld>],
    in_scope: &[bool],
    diagnostics: &mut Vec<Diagnostic>,
) -> (Vec<EntryLinks>, Vec<Target>) {
    let index = Index::new(content, project.config.base_url.as_ref(), |entry| withheld[entry.0].is_some());
    let header_links = index.header_links(project, diagnostics);
    let links_of = |entry: EntryIndex| {
        if !in_scope[entry.0] {
            return EntryLinks::default();
        }
        let mut diagnostics = content[entry].diagnostics.clone();
        (index.links(entry, &mut diagnostics), diagnostics)
    };
    ((0..content.entries.len()).into_par_iter().map(EntryIndex).map(links_of).collect(), header_links)
}

/// The runs of the entries in scope and their records, with the errors of files that could not be read.
fn plan_runs(
    project: &Project,
    entries: &[content::Entry],
    in_scope: &[bool],
) -> (Kernels, Plan, Records, Vec<Diagnostic>) {
    let mut errors = Vec::new();
    let kernels = Kernels::load(project, &mut errors);
    let plan = Plan::new(project, &kernels, entries, in_scope);
    let records = Records::load(project, &plan.runs, &mut errors);
    (kernels, plan, records, errors)
}

/// Whether `file` is `path`, or is in that folder.
fn is_under(file: &str, path: &str) -> bool {
    path.is_empty() || file.strip_prefix(path).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}
