//! Asking git. Only `sign` and `diff` do.

use std::path::Path;
use std::process::{Command, Stdio};

/// What git prints in this folder. `None` if it fails or is not installed.
pub fn bytes(folder: &Path, arguments: &[&str]) -> Option<Vec<u8>> {
    let mut git = Command::new("git");
    let output =
        git.arg("--literal-pathspecs").args(arguments).current_dir(folder).stdin(Stdio::null()).output().ok()?;
    output.status.success().then_some(output.stdout)
}

/// The same as text, without white space at its ends. `None` also if it prints nothing.
pub fn text(folder: &Path, arguments: &[&str]) -> Option<String> {
    let text = String::from_utf8(bytes(folder, arguments)?).ok()?;
    Some(text.trim().to_owned()).filter(|text| !text.is_empty())
}
