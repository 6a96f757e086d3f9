//! Writes a diagram as markup for a page. Nothing is copied from the file: each element, attribute and value that
//! `allowed` lists is written again.

use std::sync::Arc;

use foldhash::HashMap;
use roxmltree::Node;
use svgtypes::Color;

use super::labels::{self, Part};
use super::styles::Styles;
use super::{MAX_MESSAGES, allowed, css, span_of, survey};
use crate::base::diag::{Diagnostic, Report, Source, Span};
use crate::source::content::Formula;

/// Comes before each id, until a page puts its own prefix there. No XML file can hold this character.
const ID_START: &str = "\0";

/// A diagram that is safe to write into a page.
#[derive(Debug, Default)]
pub struct Inline {
    pub view_box: Option<String>,
    /// The text of its `<title>`, which is used where the entry gives no description.
    pub title: String,
    /// What is between `<svg>` and `</svg>`, without the values.
    markup: String,
    pub values: Vec<Quoted>,
    pub(super) typed: Vec<(String, Span)>,
}

#[derive(Debug)]
pub struct Quoted {
    /// Its place in the markup.
    at: usize,
    pub formula: Formula,
}

impl Inline {
    /// `id_prefix` must differ from that of every other diagram in the page. `values` has the markup of each value.
    pub fn markup(&self, id_prefix: &str, values: &[String]) -> String {
        let (mut markup, mut start) = (String::with_capacity(self.markup.len()), 0);
        for (quoted, value) in self.values.iter().zip(values) {
            markup.extend([&self.markup[start..quoted.at].replace(ID_START, id_prefix), value.as_str()]);
            start = quoted.at;
        }
        markup + &self.markup[start..].replace(ID_START, id_prefix)
    }
}

struct Writer<'a> {
    styles: &'a Styles,
    source: &'a Arc<Source>,
    inline: Inline,
    /// The number that replaces each id.
    ids: HashMap<String, usize>,
    diagnostics: Vec<Diagnostic>,
    /// An element that a browser would draw was left out.
    is_incomplete: bool,
}

/// The context of an element.
#[derive(Clone, Copy, Default)]
struct Within {
    text: bool,
    mask: bool,
}

/// Gives `None` for a file that is better shown as an image: it would lose a part, and it needs nothing removed.
pub fn write(root: Node, styles: &Styles, source: &Arc<Source>) -> (Option<Inline>, Vec<Diagnostic>) {
    let title = root.children().find(|node| node.tag_name().name() == "title").and_then(|node| node.text());
    let inline = Inline {
        view_box: survey::view_box(root).map(|area| format!("{} {} {} {}", area.x, area.y, area.w, area.h)),
        title: title.unwrap_or_default().trim().to_owned(),
        ..Inline::default()
    };
    let mut writer =
        Writer { styles, source, inline, ids: HashMap::default(), diagnostics: Vec::new(), is_incomplete: false };
    writer.element(root, Within::default());
    let Writer { inline, mut diagnostics, is_incomplete, .. } = writer;
    let mut reaching_out = root.descendants().filter_map(|node| Some((node, reaches_out(node)?))).peekable();
    if is_incomplete && reaching_out.peek().is_none() && !source.text.contains("{=") {
        let hint = "so the file is shown as an image on a light background, and does not follow the colour scheme";
        return (None, diagnostics.into_iter().take(1).map(|warning| warning.hint(hint)).collect());
    }
    diagnostics.extend(reaching_out.map(|(node, what)| left_out(&what, span_of(source, node))));
    diagnostics.sort_by_key(|diagnostic| std::cmp::Reverse(diagnostic.level));
    diagnostics.truncate(MAX_MESSAGES);
    (Some(inline), diagnostics)
}

/// The script or the address outside the file that an element has, if it has one.
fn reaches_out(node: Node) -> Option<String> {
    let name = node.tag_name().name();
    let handler = node.attributes().find(|it| allowed::is_event_handler(it.name()));
    let is_outside = |address: &&str| !address.starts_with('#') && !allowed::is_embedded_image(address);
    let sheet = || node.children().filter_map(|child| child.text());
    if allowed::is_script(node) {
        Some("a script".to_owned())
    } else if let Some(handler) = handler {
        Some(format!("the event handler `{}`", handler.name()))
    } else if allowed::href(node).or(node.attribute("src")).filter(is_outside).is_some() {
        Some("an address outside the file".to_owned())
    } else if name == "style" && sheet().any(|text| text.contains("@import") || text.contains("@font-face")) {
        Some("a style sheet or a font from elsewhere".to_owned())
    } else {
        None
    }
}

fn left_out(what: &str, span: Span) -> Diagnostic {
    Diagnostic::warning(format!("a diagram in a page cannot have {what}")).at(span).hint("it is left out")
}

impl Writer<'_> {
    fn element(&mut self, node: Node, within: Within) {
        let is_root = node.parent_element().is_none();
        let name = match node.tag_name().name() {
            "title" | "desc" | "metadata" | "style" | "script" => return,
            // The page writes the `<svg>` itself. A link keeps its contents.
            "svg" if is_root => "g",
            "a" if within.text => "tspan",
            "a" => "g",
            name if allowed::ELEMENTS.contains(&name) => name,
            name => {
                self.is_incomplete = true;
                return self.diagnostics.push(left_out(&format!("`<{name}>`"), span_of(self.source, node)));
            }
        };
        let within = Within { text: within.text || name == "text", mask: within.mask || name == "mask" };
        if name == "text" {
            self.inline.typed.extend(labels::typed_figures(node, self.source));
        }
        self.inline.markup.extend(["<", name]);
        self.attributes(node, is_root, within);
        if !node.has_children() {
            return self.inline.markup.push_str("/>");
        }
        self.inline.markup.push('>');
        for child in node.children() {
            if allowed::is_svg_element(child) {
                self.element(child, within);
            } else if child.is_text() && within.text {
                self.text(child);
            }
        }
        self.inline.markup.extend(["</", name, ">"]);
    }

    fn attributes(&mut self, node: Node, is_root: bool, within: Within) {
        for attribute in node.attributes() {
            let (name, value) = (attribute.name(), attribute.value());
            let safe = match (attribute.namespace(), name) {
                (Some(roxmltree::NS_XML_URI), "space") => {
                    self.attribute("xml:space", value);
                    None
                }
                (Some(_), _) => None,
                (None, "id") => Some(page_id(&mut self.ids, value)),
                _ if allowed::is_property(name) => self.value(node, name, value, within),
                _ if allowed::ATTRIBUTES.contains(&name) && !is_root => Some(value.to_owned()),
                _ => None,
            };
            if let Some(safe) = safe {
                self.attribute(name, &safe);
            }
        }
        match (allowed::href(node), node.tag_name().name()) {
            (Some(address), "image") if allowed::is_embedded_image(address) => self.attribute("href", address),
            (None, _) | (_, "image" | "a") => {}
            (Some(address), _) => {
                if let Some(id) = address.strip_prefix('#') {
                    let address = format!("#{}", page_id(&mut self.ids, id));
                    self.attribute("href", &address);
                }
            }
        }
        let mut style = Vec::new();
        for (name, value) in self.styles.css(node) {
            // A file may define the theme's colours for when it is viewed alone.
            if !(name.starts_with("--") && allowed::is_theme_colour(name)) {
                style.extend(self.value(node, name, value, within).map(|safe| format!("{name}:{safe}")));
            }
        }
        if !style.is_empty() {
            self.attribute("style", &style.join(";"));
        }
    }

    fn attribute(&mut self, name: &str, value: &str) {
        self.inline.markup.extend([" ", name, "=\""]);
        self.escaped(value);
        self.inline.markup.push('"');
    }

    fn escaped(&mut self, text: &str) {
        pulldown_cmark_escape::escape_html(&mut self.inline.markup, text).expect("a String takes any text");
    }

    /// The value of a property, if it is allowed.
    fn value(&mut self, node: Node, name: &str, typed: &str, within: Within) -> Option<String> {
        let Some(safe) = css::safe_value(typed.trim(), &mut |id| page_id(&mut self.ids, id)) else {
            self.diagnostics.push(left_out(&format!("this value of `{name}`"), span_of(self.source, node)));
            return None;
        };
        let is_fixed_colour = (allowed::PAINTS.contains(&name) || name.starts_with("--"))
            && safe.parse::<Color>().is_ok_and(|colour| colour.alpha > 0);
        // In a mask, a colour says how much shows through.
        Some(if is_fixed_colour && !within.mask { for_both_schemes(&safe) } else { safe })
    }

    fn text(&mut self, node: Node) {
        let parts = labels::parts(node.text().unwrap_or_default(), &self.source.span(node.range()));
        for part in parts.report(&mut self.diagnostics).unwrap_or_default() {
            match part {
                Part::Text(text) => self.escaped(&text),
                Part::Value(formula) => self.inline.values.push(Quoted { at: self.inline.markup.len(), formula }),
            }
        }
    }
}

fn page_id(ids: &mut HashMap<String, usize>, id: &str) -> String {
    let next = ids.len();
    format!("{ID_START}{}", ids.entry(id.to_owned()).or_insert(next))
}

/// The dark scheme turns the page's text light and its background dark. A fixed colour must turn with them to keep
/// its contrast, so there it has the same hue and the opposite lightness.
fn for_both_schemes(colour: &str) -> String {
    format!("light-dark({colour},oklch(from {colour} calc(1.1 - .9 * l) c h))")
}
