//! Many runs on one GPU. They are ordered to share inputs and references, and while the GPU times one, threads of low
//! priority compile and compute for those that follow.

use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Weak, mpsc};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use super::code::workload::GATED_LAUNCHES;
use super::compile::build::{Build, Builds};
use super::device::buffers::Inputs;
use super::device::station::{self, CUBLAS, Station};
use super::experiment::Experiment;
use super::fault::Result;
use super::passes::rates;
use super::protocol::{Event, trace};
use super::reference::node::Wholes;
use super::reference::whole::Whole;
use crate::cuda::host::{exit_now, give_way};
use crate::model::Record;
use crate::model::outcome::Outcome;
use crate::model::spec::{Program, Run};

/// Answers for each run, unless one ruins the context: then the process ends, and the parent starts another.
pub fn measure(ordinal: usize, runs: &[Run]) {
    if let Err(outcome) = try_measure(ordinal, runs) {
        (0..runs.len()).for_each(|index| Event::Done(index, outcome.clone()).send());
    }
}

/// Whether the CPU has a part in the run's time, so that nothing else may keep it busy.
fn needs_quiet(run: &Run) -> bool {
    rates::uses_host_memory(&run.spec) || rates::launches(&run.spec) > GATED_LAUNCHES
}

fn try_measure(ordinal: usize, runs: &[Run]) -> Result<()> {
    trace(format_args!("given {} runs", runs.len()));
    let properties = station::properties(ordinal)?;
    let compute = properties.gpu.compute;
    let (mut builds, mut wholes) = (Builds::default(), Wholes::new());
    let experiment = |run| Experiment::new(run, builds.code(run, Some(compute)), &mut wholes);
    let mut queue: Vec<_> = runs.iter().map(experiment).enumerate().collect();
    drop(wholes);
    // Runs with costly references come late, when those are ready.
    queue.sort_by_cached_key(|(_, experiment)| {
        let wholes = experiment.wholes();
        let operations = wholes.iter().map(|whole| whole.operations()).sum::<f64>() as u64;
        let bytes = rates::buffer_bytes(&experiment.run.spec, |_| true);
        (needs_quiet(experiment.run), operations, format!("{wholes:?}"), bytes)
    });
    let instruments = Build::instruments(compute);
    let experiments: Vec<_> = queue.iter().map(|(_, experiment)| experiment).collect();
    let mut helpers = compile_ahead(&instruments, &experiments);
    helpers.push(compute_ahead(&experiments, properties.gpu.memory_bytes));
    let needs_cublas = runs.iter().any(|run| matches!(run.spec.program, Program::CublasGemm(_)));
    helpers.push(thread::spawn(move || {
        station::driver_version();
        needs_cublas.then(|| LazyLock::force(&CUBLAS));
    }));

    let _turn = station::take_turn(&properties);
    let station = &Station::new(properties, &instruments)?;
    let mut last_use = HashMap::new();
    for (position, experiment) in experiments.iter().enumerate() {
        last_use.extend(experiment.run.spec.args.iter().filter_map(Inputs::key).map(|key| (key, position)));
    }
    let (mut inputs, reporter) = (Inputs::default(), Reporter::start());
    for (position, (index, experiment)) in queue.into_iter().enumerate() {
        if needs_quiet(experiment.run) {
            helpers.drain(..).for_each(|helper| drop(helper.join()));
        }
        trace(format_args!("{}", experiment.run));
        Event::Started(index).send();
        match experiment.measure(station, &mut inputs) {
            Ok(record) => drop(reporter.records.send((index, record, experiment.code.timed.clone()))),
            Err(outcome) => {
                Event::Done(index, outcome).send();
                if station.context.wait().is_err() {
                    reporter.finish();
                    exit_now(0);
                }
            }
        }
        inputs.retain(|key| last_use.get(key).is_some_and(|&last| last > position));
    }
    reporter.finish();
    trace(format_args!("finished"));
    Ok(())
}

/// Adds the opcode counts to records and sends them, so that the GPU need not wait for the disassembler.
struct Reporter {
    records: mpsc::Sender<(usize, Record, Option<Arc<Build>>)>,
    thread: JoinHandle<()>,
}

impl Reporter {
    fn start() -> Self {
        let (records, received) = mpsc::channel::<(_, Record, Option<Arc<Build>>)>();
        let thread = thread::spawn(move || {
            for (index, mut record, build) in received {
                record.readings.sass = build.and_then(|build| build.opcodes().cloned());
                Event::Done(index, Outcome::Measured(Box::new(record))).send();
            }
        });
        Self { records, thread }
    }

    fn finish(self) {
        drop(self.records);
        let _ = self.thread.join();
    }
}

fn spare_cores() -> usize {
    thread::available_parallelism().map_or(1, |cores| cores.get().saturating_sub(1).max(1))
}

/// Compiles the programs in the order in which they are needed, and disassembles the timed ones in batches.
fn compile_ahead(instruments: &Arc<Build>, experiments: &[&Experiment]) -> Vec<JoinHandle<()>> {
    let mut builds = vec![Arc::clone(instruments)];
    builds.extend(experiments.iter().flat_map(|it| it.code.builds()).cloned());
    let mut seen = HashSet::new();
    builds.retain(|build| seen.insert(Arc::as_ptr(build)));
    let (builds, next) = (Arc::new(builds), Arc::new(AtomicUsize::new(0)));
    let (sender, compiled) = mpsc::channel();
    let compiler = |_| {
        let (builds, next, sender) = (Arc::clone(&builds), Arc::clone(&next), sender.clone());
        thread::spawn(move || {
            give_way(5);
            loop {
                let position = next.fetch_add(1, Ordering::Relaxed);
                let Some(build) = builds.get(position) else { return };
                build.compile();
                if position > 0 {
                    let _ = sender.send(Arc::clone(build));
                }
            }
        })
    };
    let mut threads: Vec<_> = (0..spare_cores().min(builds.len())).map(compiler).collect();
    threads.push(thread::spawn(move || {
        while let Ok(first) = compiled.recv() {
            Build::count_opcodes(&std::iter::once(first).chain(compiled.try_iter()).collect::<Vec<_>>());
        }
    }));
    threads
}

/// Computes products and sums in the order in which they are needed. Those that wait for their runs take no more host
/// memory than the largest run's buffers.
fn compute_ahead(experiments: &[&Experiment], gpu_bytes: u64) -> JoinHandle<()> {
    let bytes = |experiment: &Experiment| rates::buffer_bytes(&experiment.run.spec, |_| true);
    let possible = || experiments.iter().filter(|experiment| bytes(experiment) < gpu_bytes);
    let budget = possible().map(|experiment| bytes(experiment)).max().unwrap_or(0);
    let mut seen = HashSet::new();
    let wholes =
        possible().filter(|experiment| !needs_quiet(experiment.run)).flat_map(|experiment| experiment.wholes());
    // Only the experiments keep a result alive, so it is freed after the last run that needs it.
    let wholes: Vec<Weak<Whole>> =
        wholes.filter(|whole| seen.insert(Arc::as_ptr(whole))).map(|whole| Arc::downgrade(&whole)).collect();
    thread::spawn(move || {
        give_way(10);
        let pool = LazyLock::new(|| rayon::ThreadPoolBuilder::new().num_threads(spare_cores()).build().ok());
        let held = |wholes: &[Weak<Whole>]| {
            wholes.iter().filter_map(Weak::upgrade).fold(0, |sum, whole| whole.bytes().saturating_add(sum))
        };
        for (position, whole) in wholes.iter().enumerate() {
            while held(&wholes[..position]) > 0 && held(&wholes[..=position]) > budget {
                thread::sleep(Duration::from_millis(5));
            }
            if let Some(whole) = whole.upgrade() {
                let _ = whole.compute(pool.as_ref());
            }
        }
    })
}
