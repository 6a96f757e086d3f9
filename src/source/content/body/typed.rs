//! Finds performance figures that were typed and not measured.

use std::ops::Range;

use crate::base::units::{Dimension, unit_at};

/// Prose without its markup, so that `**7.9** ms` reads as one figure.
#[derive(Default)]
pub struct Prose {
    text: String,
    /// Where each stretch starts in the text, and its bytes in the source.
    stretches: Vec<(usize, Range<usize>)>,
}

impl Prose {
    pub fn push(&mut self, text: &str, range: Range<usize>) {
        self.stretches.push((self.text.len(), range));
        self.text.push_str(text);
    }

    /// Ends a paragraph or a cell: no figure reaches across.
    pub fn interrupt(&mut self) {
        if !self.text.is_empty() {
            self.text.push('|');
        }
    }

    /// Each number that has a time, rate or speed-up unit, with the bytes of the source that hold its start.
    pub fn figures(&self) -> Vec<(&str, Range<usize>)> {
        let (text, mut found, mut at) = (&self.text, Vec::new(), 0);
        while let Some(start) = text[at..].find(|c: char| c.is_ascii_digit()).map(|offset| at + offset) {
            at = text[start..]
                .find(|c: char| !c.is_ascii_digit() && c != '.' && c != ',')
                .map_or(text.len(), |offset| start + offset);
            let number = &text[start..at];
            let is_whole_token = !text[..start].ends_with(|c: char| c.is_alphanumeric() || c == '_' || c == '×')
                && !number.ends_with(['.', ',']);
            if let Some(length) = unit_length(number, &text[at..]).filter(|_| is_whole_token) {
                let stretch = self.stretches.partition_point(|(from, _)| *from <= start) - 1;
                found.push((&text[start..at + length], self.stretches[stretch].1.clone()));
            }
        }
        found
    }
}

const TIME_WORDS: &[&str] = &[
    "second",
    "millisecond",
    "microsecond",
    "nanosecond",
    "msec",
    "usec",
    "gflop/s",
    "tflop/s",
    "gflop",
    "tflop",
    "teraflop",
    "gigaflop",
    "gb/s",
    "tb/s",
    "gbps",
    "tbps",
];
const COMPARISONS: &[&str] =
    &["faster", "slower", "quicker", "longer", "as fast", "as slow", "as long", "the speed", "speedup", "speed-up"];

fn unit_length(number: &str, after: &str) -> Option<usize> {
    let rest = after.trim_start().trim_start_matches('-');
    let space = after.len() - rest.len();
    let word =
        &rest[..rest.find(|c: char| !c.is_alphanumeric() && c != '/' && c != '×' && c != '_').unwrap_or(rest.len())];
    let next = rest[word.len()..].trim_start();
    let compares = COMPARISONS.iter().any(|comparison| next.starts_with(comparison));
    let is_unit = match word {
        "" if rest.starts_with('%') => {
            return COMPARISONS.iter().any(|word| rest[1..].trim_start().starts_with(word)).then_some(space + 1);
        }
        "usec" | "msec" | "nsec" => true,
        // 0s and 1s.
        "s" if space == 0 && matches!(number, "0" | "1") => false,
        "x" | "X" | "×" => compares || (space == 0 && !next.starts_with(|c: char| c.is_ascii_digit())),
        "times" | "fold" => compares,
        // The 1990s, and two 4090s.
        "s" if space == 0 && number.len() == 4 && number.ends_with('0') && !number.contains('.') => false,
        _ if word.ends_with(['s', 'S'])
            && TIME_WORDS
                .iter()
                .any(|unit| word.trim_end_matches(['s', 'S']).eq_ignore_ascii_case(unit.trim_end_matches('s'))) =>
        {
            true
        }
        _ => unit_at(word).is_some_and(|(unit, _)| {
            matches!(unit.dimension, Dimension::TIME | Dimension::BANDWIDTH | Dimension::FLOPS)
        }),
    };
    is_unit.then_some(space + word.len())
}
