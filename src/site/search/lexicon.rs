//! Gives each word of the search index a number.
//!
//! `words` cuts a text into chunks, such as `cudaMemcpy`. A chunk is found by one word or by several, such as
//! `cudamemcpy`, `cuda` and `memcpy`. Working those out is slow, and most chunks occur many times. So the lexicon
//! remembers the words of each chunk that it has seen.

use std::ops::Range;

use foldhash::{HashMap, HashMapExt};

use super::words;

/// The words seen so far, numbered from 0.
#[derive(Default)]
pub struct Lexicon {
    /// The words of each short chunk or token, by its text as typed. A simple word is its own chunk, so this map has
    /// its number too.
    short_texts: HashMap<ShortText, WordList>,
    /// The same for longer tokens.
    long_tokens: HashMap<Box<str>, WordList>,
    /// The number of each word that is not simple.
    other_words: HashMap<Box<str>, u32>,
    /// The numbers in all lists of several words, one list after another.
    lists: Vec<u32>,
    /// The text of all words, one after another, and where each of them ends.
    text: String,
    ends: Vec<u32>,
}

/// A text of up to 16 bytes, padded with zeros. A map holds such a key itself, so a look-up follows no pointer.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct ShortText(u64, u64);

impl ShortText {
    const MAX_BYTES: usize = 16;

    /// The bytes in a range of `text`. `None` if there are too many.
    fn new(text: &[u8], range: Range<usize>) -> Option<Self> {
        let unused_bytes = Self::MAX_BYTES.checked_sub(range.len())?;
        let bits = match text[range.start..].first_chunk() {
            // Reading 16 bytes and clearing the unused ones is faster than copying a varying number.
            Some(bytes) => u128::from_le_bytes(*bytes) & (u128::MAX >> (8 * unused_bytes)),
            None => text[range].iter().rfold(0, |bits, byte| bits << 8 | u128::from(*byte)),
        };
        Some(Self(bits as u64, (bits >> 64) as u64))
    }
}

/// The numbers of the words that find a chunk. It is not an enum, which would make each item of the maps larger.
#[derive(Clone, Copy)]
struct WordList {
    /// If `count` is 1, the word's number. Otherwise, where the numbers start in `Lexicon::lists`.
    first: u32,
    count: u32,
}

impl WordList {
    fn one(number: u32) -> Self {
        Self { first: number, count: 1 }
    }
}

/// A simple word is short and has only the letters `a` to `z`. It is found only by itself.
fn is_simple(word: &str) -> bool {
    word.len() <= ShortText::MAX_BYTES && word.bytes().all(|byte| byte.is_ascii_lowercase())
}

impl Lexicon {
    /// With room for the vocabulary that this many entries are likely to have.
    pub fn new(entries: usize) -> Self {
        let words = (1500 * entries.isqrt()).min(100_000);
        Self {
            short_texts: HashMap::with_capacity(words),
            other_words: HashMap::with_capacity(words / 2),
            text: String::with_capacity(20 * words),
            ends: Vec::with_capacity(2 * words),
            ..Self::default()
        }
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Where the word with this number is in `text`.
    pub fn range(&self, number: u32) -> Range<usize> {
        let number = number as usize;
        let start = if number == 0 { 0 } else { self.ends[number - 1] };
        start as usize..self.ends[number] as usize
    }

    pub fn word(&self, number: u32) -> &str {
        &self.text[self.range(number)]
    }

    /// Appends to `numbers` the words that find the chunk in this range of the text.
    #[inline]
    pub fn look_up(&mut self, text: &str, mut chunk: Range<usize>, numbers: &mut Vec<u32>) {
        // Without this, `warp` and `warp.` would be remembered separately. `&` spares a branch that is hard to predict.
        let ends_sentence = (text.as_bytes()[chunk.end - 1] == b'.') & (chunk.len() > 1);
        chunk.end -= usize::from(ends_sentence);
        let Some(short) = ShortText::new(text.as_bytes(), chunk.clone()) else {
            return self.look_up_tokens(&text[chunk], numbers);
        };
        let list = match self.short_texts.get(&short) {
            Some(list) => *list,
            None => self.remember(&text[chunk], Some(short)),
        };
        self.append(list, numbers);
    }

    /// A long chunk is remembered token by token, because in Chinese or Japanese it may be a whole sentence.
    #[inline(never)]
    fn look_up_tokens(&mut self, chunk: &str, numbers: &mut Vec<u32>) {
        for range in words::tokens(chunk) {
            let short = ShortText::new(chunk.as_bytes(), range.clone());
            let token = &chunk[range];
            let known = match short {
                Some(short) => self.short_texts.get(&short),
                None => self.long_tokens.get(token),
            };
            let list = known.copied().unwrap_or_else(|| self.remember(token, short));
            self.append(list, numbers);
        }
    }

    #[inline]
    fn append(&self, list: WordList, numbers: &mut Vec<u32>) {
        match list {
            WordList { first, count: 1 } => numbers.push(first),
            WordList { first, count } => numbers.extend(&self.lists[first as usize..(first + count) as usize]),
        }
    }

    /// Works out the words of a chunk or token that was not seen before. `short` is its key, if it has one.
    #[cold]
    fn remember(&mut self, typed: &str, short: Option<ShortText>) -> WordList {
        let list = if is_simple(typed) {
            WordList::one(self.add(typed))
        } else if typed.strip_prefix(|c: char| c.is_ascii_uppercase()).is_some_and(is_simple) {
            // Most sentences start with such a word, and it has no parts.
            WordList::one(self.number(&typed.to_ascii_lowercase()))
        } else {
            self.split_into_words(typed)
        };
        match short {
            Some(short) => self.short_texts.insert(short, list),
            None => self.long_tokens.insert(typed.into(), list),
        };
        list
    }

    fn split_into_words(&mut self, typed: &str) -> WordList {
        let spellings = words::tokens(typed).flat_map(|token| words::spellings(&typed[token]));
        let numbers: Vec<u32> = spellings.map(|word| self.number(&word)).collect();
        if let [only] = numbers[..] {
            return WordList::one(only);
        }
        let list = WordList { first: self.lists.len() as u32, count: numbers.len() as u32 };
        self.lists.extend(numbers);
        list
    }

    /// The number of a word that `words::fold` has made. A new word gets the next number.
    pub fn number(&mut self, word: &str) -> u32 {
        let next = self.ends.len() as u32;
        let number = if is_simple(word)
            && let Some(short) = ShortText::new(word.as_bytes(), 0..word.len())
        {
            self.short_texts.entry(short).or_insert(WordList::one(next)).first
        } else if let Some(number) = self.other_words.get(word) {
            *number
        } else {
            self.other_words.insert(word.into(), next);
            next
        };
        if number == next {
            self.add(word);
        }
        number
    }

    /// Stores the text of a new word, and returns its number.
    fn add(&mut self, word: &str) -> u32 {
        self.text.push_str(word);
        self.ends.push(self.text.len() as u32);
        self.ends.len() as u32 - 1
    }

    /// The text of all words, and where each of them ends.
    pub fn finish(self) -> (String, Vec<u32>) {
        (self.text, self.ends)
    }
}
