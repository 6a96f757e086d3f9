//! The one printer of diagnostics.

use std::io::Write;

use annotate_snippets::{AnnotationKind, Element, Group, Origin, Renderer, Snippet};

use super::{Diagnostic, Level, Span};

/// A line that goes on for longer, before or after the place, is not quoted.
const MAX_QUOTED_BYTES: usize = 2048;

/// Writes to standard error, in colour on a terminal.
pub fn print(diagnostics: &[Diagnostic]) {
    let mut out = anstream::stderr().lock();
    for diagnostic in diagnostics {
        // Nothing can be done about a closed standard error.
        let _ = writeln!(out, "{}\n", render_with(&Renderer::styled(), diagnostic));
    }
}

/// The same text without colour, for pages and reports.
pub fn render(diagnostic: &Diagnostic) -> String {
    render_with(&Renderer::plain(), diagnostic)
}

fn render_with(renderer: &Renderer, diagnostic: &Diagnostic) -> String {
    let level = match diagnostic.level {
        Level::Warning => annotate_snippets::Level::WARNING,
        Level::Unchecked => annotate_snippets::Level::ERROR.with_name("not checked"),
        Level::Error | Level::Usage => annotate_snippets::Level::ERROR,
    };
    let place = diagnostic.span.iter().map(|span| snippet(span, AnnotationKind::Primary, None));
    let notes = diagnostic.notes.iter().map(|(span, label)| snippet(span, AnnotationKind::Context, Some(label)));
    let hint = diagnostic.hint.iter().map(|hint| annotate_snippets::Level::HELP.message(visible(hint)));
    renderer.render(&[Group::with_title(level.primary_title(visible(&diagnostic.message)))
        .elements(place.chain(notes))
        .elements(hint)])
}

/// Messages, hints and paths hold users' text, and the renderer passes their control characters on to the terminal.
fn visible(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n', "\u{fffd}")
}

/// The first line of a span, marked.
fn snippet<'a>(span: &'a Span, kind: AnnotationKind, label: Option<&'a str>) -> Element<'a> {
    let (text, range, path) = (&span.source.text, span.range(), visible(&span.source.path));
    let near = text.floor_char_boundary(range.start.saturating_sub(MAX_QUOTED_BYTES))
        ..text.floor_char_boundary(range.start + MAX_QUOTED_BYTES);
    let start = text[near.start..range.start].rfind('\n').map(|at| near.start + at + 1);
    let end = text[range.start..near.end].find('\n').map(|at| range.start + at);
    let start = start.or((near.start == 0).then_some(0));
    let Some((start, end)) = start.zip(end.or((near.end == text.len()).then_some(text.len()))) else {
        return Origin::path(path).line(span.line()).char_column(span.column()).into();
    };
    Snippet::source(&text[start..end])
        .path(path)
        .line_start(span.line())
        .annotation(kind.span(range.start - start..range.end.min(end) - start).label(label))
        .into()
}
