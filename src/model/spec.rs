//! A run with every parameter put in its place: all that the worker needs to know.
//!
//! These types may change freely. What is stored rests on the encoder in `fingerprint`, and not on their shape.

use std::collections::BTreeMap;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::diag::Source;
use crate::base::expr::Expr;
use crate::base::types::Type;
use crate::model::{Compute, Params, shapes};

/// One kernel configuration with one set of parameters.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Run {
    pub kernel: String,
    /// All of them, the defaults too.
    pub params: Params,
    /// Names the run, whatever its source says: `axpy-1f0c3a9b72de`. It is safe as a file name.
    pub id: String,
    pub fingerprint: String,
    pub spec: Spec,
    /// The site's text files that it uses. If it has a `source`, that is the first.
    pub files: Vec<Arc<Source>>,
    /// The site's other files that it uses.
    pub binary_files: Vec<Arc<BinaryFile>>,
    /// The configuration's folder, from the site's root. Host code works in a temporary copy of it.
    pub folder: String,
    /// Folders of the site that `#include` searches after the including file's own, relative to its root.
    pub include_folders: Vec<String>,
    /// The least and the greatest compute capability on which it runs.
    pub compute: (Option<Compute>, Option<Compute>),
    pub timeout_seconds: f64,
}

impl Run {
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

    pub fn structure(&self, name: &str) -> Option<&Struct> {
        self.structs.iter().find(|structure| structure.name == name)
    }

    pub fn arg(&self, name: &str) -> Option<&Arg> {
        self.args.iter().find(|arg| arg.name == name)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Program {
    /// Kernels, which glossgen launches.
    Cuda {
        compilation: Compilation,
        launches: Vec<Launch>,
    },
    /// A C++ function that takes a stream and then its arguments. nvcc compiles it.
    Cpp {
        compilation: Compilation,
        function: HostFunction,
    },
    Python(HostFunction),
    /// A whole program, with buffers, checks and a timer of its own.
    Command(Command),
    /// The arguments are the output and the two factors, row-major, with shapes that fit.
    CublasGemm(Cublas),
    /// The arguments are the destination and the source, of one size.
    Copy,
}

/// How a run's CUDA source is compiled.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Compilation {
    pub compiler: Compiler,
    pub defines: BTreeMap<String, String>,
    pub options: Vec<String>,
    /// Python packages whose headers it includes.
    pub packages: Vec<String>,
    /// The libraries that a C++ function needs, such as `cublas`.
    pub link: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Compiler {
    #[default]
    Nvrtc,
    Nvcc,
}

/// A function that runs on the CPU and queues work for the GPU.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct HostFunction {
    /// The path of its file, which is one of the run's `files`.
    pub source: String,
    pub name: String,
    /// A function with the same parameters that is called once before it, untimed.
    pub setup: Option<String>,
    /// Names of the run's arguments and structs.
    pub args: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Command {
    /// A command that runs once before it, or no words.
    pub prepare: Vec<String>,
    /// The program and its arguments.
    pub words: Vec<String>,
    /// A regular expression that its output must match.
    pub expect: String,
    pub readings: Vec<PrintedReading>,
}

/// A number in a command's output.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PrintedReading {
    pub name: String,
    /// A regular expression with one group, which holds the number.
    pub pattern: String,
    /// As typed; empty for a plain number.
    pub unit: String,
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

/// An argument that is passed by value, laid out as C lays out its fields.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Struct {
    pub name: String,
    /// Names of the run's arguments and other structs. A buffer is a pointer there.
    pub fields: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Launch {
    pub function: String,
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub cluster: Option<[u32; 3]>,
    pub shared_memory: u32,
    /// Names of the run's arguments and structs.
    pub args: Vec<String>,
    pub repeat: u32,
    /// All its blocks are resident at once, so that they can wait for each other.
    pub cooperative: bool,
}

/// How cuBLAS multiplies.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Cublas {
    pub compute: CublasCompute,
    /// The second factor is stored as `[columns, depth]`.
    #[serde(default)]
    pub transpose_b: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum CublasCompute {
    Fp16,
    Fp32,
    Tf32,
    Fp64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Arg {
    pub name: String,
    #[serde(rename = "type")]
    pub ty: Type,
    pub data: Data,
}

impl Arg {
    pub fn buffer(&self) -> Option<&Buffer> {
        if let Data::Buffer(buffer) = &self.data { Some(buffer) } else { None }
    }

    pub fn is_constant(&self) -> bool {
        self.buffer().is_some_and(|buffer| buffer.memory == Memory::Constant)
    }

    /// How many numbers it holds.
    pub fn lanes(&self) -> u64 {
        self.buffer().map_or(1, |buffer| buffer.shape.iter().product()) * u64::from(self.ty.lanes)
    }

    /// Its shape, counted in numbers.
    pub fn dimensions(&self) -> Vec<u64> {
        shapes::in_numbers(self.buffer().map_or(&[1], |buffer| &buffer.shape), self.ty)
    }

    pub fn bytes(&self) -> u64 {
        self.lanes() * self.ty.lane.bytes()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Data {
    /// Passed by value; every element of a vector gets it.
    Scalar(f64),
    Buffer(Buffer),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Buffer {
    /// Counts of items, outermost first.
    pub shape: Vec<u64>,
    pub role: Role,
    /// Inputs and inouts have one.
    pub fill: Option<Fill>,
    pub memory: Memory,
    pub tensor_map: Option<TensorMap>,
    /// That of a reading, as typed; otherwise empty.
    pub unit: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    #[default]
    Input,
    Output,
    /// Restored before every sample.
    Inout,
    /// Zeroed before every sample, and never checked.
    Scratch,
    /// One number that the code itself measures. It is zeroed before every sample, and needs no check.
    Reading,
}

impl Role {
    pub fn is_filled(self) -> bool {
        matches!(self, Self::Input | Self::Inout)
    }

    pub fn is_checked(self) -> bool {
        matches!(self, Self::Output | Self::Inout)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fill {
    /// From the first number up to, but without, the second.
    Uniform(f64, f64),
    /// Both ends included.
    Integers(i64, i64),
    /// The mean and the standard deviation.
    Normal(f64, f64),
    /// The indexes below this count, each leading to the next in one random cycle.
    Permutation(u64),
    /// Its only name is `i`, the element's index.
    Expression(Expr),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Memory {
    #[default]
    Device,
    Pinned,
    Pageable,
    /// The `__constant__` variable that has the argument's name. It is no parameter of the kernel.
    Constant,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TensorMap {
    /// As many counts as the buffer's shape has, outermost first.
    #[serde(rename = "box")]
    pub tile: Vec<u32>,
    /// 0, 32, 64 or 128 bytes.
    pub swizzle: u32,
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
    Warm,
}

/// What follows `#include` in a line of CUDA, from its quote or bracket on.
pub fn included(line: &str) -> Option<&str> {
    Some(line.trim_start().strip_prefix('#')?.trim_start().strip_prefix("include")?.trim_start())
}
