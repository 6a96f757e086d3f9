//! What one compilation is given, and what it gives.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::signature::Parameter;
use super::{generated, nvcc, nvrtc};
use crate::base::cache::Entry;
use crate::base::diag::Source;
use crate::cuda::elf;
use crate::cuda::toolkit::{self, Package};
use crate::model::Compute;
use crate::model::outcome::{Failure, Outcome};
use crate::model::spec::{self, Compilation, Compiler};
use crate::worker::fault::Result;
use crate::worker::protocol::trace;

pub const COMPILE_LIMIT: Duration = Duration::from_secs(300);

#[derive(Clone, Debug, Serialize)]
pub struct Program {
    /// The first is compiled, and may include the others.
    pub files: Vec<Arc<Source>>,
    pub include_folders: Vec<String>,
    pub compilation: Compilation,
    pub target: Target,
    /// As the configuration names them.
    pub functions: Vec<String>,
    /// The `__constant__` variables that the run fills.
    pub constants: Vec<String>,
    pub compute: Compute,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum Target {
    /// A cubin, whose functions are kernels.
    Kernels,
    /// A shared library. Its first function is the one to time, and a second is its `setup`.
    Library,
}

#[derive(Serialize, Deserialize)]
pub struct Binary {
    /// A cubin, or a shared library with `glossgen_run` and perhaps `glossgen_setup`, as host.cuh describes them.
    #[serde(skip)]
    pub image: Vec<u8>,
    /// By the names that the configuration gives them.
    pub functions: BTreeMap<String, Function>,
    /// The symbols of `__constant__` variables, by the names of the arguments that fill them.
    pub constants: BTreeMap<String, String>,
    /// The versions of the compiler, and of outside headers and libraries.
    pub tools: BTreeMap<String, String>,
    /// What compiling took.
    pub seconds: f64,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Function {
    pub symbol: String,
    pub parameters: Vec<Parameter>,
}

/// What a compiler makes: the image, and the symbol of each of the program's functions.
pub struct Image {
    pub bytes: Vec<u8>,
    pub symbols: Vec<String>,
}

/// What a program uses from outside the site.
#[derive(Default)]
pub struct Outside {
    /// The header folders of its packages.
    pub headers: Vec<PathBuf>,
    pub tools: BTreeMap<String, String>,
}

impl Program {
    pub fn needs_nvcc(&self) -> bool {
        self.target == Target::Library || self.compilation.compiler == Compiler::Nvcc
    }

    pub fn architecture(&self) -> String {
        let Compute { major, minor } = self.compute;
        format!("sm_{major}{minor}{}", if major >= 9 { "a" } else { "" })
    }

    pub fn compile(&self) -> Result<Binary> {
        if self.needs_nvcc() { nvcc::compile(self) } else { nvrtc::compile(self) }
    }

    /// Finds its packages. `cuda_headers` are the folders that came with the compiler.
    pub fn outside(&self, cuda_headers: &[PathBuf]) -> Result<Outside> {
        let mut outside = Outside::default();
        for name in &self.compilation.packages {
            let package =
                Package::find(name).map_err(|missing| Failure::from(missing).key(&["include"]).unchecked())?;
            outside.tools.insert(name.clone(), package.version);
            outside.headers.extend(package.headers);
        }
        let is_outside_header = |line| spec::included(line).is_some_and(|name| name.starts_with('<'));
        if (self.needs_nvcc() || self.files.iter().any(|file| file.text.lines().any(is_outside_header)))
            && let Some(version) = toolkit::headers_version(cuda_headers)
        {
            outside.tools.insert("CUDA headers".to_owned(), version);
        }
        Ok(outside)
    }

    /// The options that both compilers spell alike: the language, the site's include folders, and its own options.
    pub fn common_options(&self) -> Vec<String> {
        let own = &self.compilation.options;
        let mut options = Vec::new();
        if !own.iter().any(|option| option.trim_start_matches('-').starts_with("std")) {
            options.push("--std=c++17".to_owned());
        }
        options.extend(self.include_folders.iter().map(|folder| format!("--include-path=./{folder}")));
        // The generated code needs C++11.
        options.extend(own.iter().map(|option| option.replace("c++03", "c++11")));
        options
    }

    /// Takes the binary from the cache, or else makes it. `machine` is all on this machine that decides the result.
    pub fn cached(
        &self,
        tools: BTreeMap<String, String>,
        machine: impl Serialize,
        make: impl FnOnce() -> Result<Image>,
    ) -> Result<Binary> {
        let entry = Entry::new(&(self, &tools, machine, generated::SOURCES));
        if let Some((binary, image)) = entry.read_with_bytes() {
            return Ok(Binary { image, ..binary });
        }
        let started = Instant::now();
        let image = make()?;
        let binary = Binary {
            functions: self.read_functions(&image)?,
            constants: self.read_constants(&image.bytes),
            image: image.bytes,
            tools,
            seconds: started.elapsed().as_secs_f64(),
        };
        trace(format_args!("compiled {:?} in {:.2} s", self.functions, binary.seconds));
        entry.write_with_bytes(&binary, &binary.image);
        Ok(binary)
    }

    fn read_functions(&self, image: &Image) -> Result<BTreeMap<String, Function>> {
        let all_symbols = elf::symbol_names(&image.bytes);
        let mut functions = BTreeMap::new();
        for (index, (name, symbol)) in self.functions.iter().zip(&image.symbols).enumerate() {
            let Some(codes) = generated::parameter_codes(&all_symbols, index) else {
                let hint = "remove the option that stops the compiler early";
                return Err(Failure::new("the compiler made no machine code").hint(hint).key(&["options"]).failed());
            };
            if self.target == Target::Kernels && !elf::is_kernel(&image.bytes, symbol) {
                return Err(no_kernel(name));
            }
            let parameters = codes.into_iter().map(Parameter::decode).collect();
            functions.insert(name.clone(), Function { symbol: symbol.clone(), parameters });
        }
        Ok(functions)
    }

    /// One that is missing is left out, since a reference kernel need not have it.
    fn read_constants(&self, cubin: &[u8]) -> BTreeMap<String, String> {
        self.constants.iter().filter_map(|name| Some((name.clone(), elf::constant_symbol(cubin, name)?))).collect()
    }
}

pub fn no_kernel(name: &str) -> Outcome {
    Failure::new(format!("`{name}` is no kernel")).hint("mark it `__global__`").key(&["function"]).failed()
}

pub fn too_slow() -> Outcome {
    Failure::new(format!("it did not compile within {} s", COMPILE_LIMIT.as_secs())).key(&["source"]).failed()
}
