//! The one printer of diagnostics.

use std::io::Write;

use annotate_snippets::{Annotation, AnnotationKind, Group, Renderer, Snippet};

use super::{Diagnostic, Level, Span};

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
    renderer.render(&[Group::with_title(level.primary_title(&diagnostic.message))
        .elements(place.chain(notes))
        .elements(hint)])
}

/// Hints and paths quote users' text, and the renderer passes their control characters on to the terminal.
fn visible(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n', "\u{fffd}")
}

/// The first line of a span, marked.
fn snippet<'a>(span: &'a Span, kind: AnnotationKind, label: Option<&'a str>) -> Snippet<'a, Annotation<'a>> {
    let (text, range) = (&span.source.text, span.range());
    let start = text[..range.start].rfind('\n').map_or(0, |at| at + 1);
    let end = text[range.start..].find('\n').map_or(text.len(), |at| range.start + at);
    Snippet::source(&text[start..end])
        .path(visible(&span.source.path))
        .line_start(span.line())
        .annotation(kind.span(range.start - start..range.end.min(end) - start).label(label))
}
