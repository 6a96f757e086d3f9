//! What links and related terms point to.

mod anchors;
mod header;
mod places;
mod url;

use std::borrow::Cow;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use percent_encoding::percent_decode_str;

use super::{Content, Entry, EntryIndex, Link, MARKDOWN, Reference, body};
use crate::base::diag::{Diagnostic, Level, Result, Span, closest};
use crate::base::paths::strip_extension;
use crate::source::project::BaseUrl;
use anchors::{Anchor, Anchors};
use places::{Found, Places, last_name, name_key};

pub use url::{is_foreign_url, is_safe_url, scheme};

/// Each suggestion looks at every entry, so only so many errors get one.
const SUGGESTION_BUDGET: usize = 2_000_000;

/// `I` is the type of an entry's index. In a publication it is a `PageIndex`.
#[derive(Clone, Debug, PartialEq)]
pub enum Target<I = EntryIndex> {
    /// An entry, and the `#fragment` as typed, or nothing.
    Entry(I, String),
    /// The listing of a folder that has no introduction, by its route. The home page's is empty.
    Folder(String),
    Asset(usize),
    /// A full address or a `#fragment`, to be written as it is.
    Url(String),
    /// The link becomes plain text.
    Nothing,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Related<I = EntryIndex> {
    Entry(I),
    /// Nobody has written it yet.
    Unwritten(String),
}

#[derive(Default)]
pub struct Links {
    /// One for each of the body's links.
    pub targets: Vec<Target>,
    pub related: Vec<Related>,
    /// The assets that the entry's seal covers, in its order, if the seal is of version 1.
    pub files_in_seal_v1: Vec<usize>,
}

/// Resolves the links of a site's entries.
pub struct Index<'a> {
    content: &'a Content,
    base_url: Option<&'a BaseUrl>,
    all: Places<'a>,
    /// Without the withheld entries, if there are any. It is asked first, so that a draft takes no link away.
    published: Option<Places<'a>>,
    /// For each entry, once a link names a part of it.
    anchors: Vec<OnceLock<Box<Anchors<'a>>>>,
    /// How many names all suggestions have looked at.
    suggestion_work: AtomicUsize,
}

/// An address as its decoded path, and its `#fragment` as typed.
fn split(url: &str) -> (Cow<'_, str>, &str) {
    let (path, fragment) = url.split_at(url.find('#').unwrap_or(url.len()));
    let path = path.split_once('?').map_or(path, |(path, _query)| path);
    (if path.contains('%') { percent_decode_str(path).decode_utf8_lossy() } else { path.into() }, fragment)
}

impl<'a> Index<'a> {
    pub fn new(content: &'a Content, base_url: Option<&'a BaseUrl>, is_withheld: impl Fn(EntryIndex) -> bool) -> Self {
        let any_withheld = content.indices().any(&is_withheld);
        Self {
            content,
            base_url,
            all: Places::new(content, base_url, |_| true),
            published: any_withheld.then(|| Places::new(content, base_url, |index| !is_withheld(index))),
            anchors: content.entries.iter().map(|_| OnceLock::new()).collect(),
            suggestion_work: AtomicUsize::new(0),
        }
    }

    /// Those of the entry that has this index.
    pub fn links(&self, index: EntryIndex, diagnostics: &mut Vec<Diagnostic>) -> Links {
        let entry = &self.content[index];
        let mut targets = Vec::with_capacity(entry.body.links.len());
        for link in &entry.body.links {
            let target = self.target(index, link, diagnostics).unwrap_or_else(|error| {
                let level = if link.reference == Reference::Aside { Level::Warning } else { error.level };
                diagnostics.push(Diagnostic { level, ..error });
                Target::Nothing
            });
            targets.push(target);
        }
        Links { targets, related: self.related(entry, diagnostics), files_in_seal_v1: self.files_in_seal_v1(entry) }
    }

    /// The entry that a command line names.
    pub fn named(&self, name: &str) -> Option<EntryIndex> {
        match self.all.at(name).map_or_else(|| self.all.named(name), Found::One) {
            Found::One(Target::Entry(index, _)) => Some(index),
            _ => None,
        }
    }

    /// Asks the published entries, and only then all of them. The whole name of a file always means that file.
    fn find(&self, entry: &Entry, path: &str, ask: impl Fn(&Places) -> Found) -> Found {
        let Some(published) = &self.published else { return ask(&self.all) };
        if let Some(file) = strip_extension(path, MARKDOWN).and_then(|_| self.all.follow(entry, path)) {
            return Found::One(file);
        }
        match ask(published) {
            Found::None => ask(&self.all),
            // The folder's introduction may be withheld. A preview shows it, and else the folder's list stands in.
            Found::One(Target::Folder(route)) => Found::One(self.all.at(&route).unwrap_or(Target::Folder(route))),
            found => found,
        }
    }

    fn related(&self, entry: &Entry, diagnostics: &mut Vec<Diagnostic>) -> Vec<Related> {
        let mut related = Vec::with_capacity(entry.meta.related.len());
        for name in &entry.meta.related {
            let found = self.find(entry, name, |places| match places.find(entry, name, None) {
                Found::None => places.at(name).map_or_else(|| places.named(name), Found::One),
                found => found,
            });
            let span = || entry.source.span(name.range.clone());
            match found {
                Found::One(Target::Entry(index, _)) => related.push(Related::Entry(index)),
                Found::One(Target::Nothing) => {}
                Found::FileAndName(both) => diagnostics.push(self.ambiguous(name, &both).at(span())),
                _ => {
                    let warning = Diagnostic::warning(format!("the related term `{}` has no entry", name.value));
                    diagnostics
                        .push(warning.at(span()).hint(self.hint(name, "it shows as plain text until it has one")));
                    related.push(Related::Unwritten(name.value.clone()));
                }
            }
        }
        related
    }

    fn files_in_seal_v1(&self, entry: &Entry) -> Vec<usize> {
        let is_v1 = entry.meta.seal.as_ref().is_some_and(|seal| seal.to_ascii_lowercase().starts_with("v1:"));
        // A body that passed a limit has no pieces.
        if !is_v1 || self.content.assets.is_empty() || (entry.body.incomplete && entry.body.pieces.is_empty()) {
            return Vec::new();
        }
        let mut files = Vec::new();
        for address in body::addresses_in_seal_v1(&entry.source, entry.body_start, entry.meta.title.as_deref()) {
            let address = address.trim();
            if !address.starts_with("//")
                && url::scheme(address).is_none()
                && let Some(Target::Asset(asset)) = self.all.follow(entry, &split(address).0)
            {
                files.push(asset);
            }
        }
        files
    }

    fn target(&self, from: EntryIndex, link: &Link, diagnostics: &mut Vec<Diagnostic>) -> Result<Target> {
        let (entry, url) = (&self.content[from], link.url.trim());
        let span = || entry.source.span(link.range.clone());
        let is_image = link.reference == Reference::Image;
        if url.starts_with('#') && !is_image {
            return Ok(Target::Url(self.fragment_in(from, url, span, diagnostics)));
        }
        if url.starts_with("//") || is_safe_url(url) || (is_image && url.starts_with("data:image/")) {
            return Ok(Target::Url(url.to_owned()));
        }
        if let Some(scheme) = url::scheme(url) {
            return Err(Diagnostic::error(format!("`{scheme}:` links are refused"))
                .at(span())
                .hint("link to an entry, a file of the site or a web address"));
        }
        let (path, fragment) = split(url);
        let outside_base = self
            .base_url
            .filter(|base| path.starts_with('/') && base.path != "/" && !format!("{path}/").starts_with(&base.path));
        let name = last_name(&path);
        let is_name =
            !path.trim_start_matches(['.', '/']).trim_end_matches('/').contains('/') && outside_base.is_none();
        match (self.find(entry, &path, |places| places.find(entry, &path, is_name.then_some(name))), outside_base) {
            (Found::One(Target::Entry(index, _)), _) if !is_image => {
                Ok(Target::Entry(index, self.fragment_in(index, fragment, span, diagnostics)))
            }
            (Found::One(target), _) if !is_image || matches!(target, Target::Asset(_)) => Ok(target),
            (_, Some(base)) => {
                let full = format!("{}{url}", base.origin);
                let warning =
                    Diagnostic::warning(format!("`{url}` is not in this site, and is kept as {full}")).at(span());
                diagnostics.push(warning.hint(self.hint(name, "write the full address to silence this")));
                Ok(Target::Url(full))
            }
            _ if is_image => Err(self.missing_image(url, name).at(span())),
            (Found::Several(holders), _) => Err(self.ambiguous(name, &holders).at(span())),
            (Found::FileAndName(both), _) => Err(self.ambiguous(name, &both).at(span())),
            _ => Err(Diagnostic::error(format!("the link `{url}` leads nowhere"))
                .at(span())
                .hint(self.hint(name, "link to an entry's file, or write a full address"))),
        }
    }

    /// A typed `#fragment` as the page of the entry with this index spells it.
    fn fragment_in(
        &self,
        index: EntryIndex,
        typed: &str,
        span: impl Fn() -> Span,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> String {
        let id = percent_decode_str(typed.trim_start_matches('#')).decode_utf8_lossy();
        if id.is_empty() {
            return typed.to_owned();
        }
        let entry = &self.content[index];
        match self.anchors[index.0].get_or_init(|| Box::new(Anchors::of(entry))).find(&id) {
            Anchor::AsTyped => {}
            Anchor::Heading(own) => return format!("#{own}"),
            Anchor::Missing => {
                let mut warning = Diagnostic::warning(format!("the entry has no heading `#{id}`")).at(span());
                warning = warning.hint("the link leads to the top of the page");
                if self.may_suggest(entry.body.headings.len()) {
                    warning = warning.suggest(&id, entry.body.headings.iter().map(|heading| &heading.id));
                }
                diagnostics.push(warning);
            }
        }
        typed.to_owned()
    }

    fn missing_image(&self, url: &str, name: &str) -> Diagnostic {
        let error = Diagnostic::error(format!("the image `{url}` is not in the site"));
        let names = self.content.assets.iter().filter_map(|asset| asset.path.rsplit('/').next());
        match self.may_suggest(self.content.assets.len()).then(|| closest(name, names)).flatten() {
            Some(near) => error.hint(format!("did you mean `{near}`?")),
            None => error.hint("put it in content/, beside the entry"),
        }
    }

    fn ambiguous(&self, name: &str, holders: &[EntryIndex]) -> Diagnostic {
        Diagnostic::error(format!("the name `{name}` is ambiguous: several entries have it"))
            .hint(self.ask_which(holders))
    }

    fn may_suggest(&self, choices: usize) -> bool {
        self.suggestion_work.fetch_add(choices, Ordering::Relaxed) < SUGGESTION_BUDGET
    }

    /// The entries that `name` may have meant, or else `otherwise`.
    pub fn hint(&self, name: &str, otherwise: &str) -> String {
        let (name, names) = (name_key(name), &self.all.by_name);
        let holders = names.get(&name).or_else(|| {
            let known = names.keys().filter(|known| !known.is_empty());
            names.get(self.may_suggest(names.len()).then(|| closest(&name, known))??)
        });
        holders.filter(|_| !name.is_empty()).map_or_else(|| otherwise.to_owned(), |holders| self.ask_which(holders))
    }

    fn ask_which(&self, holders: &[EntryIndex]) -> String {
        let paths: Vec<String> =
            holders.iter().take(4).map(|&index| format!("`/{}`", self.content[index].route)).collect();
        format!("did you mean {}?", paths.join(" or "))
    }
}
