//! What `verify --record` saw when it ran a recorded run again.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::{Readings, Toolchain};

/// Stored reruns must open in every later release: give each new field a default.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Rerun {
    /// The run's id, and the checksum of the record that it was compared with. It counts only for that record.
    pub run: String,
    pub record: String,
    pub date: DateTime<Utc>,
    pub result: RerunResult,
    /// What was wrong, if it failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
    /// These three are empty if the run failed a check, and so gave no figures.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub machine: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub toolchain: Option<Toolchain>,
    /// Without the opcode counts, where they are the record's.
    pub readings: Readings,
    /// Tells apart the files that reruns are stored in. The reruns of one file were made together.
    #[serde(skip)]
    pub file: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RerunResult {
    Reproduced,
    /// A figure that depends on the host differed, and the claims on it held.
    ClaimsOnly,
    Failed,
}
