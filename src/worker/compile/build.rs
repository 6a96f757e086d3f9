//! Turns runs into cubins and opcode counts: each distinct program once, and cached.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Component, Path};
use std::sync::{Arc, LazyLock, OnceLock};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::cache::{Entry, stamp};
use super::log;
use super::signature::{self, Parameter};
use crate::base::diag::{self, Source};
use crate::cuda::disassembler::{self, Opcodes};
use crate::cuda::nvrtc;
use crate::cuda::toolkit::{self, Compiler, Package};
use crate::model::Compute;
use crate::model::outcome::Failure;
use crate::model::spec::{self, Launch, Reference, Run};
use crate::worker::device::instruments;
use crate::worker::fault::Result;
use crate::worker::handle::{Silence, Worker};
use crate::worker::protocol::{Event, Request, trace};

const COMPILE_LIMIT: Duration = Duration::from_secs(300);
/// What a run is compiled for where there is no GPU, unless it asks for another.
const USUAL: Compute = Compute { major: 9, minor: 0 };

pub static COMPILER: LazyLock<diag::Result<Compiler>> = LazyLock::new(Compiler::find);

/// All that one compilation is given.
#[derive(Clone, Debug, Serialize)]
pub struct Program {
    pub files: Vec<Arc<Source>>,
    include_folders: Vec<String>,
    options: Vec<String>,
    packages: Vec<String>,
    functions: BTreeSet<String>,
    pub architecture: String,
}

impl Program {
    fn new(files: Vec<Arc<Source>>, functions: BTreeSet<String>, Compute { major, minor }: Compute) -> Self {
        let architecture = format!("sm_{major}{minor}{}", if major >= 9 { "a" } else { "" });
        Self { files, include_folders: vec![], options: vec![], packages: vec![], functions, architecture }
    }

    fn compile(&self) -> Result<Binary> {
        let compiler = COMPILER.as_ref().map_err(Clone::clone)?;
        let mut libraries = BTreeMap::new();
        let mut headers = Vec::new();
        for name in &self.packages {
            let package =
                Package::find(name).map_err(|missing| Failure::from(missing).key(&["include"]).unchecked())?;
            libraries.insert(name.clone(), package.version);
            headers.extend(package.headers);
        }
        headers.extend_from_slice(&compiler.headers);
        if self.files.iter().any(|file| file.text.lines().any(includes_outside_header)) {
            libraries.extend(compiler.headers_version().map(|version| ("CUDA headers".to_owned(), version)));
        }
        let stamps: Vec<_> = headers.iter().chain([&compiler.library]).map(|path| stamp(path)).collect();
        let entry = Entry::new(&(self, &libraries, stamps));
        if let Some(binary) = entry.read() {
            return Ok(binary);
        }

        let mut options = vec![format!("--gpu-architecture={}", self.architecture)];
        if !self.options.iter().any(|option| option.trim_start_matches('-').starts_with("std")) {
            options.push("--std=c++17".to_owned());
        }
        options.extend(self.include_folders.iter().map(|folder| format!("--include-path=./{folder}")));
        options.extend(headers.iter().map(|folder| format!("--include-path={}", folder.display())));
        options.extend_from_slice(&self.options);
        let started = Instant::now();
        let output = self.ask_nvrtc(compiler, options)?;
        let kernels = self.functions.iter().zip(&output.symbols).map(|(name, symbol)| {
            let parameters = signature::parameters(&output.ptx, symbol).ok_or_else(|| {
                Failure::new(format!("`{name}` is no kernel")).hint("mark it `__global__`").key(&["function"]).failed()
            })?;
            Ok((name.clone(), Function { symbol: symbol.clone(), parameters }))
        });
        let binary = Binary {
            functions: kernels.collect::<Result<_>>()?,
            compiler: format!("NVRTC {}", log::compiler_version(&output.ptx).unwrap_or("of an unknown version")),
            cubin: output.cubin,
            libraries,
            seconds: started.elapsed().as_secs_f64(),
        };
        trace(format_args!("compiled {:?} in {:.2} s", self.functions, binary.seconds));
        entry.write(&binary);
        Ok(binary)
    }

    /// NVRTC gets a process of its own, and a folder with nothing but the files that were fingerprinted.
    fn ask_nvrtc(&self, compiler: &Compiler, options: Vec<String>) -> Result<nvrtc::Output> {
        let cannot = |why: &dyn std::fmt::Display| Failure::new(format!("cannot run NVRTC: {why}")).unchecked();
        let folder = tempfile::Builder::new().prefix("glossgen-").tempdir().map_err(|error| cannot(&error))?;
        for file in &self.files {
            if !Path::new(&file.path).components().all(|part| matches!(part, Component::Normal(_))) {
                return Err(Failure::new(format!("{} lies outside the site", file.path)).key(&["source"]).failed());
            }
            let path = folder.path().join(&file.path);
            let made = path.parent().map_or(Ok(()), std::fs::create_dir_all);
            made.and_then(|()| std::fs::write(&path, &file.text)).map_err(|error| cannot(&error))?;
        }
        let mut worker = Worker::start(Some(folder.path())).map_err(|error| cannot(&error))?;
        worker.ask(&Request::Compile {
            library: compiler.library.clone(),
            path: self.files[0].path.clone(),
            source: self.files[0].text.clone(),
            names: self.functions.iter().cloned().collect(),
            options,
        });
        match worker.next(COMPILE_LIMIT) {
            Ok(Event::Compiled(Ok(output))) => Ok(output),
            Ok(Event::Compiled(Err(nvrtc::Error::Rejected(text)))) => Err(log::explain(&text, self, compiler)),
            Ok(Event::Compiled(Err(nvrtc::Error::Library(why)))) => Err(cannot(&why)),
            Err(Silence::Died(why)) => Err(cannot(&why)),
            Ok(_) | Err(Silence::TimedOut | Silence::Flooded) => {
                let message = format!("it did not compile within {} s", COMPILE_LIMIT.as_secs());
                Err(Failure::new(message).key(&["source"]).failed())
            }
        }
    }
}

fn includes_outside_header(line: &str) -> bool {
    spec::included(line).is_some_and(|name| name.starts_with('<'))
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Function {
    pub symbol: String,
    pub parameters: Vec<Parameter>,
}

#[derive(Serialize, Deserialize)]
pub struct Binary {
    pub cubin: Vec<u8>,
    /// By the names that the configuration gives them.
    pub functions: BTreeMap<String, Function>,
    pub compiler: String,
    /// The versions of outside headers.
    pub libraries: BTreeMap<String, String>,
    /// What compiling took.
    pub seconds: f64,
}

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

    pub fn instruments(compute: Compute) -> Arc<Self> {
        let files = vec![Source::new("instruments.cu", instruments::SOURCE)];
        Self::new(Program::new(files, instruments::KERNELS.map(String::from).into(), compute))
    }

    /// Compiles a small program, to show that NVRTC works, and names its version.
    pub fn try_compiler() -> Result<String> {
        Ok(Self::instruments(USUAL).binary()?.compiler.clone())
    }

    pub fn binary(&self) -> Result<&Binary> {
        self.binary.get_or_init(|| self.program.compile()).as_ref().map_err(Clone::clone)
    }

    pub fn compile(&self) {
        let _ = self.binary();
    }

    /// Waits for [`Self::count_opcodes`].
    pub fn opcodes(&self) -> Option<&Opcodes> {
        self.opcodes.wait().as_ref()
    }

    /// Settles the opcode counts of builds for one GPU, with at most one start of nvdisasm if all goes well.
    pub fn count_opcodes(builds: &[Arc<Self>]) {
        static NVDISASM: LazyLock<Option<std::path::PathBuf>> = LazyLock::new(|| toolkit::nvdisasm().ok());
        let mut unknown = Vec::new();
        for build in builds {
            let code = build.binary().ok().and_then(|binary| {
                let code = |function: &Function| disassembler::code_of(&binary.cubin, &function.symbol);
                Some(binary.functions.values().map(code).collect::<Option<Vec<_>>>()?.concat())
            });
            let (Some(code), Some(nvdisasm)) = (code, NVDISASM.as_ref()) else {
                let _ = build.opcodes.set(None);
                continue;
            };
            let entry = Entry::new(&(stamp(nvdisasm), &build.program.architecture, blake3::hash(&code).as_bytes()));
            match entry.read() {
                Some(opcodes) => drop(build.opcodes.set(Some(opcodes))),
                None => unknown.push((build, code, entry)),
            }
        }
        let (Some((first, ..)), Some(nvdisasm)) = (unknown.first(), NVDISASM.as_ref()) else { return };
        let count = |pieces: &[&[u8]]| disassembler::count(nvdisasm, &first.program.architecture, pieces);
        let mut together = count(&unknown.iter().map(|(_, code, _)| &code[..]).collect::<Vec<_>>()).map(Vec::into_iter);
        for (build, code, entry) in &unknown {
            let opcodes = together.as_mut().map_or_else(|| count(&[code])?.pop(), Iterator::next);
            opcodes.as_ref().and_then(|opcodes| entry.write(opcodes));
            let _ = build.opcodes.set(opcodes);
        }
        trace(format_args!("disassembled {} programs", unknown.len()));
    }
}

/// The programs of one run.
#[derive(Default)]
pub struct Code {
    pub timed: Option<Arc<Build>>,
    /// Its reference kernels, which are compiled without its options.
    pub references: Option<Arc<Build>>,
}

impl Code {
    /// Compiles, and holds each launch's arguments against its kernel's parameters.
    pub fn check(&self, run: &Run) -> Result<()> {
        if let (Some(build), spec::Program::Cuda { launches, .. }) = (&self.timed, &run.spec.program) {
            for launch in launches {
                signature::check(&run.spec, launch, &build.binary()?.functions[&launch.function].parameters, true)
                    .map_err(|failure| failure.key(&["args"]).failed())?;
            }
        }
        for ((output, launch), build) in reference_kernels(run).zip(self.references.iter().cycle()) {
            signature::check(&run.spec, launch, &build.binary()?.functions[&launch.function].parameters, false)
                .map_err(|failure| failure.key(&["check", output, "reference"]).failed())?;
        }
        Ok(())
    }
}

fn reference_kernels(run: &Run) -> impl Iterator<Item = (&str, &Launch)> {
    run.spec.checks.iter().filter_map(|check| match &check.reference {
        Reference::Kernel { launch, .. } => Some((&*check.output, launch)),
        _ => None,
    })
}

/// Hands out builds, so that runs with the same program share one.
#[derive(Default)]
pub struct Builds {
    known: HashMap<blake3::Hash, Arc<Build>>,
    /// In the order in which they were first asked for.
    pub all: Vec<Arc<Build>>,
}

impl Builds {
    /// Without a GPU, the run's own range decides what it is compiled for.
    pub fn code(&mut self, run: &Run, compute: Option<Compute>) -> Code {
        let spec::Program::Cuda { compilation: spec::Compilation { defines, options, packages, .. }, launches } =
            &run.spec.program
        else {
            return Code::default();
        };
        let nearest = || [Some(USUAL), run.compute.0, run.compute.1].into_iter().flatten().find(|&c| run.supports(c));
        let compute = compute.or_else(nearest).unwrap_or(USUAL);
        let mut build = |functions: BTreeSet<String>, options: &[String]| {
            let defines = defines.iter().map(|(name, value)| format!("--define-macro={name}={value}"));
            (!functions.is_empty()).then(|| {
                self.share(Program {
                    include_folders: run.include_folders.clone(),
                    options: defines.chain(options.iter().cloned()).collect(),
                    packages: packages.clone(),
                    ..Program::new(run.files.clone(), functions, compute)
                })
            })
        };
        Code {
            timed: build(launches.iter().map(|launch| launch.function.clone()).collect(), options),
            references: build(reference_kernels(run).map(|(_, launch)| launch.function.clone()).collect(), &[]),
        }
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
