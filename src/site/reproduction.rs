//! How often a figure was reproduced, for a page to say.

use std::collections::BTreeSet;

use chrono::NaiveDate;
use serde::Serialize;

use crate::model::{Record, Rerun, RerunResult};

#[derive(Default, Serialize)]
pub struct Reproduction {
    /// The reruns that agreed, their machines, and the day of the last.
    times: usize,
    machines: usize,
    last: Option<NaiveDate>,
    /// Further reruns that confirmed only the claims.
    claims_only: usize,
    failed: usize,
    last_failed: Option<NaiveDate>,
}

fn with_result(record: &Record, result: RerunResult) -> impl Iterator<Item = &Rerun> + Clone {
    record.history.reruns.iter().filter(move |rerun| rerun.result == result)
}

fn last_day<'a>(reruns: impl Iterator<Item = &'a Rerun>) -> Option<NaiveDate> {
    reruns.map(|rerun| rerun.date.date_naive()).max()
}

impl Reproduction {
    /// Of several records: the counts of the one that was reproduced least, and the failures of all.
    pub fn of<'a>(records: impl Iterator<Item = &'a Record> + Clone) -> Self {
        let failures = records.clone().flat_map(|record| with_result(record, RerunResult::Failed));
        let least = records.map(Self::successes).min_by_key(|own| (own.times, own.machines, own.claims_only, own.last));
        Self {
            failed: failures.clone().map(|rerun| rerun.file).collect::<BTreeSet<_>>().len(),
            last_failed: last_day(failures),
            ..least.unwrap_or_default()
        }
    }

    fn successes(record: &Record) -> Self {
        let agreed = with_result(record, RerunResult::Reproduced);
        let times = agreed.clone().count();
        // A rerun that does not know its machine may be from any of the others.
        let known: BTreeSet<&String> = agreed.clone().filter_map(|rerun| rerun.machine.as_ref()).collect();
        Self {
            times,
            machines: known.len().max(times.min(1)),
            last: last_day(agreed),
            claims_only: with_result(record, RerunResult::ClaimsOnly).count(),
            ..Self::default()
        }
    }
}
