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

/// Where the text may repeat the source: a place in the text, ascending, and a range of the source.
#[derive(Default)]
pub struct Quotes(Vec<(usize, Range<usize>)>);

impl Quotes {
    pub fn note(&mut self, at: usize, from: Range<usize>) {
        match self.0.last_mut() {
            Some((start, last)) if *start + last.len() == at && last.end == from.start => last.end = from.end,
            _ => self.0.push((at, from)),
        }
    }
}

impl Rope {
    /// Uses those quotes that prove true.
    pub fn new(text: &str, source: &str, quotes: Quotes) -> Self {
        let stretch = |at: usize, from: usize| Stretch { at: at as u32, from: from as u32 };
        let (mut own, mut stretches) = (String::with_capacity(text.len()), Vec::with_capacity(2 * quotes.0.len() + 1));
        let mut done = 0;
        for (at, from) in quotes.0 {
            let end = at + from.len();
            if from.len() < SHORTEST_QUOTE || at < done || text.get(at..end) != Some(&source[from.clone()]) {
                continue;
            }
            stretches.extend([stretch(done, own.len()), stretch(at, from.start)]);
            own.push_str(&text[done..at]);
            done = end;
        }
        stretches.push(stretch(done, own.len()));
        own.push_str(&text[done..]);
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_range_reads_as_it_was_written() {
        let source = "A first line that is long enough, *é* and a second one that is < the first.";
        let text = "<p>A first line that is long enough, <em>é</em> and a second one that is &lt; the first.</p>";
        let mut quotes = Quotes::default();
        for (at, from) in [(3, 0..10), (13, 10..34), (48, 38..source.len())] {
            quotes.note(at, from);
        }
        let rope = Rope::new(text, source, quotes);
        assert_eq!(&*rope.own, "<p><em>é</em> and a second one that is &lt; the first.</p>");
        for range in (0..text.len()).flat_map(|start| (start..=text.len()).map(move |end| start..end)) {
            let Some(expected) = text.get(range.clone()) else { continue };
            let mut read = String::new();
            rope.push(&mut read, source, range.start as u32..range.end as u32);
            assert_eq!(read, expected);
        }
    }
}
