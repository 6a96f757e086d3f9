//! A publication as files: pages, charts, the search index and the rest.

mod address;
mod chart;
mod diagram;
mod entry;
mod evidence;
mod excerpt;
mod feeds;
mod frame;
mod gpus;
mod header;
mod highlight;
mod listing;
mod outline;
mod panel;
mod prose;
mod reproduction;
mod runs;
mod search;
mod sidebar;
mod strip;
mod terms;
mod text;
mod theme;
mod value;
mod words;

use std::mem::ManuallyDrop;

use rayon::prelude::*;
use serde::Serialize;

use crate::base::diag::{self, Diagnostic, Result};
use crate::gate::Publication;
use crate::model::Params;
use crate::source::project::BaseUrl;
use address::List;
use gpus::Gpus;
use outline::Outline;
use runs::Runs;
use sidebar::Sidebars;

pub use theme::Theme;

/// A thread takes no more pages at once. With larger shares, one thread works alone at the end.
const PAGES_PER_TASK: usize = 4;

/// Takes the site's files, from several threads at once. Paths have `/` between folders.
pub trait Sink: Sync {
    fn write(&self, path: &str, bytes: &[u8]) -> Result<()>;

    /// A file that is not wanted need not be made.
    fn wants(&self, _path: &str) -> bool {
        true
    }

    /// Whether any wanted file's path starts like this.
    fn wants_under(&self, _prefix: &str) -> bool {
        true
    }
}

/// What every step works from.
struct Site<'a> {
    publication: &'a Publication<'a>,
    theme: &'a Theme,
    sink: &'a dyn Sink,
    outline: Outline<'a>,
    runs: Runs<'a>,
    gpus: Gpus<'a>,
    sidebars: Sidebars,
}

/// The variable `site` of every template.
#[derive(Serialize)]
struct Settings<'a> {
    title: &'a str,
    description: Option<&'a str>,
    base_url: Option<String>,
    base_path: Option<&'a str>,
    language: &'a str,
    logo: Option<String>,
    links: Vec<header::HeaderLink<'a>>,
    license: Option<&'a str>,
    extra: &'a Params,
    drafts: bool,
    entries: usize,
    runs: usize,
    /// How many of the runs have a record.
    measured: usize,
    gpus: Vec<String>,
    /// Those that a reader can choose from. Empty if there is only one.
    gpu_choices: &'a [gpus::Named<'a>],
    /// The short name of the GPU that every block quotes, if there is such a one.
    quoted_gpu: Option<&'a str>,
}

/// Makes every file of the site. Returns warnings and errors; after an error, what was written is of no use.
pub fn render(publication: &Publication, sink: &dyn Sink) -> Vec<Diagnostic> {
    match Theme::load(publication.project) {
        Ok(mut theme) => match Site::new(publication, &mut theme, sink) {
            Ok(site) => write_all(&site),
            Err(error) => vec![error],
        },
        Err(errors) => errors,
    }
}

/// The same for a process that ends soon, with the theme loaded already. It saves time by not freeing its memory.
pub fn render_before_exit(publication: &Publication, theme: &mut Theme, sink: &dyn Sink) -> Vec<Diagnostic> {
    match Site::new(publication, theme, sink) {
        Ok(site) => write_all(&ManuallyDrop::new(site)),
        Err(error) => vec![error],
    }
}

fn write_all(site: &Site) -> Vec<Diagnostic> {
    let steps: &[fn(&Site) -> Vec<Diagnostic>] =
        &[write_indexes, entry::write, evidence::write, evidence::write_list, listing::write, copy_files];
    let mut diagnostics = steps.par_iter().with_max_len(1).flat_map_iter(|step| step(site)).collect();
    diag::dedupe(&mut diagnostics);
    diagnostics
}

impl<'a> Site<'a> {
    fn new(publication: &'a Publication<'a>, theme: &'a mut Theme, sink: &'a dyn Sink) -> Result<Self> {
        let config = &publication.project.config;
        let (outline, (runs, gpus)) =
            rayon::join(|| Outline::new(publication), || (Runs::new(publication), Gpus::new(publication)));
        let recorded = text::distinct(runs.all.iter().flat_map(|shown| &shown.records).map(|record| &record.gpu));
        let settings = Settings {
            title: &config.title,
            description: config.description.as_deref(),
            base_url: config.base_url.as_ref().map(ToString::to_string),
            base_path: config.base_url.as_ref().map(|base| base.path.as_str()),
            language: &config.language,
            logo: header::add_logo(publication.project, theme)?,
            links: header::links(publication, &outline),
            license: config.license.as_deref(),
            extra: &config.extra,
            drafts: publication.drafts,
            entries: outline.nodes[outline.home].entries,
            runs: runs.all.len(),
            measured: runs.all.iter().filter(|shown| !shown.records.is_empty()).count(),
            gpus: recorded.iter().map(|gpu| gpus.of(gpu).name.clone()).collect(),
            gpu_choices: if gpus.all.len() > 1 { &gpus.all } else { &[] },
            quoted_gpu: gpus.quoted().map(|gpu| gpu.short.as_str()),
        };
        theme.share("site", &settings);
        Ok(Self { publication, theme, sink, outline, runs, gpus, sidebars: Sidebars::default() })
    }

    /// The address at which the site is published. A preview has none.
    fn public_base(&self) -> Option<&'a BaseUrl> {
        self.publication.project.config.base_url.as_ref().filter(|_| !self.publication.drafts)
    }

    /// The pages that belong to no entry.
    fn generated_pages(&self) -> Vec<String> {
        let folders = listing::folder_pages(self).map(|(.., path)| path);
        let terms = (0..terms::page_count(self)).map(|page| List::Terms.path(page));
        let measurements = (0..evidence::page_count(self)).map(|page| List::Measurements.path(page));
        let evidence = self.runs.all.iter().map(|shown| address::evidence(shown.run));
        folders.chain(terms).chain(measurements).chain(evidence).collect()
    }

    /// Makes a file, if it is wanted.
    fn write<B: AsRef<[u8]>>(&self, path: &str, make: impl FnOnce() -> Result<B>) -> Result<()> {
        if self.sink.wants(path) { self.sink.write(path, make()?.as_ref()) } else { Ok(()) }
    }
}

/// Each of these holds all entries at once. One after another, they use the same memory.
fn write_indexes(site: &Site) -> Vec<Diagnostic> {
    [search::write(site), terms::write(site), feeds::write(site)].concat()
}

/// The theme's assets, and the files that entries show or link to.
fn copy_files(site: &Site) -> Vec<Diagnostic> {
    let theme = site.theme.assets.par_iter();
    let theme = theme.map(|(name, bytes)| site.write(&format!("{}/{name}", address::RESERVED), || Ok(bytes)));
    let svg_files = diagram::ShownFiles::of(site.publication);
    let content = site.publication.assets.par_iter().map(|asset| {
        let read = || {
            std::fs::read(site.publication.project.root.join(&asset.source))
                .map(|bytes| svg_files.made_safe(asset, bytes))
        };
        site.write(&asset.path, || read().map_err(|error| Diagnostic::io("read", asset.source.as_ref(), error)))
    });
    theme.chain(content).filter_map(Result::err).collect()
}
