//! Gaps travel through the HTML writer and the sanitiser as marks, and are cut out again afterwards.

use std::hash::{BuildHasher, RandomState};
use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::Piece;

/// Random, so that no text can forge a mark. No mark reaches the output.
static PREFIX: LazyLock<String> = LazyLock::new(|| format!("q{:012x}", RandomState::new().hash_one(()) >> 16));

static LINK_END: LazyLock<Finder> = LazyLock::new(|| Finder::new("</a>"));

/// A mark is the prefix, a number and `z`.
pub struct Marks {
    prefix: &'static str,
    gaps: Vec<Option<Gap>>,
}

pub enum Gap {
    /// The value of an `href`.
    Link(usize),
    /// The value of a `src`.
    Image(usize),
    Piece(Piece),
}

impl Marks {
    pub fn new() -> Self {
        Self { prefix: &PREFIX, gaps: Vec::with_capacity(32) }
    }

    pub fn prefix(&self) -> &str {
        self.prefix
    }

    /// The mark of the gap with this number.
    pub fn mark(prefix: &str, number: usize) -> String {
        [prefix, &number.to_string(), "z"].concat()
    }

    pub fn count(&self) -> usize {
        self.gaps.len()
    }

    pub fn add(&mut self, gap: Gap) -> String {
        self.gaps.push(Some(gap));
        Self::mark(self.prefix, self.gaps.len() - 1)
    }

    /// Cuts `html` at its marks. Attribute values hold no `<` or `>`: both writers escape them.
    pub fn cut(mut self, html: &str) -> Vec<Piece> {
        let mut cutter = Cutter { html, at: 0, open_link: None, pieces: Vec::with_capacity(4 * self.gaps.len() + 1) };
        for start in memchr::memmem::find_iter(html.as_bytes(), self.prefix.as_bytes()) {
            let digits = start + self.prefix.len();
            let Some((number, _)) = html[digits..].split_once(['z']) else { continue };
            let end = digits + number.len() + 1;
            let Some(gap) = number.parse().ok().and_then(|number: usize| self.gaps.get_mut(number)) else { continue };
            match gap.take() {
                Some(Gap::Link(link)) => {
                    // The sanitiser repeats a link that was left open across elements.
                    *gap = Some(Gap::Link(link));
                    cutter.link(link as u32, start..end);
                }
                Some(Gap::Image(link)) => cutter.image(link as u32, start..end),
                Some(Gap::Piece(piece)) => cutter.piece(piece, start..end),
                None => {}
            }
        }
        cutter.html_up_to(html.len());
        cutter.pieces
    }
}

struct Cutter<'a> {
    html: &'a str,
    at: usize,
    open_link: Option<u32>,
    pieces: Vec<Piece>,
}

fn narrow(range: Range<usize>) -> Range<u32> {
    range.start as u32..range.end as u32
}

impl Cutter<'_> {
    fn html_up_to(&mut self, end: usize) {
        if let Some(link) = self.open_link
            && let Some(close) = LINK_END.find(&self.html.as_bytes()[self.at..end]).map(|offset| self.at + offset)
        {
            self.pieces.extend([Piece::Html(narrow(self.at..close)), Piece::LinkEnd(link)]);
            (self.at, self.open_link) = (close + "</a>".len(), None);
        }
        if self.at < end {
            self.pieces.push(Piece::Html(narrow(self.at..end)));
        }
    }

    /// The tag that a mark stands in.
    fn tag_around(&self, mark: &Range<usize>) -> (usize, usize) {
        let tag_start = memchr::memrchr(b'<', &self.html.as_bytes()[..mark.start]).unwrap_or(mark.start).max(self.at);
        let tag_end =
            memchr::memchr(b'>', &self.html.as_bytes()[mark.end..]).map_or(mark.end, |offset| mark.end + offset + 1);
        (tag_start, tag_end)
    }

    fn image(&mut self, link: u32, mark: Range<usize>) {
        let (tag_start, tag_end) = self.tag_around(&mark);
        self.html_up_to(tag_start);
        let (before, after) = (narrow(tag_start..mark.start), narrow(mark.end..tag_end));
        self.pieces.push(Piece::Image { link, before, after, in_link: self.open_link.is_some() });
        self.at = tag_end;
    }

    fn link(&mut self, link: u32, mark: Range<usize>) {
        let (tag_start, tag_end) = self.tag_around(&mark);
        self.html_up_to(tag_start);
        let (before, after) = (tag_start..mark.start - " href=\"".len(), mark.end + 1..tag_end);
        self.pieces.push(Piece::LinkStart { link, before: narrow(before), after: narrow(after) });
        (self.at, self.open_link) = (tag_end, Some(link));
    }

    fn piece(&mut self, mut piece: Piece, mark: Range<usize>) {
        self.html_up_to(mark.start);
        if let Piece::Value { in_link, .. } = &mut piece {
            *in_link = self.open_link.is_some();
        }
        self.pieces.push(piece);
        self.at = mark.end;
    }
}
