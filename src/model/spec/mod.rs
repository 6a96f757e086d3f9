//! A run with every parameter put in its place: all that the worker needs to know.
//!
//! These types may change freely. What is stored depends on the encoder in `fingerprint`, and not on their shape.

mod args;
mod program;

use std::borrow::Cow;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::diag::{self, Source};
use crate::base::expr::Expr;
use crate::model::{Compute, Gpu, Params};

pub use args::*;
pub use program::*;

/// One kernel configuration with one set of parameters.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Run {
    pub kernel: String,
    /// All of them, the defaults too.
    pub params: Params,
    /// Names the run, whatever its source says: `axpy-1f0c3a9b72de`. It is safe as a file name.
    pub id: String,
    pub fingerprint: String,
    /// If the run uses `sm_count`, this is for a nominal GPU: see [`Self::on`].
    pub spec: Spec,
    #[serde(skip)]
    pub sized_by_gpu: Option<Arc<dyn SizedByGpu>>,
    /// The site's text files that it uses. If it has a `source`, that is the first.
    pub files: Vec<Arc<Source>>,
    /// The site's other files that it uses.
    pub binary_files: Vec<Arc<BinaryFile>>,
    /// The configuration's folder, from the site's root. Host code works in a temporary copy of it.
    pub folder: String,
    /// Where the site is, so that Python can be kept from importing files there that the fingerprint does not cover.
    pub site_root: String,
    /// Folders of the site that `#include` searches after the including file's own, relative to its root.
    pub include_folders: Vec<String>,
    /// The least and the greatest compute capability on which it runs.
    pub compute: (Option<Compute>, Option<Compute>),
    pub timeout_seconds: f64,
    /// Its record must include its machine code. This is not part of the fingerprint.
    pub wants_listing: bool,
}

/// Computes the spec of a run that uses `sm_count`.
pub trait SizedByGpu: std::fmt::Debug + Send + Sync {
    fn spec(&self, sm_count: u32) -> diag::Result<Spec>;
}

impl Run {
    /// The run with its numbers computed for this GPU. Its id and fingerprint are the same on all.
    pub fn on(&self, gpu: &Gpu) -> diag::Result<Cow<'_, Self>> {
        match &self.sized_by_gpu {
            Some(sized) => Ok(Cow::Owned(Self { spec: sized.spec(gpu.sm_count)?, ..self.clone() })),
            None => Ok(Cow::Borrowed(self)),
        }
    }

    pub fn supports(&self, compute: Compute) -> bool {
        self.compute.0.is_none_or(|least| least <= compute) && self.compute.1.is_none_or(|most| compute <= most)
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct BinaryFile {
    /// From the site's root.
    pub path: String,
    pub bytes: Vec<u8>,
}

/// `axpy n=1024 type=float`
impl std::fmt::Display for Run {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.kernel)?;
        self.params.iter().try_for_each(|(name, value)| write!(f, " {name}={value}"))
    }
}

/// The timer queues a run's launches before it lets the GPU start. The driver's queue is finite, so it queues only this many.
pub const GATED_LAUNCHES: u64 = 512;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Spec {
    pub program: Program,
    /// Every scalar and buffer, the fields of structs too.
    pub args: Vec<Arg>,
    pub structs: Vec<Struct>,
    /// One for each output and inout buffer.
    pub checks: Vec<Check>,
    pub work: Work,
    pub l2: L2,
    pub counters: Vec<Counter>,
    /// Whether it is timed by the host's clock too.
    pub wall_time: bool,
    /// For how long it is launched back to back.
    pub sustain_seconds: Option<f64>,
    /// The names of the readings that its author says depend on the host.
    pub host_readings: Vec<String>,
}

impl Spec {
    /// A run of this program with nothing else asked of it.
    pub fn new(program: Program, args: Vec<Arg>) -> Self {
        Self {
            program,
            args,
            structs: Vec::new(),
            checks: Vec::new(),
            work: Work::default(),
            l2: L2::default(),
            counters: Vec::new(),
            wall_time: false,
            sustain_seconds: None,
            host_readings: Vec::new(),
        }
    }

    /// Whether running it starts any of the site's code on the CPU. nvcc counts, since its options can start programs.
    pub fn has_host_code(&self) -> bool {
        let in_program = match &self.program {
            Program::Cuda { compilation, .. } => compilation.compiler == Compiler::Nvcc,
            Program::Cpp { .. } | Program::Python(_) | Program::Command(_) => true,
            Program::CublasGemm(_) | Program::Copy => false,
        };
        let in_reference = |check: &Check| match &check.reference {
            Reference::Kernel { compiler, .. } => *compiler == Compiler::Nvcc,
            Reference::Python(_) => true,
            Reference::Constant { .. } | Reference::Expression(_) => false,
        };
        in_program || self.checks.iter().any(in_reference)
    }

    /// Whether the host has a part in the run's time. `includes_host` says that the host's calls are inside the time.
    pub fn time_depends_on_host(&self, includes_host: bool) -> bool {
        includes_host || self.uses_host_memory() || self.lists_as_host_reading("time")
    }

    /// Whether the CPU's speed affects the run's figures, so that nothing else may keep it busy.
    pub fn needs_quiet_host(&self) -> bool {
        let is_queued_by_host_code = self.program.is_host_function() || self.is_command();
        let is_paced_by_host = self.wall_time || self.sustain_seconds.is_some() || self.launch_count() > GATED_LAUNCHES;
        is_queued_by_host_code || is_paced_by_host || self.uses_host_memory() || !self.host_readings.is_empty()
    }

    /// The arguments that are buffers.
    pub fn buffers(&self) -> impl Iterator<Item = (&Arg, &Buffer)> {
        self.args.iter().filter_map(|arg| Some((arg, arg.buffer()?)))
    }

    /// The size of all its buffers together.
    pub fn buffer_bytes(&self) -> u64 {
        self.buffers().map(|(arg, _)| arg.bytes()).fold(0, u64::saturating_add)
    }

    pub fn uses_host_memory(&self) -> bool {
        self.buffers().any(|(_, buffer)| matches!(buffer.memory, Memory::Pinned | Memory::Pageable))
    }

    pub fn structure(&self, name: &str) -> Option<&Struct> {
        self.structs.iter().find(|structure| structure.name == name)
    }

    pub fn arg(&self, name: &str) -> Option<&Arg> {
        self.args.iter().find(|arg| arg.name == name)
    }
}

/// A hardware counter.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Counter {
    /// The reading's name.
    pub name: String,
    /// NVIDIA's name, such as `dram__bytes_read.sum`.
    pub metric: String,
    /// That of the number which CUPTI gives, such as `B`, `ns` or `%`; empty for a count or a ratio.
    pub unit: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Check {
    pub output: String,
    pub reference: Reference,
    pub atol: f64,
    pub rtol: f64,
    pub unrounded_inputs: bool,
    pub overflow_expected: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reference {
    /// Every element is `high + low`.
    Constant { high: f64, low: f64 },
    /// Its names are `i`, coordinates, scalars and inputs. `Shapes::fit` accepts it for its output.
    Expression(Expr),
    /// Writes a double for each element in place of the output. `source` is the path of one of the run's `files`.
    Kernel { source: String, compiler: Compiler, launch: Launch },
    /// Gets its floating-point inputs as doubles, and writes or returns doubles in place of the output.
    Python(HostFunction),
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Work {
    pub flops: Option<f64>,
    pub bytes: Option<f64>,
    pub pipe: Option<Pipe>,
    pub apparent: bool,
}

/// The arithmetic units that do a run's work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Pipe {
    Fp64,
    Fp32,
    Fp16,
    Bf16,
    TensorFp64,
    TensorTf32,
    TensorFp16,
    TensorBf16,
    TensorFp8,
    TensorInt8,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum L2 {
    #[default]
    Cold,
    Clean,
    Warm,
}

/// What follows `#include` in a line of CUDA, from its quote or bracket on.
pub fn included(line: &str) -> Option<&str> {
    Some(line.trim_start().strip_prefix('#')?.trim_start().strip_prefix("include")?.trim_start())
}
