//! A digest of all that a reviewer saw. Stored seals must hold in every later release, so nothing here may change
//! without a new version before the colon.

mod v1;

use super::Candidate;
use crate::base::diag::{Diagnostic, Result};
use crate::source::content::Asset;
use crate::source::project::Project;

pub use v1::digest;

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

/// Git may change the line ends of a text file, such as an SVG image, and leaves a binary one alone.
fn file_digest(project: &Project, asset: &Asset) -> Result<blake3::Hash> {
    let mut bytes = std::fs::read(project.root.join(&asset.source))
        .map_err(|error| Diagnostic::io("read", asset.source.as_ref(), error))?;
    if memchr::memchr(0, &bytes).is_none() {
        bytes.retain(|byte| *byte != b'\r');
    }
    Ok(blake3::hash(&bytes))
}
