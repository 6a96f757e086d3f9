//! YAML as people type it. Scalars stay text until a type asks for more, and every node knows its place.

mod de;
mod parse;
mod types;

use std::ops::Range;
use std::sync::Arc;

use serde::de::DeserializeOwned;

use crate::base::diag::{Diagnostic, Result, Source};

pub use parse::parse;
pub use types::{Pairs, Spanned, TextOr};

#[derive(Clone, Debug)]
pub struct Node {
    pub kind: Kind,
    /// Bytes of the source.
    pub range: Range<usize>,
}

#[derive(Clone, Debug)]
pub enum Kind {
    /// A scalar without quotes, which may stand for a number, a truth value or nothing.
    Plain(String),
    Quoted(String),
    List(Vec<Node>),
    /// Keys are scalars, and distinct.
    Map(Vec<(Node, Node)>),
}

impl Node {
    /// Reads the node as a `T`. Field and variant names match in any letter case, and one item may stand for a list.
    pub fn to<T: DeserializeOwned>(&self, source: &Arc<Source>) -> Result<T> {
        de::read(self, std::marker::PhantomData).map_err(|error| {
            let mut diagnostic = Diagnostic::error(error.message).at(source.span(error.range.unwrap_or_default()));
            diagnostic.hint = error.hint;
            diagnostic
        })
    }

    /// A scalar's text; empty for a list or a map.
    pub fn text(&self) -> &str {
        match &self.kind {
            Kind::Plain(text) | Kind::Quoted(text) => text,
            Kind::List(_) | Kind::Map(_) => "",
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(&self.kind, Kind::Plain(text) if matches!(text.as_str(), "" | "~" | "null" | "Null" | "NULL"))
    }
}

/// Reads a whole file as a `T`.
pub fn read<T: DeserializeOwned>(source: &Arc<Source>) -> Result<T> {
    parse(source, 0..source.text.len())?.to(source)
}

/// The spelling under which glossgen knows a key: `Seen-In` is `seen_in`.
pub fn fold_key(key: &str) -> std::borrow::Cow<'_, str> {
    if key.bytes().any(|byte| byte.is_ascii_uppercase() || byte == b'-' || byte == b' ') {
        key.trim().to_ascii_lowercase().replace(['-', ' '], "_").into()
    } else {
        key.into()
    }
}

/// Writes a value as YAML, with no line end after it.
pub fn write(value: &impl serde::Serialize) -> String {
    let text = serde_yaml::to_string(value).expect("glossgen's own types are valid YAML");
    text.trim_end().to_owned()
}
