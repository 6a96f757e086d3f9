//! The pages that readers get.

use crate::html::has;
use crate::manual::{self, examples};
use crate::support::{SIGNED, Site};

const TWO_RUNS: &str = "```measured\nkernel: axpy\nruns: { a: { type: float }, b: { type: double } }\n";

fn build(site: &Site) -> &Site {
    site.run("build --frozen").status(0);
    site
}

/// The text of each file that the build wrote, by its path.
fn texts(site: &Site, folder: &str) -> Vec<(String, String)> {
    site.tree(folder).into_iter().map(|(path, bytes)| (path, String::from_utf8_lossy(&bytes).into_owned())).collect()
}

fn evidence(site: &Site) -> Vec<String> {
    texts(site, "public/glossgen/evidence").into_iter().map(|(_, text)| text).collect()
}

#[test]
fn users_text_stays_text_on_every_page() {
    const BAD: &str = "</script><x9 \"y9\">";
    let site = Site::new();
    let entry = format!(
        "---\ntitle: 'T{BAD}'\nterm: 'M{BAD}'\nsummary: 'S{BAD} `{BAD}`'\nabbreviation: 'B{BAD}'\naliases: ['A{BAD}']\n\
         related: ['R{BAD}', plain]\nsources: [{{ title: '{BAD}', url: 'https://example.org/{BAD}', note: '{BAD}' }}]\n\
         seen_in: ['{BAD}']\nauthor: 'Ann {BAD}'\nreviewer: 'Bo \"y9\" <x9>'\n---\n## H `<x9>`\n\n```<x9\"y9\"\n{BAD}\n```\n\n\
         {TWO_RUNS}title: '{BAD}'\nlabels: {{ a: '{BAD}', b: '{BAD}' }}\n\
         reported: {{ r: {{ gpu: '{BAD}', time: 1 ms, source: '{BAD}', note: '{BAD}', url: 'https://example.org/{BAD}' }} }}\n```\n\n\
         ```measured\nkernel: axpy\nsweep: {{ n: [1, 2, 4] }}\nruns: {{ c: {{}} }}\nlabels: {{ c: '{BAD}' }}\n\
         claims: ['c[1].time < a.time']\naxes: {{ n: {{ label: '{BAD}', unit: '{BAD}' }}, time: '{BAD}' }}\n```\n\n\
         ```measured\nkernel: axpy\nsweep: {{ n: [1, 2] }}\nruns: {{ d: {{}} }}\nlabels: {{ d: '{BAD}' }}\nchart: heatmap\n```\n\n\
         `{{= gpu}}` `{{= a.time / b.time}}` [far](<https://example.org/\"y9\">) [near](<plain.md#\"y9\">)\n"
    );
    site.axpy()
        .file(
            "glossgen.yaml",
            format!("gpu: Quoted\ntitle: '{BAD}'\ndescription: '{BAD}'\nlicense: '{BAD}'\nlanguage: '{BAD}'\nedit_url: 'https://example.org/{BAD}'\n"),
        )
        .edit("kernels/axpy.cu", "int i =", &format!("// {BAD}\nint i ="))
        .edit(
            "kernels/axpy.yaml",
            "type: float }",
            &format!("type: float, note: '{BAD}' }}\ndefines: {{ NOTE: $note }}"),
        )
        .file("content/a & b/it's #1.md", entry)
        .entry("plain", "A [link](<a & b/it's %231.md>).")
        .recorded_on(&format!("Other {BAD}"), |_| {})
        .recorded_on(&format!("Quoted {BAD}"), |record| (record.toolchain.driver, record.method.name) = (BAD.into(), BAD.into()));
    for (path, text) in texts(build(&site), "public").iter().filter(|(path, _)| path.ends_with(".html")) {
        assert!(!text.contains("<x9") && !text.contains("\"y9\""), "{path}:\n{text}");
        has(text, &["&lt;x9"]);
    }
    has(&site.read("public/plain.html"), &["href=\"a%20%26%20b/it%27s%20%231.html\" data-term=\"M&lt;/script&gt;"]);
}

#[test]
fn nothing_of_a_withheld_entry_reaches_a_page() {
    let site = Site::new();
    let withheld = "---\ntitle: Secret\naliases: [secret name]\nrelated: [open]\nauthor: Test Author\n---\nSecret, [see](/open.md).\n\n";
    site.axpy()
        .file(
            "content/topic.md",
            format!("{withheld}{TWO_RUNS}labels: {{ a: secret run }}\nparams: {{ n: 4242 }}\n```\n"),
        )
        .file("content/secrets/inner.md", format!("{withheld}{TWO_RUNS}labels: {{ a: secret run }}\n```\n"))
        .file("content/index.md", withheld)
        .entry("topic/child", "In a folder.")
        .file(
            "content/open.md",
            format!("---\n{SIGNED}related: [inner]\n---\n[Elsewhere](secrets/inner.md).\n\n{TWO_RUNS}```\n"),
        )
        .recorded();
    for (path, text) in texts(build(&site), "public") {
        assert!(
            !format!("{path}{text}").to_lowercase().contains("secret") && !text.contains(">4242<"),
            "{path}:\n{text}"
        );
    }
    assert_eq!(evidence(&site).len(), 2);
    has(&site.read("public/open.html"), &["<p>Elsewhere.</p>"]);
    has(&site.read("public/topic/index.html"), &["topic/child.html"]);
}

#[test]
fn a_preview_is_marked_and_says_what_is_lacking() {
    let site = Site::new();
    let entry = format!(
        "---\nauthor: Test Author\nreviewer: TBD\n---\n{TWO_RUNS}claims: [a.time < b.time]\n```\n\nIt took `{{= a.time}}`."
    );
    site.axpy().file("content/new.md", entry).run("build --drafts --frozen").status(0);
    for (_, text) in texts(&site, "preview").iter().filter(|(path, _)| path.ends_with(".html")) {
        has(text, &["<meta name=\"robots\" content=\"noindex\">", ">Preview<"]);
    }
    let page = site.read("preview/new.html");
    has(&page, &["because it names no reviewer", "Review pending", "It took <span class=\"missing\">not measured"]);
    for claim in ["TBD", "Reviewed by", ">holds<", "Measured on", "Numbers captured", "class=\"value\""] {
        assert!(!page.contains(claim), "{claim}");
    }
}

#[test]
fn only_a_measured_value_looks_measured() {
    let site = Site::new();
    let block = format!("{TWO_RUNS}reported: {{ old: {{ time: 7 ms, source: a paper }} }}\n```");
    site.axpy()
        .entry("a", &format!("{block}\n\nA `{{= a.time}}` B `{{= 2 * 3 ms}}` C `{{= old.time / a.time}}`"))
        .recorded();
    let page = build(&site).read("public/a.html");
    has(
        &page,
        &[
            "A <a class=\"value\" href=\"#gg-value-1\"",
            "6\u{a0}ms <small>typed</small></span> C <a class=\"reported\"",
            "Reported, not rerun",
        ],
    );
    assert!(!page.contains("noindex") && !page.contains(">sealed<"));
}

#[test]
fn apparent_rates_and_unchecked_runs_are_said_wherever_they_show() {
    let site = Site::new();
    site.file("kernels/idle.cu", "__global__ void idle() {}\n")
        .file("kernels/idle.yaml", "source: idle.cu\nfunction: idle\ngrid: 1\nblock: 1\nargs: []\ncheck: none\nwork: { flops: 9, apparent: true }\n")
        .entry("a", "```measured\nkernel: idle\n```\n\n`{= flops}` in `{= time}`")
        .recorded();
    for page in
        [build(&site).read("public/a.html"), site.read("public/glossgen/measurements.html"), evidence(&site).remove(0)]
    {
        has(&page, &[">apparent<", "no check"]);
    }
    has(&site.read("public/a.html"), &["FLOP/s <small>apparent</small></a>", "µs</a>"]);
}

#[test]
fn typed_figures_are_marked() {
    let site = Site::new();
    has(
        &build(site.entry("a", "Text.\n\n## Measured\n\nIt took 3 ms.")).read("public/a.html"),
        &["typed by the author, not rerun"],
    );
}

#[test]
fn the_evidence_holds_the_record_as_it_is_stored() {
    let site = Site::new();
    site.axpy().entry("a", "```measured\nkernel: axpy\n```").recorded();
    let (_, record) = texts(&site, "measurements").pop().unwrap();
    has(
        &evidence(build(&site))[0],
        &[&record.replace('"', "&quot;"), "(2 * x) + y", "FFMA <b>1</b>", "glossgen verify --run axpy-"],
    );
}

#[test]
fn a_block_gets_the_chart_that_suits_it() {
    let sweep = "sweep: { n: [256, 1024, 65536] }";
    for (keys, expected) in [
        ("", "Bar chart of Time"),
        ("show: [bandwidth, time]", "Bar chart of Bandwidth"),
        (sweep, "n, log scale"),
        (&format!("{sweep}\nchart: bars"), "Bar chart"),
        ("chart: lines", "Bar chart"),
        ("chart: roofline", "memory limit, 2\u{a0}TB/s"),
    ] {
        let site = Site::new();
        site.axpy()
            .entry("a", &format!("{TWO_RUNS}{keys}\n```"))
            .entry("b", &format!("{TWO_RUNS}chart: none\n```"))
            .recorded();
        has(&build(&site).read("public/a.html"), &[expected]);
        assert!(!site.read("public/a.html").contains("NaN") && !site.read("public/b.html").contains("class=\"chart\""));
    }
}

#[test]
fn entries_may_take_the_names_of_generated_pages() {
    let site = Site::new();
    for name in ["measurements", "search", "terms", "glossgen", "404", "evidence/index"] {
        site.entry(name, "Mine.");
    }
    has(&build(&site).read("public/404.html"), &["Mine."]);
}

#[test]
fn long_lists_are_split_and_lose_nothing() {
    let site = Site::new();
    site.entry("hub", "All link here.");
    for number in 0..520 {
        site.entry(&format!("many/e{number}"), "See [the hub](../hub.md).");
    }
    let files = texts(build(&site), "public");
    for list in [&["glossgen/terms"][..], &["glossgen/backlinks/"], &["many/index.html", "glossgen/folders/"]] {
        let pages = files.iter().filter(|(path, _)| list.iter().any(|start| path.starts_with(start)));
        let pages: Vec<&str> = pages.map(|(_, text)| text.split_once("<main").unwrap().1).collect();
        assert!(pages.len() > 1, "{list:?}");
        assert_eq!(pages.iter().map(|page| page.matches("/many/e").count()).sum::<usize>(), 520, "{list:?}");
    }
    for page in ["public/hub.html", "public/many/e300.html"] {
        assert!(site.read(page).matches(".html\"").count() < 70, "{page}");
    }
    has(
        &site.read("public/many/e300.html"),
        &["aria-current=\"page\" href=\"../many/e300.html\"", "rel=\"next\" href=\"../many/e301.html\""],
    );
}

#[test]
fn the_same_sources_give_the_same_bytes() {
    let site = Site::new();
    site.axpy().entry("x/a", &format!("{TWO_RUNS}```")).entry("y/b", &format!("[a](a.md)\n\n{TWO_RUNS}```"));
    site.recorded().recorded_on("Other", |_| {}).file("glossgen.yaml", "gpu: Test GPU\n");
    build(&site).run("build --frozen --out again").status(0);
    assert!(site.tree("public") == site.tree("again"));
}

#[test]
fn a_theme_overrides_one_thing_at_a_time() {
    let site = Site::new();
    site.file("glossgen.yaml", "theme: mine\nextra: { motto: <fast> }\n")
        .file("content/a.md", format!("---\n{SIGNED}level: hard\narea: cache\nwritten: 2027-01-02\n---\nText."))
        .file("themes/mine/colours.css", ":root { --accent: rebeccapurple; }")
        .file("themes/mine/assets/logo.png", [0xff, 0])
        .file("themes/mine/mine.html", "{% component date(day) %}[{{ day }}]{% endcomponent %}")
        .file(
            "themes/mine/base.html",
            "{% extends \"builtin/base.html\" %}{% block footer %}{{ site.extra.motto }}{% endblock %}",
        )
        .file(
            "themes/mine/parts/byline.html",
            "{% for key in entry.extra | keys | sort %}{{ key }} {{ entry.extra[key] }};{% endfor %}",
        );
    has(
        &build(&site).read("public/a.html"),
        &["&lt;fast&gt;", "area cache;level hard;", "[2027-01-02]", "<p>Text.</p>"],
    );
    let css = site.read("public/glossgen/style.css");
    assert!(css.contains("--surface:") && css.ends_with("rebeccapurple; }"));
    assert_eq!(site.tree("public")["glossgen/logo.png"], [0xff, 0]);
}

#[test]
fn an_error_in_a_template_names_its_file_and_line_once() {
    for (template, said) in [
        ("{{ entry.titel }}", "titel"),
        ("{% if %}", "template:"),
        ("{{ entry.title | shout }}", "shout"),
        ("{% include \"gone.html\" %}", "gone.html"),
    ] {
        let site = Site::new();
        site.entry("a", "One.").entry("b", "Two.").file("themes/default/entry.html", format!("<p>\n{template}\n</p>"));
        let output = site.run("build");
        output.status(1).says("themes/default/entry.html:2:").says(said);
        assert_eq!(output.stderr.matches("entry.html:2:").count(), 1);
        assert!(!site.path("public/index.html").exists());
    }
}

#[test]
fn a_theme_that_is_not_there_is_an_error() {
    for name in ["gone", "../content"] {
        let site = Site::new();
        site.entry("a", "One.").file("themes/mine/a.css", "").file("glossgen.yaml", format!("theme: {name}\n"));
        site.run("build").status(1).says("is not a folder of themes/");
    }
}

#[test]
fn built_in_styles_and_scripts_lose_their_comments_and_a_sites_own_keep_them() {
    let site = Site::new();
    for name in ["themes/default/assets/site.js", "themes/default/styles/00-tokens.css"] {
        site.file(name, std::fs::read(crate::support::in_repository(name)).unwrap());
    }
    build(site.entry("a", "One.").file("themes/default/assets/values.js", "// Mine\n"));
    for name in ["site.js", "search.js", "style.css"] {
        let code = site.read(&format!("public/glossgen/{name}"));
        assert!(code.len() > 1000 && !code.lines().any(|line| line.starts_with([' ', '/'])), "{name}");
    }
    assert_eq!(site.read("public/glossgen/values.js"), "// Mine\n");
}

#[test]
fn the_manuals_theme_examples_work() {
    let site = Site::new();
    let (css, html) = (examples("themes.md", "css").remove(0), examples("themes.md", "html").remove(0));
    site.entry("a", "One.").file("themes/default/colours.css", &css).file("themes/default/base.html", html);
    has(&build(&site).read("public/a.html"), &["is kept by our team.</p><p>Made with"]);
    has(&site.read("public/glossgen/style.css"), &[css.trim()]);
}

#[test]
fn the_manual_names_every_template_variable() {
    let site = Site::new();
    let blocks = format!(
        "## Measured\n\n{TWO_RUNS}claims: [a.time < b.time]\nreported: {{ r: {{ time: 1 ms, source: s }} }}\n```\n\n\
         ```measured\nkernel: axpy\nsweep: {{ n: [1, 2, 4] }}\n```\n\n\
         ```measured\nruns: {{ h: {{ kernel: axpy }} }}\nsweep: {{ n: [1, 2] }}\nchart: heatmap\n```\n\n`{{= a.time}}`\n\n```c\nint i;\n```"
    );
    site.axpy().file("content/f/a.md", format!("---\n{SIGNED}summary: S.\nsources: [S]\n---\n{blocks}")).recorded();
    site.file("glossgen.yaml", "gpu: Test GPU\n").recorded_on("Other", |_| {});
    for number in 0..130 {
        site.entry(&format!("f/e{number}"), "[a](a.md)");
    }
    let pages = ["entry", "home", "folder", "terms", "backlinks", "measurements", "evidence"];
    let parts = ["parts/sidebar", "parts/value", "parts/explanations", "parts/code", "parts/anchor", "parts/panel"];
    for name in pages.iter().chain(&parts) {
        site.file(&format!("themes/default/{name}.html"), "{{ __tera_context | safe }}");
    }
    let manual = manual::read("themes.md");
    let dumps = texts(build(&site), "public").into_iter().filter(|(path, _)| path.ends_with(".html"));
    let without_record = |mut text: String| {
        while let Some((before, rest)) = text.split_once("\"raw\": ") {
            text = format!("{before}{}", rest.split_once("}\\n\"").unwrap().1);
        }
        text
    };
    let dumps: String = dumps.map(|(_, text)| without_record(text).replace('\\', "")).collect();
    let mut names: Vec<&str> = dumps.split("\": ").filter_map(|before| Some(before.rsplit_once('"')?.1)).collect();
    names.retain(|name| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'));
    assert!(["gutter", "verdict", "more_backlinks", "formula"].iter().all(|name| names.contains(name)));
    names.retain(|name| !manual.contains(&format!("{name}`")));
    assert_eq!(names, [""; 0]);
}
