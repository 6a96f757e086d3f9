//! One line of inline Markdown: a title, a heading, a summary or a caption.

use std::ops::Range;

use foldhash::HashSet;
use pulldown_cmark::{Event, Tag, TagEnd};

use super::draft::Draft;
use super::items::{Item, Kind, Tex};
use super::passes::tags;
use super::reader::Reader;
use super::{Body, Piece, Reference, TYPED, comments, dialects};
use crate::base::diag::Result;

/// A part of a line. None of its text is escaped, and each `Start` has its `End`.
#[derive(Debug, PartialEq)]
pub enum Phrase {
    Text(String),
    Code(String),
    /// Indices into the body's lists.
    Value(usize),
    Math(usize),
    /// A figure that the author marked as typed.
    TypedFigure(String),
    Start(Style),
    End(Style),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Style {
    /// The name of an element of HTML that needs no attributes.
    Element(&'static str),
    /// By its index in the body's links.
    Link(usize),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Title,
    Summary,
    Caption,
}

/// Put before a line, so that its own start, as in `1. Threads`, opens no block.
const GUARD: &str = "x ";

/// Reads text that came from `range` of the source, as far as `Reader::read` does.
pub fn read(text: &str, range: Range<usize>, place: Place, reader: &mut Reader) -> Result<Vec<Item<'static>>> {
    let text = text.trim();
    if !text.contains(['`', '$', '<', '*', '_', '~', '\\', '&', '[', '{', '\n', '@', '/']) {
        return Ok(vec![Item::event(Event::Text(text.to_owned().into()), range)]);
    }
    let mut draft = Draft::of_text(reader.source, [GUARD, &text.replace('\n', " ")].concat().into(), range);
    dialects::repeat(&mut draft, comments::empty)?;
    dialects::tex::rewrite(&mut draft);
    if place != Place::Summary {
        keep_names(&mut draft, place);
    }
    let items = reader.read(&draft)?;
    let paired = paired_inline_tags(&items);
    let mut line = Vec::new();
    for Item { kind, range } in items {
        let kind = match kind {
            Kind::Event(Event::Start(Tag::Paragraph) | Event::End(TagEnd::Paragraph)) => continue,
            Kind::Event(Event::Text(text)) if line.is_empty() => {
                Kind::Event(Event::Text(text.strip_prefix(GUARD).unwrap_or(&text).to_owned().into()))
            }
            Kind::Event(Event::Start(Tag::Link { .. }) | Event::End(TagEnd::Link)) if place == Place::Title => continue,
            Kind::Event(Event::Start(Tag::Link { dest_url, title, .. })) => {
                Kind::Link(reader.link(&dest_url, Reference::Aside, range.clone()), title.into_static())
            }
            Kind::Event(event) => Kind::Event(event.into_static()),
            Kind::Image(image) => Kind::Event(Event::Text(image.alt.into())),
            Kind::Tag(tag) if tag.name == "br" || paired.contains(tag.name) => Kind::Tag(tag),
            // As in `The <table> element`.
            Kind::Tag(tag) => Kind::Event(Event::Text(tag.html.into())),
            Kind::Tex(tex) => Kind::Tex(Tex { display: false, ..tex }),
            Kind::HtmlBlock(_) | Kind::CodeBlock(_) | Kind::Piece(_) | Kind::Link(..) => continue,
        };
        line.push(Item { kind, range });
    }
    Ok(line)
}

/// The names of the inline elements of HTML that have an end tag.
fn paired_inline_tags(items: &[Item]) -> HashSet<&'static str> {
    let mut names = HashSet::default();
    for item in items {
        if let Kind::Tag(tag) = &item.kind
            && tag.closes
            && tags::is_inline(tag.name)
        {
            names.insert(tag.name);
        }
    }
    names
}

/// Titles and captions name things such as `__global__`, `m*n*k` and `a[i](x)`, which Markdown would take for emphasis
/// and a link. This escapes underscores, asterisks inside a word, and a title's brackets.
fn keep_names(draft: &mut Draft, place: Place) {
    let bytes = draft.text.as_bytes();
    let mut edits = Vec::new();
    let mut in_tag_or_address = false;
    for (at, byte) in bytes.iter().enumerate() {
        let in_word =
            || bytes[at - 1].is_ascii_alphanumeric() && bytes.get(at + 1).is_some_and(u8::is_ascii_alphanumeric);
        let is_markup = match byte {
            // One inside a word is no emphasis anyway, and may be part of an address.
            b'_' => !in_word() && !in_tag_or_address,
            b'*' => in_word(),
            b'[' => place == Place::Title,
            _ => false,
        };
        in_tag_or_address = (in_tag_or_address || *byte == b'/') && *byte != b' ';
        if is_markup && !draft.layout().is_literal(at) && !draft.is_escaped(at) {
            edits.push((at..at, "\\".to_owned()));
        }
    }
    draft.apply(edits);
}

/// The text and the inline markup of items that `passes::gaps` has read.
pub fn phrases(items: &[Item]) -> Vec<Phrase> {
    let mut line = Line::default();
    for item in items {
        match &item.kind {
            Kind::Event(Event::Text(text)) => line.text(text),
            Kind::Event(Event::InlineHtml(escaped)) => line.text(&tags::unescape(escaped)),
            Kind::Event(Event::SoftBreak | Event::HardBreak) => line.text(" "),
            Kind::Event(Event::Code(code)) => line.phrases.push(Phrase::Code(code.to_string())),
            Kind::Event(Event::Start(tag)) => line.start(element_of(tag.to_end())),
            Kind::Event(Event::End(TagEnd::Link)) => line.end(|style| matches!(style, Style::Link(_))),
            Kind::Event(Event::End(tag)) => line.end(|style| Some(style) == element_of(*tag)),
            Kind::Link(link, _) => line.start(Some(Style::Link(*link))),
            Kind::Tag(tag) if tag.name == "br" => line.text(" "),
            Kind::Tag(tag) if tag.closes => line.end(|style| style == Style::Element(tag.name)),
            // Without their attributes, these mean nothing.
            Kind::Tag(tag) if matches!(tag.name, "a" | "abbr" | "span") => {}
            Kind::Tag(tag) if tags::is_inline(tag.name) => line.start(Some(Style::Element(tag.name))),
            Kind::Piece(Piece::Value { index, .. }) => line.phrases.push(Phrase::Value(*index)),
            Kind::Piece(Piece::Math(index)) => line.phrases.push(Phrase::Math(*index)),
            Kind::Piece(Piece::TypedFigure(text)) => line.phrases.push(Phrase::TypedFigure(text.to_string())),
            _ => {}
        }
    }
    line.finish()
}

fn element_of(tag: TagEnd) -> Option<Style> {
    match tag {
        TagEnd::Emphasis => Some(Style::Element("em")),
        TagEnd::Strong => Some(Style::Element("strong")),
        TagEnd::Strikethrough => Some(Style::Element("del")),
        _ => None,
    }
}

#[derive(Default)]
struct Line {
    phrases: Vec<Phrase>,
    open: Vec<Style>,
}

impl Line {
    fn text(&mut self, text: &str) {
        match self.phrases.last_mut() {
            Some(Phrase::Text(last)) => last.push_str(text),
            None if text.trim_start().is_empty() => {}
            None => self.phrases.push(Phrase::Text(text.trim_start().to_owned())),
            _ => self.phrases.push(Phrase::Text(text.to_owned())),
        }
    }

    fn start(&mut self, style: Option<Style>) {
        self.open.extend(style);
        self.phrases.extend(style.map(Phrase::Start));
    }

    /// Ends the last open style of a kind, and those inside it.
    fn end(&mut self, is_it: impl Fn(Style) -> bool) {
        if let Some(at) = self.open.iter().rposition(|style| is_it(*style)) {
            self.phrases.extend(self.open.drain(at..).rev().map(Phrase::End));
        }
    }

    fn finish(mut self) -> Vec<Phrase> {
        if let Some(Phrase::Text(last)) = self.phrases.last_mut() {
            last.truncate(last.trim_end().len());
        }
        self.phrases.extend(self.open.into_iter().rev().map(Phrase::End));
        self.phrases
    }
}

/// A line without markup, but with its meaning: `2<sup>31</sup>` is `2^31`. `push_value` appends a value's text.
pub fn plain_text(phrases: &[Phrase], body: &Body, mut push_value: impl FnMut(&mut String, usize)) -> String {
    let (mut line, mut starts) = (String::new(), Vec::new());
    for phrase in phrases {
        match phrase {
            Phrase::Text(text) | Phrase::Code(text) => line.push_str(text),
            Phrase::Value(index) => push_value(&mut line, *index),
            Phrase::Math(index) => line.push_str(&body.math[*index].plain),
            Phrase::TypedFigure(text) => line.extend([text, TYPED]),
            Phrase::Start(_) => starts.push(line.len()),
            Phrase::End(style) => {
                let start = starts.pop().unwrap_or_default();
                match style {
                    Style::Element("sup") => make_script(&mut line, start, '^'),
                    Style::Element("sub") => make_script(&mut line, start, '_'),
                    Style::Element("del" | "s") => {
                        line.insert_str(start, "~~");
                        line.push_str("~~");
                    }
                    _ => {}
                }
            }
        }
    }
    line
}

/// Writes the end of a line, from `start` on, as a superscript or a subscript: `^31`, `_(i+1)`.
pub fn make_script(line: &mut String, start: usize, sign: char) {
    // Marks such as ® and ′, and the endings of 1st and 2nd, read well without a sign.
    let script = &line[start..];
    if script.contains(char::is_alphanumeric) && !(sign == '^' && ["st", "nd", "rd", "th"].contains(&script)) {
        bracket(line, start);
        line.insert(start, sign);
    }
}

/// Puts brackets round the end of a line, unless that is one word or number.
pub fn bracket(line: &mut String, start: usize) {
    if !line[start..].trim_start_matches(['-', '−']).chars().all(|c| c.is_alphanumeric() || c == '.') {
        line.insert(start, '(');
        line.push(')');
    }
}
