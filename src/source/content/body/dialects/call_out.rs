//! Other generators' admonitions, as the HTML of GitHub's call-outs.

use std::ops::Range;

use crate::source::content::body::draft::Edit;

/// Each of GitHub's kinds, and the other names that take its look.
const KINDS: &[(&str, &[&str])] = &[
    ("note", &["info", "abstract", "summary", "tldr", "todo", "seealso", "question", "faq", "example", "quote"]),
    ("note", &["admonition", "details"]),
    ("tip", &["hint", "success", "check", "done"]),
    ("important", &[]),
    ("warning", &["attention"]),
    ("caution", &["danger", "error", "failure", "fail", "bug"]),
];

#[derive(Clone, Copy, PartialEq)]
pub enum Fold {
    Never,
    Closed,
    Open,
}

pub struct CallOut {
    pub kind: &'static str,
    pub fold: Fold,
    /// The indentation and the `>` of the blocks that hold it.
    pub prefix: String,
}

/// GitHub's name for a kind of admonition.
pub fn kind_named(name: &str) -> Option<&'static str> {
    let name = name.to_ascii_lowercase();
    KINDS.iter().find(|(kind, others)| *kind == name || others.contains(&name.as_str())).map(|(kind, _)| *kind)
}

impl CallOut {
    /// Replaces the opening line, from its marker on. The title stays in its place, and is read as Markdown.
    pub fn open(&self, line: Range<usize>, title: Range<usize>, edits: &mut Vec<Edit>) {
        let gap = self.gap();
        let start = format!("<blockquote class=\"markdown-alert-{}\">", self.kind);
        let open = if self.fold == Fold::Open { " open" } else { "" };
        let (before, after) = match (self.fold, title.is_empty()) {
            (Fold::Never, true) => (start, String::new()),
            (Fold::Never, false) => (format!("{start}{gap}<b>"), "</b>".to_owned()),
            (_, true) => (format!("{start}<details{open}><summary>Details"), "</summary>".to_owned()),
            (_, false) => (format!("{start}<details{open}><summary>{gap}<b>"), format!("</b>{gap}</summary>")),
        };
        edits.push((line.start..title.start, before));
        edits.push((title.end..line.end, format!("{after}\n{}", self.prefix)));
    }

    /// The lines that end it, to follow the end of a line.
    pub fn close(&self) -> String {
        let details = if self.fold == Fold::Never { "" } else { "</details>" };
        format!("{}{details}</blockquote>\n{}", self.gap(), self.prefix)
    }

    /// A blank line, after which Markdown is read again.
    fn gap(&self) -> String {
        format!("\n{0}\n{0}", self.prefix)
    }
}

/// The part of `range` that is left without white space and one pair of brackets or quotes.
pub fn title_in(text: &str, range: Range<usize>) -> Range<usize> {
    let title = text[range.clone()].trim_start();
    let start = range.end - title.len();
    let title = title.trim_end();
    let is_enclosed =
        title.len() > 1 && [('[', ']'), ('"', '"')].iter().any(|(a, b)| title.starts_with(*a) && title.ends_with(*b));
    if is_enclosed { start + 1..start + title.len() - 1 } else { start..start + title.len() }
}
