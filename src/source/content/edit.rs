//! Changes keys of an entry's front matter, and leaves every other byte of the file as it was.

use std::ops::Range;
use std::path::Path;

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};

use super::{Entry, FrontMatter, Meta};
use crate::base::diag::{Diagnostic, Result, Source};
use crate::base::yaml;
use crate::source::project::write_atomically;

/// An entry's file, in memory.
#[derive(Clone)]
pub struct Edit {
    path: String,
    /// With its own line ends, and its byte order mark if it has one.
    text: String,
    encoding: &'static encoding_rs::Encoding,
}

impl Edit {
    /// Refuses a file that has changed since the entry was read from it.
    pub fn open(root: &Path, entry: &Entry) -> Result<Self> {
        let path = &entry.source.path;
        let bytes = std::fs::read(root.join(path)).map_err(|error| Diagnostic::io("read", path.as_ref(), error))?;
        let encoding = encoding_rs::Encoding::for_bom(&bytes).map_or(UTF_8, |(encoding, _)| encoding);
        let edit =
            Self { path: path.clone(), text: encoding.decode_without_bom_handling(&bytes).0.into_owned(), encoding };
        if edit.source() != entry.source {
            return Err(
                Diagnostic::error(format!("{path} changed while it was being signed")).hint("read it again, then sign")
            );
        }
        Ok(edit)
    }

    fn body(&self) -> &str {
        self.text.strip_prefix('\u{feff}').unwrap_or(&self.text)
    }

    fn source(&self) -> std::sync::Arc<Source> {
        Source::new(self.path.clone(), self.body())
    }

    /// The front matter as it now reads.
    pub fn meta(&self) -> Result<Meta> {
        let source = self.source();
        Meta::read(&FrontMatter::read(&source)?.pairs, &source, &mut Vec::new())
            .map_err(|mut faults| faults.swap_remove(0))
    }

    /// Gives a key one value or a list of them. With none, it removes the key.
    pub fn set(&mut self, key: &str, values: &[String]) -> Result<()> {
        let source = self.source();
        let front = FrontMatter::read(&source)?;
        let line_of = |byte: usize| source.text[..byte].matches('\n').count();
        let lines: Vec<&str> = source.text.lines().collect();
        let before_key = |node: &yaml::Node| source.text[..node.range.start].rsplit('\n').next().unwrap_or_default();
        if !front.pairs.iter().all(|(key, _)| before_key(key).trim().is_empty()) {
            return Err(Diagnostic::error(format!("the front matter of {} has several keys on a line", self.path))
                .hint("put each key on its own line"));
        }
        let indent = front.pairs.first().map_or("", |(key, _)| before_key(key));
        let end = front.range.as_ref().map_or(0, |range| line_of(range.end));
        let (mut own, mut typed_key, mut remark) = (end..end, key, "");
        if let Some(at) = front.pairs.iter().position(|(typed, _)| Meta::key(typed.text()) == key) {
            let (typed, value) = &front.pairs[at];
            let next = front.pairs.get(at + 1).map_or(end, |(next, _)| line_of(next.range.start));
            own = line_of(typed.range.start)..next;
            while lines[own.end - 1].trim().is_empty() || lines[own.end - 1].trim_start().starts_with('#') {
                own.end -= 1;
            }
            typed_key = typed.text();
            let has_remarks = own.len() > 1
                && lines[own.clone()].iter().any(|line| line.trim_start().starts_with('#') || line.contains(" #"));
            if values.len() > 1 && (has_remarks || value.to::<Vec<String>>(&source).is_err()) {
                let error = Diagnostic::error(format!("`{key}` holds more than names, which signing would lose"));
                return Err(error.at(source.span(typed.range.clone())).hint("add the name by hand, and then sign"));
            }
            let after =
                source.text[value.range.end..].lines().next().unwrap_or_default().trim_start_matches([']', ':']);
            if own.len() == 1
                && line_of(value.range.end) == own.start
                && after.starts_with(' ')
                && after.trim_start().starts_with('#')
            {
                remark = after;
            }
        }
        let mut new = match values {
            [] => String::new(),
            [value] => format!("{indent}{typed_key}: {}{remark}\n", yaml::write(value)),
            _ => values.iter().fold(format!("{indent}{typed_key}:{remark}\n"), |text, value| {
                format!("{text}{indent}  - {}\n", yaml::write(value))
            }),
        };
        if front.range.is_none() && !new.is_empty() {
            new = format!("---\n{new}---\n");
        }
        self.replace_lines(own, &new);
        Ok(())
    }

    fn replace_lines(&mut self, lines: Range<usize>, new: &str) {
        let text = &self.text;
        let ends =
            text.match_indices(['\n', '\r']).filter(|(at, _)| !text[*at..].starts_with("\r\n")).map(|(at, _)| at + 1);
        let starts: Vec<usize> = [text.len() - self.body().len()].into_iter().chain(ends).take(lines.end + 2).collect();
        let first_line = &text[..starts.get(1).copied().unwrap_or(0)];
        let line_end = ["\r\n", "\r"].into_iter().find(|end| first_line.ends_with(end)).unwrap_or("\n");
        self.text.replace_range(starts[lines.start]..starts[lines.end], &new.replace('\n', line_end));
    }

    pub fn save(&self, root: &Path) -> Result<()> {
        let units = self.text.encode_utf16();
        let bytes: Vec<u8> = match self.encoding {
            encoding if encoding == UTF_16LE => units.flat_map(u16::to_le_bytes).collect(),
            encoding if encoding == UTF_16BE => units.flat_map(u16::to_be_bytes).collect(),
            _ => self.text.clone().into_bytes(),
        };
        // A link stays a link.
        let path = root.join(&self.path);
        write_atomically(&path.canonicalize().unwrap_or(path), &bytes)
    }
}
