//! C++ and Python functions on a real GPU. These need nvcc, PyTorch and CuPy.

use serde_json::Value;

use super::measure;
use crate::support::{Said, Site};

/// One run for each of these functions of the file, on a short and on a long buffer.
fn site(file: &str, text: &str, more: &str, short: u32, functions: &[&str]) -> Site {
    let site = Site::new();
    let config = format!(
        "source: {file}\nhost: $function\nparams: {{ function: none, n: 1 }}\n{more}\nargs:
  - {{ name: out, type: float, shape: n, role: output }}
  - {{ name: x, type: float, shape: n }}
  - {{ name: count, type: int, value: n }}\ncheck: {{ out: {{ reference: 2 * x }} }}\n"
    );
    let sweep = format!("sweep: {{ function: [{}], n: [{short}, 16777216] }}", functions.join(", "));
    site.file(&format!("kernels/{file}"), text).file("kernels/subject.yaml", config);
    site.entry("a", &format!("```measured\nkernel: subject\n{sweep}\n```"));
    site
}

/// The two runs of a function.
fn runs(said: &Said, function: &str) -> [Value; 2] {
    let all = said.json()["runs"].as_array().unwrap().clone();
    all.into_iter().filter(|run| run["params"]["function"] == function).collect::<Vec<_>>().try_into().unwrap()
}

#[track_caller]
fn fails(said: &Said, function: &str, message: &str) {
    for run in runs(said, function) {
        assert!(run["status"] == "failed" && run["diagnostics"].to_string().contains(message), "{run:#}");
    }
}

/// Both runs are recorded, and the long one takes at least the time in which any GPU can move its bytes.
#[track_caller]
fn passes(site: &Site, said: &Said, function: &str, includes_host: bool) {
    let [short, long] = runs(said, function);
    assert!(short["status"] == "measured" && long["metrics"]["time"].as_f64() > Some(1e-5), "{short:#}{long:#}");
    let glossary = site.glossary();
    let records = glossary.records.models[0].slots.iter().filter_map(|slot| slot.fresh());
    let own = records.filter(|record| record.params["function"].to_string() == function);
    assert_eq!(own.map(|record| record.includes_host).collect::<Vec<_>>(), [includes_host; 2], "{function}");
}

#[test]
#[ignore = "needs a GPU"]
fn a_cpp_function_is_timed_in_full_or_not_at_all() {
    let passing = [
        ("plain", false),
        ("on_the_default_stream", false),
        ("forked_and_joined", false),
        ("only_joined", true),
        ("waits", true),
    ];
    let failing = [
        ("only_forked", "leaves work running"),
        ("never_joined", "leaves work running"),
        ("half_joined", "leaves work running"),
        ("on_a_thread", ""),
        ("keeps_its_first_result", "the same result for other inputs"),
        ("keeps_a_later_result", "its earlier result for other inputs"),
        ("launches_too_many_threads", "`launches_too_many_threads` failed: "),
        ("reads_a_buffer_on_the_host", "SIGSEGV"),
    ];
    let functions = [passing.map(|each| each.0).to_vec(), failing.map(|each| each.0).to_vec()].concat();
    let site = site("functions.cu", include_str!("functions.cu"), "setup: set_up", 1 << 20, &functions);
    let said = measure(&site);
    passing.into_iter().for_each(|(function, includes_host)| passes(&site, &said, function, includes_host));
    failing.into_iter().for_each(|(function, message)| fails(&said, function, message));
}

#[test]
#[ignore = "needs a GPU"]
fn a_pytorch_function_is_timed_in_full_or_not_at_all() {
    let passing = [("in_place", false), ("returned", false), ("joined", false), ("waits", true)];
    let failing = [
        ("never_joined", "leaves work running"),
        ("cached", "the same result for other inputs"),
        ("narrow", "returned a tensor of half for `out`"),
        ("raises", "\"line\":44"),
    ];
    let functions = [passing.map(|each| each.0), failing.map(|each| each.0)].concat();
    let site = site("functions.py", include_str!("functions.py"), "", 1024, &functions);
    let said = measure(&site);
    passing.into_iter().for_each(|(function, includes_host)| passes(&site, &said, function, includes_host));
    failing.into_iter().for_each(|(function, message)| fails(&said, function, message));
}

#[test]
#[ignore = "needs a GPU"]
fn a_cupy_function_gets_dlpack_objects_and_a_numpy_reference_gets_arrays() {
    let text = "import cupy\n\ndef twice(x, n):\n    return 2 * cupy.from_dlpack(x)\n";
    let site = site("twice.py", text, "", 1024, &["twice"]);
    site.file("kernels/truth.py", "import numpy\n\ndef truth(x, n):\n    return numpy.add(x, x)\n");
    site.edit("kernels/subject.yaml", "2 * x", "{ source: truth.py, host: truth }");
    passes(&site, measure(&site).status(0), "twice", false);
}

#[test]
#[ignore = "needs a GPU"]
fn a_cpp_function_can_read_and_write_pinned_memory() {
    let site = site("functions.cu", include_str!("functions.cu"), "", 1024, &["plain"]);
    site.edit("kernels/subject.yaml", "shape: n", "memory: pinned, shape: n");
    passes(&site, measure(&site).status(0), "plain", false);
}
