//! A record as a file: JSON with its format version first and its checksum last.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Slot;
use crate::base::diag::{Diagnostic, Source};
use crate::model::Record;

const FORMAT: u32 = 1;

#[derive(Serialize)]
struct File<'a> {
    format: u32,
    #[serde(flatten)]
    record: &'a Record,
}

/// The text of a record's file.
pub fn encode(record: &Record) -> String {
    let json = serde_json::to_string_pretty(&File { format: FORMAT, record }).expect("a record is valid JSON");
    let covered = format!("{},\n  ", json.trim_end_matches('}').trim_end());
    format!("{covered}\"checksum\": \"{}\"\n}}\n", checksum(&covered))
}

/// Of all that stands before the checksum's key, less white space, so that a formatter does not break it.
fn checksum(text: &str) -> String {
    let mut bytes = text.as_bytes().to_vec();
    bytes.retain(|byte| !byte.is_ascii_whitespace());
    format!("{:.32}", blake3::hash(&bytes).to_hex())
}

/// Gives `Fresh` for any sound record.
pub fn decode(source: &Arc<Source>) -> Slot {
    let text = &source.text;
    if let Err(error) = source.check_merged() {
        return Slot::Locked(error.hint("keep one side whole, or delete the file and measure again"));
    }
    let sound = text.rsplit_once("\"checksum\"").is_some_and(|(covered, rest)| {
        rest.trim_matches(|c: char| c.is_whitespace() || ":\"}".contains(c)) == checksum(covered)
    });
    let is_current = text.trim_start_matches(|c: char| c.is_whitespace() || c == '{').starts_with("\"format\": 1,");
    match if is_current { FORMAT } else { format_of(text) } {
        newer if newer > FORMAT => Slot::Locked(
            Diagnostic::unchecked(format!(
                "{} comes from a newer glossgen: its format is {newer}, not {FORMAT}",
                source.path
            ))
            .hint("upgrade glossgen"),
        ),
        _ => match serde_json::from_str(text) {
            Ok(record) if sound => Slot::Fresh(record),
            _ => edited(&source.path),
        },
    }
}

fn format_of(text: &str) -> u32 {
    #[derive(Deserialize)]
    struct Header {
        format: u32,
    }
    serde_json::from_str(text).map_or(0, |header: Header| header.format)
}

fn edited(path: &str) -> Slot {
    let error = Diagnostic::error(format!("{path} was changed after it was measured"));
    Slot::Edited(error.hint("restore it from version control, or replace it with `glossgen measure`"))
}
