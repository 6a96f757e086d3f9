//! Many runs on one GPU, in an order that lets them share inputs and references.

use std::collections::HashMap;
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};

use super::ahead::Ahead;
use super::compile::build::{Build, Builds};
use super::counter_group::{self, Timed};
use super::device::instruments;
use super::device::open_gpu::{self, OpenGpu};
use super::error::Result;
use super::experiment::{Experiment, Shared};
use super::key::Key;
use super::passes::counters;
use super::protocol::{Event, trace};
use super::reference::builder::Aggregates;
use crate::model::Record;
use crate::model::outcome::Outcome;
use crate::model::spec::{Program, Run};

/// Sends an outcome for each run. If a run breaks the CUDA context or leaks memory, this returns early, and the parent
/// gives the other runs to a new worker.
pub fn measure(ordinal: usize, runs: &[Run], later: &[Run]) {
    if let Err(outcome) = try_measure(ordinal, runs, later) {
        (0..runs.len()).for_each(|index| Event::Done(index, outcome.clone()).send());
    }
}

fn try_measure(ordinal: usize, runs: &[Run], later: &[Run]) -> Result<()> {
    trace(format_args!("given {} runs", runs.len()));
    let properties = open_gpu::properties(ordinal)?;
    let compute = properties.gpu.compute;
    let (mut builds, mut aggregates) = (Builds::default(), Aggregates::new());
    let experiment = |run| Experiment::new(run, builds.code(run, Some(compute)), &mut aggregates);
    let mut queue: Vec<_> = runs.iter().map(experiment).enumerate().collect();
    drop(aggregates);
    queue.sort_by_cached_key(|(_, experiment)| Order::of(experiment));
    let instruments = instruments::build(compute);
    let experiments: Vec<_> = queue.iter().map(|(_, experiment)| experiment).collect();
    let later: Vec<_> = later.iter().map(|run| builds.code(run, Some(compute))).collect();
    let mut ahead = Ahead::start(&instruments, &experiments, &later, properties.gpu.memory_bytes);
    let mut last_use = HashMap::new();
    for (position, experiment) in experiments.iter().enumerate() {
        last_use.extend(experiment.shared_keys().into_iter().map(|key| (key, position)));
    }

    let _lock = open_gpu::lock_gpu(&properties);
    let gpu = &OpenGpu::new(properties, &instruments)?;
    let free_at_first = gpu.context.free_bytes()?;
    let (mut shared, reporter) = (Shared::default(), Reporter::start());
    let mut waiting = Vec::new();
    for (position, (index, experiment)) in queue.into_iter().enumerate() {
        if experiment.run.spec.needs_quiet_host() {
            ahead.finish();
        }
        let run = experiment.run;
        if !waiting.is_empty() && !counter_group::can_join(gpu, &waiting, run) {
            count_and_report(gpu, &mut shared, std::mem::take(&mut waiting), &reporter);
        }
        let is_needed = |key: &Key| last_use.get(key).is_some_and(|&last| last >= position);
        shared.passed.retain(is_needed);
        shared.passed.needed_later = experiment.shared_keys();
        shared.passed.needed_later.retain(|key| last_use[key] > position);
        // The runs that wait need their inputs once more.
        if waiting.is_empty() {
            shared.inputs.retain(is_needed);
        }
        trace(format_args!("{run}"));
        let start = || Event::Started(index).send();
        start();
        let result = experiment.measure(gpu, &mut shared, &start);
        let has_failed = result.is_err();
        match result.map(|record| Timed { index, run, code: experiment.code, record }) {
            Ok(timed) if counters::can_be_grouped(&run.spec) => waiting.push(timed),
            Ok(timed) => reporter.report(timed),
            Err(outcome) => Event::Done(index, outcome).send(),
        }
        let is_broken = has_failed && gpu.context.wait_for_all_streams().is_err();
        // What host code has allocated is freed only when its process ends.
        let has_leaked = || gpu.context.free_bytes().is_ok_and(|free| free < free_at_first / 2);
        if is_broken || (run.spec.has_host_code() && has_leaked()) {
            reporter.finish();
            return Ok(());
        }
    }
    if !waiting.is_empty() {
        count_and_report(gpu, &mut shared, waiting, &reporter);
    }
    reporter.finish();
    ahead.finish();
    trace(format_args!("finished"));
    Ok(())
}

/// Decides the order of a batch's runs. Earlier fields count first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Order {
    /// Sustained load warms the GPU, so it comes last.
    is_sustained: bool,
    /// CUPTI stays active once it has started, so runs with counters come after those without.
    counters: Vec<String>,
    /// These runs wait until the background threads are done.
    needs_quiet_host: bool,
    /// A costly reference comes late, when it is likely to be ready.
    reference_operations: u64,
    /// Runs that share references or inputs stay together, so that these can be freed soon.
    aggregates: Vec<Key>,
    /// Runs of one source stay together, so that the clock settles once for all of them.
    source: Option<String>,
    buffer_bytes: u64,
}

impl Order {
    fn of(experiment: &Experiment) -> Self {
        let (spec, aggregates) = (&experiment.run.spec, experiment.aggregates());
        Self {
            is_sustained: spec.sustain_seconds.is_some(),
            counters: counters::metric_names(spec),
            needs_quiet_host: spec.needs_quiet_host(),
            reference_operations: aggregates.iter().map(|each| each.operations()).sum::<f64>() as u64,
            aggregates: aggregates.iter().map(|each| each.key).collect(),
            source: experiment.run.files.first().map(|file| file.path.clone()),
            buffer_bytes: spec.buffer_bytes(),
        }
    }
}

fn count_and_report(gpu: &OpenGpu, shared: &mut Shared, waiting: Vec<Timed>, reporter: &Reporter) {
    Event::Started(waiting[0].index).send();
    let values = counter_group::count(gpu, shared, &waiting);
    for (at, mut timed) in waiting.into_iter().enumerate() {
        let values = values.as_ref().map_err(Outcome::clone);
        match values.and_then(|values| counters::add_to(&mut timed.record, &timed.run.spec, &values[at])) {
            Ok(()) => reporter.report(timed),
            Err(outcome) => Event::Done(timed.index, outcome).send(),
        }
    }
}

/// Adds the opcode counts to records and sends them, so that the GPU need not wait for the disassembler.
struct Reporter {
    records: mpsc::Sender<(usize, Record, Arc<Build>)>,
    thread: JoinHandle<()>,
}

impl Reporter {
    fn start() -> Self {
        let (records, received) = mpsc::channel::<(_, Record, Arc<Build>)>();
        let thread = thread::spawn(move || {
            for (index, mut record, build) in received {
                record.readings.sass = build.opcodes().cloned();
                Event::Done(index, Outcome::Measured(Box::new(record))).send();
            }
        });
        Self { records, thread }
    }

    fn report(&self, Timed { index, run, code, record }: Timed) {
        match (&run.spec.program, code.timed) {
            (Program::Cuda { .. }, Some(build)) => drop(self.records.send((index, record, build))),
            _ => Event::Done(index, Outcome::Measured(Box::new(record))).send(),
        }
    }

    fn finish(self) {
        drop(self.records);
        let _ = self.thread.join();
    }
}
