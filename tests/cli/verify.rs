//! `verify`: drift, claims, shards and reports.

use glossgen::model::outcome::{Failure, Outcome};
use glossgen::model::{Metric, Record};

use crate::scripted::{Scripted, dozen, is_double, pair};
use crate::support::{compiled_by, scale};

/// The doubles take this many times as long as recorded, in one attempt after another.
fn doubles_take(factors: &[f64]) -> Scripted<'_> {
    Scripted::new()
        .changing(|record, attempt| scale(record, Metric::Time, if is_double(record) { factors[attempt] } else { 1.0 }))
}

#[test]
fn an_unchanged_site_agrees_and_no_file_changes() {
    let site = pair("claims: fp64.time > fp32.time");
    let before = site.recorded().tree("");
    doubles_take(&[1.049]).verify(&site).status(0).says("+4.9%").says("2 runs on Test GPU: 2 ok");
    assert_eq!(site.tree(""), before);
}

#[test]
fn drift_either_way_fails_once_a_rerun_confirms_it() {
    let site = pair("");
    site.recorded();
    doubles_take(&[1.08, 1.06]).verify(&site).status(1).says("1 ok, 1 drifted").says("measure --drifted");
    doubles_take(&[0.9, 0.9]).verify(&site).status(1).says("-10.0%");
    doubles_take(&[1.5, 1.0]).verify(&site).status(0);
    doubles_take(&[1.5, 0.5]).verify(&site).status(3).says("too noisy");
}

#[test]
fn drift_that_cannot_be_confirmed_is_not_checked() {
    let machine = Scripted::new().script(|mut record, attempt| {
        scale(&mut record, Metric::Time, 2.0);
        if attempt == 0 { Outcome::Measured(Box::new(record)) } else { Outcome::Unchecked(Failure::new("busy")) }
    });
    machine.verify(pair("").recorded()).status(3).says("2 not checked");
}

#[test]
fn a_microsecond_is_never_drift_by_default() {
    let slower_by = |seconds: f64| {
        Scripted::new().changing(move |record, _| {
            record.readings.set(Metric::Time, record.readings.get(&Metric::Time).unwrap() + seconds)
        })
    };
    let site = pair("params: { n: 100000 }");
    slower_by(0.9e-6).verify(site.recorded()).status(0);
    slower_by(1.1e-6).verify(&site).status(1);
}

#[test]
fn by_default_a_time_may_differ_more_on_another_gpu_of_the_model() {
    let on = |machine: &'static str, factor: f64| {
        Scripted::new().changing(move |record, _| {
            record.machine = Some(machine.to_owned());
            scale(record, Metric::Time, factor);
        })
    };
    let recorded_on_the_first = |more: &str| {
        let site = pair(more);
        site.recorded_on("Test GPU", |record| record.machine = Some("first".to_owned()));
        site
    };
    let long = recorded_on_the_first("params: { n: 10000000 }");
    on("first", 1.06).verify(&long).status(1).says("2 drifted");
    on("second", 1.06).verify(&long).status(0);
    on("second", 0.94).verify(&long).status(0);
    on("second", 1.08).verify(&long).status(1).says("2 drifted");
    on("second", 1.06).verify(&recorded_on_the_first("params: { n: 10000000 }\ntolerance: 5%")).status(1);
    on("second", 1.06).verify(pair("params: { n: 10000000 }").recorded()).status(1);

    // These runs take about 1.2 and 2.4 µs.
    let short = recorded_on_the_first("params: { n: 100000 }");
    on("first", 1.5).verify(&short).status(1).says("1 ok, 1 drifted");
    on("second", 1.5).verify(&short).status(0);
    on("second", 2.0).verify(&short).status(1).says("2 drifted");
}

#[test]
fn a_blocks_tolerance_replaces_the_sites_and_the_strictest_block_applies() {
    let site = pair("");
    doubles_take(&[1.1]).verify(site.recorded().file("glossgen.yaml", "tolerance: 15%")).status(0);
    doubles_take(&[1.2]).verify(site.edit("content/a.md", "runs:", "tolerance: 25%\nruns:")).status(0);
    site.entry("b", "```measured\nkernel: axpy\nparams: { type: double }\n```");
    doubles_take(&[1.2, 1.2]).verify(&site).status(1);
}

#[test]
fn other_figures_fail_under_the_same_toolchain_and_warn_under_another() {
    let site = pair("");
    site.recorded();
    let changes: [(fn(&mut Record), _); 3] = [
        (|record| record.readings.set(Metric::Registers, 24.0), "`registers` was 16 and is 24"),
        (|record| record.readings.sass.as_mut().unwrap().extend([("STL".into(), 2)]), "`sass.STL` was 0 and is 2"),
        (|record| record.readings.set(Metric::MaxError, 2e-7), "`max_error` was"),
    ];
    for (change, message) in changes {
        Scripted::new().changing(|record, _| change(record)).verify(&site).status(1).says(message).says("2 changed");
        let newer = Scripted::new().changing(|record, _| {
            change(record);
            compiled_by(record, "14.0");
        });
        newer.verify(&site).status(0).says(message).says("NVRTC 14.0 now");
    }
}

#[test]
fn the_errors_of_a_run_that_is_not_deterministic_may_differ() {
    let site = pair("");
    site.recorded_on("Test GPU", |record| {
        record.readings.set(Metric::Deterministic, 0.0);
        record.readings.set(Metric::MaxError, 1e-7);
    });
    Scripted::new().changing(|record, _| record.readings.set(Metric::Deterministic, 0.0)).verify(&site).status(0);
}

#[test]
fn claims_are_judged_on_the_new_figures() {
    let site = pair("claims: fp64.time > 1.96 * fp32.time");
    doubles_take(&[1.0]).verify(site.recorded()).status(0);
    doubles_take(&[0.96]).verify(&site).status(1).says("is false").says("2 ok; 1 other problem");
    doubles_take(&[0.98]).verify(&site).status(3).says("is undecided");
}

#[test]
fn a_claim_on_opcodes_is_not_checked_without_a_disassembler() {
    let blind = || Scripted::new().changing(|record, _| record.readings.sass = None);
    for more in ["show: sass.FFMA", "claims: fp32.sass.FFMA == 1"] {
        blind().verify(pair(more).recorded()).status(3).says("opcode counts were not compared").says("2 not checked");
    }
}

#[test]
fn a_wrong_kernel_fails_with_or_without_a_record() {
    let wrong = Scripted::new().script(|_, _| Outcome::Failed(Failure::new("the output is wrong")));
    wrong.verify(pair("").recorded()).status(1).says("2 failed");
    wrong.verify(&pair("")).status(1).says("2 failed");
    Scripted::new().verify(&pair("")).status(3).says("no record yet for 2 runs of `axpy`");
}

#[test]
fn a_stale_record_fails_whatever_the_time_and_also_without_a_gpu() {
    let site = pair("");
    site.recorded().run("verify").status(3).says("2 not checked");
    site.edit("kernels/axpy.cu", "2 * x[i]", "x[i] * 2");
    Scripted::new().verify(&site).status(1).says("+0.0%").says("2 stale");
    site.run("verify").status(1).says("stale record");
}

#[test]
fn another_gpu_verifies_its_own_records_only_when_asked() {
    let (site, other) = (pair(""), Scripted::with(&["Other Card"]));
    site.file("glossgen.yaml", "gpu: Test GPU").recorded();
    other.verify(&site).status(3).says("the figures are for the Test GPU, and this machine has the Other Card");
    let on_other = || other.command(&site, "verify --gpu 'other card'");
    on_other().status(3).says("there are no records for the other card");
    assert!(other.ran().is_empty());
    other.measure(&site);
    on_other().status(0).says("2 runs on Other Card: 2 ok");
    other.verify(&site).status(3).says("2 not checked").says("verify --gpu");
    other.command(&site, "verify --gpu 'Test GPU'").status(3);
    site.edit("kernels/axpy.cu", "2 * x[i]", "x[i] * 2");
    other.measure(&site);
    other.verify(&site).status(1).says("stale record");
}

#[test]
fn a_site_that_does_not_say_which_model_it_quotes_has_no_list() {
    let site = pair("");
    site.recorded().recorded_on("Other Card", |_| {}).run("verify --list").status(1).says("not clear which GPU");
    site.run("verify --list --gpu other").status(0).says("type=double");
}

#[test]
fn a_site_that_quotes_two_models_needs_both() {
    let site = pair("gpu: Test GPU");
    site.entry("b", "```measured\nkernel: axpy\ngpu: Other Card\n```").recorded().recorded_on("Other Card", |_| {});
    Scripted::new().verify(&site).status(3).says("2 ok, 1 not checked");
    Scripted::with(&["Test GPU", "Other Card"]).verify(&site).status(0).says("3 runs: 3 ok");
}

#[test]
fn shards_hold_each_run_once_and_are_balanced_by_cost() {
    let site = dozen("");
    site.recorded_on("Test GPU", |record| record.cost_seconds = record.params["n"].number().unwrap() / 1e6);
    let list = |more: &str| site.run(&format!("verify --list {more}")).status(0).stdout.clone();
    let millions = |list: &str| -> Vec<usize> {
        list.lines()
            .map(|line| line["axpy n=".len()..].trim_end_matches("000000 type=float").parse().unwrap())
            .collect()
    };
    let shards = [1, 2, 3].map(|index| millions(&list(&format!("--shard {index}/3"))));
    assert_eq!(shards.each_ref().map(|shard| shard.iter().sum::<usize>()), [26; 3]);
    let mut all = shards.concat();
    all.sort();
    assert_eq!(all, millions(&list("")));
    site.run("verify --shard 20/20").status(0).says("0 runs");
    for wrong in ["0/3", "4/3", "3", "1/0", "a/b"] {
        site.run(&format!("verify --list --shard {wrong}")).status(2);
    }
}

#[test]
fn some_shard_judges_a_claim_on_new_figures_alone() {
    let site = dozen("claims:\n  - axpy[12000000].time > 1.03 * axpy[11000000].time");
    site.recorded();
    // Neither change alone makes the claim false.
    let change = |record: &mut Record, _| match record.params["n"].number() {
        Some(12e6) => scale(record, Metric::Time, 0.96),
        Some(11e6) => scale(record, Metric::Time, 1.04),
        _ => {}
    };
    let shards = ["1/4", "2/4", "3/4", "4/4"]
        .map(|shard| Scripted::new().changing(change).command(&site, &format!("verify --shard {shard}")));
    assert!(shards.iter().all(|said| said.stdout.contains("3 runs")));
    assert_eq!(shards.map(|said| said.code.unwrap()), [1, 0, 0, 0]);
}

#[test]
fn reports_hold_the_figures_and_every_error() {
    let site = pair("claims: fp64.time < 2.1 * fp32.time");
    site.recorded();
    let json = doubles_take(&[1.5, 1.5]).command(&site, "verify --json").json();
    let run = &json["runs"][1];
    assert_eq!(
        (&run["kernel"], &run["params"]["type"], &run["status"]),
        (&"axpy".into(), &"double".into(), &"drifted".into())
    );
    assert_eq!(run["metrics"]["time"].as_f64(), Some(1.5 * run["recorded"]["time"].as_f64().unwrap()));
    assert_eq!((run["timing_seconds"].as_f64(), json["exit_status"].as_u64()), (Some(0.01), Some(1)));
    let reports = format!("verify --junit '{0}/junit.xml' --markdown '{0}/report.md'", site.root().display());
    doubles_take(&[1.5, 1.5]).command(&site, &reports).status(1);
    let (junit, markdown) = (site.read("junit.xml"), site.read("report.md"));
    assert!(
        junit.contains(r#"tests="3""#) && junit.contains(r#"failures="2""#) && junit.contains("fp64.time &lt; 2.1"),
        "{junit}"
    );
    assert!(markdown.starts_with("## glossgen: failed") && markdown.contains("| +50.0% | drifted |"), "{markdown}");
}

#[test]
fn reports_never_pass_what_was_not_checked_and_keep_text_as_text() {
    let site = pair("params: { note: '<b>|[x](y)' }");
    site.edit("kernels/axpy.yaml", "type: float }", "type: float, note: a }").recorded();
    site.run("verify --junit out/junit.xml --markdown out/report.md").status(3);
    let (junit, markdown) = (site.read("out/junit.xml"), site.read("out/report.md"));
    assert!(junit.contains(r#"errors="2""#) && !junit.contains("<b>"), "{junit}");
    assert!(markdown.contains("could not verify") && markdown.contains(r"\<b\>\|\[x\](y)"), "{markdown}");
}
