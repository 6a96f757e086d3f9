//! An SVG file as it is published when an entry shows it.
//!
//! A browser runs no script in an `<img>`, but it does if a reader opens the image's address. So the file loses its
//! comments and all that can run a script. The rest stays as it was typed, because an exported drawing uses much more
//! of SVG than a diagram in a page may.

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use encoding_rs::{Encoding, UTF_8};
use regex::Regex;
use roxmltree::{Attribute, Node};

use super::{MAX_MESSAGES, allowed, parse_xml, span_of};
use crate::base::diag::{Diagnostic, Result, Source};
use crate::source::content::body::HTML_TAGS;
use crate::source::content::links::{is_safe_url, scheme};

const XHTML: &str = "http://www.w3.org/1999/xhtml";
/// Editors write labels as HTML. A label may have these elements besides those that an entry may have.
const LABEL_TAGS: &[&str] = &["html", "body", "style", "h1", "font", "label", "big", "strike", "tt"];
const MAX_EXPANDED_MIB: usize = 64;

/// The group is the name of the encoding.
static DECLARED_ENCODING: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"^<\?xml\s[^>]*?encoding\s*=\s*["']([^"'>]*)"#).expect("the pattern is valid"));
/// The group is the text of an entity that holds no markup. Any other declaration matches without the group.
static DECLARATION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"<!ENTITY\s+[A-Za-z0-9_.-]+\s+"([^"<&%]*)"\s*>|<!(?:ENTITY|ATTLIST|ELEMENT|NOTATION)"#)
        .expect("the pattern is valid")
});

pub struct SafeImage {
    /// Empty if the file could not be understood.
    pub text: String,
    pub warnings: Vec<Diagnostic>,
}

impl SafeImage {
    pub fn of(path: &str, bytes: &[u8]) -> Self {
        Self::without_unsafe_parts(&Source::new(path, as_utf8(bytes))).unwrap_or_else(|error| {
            let hint = "so it is published as an empty file; export it again, or save it as a PNG image";
            let warning = Diagnostic { span: error.span, ..Diagnostic::warning(error.message) };
            Self { text: String::new(), warnings: vec![warning.hint(hint)] }
        })
    }

    fn without_unsafe_parts(source: &Arc<Source>) -> Result<Self> {
        check_declarations(source)?;
        let document = parse_xml(source)?;
        let (mut cuts, mut warnings) = (Vec::new(), Vec::new());
        for node in document.descendants() {
            // A processing instruction can name an XSLT sheet, which can write a script.
            if node.is_comment() || node.is_pi() {
                cuts.push(node.range());
            }
            for (range, what) in unsafe_parts(node) {
                cuts.push(range);
                if warnings.len() < MAX_MESSAGES {
                    let warning = Diagnostic::warning(format!("an image cannot have {what}"));
                    warnings.push(warning.at(span_of(source, node)).hint("it is left out of the published file"));
                }
            }
        }
        Ok(Self { text: without(&source.text, cuts), warnings })
    }
}

/// The file's text, declared as UTF-8. A browser then reads the same characters as glossgen.
fn as_utf8(bytes: &[u8]) -> String {
    let declared = |text: &str| Some(DECLARED_ENCODING.captures(text)?.get(1)?.range());
    let as_read = String::from_utf8_lossy(bytes);
    let encoding = declared(&as_read).and_then(|name| Encoding::for_label(as_read[name].as_bytes()));
    // If the declaration can be read as ASCII, the file is not in UTF-16. A byte order mark overrides the declaration.
    let mut text = encoding.map_or(UTF_8, Encoding::output_encoding).decode(bytes).0.into_owned();
    if let Some(name) = declared(&text)
        && !text[name.clone()].eq_ignore_ascii_case("utf-8")
    {
        text.replace_range(name, "UTF-8");
    }
    text
}

/// Illustrator declares entities of plain text. Other declarations can add elements and attributes that only a
/// browser would see.
fn check_declarations(source: &Arc<Source>) -> Result<()> {
    let mut longest = 0;
    for declaration in DECLARATION.captures_iter(&source.text) {
        let Some(text) = declaration.get(1) else {
            let error = Diagnostic::error("glossgen cannot tell whether this declaration adds a script");
            return Err(error.at(source.span(declaration.get_match().range())));
        };
        longest = longest.max(text.len());
    }
    if longest * source.text.matches('&').count() > MAX_EXPANDED_MIB << 20 {
        let message = format!("this file's entities may expand beyond the limit of {MAX_EXPANDED_MIB} MiB");
        return Err(Diagnostic::error(message).at(source.line(1)));
    }
    Ok(())
}

/// The place and the description of what must go: the whole element, or some of its attributes.
fn unsafe_parts(node: Node) -> Vec<(Range<usize>, String)> {
    if let Some(what) = unsafe_element(node) {
        return vec![(node.range(), what)];
    }
    node.attributes().filter_map(|attribute| Some((attribute.range(), unsafe_attribute(node, attribute)?))).collect()
}

fn unsafe_element(node: Node) -> Option<String> {
    let name = node.tag_name().name();
    let mut animated = node.attributes().filter(|it| it.name() == "attributeName").map(|it| it.value().trim());
    if allowed::is_script(node) {
        Some("a script".to_owned())
    } else if node.tag_name().namespace() == Some(XHTML) && !HTML_TAGS.contains(&name) && !LABEL_TAGS.contains(&name) {
        Some(format!("`<{name}>`"))
    } else if animated.any(|name| name.ends_with("href") || allowed::is_event_handler(name)) {
        Some("an animation of an address or an event handler".to_owned())
    } else {
        None
    }
}

fn unsafe_attribute(node: Node, attribute: Attribute) -> Option<String> {
    let (name, value) = (attribute.name(), attribute.value());
    if allowed::is_event_handler(name) {
        return Some(format!("the event handler `{name}`"));
    }
    if !matches!(name, "href" | "src") || is_safe_url(value) {
        return None;
    }
    let scheme = scheme(value)?;
    let is_embedded_image = scheme == "data" && matches!(node.tag_name().name(), "image" | "img" | "feImage");
    (!is_embedded_image).then(|| format!("a `{scheme}:` address"))
}

/// A cut may lie inside another.
fn without(text: &str, mut cuts: Vec<Range<usize>>) -> String {
    cuts.sort_by_key(|cut| cut.start);
    let (mut kept, mut done) = (String::with_capacity(text.len()), 0);
    for cut in cuts {
        if cut.start >= done {
            kept.push_str(&text[done..cut.start]);
            done = cut.end;
        }
    }
    kept + &text[done..]
}
