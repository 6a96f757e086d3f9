//! Admonitions with indented text, as MkDocs writes them: `!!! note "Title"`, and `??? note` for one that folds.

use super::call_out::{CallOut, Fold, kind_named, title_in};
use crate::source::content::body::draft::{Draft, Edit};

/// Rewrites the outermost admonitions, and returns whether there were any.
pub fn rewrite(draft: &mut Draft) -> bool {
    let mut places: Vec<usize> = draft.places("!!!").chain(draft.places("???")).collect();
    places.sort_unstable();
    let (mut edits, mut done) = (Vec::new(), 0);
    for at in places {
        if at >= done {
            done = admonition(draft, at, &mut edits).unwrap_or(done);
        }
    }
    draft.apply(edits)
}

/// Adds the edits for an admonition that starts at `at`, if one does, and returns its end.
fn admonition(draft: &Draft, at: usize, edits: &mut Vec<Edit>) -> Option<usize> {
    let line = draft.line_started_at(at)?;
    let (fold, rest) = match draft.text[at..line.end].split_at(3) {
        ("!!!", rest) => (Fold::Never, rest),
        (_, rest) => rest.strip_prefix('+').map_or((Fold::Closed, rest), |rest| (Fold::Open, rest)),
    };
    let (words, title) = rest.split_at(rest.find('"').unwrap_or(rest.len()));
    let name = words.split_whitespace().next()?;
    let is_alone = words.split_whitespace().skip(1).all(|word| ["inline", "end"].contains(&word));
    if !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-') || draft.layout().is_code(at) {
        return None;
    }
    // Any one word names a kind. Before further words, as in `!!! not so fast`, only a known one does.
    let kind = kind_named(name).or(is_alone.then_some("note"))?;
    let title = if is_alone { title } else { &rest.trim_start()[name.len()..] };
    let call_out = CallOut { kind, fold, prefix: draft.text[line.start..at].to_owned() };
    call_out.open(at..line.end, title_in(&draft.text, line.end - title.len()..line.end), edits);

    let (mut end, mut next) = (line.end, line.end + 1);
    while next < draft.text.len() {
        let text = &draft.text[next..draft.line_end(next)];
        let inner = text.strip_prefix(&call_out.prefix).unwrap_or_default();
        if let Some(indent) = ["    ", "\t"].into_iter().find(|indent| inner.starts_with(indent)) {
            let start = next + call_out.prefix.len();
            edits.push((start..start + indent.len(), String::new()));
            end = next + text.len();
        } else if text.trim_end() != call_out.prefix.trim_end() && !text.trim().is_empty() {
            break;
        }
        next += text.len() + 1;
    }
    edits.push((end..end, call_out.close()));
    Some(end)
}
