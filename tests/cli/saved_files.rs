//! Files as people save and type them, and glossaries that were written for other generators.

use glossgen::source::content::{Date, Target};

use crate::support::{SIGNED, Site};

fn utf16_with_bom(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
}

#[test]
fn every_way_of_saving_gives_the_same_site() {
    let site = Site::new();
    site.axpy()
        .file("glossgen.yaml", "title: Café\nrequire_seal: true\n")
        .entry("a", "Text é.\n\n```measured\nkernel: axpy\n```\n\nIt took `{= time}`.");
    site.recorded().run("sign a --as reviewer --name Reader").status(0);
    site.run("build").status(0);
    let clean = site.tree("public");
    let files =
        ["glossgen.yaml", "content/a.md", "kernels/axpy.yaml", "kernels/axpy.cu"].map(|path| (path, site.read(path)));
    let ways: [fn(&str) -> Vec<u8>; 9] = [
        |text| text.replace("title: ", "title:\u{a0}").replace("\n  - ", "\n\u{a0}\u{a0}-\u{a0}").into(),
        |text| format!("\u{feff}{text}").into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| text.replace('\n', "\r").into(),
        |text| utf16_with_bom(text, u16::to_le_bytes),
        |text| utf16_with_bom(&text.replace('\n', "\r\n"), u16::to_be_bytes),
        |text| text.trim_end().into(),
        |text| format!("\n\n{}\n\n", text.replace('\n', " \n")).into(),
        |text| {
            text.replace("title:", "Title:")
                .replace("kernel:", "KERNEL:")
                .replace("shape:", "Shape:")
                .replace("author: Test Author", "authors: [Test Author]")
                .into()
        },
    ];
    for (index, way) in ways.into_iter().enumerate() {
        for (path, text) in &files {
            site.file(path, way(text));
        }
        site.run("build").status(0);
        assert!(site.tree("public") == clean, "way {index}");
    }
    for (from, to) in
        [("glossgen.yaml", "Glossgen.YML"), ("kernels/axpy.yaml", "kernels/axpy.Yml"), ("content/a.md", "content/a.MD")]
    {
        std::fs::rename(site.path(from), site.path(to)).unwrap();
    }
    for leftover in [
        ".DS_Store",
        "._a.md",
        "a.md~",
        "#a.md#",
        ".a.md.swp",
        "~$a.md",
        "a.md.orig",
        "Thumbs.db",
        "__MACOSX/a.md",
        ".ipynb_checkpoints/a.md",
    ] {
        site.file(&format!("content/{leftover}"), b"\xff\0")
            .file(&format!("kernels/{}", leftover.replace(".md", ".yaml")), b"\xff\0");
    }
    site.run("build").status(0).never_says("warning");
    assert_eq!(
        site.tree("public").into_iter().find(|(path, bytes)| clean.get(path) != Some(bytes)).map(|(path, _)| path),
        None
    );
}

#[test]
fn dates_are_read_as_people_spell_them() {
    let read = |text: &str| Date::try_from(text.to_owned()).map(|date| date.0.map(|day| day.to_string()));
    for text in [
        "2027-01-02",
        "2027/1/2",
        "2027.01.02",
        "20270102",
        "2 Jan 2027",
        "2nd January 2027",
        "Jan. 2, 2027",
        "02-JAN-2027",
        "2027-01-02T10:00:00+01:00",
        "2027-01-02 10:00",
    ] {
        assert_eq!(read(text), Ok(Some("2027-01-02".to_owned())), "{text}");
    }
    assert_eq!(
        [read("25/12/2027"), read("12/25/2027")],
        [Ok(Some("2027-12-25".to_owned())), Ok(Some("2027-12-25".to_owned()))]
    );
    assert_eq!(read("Pending"), Ok(None));
    for text in ["01/02/2027", "1.2.27", "27-01-02", "2027-02-30", "2027", "Jan 2027", "soon"] {
        assert!(read(text).is_err(), "{text}");
    }
}

#[test]
fn text_stays_text_whatever_yaml_would_take_it_for() {
    let site = Site::new();
    site.file("content/a.md", "---\ntitle: 1.10\nterm: null\nabbreviation: NO\naliases: [1e3, 0x10, true, 007]\nsources: https://example.org\n---\n");
    let glossary = site.glossary();
    let (entry, meta) = (&glossary.content.entries[0], &glossary.content.entries[0].meta);
    assert_eq!((entry.title.as_str(), entry.term(), meta.abbreviation.as_deref()), ("1.10", "null", Some("NO")));
    assert_eq!(meta.aliases, ["1e3", "0x10", "true", "007"]);
    assert_eq!(meta.sources[0].url.as_deref(), Some("https://example.org"));
}

#[test]
fn a_glossary_from_another_generator_needs_only_names() {
    let links = [
        "wmma.md",
        "./wmma",
        "../wmma/",
        "/hardware/wmma",
        "/docs/hardware/wmma/",
        "wmma.html",
        "@/hardware/wmma.md",
        "WMMA",
        "matrix-api",
        "/old/wmma",
        "/hardware/renamed/",
    ];
    let site = Site::new();
    let page = |keys: &str, body: &str| format!("---\n{SIGNED}{keys}\n---\n{body}");
    site.file("glossgen.yaml", "base_url: https://example.org/docs")
        .file("content/_index.md", page("menu: main", "# Welcome\n\nHello."))
        .file("content/hardware/README.md", page("menu: main", "# Hardware"))
        .file(
            "content/hardware/wmma.md",
            page("aliases: [matrix API, /old/wmma/]\ndescription: Fragments.\nslug: renamed", "# WMMA\n\n## Part"),
        )
        .file("content/hardware/Größe & 速度.md", page("", "![](<my image.png>) <img src='/logo.png'>"))
        .file("content/hardware/my image.png", "png")
        .file("static/logo.png", "png")
        .file("content/hardware/sm.md", page("", &links.map(|link| format!("[x]({link}#part)")).join(" ")))
        .entry("other", "[a](hardware/Gr%C3%B6%C3%9Fe%20&%20速度.md) [b](hardware/) [c](/) [d](/blog/post)");
    site.run("build")
        .status(0)
        .says("unknown key `menu`, here and in 1 more")
        .says("kept as https://example.org/blog/post");
    let glossary = site.glossary();
    let [sm, wmma] = ["sm", "wmma"].map(|name| glossary.select(&[name.to_owned()]).unwrap()[0]);
    assert_eq!(glossary.candidates(&[sm])[0].links.targets, vec![Target::Entry(wmma, "#part".to_owned()); links.len()]);
    for path in [
        "index.html",
        "hardware/index.html",
        "hardware/Größe & 速度.html",
        "hardware/my image.png",
        "logo.png",
        "old/wmma/index.html",
    ] {
        assert!(site.path("public").join(path).is_file(), "{path}");
    }
}

#[test]
fn markdown_and_html_come_out_as_meant() {
    let cases = [
        ("x<sup>2</sup> and fragment<half> and Tile<A>", "x<sup>2</sup> and fragment&lt;half&gt; and Tile&lt;A&gt;"),
        (
            "<details open onclick='x()' class='value'><summary>More</summary>\n\n*Inner*\n\n</details>",
            "<details open=\"\"><summary>More</summary>\n<p><em>Inner</em></p>\n</details>",
        ),
        ("  <div onclick='x()'>indented</div>", "<div>indented</div>"),
        ("span<std::byte>, foo<b> and shared_ptr<table>", "span&lt;std::byte&gt;, foo&lt;b> and shared_ptr&lt;table>"),
        ("[a]({{< relref \"e0.md\" >}}) `{{< ref \"b\" >}}`", "<code>{{&lt; ref"),
        ("## Mk Docs { #own }\n[a](#Own)", "href=\"#own\">a</a>"),
        ("![A diagram](themed-image://x.svg)", "<em>A diagram</em>"),
        ("<script>alert(1)</script>", "<p>&lt;script>alert(1)&lt;/script>"),
        ("<b>left open <!-- a secret -->", "<b>left open </b>"),
        (
            "<a title='<a >' href='https://example.org/?a&b'>x</a>",
            "<a title=\"&lt;a &gt;\" href=\"https://example.org/?a&amp;b\">x</a>",
        ),
        ("From $2 to $4, or $2-$4.", "From $2 to $4, or $2-$4."),
        ("```\n{{ a }} {% b %} {= x}\n```", "{{ a }} {% b %} {= x}"),
        ("{{ a }} and {= x}", "{{ a }} and {= x}"),
        ("## Same\n## Same\n## Own {#mine}", "<h2 id=\"same-1\">Same"),
        ("## Own {#mine}", "<h2 id=\"mine\">Own<"),
        ("![Alt](https://example.org/a.png \"A <caption>\")", "<figcaption>A &lt;caption&gt;</figcaption>"),
    ];
    let site = Site::new();
    for (index, (markdown, _)) in cases.iter().enumerate() {
        site.entry(&format!("e{index}"), markdown);
    }
    site.run("build").status(0);
    for (index, (_, html)) in cases.iter().enumerate() {
        let page = site.read(&format!("public/e{index}.html"));
        assert!(page.contains(html) && !page.contains("a secret"), "{html} in {page}");
    }
}

#[test]
fn other_generators_links_work_their_comments_go_and_the_rest_is_pointed_out() {
    let site = Site::new();
    let body = "import X from 'y'\n\n{/* a secret é */}\n\nSee [b]({{< ref \"b.md\" >}}#part) and [c](b.md#prat).\n\n{{< figure src=\"d.png\" >}}\n\n=== \"Tab\"\n\n<p>`{= gpu}`</p>";
    site.entry("b", "## Part")
        .file("content/a.mdx", format!("---\n{SIGNED}date: 2 Jan 2027\n---\n{body}"))
        .file("static/CNAME", "example.org");
    let said = site.run("build");
    said.status(0)
        .says("a shortcode shows")
        .says("a tab shows")
        .says("a value in a block of HTML")
        .says("did you mean `part`?");
    let page = site.read("public/a.html");
    assert!(
        page.contains("href=\"b.html#part\"")
            && page.contains("2027-01-02")
            && !page.contains("secret")
            && !page.contains("import X")
    );
    assert_eq!(site.read("public/CNAME"), "example.org");
}

#[test]
fn a_whole_number_is_the_same_run_however_it_is_written() {
    let site = Site::new();
    site.axpy().entry(
        "a",
        "```measured\nkernel: axpy\nsweep: { n: [2048, 2048.0, 2^11, 2_048] }\n```\n\n`{= axpy[2^11].time}`",
    );
    site.recorded().run("check").status(0).says("1 entry and 1 run");
    site.edit("content/a.md", "2_048", "1 << 11")
        .run("check")
        .status(1)
        .says("the parameter `n` is `1 << 11`, which is not a number");
}
