//! The SVG files that entries show. One that follows the theme is written into the page. Any other stays an image.
//!
//! `styles` computes the properties of each element, and `survey` decides how to show the file. For a page, `markup`
//! writes what `allowed` lists. For an image, `image` removes the comments and the scripts.

mod allowed;
mod css;
mod image;
mod labels;
mod markup;
mod styles;
mod survey;

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::HashMap;
use rayon::prelude::*;
use roxmltree::{Document, Node, NodeId, ParsingOptions};

use super::body::typed_figure;
use super::{Asset, Content, Entry, Links, Reference, Target};
use crate::base::diag::{Diagnostic, Level, Result, Source, Span};
use crate::base::paths::has_extension;
use crate::source::project::Project;
use styles::Styles;

pub use image::SafeImage;
pub use markup::Inline;
pub use survey::Look;

const MAX_MIB: usize = 1;
const MAX_DEPTH: usize = 64;
/// With the copies that `<use>` makes.
const MAX_ELEMENTS: usize = 100_000;
/// An exported drawing can have thousands of parts that are left out for one reason.
const MAX_MESSAGES: usize = 20;

#[derive(Debug, Default)]
pub struct Diagram {
    pub look: Look,
    /// `None` for a file that is shown as an image.
    pub inline: Option<Inline>,
    diagnostics: Vec<Diagnostic>,
}

/// A diagram in an entry.
#[derive(Debug)]
pub struct ShownDiagram {
    /// The index of its image in the body's links.
    pub link: usize,
    pub diagram: Arc<Diagram>,
    /// Where its values start in the body's values.
    pub first_value: usize,
}

/// Gives each entry its diagrams, and adds their values to its own. `links` has each entry's links and its errors.
pub fn attach(project: &Project, content: &mut Content, links: &mut [(Links, Vec<Diagnostic>)]) {
    let Content { entries, assets, .. } = content;
    let shown = entries.iter().zip(&*links).flat_map(|(entry, (links, _))| svg_images(entry, links, assets));
    let files: BTreeSet<usize> = shown.map(|(_, asset)| asset).collect();
    let diagrams: HashMap<usize, Arc<Diagram>> =
        files.into_par_iter().map(|asset| (asset, Arc::new(read(project, &assets[asset].source)))).collect();
    for (entry, (links, diagnostics)) in entries.iter_mut().zip(links) {
        // An entry from an earlier load still has the diagrams of that load.
        if let Some(first) = std::mem::take(&mut entry.body.diagrams).first() {
            entry.body.values.truncate(first.first_value);
        }
        for (link, asset) in svg_images(entry, links, assets) {
            show(entry, link, &diagrams[&asset], diagnostics);
        }
    }
}

/// The index of each link that shows an SVG file, and that of the file.
fn svg_images(entry: &Entry, links: &Links, assets: &[Asset]) -> Vec<(usize, usize)> {
    let mut images = Vec::new();
    for (index, (link, target)) in entry.body.links.iter().zip(&links.targets).enumerate() {
        if let (Reference::Image, Target::Asset(asset)) = (link.reference, target)
            && has_extension(&assets[*asset].path, &["svg"])
        {
            images.push((index, *asset));
        }
    }
    images
}

fn show(entry: &mut Entry, link: usize, diagram: &Arc<Diagram>, diagnostics: &mut Vec<Diagnostic>) {
    let body = &mut entry.body;
    let place = body.links[link].range.clone();
    let placed = |diagnostic: Diagnostic| match diagnostic.span {
        Some(_) => diagnostic.note(entry.source.span(place.clone()), "shown here"),
        None => diagnostic.at(entry.source.span(place.clone())),
    };
    diagnostics.extend(diagram.diagnostics.iter().cloned().map(placed));
    body.diagrams.push(ShownDiagram { link, diagram: Arc::clone(diagram), first_value: body.values.len() });
    let Some(inline) = &diagram.inline else { return };
    body.values.extend(inline.values.iter().map(|value| value.formula.clone()));
    let next = body.measured_images.partition_point(|image| image.end <= place.start);
    if body.measured_images.get(next).is_some_and(|image| image.start <= place.start) {
        let level = if body.blocks.is_empty() { Level::Warning } else { Level::Error };
        diagnostics.extend(inline.typed.iter().map(|(figure, span)| placed(typed_figure(level, figure, span))));
    }
}

fn read(project: &Project, path: &str) -> Diagram {
    if project.root.join(path).canonicalize().is_ok_and(|real| !has_extension(&real.to_string_lossy(), &["svg"])) {
        let error = Diagnostic::error(format!("{path} is a link to a file that is not an SVG file"));
        return Diagram { diagnostics: vec![error.hint("showing it would publish that file")], ..Diagram::default() };
    }
    let mut diagram = read_diagram(project, path);
    let has_error = diagram.diagnostics.iter().any(|diagnostic| diagnostic.level == Level::Error);
    if diagram.inline.is_none()
        && !has_error
        && let Ok(bytes) = std::fs::read(project.root.join(path))
    {
        // The text is made again when the site is written, so that all images are never in memory at once.
        diagram.diagnostics.extend(SafeImage::of(path, &bytes).warnings);
    }
    diagram
}

fn read_diagram(project: &Project, path: &str) -> Diagram {
    // A browser can show a file in an encoding that glossgen does not read.
    let Ok(source) = Source::decode(&project.root, path) else { return Diagram::default() };
    let text = &source.text;
    let has_values = text.contains("{=");
    let may_follow_theme = has_values || text.contains("var(--") || text.to_ascii_lowercase().contains("currentcolor");
    let as_image =
        |diagnostic: Option<Diagnostic>| Diagram { diagnostics: Vec::from_iter(diagnostic), ..Diagram::default() };
    if let Some(reason) = why_not_parsed(text) {
        let level = if has_values { Level::Error } else { Level::Warning };
        let message = format!("{path} cannot follow the colour scheme or quote values: {reason}");
        return as_image(may_follow_theme.then(|| Diagnostic::new(level, message)));
    }
    parse(&source).unwrap_or_else(|error| as_image(may_follow_theme.then_some(error)))
}

fn why_not_parsed(text: &str) -> Option<String> {
    if text.len() > MAX_MIB << 20 {
        return Some(format!("it is larger than the limit of {MAX_MIB} MiB"));
    }
    // A few entities can expand to a very large text.
    text.contains("<!ENTITY").then(|| "it defines XML entities".to_owned())
}

/// Fails unless the file is XML whose top element is `<svg>`.
fn parse_xml(source: &Arc<Source>) -> Result<Document<'_>> {
    source.check_merged()?;
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    let document = Document::parse_with_options(&source.text, options).map_err(|error| {
        Diagnostic::error(format!("this file is not valid XML: {error}")).at(source.line(error.pos().row as usize))
    })?;
    let root = document.root_element();
    if root.tag_name().name() != "svg" {
        return Err(Diagnostic::error("this file does not start with `<svg>`").at(span_of(source, root)));
    }
    Ok(document)
}

fn parse(source: &Arc<Source>) -> Result<Diagram> {
    let document = parse_xml(source)?;
    let root = document.root_element();
    let ids = root.descendants().rev().filter_map(|node| Some((node.attribute("id")?, node))).collect();
    count_elements(root, 0, &ids, &mut HashMap::default()).map_err(|(node, message)| {
        Diagnostic::error(message).at(span_of(source, node)).hint("simplify the drawing, or save it as a PNG image")
    })?;
    let styles = Styles::of(&document, source)?;
    let (look, follows_theme) = survey::survey(root, &styles);
    if !follows_theme {
        return Ok(Diagram { look, ..Diagram::default() });
    }
    let (inline, diagnostics) = markup::write(root, &styles, source);
    Ok(Diagram { look, inline, diagnostics })
}

/// How many elements a browser draws for this one. Fails at the element that passes a limit. `known` has the counts
/// so far, by element and depth.
fn count_elements<'a, 'i>(
    node: Node<'a, 'i>,
    depth: usize,
    ids: &HashMap<&str, Node<'a, 'i>>,
    known: &mut HashMap<(NodeId, usize), usize>,
) -> Result<usize, (Node<'a, 'i>, String)> {
    if let Some(count) = known.get(&(node.id(), depth)) {
        return Ok(*count);
    }
    if depth == MAX_DEPTH {
        return Err((node, format!("this is nested deeper than the limit of {MAX_DEPTH} levels")));
    }
    let copied = allowed::href(node).filter(|_| node.tag_name().name() == "use");
    let copied = copied.and_then(|href| ids.get(href.strip_prefix('#')?).copied());
    let mut count = 1;
    for inner in node.children().filter(Node::is_element).chain(copied) {
        count += count_elements(inner, depth + 1, ids, known)?;
        if count > MAX_ELEMENTS {
            return Err((node, format!("this draws more than the limit of {MAX_ELEMENTS} elements")));
        }
    }
    known.insert((node.id(), depth), count);
    Ok(count)
}

/// The start of an element's tag.
fn span_of(source: &Arc<Source>, node: Node) -> Span {
    let start = node.range().start;
    source.span(start..start + "<".len() + node.tag_name().name().len())
}
