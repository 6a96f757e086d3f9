//! SVG files in entries. tests/browser has how they look.

use regex::Regex;

use crate::manual::examples;
use crate::serve::Served;
use crate::support::{Said, Site, utf16};

const BLOCK: &str = "```measured\nkernel: axpy\n```\n";
const LINE: &str = r#"<path d="M0 0H9" stroke="currentColor"/>"#;

fn svg(inside: &str) -> String {
    let namespaces = r#"xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink""#;
    format!("<svg {namespaces} viewBox=\"0 0 640 100\">\n{inside}\n</svg>")
}

/// The entry `a` shows d.svg.
fn showing(inside: &str) -> Site {
    let site = Site::new();
    site.file("content/d.svg", svg(inside)).entry("a", "![A \"thin\" <line>](d.svg)");
    site
}

fn measured(inside: &str) -> Site {
    let site = showing(inside);
    site.axpy().entry("a", &format!("## Measured\n\n{BLOCK}\n![A drawing](d.svg)")).recorded();
    site
}

fn build(site: &Site) -> Said {
    site.run("build --frozen")
}

/// The markup of each diagram in the entry `a`.
fn diagrams(site: &Site) -> Vec<String> {
    let pattern = Regex::new(r#"(?s)<span class="diagram.*?</span>"#).unwrap();
    pattern.find_iter(&site.read("public/a.html")).map(|found| found.as_str().to_owned()).collect()
}

#[test]
fn a_diagram_with_the_pages_colours_is_written_into_the_page_and_not_published() {
    for inside in [
        LINE,
        r#"<rect width="9" height="9" style="FILL: var(--series-1)"/>"#,
        r#"<style>g > .a { stroke: CurrentColor }</style><g><path class="a" d="M0 0H9"/></g>"#,
    ] {
        let site = showing(inside);
        build(&site).status(0).never_says("warning");
        assert!(diagrams(&site)[0].contains(r#"role="img" aria-label="A &quot;thin&quot; &lt;line&gt;""#));
        assert!(!site.path("public/d.svg").exists());
    }
    let site = showing(LINE);
    site.entry("a", "![A line](d.svg) [The file](d.svg)").run("build").status(0);
    assert!(site.path("public/d.svg").exists());
}

#[test]
fn any_other_drawing_stays_an_image_with_a_background() {
    for (inside, class) in [
        (r#"<path d="M0 0H9" stroke="black"/><!-- currentColor -->"#, "picture wide"),
        (r#"<style>.unused { fill: currentColor } * { --own: red }</style><rect fill="var(--own)"/>"#, "picture wide"),
        (r##"<rect style="fill: var(--editor-background, #fff)"/>"##, "picture wide"),
        (r##"<g fill="#eee"><text>Light</text><line stroke="white"/></g>"##, "picture on-dark wide"),
        (r##"<defs><path id="a"/></defs><use href="#a" fill="#fff"/><rect fill="#f80"/>"##, "picture on-dark wide"),
    ] {
        let site = showing(inside);
        build(&site).status(0).never_says("warning");
        let diagram = &diagrams(&site)[0];
        assert!(
            diagram.contains(&format!("\"diagram {class}\"")) && diagram.contains("<img src=\"d.svg\""),
            "{diagram}"
        );
        assert_eq!(site.read("public/d.svg"), svg(inside).replace("<!-- currentColor -->", ""));
    }
}

#[test]
fn an_image_loses_its_comments_and_all_that_can_run_a_script() {
    let site = showing("");
    let inside = r##"<!-- UNSAFE --><text>Kept<!-- UNSAFE --> text</text><script>UNSAFE()<!-- UNSAFE --></script>
        <s:script xmlns:s="http://www.w3.org/2000/svg" href="UNSAFE.js"/><rect onclick="UNSAFE()" x="1"/>
        <a href="javascript:UNSAFE()" xlink:href=" Java&#9;Script&#58;UNSAFE()"><text>Linked</text></a>
        <a href="#a"><set attributeName="xlink:href" to="javascript:UNSAFE()"/></a><use href="data:image/svg+xml,UNSAFE"/>
        <foreignObject><div xmlns="http://www.w3.org/1999/xhtml"><iframe srcdoc="UNSAFE"/><embed src="UNSAFE"/>
          <form action="javascript:UNSAFE()"/><img src="x" onerror="UNSAFE()"/>Label</div></foreignObject>"##;
    let root = svg(inside).replacen("<svg", "<svg onload='UNSAFE()'", 1);
    site.file("content/d.svg", format!("<?xml-stylesheet href='UNSAFE.xsl'?><!-- UNSAFE -->{root}<!-- UNSAFE -->"));
    // A link to the image does not bring them back.
    site.entry("a", "[![A drawing](d.svg)](d.svg)").run("sign a --as reviewer --name Reader").status(0);
    let said = build(&site);
    said.status(0).says("an image cannot have a script").says("content/d.svg:2").says("the event handler `onload`");
    said.says("a `javascript:` address").says("`<iframe>`").says("an animation of an address");
    assert!(!site.all_text("public").contains("UNSAFE"));
    let image = site.read("public/d.svg");
    assert!(roxmltree::Document::parse(&image).is_ok(), "{image}");
    assert!(["Kept text", "x=\"1\"", "Linked", "Label"].iter().all(|kept| image.contains(kept)), "{image}");
    site.run("check").status(0).says("an image cannot have a script");
    Served::start(&site).comes_to_show("/d.svg", "Kept text");
}

#[test]
fn an_image_keeps_what_editors_write() {
    let declarations = r#"<?xml version="1.0" encoding="utf-8"?>
        <!DOCTYPE svg PUBLIC "-//W3C//DTD SVG 1.1//EN" "svg11.dtd" [<!ENTITY st0 "fill:red;font-family:'Arial'">]>"#;
    let inside = r##"<metadata><license xmlns="http://creativecommons.org/ns#">CC BY</license></metadata>
        <i:path-effect xmlns:i="http://www.inkscape.org/namespaces/inkscape" only_selected="false"/>
        <style>@font-face { font-family: Own; src: url(data:font/woff2;base64,AAAA) }</style><rect style="&st0;"/>
        <switch><foreignObject><div xmlns="http://www.w3.org/1999/xhtml"><font>A<br/>label</font></div></foreignObject>
          <a xlink:href="https://example.org/help"><text>A label</text></a></switch>
        <image xlink:href="data:image/svg+xml;base64,AAAA"/><use xlink:href="#a"><animate attributeName="x"/></use>"##;
    let (site, file) = (showing(""), format!("{declarations}{}{}", svg(inside), " ".repeat(1 << 20)));
    build(site.file("content/d.svg", &file)).status(0).never_says("warning");
    assert!(site.read("public/d.svg") == file);
}

#[test]
fn an_image_in_another_encoding_is_published_as_utf_8() {
    let file = |encoding, comment| format!("<?xml version='1.0' encoding='{encoding}'?><svg>{comment}Größe</svg>");
    let latin_1: Vec<u8> = file("ISO-8859-1", "<!-- a -->").chars().map(|c| c as u8).collect();
    for bytes in [latin_1, utf16(&format!("\u{feff}{}", file("UTF-16", "<!-- a -->")))] {
        let site = showing("");
        build(site.file("content/d.svg", bytes)).status(0).never_says("warning");
        assert_eq!(site.read("public/d.svg"), file("UTF-8", ""));
    }
}

#[test]
fn an_image_that_cannot_be_understood_is_published_empty() {
    let declaring = |declaration: &str, inside: &str| format!("<!DOCTYPE svg [{declaration}]>{}", svg(inside));
    for (file, message) in [
        (svg("<script>run()</script><unclosed>"), "not valid XML"),
        ("<html><script>run()</script></html>".to_owned(), "does not start with `<svg>`"),
        (declaring("<!ATTLIST svg onload CDATA 'run()'>", ""), "this declaration"),
        (declaring("<!ENTITY a \"&#60;script>run()&#60;/script>\">", "&a;"), "this declaration"),
        (declaring(&format!("<!ENTITY a \"{}\">", "a".repeat(10_000)), &"&a;".repeat(10_000)), "limit of 64 MiB"),
    ] {
        let site = showing("");
        build(site.file("content/d.svg", file)).status(0).says(message).says("published as an empty file");
        assert!(
            diagrams(&site)[0].contains("\"diagram picture wide\"")
                && diagrams(&site)[0].contains("<img src=\"d.svg\"")
        );
        assert_eq!(site.read("public/d.svg"), "");
    }
}

#[test]
fn a_file_that_published_entries_only_link_to_is_a_download() {
    let inside = "<!-- A flame graph --><script>zoom()</script>";
    let site = showing(inside);
    site.entry("a", "[The graph](d.svg)").file("content/draft.md", "![The graph](d.svg)");
    build(&site).status(0);
    assert_eq!(site.read("public/d.svg"), svg(inside));
}

#[test]
fn no_script_or_outside_address_reaches_the_site() {
    let site = showing(&format!(
        r##"{LINE}<!-- UNSAFE --><?note UNSAFE?><metadata>UNSAFE</metadata>
        <script>UNSAFE()</script><h:script xmlns:h="http://www.w3.org/1999/xhtml">UNSAFE()</h:script>
        <rect onclick="UNSAFE()" ONLOAD="UNSAFE()" class="UNSAFE" id="UNSAFE" data-runs="UNSAFE"/>
        <foreignObject><p xmlns="http://www.w3.org/1999/xhtml">UNSAFE</p></foreignObject>
        <a href="javascript:UNSAFE()"><text>Kept &lt;/svg&gt;&lt;b&gt;<![CDATA[<i>]]></text></a>
        <set attributeName="href" to="UNSAFE"/><filter><feImage href="UNSAFE.png"/></filter>
        <image href="UNSAFE.png"/><image xlink:href="data:image/svg+xml;UNSAFE"/><use href="UNSAFE.svg#a"/>
        <style>@import "UNSAFE.css"; @font-face {{ src: url(UNSAFE.woff) }} body, p {{ color: UNSAFE }}
          circle {{ fill: u\72l(UNSAFE); stroke: url( "UNSAFE" ); position: UNSAFE; mask: image-set("UNSAFE" 1x) }}</style>
        <circle clip-path="url(UNSAFE#a)" style="--a: url(UNSAFE); cursor: url(UNSAFE); fill: var(--a, src('UNSAFE'))"/>
        <image href="data:image/png;base64,AAAA"/>"##
    ));
    let said = build(&site);
    said.status(0).says("cannot have a script").says("content/d.svg:3").says("the event handler `onclick`");
    said.says("`<foreignObject>`").says("an address outside the file").says("this value of `fill`");
    assert!(!site.all_text("public").contains("UNSAFE"));
    let diagram = &diagrams(&site)[0];
    assert!(diagram.contains("Kept &lt;/svg&gt;&lt;b&gt;&lt;i&gt;") && diagram.contains("data:image/png;base64,AAAA"));
    assert!(!diagram.contains("<style") && !diagram.contains("<a"));
}

#[test]
fn a_harmless_drawing_that_would_lose_its_labels_stays_an_image() {
    let site =
        showing(&format!("{LINE}<foreignObject><p xmlns=\"http://www.w3.org/1999/xhtml\">A label</p></foreignObject>"));
    build(&site).status(0).says("shown as an image");
    assert!(diagrams(&site)[0].contains("<img") && site.read("public/d.svg").contains("A label"));
}

#[test]
fn style_rules_apply_in_the_order_of_css() {
    let sheet = "#a { opacity: .3 } .b { opacity: .2; stroke-width: 5 !important } path { opacity: .1 }";
    let site = showing(&format!(r#"{LINE}<style>{sheet}</style><path id="a" class="b" style="stroke-width:4"/>"#));
    build(&site).status(0);
    assert!(diagrams(&site)[0].contains("opacity:0.1;opacity:0.2;opacity:0.3;stroke-width:4;stroke-width:5\""));
}

#[test]
fn each_use_of_a_diagram_has_its_own_ids_and_keeps_a_typed_size() {
    let site = showing(
        r##"<marker id="gg-main"/><use xlink:href="#gg-main" stroke="currentColor" marker-end="url('#gg-main')"/>"##,
    );
    site.entry("a", "![One](d.svg)\n\n<img alt=\"Two src=\" width=200 src=d.svg>").run("build").status(0);
    let shown = diagrams(&site);
    for (number, diagram) in shown.iter().enumerate() {
        assert_eq!(diagram.matches(&format!("gg-diagram-{number}.0")).count(), 3, "{diagram}");
    }
    assert!(shown[1].contains(r#"width="200""#) && shown[1].contains(r#"aria-label="Two src=""#));
}

#[test]
fn values_are_those_of_the_entry_that_shows_the_diagram() {
    let site = measured("<text>In `{= time}`, <tspan>{= n}</tspan> and {= 2 * 3 ms}</text>");
    site.entry("b", "```measured\nkernel: axpy\nparams: { n: 1000 }\n```\n[![Linked](d.svg)](a.md)").recorded();
    build(&site).status(0);
    let diagram = &diagrams(&site)[0];
    assert!(diagram.contains("href=\"#gg-value-1\"") && diagram.contains("12.6\u{a0}µs"), "{diagram}");
    assert!(
        diagram.contains(">1,048,576<") && diagram.contains("6\u{a0}ms <tspan class=\"remark\">typed"),
        "{diagram}"
    );
    let other = site.read("public/b.html");
    assert!(other.contains(">1,000</tspan>") && !other.contains("<a class=\"quoted"));

    site.edit("kernels/axpy.cu", "2 * x[i]", "x[i] * 2").run("build --frozen --drafts").status(0);
    assert!(site.read("preview/a.html").contains("quoted-missing\">not measured"));
}

#[test]
fn errors_in_values_and_typed_figures_point_into_the_file() {
    for (text, message) in [
        ("{= tiem}", "did you mean `time`?"),
        ("{= time + flops}", "a time"),
        ("{= time <tspan>}</tspan>", "this value has no end"),
        ("{= time} or 3.<tspan>5</tspan> TB/s", "`3.5 TB/s` is typed, not measured"),
        ("{= 7} ms", "`7 ms` is typed, not measured"),
    ] {
        build(&measured(&format!("<text>{text}</text>"))).status(1).says(message).says("content/d.svg:2");
    }
    let site = measured(&format!("{LINE}<text>{{typed 3 TB/s}}</text>"));
    build(&site).status(0);
    assert!(diagrams(&site)[0].contains("3 TB/s (typed)"));
    // As in prose, only a Measured section is searched.
    build(&showing(&format!("{LINE}<text>3 TB/s</text>"))).status(0).never_says("typed");
}

#[test]
fn files_are_read_as_editors_save_them() {
    let site = showing("");
    let head = "\u{feff}<?xml version=\"1.0\" encoding=\"UTF-16\"?>\r\n<!DOCTYPE svg PUBLIC \"-//W3C//DTD SVG 1.1//EN\" \"svg11.dtd\">\r\n";
    let text = format!("{head}<svg width=\"72pt\" height=\"1in\"><title>Größe</title>{LINE}</svg>");
    site.file("content/E.SVG", utf16(&text));
    site.entry("a", "![](E.SVG)").run("build").status(0);
    let diagram = &diagrams(&site)[0];
    assert!(diagram.contains(r#"viewBox="0 0 96 96" width="96""#) && diagram.contains("Größe"), "{diagram}");
}

#[test]
fn a_diagram_that_exceeds_a_limit_is_refused() {
    let doubling = |n| format!("<g id=\"g{n}\"><use href=\"#g{0}\"/><use href=\"#g{0}\"/></g>", n - 1);
    let rules = "g g g g g g g g g a g g g g g g g g g { fill: red }";
    for (inside, message) in [
        ("<g>".repeat(100_000) + &"</g>".repeat(100_000), "limit of 64 levels"),
        ("<g id=\"a\"><use href=\"#a\"/></g>".to_owned(), "limit of 64 levels"),
        ((1..25).map(doubling).collect(), "limit of 100000 elements"),
        (format!("<style>{rules}</style>{}{}", "<g>".repeat(60), "</g>".repeat(60)), "take too long"),
        (format!("<text>{}</text>", "{= 1}".repeat(101)), "limit of 100 values"),
        (format!("<text>{{= 1}}</text>{}", " ".repeat(1 << 20)), "limit of 1 MiB"),
        ("<g>".to_owned(), "not valid XML"),
    ] {
        build(&showing(&format!("{LINE}{inside}"))).status(1).says(message).says("content/d.svg");
    }
    let site = showing("");
    site.file("content/d.svg", format!("<!DOCTYPE svg [<!ENTITY a \"b\">]>{}", svg(LINE)));
    build(&site).status(0).says("defines XML entities");
    assert!(diagrams(&site)[0].contains("<img"));
}

#[test]
fn withheld_and_outside_files_stay_out() {
    let (site, outside) = (showing(LINE), Site::new());
    site.file("content/draft.md", "Secret ![a](s.svg)")
        .file("content/s.svg", svg("<text fill=\"currentColor\">Secret</text>"));
    build(&site).status(0);
    assert!(!site.all_text("public").to_lowercase().contains("secret"));
    site.file("far.svg", svg(LINE)).entry("a", "![a](../far.svg)").run("build").status(1).says("is not in the site");
    #[cfg(unix)]
    for (target, message) in [
        (site.path("content/draft.md"), "a link to a file that is not an SVG file"),
        (outside.file("o.svg", svg(LINE)).path("o.svg"), "leads out of the site"),
    ] {
        std::os::unix::fs::symlink(target, site.path("content/link.svg")).unwrap();
        site.entry("a", "![a](link.svg)").run("build").status(1).says(message);
        std::fs::remove_file(site.path("content/link.svg")).unwrap();
    }
}

#[test]
fn the_seal_covers_the_file() {
    let site = measured("<text>{= time}</text>");
    site.run("sign a --as reviewer --name Reader").status(0);
    build(&site).status(0);
    build(site.edit("content/d.svg", "time", "time / 2")).status(1).says("since it was reviewed: files");
}

#[test]
fn serve_follows_a_diagram_whose_entry_is_unchanged() {
    let site = showing("<text>Is {= 1111} {= 1 + 1}</text>");
    site.entry("a", "![a](d.svg) and `{= 5555}`");
    let served = Served::start(&site);
    served.comes_to_show("/a.html", "Is 1,111 2");
    site.file("content/d.svg", svg("<text>{= nothing}</text>"));
    served.comes_to_show("/a.html", "has no run");
    site.file("content/d.svg", svg("<text>Is {= 2222}</text>"));
    served.comes_to_show("/a.html", "Is 2,222");
    served.comes_to_show("/a.html", "and 5,555");
}

#[test]
fn the_examples_of_the_manual_build() {
    let (site, example) = (Site::new(), |language| examples("code-and-diagrams.md", language));
    site.axpy().file("kernels/axpy.cu", &example("cuda")[0]).file("content/boxes.svg", &example("svg")[0]);
    site.entry("a", &format!("{}\n![Boxes](boxes.svg)", example("markdown").join("\n")));
    site.recorded_on("Test GPU", crate::excerpts::add_listing).run("build --frozen").status(0).never_says("warning");
    assert!(diagrams(&site)[0].contains("One launch takes <a") && site.read("public/a.html").contains("FFMA"));
}
