//! An entry's Markdown, as HTML with gaps for what only later steps know.
//!
//! 1. `comments` and `dialects` rewrite a `Draft` of the text into Markdown that pulldown-cmark knows.
//! 2. `items` parses the draft into a list of events, each with its range.
//! 3. The `passes` check and change that list, in the order that `reader` gives.
//! 4. `write` turns the list into pieces.

pub mod comments;
mod dialects;
mod draft;
pub mod figures;
mod items;
mod line;
mod math;
mod passes;
mod pieces;
mod reader;
mod rope;
mod sanitise;
mod seal_v1;
mod write;

use std::ops::Range;

use super::{Block, Formula, ShownDiagram, SourceBlock};

pub use figures::{TYPED, has_figure};
pub use line::{Phrase, Style, plain_text};
pub use passes::typed::typed as typed_figure;
pub use reader::parse;
pub use sanitise::TAGS as HTML_TAGS;
pub use seal_v1::{addresses_in_seal_v1, blocks_in_seal_v1};

/// Of Markdown, and of typed HTML.
const MAX_DEPTH: usize = 64;

#[derive(Debug, Default)]
pub struct Body {
    /// What the pieces' ranges point into.
    pub(super) html: rope::Rope,
    /// The page's prose, in order.
    pub pieces: Vec<Piece>,
    pub links: Vec<Link>,
    /// Those of the text, and then those of its diagrams.
    pub values: Vec<Formula>,
    pub math: Vec<Math>,
    /// In the order of the source.
    pub blocks: Vec<Block>,
    pub sources: Vec<SourceBlock>,
    /// Sorted by link. `diagram::attach` adds them once the links are resolved.
    pub diagrams: Vec<ShownDiagram>,
    /// The bytes of the source that show an image in a Measured section, ascending.
    pub(super) measured_images: Vec<Range<usize>>,
    pub headings: Vec<Heading>,
    /// The ids that are no heading's: those of typed HTML, footnotes and equations.
    pub other_ids: Vec<String>,
    /// The front matter's title, or else the heading that serves as one. Empty if there is neither.
    pub title: Vec<Phrase>,
    /// The front matter's summary, or else the first paragraph.
    pub summary: Vec<Phrase>,
    /// A value or a block did not parse, so the entry may name more runs than `blocks` shows.
    pub incomplete: bool,
}

impl Body {
    /// The diagram that the link with this index shows, if it shows one.
    pub fn diagram(&self, link: usize) -> Option<&ShownDiagram> {
        self.diagrams.binary_search_by_key(&link, |shown| shown.link).ok().map(|at| &self.diagrams[at])
    }

    /// Whether the link with this index shows a file that is written into the page, and not published as a file.
    pub fn inlines(&self, link: usize) -> bool {
        self.diagram(link).is_some_and(|shown| shown.diagram.inline.is_some())
    }
}

/// Numbers are indices into the body's lists.
#[derive(Debug)]
pub enum Piece {
    /// Safe to write as it is: see `Entry::push_html`.
    Html(Range<u32>),
    /// HTML of glossgen's own that an author may not type, such as a checkbox. Safe to write as it is.
    Markup(Box<str>),
    /// An `<a>` up to its `href`, and then the range of the rest of the tag, from a space or `>` on.
    LinkStart {
        link: u32,
        before: Range<u32>,
        after: Range<u32>,
    },
    /// Its `</a>`.
    LinkEnd(u32),
    /// An `<img>` before and after its address.
    Image {
        link: u32,
        before: Range<u32>,
        after: Range<u32>,
        in_link: bool,
    },
    /// `in_link`: the value is in a link's text, and cannot be a link itself.
    Value {
        index: usize,
        in_link: bool,
    },
    /// A figure that the author marked as typed.
    TypedFigure(Box<str>),
    Block(usize),
    Source(usize),
    Code(Box<Code>),
    Math(usize),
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
    pub tex: Box<str>,
    /// A `<math>` element, safe to write as it is.
    pub html: Box<str>,
    /// As one line of text: `α^2`.
    pub plain: Box<str>,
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
    /// A link in the front matter's summary or in a caption. If it leads nowhere, that is only a warning.
    Aside,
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
