//! Headings: their ids, and the one that serves as the title.

use std::ops::Range;

use foldhash::HashMap;
use pulldown_cmark::{Event, HeadingLevel, Tag, TagEnd};

use super::tags;
use crate::base::diag::Diagnostic;
use crate::source::content::body::items::{Item, Kind};
use crate::source::content::body::reader::Reader;
use crate::source::content::body::{Body, Heading, Phrase, Piece, line, plain_text};
use crate::source::content::fitted;

/// The first heading is the title if it is of the first level or opens the entry. Where the front matter has a title,
/// only a first-level heading that repeats it is dropped.
///
/// Returns the range of the items of each Measured section, from its heading on.
pub fn run(items: &mut Vec<Item>, has_title: bool, reader: &mut Reader) -> Vec<Range<usize>> {
    let mut sections = Sections::default();
    // Where the open heading of HTML starts. One inside a heading of Markdown does not count.
    let (mut typed_start, mut in_heading) = (None, false);
    let (mut ids, mut start, mut is_first) = (Ids::default(), 0, true);
    let mut out: Vec<Item> = Vec::with_capacity(items.len() + 16);
    for item in items.drain(..) {
        let level = match &item.kind {
            Kind::Event(Event::End(TagEnd::Heading(level))) => *level,
            other => {
                if matches!(other, Kind::Event(Event::Start(Tag::Heading { .. }))) {
                    (start, typed_start, in_heading) = (out.len(), None, true);
                } else if let Kind::Tag(tag) = other
                    && let Some(level) = level_of_tag(tag.name).filter(|_| !in_heading)
                {
                    if !tag.closes {
                        typed_start = Some(out.len());
                    } else if let Some(from) = typed_start.take() {
                        sections.note_heading(from, level, &typed_words(&out[from..]));
                    }
                }
                out.push(item);
                continue;
            }
        };
        in_heading = false;
        let own_id = take_attributes(&mut out[start..]);
        let text = line::phrases(&out[start + 1..]);
        let words = words_of(&text, &reader.body);
        if std::mem::take(&mut is_first) && !words.is_empty() && !is_measured(&words, level) {
            let plain = |phrases| plain_text(phrases, &reader.body, |_, _| {});
            let repeats_title = has_title && level == HeadingLevel::H1 && plain(&text) == plain(&reader.body.title);
            let is_title = !has_title && (level == HeadingLevel::H1 || out[..start].iter().all(is_blank));
            if is_title && text.iter().any(|phrase| matches!(phrase, Phrase::Value(_))) {
                let error = Diagnostic::error("a title cannot hold a value").at(reader.source.span(item.range.clone()));
                reader.faults.push(error.hint("quote the figure in the summary or the text"));
            }
            if is_title || repeats_title {
                out.truncate(start);
                reader.body.other_ids.extend(own_id);
                if is_title {
                    reader.body.title = text;
                }
                continue;
            }
        }
        let id = ids.distinct(own_id.unwrap_or_else(|| heading_id(&words.to_lowercase())));
        let shown = level.max(HeadingLevel::H2);
        let tag = Tag::Heading { level: shown, id: Some(id.clone().into()), classes: Vec::new(), attrs: Vec::new() };
        out[start].kind = Kind::Event(Event::Start(tag));
        out.push(Item::piece(Piece::Anchor(reader.body.headings.len()), item.range.clone()));
        out.push(Item::event(Event::End(TagEnd::Heading(shown)), item.range));
        sections.note_heading(start, level, &words);
        reader.body.headings.push(Heading { level: shown as u8, id, text: fitted(text) });
    }
    sections.ended.extend(sections.open.map(|(_, from)| from..out.len()));
    *items = out;
    sections.ended
}

/// The Measured sections so far.
#[derive(Default)]
struct Sections {
    ended: Vec<Range<usize>>,
    open: Option<(HeadingLevel, usize)>,
}

impl Sections {
    fn note_heading(&mut self, start: usize, level: HeadingLevel, words: &str) {
        if let Some((_, from)) = self.open.take_if(|(own, _)| level <= *own) {
            self.ended.push(from..start);
        }
        if self.open.is_none() && is_measured(words, level) {
            self.open = Some((level, start));
        }
    }
}

/// The level of an element such as `h2`.
pub fn level_of_tag(name: &str) -> Option<HeadingLevel> {
    name.strip_prefix('h')?.parse::<usize>().ok()?.try_into().ok()
}

/// The text of a heading of HTML.
fn typed_words(heading: &[Item]) -> String {
    let mut words = String::new();
    for item in heading {
        match &item.kind {
            Kind::Event(Event::Text(text)) => words.push_str(text),
            Kind::Event(Event::InlineHtml(html)) => words.push_str(&tags::unescape(html)),
            _ => {}
        }
    }
    words
}

/// Whether it shows nothing, as the line break after a comment and a bare anchor do.
fn is_blank(item: &Item) -> bool {
    match &item.kind {
        Kind::Event(Event::InlineHtml(text)) => text.trim().is_empty(),
        Kind::Event(Event::Start(Tag::Paragraph) | Event::End(TagEnd::Paragraph)) => true,
        Kind::Tag(tag) => matches!(tag.name, "a" | "div"),
        _ => false,
    }
}

/// The text that a heading's id is made from.
fn words_of(phrases: &[Phrase], body: &Body) -> String {
    let mut words = String::new();
    for phrase in phrases {
        match phrase {
            Phrase::Text(text) | Phrase::Code(text) | Phrase::TypedFigure(text) => words.push_str(text),
            Phrase::Math(index) => words.push_str(&body.math[*index].tex),
            _ => {}
        }
    }
    words
}

/// A number may stand first, as in `3.1 Measured`. At the first level, `# Measured bandwidth` is a title.
fn is_measured(text: &str, level: HeadingLevel) -> bool {
    let mut words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| word.contains(char::is_alphabetic));
    words.next().is_some_and(|word| word.eq_ignore_ascii_case("measured"))
        && (level > HeadingLevel::H1 || words.next().is_none())
}

/// Takes `{#id .class key=value}` off the end of a heading, and returns the id.
fn take_attributes(heading: &mut [Item]) -> Option<String> {
    let Kind::Event(Event::Text(text)) = &mut heading.last_mut()?.kind else { return None };
    let (before, attributes) = text.trim_end().strip_suffix('}')?.rsplit_once('{')?;
    let attributes = attributes.trim_start_matches([':', ' ']);
    let is_class = attributes.strip_prefix('.').is_some_and(|name| name.starts_with(char::is_alphabetic));
    if !attributes.starts_with('#') && !is_class {
        return None;
    }
    let id = attributes.split_whitespace().find_map(|word| word.strip_prefix('#')).map(heading_id);
    *text = before.trim_end().to_owned().into();
    id
}

/// How often each id was wanted again.
#[derive(Default)]
struct Ids(HashMap<String, usize>);

impl Ids {
    fn distinct(&mut self, wanted: String) -> String {
        let mut id = wanted.clone();
        while self.0.contains_key(&id) {
            let uses = self.0.entry(wanted.clone()).or_default();
            *uses += 1;
            id = format!("{wanted}-{uses}");
        }
        self.0.insert(id.clone(), 0);
        id
    }
}

/// As GitHub and Hugo make them, so that existing links keep working.
fn heading_id(text: &str) -> String {
    let kept = text.trim().chars().filter(|c| c.is_alphanumeric() || matches!(c, ' ' | '-' | '_'));
    let id: String = kept.map(|c| if c == ' ' { '-' } else { c }).collect();
    if id.is_empty() { "section".to_owned() } else { id }
}
