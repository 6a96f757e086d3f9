//! Rerunning runs, and comparing them with their records.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use super::fleet::Fleet;
use super::{Row, Status, quote};
use crate::base::diag::{Diagnostic, Level, listed};
use crate::evidence::plan::Plan;
use crate::glossary::Glossary;
use crate::model::{Gpu, Metric, Record};
use crate::source::project::Tolerance;

/// Error figures that differ by less than this share are the same, since CPUs round a reference's last bits differently.
const SAME_ERROR: f64 = 1e-6;

/// Reruns the rows, and judges those that have a fresh record. A time that is off gets a second run to confirm it.
pub fn rerun(glossary: &Glossary, fleet: &Fleet, gpu: &Gpu, mut rows: Vec<&mut Row>) {
    let plan = &glossary.plan;
    let tolerances = tolerances(glossary);
    let allowed = |row: &Row| {
        let recorded = row.recorded.as_ref().filter(|record| record.fingerprint == plan.runs[row.run].fingerprint)?;
        tolerances[row.run].iter().map(|tolerance| tolerance.allowed(time(recorded))).reduce(f64::min)
    };
    let side = |row: &Row| {
        let difference = time(row.now.as_ref()?) - time(row.recorded.as_ref()?);
        Some(if difference.abs() > allowed(row)? { difference.total_cmp(&0.0) } else { Ordering::Equal })
    };
    run("rerunning", fleet, gpu, plan, rows.iter_mut().map(|row| &mut **row));
    let first_sides: Vec<Option<Ordering>> = rows.iter().map(|row| side(row)).collect();
    let suspects = rows.iter_mut().filter(|row| side(row).is_some_and(Ordering::is_ne));
    run("confirming", fleet, gpu, plan, suspects.map(|row| &mut **row));

    for (row, first) in rows.into_iter().zip(first_sides) {
        let (Some(last), Some(recorded), Some(now)) = (side(row), &row.recorded, &row.now) else { continue };
        let (run, named) = (&plan.runs[row.run], plan.named_at(row.run));
        let say = |level, text: String| Diagnostic::new(level, format!("`{run}` {text}")).at(named.clone());
        let mut found = Vec::new();
        if last.is_ne() && Some(last) == first {
            let allowed = Metric::Time.print(allowed(row).unwrap_or_default(), 0.0);
            let text = format!("has drifted: {}, and the tolerance is {allowed}", times(recorded, now));
            let remedy = "if the new time is right, `glossgen measure --drifted` records it";
            found.push((Status::Drifted, say(Level::Error, text).hint(circumstances(recorded, now) + remedy)));
        } else if last.is_ne() {
            let text = "is too noisy to verify: one rerun was slower than its record, and one faster".to_owned();
            let remedy = "verify on a quiet GPU, or give its block a wider `tolerance`";
            found.push((Status::Unchecked, say(Level::Unchecked, text).hint(remedy)));
        }
        let differences = differences(recorded, now);
        if !differences.is_empty() {
            let text = format!("differs from its record: {}", listed(differences));
            found.push(match toolchains(recorded, now) {
                Some(change) => {
                    (Status::Ok, say(Level::Warning, text).hint(format!("the toolchain differs: {change}")))
                }
                None => {
                    let remedy = "the toolchain is the same; `glossgen measure --drifted` records the new figures";
                    (Status::Changed, say(Level::Error, text).hint(remedy))
                }
            });
        }
        if lacks_opcodes(recorded, now) {
            let warning = Diagnostic::warning("opcode counts were not compared, since this machine gave none");
            found.push((Status::Ok, warning.hint("`glossgen doctor` says how to install nvdisasm")));
        }
        row.status = found.iter().rev().max_by_key(|(_, each)| each.level).map_or(Status::Ok, |(status, _)| *status);
        row.diagnostics.extend(found.into_iter().map(|(_, diagnostic)| diagnostic));
    }
}

fn time(record: &Record) -> f64 {
    record.readings.get(&Metric::Time).unwrap_or(0.0)
}

pub fn lacks_opcodes(recorded: &Record, now: &Record) -> bool {
    recorded.readings.sass.is_some() && now.readings.sass.is_none()
}

fn run<'a>(verb: &str, fleet: &Fleet, gpu: &Gpu, plan: &Plan, rows: impl Iterator<Item = &'a mut Row>) {
    let mut rows: Vec<&mut Row> = rows.collect();
    let jobs: Vec<_> = rows.iter().map(|row| row.job()).collect();
    fleet.run(verb, gpu, plan, &jobs, |at, result| rows[at].now = result.map_err(|fault| rows[at].fail(fault)).ok());
}

/// For each run, the tolerances of all the blocks that name it. The strictest binds.
fn tolerances(glossary: &Glossary) -> Vec<Vec<Tolerance>> {
    let mut tolerances = vec![Vec::new(); glossary.plan.runs.len()];
    for (block, runs) in quote::blocks(glossary, &glossary.used) {
        runs.into_iter().for_each(|run| tolerances[run].push(block.tolerance.or(glossary.project.config.tolerance)));
    }
    tolerances
}

fn times(recorded: &Record, now: &Record) -> String {
    let [before, after] = [recorded, now].map(|record| Metric::Time.print(time(record), 0.0));
    format!("it took {after} against a recorded {before}")
}

/// What else has changed that may explain another time, to stand before a remedy.
fn circumstances(recorded: &Record, now: &Record) -> String {
    let (before, after) = (&recorded.toolchain.driver, &now.toolchain.driver);
    let driver = (before != after).then(|| format!("drivers {before} and {after}"));
    recorded.mismatch(now).or(driver).map_or(String::new(), |why| format!("the two were measured with {why}; "))
}

/// How the compiler and the libraries differ, if they do.
fn toolchains(recorded: &Record, now: &Record) -> Option<String> {
    let [before, after] = [recorded, now].map(|record| record.toolchain.versions().collect::<Vec<_>>().join(" with "));
    (before != after).then(|| format!("{before} then, and {after} now"))
}

/// The figures, of those that no noise moves, that are not as recorded.
fn differences(recorded: &Record, now: &Record) -> Vec<String> {
    let (before, after) = (&recorded.readings, &now.readings);
    let opcodes: BTreeSet<&String> = before.sass.iter().chain(&after.sass).flat_map(|sass| sass.keys()).collect();
    let counts = [Metric::Registers, Metric::SharedMemory, Metric::LocalMemory];
    let counts = counts.into_iter().chain(opcodes.into_iter().cloned().map(Metric::Sass));
    let repeatable = [before, after].iter().all(|readings| readings.get(&Metric::Deterministic) == Some(1.0));
    let errors = [Metric::MaxError, Metric::RmsError, Metric::Value, Metric::Overflows];
    let differs = |metric: Metric| {
        let (a, b) = (before.get(&metric)?, after.get(&metric)?);
        let slack = if matches!(metric, Metric::MaxError | Metric::RmsError) { SAME_ERROR * a.abs() } else { 0.0 };
        ((a - b).abs() > slack).then(|| match (metric.print(a, 0.0), metric.print(b, 0.0)) {
            (was, is) if was == is => format!("`{metric}` was {a:e} and is {b:e}"),
            (was, is) => format!("`{metric}` was {was} and is {is}"),
        })
    };
    counts.chain(errors.into_iter().filter(|_| repeatable)).filter_map(differs).collect()
}
