//! Underscores in a bare address are no emphasis, as in GFM: `https://example.org/torch/__init__.py`.

use crate::source::content::body::draft::Draft;

/// Escapes the underscores that follow punctuation. Those after a letter open nothing, and those at the end may close
/// an emphasis that holds the address.
pub fn rewrite(draft: &mut Draft) {
    let (mut edits, mut done) = (Vec::new(), 0);
    for start in draft.places("://") {
        if start < done {
            continue;
        }
        let rest = &draft.text[start..];
        let length = rest.find(|c: char| c.is_whitespace() || "<>[]`$|".contains(c)).unwrap_or(rest.len());
        done = start + length;
        let is_bracketed =
            draft.text[..start].trim_end_matches(|c: char| c.is_ascii_alphabetic()).ends_with(['<', '[']);
        if is_bracketed {
            continue;
        }
        let address = rest[..length].trim_end_matches(|c: char| c.is_ascii_punctuation());
        let mut follows_punctuation = false;
        for (offset, c) in address.char_indices() {
            let at = start + offset;
            if c != '_' {
                follows_punctuation = c.is_ascii_punctuation() && c != '\\';
            } else if follows_punctuation && draft.layout().is_prose(start) {
                edits.push((at..at, "\\".to_owned()));
            }
        }
    }
    draft.apply(edits);
}
