//! What other generators add to Markdown. Their links and comments are understood; the rest gets a warning.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use pulldown_cmark::{Event, Parser, Tag};

use crate::base::diag::{Diagnostic, Source};
use crate::base::paths::extension;

const SHORTCODE: (&str, &str) =
    ("a shortcode", "glossgen expands only `ref` and `relref`; write it as Markdown or HTML");
const CALL_OUT: (&str, &str) = ("an admonition or a tab", "write a call-out as `> [!NOTE]`, and a tab as `<details>`");

/// The entry's text with each `ref` shortcode turned into its address, and MDX's comments and imports blanked. Every
/// byte stays in its place.
pub fn adapt<'a>(source: &'a Arc<Source>, start: usize, faults: &mut Vec<Diagnostic>) -> Cow<'a, str> {
    let text = &source.text;
    let is_mdx = extension(&source.path, &["mdx"]).is_some();
    let starts_line = |at: usize| at == start || text.as_bytes()[at - 1] == b'\n';
    let signs = memchr::memchr3_iter(b'{', b'!', b'=', &text.as_bytes()[start..]).map(|at| start + at);
    let is_foreign = |&at: &usize| match &text.as_bytes()[at..] {
        [b'{', b'{' | b'%', ..] | [b'{', b'/', b'*', ..] => true,
        [b'{', b':' | b' ', ..] => text[..at].ends_with(')'),
        [b'!', b'!', b'!', b' ', ..] | [b'=', b'=', b'=', b' ', b'"', ..] => starts_line(at),
        _ => false,
    };
    let mut places: Vec<usize> = signs.filter(is_foreign).collect();
    if is_mdx {
        let statements = ["import ", "export "].into_iter().flat_map(|word| text[start..].match_indices(word));
        places.extend(statements.map(|(at, _)| start + at).filter(|at| starts_line(*at)));
        places.sort_unstable();
    }
    if places.is_empty() {
        return text.into();
    }
    let (literal, mut adapted, mut done, mut warned) = (literal_ranges(text, start), text.clone(), 0, Vec::new());
    for at in places {
        let is_literal =
            literal.get(literal.partition_point(|range| range.end <= at)).is_some_and(|range| range.start <= at);
        if at < done || is_literal {
            continue;
        }
        let rest = &text[at..];
        let up_to = |end: &str| rest.find(end).map_or(rest.len(), |found| found + end.len());
        let (new, length) = match reference(rest) {
            Some(found) => found,
            None if rest.starts_with("{/*") && is_mdx => (String::new(), up_to("*/}")),
            None if rest.starts_with(['i', 'e']) => (String::new(), up_to("\n\n")),
            None => {
                if let Some((what, hint)) = unexpanded(rest).filter(|kind| !warned.contains(kind)) {
                    faults.push(
                        Diagnostic::warning(format!("{what} shows as typed")).at(source.span(at..at + 3)).hint(hint),
                    );
                    warned.push((what, hint));
                }
                continue;
            }
        };
        let blanks = rest.bytes().take(length).skip(new.len()).map(|byte| if byte == b'\n' { '\n' } else { ' ' });
        adapted.replace_range(at..at + length, &new.chars().chain(blanks).collect::<String>());
        done = at + length;
    }
    adapted.into()
}

/// Code and math, ascending.
fn literal_ranges(text: &str, start: usize) -> Vec<Range<usize>> {
    let events = Parser::new_ext(&text[start..], super::markdown::OPTIONS).into_offset_iter();
    let literal = events.filter(|(event, _)| {
        matches!(event, Event::Code(_) | Event::InlineMath(_) | Event::DisplayMath(_) | Event::Start(Tag::CodeBlock(_)))
    });
    literal.map(|(_, range)| start + range.start..start + range.end).collect()
}

/// For `{{< ref "a.md" >}}#part`: a link's destination, and the length of what it replaces.
fn reference(text: &str) -> Option<(String, usize)> {
    let window = &text[..text.floor_char_boundary(1024)];
    let (inner, after) = window.strip_prefix("{{")?.strip_prefix(['<', '%'])?.split_once("}}")?;
    let (name, path) = inner.strip_suffix(['>', '%'])?.trim().split_once(' ')?;
    let path = path.trim().trim_start_matches("path=").trim_matches(['"', '`']).replace(' ', "%20");
    let fragment = if after.starts_with('#') { after.split([')', ' ', '\n', '"']).next()? } else { "" };
    let (address, length) = (format!("{path}{fragment}"), window.len() - after.len() + fragment.len());
    (matches!(name, "ref" | "relref") && address.len() <= length).then_some((address, length))
}

/// What starts here, if it is another generator's, and what to write instead.
fn unexpanded(text: &str) -> Option<(&'static str, &'static str)> {
    let after_name =
        text.get(2..)?.trim_start_matches(' ').trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
    match text.as_bytes() {
        [b'!' | b'=', ..] => Some(CALL_OUT),
        [b'{', b'{', b'<' | b'%', ..] => Some(SHORTCODE),
        [b'{', b'{' | b'%', ..] => after_name.starts_with('(').then_some(SHORTCODE),
        [b'{', b'/', ..] => Some(("an MDX comment", "write `<!-- ... -->`, which is dropped")),
        _ => Some(("a list of attributes", "write `<img>` or `<a>` to give one attributes")),
    }
}
