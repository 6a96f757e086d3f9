//! Finds performance figures in text: a number with a unit of the table in `base::units`, or a speed-up.

use std::ops::Range;

use crate::base::units::{Dimension, unit_at};

/// Follows a typed figure in text that can have no markup.
pub const TYPED: &str = " (typed)";
const MARK: &str = "{typed ";

/// Dimensions that describe a problem, and not how fast it was solved.
const NOT_PERFORMANCE: &[Dimension] = &[Dimension::NONE, Dimension::BYTES, Dimension::OPERATIONS, Dimension::INTENSITY];

/// How prose spells the parts of a unit, and their symbols. Plurals have an `s` more.
const PREFIXES: &[(&str, &str)] = &[
    ("pico", "p"),
    ("nano", "n"),
    ("micro", "µ"),
    ("milli", "m"),
    ("kilo", "k"),
    ("mega", "M"),
    ("giga", "G"),
    ("tera", "T"),
    ("peta", "P"),
    ("", ""),
];
const NAMES: &[(&str, &str)] = &[
    ("second", "s"),
    ("minute", "min"),
    ("byte", "B"),
    ("flop", "FLOP/s"),
    ("op", "OPS"),
    ("cycle", "cycles"),
    ("clock", "cycles"),
    ("watt", "W"),
    ("joule", "J"),
    ("hertz", "Hz"),
];
const PER_SECOND: &[&str] = &["/s", "/sec", "/second", " / s", " per second", " per sec", " a second"];

#[rustfmt::skip]
const COMPARISONS: &[&str] = &[
    "faster", "slower", "quicker", "longer", "shorter", "as fast", "as slow", "as long", "the speed", "speedup",
    "speed-up", "speed up", "slowdown", "slow-down", "less time", "more time",
];
/// After `4x`, these show it to be a ratio. Any other word is taken for the thing that it counts, as in `4x unroll`.
#[rustfmt::skip]
const AFTER_RATIO: &[&str] = &[
    "higher", "lower", "better", "worse", "more", "less", "fewer", "greater", "gain", "gains", "improvement", "boost",
    "increase", "decrease", "reduction", "drop", "win", "advantage", "penalty", "overhead", "difference", "gap", "speed",
    "performance", "throughput", "bandwidth", "latency", "time", "the", "that", "its", "their", "of", "over", "than", "on",
    "in", "at", "by", "for", "from", "to", "with", "without", "when", "while", "and", "or", "but", "as", "is", "was",
    "here", "overall", "vs", "versus", "compared", "relative", "against", "after", "because", "if",
];

pub fn has_figure(text: &str) -> bool {
    find(text).next().is_some()
}

/// The range of each figure, ascending.
pub fn find(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let start = at + text[at..].find(|c: char| c.is_ascii_digit())?;
            at = start + number_length(&text[start..]);
            let before = &text[..start];
            if before.ends_with(|c: char| c.is_ascii_alphanumeric() || c == '_')
                || before.ends_with('×') && !text[start..].starts_with("10^")
            {
                continue;
            }
            if let Some(length) = unit_length(before, &text[start..at], &text[at..]) {
                return Some(start..at + length);
            }
        }
    })
}

/// Digits, with points and commas between them, and a power: `1,024`, `9.9e14`, `10^-3`.
fn number_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let mut length = 0;
    loop {
        length += bytes[length..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        let joint = [".", ",", "e", "E", "e-", "e+", "^", "^-", "^−"].into_iter().find(|joint| {
            text[length..].strip_prefix(joint).is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
        });
        match joint {
            Some(joint) => length += joint.len(),
            None => return length,
        }
    }
}

/// The length of the unit that follows a number, with the space before it.
fn unit_length(before: &str, number: &str, after: &str) -> Option<usize> {
    let rest = after.trim_start_matches('+').trim_start().trim_start_matches(['-', '‑']);
    let space = after.len() - rest.len();
    let word = word_at(rest);
    let following = &rest[word.len()..];
    let length = match word {
        "" if rest.starts_with('%') => compares(&rest[1..]).then_some(1)?,
        "" if rest.starts_with('×') => {
            is_ratio(before, number, space, &rest['×'.len_utf8()..]).then_some('×'.len_utf8())?
        }
        "x" | "X" => is_ratio(before, number, space, following).then_some(1)?,
        "times" | "fold" | "percent" => compares(following).then_some(word.len())?,
        "per" if following.starts_with(" cent") => compares(&following[" cent".len()..]).then_some("per cent".len())?,
        // 0s and 1s, the 1990s, and two 4090s.
        "s" if space == 0 && (matches!(number, "0" | "1") || is_name_of_many(number)) => return None,
        // The 2 second-level caches.
        "second" if following.starts_with('-') => return None,
        _ => {
            let (dimension, length) = unit_in_prose(rest)?;
            (!NOT_PERFORMANCE.contains(&dimension)).then_some(length)?
        }
    };
    Some(space + length)
}

fn is_name_of_many(number: &str) -> bool {
    number.len() == 4 && number.ends_with('0') && !number.contains('.')
}

fn word_at(text: &str) -> &str {
    &text[..text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len())]
}

/// The dimension and the length of the unit that `text` starts with, as a symbol or in words.
fn unit_in_prose(text: &str) -> Option<(Dimension, usize)> {
    let word = word_at(text);
    let follows =
        |ending: &&&str| text[word.len()..].strip_prefix(**ending).is_some_and(|rest| word_at(rest).is_empty());
    if let Some(ending) = PER_SECOND.iter().find(follows) {
        // `TB/sec`, `gb/s` and `FLOPs per second`.
        let amount = spelled_out(word).unwrap_or_else(|| word.trim_end_matches('s').to_uppercase());
        let (unit, _) = unit_at(&format!("{amount}/s")).or_else(|| unit_at(word))?;
        let dimension = if NOT_PERFORMANCE.contains(&unit.dimension) { Dimension::BANDWIDTH } else { unit.dimension };
        return Some((dimension, word.len() + ending.len()));
    }
    match spelled_out(word).or_else(|| respelled(word)).and_then(|symbol| unit_at(&symbol)) {
        Some((unit, _)) => Some((unit.dimension, word.len())),
        None => unit_at(text).map(|(unit, length)| (unit.dimension, length)),
    }
}

/// The symbol for an abbreviation such as `GBps`, `msec` or `Tflops`.
fn respelled(word: &str) -> Option<String> {
    let word = word.to_lowercase();
    if let Some(prefix) = word.strip_suffix("bps") {
        Some(format!("{}B/s", prefix.to_uppercase()))
    } else if let Some(prefix) = word.trim_end_matches('s').strip_suffix("sec") {
        Some(format!("{prefix}s"))
    } else {
        let prefix = word.strip_suffix("flops").filter(|prefix| !prefix.is_empty())?;
        Some(format!("{}FLOP/s", prefix.to_uppercase()))
    }
}

/// The symbol for a word such as `milliseconds`.
fn spelled_out(word: &str) -> Option<String> {
    let word = word.to_lowercase();
    let (prefix, name) = PREFIXES.iter().find_map(|(prefix, symbol)| Some((symbol, word.strip_prefix(prefix)?)))?;
    let (_, symbol) = NAMES.iter().find(|(own, _)| name.strip_suffix('s').unwrap_or(name) == *own)?;
    // Without a prefix, flops and ops are counts.
    (!prefix.is_empty() || !symbol.contains("OP")).then(|| [*prefix, symbol].concat())
}

/// Whether the text starts with a word such as "faster".
pub fn compares(text: &str) -> bool {
    let text = text.trim_start().as_bytes();
    COMPARISONS
        .iter()
        .any(|word| text.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word.as_bytes())))
}

/// Whether `4x` is a speed-up, and not a count (`4x unroll`), a shape (`4x 8`) or a link's width (`PCIe 16x`).
fn is_ratio(before: &str, number: &str, space: usize, after: &str) -> bool {
    if compares(after) {
        return true;
    }
    let next = word_at(after.trim_start().trim_start_matches('-'));
    let is_link_width = before[before.floor_char_boundary(before.len().saturating_sub(16))..].contains("PCI");
    if space > 0 || is_link_width || next.starts_with(|c: char| c.is_ascii_digit()) {
        return false;
    }
    number.contains('.') || next.is_empty() || AFTER_RATIO.contains(&next.to_lowercase().as_str())
}

/// The figure in a code span such as `{typed 3.35 TB/s}`.
pub fn marked(code: &str) -> Option<&str> {
    Some(code.trim().strip_prefix(MARK)?.strip_suffix('}')?.trim())
}

/// Replaces each mark in plain text, with or without its backticks, by what `replace` makes of its figure.
pub fn replace_marks(text: &str, replace: impl Fn(&str) -> String) -> String {
    let (mut out, mut rest) = (String::new(), text);
    while let Some((before, marked)) = rest.split_once(MARK)
        && let Some((figure, after)) = marked.split_once('}')
    {
        out.extend([before.strip_suffix('`').unwrap_or(before), &replace(figure.trim())]);
        rest = after.strip_prefix('`').unwrap_or(after);
    }
    out + rest
}
