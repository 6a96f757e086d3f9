//! content/: Markdown files to entries.

mod axes;
mod block;
mod body;
mod cut_short;
mod date;
pub mod diagram;
mod edit;
mod front_matter;
mod links;
mod meta;
mod source_block;

use std::ops::Range;
use std::sync::Arc;

use foldhash::{HashMap, HashMapExt};
use rayon::prelude::*;
use unicode_normalization::UnicodeNormalization;

use crate::base::diag::{Diagnostic, Result, Source};
use crate::base::paths::{fold_path, folder_of, join, strip_extension};
use crate::source::project::Project;

pub use axes::{Axis, Better, Scale};
pub use block::{Block, BlockRun, Chart, Formula, Reported};
pub use body::comments::remove_from_yaml as remove_comments;
pub use body::{Body, Link, Phrase, Piece, Reference, Style, TYPED, has_figure, plain_text};
pub use date::Date;
pub use diagram::ShownDiagram;
pub use edit::Edit;
pub use front_matter::FrontMatter;
pub use links::{Index, Links, Related, Target};
pub use meta::{Citation, Meta, SIGNATURES};
pub use source_block::SourceBlock;

const MARKDOWN: &[&str] = &["md", "markdown", "mdx"];
/// A thread takes no more files at once. With larger shares, one thread works alone at the end.
const FILES_PER_TASK: usize = 4;

/// The position of an entry in [`Content::entries`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EntryIndex(pub usize);

impl std::ops::Index<EntryIndex> for Content {
    type Output = Entry;

    fn index(&self, entry: EntryIndex) -> &Entry {
        &self.entries[entry.0]
    }
}

#[derive(Debug)]
pub struct Entry {
    /// Its path in content/, without the extension: `hardware/wmma`, `hardware/index`.
    pub id: String,
    /// Its place in the tree. An entry introduces the folder that has the same route; the home page's is empty.
    pub route: String,
    /// Its path in the output: `hardware/wmma.html`, `hardware/index.html`.
    pub page: String,
    /// As plain text: from the front matter, or else the first heading, or else the file's name.
    pub title: String,
    pub meta: Meta,
    pub body: Body,
    pub source: Arc<Source>,
    /// The byte at which the Markdown starts.
    pub body_start: usize,
    /// Its other errors, and the warnings about it. They matter only where the entry is used.
    pub diagnostics: Vec<Diagnostic>,
    /// It will introduce its folder once it is published. See `keep_published_readmes`.
    is_set_aside: bool,
}

impl Entry {
    /// Parses a file of content/. It fails on an error that leaves unknown whether the entry may be published.
    pub fn parse(source: Arc<Source>, id: String, route: String) -> Result<Self, Vec<Diagnostic>> {
        let unmerged = source.check_merged().err();
        let front = FrontMatter::read(&source).map_err(|error| vec![unmerged.clone().unwrap_or(error)])?;
        let mut diagnostics = Vec::from_iter(unmerged);
        let meta = Meta::read(&front.pairs, &source, &mut diagnostics)?;
        cut_short::warn(&front.pairs, &source, &mut diagnostics);
        let body = body::parse(&source, front.body_start, &meta, &mut diagnostics);
        let title =
            if body.title.is_empty() { title_from_route(&route) } else { plain_text(&body.title, &body, |_, _| {}) };
        let page = page_of(&id, &route);
        Ok(Self {
            id,
            route,
            page,
            title,
            meta,
            body,
            source,
            body_start: front.body_start,
            diagnostics,
            is_set_aside: false,
        })
    }

    /// The front matter with its HTML comments, as a seal of version 1 covers it. `None` if it has none.
    pub fn meta_with_comments(&self) -> Option<Meta> {
        let front = self.source.text[..self.body_start]
            .contains("<!--")
            .then(|| FrontMatter::read_with_comments(&self.source))?;
        Meta::read(&front.ok()?.pairs, &self.source, &mut Vec::new()).ok()
    }

    /// A copy that also has the Measured blocks in comments, which a seal of version 1 may cover. `None` if there are none.
    pub fn with_commented_blocks(&self) -> Option<Self> {
        if self.body.incomplete {
            return None;
        }
        let mut commented = body::blocks_in_seal_v1(&self.source, self.body_start);
        commented
            .retain(|block| self.body.blocks.binary_search_by_key(&block.yaml.start, |own| own.yaml.start).is_err());
        if commented.is_empty() {
            return None;
        }
        let mut copy = Self::parse(Arc::clone(&self.source), self.id.clone(), self.route.clone()).ok()?;
        copy.body.blocks.extend(commented);
        copy.body.blocks.sort_by_key(|block| block.yaml.start);
        // The two readers may cut one block differently.
        copy.body.blocks.is_sorted_by(|a, b| a.yaml.end <= b.yaml.start).then_some(copy)
    }

    /// The title that its file's name gives it, if it has no other.
    pub fn title_from_name(&self) -> String {
        title_from_route(if self.is_set_aside { folder_of(&self.route) } else { &self.route })
    }

    /// Appends a range that one of the body's pieces names.
    pub fn push_html(&self, out: &mut String, range: &Range<u32>) {
        self.body.html.push(out, &self.source.text, range.clone());
    }

    /// Where it was published before, or where another generator would put it: by its `slug`, or without the date that
    /// starts its file's name.
    fn former_addresses(&self) -> impl Iterator<Item = String> {
        let name = self.route.rsplit('/').next().unwrap_or_default();
        let undated = name.split_at_checked(11).filter(|(date, _)| {
            date.starts_with(['1', '2']) && date.get(..10).is_some_and(|day| day.parse::<chrono::NaiveDate>().is_ok())
        });
        let names =
            self.meta.extra.get("slug").and_then(|slug| slug.as_str()).into_iter().chain(undated.map(|(_, name)| name));
        let renamed = names.filter_map(|name| join(folder_of(&self.route), name));
        renamed.chain(self.meta.redirects.iter().filter_map(|address| join("", address)))
    }

    /// Its name in the index.
    pub fn term(&self) -> &str {
        self.meta.term.as_deref().unwrap_or(&self.title)
    }
}

fn page_of(id: &str, route: &str) -> String {
    match (id == route, route.is_empty()) {
        (true, _) => format!("{id}.html"),
        (false, true) => "index.html".to_owned(),
        (false, false) => format!("{route}/index.html"),
    }
}

/// The title of an entry that has no other.
fn title_from_route(route: &str) -> String {
    route.rsplit('/').next().unwrap_or_default().replace(['-', '_'], " ")
}

/// A file that entries may show or link to. It is published only if one does.
#[derive(Debug)]
pub struct Asset {
    /// From the site's root.
    pub source: String,
    /// In the output.
    pub path: String,
}

pub struct Content {
    /// Sorted by path.
    pub entries: Vec<Entry>,
    pub assets: Vec<Asset>,
    pub unread: Vec<Unread>,
}

impl Content {
    /// The index of each entry, ascending.
    pub fn indices(&self) -> impl Iterator<Item = EntryIndex> + use<> {
        (0..self.entries.len()).map(EntryIndex)
    }
}

/// A file that could not be read as an entry. Links to it raise no second error.
pub struct Unread {
    pub path: String,
    pub route: String,
    pub error: Diagnostic,
}

/// An entry of an `earlier` load is not parsed again if its file still has the same text.
pub fn load(project: &Project, earlier: Vec<Entry>, diagnostics: &mut Vec<Diagnostic>) -> Content {
    if !project.root.join("content").is_dir() {
        let error = Diagnostic::error(format!("{} has no content/ folder", project.root.display()));
        diagnostics.push(error.hint("`glossgen init` starts a site, and `--root DIR` names one elsewhere"));
    }
    let mut files = project.files("content", diagnostics);
    files.extend(project.files("static", diagnostics));
    let (mut pages, mut assets) = (Vec::new(), Vec::new());
    for source in files {
        let (top, inner) = source.split_once('/').unwrap_or_default();
        let path: String = if inner.is_ascii() { inner.to_owned() } else { inner.nfc().collect() };
        match strip_extension(&path, MARKDOWN) {
            Some(id) if top == "content" => pages.push((source, id.to_owned())),
            _ => assets.push(Asset { source, path }),
        }
    }
    let routes = routes(&pages, diagnostics);
    let mut earlier: HashMap<_, _> =
        earlier.into_iter().map(|entry| (entry.source.path.clone(), Box::new(entry))).collect();
    let earlier: Vec<_> = pages.iter().map(|(path, _)| earlier.remove(path)).collect();
    let parsed: Vec<_> = (pages, routes, earlier)
        .into_par_iter()
        .with_max_len(FILES_PER_TASK)
        .map(|((path, id), route, earlier)| {
            let source = Source::decode(&project.root, &path).map_err(|error| vec![error]);
            let parse = |source| match earlier {
                Some(entry) if entry.source == source && entry.route == route => Ok(*entry),
                _ => Entry::parse(source, id, route.clone()),
            };
            source.and_then(parse).map_err(|diagnostics| (path, route, diagnostics))
        })
        .collect();
    let mut unread = Vec::new();
    let entries = parsed.into_iter().filter_map(|result| match result {
        Ok(entry) => Some(entry),
        Err((path, route, errors)) => {
            unread.push(Unread { path, route, error: errors[0].clone() });
            diagnostics.extend(errors);
            None
        }
    });
    Content { entries: entries.collect(), assets, unread }
}

/// `index`, `_index` and, where the folder has no other introduction, `README` stand for their folder.
fn routes(pages: &[(String, String)], diagnostics: &mut Vec<Diagnostic>) -> Vec<String> {
    let route = |id| if is_named(id, "index") || is_named(id, "_index") { folder_of(id) } else { id };
    let mut routes: Vec<&str> = pages.iter().map(|(_, id)| route(id)).collect();
    let mut taken = HashMap::with_capacity(pages.len());
    for (route, (path, _)) in routes.iter().zip(pages) {
        if let Some(first) = taken.insert(fold_path(route), path) {
            diagnostics.push(
                Diagnostic::error(format!("{first} and {path} would become the same page"))
                    .hint("rename or remove one of them"),
            );
        }
    }
    for route in routes.iter_mut().filter(|route| is_named(route, "readme")) {
        if !taken.contains_key(&fold_path(folder_of(route))) {
            *route = folder_of(route);
        }
    }
    routes.into_iter().map(str::to_owned).collect()
}

fn is_named(id: &str, name: &str) -> bool {
    id.rsplit('/').next().is_some_and(|own| own.eq_ignore_ascii_case(name))
}

/// A published `README` stands for its folder for as long as the folder's other introduction is withheld. A preview
/// shows that one as the folder's `index.draft.html`.
pub fn keep_published_readmes(entries: &mut [Entry], is_withheld: impl Fn(usize) -> bool) {
    let mut displaced = HashMap::new();
    for (index, entry) in entries.iter().enumerate() {
        if is_named(&entry.route, "readme") && entry.route == entry.id && !is_withheld(index) {
            displaced.insert(fold_path(folder_of(&entry.id)), index);
        }
    }
    if displaced.is_empty() {
        return;
    }
    for index in (0..entries.len()).filter(|index| is_withheld(*index)) {
        let Some(readme) = displaced.remove(&fold_path(&entries[index].route)) else { continue };
        let readme = &mut entries[readme];
        readme.route = folder_of(&readme.id).to_owned();
        readme.page = page_of(&readme.id, &readme.route);
        if readme.body.title.is_empty() {
            readme.title = title_from_route(&readme.route);
        }
        let route = readme.page.trim_end_matches(".html").to_owned();
        entries[index].page = format!("{route}.draft.html");
        entries[index].route = route;
        entries[index].is_set_aside = true;
    }
}

/// A list without spare room, which would add a quarter to a large site's memory. `shrink_to_fit` will not do: the
/// allocator keeps a block that is half used.
fn fitted<T>(mut list: Vec<T>) -> Vec<T> {
    let mut exact = Vec::with_capacity(list.len());
    exact.append(&mut list);
    exact
}

/// One warning for each key that glossgen does not know, however many of these entries have it.
pub fn unknown_keys<'a>(entries: impl Iterator<Item = &'a Entry>) -> Vec<Diagnostic> {
    let mut uses = std::collections::BTreeMap::new();
    for entry in entries {
        for (key, value) in entry.meta.extra.iter().filter(|(key, _)| !meta::EXTRA_KEYS.contains(&key.as_str())) {
            uses.entry(key).or_insert_with(|| (entry.source.span(value.range.clone()), 0)).1 += 1;
        }
    }
    let warn = |(key, (span, entries)): (&String, _)| {
        let place = if entries > 1 { format!(", here and in {} more", entries - 1) } else { String::new() };
        let hint = match crate::base::diag::closest(key, meta::KEYS.iter().chain(&["weight", "language"])) {
            Some(near) => format!("did you mean `{near}`?"),
            None => "glossgen only passes it on to templates".to_owned(),
        };
        Diagnostic::warning(format!("unknown key `{key}`{place}")).at(span).hint(hint)
    };
    uses.into_iter().map(warn).collect()
}
