//! Which entries hold each key, and at which level.
//!
//! A posting is the step from the entry before it, times `LEVELS`, plus its level. It is written five bits to a
//! character, the lowest first, in characters that JSON leaves alone.

use rayon::prelude::*;

use super::lexicon::Lexicon;

pub const LEVELS: u32 = 8;
const MORE_DIGITS: u8 = b'(';
const LAST_DIGIT: u8 = b']';

/// An entry's distinct keys, times `LEVELS`, plus their level.
pub type Noted = Box<[u32]>;

impl Postings {
    /// `first_entry` is the number of the first of `entries` in the site.
    pub fn new(lexicon: Lexicon, entries: &[Noted], first_entry: u32) -> Self {
        let (text, text_ends) = lexicon.finish();
        let mut lists = vec![List::default(); text_ends.len()];
        each_posting(entries, first_entry, &mut lists, |list, posting| list.end += digits(posting));
        let mut size = 0;
        for list in &mut lists {
            (*list, size) = (List { end: size, last_entry: 0 }, size + list.end);
        }
        let mut bytes = vec![0; size as usize];
        each_posting(entries, first_entry, &mut lists, |list, posting| {
            encode(posting, |digit| {
                bytes[list.end as usize] = digit;
                list.end += 1;
            })
        });
        Self { text, text_ends, digits: String::from_utf8(bytes).expect("digits are ASCII"), lists }
    }
}

fn each_posting(entries: &[Noted], first_entry: u32, lists: &mut [List], mut add: impl FnMut(&mut List, u32)) {
    for (entry, noted) in (first_entry..).zip(entries) {
        for word in noted {
            let list = &mut lists[(word / LEVELS) as usize];
            add(list, (entry - list.last_entry) * LEVELS + word % LEVELS);
            list.last_entry = entry;
        }
    }
}

/// The postings of consecutive entries. Each word's first is a step from entry 0.
pub struct Postings {
    text: String,
    text_ends: Vec<u32>,
    digits: String,
    lists: Vec<List>,
}

#[derive(Clone, Copy, Default)]
struct List {
    /// In `digits`.
    end: u32,
    last_entry: u32,
}

fn digits(number: u32) -> u32 {
    (number | 1).ilog2() / 5 + 1
}

fn encode(mut number: u32, mut push: impl FnMut(u8)) {
    while number >= 32 {
        push(MORE_DIGITS + (number % 32) as u8);
        number /= 32;
    }
    push(LAST_DIGIT + number as u8);
}

/// The first posting, and the digits of the others.
fn split_first(digits: &str) -> (u32, &str) {
    let (first, rest) = digits.split_at(digits.bytes().take_while(|digit| *digit < LAST_DIGIT).count() + 1);
    let value = |digit: u8| u32::from(digit - if digit < LAST_DIGIT { MORE_DIGITS } else { LAST_DIGIT });
    (first.bytes().rev().fold(0, |number, digit| number * 32 + value(digit)), rest)
}

/// A word's postings among some entries. Those of one word follow each other.
pub struct Part<'a> {
    /// The word's first bytes, which decide most comparisons.
    order: u64,
    pub word: &'a str,
    last_entry: u32,
    /// A step from the last entry of the part before it.
    first: u32,
    rest: &'a str,
}

impl Part<'_> {
    pub fn push_digits(&self, out: &mut String) {
        encode(self.first, |digit| out.push(char::from(digit)));
        out.push_str(self.rest);
    }

    pub fn size(&self) -> usize {
        digits(self.first) as usize + self.rest.len()
    }
}

/// Sorted by word. The digits do not depend on how the entries were shared out.
pub fn merge(shares: &[Postings]) -> Vec<Part<'_>> {
    let mut parts = Vec::with_capacity(shares.iter().map(|share| share.lists.len()).sum());
    for share in shares {
        let (mut word_start, mut start) = (0, 0);
        for (&word_end, list) in share.text_ends.iter().zip(&share.lists) {
            let word = &share.text[word_start..word_end as usize];
            let (first, rest) = split_first(&share.digits[start..list.end as usize]);
            let order = u64::from_be_bytes(std::array::from_fn(|at| word.as_bytes().get(at).copied().unwrap_or(0)));
            parts.push(Part { order, word, last_entry: list.last_entry, first, rest });
            (word_start, start) = (word_end as usize, list.end as usize);
        }
    }
    let by_word = |a: &Part, b: &Part| (a.word, a.last_entry).cmp(&(b.word, b.last_entry));
    parts.par_sort_unstable_by(|a, b| a.order.cmp(&b.order).then_with(|| by_word(a, b)));
    for at in 1..parts.len() {
        if parts[at].order == parts[at - 1].order && parts[at].word == parts[at - 1].word {
            parts[at].first -= parts[at - 1].last_entry * LEVELS;
        }
    }
    parts
}
