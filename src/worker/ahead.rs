//! Works ahead. While the GPU times one run, background threads compile and compute references for the later runs.

use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Weak, mpsc};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::compile::build::{Build, Code};
use super::device::open_gpu::{self, CUBLAS};
use super::experiment::Experiment;
use super::passes::counters::CUPTI;
use super::reference::aggregate::Aggregate;
use crate::cuda::host::lower_priority;
use crate::model::spec::Program;

/// nvdisasm needs 0.4 s of CPU time to start, which is more than most programs need to compile. So programs are gathered
/// for this long, unless all are compiled sooner.
const GATHERING_TIME: Duration = Duration::from_secs(5);

pub struct Ahead {
    threads: Vec<JoinHandle<()>>,
    stop: Arc<AtomicBool>,
}

impl Ahead {
    /// The experiments are in the order in which they will run. `later` is the code of other workers' runs.
    pub fn start(instruments: &Arc<Build>, experiments: &[&Experiment], later: &[Code], gpu_bytes: u64) -> Self {
        let stop = Arc::new(AtomicBool::new(false));
        let mut threads = compile(instruments, experiments, later);
        threads.push(compute(experiments, gpu_bytes, Arc::clone(&stop)));
        let needs_cublas = experiments.iter().any(|each| matches!(each.run.spec.program, Program::CublasGemm(_)));
        let needs_cupti = experiments.iter().any(|each| !each.run.spec.counters.is_empty());
        threads.push(thread::spawn(move || {
            open_gpu::driver_version();
            if needs_cublas {
                LazyLock::force(&CUBLAS);
            }
            if needs_cupti {
                LazyLock::force(&CUPTI);
            }
        }));
        Self { threads, stop }
    }

    /// Waits for the background threads. The references that are left are computed by their own runs, since the memory for
    /// them may be held by runs that are still to come.
    pub fn finish(&mut self) {
        self.stop.store(true, Ordering::Relaxed);
        for thread in self.threads.drain(..) {
            let _ = thread.join();
        }
    }
}

fn cores() -> usize {
    thread::available_parallelism().map_or(1, |cores| cores.get())
}

/// Compiles the programs in the order in which they are needed, and disassembles the timed kernels in batches.
fn compile(instruments: &Arc<Build>, experiments: &[&Experiment], later: &[Code]) -> Vec<JoinHandle<()>> {
    let mut builds = vec![Arc::clone(instruments)];
    builds.extend(experiments.iter().flat_map(|experiment| experiment.code.builds()).cloned());
    builds.extend(later.iter().flat_map(Code::builds).cloned());
    let mut seen = HashSet::new();
    builds.retain(|build| seen.insert(Arc::as_ptr(build)));
    let (builds, next) = (Arc::new(builds), Arc::new(AtomicUsize::new(0)));
    let (sender, compiled) = mpsc::channel();
    let compiler = |_| {
        let (builds, next, sender) = (Arc::clone(&builds), Arc::clone(&next), sender.clone());
        thread::spawn(move || {
            lower_priority(5);
            loop {
                let position = next.fetch_add(1, Ordering::Relaxed);
                let Some(build) = builds.get(position) else { return };
                build.compile();
                // The first is that of the instruments, whose opcodes are not needed.
                if position > 0 {
                    let _ = sender.send(Arc::clone(build));
                }
            }
        })
    };
    let mut threads: Vec<_> = (0..cores().min(builds.len())).map(compiler).collect();
    threads.push(thread::spawn(move || disassemble(&compiled)));
    threads
}

fn disassemble(compiled: &mpsc::Receiver<Arc<Build>>) {
    while let Ok(first) = compiled.recv() {
        let started = Instant::now();
        let mut gathered = vec![first];
        while let Ok(build) = compiled.recv_timeout(GATHERING_TIME.saturating_sub(started.elapsed())) {
            gathered.push(build);
        }
        Build::count_opcodes(&gathered);
    }
}

/// Computes products and sums in the order in which they are needed. Those that wait for their runs take no more host
/// memory than the largest run's buffers.
fn compute(experiments: &[&Experiment], gpu_bytes: u64, stop: Arc<AtomicBool>) -> JoinHandle<()> {
    let bytes = |experiment: &Experiment| experiment.run.spec.buffer_bytes();
    let possible = || experiments.iter().filter(|experiment| bytes(experiment) < gpu_bytes);
    let budget = possible().map(|experiment| bytes(experiment)).max().unwrap_or(0);
    // Only the experiments keep a result alive, so it is freed after the last run that needs it.
    let mut aggregates: Vec<Weak<Aggregate>> = Vec::new();
    let mut seen = HashSet::new();
    for experiment in possible().filter(|each| !each.run.spec.needs_quiet_host()) {
        let own = experiment.aggregates();
        // A large product is computed later on the GPU, and the others may depend on it.
        if own.iter().all(|aggregate| aggregate.large_product().is_none()) {
            aggregates.extend(own.iter().filter(|aggregate| seen.insert(aggregate.key)).map(Arc::downgrade));
        }
    }
    thread::spawn(move || {
        lower_priority(10);
        let spare_cores = (cores() - 1).max(1);
        let pool = LazyLock::new(|| rayon::ThreadPoolBuilder::new().num_threads(spare_cores).build().ok());
        let held = |aggregates: &[Weak<Aggregate>]| {
            aggregates.iter().filter_map(Weak::upgrade).fold(0, |sum, aggregate| aggregate.bytes().saturating_add(sum))
        };
        let is_stopped = || stop.load(Ordering::Relaxed);
        for (position, aggregate) in aggregates.iter().enumerate() {
            while !is_stopped() && held(&aggregates[..position]) > 0 && held(&aggregates[..=position]) > budget {
                thread::sleep(Duration::from_millis(5));
            }
            if let Some(aggregate) = aggregate.upgrade().filter(|_| !is_stopped()) {
                let _ = aggregate.compute(pool.as_ref());
            }
        }
    })
}
