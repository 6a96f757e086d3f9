//! Asking git. Only `sign` and `diff` do.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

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

/// Reads files out of commits. One process serves them all, since starting git takes longer than reading a file.
pub struct Files {
    git: Child,
    answers: BufReader<ChildStdout>,
}

impl Files {
    /// `None` if git is not installed.
    pub fn open(folder: &Path) -> Option<Self> {
        let mut git = Command::new("git");
        git.args(["cat-file", "--batch"]).current_dir(folder);
        let mut git = git.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()?;
        Some(Self { answers: BufReader::new(git.stdout.take()?), git })
    }

    /// `path` starts from the folder. `None` if the commit has no such file.
    pub fn read(&mut self, commit: &str, path: &str) -> Option<Vec<u8>> {
        // A line break would end the question.
        if path.contains(['\n', '\r']) {
            return None;
        }
        self.read_object(&format!("{commit}:./{path}"))
    }

    /// The same for any name that git has for a file's contents. A hash is the fastest.
    pub fn read_object(&mut self, name: &str) -> Option<Vec<u8>> {
        self.git.stdin.as_ref()?.write_all(format!("{name}\n").as_bytes()).ok()?;
        // Git answers with `NAME missing`, or with `HASH KIND SIZE` and then the contents and a line break.
        let mut header = String::new();
        self.answers.read_line(&mut header).ok()?;
        let (hash_and_kind, size) = header.trim_end().rsplit_once(' ')?;
        let mut bytes = vec![0; size.parse::<usize>().ok()? + 1];
        self.answers.read_exact(&mut bytes).ok()?;
        bytes.pop();
        hash_and_kind.ends_with(" blob").then_some(bytes)
    }
}

impl Drop for Files {
    /// Waiting closes git's input, and so ends it.
    fn drop(&mut self) {
        let _ = self.git.wait();
    }
}
