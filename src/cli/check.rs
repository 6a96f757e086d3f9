use std::path::{Path, PathBuf};

use anstream::println;
use rayon::prelude::*;

use crate::base::diag::{self, Diagnostic, Level, Report, Result, count};
use crate::evidence::plan::Plan;
use crate::glossary::{Glossary, Scope};
use crate::measure::{Compiled, Trust};
use crate::output::Rehearsal;
use crate::source::project::Project;
use crate::{gate, measure, site};

#[derive(clap::Args)]
pub struct Args {
    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
}

/// Takes the project's own fault too, so that it reaches the JSON and the annotations.
pub fn run(project: Result<Project>, args: &Args, diagnostics: &mut Vec<Diagnostic>) -> Result<()> {
    let (mut entries, mut runs, mut compiled, mut root) = (0, 0, Compiled::default(), PathBuf::new());
    if let Some(project) = project.report(diagnostics) {
        let mut glossary = Glossary::load(project, Scope::Everything);
        check_pages(&glossary, diagnostics);
        (entries, runs) = (glossary.used.len(), glossary.plan.runs.len());
        glossary.plan.add_unnamed(&glossary.project, &glossary.kernels, diagnostics);
        compiled = compile(&glossary.plan, diagnostics);
        root = glossary.project.root;
    }
    diag::dedupe(diagnostics);
    if args.json {
        let report = serde_json::json!({
            "entries": entries,
            "runs": runs,
            "compiled": compiled.need_nvcc + compiled.need_tools == 0,
            "need_nvcc": compiled.need_nvcc,
            "diagnostics": diagnostics,
        });
        println!("{report:#}");
        return Ok(());
    }
    if std::env::var_os("GITHUB_ACTIONS").is_some() {
        let workspace = Path::new(&std::env::var_os("GITHUB_WORKSPACE").unwrap_or(".".into())).canonicalize();
        let folder = root.strip_prefix(workspace.unwrap_or_default()).unwrap_or(Path::new(""));
        diagnostics.iter().for_each(|each| println!("{}", diag::annotation(each, folder)));
    }
    let found = |level| diagnostics.iter().filter(|each| each.level == level).count();
    let unchecked = (found(Level::Unchecked) > 0).then(|| format!(", {} not checked", found(Level::Unchecked)));
    println!(
        "{} and {}: {}, {}{}{}",
        count(entries, "entry", "entries"),
        count(runs, "run", "runs"),
        count(found(Level::Error), "error", "errors"),
        count(found(Level::Warning), "warning", "warnings"),
        unchecked.unwrap_or_default(),
        compiled.shortfall()
    );
    Ok(())
}

/// Makes a preview's files and drops them. Where faults keep it from that, it still checks the math.
fn check_pages(glossary: &Glossary, diagnostics: &mut Vec<Diagnostic>) {
    let Glossary { project, content, .. } = glossary;
    let candidates = glossary.candidates(&glossary.used);

    diagnostics.par_extend(candidates.par_iter().flat_map_iter(|each| each.review(project, content, false).1));
    let mut obstacles = [glossary.diagnostics.clone(), site::theme_faults(project)].concat();
    diagnostics.extend(obstacles.iter().cloned());
    match gate::certify(project, content, candidates, true, &mut obstacles) {
        Some(preview) => diagnostics.extend(site::render(&preview, &Rehearsal::default())),
        None => diagnostics.par_extend(content.entries.par_iter().flat_map_iter(site::math::faults)),
    }
}

/// Compiles what NVRTC can. NVRTC and outside headers are optional, so their absence is no error.
fn compile(plan: &Plan, diagnostics: &mut Vec<Diagnostic>) -> Compiled {
    crate::cuda::toolkit::reuse_python_answer();
    let mut compiled = measure::compile(plan, &(0..plan.runs.len()).collect::<Vec<_>>(), Trust::DeviceCode);
    let (missing, errors): (Vec<_>, Vec<_>) =
        compiled.diagnostics.drain(..).partition(|fault| fault.level == Level::Unchecked);
    diagnostics.extend(errors);
    diagnostics.extend(missing.first().map(|first| Diagnostic { level: Level::Warning, ..first.clone() }));
    compiled
}
