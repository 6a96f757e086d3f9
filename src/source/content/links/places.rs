//! Finds entries, folders and files by path and by name.

use foldhash::HashMap;

use super::Target;
use crate::base::paths::{fold_path, folder_of, has_extension, join, strip_extension};
use crate::model::slug;
use crate::source::content::{Content, Entry, EntryIndex, MARKDOWN};
use crate::source::project::BaseUrl;

pub struct Places<'a> {
    content: &'a Content,
    base_url: Option<&'a BaseUrl>,
    /// By folded route or path.
    by_path: HashMap<String, Target>,
    /// The entries that have each file name, term, abbreviation or alias, by `name_key`.
    pub by_name: HashMap<String, Vec<EntryIndex>>,
}

pub enum Found {
    One(Target),
    /// Several entries have the name.
    Several(Vec<EntryIndex>),
    /// The first entry has it as the name of its file, and the second as its term or an alias.
    FileAndName([EntryIndex; 2]),
    None,
}

/// The same for all spellings of a name. C, C++ and C# are three names.
pub fn name_key(name: &str) -> String {
    match name.contains(['+', '#']) {
        true => slug(&name.replace('+', " plus ").replace('#', " sharp ")),
        false => slug(name),
    }
}

/// The last part of a path, without Markdown's extension.
pub fn last_name(path: &str) -> &str {
    strip_extension(path, MARKDOWN).unwrap_or(path).trim_end_matches('/').rsplit('/').next().unwrap_or_default()
}

impl<'a> Places<'a> {
    /// Knows only the entries for whose index `includes` holds.
    pub fn new(content: &'a Content, base_url: Option<&'a BaseUrl>, includes: impl Fn(EntryIndex) -> bool) -> Self {
        let mut by_path = HashMap::default();
        let mut by_name: HashMap<String, Vec<EntryIndex>> = HashMap::default();
        let entries = || content.indices().filter(|index| includes(*index)).map(|index| (index, &content[index]));
        by_path.insert(String::new(), Target::Folder(String::new()));
        for (index, asset) in content.assets.iter().enumerate().rev() {
            by_path.insert(fold_path(&asset.path), Target::Asset(index));
        }
        for (index, entry) in entries() {
            let mut folder = folder_of(&entry.route);
            while let std::collections::hash_map::Entry::Vacant(place) = by_path.entry(fold_path(folder)) {
                place.insert(Target::Folder(folder.to_owned()));
                folder = folder_of(folder);
            }
            by_path.insert(fold_path(&entry.route), Target::Entry(index, String::new()));
            let others = entry.meta.abbreviation.iter().chain(&entry.meta.aliases).map(String::as_str);
            for name in entry.route.rsplit('/').take(1).chain([entry.term()]).chain(others) {
                let holders = by_name.entry(name_key(name)).or_default();
                if holders.last() != Some(&index) {
                    holders.push(index);
                }
            }
        }
        for (index, entry) in entries() {
            for address in entry.former_addresses() {
                by_path.entry(fold_path(&address)).or_insert(Target::Entry(index, String::new()));
            }
        }
        by_path.extend(content.unread.iter().map(|unread| (fold_path(&unread.route), Target::Nothing)));
        Self { content, base_url, by_path, by_name }
    }

    /// What `path` means in this entry: a path, or else `name`, if it may be one.
    pub fn find(&self, entry: &Entry, path: &str, name: Option<&str>) -> Found {
        if let Some(target) = self.follow(entry, path) {
            let is_bare = !path.contains('/') && !has_extension(path, MARKDOWN);
            return match target {
                Target::Entry(index, _) if is_bare => match self.rival(index, path) {
                    Some(rival) => Found::FileAndName([index, rival]),
                    None => Found::One(target),
                },
                _ => Found::One(target),
            };
        }
        match name.map_or(Found::None, |name| self.named(name)) {
            Found::None => self.follow_from_above(entry, path).map_or(Found::None, Found::One),
            found => found,
        }
    }

    /// The entry that `name` would mean but for the file of entry `index`. Of two files with one name, the nearer is meant.
    fn rival(&self, index: EntryIndex, name: &str) -> Option<EntryIndex> {
        let key = name_key(name);
        let rival = match self.by_name.get(&key)?[..] {
            [first, second] if first == index => second,
            [first, second] if second == index => first,
            _ => return None,
        };
        (name_key(last_name(&self.content[rival].route)) != key).then_some(rival)
    }

    pub fn named(&self, name: &str) -> Found {
        match self.by_name.get(&name_key(name)).map(Vec::as_slice) {
            Some([index]) => Found::One(Target::Entry(*index, String::new())),
            Some(several) => Found::Several(several.iter().take(4).copied().collect()),
            None => Found::None,
        }
    }

    /// Tries a relative path from the file's folder, and then from the entry as if it were a folder, which is how
    /// sites with addresses like `/a/b/` mean it.
    pub fn follow(&self, entry: &Entry, path: &str) -> Option<Target> {
        let from = |folder: &str, path: &str| self.at(&join(folder, path)?);
        if !path.starts_with('/') && !path.starts_with("@/") {
            return from(folder_of(&entry.id), path).or_else(|| from(&entry.route, path));
        }
        let under_base = self.base_url.and_then(|base| from("", format!("{path}/").strip_prefix(&base.path)?));
        under_base.or_else(|| from("", path.trim_start_matches('@')))
    }

    /// Docusaurus publishes `faq/faq.md` and `faq/index.md` as `/faq`, from where `./a` is `/a`.
    fn follow_from_above(&self, entry: &Entry, path: &str) -> Option<Target> {
        let folder = folder_of(&entry.id);
        let stands_for_folder = entry.route == folder || last_name(folder).eq_ignore_ascii_case(last_name(&entry.id));
        if !stands_for_folder || folder.is_empty() || path.starts_with('/') {
            return None;
        }
        self.at(&join(folder_of(folder), path)?)
    }

    /// What has this path from the top of the site.
    pub fn at(&self, path: &str) -> Option<Target> {
        let path = fold_path(path);
        let found = self.by_path.get(&path).or_else(|| {
            let stem = strip_extension(&path, MARKDOWN).or(strip_extension(&path, &["html"])).unwrap_or(&path);
            let stands_for_folder = matches!(stem.rsplit('/').next(), Some("index" | "_index" | "readme"));
            self.by_path.get(stem).or_else(|| self.by_path.get(folder_of(stem)).filter(|_| stands_for_folder))
        });
        found.cloned()
    }
}
