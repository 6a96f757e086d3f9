//! What a Python file can import, what it leaves to the next run, and the values that it gives back.

use std::process::Command;

use super::host_code::{python, script, subject};
use crate::support::{Said, Site};

/// The time of one launch.
const ONCE: f64 = 8.192e-6;

/// functions.py, and a function `run` that launches `helper.N` times. `import` defines `helper`.
fn with_helper(import: &str) -> String {
    let run = "def run(out, x, n):\n    for _ in range(helper.N):\n        plain(out, x, n)";
    format!("{}\n{import}\n{run}\n", include_str!("functions.py"))
}

/// `measure --json`, with this folder of the site on PYTHONPATH too.
fn measure_with_path(site: &Site, folder: &str) -> Command {
    let mut command = site.stand_in_command("measure --json", &[]);
    let inherited = std::env::var("PYTHONPATH").map(|paths| format!(":{paths}")).unwrap_or_default();
    command.env("PYTHONPATH", format!("{folder}{inherited}"));
    command
}

#[test]
#[ignore = "needs NVRTC and Python"]
fn a_run_inherits_no_module_or_variable_from_another() {
    for import in [
        "from lib import helper",
        "import lib.helper as helper",
        "sys.path.insert(0, 'lib')\nimport helper",
        "import lib.helper as helper\nhelper.N = int(os.environ.setdefault('TEST_LAUNCHES', str(helper.N)))",
    ] {
        let site = python("run");
        let config = site.read("kernels/subject.yaml") + "files: [lib]\n";
        for (folder, launches) in [("one", 1), ("two", 2)] {
            site.file(&format!("kernels/{folder}/functions.py"), with_helper(import));
            site.file(&format!("kernels/{folder}/lib/helper.py"), format!("N = {launches}\n"));
            site.file(&format!("kernels/{folder}/k.yaml"), &config);
        }
        site.entry("a", "```measured\nruns: { a: { kernel: one/k }, b: { kernel: two/k } }\n```");
        let said = site.on_stand_in("measure --json").status(0).json();
        assert_eq!([0, 1].map(|run| said["runs"][run]["metrics"]["time"].clone()), [ONCE, 2.0 * ONCE], "{import}");
    }
}

#[test]
#[ignore = "needs NVRTC and Python"]
fn a_file_of_the_site_is_imported_only_if_it_is_listed() {
    for (import, folder, listed) in [
        ("import importlib\nhelper = importlib.import_module('helper')", "kernels", "helper.py"),
        ("import helper", "lib", "../lib/helper.py"),
    ] {
        let site = python("run");
        site.file("kernels/functions.py", with_helper(import)).file(&format!("{folder}/helper.py"), "N = 2\n");
        Said::of(&mut measure_with_path(&site, folder)).status(1).says(&format!("add {folder}/helper.py to `files`"));
        site.edit("kernels/subject.yaml", "check:", &format!("files: [{listed}]\ncheck:"));
        assert_eq!(subject(Said::of(&mut measure_with_path(&site, folder)).status(0))["metrics"]["time"], 2.0 * ONCE);
    }
}

#[test]
#[ignore = "needs NVRTC and Python"]
fn a_command_finds_only_listed_files_and_installed_packages_on_pythonpath() {
    let site = script("python3 -c 'import helper'", "");
    site.file("lib/helper.py", "print('took 1 ms\\nPASSED')\n");
    Said::of(&mut measure_with_path(&site, &site.path("lib").to_string_lossy())).status(1).says("No module named");
    site.file("lib/helper-1.0.dist-info/METADATA", "");
    Said::of(&mut measure_with_path(&site, &site.path("lib").to_string_lossy())).status(0);
}

#[test]
#[ignore = "needs NVRTC and Python"]
fn a_returned_number_must_fit_its_reading() {
    for (number, fits) in [("7", true), ("7.6", false), ("-1", false), ("2**40", false)] {
        let site = python("run");
        let reading = "{ name: hops, type: unsigned, shape: 1, role: reading }";
        site.edit("kernels/subject.yaml", "check:", &format!("  - {reading}\ncheck:"));
        let run = format!("def run(out, x, n, hops):\n    plain(out, x, n)\n    return out, {number}");
        site.file("kernels/functions.py", format!("{}\n{run}\n", include_str!("functions.py")));
        let said = site.on_stand_in("measure --json");
        if fits {
            assert_eq!(subject(said.status(0))["metrics"]["hops"], 7.0);
        } else {
            said.status(1).says("for `hops`, whose type is");
        }
    }
}

#[test]
#[ignore = "needs NVRTC, Python and NumPy"]
fn a_numpy_reference_returns_its_output_or_writes_it() {
    for function in ["truth(x, n): return 2 * x", "truth(out, x, n): out[:] = 2 * x", "truth(x, n): x *= 2; return x"] {
        let site = super::between_good_runs("good");
        site.file("kernels/truth.py", format!("import numpy\ndef {function}\n"));
        site.edit("kernels/subject.yaml", "2 * x", "{ source: truth.py, host: truth }");
        site.on_stand_in("measure").status(0);
    }
}
