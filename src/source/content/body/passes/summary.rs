//! The paragraph that serves as the summary, where the front matter has none.

use std::ops::Range;

use pulldown_cmark::{Event, TagEnd};

use crate::source::content::body::Piece;
use crate::source::content::body::items::{Item, Kind};

/// How a paragraph starts that is only another generator's syntax.
const FOREIGN_STARTS: &[&str] = &["{%", "{{", "import ", ":::", "--8<--", "[TOC]"];

/// The first one that has text, and is in no list, quote, call-out or Measured section. Empty if there is none.
pub fn first_paragraph<'i, 'a>(items: &'i [Item<'a>], measured: &[Range<usize>]) -> &'i [Item<'a>] {
    let (mut depth, mut start) = (0usize, 0);
    for (index, item) in items.iter().enumerate() {
        match &item.kind {
            Kind::Event(Event::Start(_)) | Kind::Link(..) => {
                depth += 1;
                if item.is_paragraph_start() {
                    start = index;
                }
            }
            Kind::Event(Event::End(tag)) => {
                depth = depth.saturating_sub(1);
                if depth > 0 || *tag != TagEnd::Paragraph {
                    continue;
                }
                let section = measured.get(measured.partition_point(|section| section.end <= index));
                if section.is_none_or(|section| index < section.start) && has_text(&items[start + 1..index]) {
                    return &items[start + 1..index];
                }
            }
            Kind::Tag(tag) if matches!(tag.name, "blockquote" | "details") => {
                depth = if tag.closes { depth.saturating_sub(1) } else { depth + 1 };
            }
            _ => {}
        }
    }
    &[]
}

fn has_text(paragraph: &[Item]) -> bool {
    if let Some(Item { kind: Kind::Event(Event::Text(text)), .. }) = paragraph.first()
        && FOREIGN_STARTS.iter().any(|start| text.starts_with(start))
    {
        return false;
    }
    paragraph.iter().any(|item| match &item.kind {
        Kind::Event(Event::Text(text) | Event::InlineHtml(text)) => !text.trim().is_empty(),
        Kind::Event(Event::Code(_)) | Kind::Piece(Piece::Value { .. } | Piece::Math(_) | Piece::TypedFigure(_)) => true,
        _ => false,
    })
}
