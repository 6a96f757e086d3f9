//! An entry's page.

use std::collections::BTreeMap;

use chrono::NaiveDate;
use rayon::prelude::*;
use serde::Serialize;
use tera::{Value, context};

use super::address::List;
use super::listing::{self, BACKLINKS_SHOWN};
use super::outline::{Card, Neighbour};
use super::prose::{Part, Prose};
use super::{Site, address, text};
use crate::base::diag::{Diagnostic, Result};
use crate::gate::{self, Page};
use crate::source::content::{Citation, Date, Related};

#[derive(Serialize)]
struct Entry<'a> {
    id: &'a str,
    title: &'a str,
    /// None where the title is only text.
    title_html: Option<String>,
    term: &'a str,
    abbreviation: Option<&'a str>,
    aliases: &'a [String],
    summary: &'a str,
    /// Empty where the first paragraph serves.
    definition: Vec<Part>,
    headings: Vec<Heading<'a>>,
    related: Vec<Card<'a>>,
    seen_in: &'a [Citation],
    sources: &'a [Citation],
    authors: Vec<&'a String>,
    reviewers: Vec<&'a String>,
    written: Date,
    checked: Date,
    captured: Vec<NaiveDate>,
    sealed: bool,
    verified: &'a [&'a String],
    /// Why it is not published.
    withheld: Option<String>,
    backlinks: Vec<&'a Value>,
    more_backlinks: Option<More>,
    previous: Option<Neighbour<'a>>,
    next: Option<Neighbour<'a>>,
    edit_url: Option<String>,
    json_ld: String,
    extra: BTreeMap<&'a str, &'a serde_json::Value>,
}

#[derive(Serialize)]
struct Heading<'a> {
    level: u8,
    id: &'a str,
    text: String,
    html: Option<String>,
}

#[derive(Serialize)]
struct More {
    total: usize,
    url: String,
}

pub fn write(site: &Site) -> Vec<Diagnostic> {
    let write = |(index, page): (usize, &Page)| site.write(&page.entry.page, || render(site, index, page));
    let pages = site.publication.pages.par_iter().with_max_len(super::PAGES_PER_TASK);
    pages.enumerate().map(write).filter_map(Result::err).collect()
}

fn render(site: &Site, index: usize, page: &Page) -> Result<Vec<u8>> {
    let (entry, meta, nodes) = (page.entry, &page.entry.meta, &site.outline.nodes);
    let (node, prose) = (&nodes[index], Prose::new(site, page));
    let related = page.related.iter().map(|related| match related {
        Related::Entry(other) => site.outline[*other].card(),
        Related::Unwritten(term) => Card { term, ..Card::default() },
    });
    let mut headings = Vec::with_capacity(entry.body.headings.len());
    for own in &entry.body.headings {
        let (text, html) = (text::plain(&own.text, page), prose.markup(&own.text, false)?);
        headings.push(Heading { level: own.level, id: &own.id, text, html });
    }
    let records = page.figures.panels.iter().flat_map(|panel| panel.quoted_view().records.iter().flatten().copied());
    let edit_url = site.publication.project.config.edit_url.as_ref();
    let variables = Entry {
        id: &entry.id,
        title: &entry.title,
        title_html: prose.markup(&entry.body.title, true)?,
        term: entry.term(),
        abbreviation: meta.abbreviation.as_deref(),
        aliases: &meta.aliases,
        summary: &node.summary,
        definition: prose.line(if meta.summary.is_some() { &entry.body.summary } else { &[] }, true)?,
        headings,
        related: related.collect(),
        seen_in: &meta.seen_in,
        sources: &meta.sources,
        authors: gate::names(&meta.authors).collect(),
        reviewers: gate::reviewers(meta, &site.publication.project.config.people.0),
        written: meta.written,
        checked: meta.checked,
        captured: text::days(records),
        sealed: page.sealed,
        verified: &page.verified,
        withheld: page.withheld.map(|reason| reason.to_string()),
        backlinks: node
            .backlinks
            .iter()
            .take(BACKLINKS_SHOWN)
            .map(|from| nodes[*from as usize].shared_link())
            .collect(),
        more_backlinks: (node.backlinks.len() > BACKLINKS_SHOWN)
            .then(|| More { total: node.backlinks.len(), url: List::Backlinks(&node.path).url(0) }),
        previous: site.outline.previous(index),
        next: site.outline.next(index),
        edit_url: edit_url.map(|start| address::absolute(start, &entry.source.path)),
        json_ld: json_ld(site, index, page),
        extra: meta.extra.iter().map(|(key, value)| (key.as_str(), &value.value)).collect(),
    };
    let mut variables = context! { entry => &variables, listing => &listing::contents(site, index, 0) };
    variables.insert_value("content", Value::safe_string(&prose.body()?));
    let template = if index == site.outline.home { "home.html" } else { "entry.html" };
    site.page(template, &entry.page, Some(index), variables)
}

/// The entry as a schema.org DefinedTerm, safe to put in a script element.
fn json_ld(site: &Site, index: usize, page: &Page) -> String {
    #[derive(Serialize)]
    #[serde(tag = "@type", rename_all = "camelCase")]
    struct DefinedTerm<'a> {
        #[serde(rename = "@context")]
        context: &'a str,
        name: &'a str,
        description: &'a str,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        alternate_name: Vec<&'a String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        url: Option<String>,
        in_defined_term_set: DefinedTermSet<'a>,
    }
    #[derive(Serialize)]
    #[serde(tag = "@type")]
    struct DefinedTermSet<'a> {
        name: &'a str,
    }
    let (config, node, meta) = (&site.publication.project.config, &site.outline.nodes[index], &page.entry.meta);
    let term = DefinedTerm {
        context: "https://schema.org",
        name: &node.term,
        description: &node.summary,
        alternate_name: meta.abbreviation.iter().chain(&meta.aliases).collect(),
        url: config.base_url.as_ref().map(|base| address::absolute(base, &node.path)),
        in_defined_term_set: DefinedTermSet { name: &config.title },
    };
    let json = serde_json::to_string(&term).expect("text and lists are valid JSON");
    if json.contains('<') { json.replace('<', "\\u003c") } else { json }
}
