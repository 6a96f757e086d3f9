//! An entry's Markdown, as HTML with gaps for what only later steps know.

mod dialects;
mod html;
mod markdown;
mod pieces;
mod rope;
mod typed;

use std::ops::Range;

use super::{Block, Formula};

pub use markdown::parse;

/// Of Markdown, and of typed HTML.
const MAX_DEPTH: usize = 64;

#[derive(Debug, Default)]
pub struct Body {
    /// What the pieces' ranges point into.
    pub(super) html: rope::Rope,
    /// The page's prose, in order.
    pub pieces: Vec<Piece>,
    pub links: Vec<Link>,
    pub values: Vec<Formula>,
    pub blocks: Vec<Block>,
    pub headings: Vec<Heading>,
    /// The front matter's summary, or else the first paragraph.
    pub summary: Vec<Phrase>,
    /// A value or a block did not parse, so the entry may name more runs than `blocks` shows.
    pub incomplete: bool,
}

/// Numbers are indices into the body's lists.
#[derive(Debug)]
pub enum Piece {
    /// Safe to write as it is: see `Entry::push_html`.
    Html(Range<u32>),
    /// An `<a>` up to its `href`, and then the range of the rest of the tag, from a space or `>` on.
    LinkStart {
        link: u32,
        before: Range<u32>,
        after: Range<u32>,
    },
    /// Its `</a>`.
    LinkEnd(u32),
    /// An image's address, between the quotes of its attribute.
    Source(usize),
    /// `in_link`: the value stands in a link's text, and cannot be a link itself.
    Value {
        index: usize,
        in_link: bool,
    },
    Block(usize),
    Code(Box<Code>),
    Math(Box<Math>),
    /// Inside a heading, at its end.
    Anchor(usize),
    /// After a Measured heading whose figures were typed and not rerun.
    Typed,
}

#[derive(Debug)]
pub struct Code {
    /// In lower case; may be empty.
    pub language: String,
    pub text: String,
}

#[derive(Debug)]
pub struct Math {
    pub tex: String,
    pub display: bool,
    /// Bytes of the source.
    pub range: Range<usize>,
}

#[derive(Debug)]
pub struct Link {
    /// As typed.
    pub url: Box<str>,
    pub reference: Reference,
    /// Bytes of the source.
    pub range: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reference {
    Link,
    Image,
}

#[derive(Debug)]
pub struct Heading {
    /// 2 to 6: the title is the page's only first-level heading.
    pub level: u8,
    /// Distinct within the entry, and free of characters that need escaping.
    pub id: String,
    pub text: Vec<Phrase>,
}

/// A part of a line of text. None of it is escaped.
#[derive(Debug)]
pub enum Phrase {
    Text(String),
    Code(String),
    Value(usize),
}
