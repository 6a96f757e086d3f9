//! The distinct runs that entries name.

use std::collections::HashSet;
use std::sync::Arc;

use foldhash::HashMap;
use rayon::prelude::*;

use crate::base::diag::{Diagnostic, Report, Result, Span};
use crate::base::yaml::Spanned;
use crate::model::spec::Run;
use crate::model::{Params, fingerprint};
use crate::source::content::{Block, BlockRun, Entry};
use crate::source::kernels::{Kernel, Kernels};
use crate::source::project::Project;

const MAX_BLOCK_RUNS: usize = 10_000;

pub struct Plan {
    /// In the order in which entries first name them.
    pub runs: Vec<Run>,
    /// For each run, its kernel and the first place that names it.
    origins: Vec<(Arc<Kernel>, Span)>,
    /// By entry, and then by block. Runs that are at fault are left out.
    cases: Vec<Vec<Vec<Case>>>,
    /// By entry, why they were left out.
    faults: Vec<Vec<Diagnostic>>,
}

/// One of a block's runs, at one point of the sweep.
#[derive(Debug)]
pub struct Case {
    /// An index into the block's runs.
    pub named: usize,
    /// For each swept parameter that applies, its index in the block's sweep and the index of its value.
    pub point: Vec<(usize, usize)>,
    /// An index into the plan's runs.
    pub run: usize,
}

/// A case before its run is worked out.
struct Wish<'a> {
    kernel: &'a Arc<Kernel>,
    params: Params,
    id: String,
    case: Case,
}

impl Plan {
    /// Plans the entries for which `used` holds.
    pub fn new(project: &Project, kernels: &Kernels, entries: &[Entry], used: &[bool]) -> Self {
        let wishes = entries.par_iter().zip(used).map(|(entry, &used)| {
            let mut faults = Vec::new();
            let blocks = entry.body.blocks.iter().filter(|_| used);
            (blocks.map(|block| wishes(block, kernels, &mut faults)).collect::<Vec<_>>(), faults)
        });
        let (mut distinct, mut numbers, mut cases) =
            (Vec::new(), HashMap::default(), Vec::with_capacity(entries.len()));
        let (wishes, faults): (Vec<_>, Vec<_>) = wishes.unzip();
        for (blocks, entry) in wishes.into_iter().zip(entries) {
            let blocks = blocks.into_iter().zip(&entry.body.blocks).map(|(wishes, block)| {
                let number = |Wish { kernel, params, id, case }| {
                    let run = *numbers.entry(id).or_insert_with(|| {
                        distinct.push((kernel, params, entry.source.span(block.runs[case.named].name.range.clone())));
                        distinct.len() - 1
                    });
                    Case { run, ..case }
                };
                // Collecting would keep the wishes' room, which is several times as large.
                let mut cases = Vec::with_capacity(wishes.len());
                cases.extend(wishes.into_iter().map(number));
                cases
            });
            cases.push(blocks.collect::<Vec<_>>());
        }
        let made: Vec<_> = distinct
            .into_par_iter()
            .map(|(kernel, params, span)| (kernel.run(project, params), kernel, span))
            .collect();
        let mut plan = Self { runs: Vec::with_capacity(made.len()), origins: Vec::new(), cases, faults };
        let keep = |(run, kernel, span): (Result<Run>, &Arc<Kernel>, Span)| {
            plan.runs.push(run.map_err(|error| error.note(span.clone(), "for this run"))?);
            plan.origins.push((Arc::clone(kernel), span));
            Ok(plan.runs.len() - 1)
        };
        let kept: Vec<Result<usize>> = made.into_iter().map(keep).collect();
        for (blocks, faults) in plan.cases.iter_mut().zip(&mut plan.faults) {
            // A fault of a configuration shows once, however many points of a sweep meet it.
            let mut places = HashSet::new();
            let mut is_sound = |case: &mut Case| match &kept[case.run] {
                Ok(run) => {
                    case.run = *run;
                    true
                }
                Err(error) => {
                    faults.extend(places.insert(error.span.as_ref().map(Span::key)).then(|| error.clone()));
                    false
                }
            };
            blocks.iter_mut().for_each(|cases| cases.retain_mut(&mut is_sound));
        }
        plan
    }

    /// Adds a run, with its defaults, of each kernel that has none.
    pub fn add_unnamed(&mut self, project: &Project, kernels: &Kernels, diagnostics: &mut Vec<Diagnostic>) {
        let named: HashSet<String> = self.runs.iter().map(|run| run.kernel.clone()).collect();
        for kernel in kernels.all() {
            if let Some(kernel) = kernel.clone().report(diagnostics).filter(|kernel| !named.contains(&kernel.name))
                && let Some(run) = kernel.run(project, kernel.defaults.clone()).report(diagnostics)
            {
                self.runs.push(run);
                self.origins.push((Arc::clone(&kernel), kernel.locate(&[])));
            }
        }
    }

    /// What is wrong with the runs that an entry names.
    pub fn faults(&self, entry: usize) -> &[Diagnostic] {
        &self.faults[entry]
    }

    /// The cases of each of an entry's blocks. An entry that is not used has none.
    pub fn cases(&self, entry: usize) -> &[Vec<Case>] {
        &self.cases[entry]
    }

    /// The distinct runs of these entries, ascending.
    pub fn runs_of(&self, entries: &[usize]) -> Vec<usize> {
        let runs = entries.iter().flat_map(|&entry| self.cases[entry].iter().flatten()).map(|case| case.run);
        runs.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
    }

    /// The first place in an entry that names a run.
    pub fn named_at(&self, run: usize) -> &Span {
        &self.origins[run].1
    }

    /// The place of a key, such as `["check", "out"]`, in a run's configuration.
    pub fn configured_at(&self, run: usize, key: &[String]) -> Span {
        self.origins[run].0.locate(key)
    }
}

fn wishes<'a>(block: &Block, kernels: &'a Kernels, faults: &mut Vec<Diagnostic>) -> Vec<Wish<'a>> {
    let source = &block.span.source;
    let kernel = |run: &BlockRun| kernels.get(&run.kernel, || source.span(run.kernel.range.clone())).report(faults);
    let kernels: Vec<Option<&Arc<Kernel>>> = block.runs.iter().map(kernel).collect();
    let shared = block.params.iter().map(|(name, _)| name).chain(block.sweep.iter().map(|(name, _)| name));
    for name in
        shared.filter(|name| kernels.iter().all(|kernel| kernel.is_some_and(|kernel| kernel.declared(name).is_none())))
    {
        faults.push(unknown_parameter(block, name, kernels.iter().flatten().copied()));
    }
    let mut wishes = Vec::with_capacity(block.runs.len());
    for (named, kernel) in kernels.into_iter().enumerate() {
        if let Some(kernel) = kernel {
            add_cases(block, named, kernel, &mut wishes).report(faults);
        }
    }
    wishes
}

fn add_cases<'a>(block: &Block, named: usize, kernel: &'a Arc<Kernel>, wishes: &mut Vec<Wish<'a>>) -> Result<()> {
    let own = &block.runs[named].params;
    let mut params = kernel.defaults.clone();
    for (name, value) in &block.params {
        kernel.set(&mut params, name, value);
    }
    for (name, value) in own {
        kernel.set(&mut params, name, value).ok_or_else(|| unknown_parameter(block, name, [kernel]))?;
    }
    // A run's own value of a parameter takes it out of that sweep.
    let applies = |name: &str| {
        kernel.declared(name).is_some_and(|name| own.iter().all(|(own, _)| kernel.declared(own) != Some(name)))
    };
    let axes: Vec<usize> = (0..block.sweep.len()).filter(|&axis| applies(&block.sweep[axis].0)).collect();
    let count = axes.iter().fold(1usize, |count, &axis| count.saturating_mul(block.sweep[axis].1.len()));
    if count > MAX_BLOCK_RUNS - wishes.len() {
        let error = Diagnostic::error(format!("this block has more than the limit of {MAX_BLOCK_RUNS} runs"));
        return Err(error.at(block.span.clone()).hint("sweep fewer values"));
    }
    for number in 0..count {
        let (mut params, mut stride) = (params.clone(), count);
        let point = axes.iter().map(|&axis| {
            let (name, values) = &block.sweep[axis];
            stride /= values.len();
            let value = number / stride % values.len();
            kernel.set(&mut params, name, &values[value]);
            (axis, value)
        });
        let case = Case { named, point: point.collect(), run: 0 };
        wishes.push(Wish { kernel, id: fingerprint::run_id(&kernel.name, &params), params, case });
    }
    Ok(())
}

fn unknown_parameter<'a>(
    block: &Block,
    name: &Spanned<String>,
    kernels: impl IntoIterator<Item = &'a Arc<Kernel>>,
) -> Diagnostic {
    let known: std::collections::BTreeSet<_> = kernels.into_iter().flat_map(|kernel| kernel.defaults.keys()).collect();
    Diagnostic::error(format!("unknown parameter `{}`", name.value))
        .at(block.span.source.span(name.range.clone()))
        .hint("a kernel declares its parameters under `params`")
        .suggest(name, known)
}
