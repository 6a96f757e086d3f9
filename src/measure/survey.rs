//! Which parts of CUDA this machine has, and how to install the rest.

use super::{Machine, Processes};
use crate::cuda::{BlasLibrary, driver, nvml, toolkit};
use crate::model::outcome::{Failure, Outcome};
use crate::worker::compile::build::{Build, COMPILER};
use crate::worker::compile::cache;

#[derive(serde::Serialize, serde::Deserialize)]
pub struct Part {
    pub name: String,
    /// What goes without it; `None` where every run needs it.
    pub needed_for: Option<String>,
    /// Its version and place, or what is wrong and how to mend it.
    pub found: Result<String, Failure>,
}

pub fn survey() -> Vec<Part> {
    let part = |name: &str, needed_for: Option<&str>, found| Part {
        name: name.to_owned(),
        needed_for: needed_for.map(str::to_owned),
        found,
    };
    let devices = Processes::new().devices().map_err(Failure::from);
    let mut parts = Vec::new();
    if let Some(version) = driver::version().map(driver::version_text) {
        let release = nvml::driver_version();
        parts.push(part(
            "driver",
            None,
            Ok(format!("{}, for CUDA {version}", release.as_deref().unwrap_or("installed"))),
        ));
        match devices {
            Ok(devices) => parts.extend(devices.iter().map(|device| {
                let (ordinal, gpu) = (device.ordinal, &device.gpu);
                part(
                    "GPU",
                    None,
                    Ok(format!("{ordinal}: {gpu}, {} SMs, compute capability {}", gpu.sm_count, gpu.compute)),
                )
            })),
            Err(failure) => parts.push(part("GPU", None, Err(failure))),
        }
        let missing = Failure::new("NVML was not found").hint("it comes with the driver, as libnvidia-ml");
        let found = release.map(|_| "part of the driver".to_owned()).ok_or(missing);
        parts.push(part("NVML", Some("the driver's version in records"), found));
    } else {
        parts.push(part("driver", None, Err(devices.err().unwrap_or_default())));
    }
    parts.extend([
        part("NVRTC", None, nvrtc()),
        part("headers", Some("kernels that include CUDA's headers"), headers()),
        part("cuBLAS", Some("the cublas_gemm baseline"), cublas()),
        part(
            "nvdisasm",
            Some("opcode counts"),
            toolkit::nvdisasm().map(|path| path.display().to_string()).map_err(Into::into),
        ),
        part("cache", Some("compiling each kernel only once"), cache_folder()),
    ]);
    parts
}

fn nvrtc() -> Result<String, Failure> {
    let library = COMPILER.clone()?.library;
    match Build::try_compiler() {
        Ok(version) => Ok(format!("{}, {}", version.trim_start_matches("NVRTC "), library.display())),
        Err(Outcome::Failed(failure) | Outcome::Unchecked(failure)) => Err(failure.hint(toolkit::install_compiler())),
        Err(Outcome::Measured(_)) => unreachable!("compiling measures nothing"),
    }
}

fn headers() -> Result<String, Failure> {
    let missing = |message: String| Failure::new(message).hint(toolkit::install_compiler());
    let compiler = COMPILER.as_ref().map_err(|_| missing("they are looked for beside NVRTC".to_owned()))?;
    if let Some(header) = compiler.missing_header() {
        return Err(missing(format!("{header} was not found")));
    }
    let version = compiler.headers_version().unwrap_or_else(|| "of an unknown version".to_owned());
    Ok(format!("{version}, {}", compiler.headers[0].display()))
}

fn cublas() -> Result<String, Failure> {
    let path = toolkit::cublas()?;
    let library = BlasLibrary::open(&path).map_err(|error| Failure::new(error.message))?;
    Ok(format!("{}, {}", library.version, path.display()))
}

fn cache_folder() -> Result<String, Failure> {
    let unusable = |message: String| Failure::new(message).hint("point GLOSSGEN_CACHE at a folder that you may write");
    let folder = cache::folder().ok_or_else(|| unusable("this user has no cache folder".to_owned()))?;
    let writable = std::fs::create_dir_all(&folder).and_then(|()| tempfile::tempfile_in(&folder));
    writable.map(|_| folder.display().to_string()).map_err(|error| unusable(format!("{}: {error}", folder.display())))
}
