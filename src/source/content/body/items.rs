//! A draft as a list of events, each with its range.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, CowStr, Event, Options, Parser, Tag, TagEnd};

use super::draft::Draft;
use super::{MAX_DEPTH, Piece};
use crate::base::diag::{Diagnostic, Result, Span};

pub const OPTIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_GFM)
    .union(Options::ENABLE_MATH);

pub struct Item<'a> {
    pub kind: Kind<'a>,
    /// Bytes of the draft at first, and of the source once `reader::read` has returned.
    pub range: Range<usize>,
}

pub enum Kind<'a> {
    /// `Event::Html` is glossgen's own markup. `Event::InlineHtml` is what the author typed, until `passes::tags` has
    /// read it; from then on it is escaped text.
    Event(Event<'a>),
    /// A whole block of typed HTML, until `passes::tags` has read it.
    HtmlBlock(String),
    Tag(TypedTag),
    /// A whole code block, until `passes::gaps` has read it.
    CodeBlock(Box<CodeBlock>),
    /// A formula, until `passes::gaps` has read it.
    Tex(Tex),
    Piece(Piece),
    /// The start of a link, by its index in the body's links, and its title.
    Link(usize, CowStr<'a>),
    Image(Box<Image>),
}

/// A tag of HTML that the author typed, and that is kept.
pub struct TypedTag {
    pub name: &'static str,
    pub closes: bool,
    pub html: String,
}

pub struct CodeBlock {
    /// What follows the opening fence. `None` for indented code.
    pub info: Option<String>,
    pub text: String,
    /// The bytes of the source that hold `text`.
    pub lines: Range<usize>,
}

#[derive(Clone)]
pub struct Tex {
    pub text: String,
    pub display: bool,
}

pub struct Image {
    pub url: String,
    pub alt: String,
    pub title: String,
    /// Its index in the body's links, once `passes::gaps` has given it one.
    pub link: usize,
}

impl<'a> Item<'a> {
    pub fn event(event: Event<'a>, range: Range<usize>) -> Self {
        Self { kind: Kind::Event(event), range }
    }

    /// Markup of glossgen's own, which the sanitiser must let through.
    pub fn html(html: impl Into<CowStr<'a>>, at: usize) -> Self {
        Self::event(Event::Html(html.into()), at..at)
    }

    pub fn piece(piece: Piece, range: Range<usize>) -> Self {
        Self { kind: Kind::Piece(piece), range }
    }

    pub fn ends(&self, tag: TagEnd) -> bool {
        matches!(&self.kind, Kind::Event(Event::End(own)) if *own == tag)
    }

    pub fn is_paragraph_start(&self) -> bool {
        matches!(self.kind, Kind::Event(Event::Start(Tag::Paragraph)))
    }
}

pub fn too_deep(span: Span) -> Diagnostic {
    Diagnostic::error(format!("this is nested deeper than the limit of {MAX_DEPTH} levels")).at(span)
}

/// Each block of code or HTML becomes one item, and so does each run of text.
pub fn parse<'a>(draft: &'a Draft) -> Result<Vec<Item<'a>>> {
    let mut items: Vec<Item> = Vec::with_capacity((draft.text.len() / 16).min(4096));
    let mut events = Parser::new_ext(&draft.text, OPTIONS).into_offset_iter();
    let mut depth = 0;
    while let Some((event, range)) = events.next() {
        let kind = match event {
            Event::Start(Tag::CodeBlock(kind)) => {
                let (text, lines) = block_text(&mut events);
                let info = if let CodeBlockKind::Fenced(info) = kind { Some(info.to_string()) } else { None };
                let lines = draft.original(lines.unwrap_or(range.end..range.end));
                Kind::CodeBlock(Box::new(CodeBlock { info, text, lines }))
            }
            Event::Start(Tag::HtmlBlock) => Kind::HtmlBlock(block_text(&mut events).0),
            Event::Text(text) => {
                push_text(&mut items, text, range, &draft.text);
                continue;
            }
            Event::Start(_) if depth == MAX_DEPTH => return Err(too_deep(draft.span(range))),
            Event::Start(_) => {
                depth += 1;
                Kind::Event(event)
            }
            Event::End(_) => {
                depth -= 1;
                Kind::Event(event)
            }
            _ => Kind::Event(event),
        };
        items.push(Item { kind, range });
    }
    Ok(items)
}

/// The text up to the end of a block, and its range unless it is empty.
pub fn block_text<'a>(events: &mut impl Iterator<Item = (Event<'a>, Range<usize>)>) -> (String, Option<Range<usize>>) {
    let (mut text, mut lines) = (String::new(), None::<Range<usize>>);
    while let Some((Event::Text(part) | Event::Html(part), range)) = events.next() {
        text.push_str(&part);
        lines = Some(lines.map_or(range.start, |lines| lines.start)..range.end);
    }
    (text, lines)
}

/// pulldown-cmark ends a text at every character that might have been markup. This joins those parts again, unless an
/// escape or an entity is between them.
fn push_text<'a>(items: &mut Vec<Item<'a>>, text: CowStr<'a>, range: Range<usize>, whole: &'a str) {
    if let Some(Item { kind: Kind::Event(Event::Text(last)), range: last_range }) = items.last_mut()
        && last_range.end == range.start
        && last.len() == last_range.len()
        && whole.get(range.clone()) == Some(&*text)
        && matches!(last, CowStr::Borrowed(_))
    {
        last_range.end = range.end;
        *last = whole[last_range.clone()].into();
    } else {
        items.push(Item::event(Event::Text(text), range));
    }
}
