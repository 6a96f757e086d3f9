//! A digest of all that a reviewer saw. Stored seals must hold in every later release, so nothing here may change
//! without a new version before the colon.

use serde_json::Value;

use super::Candidate;
use crate::base::diag::{Diagnostic, Result};
use crate::source::content::{Asset, Meta, Target};
use crate::source::project::Project;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Seal {
    Absent,
    Whole,
    Broken,
    /// The GPU that the entry quotes has no records, so the digest cannot be made.
    Unknown,
}

impl Seal {
    pub fn of(candidate: &Candidate, project: &Project, assets: &[Asset]) -> Result<Self> {
        let meta = &candidate.entry.meta;
        let Some(seal) = &meta.seal else { return Ok(Self::Absent) };
        if candidate.figures.panels.iter().any(|panel| panel.model.is_none() && !panel.rows.is_empty()) {
            return Ok(Self::Unknown);
        }
        Ok(if seal.eq_ignore_ascii_case(&digest(candidate, meta, project, assets)?) {
            Self::Whole
        } else {
            Self::Broken
        })
    }
}

/// The seal of an entry, if it had this front matter.
pub fn digest(candidate: &Candidate, meta: &Meta, project: &Project, assets: &[Asset]) -> Result<String> {
    let Candidate { entry, links, figures, .. } = candidate;
    let mut front = serde_json::to_value(meta).expect("front matter is valid JSON");
    drop_empty(&mut front);
    front.sort_all_objects();
    let mut text = front.to_string();
    text.reserve(entry.source.text.len());
    let (source, mut start) = (&entry.source, entry.body_start);
    let prose = |range| source.tidy_lines(range).flat_map(|line| ["\n", line]);
    for block in &entry.body.blocks {
        text.extend(prose(start..block.yaml.start));
        text.extend(["\0block ", &block.outline]);
        start = block.yaml.end;
    }
    text.extend(prose(start..source.text.len()));
    for target in &links.targets {
        if let Target::Asset(asset) = target {
            text.extend(["\0file ", file_digest(project, &assets[*asset])?.to_hex().as_str()]);
        }
    }
    for panel in figures.panels.iter().filter(|panel| !panel.rows.is_empty()) {
        text.extend(["\0gpu ", panel.model.map_or("", |model| &model.id)]);
        text.extend(panel.rows.iter().flat_map(|row| ["\0run ", &row.run.fingerprint]));
    }
    Ok(format!("v1:{:.32}", blake3::hash(text.as_bytes()).to_hex()))
}

/// So that a key which a later release adds leaves old seals whole.
fn drop_empty(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(drop_empty),
        Value::Object(pairs) => pairs.retain(|_, value| {
            drop_empty(value);
            !matches!(value, Value::Null | Value::Bool(false))
                && value.as_array().is_none_or(|items| !items.is_empty())
                && value.as_object().is_none_or(|pairs| !pairs.is_empty())
        }),
        _ => {}
    }
}

/// Git may change the line ends of a text file, such as an SVG image, and leaves a binary one alone.
fn file_digest(project: &Project, asset: &Asset) -> Result<blake3::Hash> {
    let mut bytes = std::fs::read(project.root.join(&asset.source))
        .map_err(|error| Diagnostic::io("read", asset.source.as_ref(), error))?;
    if memchr::memchr(0, &bytes).is_none() {
        bytes.retain(|byte| *byte != b'\r');
    }
    Ok(blake3::hash(&bytes))
}
