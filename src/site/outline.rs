//! The site as a tree of entries and folders, and the links between its entries.

use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use serde::Serialize;
use tera::Value;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::{address, text};
use crate::base::paths::folder_of;
use crate::gate::{Page, PageIndex, Publication};
use crate::source::content::{Related, Target};

/// The most bytes of a summary that lists and previews show.
const SUMMARY: usize = 280;
const SAMPLE: usize = 8;

/// An entry, a folder, or an entry that introduces a folder. A page's node has that page's index.
#[derive(Default)]
pub struct Node<'a> {
    pub page: Option<&'a Page<'a>>,
    pub route: &'a str,
    pub term: String,
    pub summary: String,
    /// In the output.
    pub path: String,
    /// From the top of the site.
    pub url: String,
    pub parent: Option<usize>,
    /// Its place among its parent's children.
    pub position: usize,
    /// For a folder at the top of the site that has a weight, its number among those.
    pub number: Option<usize>,
    /// By weight. Those without one follow: folders first, and then by term.
    pub children: Vec<usize>,
    /// It is the `index.md` of a folder that holds entries, and is not counted as one of them.
    pub is_introduction: bool,
    /// How many entries are below it.
    pub entries: usize,
    /// The entries before and after it in the reading order, which runs through the whole site.
    previous: Option<usize>,
    next: Option<usize>,
    /// The other entries that link to it or name it as related, by term.
    pub backlinks: Vec<u32>,
    shared_link: OnceLock<Value>,
}

pub struct Outline<'a> {
    pub nodes: Vec<Node<'a>>,
    pub home: usize,
}

impl<'a> std::ops::Index<PageIndex> for Outline<'a> {
    type Output = Node<'a>;

    fn index(&self, page: PageIndex) -> &Node<'a> {
        &self.nodes[page.0]
    }
}

/// A node in a line of links.
#[derive(Serialize)]
pub struct Link<'a> {
    url: &'a str,
    term: &'a str,
}

/// The entry before or after a page.
#[derive(Serialize)]
pub struct Neighbour<'a> {
    url: &'a str,
    term: &'a str,
    /// The term of its folder, where the link leads into another folder.
    section: Option<&'a str>,
    /// How many entries are below it.
    entries: usize,
}

/// A node in a list that says what it is about.
#[derive(Default, Serialize)]
pub struct Card<'a> {
    /// None for a term that nobody has written yet.
    pub url: Option<&'a str>,
    pub term: &'a str,
    pub summary: &'a str,
    pub entries: usize,
    pub measured: bool,
    pub draft: bool,
}

impl<'a> Node<'a> {
    fn new(route: &'a str, term: String, path: String) -> Self {
        Self { route, term, url: address::encode(&path).into_owned(), path, ..Self::default() }
    }

    fn entry(page: &'a Page<'a>) -> Self {
        let entry = page.entry;
        let summary = text::shorten(text::plain(&entry.body.summary, page), SUMMARY);
        Self { page: Some(page), summary, ..Self::new(&entry.route, entry.term().to_owned(), entry.page.clone()) }
    }

    fn folder(route: &'a str) -> Self {
        let name = route.rsplit('/').next().unwrap_or(route).replace(['-', '_'], " ");
        let mut letters = name.chars();
        let term = letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect();
        Self::new(route, term, address::listing(route))
    }

    fn weight(&self) -> Option<f64> {
        self.page?.entry.meta.weight
    }

    pub fn link(&self) -> Link<'_> {
        Link { url: &self.url, term: &self.term }
    }

    /// The same as templates take it. It is made once, since many pages have it.
    pub fn shared_link(&self) -> &Value {
        self.shared_link.get_or_init(|| Value::from_serializable(&self.link()))
    }

    pub fn card(&self) -> Card<'_> {
        let has_records = |page: &Page| {
            page.figures.panels.iter().any(|panel| panel.quoted_view().records.iter().any(Option::is_some))
        };
        Card {
            url: Some(&self.url),
            term: &self.term,
            summary: &self.summary,
            entries: self.entries,
            measured: self.page.is_some_and(has_records),
            draft: self.page.is_some_and(|page| page.withheld.is_some()),
        }
    }
}

impl<'a> Outline<'a> {
    pub fn new(publication: &'a Publication<'a>) -> Self {
        let mut nodes: Vec<Node> = publication.pages.par_iter().map(Node::entry).collect();
        let mut by_route: HashMap<&str, usize> = nodes.iter().enumerate().map(|(at, node)| (node.route, at)).collect();
        let mut find = |nodes: &mut Vec<Node<'a>>, route: &'a str| {
            *by_route.entry(route).or_insert_with(|| {
                nodes.push(Node::folder(route));
                nodes.len() - 1
            })
        };
        let home = find(&mut nodes, "");
        if nodes[home].term.is_empty() {
            nodes[home].term.clone_from(&publication.project.config.title);
        }
        // Folders join the list as they are met, and then find their own parents.
        let mut next = 0;
        while let Some(node) = nodes.get(next) {
            let folder = folder_of(node.route);
            nodes[next].parent = (next != home).then(|| find(&mut nodes, folder));
            next += 1;
        }
        let mut outline = Self { nodes, home };
        outline.connect(publication);
        outline.order_by_weight();
        outline.set_reading_order();
        (publication.pages.len()..outline.nodes.len()).for_each(|folder| outline.summarise(folder));
        outline
    }

    fn connect(&mut self, publication: &Publication) {
        let folders: HashSet<usize> = self.nodes.iter().filter_map(|node| node.parent).collect();
        for (page, Page { entry, .. }) in publication.pages.iter().enumerate() {
            if entry.id != entry.route && folders.contains(&page) {
                self.nodes[page].is_introduction = true;
                continue;
            }
            let mut above = self.nodes[page].parent;
            while let Some(folder) = above {
                self.nodes[folder].entries += 1;
                above = self.nodes[folder].parent;
            }
        }
        let key = |(index, node): (usize, &Node)| (node.entries == 0, sort_key(&node.term), index);
        let mut order: Vec<_> = self.nodes.par_iter().enumerate().map(key).collect();
        order.par_sort_unstable();
        for (.., index) in order {
            if let Some(parent) = self.nodes[index].parent {
                self.nodes[parent].children.push(index);
            }
            let Some(page) = self.nodes[index].page.filter(|_| index != self.home) else { continue };
            let linked =
                page.targets.iter().filter_map(|link| if let Target::Entry(to, _) = link { Some(to) } else { None });
            let related =
                page.related.iter().filter_map(|term| if let Related::Entry(to) = term { Some(to) } else { None });
            for &PageIndex(to) in linked.chain(related).filter(|to| to.0 != index) {
                if self.nodes[to].backlinks.last() != Some(&(index as u32)) {
                    self.nodes[to].backlinks.push(index as u32);
                }
            }
        }
    }

    /// Children of equal weight, and those without one, stay in the order that they have.
    fn order_by_weight(&mut self) {
        for folder in 0..self.nodes.len() {
            let mut children = std::mem::take(&mut self.nodes[folder].children);
            let weight = |child: &usize| self.nodes[*child].weight().unwrap_or(f64::INFINITY);
            children.sort_by(|a, b| weight(a).total_cmp(&weight(b)));
            let mut numbers = 1..;
            for (position, child) in children.iter().enumerate() {
                let child = &mut self.nodes[*child];
                child.position = position;
                if folder == self.home && child.entries > 0 && child.weight().is_some() {
                    child.number = numbers.next();
                }
            }
            self.nodes[folder].children = children;
        }
    }

    /// A folder's introduction is read first, and then all that the folder holds.
    fn set_reading_order(&mut self) {
        let (mut waiting, mut order) = (vec![self.home], Vec::with_capacity(self.nodes.len()));
        while let Some(node) = waiting.pop() {
            order.push(node);
            waiting.extend(self.nodes[node].children.iter().rev());
        }
        // A folder without an introduction is skipped.
        let mut previous = None;
        for &node in &order {
            self.nodes[node].previous = previous;
            if self.nodes[node].page.is_some() {
                previous = Some(node);
            }
        }
        let mut next = None;
        for &node in order.iter().rev() {
            self.nodes[node].next = next;
            if self.nodes[node].page.is_some() {
                next = Some(node);
            }
        }
    }

    /// A folder without an introduction is described by the first terms in it.
    fn summarise(&mut self, folder: usize) {
        let children = &self.nodes[folder].children;
        let terms: Vec<&str> = children.iter().take(SAMPLE).map(|child| self.nodes[*child].term.as_str()).collect();
        let more = if children.len() > SAMPLE { ", …" } else { "" };
        self.nodes[folder].summary = text::shorten(terms.join(", ") + more, SUMMARY);
    }

    /// The folders that lead to a node, from the top, without the home page.
    pub fn trail(&self, node: usize) -> Vec<Link<'_>> {
        let above = std::iter::successors(self.nodes[node].parent, |folder| self.nodes[*folder].parent);
        let mut trail: Vec<Link> =
            above.filter(|folder| *folder != self.home).map(|folder| self.nodes[folder].link()).collect();
        trail.reverse();
        trail
    }

    pub fn previous(&self, node: usize) -> Option<Neighbour<'_>> {
        Some(self.neighbour(node, self.nodes[node].previous?))
    }

    pub fn next(&self, node: usize) -> Option<Neighbour<'_>> {
        Some(self.neighbour(node, self.nodes[node].next?))
    }

    fn neighbour(&self, from: usize, to: usize) -> Neighbour<'_> {
        let node = &self.nodes[to];
        let is_elsewhere =
            |folder: &usize| ![Some(self.home), Some(from), self.nodes[from].parent].contains(&Some(*folder));
        let section = node.parent.filter(is_elsewhere).map(|folder| self.nodes[folder].term.as_str());
        Neighbour { url: &node.url, term: &node.term, section, entries: node.entries }
    }
}

/// Orders terms as a dictionary does: without case, accents or the punctuation before them, and `FP8` before `FP16`.
pub fn sort_key(term: &str) -> String {
    let letters = term.trim_start_matches(|c: char| !c.is_alphanumeric());
    let folded: String = match letters.is_ascii() {
        true => letters.to_ascii_lowercase(),
        false => letters.nfd().filter(|c| !is_combining_mark(*c)).flat_map(char::to_lowercase).collect(),
    };
    let (mut key, mut rest) = (String::with_capacity(folded.len() + 2), folded.as_str());
    while let Some(start) = rest.find(|c: char| c.is_ascii_digit()) {
        let digits = rest[start..].bytes().take_while(u8::is_ascii_digit).count();
        // A number sorts by its length first.
        key.push_str(&rest[..start]);
        key.push(char::from(b'0' + digits.min(9) as u8));
        key.push_str(&rest[start..start + digits]);
        rest = &rest[start + digits..];
    }
    key + rest
}

#[cfg(test)]
mod tests {
    use super::sort_key;

    #[test]
    fn terms_sort_as_in_a_dictionary() {
        let mut terms = ["warp", "FP16", "__half2", "Émulation", "FP8", "2D tile", "Fast math"];
        terms.sort_by_key(|term| sort_key(term));
        assert_eq!(terms, ["2D tile", "Émulation", "Fast math", "FP8", "FP16", "__half2", "warp"]);
    }
}
