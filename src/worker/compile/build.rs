//! Turns runs into binaries and opcode counts: each distinct program once.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, LazyLock, OnceLock};

use super::binary::Binary;
use super::program::{Program, Target};
use super::signature::{self, Callee};
use super::{listing, nvcc, nvrtc, options};
use crate::base::cache::{Entry, stamp};
use crate::base::diag::Source;
use crate::cuda::disassembler::{self, Opcodes};
use crate::cuda::{elf, toolkit};
use crate::model::Compute;
use crate::model::listing::Listing;
use crate::model::outcome::{Failure, Outcome};
use crate::model::spec::{self, Compilation, Compiler, Reference, Run, Spec};
use crate::worker::error::Result;
use crate::worker::protocol::trace;

/// What a run is compiled for where there is no GPU, unless it asks for another.
pub const USUAL: Compute = Compute { major: 9, minor: 0 };

/// A program, which the first thread that needs it compiles.
pub struct Build {
    program: Program,
    binary: OnceLock<Result<Binary>>,
    opcodes: OnceLock<Option<Opcodes>>,
}

impl Build {
    fn new(program: Program) -> Arc<Self> {
        Arc::new(Self { program, binary: OnceLock::new(), opcodes: OnceLock::new() })
    }

    /// A build of kernels that are part of glossgen. Like the CPU, they never fuse a product with an addition unasked.
    pub fn of_own_kernels(source: Arc<Source>, kernels: &[&str], compute: Compute) -> Arc<Self> {
        Self::new(Program {
            files: vec![source],
            include_folders: Vec::new(),
            compilation: Compilation { options: vec!["--fmad=false".to_owned()], ..Compilation::default() },
            target: Target::Kernels,
            functions: kernels.iter().map(|&name| name.to_owned()).collect(),
            constants: Vec::new(),
            compute,
        })
    }

    /// Whether compiling it counts as running the site's host code.
    pub fn needs_nvcc(&self) -> bool {
        self.program.needs_nvcc()
    }

    pub fn binary(&self) -> Result<&Binary> {
        self.binary.get_or_init(|| compile(&self.program)).as_ref().map_err(Clone::clone)
    }

    pub fn compile(&self) {
        let _ = self.binary();
    }

    /// Waits for [`Self::count_opcodes`].
    pub fn opcodes(&self) -> Option<&Opcodes> {
        self.opcodes.wait().as_ref()
    }

    /// The machine code of its kernels. `None` for a shared library, and if it does not compile.
    fn machine_code(&self) -> Option<Vec<u8>> {
        let binary = self.binary().ok().filter(|_| self.program.target == Target::Kernels)?;
        let mut code = Vec::new();
        for function in binary.functions.values() {
            code.extend(elf::code_of(&binary.image, &function.symbol)?);
        }
        Some(code)
    }

    fn set_opcodes(&self, opcodes: Option<Opcodes>) {
        let _ = self.opcodes.set(opcodes);
    }

    /// Counts the opcodes of builds for one GPU. Those that are not in the cache share one start of nvdisasm.
    pub fn count_opcodes(builds: &[Arc<Self>]) {
        static NVDISASM: LazyLock<Option<std::path::PathBuf>> = LazyLock::new(|| toolkit::nvdisasm().ok());
        let mut uncached = Vec::new();
        for build in builds {
            let (Some(code), Some(nvdisasm)) = (build.machine_code(), NVDISASM.as_ref()) else {
                build.set_opcodes(None);
                continue;
            };
            let entry = Entry::new(&(stamp(nvdisasm), build.program.architecture(), blake3::hash(&code).as_bytes()));
            match entry.read() {
                Some(opcodes) => build.set_opcodes(Some(opcodes)),
                None => uncached.push((build, code, entry)),
            }
        }
        let (Some((first, ..)), Some(nvdisasm)) = (uncached.first(), NVDISASM.as_ref()) else { return };
        let pieces: Vec<&[u8]> = uncached.iter().map(|(_, code, _)| &code[..]).collect();
        let counts = disassembler::count(nvdisasm, &first.program.architecture(), &pieces);
        for ((build, _, entry), opcodes) in uncached.iter().zip(counts) {
            if let Some(opcodes) = &opcodes {
                entry.write(opcodes);
            }
            build.set_opcodes(opcodes);
        }
        trace(format_args!("disassembled {} programs", uncached.len()));
    }
}

fn compile(program: &Program) -> Result<Binary> {
    if program.needs_nvcc() { nvcc::compile(program) } else { nvrtc::compile(program) }
}

/// The programs of one run.
#[derive(Default)]
pub struct Code {
    /// That of its kernels or its C++ function.
    pub timed: Option<Arc<Build>>,
    /// For each check, that of its reference kernel.
    pub references: Vec<Option<Arc<Build>>>,
}

impl Code {
    pub fn builds(&self) -> impl Iterator<Item = &Arc<Build>> {
        self.timed.iter().chain(self.references.iter().flatten())
    }

    /// The machine code of its kernels.
    pub fn listing(&self) -> Result<Option<Listing>> {
        self.timed.as_ref().map(|build| listing::of(&build.program, build.binary()?, compile)).transpose()
    }

    /// Compiles, and compares the arguments of each function with its parameters.
    pub fn check(&self, run: &Run) -> Result<()> {
        let spec = &run.spec;
        if let Some(build) = &self.timed {
            check_timed(spec, build.binary()?).map_err(|failure| failure.key(&["args"]).failed())?;
        }
        for (check, build) in spec.checks.iter().zip(&self.references) {
            let (Reference::Kernel { launch, .. }, Some(build)) = (&check.reference, build) else { continue };
            let key = ["check", &check.output, "reference"];
            let binary = build.binary().map_err(|mut outcome| {
                if let Outcome::Failed(failure) = &mut outcome {
                    failure.key = key.map(str::to_owned).into();
                }
                outcome
            })?;
            let callee = Callee::Reference { unrounded: check.unrounded_inputs };
            let parameters = &binary.functions[&launch.function].parameters;
            signature::check(spec, callee, &launch.function, parameters, &launch.args)
                .map_err(|failure| failure.key(&key).failed())?;
        }
        Ok(())
    }
}

fn check_timed(spec: &Spec, binary: &Binary) -> Result<(), Failure> {
    let check =
        |callee, name: &String, args| signature::check(spec, callee, name, &binary.functions[name].parameters, args);
    match &spec.program {
        spec::Program::Cuda { launches, .. } => {
            for launch in launches {
                check(Callee::Kernel, &launch.function, &launch.args)?;
            }
            check_constants(spec, binary)
        }
        spec::Program::Cpp { function, .. } => {
            for name in [&function.name].into_iter().chain(&function.setup) {
                check(Callee::HostFunction, name, &function.args)?;
            }
            Ok(())
        }
        spec::Program::Python(_) | spec::Program::Command(_) | spec::Program::CublasGemm(_) | spec::Program::Copy => {
            Ok(())
        }
    }
}

fn constants(spec: &Spec) -> impl Iterator<Item = &spec::Arg> {
    spec.args.iter().filter(|arg| arg.is_constant())
}

fn check_constants(spec: &Spec, binary: &Binary) -> Result<(), Failure> {
    for arg in constants(spec) {
        let name = &arg.name;
        let Some(room) = binary.constants.get(name).and_then(|symbol| elf::size_of(&binary.image, symbol)) else {
            let hint = "an argument with `memory: constant` fills the variable that has its name";
            return Err(Failure::new(format!("the source has no `__constant__` variable `{name}`")).hint(hint));
        };
        if arg.bytes() > room {
            let message =
                format!("`{name}` has {} bytes, but its `__constant__` variable has only {room}", arg.bytes());
            return Err(Failure::new(message).hint("give both the same type and length"));
        }
    }
    Ok(())
}

/// What a run is compiled for if there is no GPU: the usual compute capability, or else an end of the run's own range.
fn default_compute(run: &Run) -> Compute {
    let (lowest, highest) = run.compute;
    [Some(USUAL), lowest, highest].into_iter().flatten().find(|&compute| run.supports(compute)).unwrap_or(USUAL)
}

/// A reference kernel gets the defines and headers of the timed code, but none of its optimisation options.
fn reference_compilation(timed: Option<&Program>, compiler: Compiler) -> Compilation {
    let Some(timed) = timed else { return Compilation { compiler, ..Compilation::default() } };
    let is_same_compiler = timed.needs_nvcc() == (compiler == Compiler::Nvcc);
    let options = options::for_reference(&timed.compilation.options, is_same_compiler);
    Compilation { compiler, options, link: Vec::new(), ..timed.compilation.clone() }
}

/// Hands out builds, so that runs with the same program share one.
#[derive(Default)]
pub struct Builds {
    known: HashMap<blake3::Hash, Arc<Build>>,
    /// In the order in which they were first asked for.
    pub all: Vec<Arc<Build>>,
}

impl Builds {
    /// Compiles nothing yet. `compute` is `None` if there is no GPU.
    pub fn code(&mut self, run: &Run, compute: Option<Compute>) -> Code {
        let compute = compute.unwrap_or_else(|| default_compute(run));
        let program = |source: Option<&String>, compilation, target, functions| {
            let mut files = run.files.clone();
            // The file that is compiled comes first.
            files.sort_by_key(|file| Some(&file.path) != source);
            let constants = constants(&run.spec).map(|arg| arg.name.clone()).collect();
            let include_folders = run.include_folders.clone();
            Program { files, include_folders, compilation, target, functions, constants, compute }
        };
        let timed = match &run.spec.program {
            spec::Program::Cuda { compilation, launches } => {
                let names: BTreeSet<_> = launches.iter().map(|launch| launch.function.clone()).collect();
                Some(program(None, compilation.clone(), Target::Kernels, names.into_iter().collect()))
            }
            spec::Program::Cpp { compilation, function } => {
                let names = [&function.name].into_iter().chain(&function.setup).cloned().collect();
                Some(program(Some(&function.source), compilation.clone(), Target::Library, names))
            }
            spec::Program::Python(_)
            | spec::Program::Command(_)
            | spec::Program::CublasGemm(_)
            | spec::Program::Copy => None,
        };

        let mut references = Vec::new();
        for check in &run.spec.checks {
            let Reference::Kernel { source, compiler, launch } = &check.reference else {
                references.push(None);
                continue;
            };
            let compilation = reference_compilation(timed.as_ref(), *compiler);
            let reference = program(Some(source), compilation, Target::Kernels, vec![launch.function.clone()]);
            references.push(Some(self.share(reference)));
        }
        Code { timed: timed.map(|program| self.share(program)), references }
    }

    fn share(&mut self, program: Program) -> Arc<Build> {
        let key = blake3::hash(&serde_json::to_vec(&program).expect("a program is plain data"));
        let build = self.known.entry(key).or_insert_with(|| {
            let build = Build::new(program);
            self.all.push(Arc::clone(&build));
            build
        });
        Arc::clone(build)
    }
}
