//! Addresses that are links without being written as one: `https://example.org`, `www.example.org`, `a@example.org`.

use std::iter::Peekable;

use linkify::{LinkFinder, LinkKind};
use pulldown_cmark::{Event, LinkType, Tag, TagEnd};

use crate::source::content::body::draft::Draft;
use crate::source::content::body::items::{Item, Kind};
use crate::source::content::links::is_safe_url;

const SIGNS: [&str; 3] = ["://", "www.", "@"];

pub fn run(items: &mut Vec<Item>, draft: &Draft) {
    read_bracketed(items);
    if !SIGNS.iter().any(|sign| draft.contains(sign)) {
        return;
    }
    let mut out = Vec::with_capacity(items.len());
    // How many links and typed elements of code are open.
    let mut depth = 0usize;
    let mut rest = std::mem::take(items).into_iter().peekable();
    while let Some(mut item) = rest.next() {
        join_texts(&mut item, &mut rest);
        match &item.kind {
            Kind::Event(Event::Start(Tag::Link { .. })) => depth += 1,
            Kind::Event(Event::End(TagEnd::Link)) => depth = depth.saturating_sub(1),
            Kind::Tag(tag) if matches!(tag.name, "a" | "code" | "pre") => {
                depth = if tag.closes { depth.saturating_sub(1) } else { depth + 1 };
            }
            Kind::Event(Event::Text(text)) if depth == 0 && SIGNS.iter().any(|sign| text.contains(sign)) => {
                push_linked(&mut out, text, &item);
                continue;
            }
            _ => {}
        }
        out.push(item);
    }
    *items = out;
}

/// An escape or an entity in an address, as in `a\_b`, does not end it.
fn join_texts<'a>(first: &mut Item<'a>, rest: &mut Peekable<impl Iterator<Item = Item<'a>>>) {
    let is_text = |item: &Item| matches!(item.kind, Kind::Event(Event::Text(_)));
    let Kind::Event(Event::Text(text)) = &mut first.kind else { return };
    if !rest.peek().is_some_and(is_text) {
        return;
    }
    let mut joined = text.to_string();
    while let Some(Item { kind: Kind::Event(Event::Text(next)), range }) = rest.next_if(is_text) {
        joined.push_str(&next);
        first.range.end = range.end;
    }
    *text = joined.into();
}

/// Markdown's own `<address>`.
fn read_bracketed(items: &mut [Item]) {
    for index in 0..items.len() {
        let Kind::Event(Event::Start(Tag::Link { link_type, dest_url, .. })) = &mut items[index].kind else { continue };
        if *link_type == LinkType::Email {
            *dest_url = format!("mailto:{dest_url}").into();
        } else if *link_type == LinkType::Autolink && !is_safe_url(dest_url) {
            // `<std::byte>` is a template's argument.
            items[index].kind = Kind::Event(Event::Text("<".into()));
            if let Some(end) = items[index..].iter_mut().find(|item| item.ends(TagEnd::Link)) {
                end.kind = Kind::Event(Event::Text(">".into()));
            }
        }
    }
}

fn push_linked(out: &mut Vec<Item>, text: &str, item: &Item) {
    let is_verbatim = text.len() == item.range.len();
    for part in LinkFinder::new().url_must_have_scheme(false).spans(text) {
        let words = part.as_str();
        let range = match is_verbatim {
            true => item.range.start + part.start()..item.range.start + part.end(),
            false => item.range.clone(),
        };
        let url = match part.kind() {
            Some(LinkKind::Email) => Some(format!("mailto:{words}")),
            Some(_) if words.starts_with("www.") => Some(format!("http://{words}")),
            Some(_) if words.contains("://") && is_safe_url(words) => Some(words.to_owned()),
            _ => None,
        };
        let end = url.is_some().then(|| Item::event(Event::End(TagEnd::Link), range.clone()));
        if let Some(url) = url {
            let start =
                Tag::Link { link_type: LinkType::Inline, dest_url: url.into(), title: "".into(), id: "".into() };
            out.push(Item::event(Event::Start(start), range.clone()));
        }
        out.push(Item::event(Event::Text(words.to_owned().into()), range));
        out.extend(end);
    }
}
