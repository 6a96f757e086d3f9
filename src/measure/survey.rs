//! Which parts of CUDA this machine has, and how to install the rest.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Machine, Processes};
use crate::base::cache;
use crate::base::diag;
use crate::cuda::toolkit::{self, Interpreter, Nvcc, advice};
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
    let machine = Processes::new();
    let devices = machine.devices().map_err(Failure::from);
    let has_gpu = devices.is_ok();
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
    if has_gpu && toolkit::cupti().is_ok() {
        let right = machine.try_counters(0).map(|()| "this user may read them".to_owned());
        add("counters", Need::OnlyFor("counters".into()), right);
    }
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

fn python_parts() -> Vec<Part> {
    let need = Need::OnlyFor("Python functions".into());
    let python = match Interpreter::ask() {
        Ok(python) => python,
        Err(missing) => return vec![Part::new("Python", need, Err(missing.into()))],
    };
    let mut parts = vec![
        Part::new("Python", need.clone(), Ok(format!("{}, {}", python.version, python.executable.display()))),
        Part::new("libpython", need, place(python.library().map(PathBuf::from))),
    ];
    let cupy = if driver::version().is_some_and(|version| version < 13_000) { "cupy-cuda12x" } else { "cupy-cuda13x" };
    for (name, package) in [("torch", "torch"), ("triton", "triton"), ("cupy", cupy)] {
        let missing = Failure::new(format!("{name} was not found")).hint(format!("run `pip install {package}`"));
        let found = python.packages.get(name).cloned().ok_or(missing);
        parts.push(Part::new(name, Need::OnlyFor("functions that import it".into()), found));
    }
    parts
}

fn cache_folder() -> Result<String, Failure> {
    let unusable = |message: String| Failure::new(message).hint("point GLOSSGEN_CACHE at a folder that you may write");
    let folder = cache::folder().ok_or_else(|| unusable("this user has no cache folder".to_owned()))?;
    let writable = std::fs::create_dir_all(&folder).and_then(|()| tempfile::tempfile_in(&folder));
    writable.map_err(|error| unusable(format!("{}: {error}", folder.display())))?;
    Ok(format!("{}, up to {} MiB", folder.display(), cache::LIMIT_BYTES >> 20))
}
