//! Dates as people spell them.

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};

/// A day, or `pending`. It is written out as `2027-01-02`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(try_from = "String")]
pub struct Date(pub Option<NaiveDate>);

impl Date {
    pub fn is_pending(&self) -> bool {
        self.0.is_none()
    }
}

const YEAR_FIRST: &[&str] = &["%Y %m %d", "%Y %B %d"];
const YEAR_LAST: &[&str] = &["%d %B %Y", "%B %d %Y", "%d %m %Y", "%m %d %Y"];

impl TryFrom<String> for Date {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        if let Ok(day) = text.parse() {
            return four_digits(day).map(|day| Self(Some(day))).ok_or_else(|| no_date(&text));
        }
        let lower = text.to_lowercase();
        if matches!(lower.as_str(), "" | "~" | "null" | "pending" | "tbd" | "todo") {
            return Ok(Self(None));
        }
        // The first three words, without an ordinal's ending or the time of day: `2nd`, `02T10:00`.
        let words: Vec<&str> = lower
            .split(|c: char| !c.is_ascii_alphanumeric())
            .filter(|word| !word.is_empty())
            .take(3)
            .map(bare)
            .collect();
        let formats = match words.first().map(|word| word.len()) {
            Some(8) if words.len() == 1 => &["%Y%m%d"],
            Some(4) if words[0].starts_with(|c: char| c.is_ascii_digit()) => YEAR_FIRST,
            _ => YEAR_LAST,
        };
        let spelling = words.join(" ");
        let mut days =
            formats.iter().filter_map(|format| four_digits(NaiveDate::parse_from_str(&spelling, format).ok()?));
        let first = days.next().ok_or_else(|| no_date(&text))?;
        match days.find(|other| *other != first) {
            Some(other) => Err(format!("the date `{text}` is ambiguous\nwrite {first} or {other}")),
            None => Ok(Self(Some(first))),
        }
    }
}

fn bare(word: &str) -> &str {
    match word.find(|c: char| !c.is_ascii_digit()) {
        Some(0) if word == "sept" => "sep",
        Some(end) if end > 0 => &word[..end],
        _ => word,
    }
}

fn four_digits(day: NaiveDate) -> Option<NaiveDate> {
    (1000..10_000).contains(&chrono::Datelike::year(&day)).then_some(day)
}

fn no_date(text: &str) -> String {
    format!("`{text}` is not a date\nwrite it as 2027-01-02, or `pending`")
}
