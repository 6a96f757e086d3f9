//! A run's resolved configuration, ready to print.

use serde::Serialize;

use crate::base::units::{Dimension, Quantity, Style};
use crate::model::spec::{self, Cublas, Data, Fill, L2, Memory, Pipe, Program, Reference, Role, Spec};

#[derive(Default, Serialize)]
pub struct Setup<'a> {
    /// `cublas_gemm` or `copy`.
    builtin: Option<&'static str>,
    cublas: Option<Cublas>,
    launches: Vec<Launch<'a>>,
    /// Macros and options, as a compiler's command line has them.
    options: Vec<String>,
    packages: &'a [String],
    args: Vec<Arg<'a>>,
    checks: Vec<Check<'a>>,
    /// The declared operations and bytes.
    work: Vec<String>,
    pipe: Option<Pipe>,
    apparent: bool,
    l2: L2,
}

#[derive(Serialize)]
struct Launch<'a> {
    function: &'a str,
    grid: String,
    block: String,
    cluster: Option<String>,
    shared_memory: Option<String>,
    args: &'a [String],
    repeat: u32,
}

#[derive(Serialize)]
struct Arg<'a> {
    name: &'a str,
    #[serde(rename = "type")]
    ty: String,
    /// These four are none for a scalar.
    shape: Option<String>,
    role: Option<Role>,
    memory: Option<Memory>,
    tensor_map: Option<String>,
    /// A scalar's value, or what a buffer is filled with.
    contents: Option<String>,
}

#[derive(Serialize)]
struct Check<'a> {
    output: &'a str,
    /// An expression or a constant; or else the `kernel` that computes it.
    reference: Option<String>,
    kernel: Option<&'a str>,
    atol: String,
    rtol: String,
    unrounded_inputs: bool,
    overflow_expected: bool,
}

fn print(value: f64, dimension: Dimension) -> String {
    Quantity::new(value, dimension).print(Style::EXACT)
}

fn sizes<T: ToString>(sizes: &[T]) -> String {
    sizes.iter().map(T::to_string).collect::<Vec<_>>().join("\u{a0}×\u{a0}")
}

/// Without the ones at its end.
fn extent(all: &[u32; 3]) -> String {
    sizes(&all[..=all.iter().rposition(|size| *size != 1).unwrap_or(0)])
}

/// With all its digits.
fn number(value: f64) -> String {
    if value == 0.0 || (1e-4..1e15).contains(&value.abs()) { value.to_string() } else { format!("{value:e}") }
}

impl<'a> Setup<'a> {
    pub fn of(spec: &'a Spec) -> Self {
        let work = [(spec.work.flops, Dimension::OPERATIONS), (spec.work.bytes, Dimension::BYTES)];
        let common = Self {
            args: spec.args.iter().map(arg).collect(),
            checks: spec.checks.iter().map(check).collect(),
            work: work.into_iter().filter_map(|(amount, dimension)| Some(print(amount?, dimension))).collect(),
            pipe: spec.work.pipe,
            apparent: spec.work.apparent,
            l2: spec.l2,
            ..Self::default()
        };
        match &spec.program {
            Program::Cuda { compilation: spec::Compilation { defines, options, packages, .. }, launches } => Self {
                launches: launches.iter().map(launch).collect(),
                options: defines
                    .iter()
                    .map(|(name, value)| format!("-D{name}={value}"))
                    .chain(options.clone())
                    .collect(),
                packages,
                ..common
            },
            Program::CublasGemm(cublas) => Self { builtin: Some("cublas_gemm"), cublas: Some(*cublas), ..common },
            Program::Cpp { .. } | Program::Python(_) | Program::Command(_) => common,
            Program::Copy => Self { builtin: Some("copy"), ..common },
        }
    }
}

fn launch(launch: &spec::Launch) -> Launch<'_> {
    Launch {
        function: &launch.function,
        grid: extent(&launch.grid),
        block: extent(&launch.block),
        cluster: launch.cluster.as_ref().map(extent),
        shared_memory: (launch.shared_memory > 0).then(|| print(launch.shared_memory.into(), Dimension::BYTES)),
        args: &launch.args,
        repeat: launch.repeat,
    }
}

fn arg(arg: &spec::Arg) -> Arg<'_> {
    let (buffer, map) = (arg.buffer(), arg.buffer().and_then(|buffer| buffer.tensor_map.as_ref()));
    let fill = |fill: &Fill| match fill {
        Fill::Uniform(low, high) => format!("uniform in [{}, {})", number(*low), number(*high)),
        Fill::Integers(low, high) => format!("integers in [{low}, {high}]"),
        Fill::Normal(mean, deviation) => format!("normal, mean {}, deviation {}", number(*mean), number(*deviation)),
        Fill::Permutation(_) => "a random permutation, in one cycle".to_owned(),
        Fill::Expression(expression) => expression.to_string(),
    };
    Arg {
        name: &arg.name,
        ty: arg.ty.to_string(),
        shape: buffer.map(|buffer| sizes(&buffer.shape)),
        role: buffer.map(|buffer| buffer.role),
        memory: buffer.map(|buffer| buffer.memory),
        tensor_map: map.map(|map| format!("box {}, swizzle {}", sizes(&map.tile), map.swizzle)),
        contents: match &arg.data {
            Data::Scalar(value) => Some(number(*value)),
            Data::Buffer(buffer) => buffer.fill.as_ref().map(fill),
        },
    }
}

fn check(check: &spec::Check) -> Check<'_> {
    let (reference, kernel) = match &check.reference {
        Reference::Constant { high, low } if *low == 0.0 => (Some(number(*high)), None),
        Reference::Constant { high, low } => (Some(format!("{} + {}", number(*high), number(*low))), None),
        Reference::Expression(expression) => (Some(expression.to_string()), None),
        Reference::Kernel { launch, .. } => (None, Some(launch.function.as_str())),
        Reference::Python(function) => (None, Some(function.name.as_str())),
    };
    Check {
        output: &check.output,
        reference,
        kernel,
        atol: print(check.atol, Dimension::NONE),
        rtol: print(check.rtol, Dimension::NONE),
        unrounded_inputs: check.unrounded_inputs,
        overflow_expected: check.overflow_expected,
    }
}
