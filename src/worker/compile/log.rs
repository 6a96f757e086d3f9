//! Reads what NVRTC says.

use super::build::Program;
use crate::base::diag::count;
use crate::cuda::toolkit::{self, Compiler};
use crate::model::outcome::{Failure, Outcome};

/// What the log calls the file in which NVRTC looks up the kernels' names.
const NAME_MAP: &str = "__nv_name_map";

/// Only the PTX gives the version in full.
pub fn compiler_version(ptx: &str) -> Option<&str> {
    ptx.lines().find_map(|line| Some(line.strip_prefix("// Cuda compilation tools")?.rsplit_once(", V")?.1.trim()))
}

/// An error of the log.
struct Complaint<'a> {
    place: Option<(&'a str, usize)>,
    text: &'a str,
    line: &'a str,
}

/// Reads `a.cu(3): error: text`, `a.cu(3): catastrophic error: text`, `nvrtc: error: text` and `ptxas error   : text`.
fn complaint(line: &str) -> Option<Complaint<'_>> {
    if line.starts_with(char::is_whitespace) {
        return None;
    }
    let parts = line.match_indices(": ").map(|(at, _)| (&line[..at], &line[at + 2..]));
    let is_error = |head: &str| head.trim_end().split(" #").next().is_some_and(|head| head.ends_with("error"));
    let (head, text) = parts.take(2).find(|(head, _)| is_error(head))?;
    let place = || {
        let (file, number) = head.split_once("): ")?.0.rsplit_once('(')?;
        Some((file, number.parse().ok()?))
    };
    Some(Complaint { place: place(), text, line })
}

pub fn explain(log: &str, program: &Program, compiler: &Compiler) -> Outcome {
    let complaints: Vec<_> = log.lines().filter_map(complaint).collect();
    let Some(first) = complaints.first() else {
        return Failure::new(format!("it does not compile: {}", log.trim())).key(&["source"]).failed();
    };
    if first.text.contains("invalid value for --gpu-architecture") {
        return Failure::new(format!("this NVRTC cannot compile for {}", program.architecture))
            .hint("install an NVRTC of a CUDA version that supports this GPU")
            .unchecked();
    }
    let in_site = |(file, line): (&str, usize)| {
        Some((crate::base::paths::join("", file)?, line))
            .filter(|(path, _)| program.files.iter().any(|file| file.path == *path))
    };
    // An error inside an outside template is shown where the site's code instantiates it.
    let instantiations = log.lines().filter_map(|line| {
        let (number, file) = line.rsplit_once(" at line ")?.1.split_once(" of ")?;
        Some((file.trim(), number.parse().ok()?))
    });
    let line = first.place.into_iter().chain(instantiations).find_map(in_site);
    let mut failure = Failure { line, ..Failure::new(format!("it does not compile: {}", first.text)) };

    if first.text.contains("open source file") && compiler.missing_header().is_some() {
        let quoted = first.text.split('"').nth(1).map(|name| format!("\"{name}\"")).unwrap_or_default();
        if !program.files.iter().any(|file| file.text.contains(&quoted)) {
            failure.message = format!("the CUDA header {quoted} was not found");
            return failure.hint(toolkit::install_compiler()).unchecked();
        }
    }
    if first.place.is_some_and(|(file, _)| file == NAME_MAP) {
        let message = format!("{} has no such kernel: {}", program.files[0].path, first.text);
        let hint = "name a `__global__` function, with all its template arguments";
        return Failure::new(message).hint(hint).key(&["function"]).failed();
    }
    let others = complaints[1..].iter().filter(|other| other.place.is_none_or(|(file, _)| file != NAME_MAP));
    let others: Vec<_> = others.map(|other| other.line).collect();
    if !others.is_empty() {
        failure = failure.hint(format!("{}:\n{}", count(others.len(), "more error", "more errors"), others.join("\n")));
    }
    failure.key(&[if first.line.starts_with("nvrtc:") { "options" } else { "source" }]).failed()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn errors_are_told_from_warnings_and_quoted_source() {
        let read = |line| complaint(line).map(|complaint| (complaint.place, complaint.text));
        assert_eq!(read("k/a (1).cu(3): error: no x: y"), Some((Some(("k/a (1).cu", 3)), "no x: y")));
        assert_eq!(read("a.cu(1): catastrophic error: gone"), Some((Some(("a.cu", 1)), "gone")));
        assert_eq!(read("a.cu(1): error #20-D: odd"), Some((Some(("a.cu", 1)), "odd")));
        assert_eq!(read("ptxas application ptx input, line 21; error   : bad"), Some((None, "bad")));
        assert_eq!(read("nvrtc: error: unrecognized option"), Some((None, "unrecognized option")));
        assert_eq!(read("a.cu(1): warning #177-D: variable error: unused"), None);
        assert_eq!(read("  goto error: 1;"), None);
        assert_eq!(read("2 errors detected in the compilation of \"a.cu\"."), None);
    }

    #[test]
    fn the_version_is_read() {
        assert_eq!(compiler_version("//\n// Cuda compilation tools, release 13.0, V13.0.88\n"), Some("13.0.88"));
    }
}
