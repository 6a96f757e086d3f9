//! An entry's HTML is mostly its source again. Keeping only the rest saves a large site a quarter of its memory.

use std::ops::Range;

/// A shorter quote saves less than its two stretches cost.
const SHORTEST_QUOTE: usize = 20;

/// Text that is by turns its own and a quote from a source.
#[derive(Debug, Default)]
pub struct Rope {
    own: Box<str>,
    /// The even ones are from `own`, and the odd ones from the source.
    stretches: Box<[Stretch]>,
}

#[derive(Clone, Copy, Debug)]
struct Stretch {
    /// Where it starts in the whole text.
    at: u32,
    /// Where it starts in the text that it is from.
    from: u32,
}

impl Rope {
    /// `quotes` are in order, each a range of `text` with the place at which the source has the same.
    pub fn new(text: &str, quotes: &[(Range<usize>, usize)]) -> Self {
        let stretch = |at: usize, from: usize| Stretch { at: at as u32, from: from as u32 };
        let (mut own, mut stretches) = (String::with_capacity(text.len()), Vec::with_capacity(2 * quotes.len() + 1));
        let mut at = 0;
        for (quote, from) in quotes.iter().filter(|(quote, _)| quote.len() >= SHORTEST_QUOTE) {
            stretches.extend([stretch(at, own.len()), stretch(quote.start, *from)]);
            own.push_str(&text[at..quote.start]);
            at = quote.end;
        }
        stretches.push(stretch(at, own.len()));
        own.push_str(&text[at..]);
        Self { own: own.as_str().into(), stretches: stretches.as_slice().into() }
    }

    pub fn push(&self, out: &mut String, source: &str, mut range: Range<u32>) {
        let mut index = self.stretches.partition_point(|stretch| stretch.at <= range.start);
        while !range.is_empty() {
            let Stretch { at, from } = self.stretches[index - 1];
            let end = self.stretches.get(index).map_or(range.end, |next| next.at.min(range.end));
            let text = if index % 2 == 1 { &self.own } else { source };
            out.push_str(&text[(from + range.start - at) as usize..(from + end - at) as usize]);
            (range.start, index) = (end, index + 1);
        }
    }
}

/// Collects text, and notes which parts of it were lent by the source.
pub struct Writer<'a> {
    pub source: &'a str,
    pub text: String,
    pub quotes: Vec<(Range<usize>, usize)>,
}

impl std::fmt::Write for Writer<'_> {
    #[inline]
    fn write_str(&mut self, part: &str) -> std::fmt::Result {
        let (source, at) = (self.source.as_bytes(), self.text.len());
        let from = Some(part.as_ptr().addr().wrapping_sub(source.as_ptr().addr())).filter(|from| *from < source.len());
        // The line ends within a paragraph are not lent, but are the same.
        let follows = |end: usize| from == Some(end) || (part == "\n" && source.get(end) == Some(&b'\n'));
        match self.quotes.last_mut() {
            Some((quote, start)) if quote.end == at && follows(*start + quote.len()) => quote.end += part.len(),
            _ => self.quotes.extend(from.map(|from| (at..at + part.len(), from))),
        }
        self.text.push_str(part);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_range_reads_as_it_was_written() {
        let source = "A first line that is long enough,\nand a *second* with <, é and as much text after it as before.";
        let mut writer = Writer { source, text: String::new(), quotes: Vec::new() };
        pulldown_cmark::html::write_html_fmt(&mut writer, pulldown_cmark::Parser::new(source)).unwrap();
        let (text, rope) = (&writer.text, Rope::new(&writer.text, &writer.quotes));
        assert_eq!(&*rope.own, "<p><em>second</em> with &lt;</p>\n");
        for range in (0..text.len()).flat_map(|start| (start..=text.len()).map(move |end| start..end)) {
            let Some(expected) = text.get(range.clone()) else { continue };
            let mut read = String::new();
            rope.push(&mut read, source, range.start as u32..range.end as u32);
            assert_eq!(read, expected);
        }
    }
}
