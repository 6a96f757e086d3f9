//! HTML comments. One runs from a `<!--` outside code to the next `-->`, across blank lines too, and its text is
//! removed before anything else reads it.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use super::draft::Draft;
use super::passes::fences;
use crate::base::diag::{Diagnostic, Result, Source};
use crate::base::yaml::{Kind, Node};

const START: &str = "<!--";
const END: &str = "-->";
/// What stays of a comment in Markdown, where it still separates two lists or ends a paragraph.
pub const EMPTY: &str = "<!---->";
/// Stands for a line break that Markdown must not see. Unicode reserves it for such uses.
const LINE_BREAK: &str = "\u{fdd1}";

/// Empties the comments, and returns whether it must be called again.
pub(super) fn empty(draft: &mut Draft) -> Result<bool> {
    let (mut edits, mut done, mut again) = (Vec::new(), 0, false);
    for start in draft.places(START) {
        if start < done || draft.text[start..].starts_with(EMPTY) || draft.is_escaped_in_prose(start) {
            continue;
        }
        if draft.layout().is_code(start) {
            continue;
        }
        done = end_of(draft, start)?;
        edits.push((start..done, EMPTY.to_owned()));
        // The comment opened code that goes on after it, so what is code from here on is not yet known.
        if draft.layout().is_code(done - 1) {
            again = true;
            break;
        }
    }
    Ok(draft.apply(edits) && (again || has_any(draft)))
}

fn has_any(draft: &Draft) -> bool {
    draft.places(START).any(|start| !draft.text[start..].starts_with(EMPTY))
}

impl Draft<'_> {
    /// In HTML, a backslash escapes nothing.
    fn is_escaped_in_prose(&self, at: usize) -> bool {
        self.is_escaped(at) && self.layout().is_prose(at)
    }
}

/// The byte after the comment that starts at `start`.
fn end_of(draft: &Draft, start: usize) -> Result<usize> {
    let unclosed = |hint| Diagnostic::error("this comment has no end").at(draft.span(start..start + 4)).hint(hint);
    // `<!-->` is a whole comment, so the search starts inside the opening.
    let from = start + "<!".len();
    let Some(length) = draft.text[from..].find(END) else {
        return Err(unclosed("end it with `-->`, or put `<!--` between backticks to show it"));
    };
    let inner = &draft.text[from..from + length];
    if inner.contains(START) {
        return Err(unclosed("end it with `-->` before the next comment starts"));
    }
    if inner.lines().any(fences::opens_measured) && inner.lines().filter_map(fences::fence_of).count() % 2 == 1 {
        return Err(unclosed("end it with `-->`: the next one is in code, and a Measured block would be lost"));
    }
    Ok(from + length + END.len())
}

/// Text from `range` of a source, such as a YAML string, without its comments.
pub fn remove<'a>(text: &'a str, source: &Arc<Source>, range: Range<usize>) -> Result<Cow<'a, str>> {
    if !text.contains(START) {
        return Ok(text.into());
    }
    // As one line after a word, so that only backticks make code.
    let mut draft = Draft::of_text(source, format!("x {}", text.replace('\n', LINE_BREAK)).into(), range);
    super::dialects::repeat(&mut draft, empty)?;
    draft.apply(vec![(0.."x ".len(), String::new())]);
    let spaced = format!(" {EMPTY} ");
    Ok(draft.text.replace(&spaced, " ").replace(EMPTY, "").replace(LINE_BREAK, "\n").trim().to_owned().into())
}

/// Removes the comments from every text in a YAML node, and each item of a list that is only a comment.
pub fn remove_from_yaml(node: &mut Node, source: &Arc<Source>) -> Result<()> {
    match &mut node.kind {
        Kind::Plain(text) | Kind::Quoted(text) => {
            if let Cow::Owned(clean) = remove(text, source, node.range.clone())? {
                *text = clean;
            }
        }
        Kind::List(items) => {
            let mut kept = Vec::with_capacity(items.len());
            for mut item in items.drain(..) {
                let had_text = !item.text().is_empty();
                remove_from_yaml(&mut item, source)?;
                if !had_text || !item.text().is_empty() {
                    kept.push(item);
                }
            }
            *items = kept;
        }
        Kind::Map(pairs) => {
            for (key, value) in pairs {
                remove_from_yaml(key, source)?;
                remove_from_yaml(value, source)?;
            }
        }
    }
    Ok(())
}
