//! Where one file of words ends and the next begins.

use super::postings::Part;

/// All the parts of one word.
pub type Word<'a> = &'a [Part<'a>];

/// Only a single word may take more.
const MAX_BYTES: usize = 24 << 10;

/// The sorted words in stretches, each with the shortest text that sorts after all earlier stretches.
///
/// A stretch that is too large is cut where neighbours have the least in common, so words with one prefix stay together.
/// That place depends on the words around it and not on sizes, so an edit seldom moves a cut.
pub fn split<'a>(words: &'a [Word<'a>]) -> Vec<(&'a str, &'a [Word<'a>])> {
    let mut ends = Vec::with_capacity(words.len() + 1);
    ends.push(0);
    let size = |word: Word| word[0].word.len() + word.iter().map(Part::size).sum::<usize>();
    words.iter().for_each(|word| ends.push(ends[ends.len() - 1] + size(word)));
    let first_of = |at: usize| if at == 0 { "" } else { separator(words[at - 1][0].word, words[at][0].word) };
    // Among cuts that are equally good, a hash picks one that is not always the first.
    let rank = |first: &str| (first.len() as u32, scatter(first));
    let ranks: Vec<_> = (0..words.len()).map(|at| rank(first_of(at))).collect();
    let (mut waiting, mut shards) = (vec![(0, words.len())], Vec::new());
    while let Some((start, end)) = waiting.pop() {
        match (ends[end] - ends[start] > MAX_BYTES).then(|| (start + 1..end).min_by_key(|&at| ranks[at])).flatten() {
            Some(cut) => waiting.extend([(cut, end), (start, cut)]),
            None => shards.push((first_of(start), &words[start..end])),
        }
    }
    shards
}

/// A JSON list of two texts: a shard's words, and their postings. Spaces divide both.
pub fn contents(words: &[Word]) -> String {
    let (mut spelled, mut postings) = (String::new(), String::with_capacity(MAX_BYTES));
    for word in words {
        spelled.extend([word[0].word, " "]);
        word.iter().for_each(|part| part.push_digits(&mut postings));
        postings.push(' ');
    }
    spelled.pop();
    // Postings have no character that JSON would escape.
    ["[", &super::json(&spelled), ",\"", &postings, "\"]"].concat()
}

/// The shortest start of `word` that sorts after the word `before` it.
fn separator<'a>(before: &str, word: &'a str) -> &'a str {
    let common = before.bytes().zip(word.bytes()).take_while(|(a, b)| a == b).count();
    &word[..word.ceil_char_boundary(common + 1)]
}

/// The same on every machine.
fn scatter(text: &str) -> u32 {
    text.bytes().fold(0u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x9e37_79b1))
}
