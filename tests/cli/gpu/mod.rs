//! The guards and the errors, on a real GPU: `cargo test --test cli -- --ignored gpu`.

mod examples;
mod host_code;
mod processes;
mod references;

use std::process::Command;
use std::sync::{PoisonError, RwLock};

use serde_json::Value;

use crate::support::{Said, Site};

/// Tests may share the GPU, since glossgens take turns. One that loads it from outside needs it alone.
static GPU: RwLock<()> = RwLock::new(());

const CONFIG: &str = "source: kernels.cu
params: { n: 65536, function: good }
function: $function
grid: n / 256
block: 256
args:
  - { name: out, type: float, shape: n, role: output }
  - { name: x, type: float, shape: n }
  - { name: count, type: int, value: n }
check:
  out: { reference: 2 * x, atol: 1e-6 }
";

/// The kernel `subject`, between two good runs.
fn site(function: &str) -> Site {
    let site = Site::new();
    site.file("kernels/kernels.cu", include_str!("kernels.cu"))
        .file("kernels/good.yaml", CONFIG)
        .file("kernels/subject.yaml", CONFIG.replace("function: good", &format!("function: {function}")))
        .entry("a", "```measured\nkernel: good\nruns:\n  small: { n: 256 }\n  it: { kernel: subject }\n  large: { n: 1048576 }\n```");
    site
}

fn on_gpu(site: &Site, line: &str) -> Command {
    let mut command = site.command_line(line);
    match std::env::var_os("CUDA_VISIBLE_DEVICES") {
        Some(devices) => command.env("CUDA_VISIBLE_DEVICES", devices),
        None => command.env_remove("CUDA_VISIBLE_DEVICES"),
    };
    command
}

fn measure(site: &Site) -> Said {
    let _shared = GPU.read().unwrap_or_else(PoisonError::into_inner);
    Said::of(&mut on_gpu(site, "measure --json"))
}

/// The subject has no record, for this reason, and the good runs have theirs.
#[track_caller]
fn refused(site: &Site, status: i32, message: &str) {
    measure(site).status(status).says(message);
    let records: Vec<String> = site.tree("measurements").into_keys().filter(|path| path.ends_with(".json")).collect();
    assert!(records.len() == 2 && records.iter().all(|path| path.contains("good")), "{records:?}");
}

#[track_caller]
fn metrics(site: &Site) -> Value {
    let said = measure(site).status(0).json();
    said["runs"].as_array().unwrap().iter().find(|run| run["kernel"] == "subject").unwrap()["metrics"].clone()
}

/// Tests in which the subject is a function of kernels.cu, with edits to its configuration.
macro_rules! refusals {
    ($($test:ident: $function:literal $(, $from:literal => $to:literal)*; $status:literal, $message:literal;)*) => {$(
        #[test]
        #[ignore = "needs a GPU"]
        fn $test() {
            let site = site($function);
            $(site.edit("kernels/subject.yaml", $from, $to);)*
            refused(&site, $status, $message);
        }
    )*};
}

refusals! {
    one_wrong_element: "wrong"; 1, "fails its check in 1 of 65536 elements: `out[777]` is 5.0";
    an_unwritten_element: "lazy"; 1, "`out[65535]` was never written";
    reading_the_poisoned_output: "reads_its_output"; 1, "`out[0]` is NaN";
    a_write_past_the_end: "copies_past_the_end"; 1, "bytes past the end";
    a_write_before_the_start: "writes_before_the_start"; 1, "outside `out`, up to 8 bytes before the start";
    a_changed_input: "spoils_its_input"; 1, "the kernel changed its input `x`";
    work_skipped_after_the_first_launch: "works_only_once"; 1, "the first launch was right, but in a later one";
    a_check_that_zeros_pass: "good", "atol: 1e-6" => "atol: 2"; 1, "an output of zeros would pass";
    too_many_operations: "good", "check:" => "work: { flops: 1e12, pipe: fp32 }\ncheck:"; 1, "above this GPU's limit";
    too_many_bytes: "good", "check:" => "work: { bytes: 1e10 }\ncheck:"; 1, "above this GPU's limit";
    an_illegal_address: "crashes"; 1, "the kernel crashed: an illegal memory access";
    a_hang: "hangs", "check:" => "timeout: 1 s\ncheck:"; 1, "it did not finish within 1 s";
    too_little_memory: "good", "shape: n }" => "shape: 2^38 }", "2 * x" => "'2 * x[i]'"; 3, "there is not enough memory";
    a_time_that_never_settles: "erratic"; 3, "too noisy";
    an_unknown_function: "absent"; 1, "kernels/kernels.cu has no such kernel";
    a_missing_argument: "good", "  - { name: count, type: int, value: n }\n" => ""; 1, "takes 3 arguments, but is given 2";
    an_argument_of_another_type: "good", "type: int" => "type: float"; 1, "parameter 3 of `good` is of type `int`";
    too_much_shared_memory: "good", "check:" => "shared_memory: 2^20\ncheck:"; 1, "bytes of dynamic shared memory";
    a_missing_package: "good", "check:" => "include: [{ package: not-installed }]\ncheck:"; 3, "pip install not-installed";
}

#[test]
#[ignore = "needs a GPU"]
fn compile_errors_name_their_lines_in_headers_too() {
    let site = site("good");
    site.file("kernels/deep/broken.cu", "#include \"../broken.cuh\"\n__global__ void good() { second; }\n")
        .file("kernels/broken.cuh", "\n\n__device__ int f() { return first; }\n")
        .edit("kernels/subject.yaml", "kernels.cu", "deep/broken.cu");
    refused(&site, 1, "kernels/broken.cuh:3");
    measure(&site).says("\"first\" is undefined").says("\"second\" is undefined");
}

#[test]
#[ignore = "needs a GPU"]
fn a_good_run_has_its_figures_and_verifies() {
    let site = site("prints");
    let metrics = metrics(&site);
    assert_eq!((&metrics["deterministic"], &metrics["max_error"]), (&true.into(), &0.0.into()));
    assert!(metrics["registers"].as_u64() > Some(0) && metrics["sass"]["LDG"] == 1, "{metrics}");
    site.edit("content/a.md", "  it: { kernel: subject }\n", "");
    let _shared = GPU.read().unwrap_or_else(PoisonError::into_inner);
    Said::of(&mut on_gpu(&site, "verify")).status(0);
}

#[test]
#[ignore = "needs a GPU"]
fn other_bits_in_each_launch_are_noted() {
    assert_eq!(metrics(&site("wobbles"))["deterministic"], false);
}

#[test]
#[ignore = "needs a GPU"]
fn an_apparent_rate_may_exceed_the_limit() {
    let site = site("good");
    site.edit("kernels/subject.yaml", "check:", "work: { flops: 1e12, pipe: fp32, apparent: true }\ncheck:");
    assert!(metrics(&site)["of_peak"].as_f64() > Some(1.0));
}

#[test]
#[ignore = "needs a GPU"]
fn inouts_and_scratch_are_reset_for_every_launch() {
    let site = site("good");
    site.file(
        "kernels/subject.yaml",
        "source: kernels.cu\nfunction: in_place\ngrid: 4\nblock: 256\nargs:
  - { name: x, type: float, shape: 1024, role: inout, fill: i }
  - { name: scratch, type: int, shape: 1024, role: scratch }\ncheck: { x: { reference: 2 * x } }\n",
    );
    assert_eq!(metrics(&site)["deterministic"], true);
}

#[test]
#[ignore = "needs a GPU"]
fn a_reference_kernel_can_read_unrounded_inputs() {
    let site = site("good");
    site.file(
        "kernels/subject.yaml",
        "source: kernels.cu\nfunction: widen<half>\ngrid: 4\nblock: 256\nargs:
  - { name: out, type: double, shape: 1024, role: output }
  - { name: x, type: half, shape: 1024 }\ncheck:
  out: { reference: { function: same, grid: 4, block: 256, args: [out, x] }, inputs: unrounded, atol: 1 / 2^12 }\n",
    );
    assert!(metrics(&site)["gate"].as_f64() > Some(0.9));
}

#[test]
#[ignore = "needs a GPU"]
fn blocks_of_a_cluster_share_their_memory() {
    let site = site("swaps_in_a_cluster");
    site.file("kernels/cluster.cu", include_str!("cluster.cu")).edit(
        "kernels/subject.yaml",
        "kernels.cu",
        "cluster.cu\ncluster: 2\ncompute: '>= 9.0'",
    );
    assert_eq!(metrics(&site)["max_error"], 0.0);
}

#[test]
#[ignore = "needs a GPU"]
fn structs_constants_and_cooperative_launches_work_under_both_compilers() {
    for compiler in ["nvrtc", "nvcc"] {
        let site = site("good");
        let config = "source: arguments.cu\nfunction: mirrored\ngrid: sm_count\nblock: 64\ncooperative: true\nargs:
  - name: problem
    fields:
      - { name: tag, type: char, value: 1 }
      - { name: out, type: float, shape: 64 * sm_count, role: output }
      - { name: offset, type: short, value: 10 }
      - name: input
        fields: [{ name: x, type: float, shape: 64 * sm_count }, { name: scale, type: float, value: 3 }]
  - { name: table, type: float, shape: 4, memory: constant }
  - { name: staged, type: float, shape: 64 * sm_count, role: scratch }
check:\n  out: { reference: 'scale * x[64 * sm_count - 1 - i] + table[i % 4] + 11', atol: 1e-5 }\n";
        site.file("kernels/arguments.cu", include_str!("arguments.cu"));
        site.file("kernels/subject.yaml", format!("compiler: {compiler}\n{config}"));
        assert_eq!(metrics(&site)["deterministic"], true);
    }
}

#[test]
#[ignore = "needs a GPU"]
fn the_templates_of_every_kind_run_as_they_are() {
    let site = Site::new();
    for kind in ["kernel", "nvcc", "cpp", "python", "command"] {
        site.run(&format!("new --kernel my-{kind} --kind {kind}")).status(0);
        site.entry(kind, &format!("```measured\nkernel: my-{kind}\n```"));
    }
    assert_eq!(measure(&site).status(0).json()["counts"]["measured"], 5);
}

#[test]
#[ignore = "needs a GPU"]
fn counters_cover_one_launch_or_all_of_several_whatever_the_cache() {
    let counters = "counters: [dram_read, loads: l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum]\ncheck:";
    let twice = "launches: [{ function: good, grid: n / 256, block: 256, repeat: 2 }]";
    let read = |from: &str, to: &str| {
        let site = site("good");
        site.edit("kernels/subject.yaml", "check:", counters).edit("kernels/subject.yaml", from, to);
        let metrics = metrics(&site);
        (metrics["loads"].as_f64().unwrap(), metrics["dram_read"].as_f64().unwrap() >= 4.0 * 65536.0)
    };
    assert_eq!(read("block: 256", "block: 256\nl2: clean"), (2048.0, true));
    assert_eq!(read("block: 256", "block: 256\nl2: warm"), (2048.0, false));
    assert_eq!(read("function: $function\ngrid: n / 256\nblock: 256", twice), (4096.0, true));
    let site = site("good");
    refused(site.edit("kernels/subject.yaml", "check:", "counters: { odd: no__such.sum }\ncheck:"), 1, "no counter");
}

#[test]
#[ignore = "needs a GPU"]
fn runs_with_different_counters_share_a_batch() {
    let site = site("good");
    site.edit("kernels/good.yaml", "check:", "counters: [dram_read]\ncheck:");
    site.edit("kernels/subject.yaml", "check:", "counters: [sectors_per_request]\ncheck:");
    assert_eq!(metrics(&site)["sectors_per_request"], 4.0);
}
