//! The ids in an entry's page, which a link's `#fragment` may name.

use foldhash::{HashMap, HashSet};

use crate::model::slug;
use crate::source::content::Entry;

pub struct Anchors<'a> {
    ids: HashSet<&'a str>,
    /// The first heading's id for each `letters`.
    by_letters: HashMap<String, &'a str>,
    title: String,
}

pub enum Anchor<'a> {
    AsTyped,
    /// The page spells it this way.
    Heading(&'a str),
    Missing,
}

/// Generators make ids in their own ways, so punctuation and letter case do not count.
fn letters(id: &str) -> String {
    slug(id).replace('-', "")
}

impl<'a> Anchors<'a> {
    pub fn of(entry: &'a Entry) -> Self {
        let headings = entry.body.headings.iter().map(|heading| heading.id.as_str());
        Self {
            ids: headings.clone().chain(entry.body.other_ids.iter().map(String::as_str)).collect(),
            by_letters: headings.rev().map(|id| (letters(id), id)).collect(),
            title: letters(&entry.title),
        }
    }

    pub fn find(&self, id: &str) -> Anchor<'a> {
        if self.ids.contains(id) {
            return Anchor::AsTyped;
        }
        let wanted = letters(id);
        match self.by_letters.get(&wanted) {
            Some(own) => Anchor::Heading(own),
            // The theme's ids start with `gg-`.
            None if id.starts_with("gg-") || id == "top" || wanted == self.title => Anchor::AsTyped,
            None => Anchor::Missing,
        }
    }
}
