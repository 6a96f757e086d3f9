//! All that an SVG may bring into a page. Nothing here can run a script, make a request or style anything outside it.

use roxmltree::Node;

const SVG: &str = "http://www.w3.org/2000/svg";
const XLINK: &str = "http://www.w3.org/1999/xlink";

#[rustfmt::skip]
pub const ELEMENTS: &[&str] = &[
    "g", "path", "rect", "text", "tspan", "line", "use", "circle", "ellipse", "polygon", "polyline", "svg", "defs",
    "symbol", "switch", "marker", "textPath", "image", "clipPath", "mask", "pattern", "linearGradient",
    "radialGradient", "stop", "filter", "feBlend", "feColorMatrix", "feComposite", "feDropShadow", "feFlood",
    "feGaussianBlur", "feMerge", "feMergeNode", "feMorphology", "feOffset",
];

/// Those that are not properties too. A browser reads none of them as an address.
#[rustfmt::skip]
pub const ATTRIBUTES: &[&str] = &[
    "x", "y", "width", "height", "d", "transform", "x1", "y1", "x2", "y2", "cx", "cy", "r", "rx", "ry", "dx", "dy",
    "points", "rotate", "viewBox", "preserveAspectRatio", "pathLength", "textLength", "lengthAdjust", "startOffset",
    "side", "refX", "refY", "orient", "markerWidth", "markerHeight", "markerUnits", "clipPathUnits", "maskUnits",
    "maskContentUnits", "patternUnits", "patternContentUnits", "patternTransform", "gradientUnits",
    "gradientTransform", "spreadMethod", "offset", "fx", "fy", "fr", "filterUnits", "primitiveUnits", "in", "in2",
    "result", "mode", "type", "values", "operator", "k1", "k2", "k3", "k4", "stdDeviation", "radius", "lang",
    "systemLanguage", "requiredExtensions",
];

/// The properties whose value is a colour.
pub const PAINTS: &[&str] = &["fill", "stroke", "stop-color", "flood-color", "color"];

/// The other properties, which may be attributes or CSS.
#[rustfmt::skip]
const PROPERTIES: &[&str] = &[
    "stroke-width", "font-size", "text-anchor", "fill-opacity", "opacity", "stroke-opacity", "stroke-dasharray",
    "stroke-dashoffset", "stroke-linecap", "stroke-linejoin", "stroke-miterlimit", "fill-rule", "marker-start",
    "marker-mid", "marker-end", "font-family", "font-weight", "font-style", "font-variant", "font-stretch",
    "dominant-baseline", "alignment-baseline", "baseline-shift", "letter-spacing", "word-spacing", "text-decoration",
    "direction", "unicode-bidi", "writing-mode", "stop-opacity", "flood-opacity", "clip-path", "clip-rule", "mask",
    "filter", "color-interpolation-filters", "display", "visibility", "overflow", "paint-order", "vector-effect",
    "shape-rendering", "text-rendering", "image-rendering", "transform-origin",
];

/// The properties that have no attribute, or one with another syntax.
const CSS_ONLY: &[&str] =
    &["font", "marker", "transform", "transform-box", "white-space", "text-transform", "rx", "ry", "r"];

/// The functions in a property's value. `url()` may only name a part of the same file.
#[rustfmt::skip]
pub const FUNCTIONS: &[&str] = &[
    "var", "rgb", "rgba", "hsl", "hsla", "hwb", "lab", "lch", "oklab", "oklch", "color-mix", "light-dark", "calc",
    "min", "max", "clamp", "matrix", "translate", "translatex", "translatey", "scale", "scalex", "scaley", "rotate",
    "skewx", "skewy", "blur", "drop-shadow",
];

pub fn is_property(name: &str) -> bool {
    PAINTS.contains(&name) || PROPERTIES.contains(&name)
}

pub fn is_css_property(name: &str) -> bool {
    let is_variable = name.starts_with("--") && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    is_variable || is_property(name) || CSS_ONLY.contains(&name)
}

/// Whether the built-in theme defines this colour.
pub fn is_theme_colour(variable: &str) -> bool {
    const NAMES: &[&str] =
        &["bg", "surface", "raised", "text", "muted", "line", "accent", "warn", "bad", "info", "mark"];
    let name = variable.trim_start_matches("--").trim_end_matches("-soft");
    NAMES.contains(&name) || name.starts_with("series-") || name.starts_with("code-")
}

/// Whether an address holds the pixels of an image itself.
pub fn is_embedded_image(address: &str) -> bool {
    let kind = address.strip_prefix("data:image/").and_then(|rest| rest.split_once(';'));
    kind.is_some_and(|(kind, _)| ["png", "jpeg", "jpg", "gif", "webp"].contains(&kind))
}

/// Editors keep their own notes in other namespaces.
pub fn is_svg_element(node: Node) -> bool {
    node.is_element() && node.tag_name().namespace().is_none_or(|namespace| namespace == SVG)
}

pub fn is_script(node: Node) -> bool {
    node.tag_name().name().eq_ignore_ascii_case("script")
}

/// Inkscape's attribute `only_selected` is not one.
pub fn is_event_handler(attribute: &str) -> bool {
    attribute.get(..2).is_some_and(|start| start.eq_ignore_ascii_case("on")) && !attribute.contains(['_', '-'])
}

pub fn href<'a>(node: Node<'a, '_>) -> Option<&'a str> {
    node.attribute("href").or_else(|| node.attribute((XLINK, "href"))).map(str::trim)
}
