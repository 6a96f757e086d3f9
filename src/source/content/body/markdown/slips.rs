//! What would pass in silence, and leave a figure unchecked or a value unexpanded.

use std::ops::Range;

use super::Reader;
use crate::base::diag::{Diagnostic, Level};
use crate::source::content::Piece;

impl Reader<'_> {
    /// Refuses what was meant as a block and is none, since its claims would go unjudged.
    pub(super) fn miss_block(&mut self, range: Range<usize>, message: &str, hint: &str) {
        self.faults.push(Diagnostic::error(message).at(self.source.span(range)).hint(hint));
        self.body.incomplete = true;
    }

    /// Markdown is not read inside a block of HTML, which ends only at a blank line.
    pub(super) fn check_html_block(&mut self, raw: &str, range: &Range<usize>) {
        if raw.trim_start().starts_with("<!--") {
            return;
        }
        if raw.contains("```measured") || raw.contains("~~~measured") {
            self.miss_block(
                range.clone(),
                "a Measured block stands inside this HTML",
                "put a blank line before the block",
            );
        }
        self.warn_of_values(range, "a block of HTML");
    }

    pub(super) fn warn_of_values(&mut self, range: &Range<usize>, place: &str) {
        if let Some(at) = self.source.text[range.clone()].find("`{=").map(|at| range.start + at) {
            let warning = Diagnostic::warning(format!("a value in {place} shows as typed"));
            self.faults.push(
                warning
                    .at(self.source.span(at..at + 3))
                    .hint("move it into Markdown text, with blank lines round that"),
            );
        }
    }

    /// With a block, a typed figure is an error. Without one, it is a warning, and the page says so.
    pub(super) fn check_typed_figures(&mut self) {
        let has_block = self.body.incomplete || !self.body.blocks.is_empty();
        let mut figures = self.measured_prose.figures();
        if has_block {
            figures.extend(self.summary_prose.figures());
        } else {
            figures.truncate(1);
        }
        for (figure, range) in &figures {
            let (level, hint) = match has_block {
                true => {
                    (Level::Error, "quote a run with `{= ...}`, or list the figure under `reported` with its source")
                }
                false => {
                    (Level::Warning, "the page marks this section as not rerun; a `measured` block would rerun it")
                }
            };
            let span = self.source.span(range.clone()).within(figure, 0..figure.len());
            self.faults.push(Diagnostic::new(level, format!("`{figure}` is typed, not measured")).at(span).hint(hint));
        }
        if !figures.is_empty() && !has_block {
            for at in std::mem::take(&mut self.notices) {
                self.events[at] = self.gap(Piece::Typed);
            }
        }
    }
}
