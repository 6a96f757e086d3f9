//! What a run puts on the GPU: its kernels' launches, or a baseline.

use std::rc::Rc;

use crate::base::types::Lane;
use crate::cuda::{self, Blas, Cause, Geometry, Kernel, Matrix, Module, Resources};
use crate::model::outcome::{Failure, Outcome};
use crate::model::spec::{Arg, Check, Cublas, Data, Launch, Program, Role, Spec};
use crate::worker::compile::build::{Binary, Code};
use crate::worker::device::buffers::{Buffers, Guarded, Slot};
use crate::worker::device::station::Station;
use crate::worker::fault::Result;
use crate::worker::reference::lanes;
use crate::worker::reference::node::Shape;

/// The driver's queue is finite, so the gate opens once this many launches wait behind it.
pub const GATED_LAUNCHES: u64 = 512;

pub fn load(module: &Rc<Module>, binary: &Binary, name: &str) -> Result<Kernel> {
    let function = &binary.functions[name];
    Ok(module.kernel(&function.symbol, function.parameters.iter().map(|parameter| parameter.bytes).collect())?)
}

/// Says what to look at when the driver refuses something, which it does without a reason.
fn refusal(error: cuda::Error, what: String, hint: &str, key: &str) -> Outcome {
    match error.cause {
        Cause::Refused => Failure::new(format!("{what}: {error}")).hint(hint).key(&[key]).failed(),
        _ => error.into(),
    }
}

/// A kernel with its arguments.
pub struct Call<'a> {
    launch: &'a Launch,
    kernel: Kernel,
    geometry: Geometry,
    args: Vec<Vec<u8>>,
}

impl<'a> Call<'a> {
    /// `pass` gives the bytes that stand for a buffer.
    fn new(
        (module, binary): (&Rc<Module>, &Binary),
        spec: &'a Spec,
        launch: &'a Launch,
        mut pass: impl FnMut(&'a Arg) -> Result<Vec<u8>>,
    ) -> Result<Self> {
        let &Launch { ref function, grid, block, cluster, shared_memory, cooperative, .. } = launch;
        let (kernel, geometry) =
            (load(module, binary, function)?, Geometry { grid, block, cluster, shared_memory, cooperative });
        let (threads, most) = (block.map(f64::from).iter().product::<f64>(), kernel.most_threads()?);
        if threads > most.into() {
            let message = format!("a block of `{function}` can have at most {most} threads, not {threads}");
            let hint = "the limit comes from the GPU, the kernel's registers or its `__launch_bounds__`";
            return Err(Failure::new(message).hint(hint).key(&["block"]).failed());
        }
        kernel.allow(&geometry).map_err(|error| {
            let what = format!("`{function}` cannot have {shared_memory} bytes of dynamic shared memory");
            refusal(error, what, "ask for less, or say with `compute` which GPUs have that much", "shared_memory")
        })?;
        let bytes = |arg: &'a Arg| {
            let Data::Scalar(value) = arg.data else { return pass(arg) };
            let mut bytes = vec![0; arg.bytes() as usize];
            lanes::encode(arg.ty.lane, &vec![value; arg.ty.lanes.into()], &mut bytes);
            Ok(bytes)
        };
        let args = launch.args.iter().filter_map(|name| spec.arg(name)).map(bytes).collect::<Result<_>>()?;
        Ok(Self { launch, kernel, geometry, args })
    }

    fn queue(&self, station: &Station) -> Result<()> {
        self.kernel.launch(&station.context, &self.geometry, &self.args).map_err(|error| {
            let hint =
                "a grid's y and z are at most 65,535, a block's z at most 64, and a cluster must divide the grid";
            refusal(error, format!("`{}` cannot be launched", self.launch.function), hint, "grid")
        })
    }
}

pub enum Workload<'a> {
    Kernels(Vec<Call<'a>>),
    Gemm(&'a Blas, Cublas, [Matrix; 3]),
    Copy(&'a Slot<'a>, &'a Slot<'a>),
}

impl<'a> Workload<'a> {
    pub fn new(station: &'a Station, spec: &'a Spec, code: &Code, buffers: &'a Buffers) -> Result<Self> {
        match (&spec.program, &code.timed, buffers.slots()) {
            (Program::Cuda { launches, .. }, Some(build), _) => {
                let binary = build.binary()?;
                let module = Module::load(&station.context, &binary.image)?;
                let call = |launch| Call::new((&module, binary), spec, launch, |arg| pass(station, buffers, arg));
                launches.iter().map(call).collect::<Result<_>>().map(Self::Kernels)
            }
            (Program::CublasGemm(how), _, [c, a, b]) => {
                let matrix = |slot: &Slot| {
                    let Shape { rows, columns, .. } = Shape::of(slot.arg);
                    Matrix { address: slot.buffer().address(), lane: slot.arg.ty.lane, rows, columns }
                };
                Ok(Self::Gemm(station.blas()?, *how, [c, a, b].map(matrix)))
            }
            (Program::Copy, _, [to, from]) => Ok(Self::Copy(to, from)),
            _ => Err(Failure::new("there is nothing to launch with these arguments").key(&["args"]).failed()),
        }
    }

    /// Queues it once, and calls `open_gate` if it is too long to wait behind the gate.
    pub fn queue(&self, station: &Station, open_gate: &dyn Fn()) -> Result<()> {
        match self {
            Self::Kernels(calls) => {
                let launches = calls.iter().flat_map(|call| std::iter::repeat_n(call, call.launch.repeat as usize));
                (0..).zip(launches).try_for_each(|(number, call)| {
                    if number == GATED_LAUNCHES {
                        open_gate();
                    }
                    call.queue(station)
                })
            }
            Self::Gemm(blas, how, matrices) => blas.gemm(*how, *matrices).map_err(|error| {
                let hint = "both factors need the same type; the output has that type too, or is float";
                refusal(error, "the baseline cannot run".to_owned(), hint, "cublas")
            }),
            Self::Copy(to, from) => Ok(station.context.transfer(to.place(), from.place(), to.arg.bytes())?),
        }
    }

    /// Of several launches, the most that any takes, and the lowest occupancy.
    pub fn resources(&self, station: &Station) -> Result<Option<Resources>> {
        let Self::Kernels(calls) = self else { return Ok(None) };
        let all = calls.iter().map(|call| call.kernel.resources(&station.context, &call.geometry));
        Ok(all.collect::<std::result::Result<Vec<_>, _>>()?.into_iter().reduce(|a, b| Resources {
            registers: a.registers.max(b.registers),
            shared_memory: a.shared_memory.max(b.shared_memory),
            local_memory: a.local_memory.max(b.local_memory),
            occupancy: a.occupancy.min(b.occupancy),
        }))
    }
}

fn address(buffers: &Buffers, arg: &Arg) -> u64 {
    buffers.slot(&arg.name).expect("every buffer has a slot").buffer().address()
}

/// A buffer as its kernel takes it: a pointer, or a tensor map.
fn pass(station: &Station, buffers: &Buffers, arg: &Arg) -> Result<Vec<u8>> {
    let address = address(buffers, arg);
    let Some((buffer, map)) = arg.buffer().and_then(|buffer| Some((buffer, buffer.tensor_map.as_ref()?))) else {
        return Ok(address.to_ne_bytes().to_vec());
    };
    cuda::tensor_map(&station.context, address, arg.ty, &buffer.shape, map).map_err(|error| {
        let hint = "a box's sides are at most 256, a row of it is a multiple of 16 bytes and at most `swizzle`, and a \
                    row of the buffer is a multiple of 16 bytes";
        refusal(error, format!("no tensor map can be made for `{}`", arg.name), hint, "args")
    })
}

/// Runs a check's reference kernel, and gives the doubles that it wrote in place of the output.
pub fn run_reference(
    station: &Station,
    (spec, check, launch): (&Spec, &Check, &Launch),
    binary: &Binary,
    buffers: &Buffers,
) -> Result<Guarded> {
    let mut doubles = Vec::new();
    let module = Module::load(&station.context, &binary.image)?;
    let call = Call::new((&module, binary), spec, launch, |arg| {
        let role = arg.buffer().map_or(Role::Input, |buffer| buffer.role);
        let unrounded = check.unrounded_inputs && role.is_filled() && arg.ty.lane.integer_range().is_none();
        if !unrounded && !role.is_checked() {
            return Ok(address(buffers, arg).to_ne_bytes().to_vec());
        }
        let buffer = Guarded::filled(station, arg, (!unrounded).then_some(arg.ty.lane), Lane::F64)?;
        let pointer = buffer.address().to_ne_bytes().to_vec();
        doubles.push((&arg.name, buffer));
        Ok(pointer)
    })?;
    buffers.reset(false)?;
    (0..launch.repeat).try_for_each(|_| call.queue(station))?;
    station.context.wait()?;
    let writer = "the reference kernel";
    buffers.check_guards(writer)?;
    doubles.iter().try_for_each(|(name, buffer)| buffer.check_zones(station, name, writer))?;
    doubles.into_iter().find(|(name, _)| **name == check.output).map(|(_, buffer)| buffer).ok_or_else(|| {
        Failure::new(format!("{writer} is not given `{}`", check.output)).key(&["check", &check.output]).failed()
    })
}
