//! One run, from its buffers to its record.

use std::sync::Arc;
use std::time::{Duration, Instant};

use chrono::{SubsecRound, Utc};

use super::code::workload::{Workload, run_reference};
use super::compile::build::Code;
use super::device::buffers::{Buffers, Guarded, Inputs};
use super::device::station::{self, CUBLAS, STAGING_BYTES, Station};
use super::fault::Result;
use super::passes::rates;
use super::passes::sampler::{self, Sample, Timer, Timing};
use super::protocol::{trace, watched};
use super::reference::compare::{self, Comparison, Tally};
use super::reference::lanes;
use super::reference::node::{Node, Scope, Shape, Wholes};
use super::reference::whole::Whole;
use crate::base::types::Lane;
use crate::cuda::limits;
use crate::model::outcome::{Failure, Outcome};
use crate::model::spec::{L2, Memory, Program, Reference, Run};
use crate::model::{Clocks, History, Limits, Metric, Readings, Record, Toolchain};

/// After the samples, launches are repeated and compared this often, or for this long if that comes first.
const REPEATS: (usize, Duration) = (16, Duration::from_millis(3));
/// How often, and at what intervals, a run tries to find the GPU free of other processes.
const TRIES: (usize, Duration) = (5, Duration::from_millis(250));

/// A run with what can be prepared for it ahead of time.
pub struct Experiment<'a> {
    pub run: &'a Run,
    pub code: Code,
    /// For each check, its reference on the host, if it has one there.
    references: Vec<Option<Node>>,
}

/// Where a check's reference values come from.
enum Truth<'a> {
    Host(&'a Node),
    Device(Guarded),
}

impl<'a> Experiment<'a> {
    pub fn new(run: &'a Run, code: Code, wholes: &mut Wholes) -> Self {
        let spec = &run.spec;
        let references = spec.checks.iter().map(|check| match &check.reference {
            Reference::Constant { high, .. } => Some(Node::Number(*high)),
            Reference::Expression(expr) => {
                let shape = spec.arg(&check.output).map(Shape::of).unwrap_or_default();
                Some(Scope { args: &spec.args, unrounded: check.unrounded_inputs, shape, wholes }.node(expr))
            }
            Reference::Kernel { .. } | Reference::Python(_) => None,
        });
        Self { run, code, references: references.collect() }
    }

    pub fn wholes(&self) -> Vec<Arc<Whole>> {
        self.references.iter().flatten().flat_map(Node::wholes).collect()
    }

    pub fn measure(&self, station: &Station, inputs: &mut Inputs) -> Result<Record> {
        let spec = &self.run.spec;
        self.code.check(self.run)?;
        self.make_room(station, inputs)?;
        let mut cost = self.wholes().iter().map(|whole| whole.compute(None)).sum::<Result<f64>>()?;
        trace(format_args!("  prepared"));
        let started = Instant::now();
        let buffers = Buffers::new(station, spec, inputs)?;
        let workload = Workload::new(station, spec, &self.code, &buffers)?;
        let truths = self.truths(station, &buffers)?;
        trace(format_args!("  filled"));
        let launch = || {
            buffers.reset(true)?;
            watched(|| workload.queue(station, &|| ()).and_then(|()| Ok(station.context.wait()?)))
        };
        launch()?;
        buffers.check_guards("the kernel")?;
        let first = buffers.results()?;
        let mut metrics = self.compare(station, &buffers, &truths)?;
        trace(format_args!("  checked"));

        let (timing, timing_seconds) = self.time(station, &buffers, &workload)?;
        trace(format_args!("  timed: {:.3} us, {} samples", 1e6 * timing.median, timing.samples.count));
        // What the last sample left, and what further launches write, must be the same bits or pass as well.
        let (mut deterministic, repeating) = (true, Instant::now());
        for repeat in 0..=REPEATS.0 {
            if repeat > 0 {
                launch()?;
            }
            if buffers.results()? != first {
                deterministic = false;
                self.compare(station, &buffers, &truths).map_err(on_a_later_launch)?;
            }
            if repeat > 0 && (!deterministic || first.is_empty() || repeating.elapsed() > REPEATS.1) {
                break;
            }
        }
        buffers.check_guards("the kernel")?;

        if !first.is_empty() {
            metrics.set(Metric::Deterministic, deterministic.into());
        }
        if let Some(resources) = workload.resources(station)? {
            metrics.set(Metric::Registers, resources.registers.into());
            metrics.set(Metric::SharedMemory, resources.shared_memory.into());
            metrics.set(Metric::LocalMemory, resources.local_memory.into());
            metrics.set(Metric::Occupancy, resources.occupancy);
        }
        cost += started.elapsed().as_secs_f64();
        self.record(station, metrics, timing, [timing_seconds, cost])
    }

    /// Gives up the inputs kept for later runs if memory is short, and fails early if it still is.
    fn make_room(&self, station: &Station, inputs: &mut Inputs) -> Result<()> {
        let spec = &self.run.spec;
        let needed = rates::buffer_bytes(spec, |_| true);
        // Inouts are held twice, and a reference kernel may need eight times the room of FP8 buffers.
        if needed.saturating_mul(9) > station.context.free_bytes()? {
            inputs.retain(|_| false);
        }
        let free = station.context.free_bytes()?;
        if needed > free {
            let [needed, free] = [needed, free].map(|bytes| bytes as f64 / f64::from(1 << 30));
            let message =
                format!("there is too little memory: it needs {needed:.1} GiB, and the GPU has {free:.1} GiB free");
            return Err(Failure::new(message)
                .hint("make the run smaller, or use a larger GPU")
                .key(&["args"])
                .unchecked());
        }
        Ok(())
    }

    fn truths(&self, station: &Station, buffers: &Buffers) -> Result<Vec<Truth<'_>>> {
        let spec = &self.run.spec;
        let truths =
            spec.checks.iter().zip(&self.references).zip(&self.code.references).map(|((check, node), build)| {
                match (node, &check.reference, build) {
                    (Some(node), ..) => Ok(Truth::Host(node)),
                    (_, Reference::Kernel { launch, .. }, Some(build)) => {
                        let binary = build.binary()?;
                        watched(|| run_reference(station, (spec, check, launch), binary, buffers)).map(Truth::Device)
                    }
                    _ => unreachable!("a reference is on the host or has a kernel"),
                }
            });
        truths.collect()
    }

    /// Brings the outputs to the host piece by piece, and judges them.
    fn compare(&self, station: &Station, buffers: &Buffers, truths: &[Truth]) -> Result<Readings> {
        let mut staging = station.staging.borrow_mut();
        let mut outputs = Vec::new();
        for (check, truth) in self.run.spec.checks.iter().zip(truths) {
            let slot = buffers.slot(&check.output).expect("a check is of a buffer");
            let low_part = match (&check.reference, truth) {
                (Reference::Constant { low, .. }, _) => *low,
                (_, Truth::Host(Node::Whole(whole))) => whole.low_part(),
                _ => 0.0,
            };
            let (comparison, mut tally) = (Comparison { check, lane: slot.arg.ty.lane, low_part }, Tally::default());
            let width = comparison.lane.bytes() as usize;
            let step = STAGING_BYTES / if matches!(truth, Truth::Host(_)) { width } else { 2 * width.max(8) };
            for start in (0..slot.arg.lanes()).step_by(step) {
                let count = step.min((slot.arg.lanes() - start) as usize);
                let (piece, rest) = staging.bytes()?.split_at_mut(count * width);
                slot.buffer().read(station, start * width as u64, piece)?;
                match truth {
                    Truth::Host(node) => comparison.add(&mut tally, piece, |first, count| node.from(first, count)),
                    Truth::Device(doubles) => {
                        doubles.read(station, 8 * start, &mut rest[..8 * count])?;
                        comparison.add(&mut tally, piece, |first, count| {
                            let mut numbers = vec![0.0; count];
                            lanes::decode(Lane::F64, &rest[8 * (first - start) as usize..], &mut numbers);
                            numbers
                        });
                    }
                }
            }
            comparison.judge(&tally)?;
            outputs.push((comparison, tally));
        }
        Ok(compare::metrics(&outputs))
    }

    /// Samples between two looks that find no other process at work. Also gives the wall time of it all.
    fn time(&self, station: &Station, buffers: &Buffers, workload: &Workload) -> Result<(Timing, f64)> {
        let (spec, started) = (&self.run.spec, Instant::now());
        // The driver does a copy of pageable memory before it returns, so a gate would only hold it up.
        let gated = !spec.args.iter().filter_map(|arg| arg.buffer()).any(|buffer| buffer.memory == Memory::Pageable);
        let (cold, on_host) = (spec.l2 == L2::Cold, rates::uses_host_memory(spec));
        for attempt in 0..if station.was_busy.replace(false) { 1 } else { TRIES.0 } {
            if attempt > 0 {
                std::thread::sleep(TRIES.1);
            }
            if station.is_busy()? {
                continue;
            }
            let poison = cold && !on_host;
            let mut timer = GpuTimer { station, buffers, workload, cold, poison, gated, started: Instant::now() };
            let timing = watched(|| sampler::measure(&mut timer, station.context.properties.sm_clock));
            if !station.is_busy()? {
                return Ok((timing?, started.elapsed().as_secs_f64()));
            }
        }
        station.was_busy.set(true);
        let hint = "`nvidia-smi` lists the processes; wait for them, or pick another GPU with `--device`";
        Err(Failure::new("another process is using the GPU").hint(hint).unchecked())
    }

    fn record(&self, station: &Station, mut metrics: Readings, timing: Timing, seconds: [f64; 2]) -> Result<Record> {
        let (run, properties, sm_max) = (self.run, &station.context.properties, station.highest_clock());
        let limits = Limits {
            bandwidth: limits::bandwidth(properties).filter(|_| !rates::uses_host_memory(&run.spec)),
            flops: run.spec.work.pipe.and_then(|pipe| limits::flops(&properties.gpu, pipe, sm_max)),
        };
        // Events give whole nanoseconds; further digits would be artefacts of the conversion.
        let tidy = |seconds: f64| (seconds * 1e9).round() / 1e9;
        metrics.set_with_noise(Metric::Time, tidy(timing.median), (timing.noise * 1e6).ceil() / 1e6);
        rates::add(&mut metrics, &run.spec, &limits, properties.gpu.l2_bytes)?;
        let mut samples = timing.samples;
        samples.quantiles.iter_mut().for_each(|time| *time = tidy(*time));

        let binary = self.code.timed.as_ref().map(|build| build.binary()).transpose()?;
        let mut tools = binary.map(|binary| binary.tools.clone()).unwrap_or_default();
        if let Program::CublasGemm(_) = run.spec.program {
            tools.extend(CUBLAS.iter().map(|library| ("cuBLAS".to_owned(), library.version.clone())));
        }
        let [timing_seconds, cost_seconds] = [seconds[0], seconds[1] + binary.map_or(0.0, |binary| binary.seconds)]
            .map(|seconds| (seconds * 1e4).round() / 1e4);
        Ok(Record {
            kernel: run.kernel.clone(),
            params: run.params.clone(),
            fingerprint: run.fingerprint.clone(),
            date: Utc::now().trunc_subsecs(0),
            gpu: properties.gpu.clone(),
            machine: None,
            toolchain: Toolchain {
                glossgen: env!("CARGO_PKG_VERSION").to_owned(),
                driver: station::driver_version(),
                tools,
            },
            method: sampler::method(),
            includes_host: rates::launches(&run.spec) > super::code::workload::GATED_LAUNCHES
                || run.spec.args.iter().filter_map(|arg| arg.buffer()).any(|buffer| buffer.memory == Memory::Pageable),
            clocks: Clocks {
                sm: timing.clock.map(|clock| (clock / 1e6).round() * 1e6),
                sm_max,
                memory: properties.memory_clock,
            },
            limits,
            readings: metrics,
            samples,
            timing_seconds,
            cost_seconds,
            history: History::default(),
        })
    }
}

fn on_a_later_launch(outcome: Outcome) -> Outcome {
    let Outcome::Failed(failure) = outcome else { return outcome };
    let message = format!("the first launch was right, but in a later one {}", failure.message);
    Failure { message, ..failure }.hint("the kernel has a race, or keeps state from one launch to the next").failed()
}

struct GpuTimer<'a> {
    station: &'a Station,
    buffers: &'a Buffers<'a>,
    workload: &'a Workload<'a>,
    cold: bool,
    /// Whether outputs are poisoned before each sample. That would disturb a warm cache.
    poison: bool,
    gated: bool,
    started: Instant,
}

impl Timer for GpuTimer<'_> {
    fn sample(&mut self) -> Result<Sample> {
        let Station { context, instruments, .. } = self.station;
        self.buffers.reset(self.poison)?;
        if self.cold {
            instruments.flush_l2(context)?;
        }
        let sample =
            instruments.sample(context, self.gated, |open_gate| self.workload.queue(self.station, open_gate))?;
        let Some(sample) = sample else {
            self.gated = false;
            return self.sample();
        };
        let [before, during] = [sample.idle_clock, sample.clock.unwrap_or(0.0)].map(|clock| clock / 1e6);
        trace(format_args!("    {:.3} us at {during:.0} MHz, {before:.0} before", 1e6 * sample.seconds));
        Ok(sample)
    }

    fn pause(&mut self, seconds: f64) {
        std::thread::sleep(Duration::from_secs_f64(seconds));
    }

    fn elapsed(&self) -> f64 {
        self.started.elapsed().as_secs_f64()
    }
}
