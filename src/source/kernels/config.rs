//! A kernel configuration as it is typed, once its parameters are in place. Numbers are still expressions.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::base::yaml::{Pairs, Spanned, TextOr};
use crate::model::Param;
use crate::model::spec::{Cublas, L2, Memory, Pipe, Role};

pub type Text = Spanned<String>;

/// A glossgen kernel configuration: what to launch, on which inputs, and how to check it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Config {
    /// The .cu file, relative to this configuration.
    pub source: Option<Text>,
    /// A built-in baseline, in place of `source`.
    pub builtin: Option<Spanned<Builtin>>,
    /// Parameters and their defaults. `$name` puts one in its place.
    #[serde(default, rename = "params")]
    pub _params: Pairs<Param>,
    /// The kernel: an extern "C" name, a C++ name or a template instance.
    pub function: Option<Text>,
    /// Blocks in the grid: a number or [x, y, z].
    pub grid: Option<Spanned<Vec<Text>>>,
    /// Threads in a block: a number or [x, y, z].
    pub block: Option<Spanned<Vec<Text>>>,
    /// Blocks in a cluster: a number or [x, y, z].
    pub cluster: Option<Spanned<Vec<Text>>>,
    /// Bytes of dynamic shared memory.
    pub shared_memory: Option<Text>,
    /// Several launches, timed as one run, in place of `function`.
    #[serde(default)]
    pub launches: Vec<Launch>,
    /// The kernel's arguments, in its order.
    #[serde(default)]
    pub args: Vec<Arg>,
    /// A check for each output, by name; or `none` for a run without outputs.
    pub check: Option<Spanned<TextOr<Pairs<Check>, NoCheck>>>,
    /// The work done, from which the rates follow.
    #[serde(default)]
    pub work: Work,
    /// Macros.
    #[serde(default)]
    pub defines: Pairs<String>,
    /// NVRTC options, such as --use_fast_math.
    #[serde(default)]
    pub options: Vec<Text>,
    /// More header folders: a folder of the site, or { package: NAME } for an installed Python package.
    #[serde(default)]
    pub include: Vec<Spanned<TextOr<Package>>>,
    /// Whether the L2 cache is flushed before each sample.
    #[serde(default)]
    pub l2: L2,
    /// The compute capabilities on which it runs, such as ">= 8.0".
    pub compute: Option<Text>,
    /// The most that the run may take, such as `30 s`.
    pub timeout: Option<Text>,
    /// How `builtin: cublas_gemm` multiplies.
    pub cublas: Option<Cublas>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Builtin {
    CublasGemm,
    Copy,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum NoCheck {
    None,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Package {
    /// A Python package that ships headers, such as cuda-cccl.
    pub package: String,
}

#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Launch {
    pub function: Text,
    pub grid: Spanned<Vec<Text>>,
    pub block: Spanned<Vec<Text>>,
    pub cluster: Option<Spanned<Vec<Text>>>,
    pub shared_memory: Option<Text>,
    /// Names of the run's arguments. Default: all of them.
    pub args: Option<Vec<Text>>,
    /// How often to launch it.
    pub repeat: Option<Text>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Arg {
    pub name: Text,
    /// A CUDA type, such as float, half2 or int; or double_double.
    #[serde(rename = "type")]
    pub ty: Text,
    /// Makes it a scalar.
    pub value: Option<Text>,
    /// Makes it a buffer: a count of items, or [rows, columns].
    pub shape: Option<Spanned<Vec<Text>>>,
    pub role: Option<Role>,
    /// { uniform: [a, b] }, { integers: [a, b] }, or an expression of the index i.
    pub fill: Option<Spanned<TextOr<Fill>>>,
    /// Where the buffer of a `copy` lies.
    pub memory: Option<Spanned<Memory>>,
    /// Passes the buffer as a tensor map, for TMA.
    pub tensor_map: Option<TensorMap>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Fill {
    Uniform([Text; 2]),
    Integers([Text; 2]),
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TensorMap {
    /// The tile that one copy moves, outermost first.
    #[serde(rename = "box")]
    pub tile: Spanned<Vec<Text>>,
    /// 0, 32, 64 or 128 bytes.
    pub swizzle: Option<Text>,
}

/// A lane passes when |out - ref| <= atol + rtol * |ref|.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Check {
    /// An expression of the inputs, or a kernel that writes doubles.
    pub reference: Spanned<TextOr<Launch>>,
    pub atol: Option<Text>,
    pub rtol: Option<Text>,
    /// Whether the reference reads the inputs as stored, or as they were before rounding.
    pub inputs: Option<Inputs>,
    /// Counts infinities and NaNs instead of failing on them.
    pub overflow: Option<Overflow>,
}

#[derive(PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Inputs {
    Stored,
    Unrounded,
}

#[derive(PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Overflow {
    Fails,
    Expected,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Work {
    /// Floating-point operations.
    pub flops: Option<Text>,
    /// Bytes read plus bytes written.
    pub bytes: Option<Text>,
    pub pipe: Option<Pipe>,
    /// The work is not all done, so its rate may pass the GPU's limit.
    #[serde(default)]
    pub apparent: bool,
}
