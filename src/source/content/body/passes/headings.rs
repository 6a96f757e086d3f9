//! Headings: their ids, and the one that serves as the title.

use std::ops::Range;

use foldhash::HashMap;
use pulldown_cmark::{Event, HeadingLevel, Tag, TagEnd};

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
    let (mut measured, mut open) = (Vec::new(), None::<(HeadingLevel, usize)>);
    let (mut ids, mut start, mut is_first) = (Ids::default(), 0, true);
    let mut out: Vec<Item> = Vec::with_capacity(items.len() + 16);
    for item in items.drain(..) {
        let level = match &item.kind {
            Kind::Event(Event::End(TagEnd::Heading(level))) => *level,
            other => {
                if matches!(other, Kind::Event(Event::Start(Tag::Heading { .. }))) {
                    start = out.len();
                }
                out.push(item);
                continue;
            }
        };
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
        if let Some((_, from)) = open.take_if(|(own, _)| level <= *own) {
            measured.push(from..start);
        }
        if open.is_none() && is_measured(&words, level) {
            open = Some((level, start));
        }
        reader.body.headings.push(Heading { level: shown as u8, id, text: fitted(text) });
    }
    measured.extend(open.map(|(_, from)| from..out.len()));
    *items = out;
    measured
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
