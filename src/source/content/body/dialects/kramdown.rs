//! The attribute `markdown="1"`, by which Jekyll and MkDocs read Markdown inside a block of HTML.

use crate::source::content::body::draft::Draft;
use crate::source::content::body::passes::tags::known_tag;

const BLOCKS: &[&str] = &["p", "h2", "h3", "h4", "h5", "h6", "div", "details", "figure", "blockquote", "center"];

pub fn rewrite(draft: &mut Draft) {
    if !draft.contains(" markdown") {
        return;
    }
    let (text, mut edits) = (&draft.text, Vec::new());
    for at in draft.places("<").filter(|at| *at == 0 || text[..*at].ends_with('\n')) {
        let line = &text[at..draft.line_end(at)];
        let Some((name, length)) = known_tag(line, None) else { continue };
        let asks =
            |word: &str| matches!(word.replace(['"', '\''], "").as_str(), "markdown" | "markdown=1" | "markdown=block");
        if !BLOCKS.contains(&name) || !line[..length - 1].split_whitespace().any(asks) || draft.layout().is_code(at) {
            continue;
        }
        let end_tag = format!("</{name}>");
        let end = line.trim_end().strip_suffix(&end_tag).map(|before| at + before.len());
        let level = name.strip_prefix('h').and_then(|level| level.parse().ok());
        match (end, level) {
            // A paragraph or a heading cannot hold the paragraph that a blank line would start.
            (Some(end), _) if name == "p" => {
                edits.extend([(at..at + length, "\n".to_owned()), (end..end + end_tag.len(), "\n".to_owned())]);
            }
            (Some(end), Some(level)) => {
                edits.extend([(at..at + length, "#".repeat(level) + " "), (end..end + end_tag.len(), String::new())]);
            }
            _ => {
                edits.push((at + length..at + length, "\n\n".to_owned()));
                edits.extend(end.map(|end| (end..end, "\n\n".to_owned())));
            }
        }
    }
    draft.apply(edits);
}
