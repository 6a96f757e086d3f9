use anstream::println;

use crate::base::diag::{Diagnostic, Level, Report, Result};
use crate::measure::remote::{self, Prefix};
use crate::measure::{self, Part};

#[derive(clap::Args)]
pub struct Args {
    /// Look at another machine, through a command such as "ssh me@box". May be given several times
    #[arg(long, value_name = "COMMAND")]
    on: Vec<Prefix>,
}

pub fn run(args: &Args, diagnostics: &mut Vec<Diagnostic>) -> Result<()> {
    if args.on.is_empty() {
        diagnostics.extend(show(measure::survey()));
    }
    for prefix in &args.on {
        let Some(parts) = remote::survey(prefix).report(diagnostics) else { continue };
        println!("On {prefix}:\n");
        for found in show(parts) {
            diagnostics.push(Diagnostic { message: format!("on {prefix}, {}", found.message), ..found });
        }
    }
    Ok(())
}

/// A missing part that every run needs gives status 3, and any other a warning.
fn show(parts: Vec<Part>) -> Vec<Diagnostic> {
    let mut diagnostics = Vec::new();
    let mut rows = Vec::new();
    for Part { name, needed_for, found } in parts {
        let state = found.unwrap_or_else(|failure| {
            let level = if needed_for.is_some() { Level::Warning } else { Level::Unchecked };
            diagnostics.push(Diagnostic { hint: failure.hint, ..Diagnostic::new(level, failure.message) });
            format!("missing; needed for {}", needed_for.as_deref().unwrap_or("every run"))
        });
        rows.push([name, state]);
    }
    println!("{}\n", crate::base::table::text(["part", "found"], &rows));
    match diagnostics.iter().any(Diagnostic::is_fault) {
        true => println!("This machine cannot measure. It can write, check, sign, and build from records."),
        false => println!("This machine can measure."),
    }
    diagnostics
}
