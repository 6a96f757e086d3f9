use std::path::PathBuf;

use anstream::println;

use crate::base::diag::{Diagnostic, Result, count};
use crate::glossary::{Glossary, Include};
use crate::measure::{self, Job, Machine, Trust};
use crate::output::Output;
use crate::site::{self, Theme};
use crate::source::project::Project;

#[derive(clap::Args)]
pub struct Args {
    /// Write a preview that has the withheld entries too, marked as drafts
    #[arg(long)]
    drafts: bool,
    /// Never measure
    #[arg(long)]
    frozen: bool,
    /// Start the site's host code too (C++, Python, commands), where a run has no fresh record
    #[arg(long, conflicts_with = "frozen")]
    measure: bool,
    /// Fail if any entry is withheld
    #[arg(long)]
    strict: bool,
    /// Where to write [default: public/, or preview/ with --drafts]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub fn run(project: Project, args: &Args, machine: &dyn Machine, diagnostics: &mut Vec<Diagnostic>) -> Result<()> {
    let folder = Output::folder(&project, args.out.as_deref(), args.drafts);
    let include = if args.drafts { Include::Everything } else { Include::Published };
    let (mut glossary, theme) = rayon::join(|| Glossary::load(project.clone(), include), || Theme::load(&project));
    let withheld = list_withheld(&glossary, args.drafts);
    if args.strict && withheld > 0 {
        diagnostics.push(
            Diagnostic::error(format!("{} withheld", count(withheld, "entry is", "entries are")))
                .hint("`--strict` requires all of them to be signed"),
        );
    }
    if !args.frozen {
        let entries = glossary.included.clone();
        let trust = if args.measure { Trust::HostCode } else { Trust::DeviceCode };
        diagnostics.extend(measure::refresh(&mut glossary, &Job::new(machine, &entries), trust, args.drafts));
    }
    let Some(publication) = glossary.publication(diagnostics) else { return Ok(()) };
    if publication.pages.is_empty() {
        // What an earlier build published is withheld now, and must not stay.
        if Output::exists(&folder) {
            Output::open(&glossary.project, &folder, args.drafts)?.commit()?;
        }
        return Err(Diagnostic::error("there is nothing to publish").hint(match withheld {
            0 => "`glossgen new NAME` starts an entry",
            _ => "sign an entry with `glossgen sign ENTRY --as author` and then `--as reviewer`, or preview with `glossgen build --drafts`",
        }));
    }
    let mut theme = match theme {
        Ok(theme) => theme,
        Err(errors) => {
            diagnostics.extend(errors);
            return Ok(());
        }
    };
    let mut output = Output::open(&glossary.project, &folder, args.drafts)?;
    let pages = publication.pages.iter().map(|page| page.entry.page.as_str());
    output.announce(pages.chain(publication.assets.iter().map(|asset| asset.path.as_str())))?;
    diagnostics.extend(site::render_before_exit(&publication, &mut theme, &output));
    if diagnostics.iter().any(Diagnostic::is_failure) {
        output.abandon();
        return Ok(());
    }
    let written = output.commit()?;
    let (pages, files) = (count(publication.pages.len(), "entry", "entries"), count(written.files, "file", "files"));
    println!(
        "wrote {pages} to {} ({files}: {} changed, {} removed)",
        folder.display(),
        written.changed,
        written.removed
    );
    // Freeing a large site takes longer than the exit that follows.
    std::mem::forget(publication);
    std::mem::forget(glossary);
    std::mem::forget(theme);
    Ok(())
}

fn list_withheld(glossary: &Glossary, drafts: bool) -> usize {
    let label = if drafts { "draft" } else { "withheld" };
    let entries = glossary.content.entries.iter().zip(&glossary.withheld);
    let lines: Vec<String> = entries
        .filter_map(|(entry, withheld)| Some(format!("{label} {}: {}\n", entry.source.path, (*withheld)?)))
        .collect();
    anstream::print!("{}", lines.concat());
    lines.len()
}
