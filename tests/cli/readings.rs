//! Readings of any name and unit, in values, tables, charts and claims.

use glossgen::evidence::resolve::Verdict;

use crate::scripted::{dozen, pair};

#[test]
fn typed_decimals_compare_as_they_do_on_paper() {
    let cases = [
        ("3 * 10% > 30%", false),
        ("3 * 10% == 30%", true),
        ("4.1 TB/s == 4100 GB/s", true),
        ("4.1% == 0.041", true),
        ("1.1 - 1 == 0.1", true),
        ("0.1 ms + 0.2 ms <= 300 µs", true),
        ("3 * (1 / 3) == 1", true),
        ("1 + 2e-16 > 1", true),
        ("0.30000000000000004 > 0.3", true),
        ("600 cycles / 2 GHz == 300 ns", true),
        ("700 W * 2 ms == 1.4 J", true),
        ("8 tokens/s * 2 s == 16 tokens", true),
        ("2 * 3 \"ns/hop\" > 5 \"ns/hop\"", true),
    ];
    let glossary = pair(&format!("claims: {:?}", cases.map(|case| case.0))).recorded().glossary();
    let verdicts = &glossary.candidates(&[0])[0].figures.panels[0].views[0].verdicts;
    assert_eq!(*verdicts, cases.map(|case| if case.1 { Verdict::True } else { Verdict::False }));
}

#[test]
fn a_claim_never_loses_its_exclamation_mark() {
    for claims in ["\n  - ! fp32.deterministic", "\n  - !fp32.deterministic", " [! fp32.deterministic]", " ! 1 < 2"] {
        pair(&format!("claims:{claims}")).recorded().run("check").status(1).says("reads the `!`");
    }
}

#[test]
fn a_point_of_the_sweep_follows_the_run() {
    let check = |claim: &str| dozen(&format!("claims:\n  - {claim} > 1 µs")).recorded().run("check");
    check("axpy[1000000].time").status(0);
    check("time[1000000]").status(0);
    check("axpy.time[1000000]").status(1).says("write `axpy[1000000].time`");
    check("axpy[1000000].time[2]").status(1).says("only one part");
}
