//! A run with every parameter put in its place: all that the worker needs to know.
//!
//! The fingerprint is a digest of a `Spec` as JSON, and no release may change it. So a new field must be skipped when
//! it has its default, and no field may be renamed or moved.

use std::collections::BTreeMap;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::diag::Source;
use crate::base::expr::Expr;
use crate::base::types::Type;
use crate::model::{Compute, Params};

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
    /// The source file, and then the site's headers that it includes. Empty for a built-in baseline.
    pub files: Vec<Arc<Source>>,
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
    pub args: Vec<Arg>,
    /// One for each output and inout buffer.
    pub checks: Vec<Check>,
    pub work: Work,
    pub l2: L2,
}

impl Spec {
    pub fn arg(&self, name: &str) -> Option<&Arg> {
        self.args.iter().find(|arg| arg.name == name)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Program {
    Cuda {
        defines: BTreeMap<String, String>,
        options: Vec<String>,
        /// Python packages whose headers it includes.
        packages: Vec<String>,
        launches: Vec<Launch>,
    },
    /// The arguments are the output and the two factors, row-major, with shapes that fit.
    CublasGemm(Cublas),
    /// The arguments are the destination and the source, of one size.
    Copy,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Launch {
    pub function: String,
    pub grid: [u32; 3],
    pub block: [u32; 3],
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cluster: Option<[u32; 3]>,
    pub shared_memory: u32,
    /// Names of the run's arguments.
    pub args: Vec<String>,
    pub repeat: u32,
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

    /// How many numbers it holds.
    pub fn lanes(&self) -> u64 {
        self.buffer().map_or(1, |buffer| buffer.shape.iter().product()) * u64::from(self.ty.lanes)
    }

    pub fn bytes(&self) -> u64 {
        self.lanes() * self.ty.lane.bytes()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Data {
    /// Passed by value; every lane of a vector gets it.
    Scalar(f64),
    Buffer(Buffer),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Buffer {
    /// Counts of items, outermost first.
    pub shape: Vec<u64>,
    pub role: Role,
    /// Inputs and inouts have one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fill: Option<Fill>,
    pub memory: Memory,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tensor_map: Option<TensorMap>,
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
    /// Its only name is `i`, the lane's index.
    Expression(Expr),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Memory {
    #[default]
    Device,
    Pinned,
    Pageable,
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
    /// Every lane is `high + low`.
    Constant { high: f64, low: f64 },
    /// Its names are `i`, scalar arguments, and input or inout buffers, with at most one index. Buffers that meet
    /// element-wise have equally many lanes, and `matmul` and `transpose` have two-dimensional operands that fit.
    Expression(Expr),
    /// Writes a double for each lane in place of the output.
    Kernel(Launch),
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Work {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub flops: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bytes: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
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
