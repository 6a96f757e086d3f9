//! What links and related terms point to.

use std::sync::atomic::{AtomicUsize, Ordering};

use foldhash::HashMap;
use percent_encoding::percent_decode_str;

use super::{Content, Entry, Link, MARKDOWN, Reference};
use crate::base::diag::{Diagnostic, Report, Result, Span, closest};
use crate::base::paths::{extension, fold_path, folder_of, join};
use crate::model::slug;
use crate::source::project::BaseUrl;

/// Each suggestion looks at every entry, so only so many faults get one.
const SUGGESTION_BUDGET: usize = 2_000_000;

#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    /// An entry, and the `#fragment` as typed, or nothing.
    Entry(usize, String),
    /// The listing of a folder that has no introduction, by its route. The home page's is empty.
    Folder(String),
    Asset(usize),
    /// A full address or a `#fragment`, to be written as it is.
    Url(String),
    /// The link becomes plain text.
    Nothing,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Related {
    Entry(usize),
    /// Nobody has written it yet.
    Unwritten(String),
}

#[derive(Default)]
pub struct Links {
    /// One for each of the body's links.
    pub targets: Vec<Target>,
    pub related: Vec<Related>,
}

/// Finds entries, folders and files by path and by name.
pub struct Index<'a> {
    content: &'a Content,
    base_url: Option<&'a BaseUrl>,
    /// By folded route or path.
    places: HashMap<String, Target>,
    /// The entries that have each file name, term, abbreviation or alias, as a slug.
    names: HashMap<String, Vec<usize>>,
    suggestions_made: AtomicUsize,
}

pub fn is_safe_url(url: &str) -> bool {
    scheme(url).is_some_and(|scheme| ["http", "https", "mailto", "ftp", "tel"].contains(&scheme.as_str()))
}

/// Whether it has a scheme of some generator's own, such as `themed-image://`.
pub fn is_foreign_url(url: &str) -> bool {
    url.contains("://")
        && !is_safe_url(url)
        && scheme(url).is_some_and(|scheme| !["javascript", "vbscript", "data", "file"].contains(&&*scheme))
}

/// Browsers pass over white space and control characters in a scheme.
fn scheme(url: &str) -> Option<String> {
    let (scheme, _) = url.split_once(':')?;
    let scheme: String = scheme.chars().filter(|c| *c > ' ').map(|c| c.to_ascii_lowercase()).collect();
    (!scheme.is_empty() && scheme.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c))).then_some(scheme)
}

impl<'a> Index<'a> {
    pub fn new(content: &'a Content, base_url: Option<&'a BaseUrl>) -> Self {
        let mut places = HashMap::default();
        let mut names: HashMap<String, Vec<usize>> = HashMap::default();
        places.insert(String::new(), Target::Folder(String::new()));
        for (index, asset) in content.assets.iter().enumerate().rev() {
            places.insert(fold_path(&asset.path), Target::Asset(index));
        }
        for (index, entry) in content.entries.iter().enumerate() {
            let mut folder = folder_of(&entry.route);
            while let std::collections::hash_map::Entry::Vacant(place) = places.entry(fold_path(folder)) {
                place.insert(Target::Folder(folder.to_owned()));
                folder = folder_of(folder);
            }
            places.insert(fold_path(&entry.route), Target::Entry(index, String::new()));
            let others = entry.meta.abbreviation.iter().chain(&entry.meta.aliases).map(String::as_str);
            for name in entry.route.rsplit('/').take(1).chain([entry.term()]).chain(others) {
                let holders = names.entry(slug(name)).or_default();
                if holders.last() != Some(&index) {
                    holders.push(index);
                }
            }
        }
        for (index, entry) in content.entries.iter().enumerate() {
            for address in entry.former_addresses() {
                places.entry(fold_path(&address)).or_insert(Target::Entry(index, String::new()));
            }
        }
        places.extend(content.unread.iter().map(|unread| (fold_path(&unread.route), Target::Nothing)));
        Self { content, base_url, places, names, suggestions_made: AtomicUsize::new(0) }
    }

    pub fn links(&self, entry: &Entry, faults: &mut Vec<Diagnostic>) -> Links {
        let target = |link| self.target(entry, link, faults).report(faults).unwrap_or(Target::Nothing);
        let targets = entry.body.links.iter().map(target).collect();
        let mut related = Vec::with_capacity(entry.meta.related.len());
        for name in &entry.meta.related {
            match self
                .by_path(entry, name)
                .or_else(|| self.by_path(entry, &format!("/{}", name.value)))
                .or_else(|| self.by_name(name))
            {
                Some(Target::Entry(index, _)) => related.push(Related::Entry(index)),
                Some(Target::Nothing) => {}
                _ => {
                    let warning = Diagnostic::warning(format!("the related term `{}` has no entry", name.value));
                    faults.push(
                        warning
                            .at(entry.source.span(name.range.clone()))
                            .hint(self.hint(name, "it shows as plain text until it has one")),
                    );
                    related.push(Related::Unwritten(name.value.clone()));
                }
            }
        }
        Links { targets, related }
    }

    /// The entry that a command line names.
    pub fn named(&self, name: &str) -> Option<usize> {
        match self.place(name).or_else(|| self.by_name(name)) {
            Some(Target::Entry(index, _)) => Some(index),
            _ => None,
        }
    }

    fn target(&self, entry: &Entry, link: &Link, faults: &mut Vec<Diagnostic>) -> Result<Target> {
        let url = link.url.trim();
        let span = || entry.source.span(link.range.clone());
        let is_image = link.reference == Reference::Image;
        if url.starts_with('#') && !is_image {
            return Ok(Target::Url(fragment_in(entry, url, span, faults)));
        }
        if url.starts_with("//") || is_safe_url(url) || (is_image && url.starts_with("data:image/")) {
            return Ok(Target::Url(url.to_owned()));
        }
        if let Some(scheme) = scheme(url) {
            return Err(Diagnostic::error(format!("`{scheme}:` links are refused"))
                .at(span())
                .hint("link to an entry, a file of the site or a web address"));
        }
        let (path, fragment) = url.split_at(url.find('#').unwrap_or(url.len()));
        let path = percent_decode_str(path.split('?').next().unwrap_or(path)).decode_utf8_lossy();
        let outside_base = self
            .base_url
            .filter(|base| path.starts_with('/') && base.path != "/" && !format!("{path}/").starts_with(&base.path));
        let last_name =
            || extension(&path, MARKDOWN).unwrap_or(&path).trim_end_matches('/').rsplit('/').next().unwrap_or_default();
        let by_name = || {
            if path.trim_start_matches(['.', '/']).trim_end_matches('/').contains('/') || outside_base.is_some() {
                None
            } else {
                self.by_name(last_name())
            }
        };
        match (self.by_path(entry, &path).or_else(by_name), outside_base) {
            (Some(Target::Entry(index, _)), _) if !is_image => {
                Ok(Target::Entry(index, fragment_in(&self.content.entries[index], fragment, span, faults)))
            }
            (Some(target), _) if !is_image || matches!(target, Target::Asset(_)) => Ok(target),
            (_, Some(base)) => {
                let full = format!("{}{url}", base.origin);
                let warning =
                    Diagnostic::warning(format!("`{url}` is not in this site, and is kept as {full}")).at(span());
                faults.push(warning.hint(self.hint(last_name(), "write the full address to silence this")));
                Ok(Target::Url(full))
            }
            _ if is_image => {
                let error = Diagnostic::error(format!("the image `{url}` is not in the site"))
                    .at(span())
                    .hint("put it in content/, beside the entry");
                let siblings = self.content.assets.iter().filter_map(|asset| asset.path.rsplit('/').next());
                Err(match self.may_suggest().then(|| closest(last_name(), siblings)).flatten() {
                    Some(near) => error.hint(format!("did you mean `{near}`?")),
                    None => error,
                })
            }
            _ => Err(Diagnostic::error(format!("the link `{url}` leads nowhere"))
                .at(span())
                .hint(self.hint(last_name(), "link to an entry's file, or write a full address"))),
        }
    }

    /// Tries a relative path from the file's folder, and then from the entry as if it were a folder, which is how
    /// sites with addresses like `/a/b/` mean it.
    fn by_path(&self, entry: &Entry, path: &str) -> Option<Target> {
        let from = |folder: &str, path: &str| self.place(&join(folder, path)?);
        if !path.starts_with('/') && !path.starts_with("@/") {
            return from(folder_of(&entry.id), path).or_else(|| from(&entry.route, path));
        }
        let under_base = self.base_url.and_then(|base| from("", format!("{path}/").strip_prefix(&base.path)?));
        under_base.or_else(|| from("", path.trim_start_matches('@')))
    }

    fn place(&self, path: &str) -> Option<Target> {
        let path = fold_path(path);
        let found = self.places.get(&path).or_else(|| {
            let stem = extension(&path, MARKDOWN).or(extension(&path, &["html"])).unwrap_or(&path);
            let stands_for_folder = matches!(stem.rsplit('/').next(), Some("index" | "_index" | "readme"));
            self.places.get(stem).or_else(|| self.places.get(folder_of(stem)).filter(|_| stands_for_folder))
        });
        found.cloned()
    }

    fn by_name(&self, name: &str) -> Option<Target> {
        match self.names.get(&slug(name))?[..] {
            [index] => Some(Target::Entry(index, String::new())),
            _ => None,
        }
    }

    fn may_suggest(&self) -> bool {
        self.suggestions_made.fetch_add(1, Ordering::Relaxed) * (self.places.len() + self.names.len())
            < SUGGESTION_BUDGET
    }

    /// The entries that `name` may have meant, or else `otherwise`.
    pub fn hint(&self, name: &str, otherwise: &str) -> String {
        let name = slug(name);
        let holders = self.names.get(&name).or_else(|| {
            self.names.get(
                self.may_suggest().then(|| closest(&name, self.names.keys().filter(|known| !known.is_empty())))??,
            )
        });
        let Some(holders) = holders.filter(|_| !name.is_empty()) else { return otherwise.to_owned() };
        let paths: Vec<String> =
            holders.iter().take(4).map(|&index| format!("`/{}`", self.content.entries[index].route)).collect();
        format!("did you mean {}?", paths.join(" or "))
    }
}

/// A typed `#fragment` as the entry's page spells it. Generators make ids in their own ways, so punctuation and letter
/// case do not count.
fn fragment_in(entry: &Entry, typed: &str, span: impl Fn() -> Span, faults: &mut Vec<Diagnostic>) -> String {
    let id = percent_decode_str(typed.trim_start_matches('#')).decode_utf8_lossy();
    let ids = || entry.body.headings.iter().map(|heading| &heading.id);
    if id.is_empty() || ids().any(|own| *own == id) {
        return typed.to_owned();
    }
    let letters = |text: &str| slug(text).replace('-', "");
    let wanted = letters(&id);
    if let Some(own) = ids().find(|own| letters(own) == wanted) {
        return format!("#{own}");
    }
    // The theme's ids start with `gg-`, and typed HTML may have its own.
    let is_typed = ['"', '\''].iter().any(|quote| entry.source.text.contains(&format!("={quote}{id}{quote}")));
    if !is_typed && !id.starts_with("gg-") && id != "top" && wanted != letters(&entry.title) {
        let warning = Diagnostic::warning(format!("the entry has no heading `#{id}`")).at(span());
        faults.push(warning.hint("the link leads to the top of the page").suggest(&id, ids()));
    }
    typed.to_owned()
}
