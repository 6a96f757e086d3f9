use anstream::println;

use crate::base::diag::{Diagnostic, Report, Result};
use crate::gate::{self, Role, Seal, Signature};
use crate::glossary::{Glossary, Scope};
use crate::source::project::Project;

#[derive(clap::Args)]
pub struct Args {
    /// Names, files or folders
    #[arg(value_name = "ENTRY", required_unless_present = "changed")]
    entries: Vec<String>,
    #[arg(long = "as", value_name = "ROLE", ignore_case = true)]
    role: Role,
    /// Who signs [default: git's user.name]
    #[arg(long)]
    name: Option<String>,
    /// Sign the entries whose seal broke
    #[arg(long)]
    changed: bool,
}

/// Signs all of the entries or none.
pub fn run(project: Project, args: &Args, diagnostics: &mut Vec<Diagnostic>) -> Result<()> {
    let name = signer(&project, args.name.as_deref())?;
    let glossary = Glossary::load(project, Scope::Everything);
    let (project, assets) = (&glossary.project, &glossary.content.assets);
    let mut chosen = Vec::new();
    for candidate in glossary.candidates(&glossary.select(&args.entries)?) {
        let seal = Seal::of(&candidate, project, assets)?;
        if !args.changed || (seal == Seal::Broken && !candidate.entry.meta.draft) {
            chosen.push((candidate, seal));
        }
    }
    if args.role == Role::Reviewer {
        diagnostics.extend(glossary.faults_of(chosen.iter().map(|(candidate, _)| candidate)));
        diagnostics.extend(chosen.iter().flat_map(|(candidate, _)| crate::site::math::faults(candidate.entry)));
    }
    let signature = Signature { name: &name, role: args.role };
    let edits: Vec<_> = chosen
        .iter()
        .filter_map(|(candidate, seal)| signature.apply(candidate, *seal, project, assets).report(diagnostics))
        .collect();
    if diagnostics.iter().any(Diagnostic::is_fault) {
        println!("nothing was signed");
        return Ok(());
    }
    for (edit, (candidate, _)) in edits.iter().zip(&chosen) {
        edit.save(&project.root)?;
        let role = if args.role == Role::Author { "author" } else { "reviewer" };
        let outcome = gate::admit(&edit.meta()?, project.config.require_seal)
            .map_or("it will be published".to_owned(), |why| format!("it is withheld: {why}"));
        println!("{name} signed {} as {role}; {outcome}", candidate.entry.source.path);
    }
    if chosen.is_empty() {
        println!("no seal is broken");
    }
    Ok(())
}

fn signer(project: &Project, given: Option<&str>) -> Result<String> {
    let from_git = || {
        let output =
            std::process::Command::new("git").args(["config", "user.name"]).current_dir(&project.root).output().ok()?;
        String::from_utf8(output.stdout).ok()
    };
    let name =
        given.map(str::to_owned).or_else(from_git).unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ");
    if gate::names(std::slice::from_ref(&name)).next().is_some() {
        return Ok(name);
    }
    let message =
        if name.is_empty() { "it is not known who signs".to_owned() } else { format!("`{name}` is not a name") };
    Err(Diagnostic::usage(message).hint("give yours with `--name`, or set git's user.name"))
}
