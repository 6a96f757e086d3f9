//! The comments, imports and exports of an `.mdx` file, which are dropped.

use crate::base::paths::extension;
use crate::source::content::body::draft::Draft;

pub fn rewrite(draft: &mut Draft) {
    if extension(&draft.source.path, &["mdx"]).is_none() {
        return;
    }
    let text = &draft.text;
    let statements = draft.places("import ").chain(draft.places("export "));
    let statements = statements.filter(|at| *at == 0 || text[..*at].ends_with('\n')).map(|at| (at, "\n\n"));
    let mut places: Vec<(usize, &str)> = statements.chain(draft.places("{/*").map(|at| (at, "*/}"))).collect();
    places.sort_unstable();
    let (mut edits, mut done) = (Vec::new(), 0);
    for (at, ending) in places {
        if at < done || draft.layout().is_literal(at) {
            continue;
        }
        done = text[at..].find(ending).map_or(text.len(), |found| at + found + ending.len());
        edits.push((at..done, text[at..done].matches('\n').collect()));
    }
    draft.apply(edits);
}

/// Where a comment starts that `rewrite` would drop together with the rest of the file.
pub fn unclosed_comment(draft: &Draft) -> Option<usize> {
    extension(&draft.source.path, &["mdx"])?;
    let after_last = draft.text.rfind("*/}").unwrap_or(0);
    draft.places("{/*").find(|at| *at >= after_last && !draft.layout().is_literal(*at))
}
