//! One run, from its buffers to its record: it loads the code, and takes it through the passes that it asks for.

use std::sync::Arc;
use std::time::Instant;

use chrono::{SubsecRound, Utc};

use super::code;
use super::code::command::{self, Prepared};
use super::compile::build::Code;
use super::device::buffers::{Buffers, Inputs, OtherInputs};
use super::device::open_gpu::{self, OpenGpu};
use super::device::products;
use super::error::Result;
use super::key::Key;
use super::passes::check::{Checked, Expected};
use super::passes::counters::{self, Counters};
use super::passes::host_guards::HostGuards;
use super::passes::passed::PassedOutputs;
use super::passes::{Loaded, rates, sampler, sustain, timing};
use super::protocol::{trace, under_timeout};
use super::reference::aggregate::Aggregate;
use super::reference::builder::{Aggregates, NodeBuilder};
use super::reference::node::Node;
use crate::model::outcome::Failure;
use crate::model::spec::{Arg, Program, Reference, Run};
use crate::model::{Record, Toolchain};

/// What the runs of a batch keep for each other.
#[derive(Default)]
pub struct Shared {
    pub inputs: Inputs,
    pub passed: PassedOutputs,
    pub counters: Counters,
    prepared: Prepared,
}

/// A run with what can be prepared for it ahead of time.
pub struct Experiment<'a> {
    pub run: &'a Run,
    pub code: Code,
    /// For each check, its reference on the host, if it has one there.
    references: Vec<Option<Node>>,
    /// For a host function, the inputs of its first call.
    pub other_inputs: Vec<(&'a Arg, Arg)>,
}

impl<'a> Experiment<'a> {
    pub fn new(run: &'a Run, code: Code, aggregates: &mut Aggregates) -> Self {
        let spec = &run.spec;
        let references = spec.checks.iter().map(|check| match &check.reference {
            Reference::Constant { high, .. } => Some(Node::Number(*high)),
            Reference::Expression(expr) => {
                let shape = spec.arg(&check.output).map(Arg::dimensions).unwrap_or_default();
                Some(NodeBuilder { args: &spec.args, unrounded: check.unrounded_inputs, aggregates }.node(expr, &shape))
            }
            Reference::Kernel { .. } | Reference::Python(_) => None,
        });
        let other_inputs = if spec.program.is_host_function() { OtherInputs::plan(spec) } else { Vec::new() };
        Self { run, code, references: references.collect(), other_inputs }
    }

    pub fn aggregates(&self) -> Vec<Arc<Aggregate>> {
        self.references.iter().flatten().flat_map(Node::aggregates).collect()
    }

    /// The keys of the inputs and the passed outputs that it can share with other runs.
    pub fn shared_keys(&self) -> Vec<Key> {
        let spec = &self.run.spec;
        let args = spec.args.iter().chain(self.other_inputs.iter().map(|(_, other)| other));
        let mut keys: Vec<Key> = args.filter_map(Inputs::key).collect();
        for (check, reference) in spec.checks.iter().zip(&self.references) {
            if let (Some(output), Some(reference)) = (spec.arg(&check.output), reference) {
                keys.extend(PassedOutputs::key(output, check, reference));
            }
        }
        keys
    }

    /// If the run's counters are read later in a group, the record lacks them. `renew_timeout` restarts the timeout.
    pub fn measure(&self, gpu: &OpenGpu, shared: &mut Shared, renew_timeout: &dyn Fn()) -> Result<Record> {
        let mut record = self.empty_record(gpu);
        self.code.check(self.run)?;
        if self.run.wants_listing {
            record.listing = self.code.listing()?;
        }
        self.make_room(gpu, shared)?;
        for aggregate in self.aggregates() {
            record.cost_seconds += match aggregate.large_product() {
                Some(product) => aggregate.compute_with(|| products::tiles(gpu, product))?,
                None => aggregate.compute(None)?,
            };
        }
        trace(format_args!("  prepared"));
        let started = Instant::now();
        match &self.run.spec.program {
            Program::Command(command) => {
                command::measure(gpu, self.run, command, &mut shared.prepared, renew_timeout, &mut record)?
            }
            _ => self.measure_on_buffers(gpu, shared, &mut record)?,
        }
        rates::add_to(&mut record, &self.run.spec, gpu)?;
        record.cost_seconds += started.elapsed().as_secs_f64();
        for seconds in [&mut record.timing_seconds, &mut record.cost_seconds] {
            *seconds = (*seconds * 1e4).round() / 1e4;
        }
        // NVML is slow to start, so it is asked last.
        record.toolchain.driver = open_gpu::driver_version();
        Ok(record)
    }

    fn measure_on_buffers(&self, gpu: &OpenGpu, shared: &mut Shared, record: &mut Record) -> Result<()> {
        let spec = &self.run.spec;
        let buffers = &Buffers::new(gpu, spec, &mut shared.inputs)?;
        let expected_values = self.expected_values(gpu, buffers)?;
        let workload = code::load(gpu, self.run, &self.code, buffers)?;
        let loaded = Loaded { gpu, spec, buffers, workload: &*workload };
        trace(format_args!("  loaded"));

        let mut guards = None;
        if spec.program.is_host_function() {
            let other_inputs = OtherInputs::new(buffers, &self.other_inputs, &mut shared.inputs)?;
            guards = Some(HostGuards::warm_up(loaded, other_inputs)?);
        }
        let mut checked = Checked::first_launch(loaded, &expected_values, &mut shared.passed, record);
        if let Some(guards) = &guards {
            checked = checked.map_err(|outcome| guards.explain(outcome));
        }
        let checked = checked?;
        trace(format_args!("  checked"));
        let started = Instant::now();
        let can_be_gated = guards.as_ref().map_or(Ok(true), |guards| guards.before_samples(&checked))?;
        let guard_time = started.elapsed();
        timing::time(loaded, can_be_gated, record)?;
        record.timing_seconds += guard_time.as_secs_f64();
        checked.after_samples(record)?;
        if spec.wall_time {
            timing::wall_time(loaded, record)?;
        }
        if !spec.counters.is_empty() && !counters::can_be_grouped(spec) {
            counters::add_to(record, spec, &shared.counters.read(&[loaded])?[0])?;
            under_timeout(|| loaded.finish())?;
            checked.again()?;
        }
        if let Some(seconds) = spec.sustain_seconds {
            sustain::measure(loaded, seconds, record)?;
            checked.again()?;
        }
        if let Some(guards) = &guards {
            guards.after_samples(&checked)?;
        }
        buffers.check_guards(loaded.noun())?;
        workload.describe(record)
    }

    /// Frees what is kept for later runs if memory is short, and fails early if it still is.
    fn make_room(&self, gpu: &OpenGpu, shared: &mut Shared) -> Result<()> {
        let others: u64 = self.other_inputs.iter().map(|(arg, _)| arg.bytes()).sum();
        let needed = self.run.spec.buffer_bytes().saturating_add(others);
        // Inouts are held twice, and a reference kernel may need eight times the room of FP8 buffers.
        if needed.saturating_mul(9) > gpu.context.free_bytes()? {
            shared.inputs.retain(|_| false);
            shared.passed.retain(|_| false);
        }
        let free = gpu.context.free_bytes()?;
        if needed > free {
            let [needed, free] = [needed, free].map(|bytes| bytes as f64 / f64::from(1 << 30));
            let message =
                format!("there is not enough memory: it needs {needed:.1} GiB, and the GPU has {free:.1} GiB free");
            return Err(Failure::new(message)
                .hint("make the run smaller, or use a larger GPU")
                .key(&["args"])
                .unchecked());
        }
        Ok(())
    }

    fn expected_values(&self, gpu: &OpenGpu, buffers: &Buffers) -> Result<Vec<Expected<'_>>> {
        let mut expected_values = Vec::new();
        for (position, check) in self.run.spec.checks.iter().enumerate() {
            expected_values.push(match &self.references[position] {
                Some(node) => Expected::Host(node),
                None => {
                    let build = self.code.references[position].as_deref();
                    Expected::Device(code::reference::run(gpu, self.run, check, build, buffers)?)
                }
            });
        }
        Ok(expected_values)
    }

    fn empty_record(&self, gpu: &OpenGpu) -> Record {
        let properties = &gpu.context.properties;
        Record {
            kernel: self.run.kernel.clone(),
            params: self.run.params.clone(),
            fingerprint: self.run.fingerprint.clone(),
            date: Utc::now().trunc_subsecs(0),
            gpu: properties.gpu.clone(),
            machine: Some(format!("{:.12}", blake3::hash(properties.uuid.as_bytes()).to_hex())),
            toolchain: Toolchain {
                glossgen: env!("CARGO_PKG_VERSION").to_owned(),
                driver: String::new(),
                tools: Default::default(),
            },
            method: sampler::method(),
            includes_host: false,
            clocks: Default::default(),
            limits: Default::default(),
            readings: Default::default(),
            samples: Default::default(),
            timing_seconds: 0.0,
            cost_seconds: 0.0,
            listing: None,
            history: Default::default(),
        }
    }
}
