//! `verify`: checks records, and the claims that use them, by running everything again.

use std::collections::{BTreeMap, BTreeSet};

use super::fleet::Fleet;
use super::target::{self, TargetGpu};
use super::{Job, ReportRow, Status, drift};
use crate::base::diag::{Diagnostic, Level, Result, count, listed};
use crate::evidence::plan::RunIndex;
use crate::evidence::records::Slot;
use crate::evidence::resolve::{self, Quoted};
use crate::gate::Candidate;
use crate::glossary::Glossary;
use crate::model::Metric;
use crate::source::content::EntryIndex;

/// The runs that one `verify` checks, by the GPU model whose records they are compared with.
pub struct Selection {
    rows: BTreeMap<TargetGpu, Vec<ReportRow>>,
    /// What the entries quote from the records.
    as_recorded: Quoted,
}

impl Selection {
    /// Each block's runs on the GPU that it quotes or, given a name, all that are recorded on or wanted of that model.
    pub fn new(glossary: &Glossary, job: &Job, gpu: Option<&str>) -> Result<Self> {
        let records = &glossary.records;
        let chosen = gpu.map(|typed| recorded_model(glossary, typed)).transpose()?;
        let mut wanted = BTreeSet::new();
        for (block, runs) in target::blocks(glossary, job.entries) {
            let of_block = TargetGpu::of(glossary, block);
            let target = match &chosen {
                Some(chosen) => chosen.clone(),
                None => of_block.clone()?,
            };
            let is_quoted = of_block.is_ok_and(|own| own == target);
            for run in runs {
                let has_record = !matches!(target.slot(records, run), Slot::Missing);
                if job.wants(run) && (is_quoted || has_record) {
                    wanted.insert((run, target.clone()));
                }
            }
        }
        let mut rows = Vec::new();
        for (run, target) in wanted {
            rows.push((ReportRow::new(run, target.name(records), target.slot(records, run)), target));
        }
        let as_recorded = quoted(glossary, job.entries, &mut Vec::new());
        let in_shard = in_shard(job, &as_recorded, &rows);
        let mut selection = Self { rows: BTreeMap::new(), as_recorded };
        for ((row, target), is_in_shard) in rows.into_iter().zip(in_shard) {
            if is_in_shard {
                selection.rows.entry(target).or_default().push(row);
            }
        }
        Ok(selection)
    }

    pub fn into_rows(self) -> Vec<ReportRow> {
        self.rows.into_values().flatten().collect()
    }

    /// Reruns and compares. The errors in the entries' figures, their claims among them, go to `diagnostics`. The new
    /// figures replace the records in `glossary`, and nothing on disk changes.
    pub fn verify(mut self, glossary: &mut Glossary, job: &Job, diagnostics: &mut Vec<Diagnostic>) -> Vec<ReportRow> {
        let fleet = (!self.rows.is_empty()).then(|| Fleet::open(job));
        for (target, rows) in &mut self.rows {
            judge_records(glossary, target, rows);
            let Some(fleet) = &fleet else { continue };
            let found = fleet.as_ref().map_err(Clone::clone);
            let found = found.and_then(|fleet| Ok((fleet, fleet.find(target, &glossary.records)?)));
            let (fleet, gpu) = match found {
                Ok(found) => found,
                Err(absent) => {
                    rows.iter_mut().for_each(|row| row.fail(absent.clone()));
                    continue;
                }
            };
            let (mut able, unable): (Vec<_>, Vec<_>) =
                rows.iter_mut().partition(|row| glossary.plan.runs[row.run].supports(gpu.compute));
            for row in unable {
                let error = Diagnostic::unchecked(format!("the {gpu} cannot run `{}`", glossary.plan.runs[row.run]));
                row.fail(error.at(glossary.plan.named_at(row.run).clone()));
                row.status = Status::Unsupported;
            }
            drift::compare(glossary, &self.as_recorded, fleet, gpu, &mut able);
        }
        let mut rows = self.into_rows();
        let rerun = use_new_figures(glossary, &rows);
        let mut errors = Vec::new();
        let quoted = quoted(glossary, job.entries, &mut errors);
        // With only some runs, a claim would compare this machine's figures with another's.
        if job.only.is_none() {
            diagnostics.append(&mut errors);
        }
        let judge = drift::Judge { plan: &glossary.plan, quoted: &quoted, rerun: &rerun };
        for row in &mut rows {
            judge.judge(row);
        }
        rows
    }
}

/// For each row, whether it belongs to the job's shard. The rows must be sorted by run.
fn in_shard(job: &Job, quoted: &Quoted, rows: &[(ReportRow, TargetGpu)]) -> Vec<bool> {
    let positions = |&(run, _): &(RunIndex, Metric)| {
        rows.partition_point(|(row, _)| row.run < run)..rows.partition_point(|(row, _)| row.run <= run)
    };
    // The runs that one claim compares stay in one shard, which can then judge it on new figures alone.
    let ties: Vec<Vec<usize>> =
        quoted.claims.iter().map(|claim| claim.readings.iter().flat_map(positions).collect()).collect();
    let costs: Vec<f64> = rows.iter().map(|(row, _)| row.cost()).collect();
    job.shard.balanced(&costs, &ties)
}

/// What the entries quote. The errors in their figures, their claims among them, go to `diagnostics`.
fn quoted(glossary: &Glossary, entries: &[EntryIndex], diagnostics: &mut Vec<Diagnostic>) -> Quoted {
    let candidates = glossary.candidates(entries);
    diagnostics.extend(candidates.iter().flat_map(Candidate::figure_errors).cloned());
    resolve::quoted(glossary.inputs(), candidates.iter().map(|each| (each.entry, &each.figures)))
}

/// Puts the new figures in place of the records, in memory. Returns the runs that have new figures.
fn use_new_figures(glossary: &mut Glossary, rows: &[ReportRow]) -> BTreeSet<RunIndex> {
    let mut runs = BTreeSet::new();
    for row in rows {
        let Some(mut now) = row.now.clone() else { continue };
        // A reading that vanished leaves its run not checked. Quoting it is no error of the entry.
        if let (Some(recorded), Some(_)) = (&row.recorded, &row.differences) {
            let new = std::mem::replace(&mut now.readings, recorded.readings.clone());
            now.readings.extend(new);
        }
        glossary.records.replace_in_memory(row.run, now);
        runs.insert(row.run);
    }
    runs
}

fn recorded_model(glossary: &Glossary, typed: &str) -> Result<TargetGpu> {
    let models = || listed(glossary.records.models.iter().map(|model| &model.id));
    match glossary.records.quoted(Some(typed)) {
        Ok(Some(model)) => Ok(TargetGpu::Recorded(model.id.clone())),
        Ok(None) if glossary.records.models.is_empty() => Err(Diagnostic::unchecked("the site has no records yet")),
        Ok(None) => Err(Diagnostic::unchecked(format!("there are no records for the {typed}"))
            .hint(format!("there are records for {}", models()))),
        Err(unclear) => Err(Diagnostic::usage(unclear.message).hint("give one of them in full")),
    }
}

/// Notes what is wrong with the rows' records, whatever a rerun shows. One cause gives one diagnostic.
fn judge_records(glossary: &Glossary, target: &TargetGpu, rows: &mut [ReportRow]) {
    let (mut missing, mut stale) = (Vec::new(), Vec::new());
    for row in rows {
        match target.slot(&glossary.records, row.run) {
            Slot::Fresh(_) => {}
            Slot::Missing => missing.push(row),
            Slot::Stale(_) => stale.push(row),
            Slot::Edited(error) | Slot::Locked(error) => row.fail(error.clone()),
        }
    }
    let causes = [
        (missing, Status::Unchecked, Level::Unchecked, "no record yet for", ""),
        (stale, Status::Stale, Level::Error, "stale record for", ": the kernel has changed since"),
    ];
    for (mut rows, status, level, before, after) in causes {
        let kernel = |row: &&mut ReportRow| &glossary.plan.runs[row.run].kernel;
        rows.sort_by_key(kernel);
        for rows in rows.chunk_by_mut(|a, b| kernel(a) == kernel(b)) {
            let message = format!("{before} {} of `{}`{after}", count(rows.len(), "run", "runs"), kernel(&rows[0]));
            let error = Diagnostic::new(level, message).at(glossary.plan.named_at(rows[0].run).clone());
            let error = error.hint("run `glossgen measure`, and commit measurements/");
            for row in rows {
                row.diagnostics.push(error.clone());
                row.status = status;
            }
        }
    }
}
