//! Liquid's comments, which are dropped: `{% comment %}` to `{% endcomment %}`.

use crate::base::diag::{Diagnostic, Result};
use crate::source::content::body::comments;
use crate::source::content::body::draft::Draft;

pub fn drop_comments(draft: &mut Draft) -> Result<()> {
    let (mut edits, mut open) = (Vec::new(), None);
    for at in draft.places("{%") {
        match (open, bare_tag(&draft.text[at..])) {
            (None, Some(("comment", _))) if !draft.layout().is_code(at) => open = Some(at),
            (Some(start), Some(("endcomment", length))) => {
                edits.push((start..at + length, comments::EMPTY.to_owned()));
                open = None;
            }
            _ => {}
        }
    }
    if let Some(at) = open {
        let error = Diagnostic::error("this comment has no end").at(draft.span(at..at + 2));
        return Err(error.hint("end it with `{% endcomment %}`"));
    }
    draft.apply(edits);
    Ok(())
}

/// The name and the length of the tag that `text` starts with, if it has no arguments.
fn bare_tag(text: &str) -> Option<(&str, usize)> {
    let inner = text.strip_prefix("{%")?.trim_start_matches(['-', ' ']);
    let (name, rest) = inner.split_at(inner.find(|c: char| !c.is_ascii_lowercase())?);
    let after = rest.trim_start_matches(['-', ' ']).strip_prefix("%}")?;
    Some((name, text.len() - after.len()))
}
