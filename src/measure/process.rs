//! The real machine: it starts workers, watches them, and replaces one that a run has killed.

use std::collections::BTreeSet;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::Machine;
use crate::base::diag::{Diagnostic, Result};
use crate::model::outcome::{Device, Failure, Outcome};
use crate::model::spec::Run;
use crate::worker::compile::build::{Builds, COMPILER};
use crate::worker::protocol::{Event, Request, Silence, Worker};

/// The driver can take minutes to start on a machine with many GPUs.
const DRIVER_PATIENCE: Duration = Duration::from_secs(300);

/// Every batch gets a new worker, so a rerun owes nothing to where the last process's buffers happened to lie.
#[derive(Default)]
pub struct Processes {
    /// The worker that listed the GPUs. It does the first batch, since it has started the driver.
    idle: Mutex<Option<Worker>>,
}

impl Processes {
    pub fn new() -> Self {
        Self::default()
    }

    fn idle(&self) -> MutexGuard<'_, Option<Worker>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn worker(&self) -> Result<Worker, Failure> {
        let idle = self.idle().take();
        idle.map_or_else(|| Worker::start(None), Ok)
            .map_err(|error| Failure::new(format!("cannot start a worker: {error}")))
    }
}

impl Machine for Processes {
    fn devices(&self) -> Result<Vec<Device>> {
        let mut worker = self.worker()?;
        worker.ask(&Request::Devices);
        match worker.next(DRIVER_PATIENCE) {
            Ok(Event::Devices(devices)) => {
                *self.idle() = Some(worker);
                Ok(devices?)
            }
            Err(Silence::Died(why)) => {
                Err(Diagnostic::unchecked(format!("the worker that looks for GPUs died: {why}")))
            }
            _ => Err(Diagnostic::unchecked("the NVIDIA driver does not answer").hint("see whether `nvidia-smi` does")),
        }
    }

    fn run(&self, device: &Device, runs: &[&Run], done: &mut dyn FnMut(usize, Outcome)) {
        let mut left: BTreeSet<usize> = (0..runs.len()).collect();
        // Each round settles at least one run.
        while !left.is_empty() {
            let given: Vec<usize> = left.iter().copied().collect();
            let batch: Vec<&Run> = given.iter().map(|&index| runs[index]).collect();
            let ended = self.worker().map(|worker| {
                supervise(worker, device, &batch, &mut |at, outcome| {
                    if left.remove(&given[at]) {
                        done(given[at], outcome);
                    }
                })
            });
            if left.len() == given.len() {
                let (Ok(failure) | Err(failure)) = ended;
                return left.into_iter().for_each(|index| done(index, Outcome::Unchecked(failure.clone())));
            }
        }
    }
}

/// Follows a worker to its end. What it gives explains that end, should runs be left.
fn supervise(mut worker: Worker, device: &Device, runs: &[&Run], done: &mut dyn FnMut(usize, Outcome)) -> Failure {
    worker.ask(&Request::Measure { ordinal: device.ordinal, runs: runs.iter().map(|&run| run.clone()).collect() });
    let (mut current, mut allowance, mut running_since) = (None, Duration::MAX, None::<Instant>);
    let silence = loop {
        let patience = running_since.map_or(Duration::MAX, |since| allowance.saturating_sub(since.elapsed()));
        match worker.next(patience) {
            Ok(Event::Waiting) => eprintln!("waiting for another glossgen to finish on GPU {}", device.ordinal),
            Ok(Event::Started(index)) => {
                current = Some(index);
                allowance = Duration::try_from_secs_f64(runs[index].timeout_seconds).unwrap_or(Duration::MAX);
            }
            Ok(Event::Running(running)) => {
                allowance = allowance.saturating_sub(running_since.map_or(Duration::ZERO, |since| since.elapsed()));
                running_since = running.then(Instant::now);
            }
            Ok(Event::Done(index, outcome)) => done(index, outcome),
            Ok(Event::Devices(_) | Event::Compiled(_)) => {}
            Err(silence) => break silence,
        }
    };
    let (failure, outcome): (_, fn(Failure) -> Outcome) = match silence {
        Silence::TimedOut => {
            let limit = current.map_or(0.0, |index| runs[index].timeout_seconds);
            let hint = "the kernel hangs, or needs a longer `timeout`: it is launched eight times or more";
            (Failure::new(format!("it did not finish within {limit} s")).hint(hint).key(&["timeout"]), Outcome::Failed)
        }
        Silence::Died(why) => (
            Failure::new(format!("the worker died: {why}")).hint("the host may be short of memory"),
            Outcome::Unchecked,
        ),
    };
    // A run that has had its answer, as one that ruined the context has, keeps it.
    if let Some(index) = current {
        done(index, outcome(failure.clone()));
    }
    failure
}

/// Compiles the runs' kernels and checks their arguments, which needs no GPU. Gives each run's fault, if it has one,
/// or an error of level `Unchecked` where there is no NVRTC.
pub fn compile(runs: &[&Run]) -> Result<Vec<Option<Outcome>>> {
    let mut builds = Builds::default();
    let codes: Vec<_> = runs.iter().map(|run| builds.code(run, None)).collect();
    if !builds.all.is_empty() {
        COMPILER.as_ref().map_err(Clone::clone)?;
    }
    builds.all.par_iter().with_max_len(1).for_each(|build| build.compile());
    Ok(codes.iter().zip(runs).map(|(code, run)| code.check(run).err()).collect())
}
