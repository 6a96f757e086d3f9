use anstream::println;

use crate::base::diag::{Diagnostic, Level, Result};
use crate::measure::{self, Part};

/// A missing part that every run needs gives status 3, and any other a warning.
pub fn run(diagnostics: &mut Vec<Diagnostic>) -> Result<()> {
    let mut rows = Vec::new();
    for Part { name, needed_for, found } in measure::survey() {
        let state = found.unwrap_or_else(|failure| {
            let level = if needed_for.is_some() { Level::Warning } else { Level::Unchecked };
            diagnostics.push(Diagnostic { hint: failure.hint, ..Diagnostic::new(level, failure.message) });
            format!("missing; needed for {}", needed_for.unwrap_or("every run"))
        });
        rows.push([name.to_owned(), state]);
    }
    println!("{}\n", crate::base::table::text(["part", "found"], &rows));
    match diagnostics.iter().any(Diagnostic::is_fault) {
        true => println!("This machine cannot measure. It can write, check, sign, and build from records."),
        false => println!("This machine can measure."),
    }
    Ok(())
}
