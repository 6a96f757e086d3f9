//! HTML that authors type. Common tags are kept, without scripts or handlers; any other shows as typed.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, PoisonError};

use super::pieces::Marks;
use super::{MAX_DEPTH, Reference};

const TAGS: &[&str] = &[
    "a",
    "abbr",
    "b",
    "blockquote",
    "br",
    "caption",
    "center",
    "cite",
    "code",
    "col",
    "colgroup",
    "dd",
    "del",
    "details",
    "dfn",
    "div",
    "dl",
    "dt",
    "em",
    "figcaption",
    "figure",
    "h2",
    "h3",
    "h4",
    "h5",
    "h6",
    "hr",
    "i",
    "img",
    "ins",
    "kbd",
    "li",
    "mark",
    "ol",
    "p",
    "pre",
    "q",
    "s",
    "samp",
    "small",
    "span",
    "strong",
    "sub",
    "summary",
    "sup",
    "table",
    "tbody",
    "td",
    "tfoot",
    "th",
    "thead",
    "tr",
    "u",
    "ul",
    "var",
    "wbr",
];

/// The classes that the Markdown writer uses. No other is kept, so typed text cannot dress as a measured value.
const CLASSES: &[(&str, &[&str])] = &[
    ("div", &["footnote-definition", "table"]),
    ("sup", &["footnote-reference", "footnote-definition-label"]),
    (
        "blockquote",
        &[
            "markdown-alert-note",
            "markdown-alert-tip",
            "markdown-alert-important",
            "markdown-alert-warning",
            "markdown-alert-caution",
        ],
    ),
];

/// Tags that need no end tag, and so do not pile up.
const UNNESTED: &[&str] =
    &["a", "br", "col", "dd", "dt", "hr", "img", "li", "p", "tbody", "td", "tfoot", "th", "thead", "tr", "wbr"];

/// The tags that an entry has kept so far.
#[derive(Default)]
pub struct Tags {
    pub kept: usize,
    open: Vec<&'static str>,
    /// The most that were open at once. The sanitiser's time grows with its square.
    pub depth: usize,
}

impl Tags {
    /// Escapes all but the known tags, and drops comments. `after_word` is the text that follows, where `raw` is one tag
    /// straight after a word.
    pub fn keep_known(&mut self, raw: &str, after_word: Option<&str>) -> String {
        let (mut html, mut rest) = (String::with_capacity(raw.len()), raw);
        while let Some(at) = rest.find('<') {
            html.push_str(&rest[..at]);
            rest = &rest[at..];
            let length = if rest.starts_with("<!--") {
                rest.find("-->").map_or(rest.len(), |end| end + "-->".len())
            } else if let Some((tag, length)) = known_tag(rest, after_word) {
                html.push_str(&rest[..length]);
                self.note(tag, rest.starts_with("</"));
                length
            } else {
                html.push_str("&lt;");
                1
            };
            rest = &rest[length..];
        }
        html + rest
    }

    fn note(&mut self, tag: &'static str, closes: bool) {
        self.kept += 1;
        if UNNESTED.contains(&tag) || self.depth > MAX_DEPTH {
            return;
        }
        match self.open.iter().rposition(|open| *open == tag) {
            _ if !closes => self.open.push(tag),
            Some(at) => _ = self.open.remove(at),
            None => {}
        }
        self.depth = self.depth.max(self.open.len());
    }
}

/// The whole, known tag that `text` starts with: its name and its length.
fn known_tag(text: &str, after_word: Option<&str>) -> Option<(&'static str, usize)> {
    let inner = text.strip_prefix("</").unwrap_or(&text[1..]);
    let (name, rest) = inner.split_at(inner.find(|c: char| !c.is_ascii_alphanumeric())?);

    if !rest.starts_with(['>', '/', ' ', '\t', '\n']) {
        return None;
    }
    let tag = TAGS.iter().find(|tag| tag.eq_ignore_ascii_case(name))?;
    // In `Tile<A>` and `shared_ptr<table>` nothing closes the tag: it is a template's argument.
    let is_closed = |after: &str| {
        let paragraph = after[..after.floor_char_boundary(2048)].split("\n\n").next().unwrap_or_default();
        paragraph.contains(&format!("</{name}"))
    };
    if rest.starts_with('>')
        && !text.starts_with("</")
        && !["br", "hr", "wbr", "li", "td", "th"].contains(tag)
        && !after_word.is_none_or(is_closed)
    {
        return None;
    }
    let (mut quote, mut before) = (None, ' ');
    for (at, c) in rest.char_indices().take(1 << 16) {
        match (quote, c) {
            (None, '>') => return Some((tag, text.len() - rest.len() + at + 1)),
            (None, '"' | '\'') if before == '=' => quote = Some(c),
            (None, '<' | '"' | '\'') => return None,
            (Some(open), _) if open == c => quote = None,
            _ => {}
        }
        if !c.is_whitespace() {
            before = c;
        }
    }
    None
}

/// Balances the tags and drops unsafe attributes. Each typed address gives way to the next of the marks, and is
/// returned.
pub fn sanitise(html: &str, marks: &Marks) -> (String, Vec<(String, Reference)>) {
    let found = Arc::new(Mutex::new(Vec::new()));
    let (addresses, prefix, first) = (Arc::clone(&found), marks.prefix().to_owned(), marks.count());
    let attributes: [(&str, &[&str]); 9] = [
        ("a", &["href", "name"]),
        ("img", &["src", "alt", "width", "height"]),
        ("details", &["open"]),
        ("div", &["tabindex"]),
        ("ol", &["start"]),
        ("td", &["colspan", "rowspan", "style"]),
        ("th", &["colspan", "rowspan", "style", "scope"]),
        ("col", &["span"]),
        ("colgroup", &["span"]),
    ];
    let by_tag = |rows: &[(&'static str, &[&'static str])]| -> HashMap<_, HashSet<_>> {
        rows.iter().map(|(tag, names)| (*tag, names.iter().copied().collect())).collect()
    };
    let clean = ammonia::Builder::empty()
        .tags(TAGS.iter().copied().collect())
        .generic_attributes(HashSet::from(["id", "title", "lang", "align"]))
        .tag_attributes(by_tag(&attributes))
        .allowed_classes(by_tag(CLASSES))
        .filter_style_properties(HashSet::from(["text-align"]))
        .link_rel(None)
        // These go on to the link checker, which refuses them with a message.
        .add_url_schemes(["javascript", "vbscript", "data", "file"])
        .attribute_filter(move |_, attribute, value| {
            let reference = match attribute {
                "href" | "src" if value.starts_with(&prefix) => return Some(value.into()),
                "href" => Reference::Link,
                "src" => Reference::Image,
                _ => return (!value.contains(&prefix)).then_some(value.into()),
            };
            let mut addresses = addresses.lock().unwrap_or_else(PoisonError::into_inner);
            addresses.push((value.to_owned(), reference));
            Some(Cow::Owned(Marks::mark(&prefix, first + addresses.len() - 1)))
        })
        .clean(html)
        .to_string();
    let found = std::mem::take(&mut *found.lock().unwrap_or_else(PoisonError::into_inner));
    (clean, found)
}
