//! Finds NVRTC, the headers, cuBLAS and nvdisasm: in a toolkit, a conda environment or NVIDIA's Python packages.

use std::env::{self, consts::EXE_SUFFIX};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use super::driver;
use crate::base::diag::{Diagnostic, Result};

/// One header from each of the packages that kernels commonly need.
const COMMON_HEADERS: [&str; 3] = ["cuda_fp16.h", "crt/mma.h", "cuda/std/cstdint"];

/// The folders of one installation of CUDA.
#[derive(Clone, Debug)]
struct Installation {
    libraries: Vec<PathBuf>,
    headers: Vec<PathBuf>,
    programs: Vec<PathBuf>,
}

impl Installation {
    fn under(roots: &[PathBuf]) -> Self {
        let machine = env::consts::ARCH;
        let target = format!("targets/{}-linux", if machine == "aarch64" { "sbsa" } else { machine });
        let folders = |names: &[&str]| {
            let all = roots.iter().flat_map(|root| names.iter().map(|name| root.join(name)));
            all.filter(|folder| folder.is_dir()).collect::<Vec<_>>()
        };
        let libraries = ["lib64", "lib", &format!("{target}/lib"), &format!("lib/{machine}-linux-gnu")];
        let mut headers = folders(&[&format!("{target}/include"), "include"]);
        headers.extend(headers.iter().map(|folder| folder.join("cccl")).collect::<Vec<_>>());
        // A folder such as /usr/include counts only if CUDA is in it.
        headers.retain(|folder| COMMON_HEADERS.iter().any(|header| folder.join(header).is_file()));
        Self {
            libraries: folders(if cfg!(windows) { &["bin", "bin/x64", "bin/x86_64"] } else { &libraries }),
            headers,
            programs: folders(&["bin"]),
        }
    }

    /// NVIDIA's packages for CUDA 13 share a folder; those for CUDA 12 have one each.
    fn of_packages(site: &Path) -> [Self; 2] {
        let twelve = ["cuda_nvrtc", "cuda_runtime", "cuda_nvcc", "cuda_cccl", "cublas"];
        [&["cu13"][..], &twelve]
            .map(|names| Self::under(&names.iter().map(|name| site.join("nvidia").join(name)).collect::<Vec<_>>()))
    }

    /// The library, if the driver can run what it makes.
    fn library(&self, name: &str) -> Option<PathBuf> {
        static NEWEST: LazyLock<Option<u32>> = LazyLock::new(|| driver::version().map(|version| version / 1000));
        let mut found = self.libraries.iter().filter_map(|folder| versioned_library_in(folder, name));
        found.find(|(major, _)| *major >= 12 && NEWEST.is_none_or(|newest| *major <= newest)).map(|(_, path)| path)
    }
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut entries: Vec<_> = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    entries.sort();
    entries
}

/// The major version in a name such as `libnvrtc.so.13` or `nvrtc64_130_0.dll`.
fn major_version(file: &str, name: &str) -> Option<u32> {
    let unix = file.strip_prefix("lib").and_then(|file| file.strip_prefix(name)?.strip_prefix(".so."));
    let windows = || file.strip_prefix(name)?.strip_prefix("64_").filter(|rest| !rest.contains(".alt"));
    unix.or_else(windows)?.get(..2)?.parse().ok()
}

fn versioned_library_in(folder: &Path, name: &str) -> Option<(u32, PathBuf)> {
    let versioned = |path: PathBuf| Some((major_version(path.file_name()?.to_str()?, name)?, path));
    entries(folder).into_iter().filter_map(versioned).max()
}

pub(super) fn library_in(folder: &Path, name: &str) -> Option<PathBuf> {
    versioned_library_in(folder, name).map(|(_, path)| path)
}

fn paths_in(variable: &str) -> Vec<PathBuf> {
    let paths = env::var_os(variable).unwrap_or_default();
    env::split_paths(&paths).filter_map(|path| std::path::absolute(path).ok()).collect()
}

/// The folders of Python packages that the environment names.
fn named_sites() -> Vec<PathBuf> {
    let environments = [paths_in("VIRTUAL_ENV"), paths_in("CONDA_PREFIX")].concat();
    let pythons = environments.iter().flat_map(|root| [entries(&root.join("lib")), vec![root.join("Lib")]].concat());
    paths_in("PYTHONPATH").into_iter().chain(pythons.map(|python| python.join("site-packages"))).collect()
}

/// Where the `python3` on the PATH looks for packages. It is asked only when all else has failed.
fn python_sites() -> impl Iterator<Item = PathBuf> {
    static SITES: LazyLock<Vec<PathBuf>> = LazyLock::new(|| {
        let output = ["python3", "python"].into_iter().find_map(|python| {
            let mut command = Command::new(python);
            command.args(["-c", "import sys; print(*sys.path, sep='\\n')"]).stdin(Stdio::null());
            command.output().ok().filter(|output| output.status.success())
        });
        let listed = output.map(|output| String::from_utf8_lossy(&output.stdout).into_owned()).unwrap_or_default();
        listed.lines().map(PathBuf::from).filter(|path| path.is_absolute()).collect()
    });
    std::iter::once(()).flat_map(|()| SITES.iter().cloned())
}

/// All places where CUDA may be, the most deliberately chosen first.
fn installations() -> impl Iterator<Item = Installation> {
    let toolkit = |root: PathBuf| Installation::under(&[root]);
    let chosen = [paths_in("CUDA_HOME"), paths_in("CUDA_PATH")].concat();
    let conda = paths_in("CONDA_PREFIX").into_iter().flat_map(|root| [root.join("Library"), root]);
    let nvcc = on_path("nvcc").and_then(|nvcc| Some(nvcc.canonicalize().ok()?.parent()?.parent()?.to_owned()));
    let linked = paths_in("LD_LIBRARY_PATH").into_iter().filter_map(|folder| folder.parent().map(Path::to_owned));
    let usual = ["/usr/local/cuda", "/opt/cuda", "/usr"].map(PathBuf::from);
    (chosen.into_iter().map(toolkit))
        .chain(named_sites().into_iter().flat_map(|site| Installation::of_packages(&site)))
        .chain(conda.chain(nvcc).chain(linked).chain(usual).map(toolkit))
        .chain(python_sites().flat_map(|site| Installation::of_packages(&site)))
}

fn program_in(folders: &[PathBuf], name: &str) -> Option<PathBuf> {
    folders.iter().map(|folder| folder.join(format!("{name}{EXE_SUFFIX}"))).find(|path| path.is_file())
}

fn on_path(name: &str) -> Option<PathBuf> {
    program_in(&paths_in("PATH"), name)
}

/// How to get NVIDIA's packages with these names, in the CUDA version that the driver supports.
fn install(thirteen: &[&str], twelve: &[&str]) -> String {
    let packages: Vec<String> = match driver::version() {
        Some(version) if version < 13_000 => twelve.iter().map(|name| format!("nvidia-{name}-cu12")).collect(),
        _ => thirteen.iter().map(|name| format!("nvidia-{name}")).collect(),
    };
    format!("run `pip install {}`, or install the CUDA toolkit and point CUDA_HOME at it", packages.join(" "))
}

/// How to get NVRTC and its headers.
pub fn install_compiler() -> String {
    install(
        &["cuda-nvrtc", "cuda-runtime", "cuda-crt", "cuda-cccl"],
        &["cuda-nvrtc", "cuda-runtime", "cuda-nvcc", "cuda-cccl"],
    )
}

/// NVRTC, and the headers that came with it.
#[derive(Clone, Debug)]
pub struct Compiler {
    pub library: PathBuf,
    pub headers: Vec<PathBuf>,
}

impl Compiler {
    /// The first that has all the common headers, or else the first.
    pub fn find() -> Result<Self> {
        let mut first = None;
        for installation in installations() {
            let Some(library) = installation.library("nvrtc") else { continue };
            let compiler = Self { library, headers: installation.headers };
            if compiler.missing_header().is_none() {
                return Ok(compiler);
            }
            first.get_or_insert(compiler);
        }
        first.ok_or_else(|| Diagnostic::unchecked("NVRTC, the CUDA compiler, was not found").hint(install_compiler()))
    }

    pub fn missing_header(&self) -> Option<&'static str> {
        COMMON_HEADERS.into_iter().find(|header| !self.headers.iter().any(|folder| folder.join(header).is_file()))
    }

    /// Such as `13.0`.
    pub fn headers_version(&self) -> Option<String> {
        let read = |folder: &PathBuf| std::fs::read_to_string(folder.join("cuda_runtime_api.h")).ok();
        let header = self.headers.iter().find_map(read)?;
        let version = header.lines().find_map(|line| line.strip_prefix("#define CUDART_VERSION")?.trim().parse().ok());
        version.map(driver::version_text)
    }
}

pub fn cublas() -> Result<PathBuf> {
    let found = installations().find_map(|installation| installation.library("cublas"));
    found.ok_or_else(|| Diagnostic::unchecked("cuBLAS was not found").hint(install(&["cublas"], &["cublas"])))
}

pub fn nvdisasm() -> Result<PathBuf> {
    let found = installations().find_map(|installation| program_in(&installation.programs, "nvdisasm"));
    found.or_else(|| on_path("nvdisasm")).ok_or_else(|| {
        Diagnostic::unchecked("nvdisasm was not found")
            .hint("run `pip install nvidia-cuda-nvdisasm`, or install the CUDA toolkit and point CUDA_HOME at it")
    })
}

/// The headers of an installed Python package.
#[derive(Clone, Debug, PartialEq)]
pub struct Package {
    pub version: String,
    pub headers: Vec<PathBuf>,
}

impl Package {
    pub fn find(name: &str) -> Result<Self> {
        named_sites().into_iter().chain(python_sites()).find_map(|site| Self::in_site(&site, name)).ok_or_else(|| {
            Diagnostic::unchecked(format!("the Python package `{name}`, whose headers it includes, was not found"))
                .hint(format!("run `pip install {name}`"))
        })
    }

    fn in_site(site: &Path, name: &str) -> Option<Self> {
        let normal = |name: &str| name.to_lowercase().replace(['-', '.'], "_");
        entries(site).into_iter().find_map(|info| {
            let (own, version) = info.file_name()?.to_str()?.strip_suffix(".dist-info")?.rsplit_once('-')?;
            (normal(own) == normal(name)).then_some(())?;
            let files = std::fs::read_to_string(info.join("RECORD")).ok()?;
            let folders = files.lines().filter_map(|file| Some(site.join(file.split_once("/include/")?.0)));
            let mut headers: Vec<_> = folders.map(|folder| folder.join("include")).collect();
            headers.sort();
            headers.dedup();
            Some(Self { version: version.to_owned(), headers })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn folder_with(files: &[(&str, &str)]) -> tempfile::TempDir {
        let folder = tempfile::tempdir().unwrap();
        for (path, text) in files {
            let path = folder.path().join(path);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        folder
    }

    #[test]
    fn library_names_give_their_major_version() {
        for (file, major) in [
            ("libnvrtc.so.13", Some(13)),
            ("libnvrtc.so.12.6.85", Some(12)),
            ("nvrtc64_120_0.dll", Some(12)),
            ("libnvrtc.alt.so.13", None),
            ("nvrtc64_120_0.alt.dll", None),
            ("libnvrtc-builtins.so.13.0", None),
            ("libnvrtc.so", None),
        ] {
            assert_eq!(major_version(file, "nvrtc"), major, "{file}");
        }
    }

    #[test]
    fn the_packages_of_cuda_12_add_up_to_an_installation() {
        let site = folder_with(&[
            ("nvidia/cuda_runtime/include/cuda_fp16.h", ""),
            ("nvidia/cuda_runtime/include/cuda_runtime_api.h", "#define CUDART_VERSION  12060\n"),
            ("nvidia/cuda_nvcc/include/crt/mma.h", ""),
        ]);
        let [thirteen, twelve] = Installation::of_packages(site.path());
        assert!(thirteen.headers.is_empty());
        let compiler = Compiler { library: PathBuf::new(), headers: twelve.headers };
        assert_eq!(compiler.headers_version().as_deref(), Some("12.6"));
        assert_eq!(compiler.missing_header(), Some("cuda/std/cstdint"));
    }

    #[test]
    fn a_package_gives_its_version_and_header_folders() {
        let files = "a/b/include/x.h,,\na/b/include/deep/include/y.h,,\na/__init__.py,,\n";
        let site = folder_with(&[("some_headers-1.2.1.dist-info/RECORD", files)]);
        let expected = Package { version: "1.2.1".to_owned(), headers: vec![site.path().join("a/b/include")] };
        assert_eq!(Package::in_site(site.path(), "Some-Headers"), Some(expected));
        assert_eq!(Package::in_site(site.path(), "some"), None);
    }
}
