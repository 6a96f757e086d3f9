//! Runs of one kernel that have been timed, and wait to have their counters read together.
//!
//! Each of CUPTI's replays costs about 30 ms however little it counts, so several runs share one.

use super::code;
use super::compile::build::Code;
use super::device::buffers::Buffers;
use super::device::station::Station;
use super::experiment::Shared;
use super::fault::Result;
use super::passes::{Loaded, counters, rates};
use crate::model::Record;
use crate::model::spec::Run;

const MOST_RUNS: usize = 32;
/// Their buffers are all on the GPU at once, and may take this share of it.
const MOST_MEMORY: f64 = 0.125;

pub struct Timed<'a> {
    /// Its position in the batch.
    pub index: usize,
    pub run: &'a Run,
    pub code: Code,
    pub record: Record,
}

/// Whether a run can be counted together with these.
pub fn can_join(station: &Station, waiting: &[Timed], run: &Run) -> bool {
    let runs = || waiting.iter().map(|each| each.run).chain([run]);
    let bytes: f64 = runs().map(|each| rates::buffer_bytes(&each.spec, |_| true) as f64).sum();
    let is_alike = |each: &Run| counters::metric_names(&each.spec) == counters::metric_names(&run.spec);
    let room = MOST_MEMORY * station.context.properties.gpu.memory_bytes as f64;
    counters::can_wait(&run.spec) && runs().all(is_alike) && waiting.len() < MOST_RUNS && bytes <= room
}

/// The values of each run's counters.
pub fn count(station: &Station, shared: &mut Shared, waiting: &[Timed]) -> Result<Vec<Vec<f64>>> {
    let mut buffers = Vec::new();
    for Timed { run, .. } in waiting {
        buffers.push(Buffers::new(station, &run.spec, &mut shared.inputs)?);
    }
    let mut workloads = Vec::new();
    for (Timed { run, code, .. }, buffers) in waiting.iter().zip(&buffers) {
        workloads.push(code::load(station, run, code, buffers)?);
    }
    let loaded =
        |at: usize| Loaded { station, spec: &waiting[at].run.spec, buffers: &buffers[at], workload: &*workloads[at] };
    shared.counters.read(&(0..waiting.len()).map(loaded).collect::<Vec<_>>())
}
