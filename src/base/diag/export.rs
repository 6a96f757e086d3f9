//! Diagnostics for machines: JSON, and annotations on GitHub Actions.

use std::path::Path;

use serde::{Serialize, Serializer};

use super::{Diagnostic, Level, Span};
use crate::base::table::harmless;

impl Serialize for Diagnostic {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let span = self.span.as_ref();
        serde_json::json!({
            "level": self.level,
            "message": self.message,
            "hint": self.hint,
            "file": span.map(|span| &span.source.path),
            "line": span.map(Span::line),
            "column": span.map(Span::column),
        })
        .serialize(serializer)
    }
}

/// A workflow command. `site` is the site's folder in the repository.
pub fn annotation(diagnostic: &Diagnostic, site: &Path) -> String {
    let data = |text: &str| harmless(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A"));
    let place = diagnostic.span.as_ref().map_or(String::new(), |span| {
        let file = data(&site.join(&span.source.path).to_string_lossy()).replace(':', "%3A").replace(',', "%2C");
        format!(" file={file},line={},col={}", span.line(), span.column())
    });
    let hint = diagnostic.hint.as_ref().map_or(String::new(), |hint| format!("\n{hint}"));
    let level = if diagnostic.level == Level::Warning { "warning" } else { "error" };
    format!("::{level}{place}::{}", data(&format!("{}{hint}", diagnostic.message)))
}
