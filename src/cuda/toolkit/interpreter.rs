//! What the Python interpreter says of itself, when interpreter.py asks it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde::Deserialize;

use crate::base::diag::{Diagnostic, Result};

#[derive(Deserialize)]
pub struct Interpreter {
    /// The real program, where the one that was started is a wrapper.
    pub executable: PathBuf,
    pub version: String,
    library: Option<PathBuf>,
    /// The versions of its GPU packages, by the name under which each is imported.
    pub packages: BTreeMap<String, String>,
}

impl Interpreter {
    pub fn ask() -> Result<Self> {
        let python = super::python()?;
        let output = Command::new(&python).args(["-c", include_str!("interpreter.py")]).stdin(Stdio::null()).output();
        let printed = output.map(|output| String::from_utf8_lossy(&output.stdout).into_owned()).unwrap_or_default();
        serde_json::from_str(printed.lines().last().unwrap_or_default()).map_err(|_| {
            Diagnostic::unchecked(format!("{} does not work as Python 3.9 or later", python.display()))
                .hint("point GLOSSGEN_PYTHON at another interpreter")
        })
    }

    /// Its shared library, which the worker loads.
    pub fn library(&self) -> Result<&Path> {
        self.library.as_deref().ok_or_else(|| {
            let hint = "on Debian, run `apt install libpython3-dev`; or point GLOSSGEN_PYTHON at a Python built with \
                        --enable-shared";
            Diagnostic::unchecked(format!("{} has no shared library", self.executable.display())).hint(hint)
        })
    }
}
