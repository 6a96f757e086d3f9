//! Fills the gaps in an entry's HTML: links, values, code, math and Measured panels.

use std::cell::RefCell;

use serde::Serialize;
use tera::{Context, context};

use super::{Site, address, diagram, excerpt, highlight, panel, text, value};
use crate::base::diag::Result;
use crate::gate::Page;
use crate::source::content::{Phrase, Piece, Style, Target};

/// An item of a list, a row of a table and a heading count as paragraphs.
const PARAGRAPH_ENDS: [&str; 6] = ["</p>", "</li>", "</tr>", "</dd>", "</h", "</summary>"];

pub struct Prose<'a> {
    site: &'a Site<'a>,
    page: &'a Page<'a>,
    root: String,
    /// The values so far that link to a card.
    explained: RefCell<Vec<usize>>,
    /// The tags of the notes that the current paragraph has shown.
    tags_shown: RefCell<Vec<String>>,
}

/// A part of a line: text, code, or HTML.
#[derive(Serialize)]
pub struct Part {
    kind: &'static str,
    text: String,
}

impl<'a> Prose<'a> {
    pub fn new(site: &'a Site<'a>, page: &'a Page<'a>) -> Self {
        Self {
            site,
            page,
            root: address::root(&page.entry.page),
            explained: RefCell::default(),
            tags_shown: RefCell::default(),
        }
    }

    /// It ends with the cards of its own values, and of those in the lines that were made before it.
    pub fn body(&self) -> Result<String> {
        let (entry, theme) = (self.page.entry, &self.site.theme);
        let (body, targets) = (&entry.body, &self.page.targets);
        let mut html = String::with_capacity(2 * entry.source.text.len() + 4096);
        self.tags_shown.borrow_mut().clear();
        for piece in &body.pieces {
            match piece {
                Piece::Html(range) => {
                    let start = html.len();
                    entry.push_html(&mut html, range);
                    self.end_paragraph_in(&html[start..]);
                }
                Piece::LinkStart { link, .. } | Piece::LinkEnd(link) if targets[*link as usize] == Target::Nothing => {}
                Piece::LinkStart { link, before, after } => {
                    entry.push_html(&mut html, before);
                    self.link_attributes(&mut html, *link as usize);
                    entry.push_html(&mut html, after);
                }
                Piece::LinkEnd(_) => html.push_str("</a>"),
                Piece::Image { link, before, after, in_link } => {
                    let mut tag = String::new();
                    entry.push_html(&mut tag, before);
                    self.address(&mut tag, *link as usize);
                    entry.push_html(&mut tag, after);
                    html.push_str(&self.image(tag, *link as usize, *in_link)?);
                }
                Piece::Source(index) => html.push_str(&excerpt::render(self.site, self.page, *index, &self.root)?),
                Piece::Value { index, in_link } => html.push_str(&self.value(*index, *in_link)?),
                Piece::Block(index) => html.push_str(&panel::render(self.site, self.page, *index, &self.root)?),
                Piece::Code(code) => {
                    let mut spans = String::with_capacity(3 * code.text.len());
                    highlight::push(&mut spans, &code.language, code.text.trim_end_matches('\n'));
                    let variables = context! { language => &code.language, html => &spans };
                    html.push_str(&theme.render_context("parts/code.html", &variables)?);
                }
                Piece::Math(index) => html.push_str(&body.math[*index].html),
                Piece::Markup(markup) => html.push_str(markup),
                Piece::TypedFigure(figure) => html.push_str(&self.typed_figure(figure)?),
                Piece::Anchor(index) => {
                    let variables = context! { id => &body.headings[*index].id };
                    html.push_str(&theme.render_context("parts/anchor.html", &variables)?);
                }
                Piece::Typed => html.push_str(&theme.render_context("parts/typed.html", &Context::new())?),
            }
        }
        let explained = self.explained.take();
        if !explained.is_empty() {
            html.push_str(&value::render_explanations(self.site, self.page, &explained, &self.root)?);
        }
        Ok(html)
    }

    /// Starts a new paragraph if this HTML ends one.
    fn end_paragraph_in(&self, html: &str) {
        let mut tags = self.tags_shown.borrow_mut();
        if !tags.is_empty() && PARAGRAPH_ENDS.iter().any(|end| html.contains(end)) {
            tags.clear();
        }
    }

    /// `may_link` is false for a line that will be inside a link.
    pub fn line(&self, phrases: &[Phrase], may_link: bool) -> Result<Vec<Part>> {
        let (mut parts, mut in_link) = (Vec::with_capacity(phrases.len()), !may_link);
        self.tags_shown.borrow_mut().clear();
        let html = |text: String| Part { kind: "html", text };
        for phrase in phrases {
            parts.push(match phrase {
                Phrase::Text(text) => Part { kind: "text", text: text.clone() },
                Phrase::Code(code) => Part { kind: "code", text: code.clone() },
                Phrase::Value(index) => html(self.value(*index, in_link)?),
                Phrase::Math(index) => html(self.page.entry.body.math[*index].html.to_string()),
                Phrase::TypedFigure(figure) => html(self.typed_figure(figure)?),
                Phrase::Start(Style::Element(name)) => html(format!("<{name}>")),
                Phrase::End(Style::Element(name)) => html(format!("</{name}>")),
                Phrase::Start(Style::Link(link)) | Phrase::End(Style::Link(link))
                    if !may_link || self.page.targets[*link] == Target::Nothing =>
                {
                    continue;
                }
                Phrase::Start(Style::Link(link)) => {
                    in_link = true;
                    let mut tag = "<a".to_owned();
                    self.link_attributes(&mut tag, *link);
                    html(tag + ">")
                }
                Phrase::End(Style::Link(_)) => {
                    in_link = false;
                    html("</a>".to_owned())
                }
            });
        }
        Ok(parts)
    }

    /// A title or a heading as HTML. `None` if it is only text.
    pub fn markup(&self, phrases: &[Phrase], may_link: bool) -> Result<Option<String>> {
        if matches!(phrases, [] | [Phrase::Text(_)]) {
            return Ok(None);
        }
        let mut html = String::new();
        for part in self.line(phrases, may_link)? {
            match part.kind {
                "html" => html.push_str(&part.text),
                "code" => {
                    html.push_str("<code>");
                    text::escape(&mut html, &part.text);
                    html.push_str("</code>");
                }
                _ => text::escape(&mut html, &part.text),
            }
        }
        Ok(Some(html))
    }

    /// Appends the `href` of a link, and what its preview shows.
    fn link_attributes(&self, html: &mut String, link: usize) {
        html.push_str(" href=\"");
        self.address(html, link);
        if let Target::Entry(page, _) = self.page.targets[link] {
            let node = &self.site.outline[page];
            for (attribute, value) in [("\" data-term=\"", &node.term), ("\" data-summary=\"", &node.summary)] {
                html.push_str(attribute);
                text::escape(html, value);
            }
        }
        html.push('"');
    }

    /// The `<img>`, or the diagram that takes its place.
    fn image(&self, tag: String, link: usize, in_link: bool) -> Result<String> {
        let Some(shown) = self.page.entry.body.diagram(link) else { return Ok(tag) };
        let count = shown.diagram.inline.as_ref().map_or(0, |inline| inline.values.len());
        let value = |index| match text::is_typed(self.page, index) {
            true => {
                let (text, none) = (&self.page.figures.values[index].text, [""; 0]);
                let variables =
                    context! { text => text, basis => "typed", notes => &none, tags => &none, marked => "" };
                self.site.theme.render_context("parts/diagram-value.html", &variables)
            }
            false => self.value_in("parts/diagram-value.html", index, in_link),
        };
        let values = (shown.first_value..shown.first_value + count).map(value).collect::<Result<Vec<_>>>()?;
        diagram::render(self.site, shown, diagram::Place { tag: &tag, number: link, in_link, values: &values })
    }

    fn typed_figure(&self, figure: &str) -> Result<String> {
        self.site.theme.render_context("parts/typed-figure.html", &context! { text => figure })
    }

    /// Appends an address, escaped to be put between the quotes of an attribute.
    fn address(&self, html: &mut String, link: usize) {
        let typed =
            |html: &mut String, url| pulldown_cmark_escape::escape_href(html, url).expect("a String takes any text");
        match &self.page.targets[link] {
            Target::Entry(page, fragment) => {
                html.extend([self.root.as_str(), &self.site.outline[*page].url]);
                typed(html, fragment);
            }
            Target::Folder(route) => html.extend([self.root.as_str(), &address::encode(&address::listing(route))]),
            Target::Asset(index) => {
                html.extend([self.root.as_str(), &address::encode(&self.site.publication.assets[*index].path)]);
                // Such as `#page=12`, which only the file's viewer can judge.
                let url = self.page.entry.body.links[link].url.trim();
                typed(html, url.find('#').map_or("", |at| &url[at..]));
            }
            Target::Url(url) => typed(html, url),
            Target::Nothing => {}
        }
    }

    fn value(&self, index: usize, in_link: bool) -> Result<String> {
        self.value_in("parts/value.html", index, in_link)
    }

    fn value_in(&self, template: &str, index: usize, in_link: bool) -> Result<String> {
        let value = &self.page.figures.values[index];
        if text::is_typed(self.page, index) {
            return self.typed_figure(&value.text);
        }
        if !in_link && value::is_explained(value) {
            self.explained.borrow_mut().push(index);
        }
        let place = value::Place { root: &self.root, in_link, tags_shown: &mut self.tags_shown.borrow_mut() };
        value::render(self.site, self.page, template, index, place)
    }
}
