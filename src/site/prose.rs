//! Fills the gaps in an entry's HTML: links, values, code, math and Measured panels.

use std::cell::OnceCell;

use foldhash::HashMap;
use serde::Serialize;
use tera::{Context, context};

use super::{Site, address, highlight, math, panel, text};
use crate::base::diag::{Diagnostic, Report, Result};
use crate::evidence::resolve::{Evidence, Row};
use crate::gate::Page;
use crate::source::content::{Phrase, Piece, Target};

pub struct Prose<'a> {
    site: &'a Site<'a>,
    page: &'a Page<'a>,
    root: String,
    /// A row of each run, by the run's id.
    rows: OnceCell<HashMap<&'a str, &'a Row<'a>>>,
}

/// A part of a line: text, code, or a value's HTML.
#[derive(Serialize)]
pub struct Part {
    kind: &'static str,
    text: String,
}

#[derive(Serialize)]
struct Quoted {
    name: String,
    url: String,
}

impl<'a> Prose<'a> {
    pub fn new(site: &'a Site<'a>, page: &'a Page<'a>) -> Self {
        Self { site, page, root: address::root(&page.entry.page), rows: OnceCell::new() }
    }

    /// Math that cannot be shown is noted in `faults`, and the rest goes on.
    pub fn body(&self, faults: &mut Vec<Diagnostic>) -> Result<String> {
        let (entry, theme) = (self.page.entry, &self.site.theme);
        let (body, targets) = (&entry.body, &self.page.links.targets);
        let mut html = String::with_capacity(2 * entry.source.text.len() + 4096);
        for piece in &body.pieces {
            match piece {
                Piece::Html(range) => entry.push_html(&mut html, range),
                Piece::LinkStart { link, .. } | Piece::LinkEnd(link) if targets[*link as usize] == Target::Nothing => {}
                Piece::LinkStart { link, before, after } => {
                    entry.push_html(&mut html, before);
                    html.push_str(" href=\"");
                    let target = &targets[*link as usize];
                    self.address(&mut html, target);
                    if let Target::Entry(index, _) = *target {
                        let node = &self.site.outline.nodes[index];
                        for (attribute, value) in
                            [("\" data-term=\"", &node.term), ("\" data-summary=\"", &node.summary)]
                        {
                            html.push_str(attribute);
                            text::escape(&mut html, value);
                        }
                    }
                    html.push('"');
                    entry.push_html(&mut html, after);
                }
                Piece::LinkEnd(_) => html.push_str("</a>"),
                Piece::Source(link) => self.address(&mut html, &targets[*link]),
                Piece::Value { index, in_link } => html.push_str(&self.value(*index, *in_link)?),
                Piece::Block(index) => html.push_str(&panel::render(self.site, self.page, *index, &self.root)?),
                Piece::Code(code) => {
                    let mut spans = String::with_capacity(3 * code.text.len());
                    highlight::push(&mut spans, &code.language, code.text.trim_end_matches('\n'));
                    let variables = context! { language => &code.language, html => &spans };
                    html.push_str(&theme.render_context("parts/code.html", &variables)?);
                }
                Piece::Math(math) => _ = math::push(&mut html, entry, math).report(faults),
                Piece::Anchor(index) => {
                    let variables = context! { id => &body.headings[*index].id };
                    html.push_str(&theme.render_context("parts/anchor.html", &variables)?);
                }
                Piece::Typed => html.push_str(&theme.render_context("parts/typed.html", &Context::new())?),
            }
        }
        Ok(html)
    }

    pub fn line(&self, phrases: &[Phrase]) -> Result<Vec<Part>> {
        let part = |phrase: &Phrase| {
            Ok(match phrase {
                Phrase::Text(text) => Part { kind: "text", text: text.clone() },
                Phrase::Code(code) => Part { kind: "code", text: code.clone() },
                Phrase::Value(index) => Part { kind: "html", text: self.value(*index, false)? },
            })
        };
        phrases.iter().map(part).collect()
    }

    /// Appends an address, fit to stand between the quotes of an attribute.
    fn address(&self, html: &mut String, target: &Target) {
        let typed =
            |html: &mut String, url| pulldown_cmark_escape::escape_href(html, url).expect("a String takes any text");
        match target {
            Target::Entry(index, fragment) => {
                html.extend([self.root.as_str(), &self.site.outline.nodes[*index].url]);
                typed(html, fragment);
            }
            Target::Folder(route) => html.extend([self.root.as_str(), &address::encode(&address::listing(route))]),
            Target::Asset(index) => {
                html.extend([self.root.as_str(), &address::encode(&self.site.publication.assets[*index].path)]);
            }
            Target::Url(url) => typed(html, url),
            Target::Nothing => {}
        }
    }

    fn value(&self, index: usize, in_link: bool) -> Result<String> {
        let value = &self.page.figures.values[index];
        let rows = self.rows.get_or_init(|| {
            let rows = self.page.figures.panels.iter().flat_map(|panel| &panel.rows);
            rows.rev().map(|row| (row.run.id.as_str(), row)).collect()
        });
        let quoted = |Evidence { run, record }: &Evidence| Quoted {
            name: rows.get(run.id.as_str()).map_or_else(|| run.kernel.clone(), |row| row.name()),
            url: self.site.runs.url(&self.root, run, Some(record)),
        };
        let gpus = text::distinct(value.evidence.iter().map(|evidence| evidence.record.gpu.to_string()));
        let variables = context! {
            text => &value.text,
            formula => &self.page.entry.body.values[index].text,
            basis => &value.basis,
            in_link => &in_link,
            apparent => &value.apparent,
            notes => &value.notes,
            gpu => &(!gpus.is_empty()).then(|| gpus.join(", ")),
            runs => &value.evidence.iter().map(quoted).collect::<Vec<_>>(),
        };
        self.site.theme.render_context("parts/value.html", &variables)
    }
}
