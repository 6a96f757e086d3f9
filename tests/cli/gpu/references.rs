//! The GPU makes inputs and references, and compares outputs, with the same bits as the CPU.
//!
//! The GPU computes no powers, so `^1` leaves a reference to the CPU without changing its value.

use std::collections::BTreeMap;
use std::sync::PoisonError;

use super::{CONFIG, GPU, measure, metrics, on_gpu, site};
use crate::support::{Said, Site};

const COPY: &str = "builtin: copy
params: { type: float, fill: { uniform: [-1, 1] }, reference: x, atol: 0 }
args:
  - { name: out, type: $type, shape: [3, 601, 601], role: output }
  - { name: x, type: $type, shape: [3, 601, 601], fill: $fill }
check: { out: { reference: $reference, atol: $atol } }\n";

/// Each case is the parameters of a copy, and its reference. The GPU and the CPU must give it the very same errors.
fn assert_same_errors(cases: &[(String, String)]) {
    let mut runs = String::new();
    for (number, (params, reference)) in cases.iter().enumerate() {
        runs += &format!("  gpu_{number}: {{ {params}, reference: '{reference}' }}\n");
        runs += &format!("  cpu_{number}: {{ {params}, reference: '({reference})^1' }}\n");
    }
    let site = Site::new();
    site.file("kernels/copy.yaml", COPY).entry("a", &format!("```measured\nkernel: copy\nruns:\n{runs}```"));
    let _shared = GPU.read().unwrap_or_else(PoisonError::into_inner);
    let said = Said::of(on_gpu(&site, "measure --json").env("GLOSSGEN_TRACE", "1"));
    assert_eq!(said.stderr.matches("the GPU confirmed `out`").count(), cases.len(), "{}", said.stdout);
    let report = said.status(0).json();

    let mut errors: BTreeMap<String, Vec<_>> = BTreeMap::new();
    for run in report["runs"].as_array().unwrap() {
        let case = run["params"].to_string().replace(['(', ')'], "").replace("^1", "");
        let figures = ["max_error", "rms_error", "gate", "digits"].map(|name| run["metrics"][name].as_f64().unwrap());
        errors.entry(case).or_default().push(figures);
    }
    assert_eq!(errors.len(), cases.len());
    for (case, both) in errors {
        assert_eq!(both[0], both[1], "{case}");
    }
}

#[test]
#[ignore = "needs a GPU"]
fn the_gpu_makes_and_reads_the_same_numbers_as_the_cpu_in_every_type() {
    let floats = ["double", "float", "half", "__nv_bfloat16", "__nv_fp8_e4m3", "__nv_fp8_e5m2"];
    let mut inputs = Vec::new();
    for fill in ["uniform: [-0.3, 440]", "uniform: [-0.01, 0.01]", "integers: [-300, 300]", "normal: [0.1, 3]"] {
        inputs.extend(floats.map(|ty| (ty, fill)));
    }
    inputs.extend(["char", "short", "int", "long long"].map(|ty| (ty, "integers: [-128, 127]")));
    inputs.extend([("uint8_t", "integers: [0, 255]"), ("unsigned", "integers: [7, 4294967295]")]);
    // No error is allowed.
    let case = |(ty, fill): &(&str, &str)| (format!("type: {ty}, fill: {{ {fill} }}"), "x".to_owned());
    assert_same_errors(&Vec::from_iter(inputs.iter().map(case)));
}

#[test]
#[ignore = "needs a GPU"]
fn the_gpu_computes_the_same_references_as_the_cpu() {
    let small_terms = [
        "x * x * 0.7 + x * 0.3",
        "-sqrt(abs(x)) / 3",
        "floor(7 * x) % 0.9",
        "min(x, 0.1) - max(x, -0.2)",
        "(row - 2 * column + batch) / 601",
        "transpose(x)",
        "x[(7 * i + 5) % 1083603]",
        "x[2 - batch, column, 600 - row]",
        "min(x[i + 1], 0.5)",
    ];
    let case = |term: &&str| ("atol: 0.1".to_owned(), format!("x + ({term}) / 100"));
    assert_same_errors(&Vec::from_iter(small_terms.iter().map(case)));
}

#[test]
#[ignore = "needs a GPU"]
fn a_large_output_is_refused_for_the_same_reasons_as_a_small_one() {
    let cases = [
        ("wrong", "atol: 1e-6", "in 1 of 33554688 elements: `out[777]` is 5.0"),
        ("lazy", "atol: 1e-6", "`out[33554687]` was never written"),
        ("reads_its_output", "atol: 1e-6", "`out[0]` is NaN"),
        ("good", "atol: 2", "an output of zeros would pass"),
    ];
    let site = site("good");
    let mut runs = String::new();
    for (function, tolerance, _) in cases {
        let config = CONFIG.replace("n: 65536, function: good", &format!("n: 33554688, function: {function}"));
        site.file(&format!("kernels/{function}.yaml"), config.replace("atol: 1e-6", tolerance));
        runs += &format!("  {function}: {{ kernel: {function} }}\n");
    }
    site.entry("a", &format!("```measured\nruns:\n{runs}```"));
    let said = measure(&site);
    for (.., message) in cases {
        said.status(1).says(message);
    }
}

#[test]
#[ignore = "needs a GPU"]
fn one_wrong_element_fails_after_a_run_that_passed_the_same_check() {
    let site = site("wrong");
    site.edit("kernels/good.yaml", "2 * x", "2 * x^1").edit("kernels/subject.yaml", "2 * x", "2 * x^1");
    site.entry(
        "a",
        "```measured\nparams: { n: 2^20 }\nruns:\n  first: { kernel: good }\n  it: { kernel: subject }\n```",
    );
    measure(&site).status(1).says("in 1 of 1048576 elements: `out[777]` is 5.0");
}

#[test]
#[ignore = "needs a GPU"]
fn a_large_reference_product_with_ragged_edges_agrees_with_cublas() {
    let site = site("good");
    site.file(
        "kernels/subject.yaml",
        "builtin: cublas_gemm\nargs:
  - { name: c, type: double, shape: [1501, 1403], role: output }
  - { name: a, type: double, shape: [1501, 1299] }
  - { name: b, type: double, shape: [1299, 1403] }\ncheck: { c: { reference: 'matmul(a^1, b)', atol: 1e-11 } }\n",
    );
    assert!(metrics(&site)["digits"].as_f64() > Some(13.0));
}
