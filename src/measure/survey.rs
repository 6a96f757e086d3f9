//! Which parts of CUDA this machine has, and how to install the rest.

use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde::{Deserialize, Serialize};

use super::{Machine, Processes};
use crate::base::cache;
use crate::base::diag;
use crate::cuda::toolkit::{self, Nvcc, advice};
use crate::cuda::{BlasLibrary, driver, nvml};
use crate::model::Compute;
use crate::model::outcome::{Device, Failure};
use crate::worker::compile::build::USUAL;
use crate::worker::compile::nvrtc;

#[derive(Serialize, Deserialize)]
pub struct Part {
    pub name: String,
    pub need: Need,
    /// Its version and place, or what is wrong and how to fix it.
    pub found: Result<String, Failure>,
}

impl Part {
    fn new(name: &str, need: Need, found: Result<String, Failure>) -> Self {
        Self { name: name.to_owned(), need, found }
    }
}

/// Which runs need a part.
#[derive(Clone, Serialize, Deserialize)]
pub enum Need {
    Always,
    /// Most sites want it, for this.
    Usually(String),
    /// Only a site that has this wants it.
    OnlyFor(String),
}

pub fn survey() -> Vec<Part> {
    let devices = Processes::new().devices().map_err(Failure::from);
    let mut gpus: Vec<_> = devices.iter().flatten().map(|device| Some(device.gpu.compute)).collect();
    gpus.sort();
    gpus.dedup();
    if gpus.is_empty() {
        gpus.push(None);
    }
    let mut parts = driver_parts(devices);
    let mut add = |name, need, found| parts.push(Part::new(name, need, found));
    for &gpu in &gpus {
        add("NVRTC", Need::Always, nvrtc(gpu));
        add("headers", Need::Usually("kernels that include CUDA's headers".into()), headers(gpu));
    }
    add("cuBLAS", Need::Usually("the cublas_gemm baseline".into()), cublas());
    add("nvdisasm", Need::Usually("opcode counts".into()), place(toolkit::nvdisasm()));
    for &gpu in &gpus {
        add("nvcc", Need::OnlyFor("C++ functions and `compiler: nvcc`".into()), nvcc(gpu));
    }
    add("C++ compiler", Need::OnlyFor("nvcc".into()), place(Nvcc::host_compiler()));
    add("CUPTI", Need::OnlyFor("counters".into()), place(toolkit::cupti()));
    parts.extend(python_parts());
    parts.push(Part::new("cache", Need::Usually("compiling each kernel only once".into()), cache_folder()));
    parts
}

fn driver_parts(devices: Result<Vec<Device>, Failure>) -> Vec<Part> {
    let part = |name, found| Part::new(name, Need::Always, found);
    let Some(version) = driver::version().map(driver::version_text) else {
        return vec![part("driver", Err(devices.err().unwrap_or_default()))];
    };
    let release = nvml::driver_version();
    let mut parts =
        vec![part("driver", Ok(format!("{}, for CUDA {version}", release.as_deref().unwrap_or("installed"))))];
    match devices {
        Ok(devices) => {
            for Device { ordinal, gpu } in devices {
                let found = format!("{ordinal}: {gpu}, {} SMs, compute capability {}", gpu.sm_count, gpu.compute);
                parts.push(part("GPU", Ok(found)));
            }
        }
        Err(failure) => parts.push(part("GPU", Err(failure))),
    }
    let missing = Failure::new("NVML was not found").hint("it comes with the driver, as libnvidia-ml");
    let found = release.map(|_| "part of the driver".to_owned()).ok_or(missing);
    parts.push(Part::new("NVML", Need::Usually("the driver's version in records".into()), found));
    parts
}

fn place(found: diag::Result<PathBuf>) -> Result<String, Failure> {
    Ok(found?.display().to_string())
}

fn chosen_for(gpu: Option<Compute>) -> String {
    gpu.map(|gpu| format!(", chosen for compute capability {gpu}")).unwrap_or_default()
}

fn nvrtc(gpu: Option<Compute>) -> Result<String, Failure> {
    let chosen = nvrtc::choose(gpu.unwrap_or(USUAL))?;
    Ok(format!("{}, {}{}", chosen.version, chosen.nvrtc.library.display(), chosen_for(gpu)))
}

fn headers(gpu: Option<Compute>) -> Result<String, Failure> {
    let missing = |message: String| Failure::new(message).hint(advice::nvrtc(gpu));
    let chosen = nvrtc::choose(gpu.unwrap_or(USUAL));
    let nvrtc = chosen.map_err(|_| missing("CUDA's headers are looked for beside NVRTC".to_owned()))?.nvrtc;
    if let Some(header) = nvrtc.missing_header() {
        return Err(missing(format!("{header} was not found")));
    }
    let version = toolkit::headers_version(&nvrtc.headers).unwrap_or_else(|| "of an unknown version".to_owned());
    Ok(format!("{version}, {}", nvrtc.headers[0].display()))
}

fn nvcc(gpu: Option<Compute>) -> Result<String, Failure> {
    let nvcc = toolkit::nvcc(gpu)?;
    Ok(format!("{}, {}{}", nvcc.version, nvcc.program.display(), chosen_for(gpu)))
}

fn cublas() -> Result<String, Failure> {
    let path = toolkit::cublas()?;
    let library = BlasLibrary::open(&path).map_err(|error| Failure::new(error.message))?;
    Ok(format!("{}, {}", library.version, path.display()))
}

/// What survey.py prints.
#[derive(Deserialize)]
struct PythonFacts {
    version: String,
    library: Option<String>,
    /// By the name under which each is imported.
    packages: std::collections::BTreeMap<String, String>,
}

fn python_parts() -> Vec<Part> {
    let need = Need::OnlyFor("Python functions".into());
    let (python, facts) = match ask_python() {
        Ok(answer) => answer,
        Err(failure) => return vec![Part::new("Python", need, Err(failure))],
    };
    let no_library = Failure::new("this Python has no shared library").hint(
        "on Debian, run `apt install libpython3-dev`; or point GLOSSGEN_PYTHON at a Python built with --enable-shared",
    );
    let mut parts = vec![
        Part::new("Python", need.clone(), Ok(format!("{}, {}", facts.version, python.display()))),
        Part::new("libpython", need, facts.library.ok_or(no_library)),
    ];
    let cupy = if driver::version().is_some_and(|version| version < 13_000) { "cupy-cuda12x" } else { "cupy-cuda13x" };
    for (name, package) in [("torch", "torch"), ("triton", "triton"), ("cupy", cupy)] {
        let missing = Failure::new(format!("{name} was not found")).hint(format!("run `pip install {package}`"));
        let found = facts.packages.get(name).cloned().ok_or(missing);
        parts.push(Part::new(name, Need::OnlyFor("functions that import it".into()), found));
    }
    parts
}

fn ask_python() -> Result<(PathBuf, PythonFacts), Failure> {
    let python = toolkit::python()?;
    let output = Command::new(&python).args(["-c", include_str!("survey.py")]).stdin(Stdio::null()).output();
    let printed = output.map(|output| String::from_utf8_lossy(&output.stdout).into_owned()).unwrap_or_default();
    match serde_json::from_str(printed.lines().last().unwrap_or_default()) {
        Ok(facts) => Ok((python, facts)),
        Err(_) => Err(Failure::new(format!("{} does not work as Python 3.8 or later", python.display()))
            .hint("point GLOSSGEN_PYTHON at another interpreter")),
    }
}

fn cache_folder() -> Result<String, Failure> {
    let unusable = |message: String| Failure::new(message).hint("point GLOSSGEN_CACHE at a folder that you may write");
    let folder = cache::folder().ok_or_else(|| unusable("this user has no cache folder".to_owned()))?;
    let writable = std::fs::create_dir_all(&folder).and_then(|()| tempfile::tempfile_in(&folder));
    writable.map_err(|error| unusable(format!("{}: {error}", folder.display())))?;
    Ok(format!("{}, up to {} MiB", folder.display(), cache::LIMIT_BYTES >> 20))
}
