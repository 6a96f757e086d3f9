//! The A to Z index of terms, abbreviations and aliases.

use rayon::prelude::*;
use serde::Serialize;
use tera::context;

use super::Site;
use super::address::List;
use super::listing::Pager;
use super::outline::{Node, sort_key};
use crate::base::diag::{Diagnostic, Result};

const ROWS: usize = 400;

#[derive(Serialize)]
struct Term<'a> {
    name: &'a str,
    url: &'a str,
    /// The entry's own term, where this name is another.
    see: Option<&'a str>,
    summary: &'a str,
}

#[derive(Serialize)]
struct Group<'a> {
    letter: char,
    terms: Vec<&'a Term<'a>>,
}

#[derive(Serialize)]
struct Letter {
    letter: char,
    /// The page on which it starts.
    url: String,
}

/// An entry's term, and then each other name that it has.
fn terms<'a>(node: &'a Node) -> impl Iterator<Item = Term<'a>> {
    let metas = node.page.filter(|_| node.parent.is_some()).map(|page| &page.entry.meta).into_iter();
    metas.flat_map(|meta| {
        let own = Term { name: &node.term, url: &node.url, see: None, summary: &node.summary };
        let others = meta
            .abbreviation
            .iter()
            .chain(meta.aliases.iter().filter(|alias| Some(*alias) != meta.abbreviation.as_ref()));
        let others = others.filter(|name| !name.eq_ignore_ascii_case(&node.term));
        [own].into_iter().chain(others.map(|name| Term { name, url: &node.url, see: Some(&node.term), summary: "" }))
    })
}

/// Digits, and scripts that have no capitals, share one heading.
fn letter(key: &str) -> char {
    key.chars().next().filter(|first| first.is_lowercase()).and_then(|first| first.to_uppercase().next()).unwrap_or('#')
}

pub fn page_count(site: &Site) -> usize {
    site.outline.nodes.iter().flat_map(terms).count().div_ceil(ROWS).max(1)
}

pub fn write(site: &Site) -> Vec<Diagnostic> {
    let count = page_count(site);
    if !(0..count).any(|page| site.sink.wants(&List::Terms.path(page))) {
        return Vec::new();
    }
    let keyed = site.outline.nodes.par_iter().flat_map_iter(terms).map(|term| (sort_key(term.name), term));
    let mut sorted: Vec<(char, String, Term)> = keyed.map(|(key, term)| (letter(&key), key, term)).collect();
    sorted.par_sort_by(|a, b| (a.0, &a.1).cmp(&(b.0, &b.1)));
    let starts = (0..sorted.len()).filter(|at| *at == 0 || sorted[at - 1].0 != sorted[*at].0);
    let letters: Vec<Letter> =
        starts.map(|at| Letter { letter: sorted[at].0, url: List::Terms.url(at / ROWS) }).collect();
    let write = |page: usize| {
        let path = List::Terms.path(page);
        site.write(&path, || {
            let groups = sorted.chunks(ROWS).nth(page).unwrap_or_default().chunk_by(|a, b| a.0 == b.0);
            let groups: Vec<Group> = groups
                .map(|rows| Group { letter: rows[0].0, terms: rows.iter().map(|row| &row.2).collect() })
                .collect();
            let pager = Pager::new(List::Terms, page, count);
            site.page("terms.html", &path, None, context! { letters => &letters, groups => &groups, pager => &pager })
        })
    };
    (0..count).into_par_iter().map(write).filter_map(Result::err).collect()
}
