//! An SVG file in an entry's text.

use foldhash::HashSet;
use tera::context;

use super::{Site, text};
use crate::base::diag::Result;
use crate::gate::Publication;
use crate::source::content::diagram::SafeImage;
use crate::source::content::{Asset, ShownDiagram, Target};

/// The paths of the SVG files that the pages show. A file that they only link to is a download, and is not among them.
pub struct ShownFiles<'a>(HashSet<&'a str>);

impl<'a> ShownFiles<'a> {
    pub fn of(publication: &'a Publication) -> Self {
        let mut paths = HashSet::default();
        for page in &publication.pages {
            for shown in &page.entry.body.diagrams {
                if let Target::Asset(asset) = page.targets[shown.link] {
                    paths.insert(publication.assets[asset].source.as_str());
                }
            }
        }
        Self(paths)
    }

    /// What is published of a file that has these bytes.
    pub fn made_safe(&self, asset: &Asset, bytes: Vec<u8>) -> Vec<u8> {
        if self.0.contains(asset.source.as_str()) { SafeImage::of(&asset.source, &bytes).text.into() } else { bytes }
    }
}

/// How an entry shows a diagram.
pub struct Place<'a> {
    /// The `<img>` that shows it.
    pub tag: &'a str,
    /// Distinct within the page.
    pub number: usize,
    pub in_link: bool,
    /// The markup of each value that the diagram quotes.
    pub values: &'a [String],
}

pub fn render(site: &Site, shown: &ShownDiagram, place: Place) -> Result<String> {
    let (look, inline) = (&shown.diagram.look, shown.diagram.inline.as_ref());
    let pixels = |name| attribute(place.tag, name).and_then(|typed| typed.trim_end_matches("px").parse::<u32>().ok());
    let mut description = attribute(place.tag, "alt").unwrap_or_default().to_owned();
    if let Some(inline) = inline.filter(|_| description.is_empty()) {
        text::escape(&mut description, &inline.title);
    }
    let is_sized = pixels("width").or(pixels("height")).is_some();
    let variables = context! {
        image => place.tag,
        markup => &inline.map(|inline| inline.markup(&format!("gg-diagram-{}.", place.number), place.values)),
        view_box => &inline.and_then(|inline| inline.view_box.as_ref()),
        description => &description,
        id => &attribute(place.tag, "id"),
        title => &attribute(place.tag, "title"),
        width => &if is_sized { pixels("width") } else { look.width },
        height => &pixels("height"),
        least_width => &look.least_width.filter(|_| !is_sized),
        is_light => &look.is_light,
        in_link => &place.in_link,
        has_values => &!place.values.is_empty(),
    };
    site.theme.render_context("parts/diagram.html", &variables)
}

/// An attribute's value, still escaped. The writers of a body's HTML put each value in double quotes.
fn attribute<'a>(tag: &'a str, name: &str) -> Option<&'a str> {
    let mut parts = tag.split('"');
    while let (Some(before), Some(value)) = (parts.next(), parts.next()) {
        if before.strip_suffix('=').and_then(|before| before.rsplit(' ').next()) == Some(name) {
            return Some(value);
        }
    }
    None
}
