//! Version 2 of the seal: a digest for each part of what the reader sees, as in `v2 front:1f0c… text:9a3e…`.
//!
//! It is made from the sources, never from HTML, so a new theme or math library changes no seal.
//! tests/fixtures/seal-2 pins it.
//!
//! An empty field adds nothing to its part, and an empty part is not written. So a new feature adds a field or a part
//! that is empty for every entry without that feature, and no stored seal changes. What is here may not change.

use std::borrow::Cow;
use std::ops::Range;

use unicode_normalization::UnicodeNormalization;

use super::{Sealer, text};
use crate::base::diag::Result;
use crate::base::paths::has_extension;
use crate::base::yaml::{self, Kind, Node, fold_key};
use crate::gate::Candidate;
use crate::source::content::{Entry, Meta, SIGNATURES, Target};

const FRONT: &str = "front";
const AUTHORS: &str = "authors";
const REVIEWERS: &str = "reviewers";
const TEXT: &str = "text";
const BLOCKS: &str = "blocks";
const FILES: &str = "files";
const KERNELS: &str = "kernels";
pub const SOURCE: &str = "source";
pub const GPU: &str = "gpu";
pub const EXTRA: &str = "extra";
/// A shortcut, not a part. While the Markdown has exactly the bytes that were sealed, `TEXT` and `BLOCKS` are not
/// computed again. That saves a build a second parse of every entry.
const BYTES: &str = "bytes";

/// How many hexadecimal digits of a digest are stored. A signature covers all 64.
const DIGITS: usize = 16;

/// Keys of `Meta::extra` that belong to another part, or that say only where and when the entry appears.
#[rustfmt::skip]
const NOT_EXTRA: &[&str] = &[
    "language", "weight", "slug", SIGNATURES,
    "publishdate", "publish_date", "pubdate", "expirydate", "expiry_date", "unpublishdate",
];

pub fn is_this_version(seal: &str) -> bool {
    seal.split_whitespace().next() == Some("v2")
}

/// Each part's name and digest.
fn stored_parts(seal: &str) -> Vec<(&str, &str)> {
    seal.split_whitespace().skip(1).map(|part| part.split_once([':']).unwrap_or((part, ""))).collect()
}

fn stored<'s>(parts: &[(&str, &'s str)], part: &str) -> Option<&'s str> {
    parts.iter().find(|(name, _)| *name == part).map(|(_, digest)| *digest)
}

/// The fields of one part. Each is written with its length, so that no two lists of fields give the same text.
#[derive(Default)]
struct Part(String);

impl Part {
    fn add(&mut self, field: &str, value: &str) {
        if !value.is_empty() {
            // Some systems save `é` as `e` and an accent, which looks the same.
            let value: Cow<str> = if value.is_ascii() { value.into() } else { value.nfc().collect() };
            self.0.reserve(256);
            self.0.extend([field, " ", &value.len().to_string(), " ", &value, "\n"]);
        }
    }

    fn add_all<S: AsRef<str>>(&mut self, field: &str, values: impl IntoIterator<Item = S>) {
        values.into_iter().for_each(|value| self.add(field, value.as_ref()));
    }

    fn of<S: AsRef<str>>(field: &str, values: impl IntoIterator<Item = S>) -> Self {
        let mut part = Self::default();
        part.add_all(field, values);
        part
    }
}

/// The digest of each part that is not empty, in hexadecimal.
#[derive(Default)]
pub struct Digests(Vec<(&'static str, String)>);

impl Digests {
    /// Those of an entry, if it had this front matter. `may_reuse` allows the shortcut of `BYTES`.
    pub fn of(sealer: &Sealer, candidate: &Candidate, meta: &Meta, may_reuse: bool) -> Result<Self> {
        let mut digests = Self::of_entry(candidate.entry, meta, may_reuse)?;
        digests.add(FILES, files(sealer, candidate)?);
        digests.add(KERNELS, kernels(candidate));
        digests.add(SOURCE, source(candidate));
        digests.add(GPU, gpu(sealer, candidate));
        digests.add(EXTRA, extra(meta));
        Ok(digests)
    }

    /// The parts that the entry's own file decides.
    fn of_entry(entry: &Entry, meta: &Meta, may_reuse: bool) -> Result<Self> {
        let mut digests = Self::default();
        digests.add(FRONT, front(entry, meta));
        digests.add(AUTHORS, Part::of("name", &meta.authors));
        digests.add(REVIEWERS, Part::of("name", &meta.reviewers));
        let bytes = bytes(entry, meta);
        let sealed = stored_parts(meta.seal.as_ref().map_or("", |seal| seal));
        if may_reuse && stored(&sealed, BYTES) == Some(&bytes[..DIGITS]) {
            for part in [TEXT, BLOCKS] {
                digests.0.extend(stored(&sealed, part).map(|digest| (part, digest.to_owned())));
            }
        } else {
            let mut ranges: Vec<Range<usize>> = entry.body.blocks.iter().map(|block| block.yaml.clone()).collect();
            ranges.sort_by_key(|range| range.start);
            digests.add(TEXT, prose(entry, meta, &ranges));
            digests.add(BLOCKS, blocks(entry, &ranges)?);
        }
        digests.0.push((BYTES, bytes));
        Ok(digests)
    }

    fn add(&mut self, name: &'static str, part: Part) {
        if !part.0.is_empty() {
            self.0.push((name, blake3::hash(part.0.as_bytes()).to_hex().as_str().to_owned()));
        }
    }

    /// What `sign` writes.
    pub fn seal(&self) -> String {
        let parts: Vec<String> = self.0.iter().map(|(name, digest)| format!("{name}:{digest:.DIGITS$}")).collect();
        format!("v2 {}", parts.join(" "))
    }

    /// The parts in which a stored seal differs. That includes parts that only a later release knows.
    pub fn differences<'s>(&self, seal: &'s str) -> Vec<&'s str> {
        let (mut changed, parts) = (Vec::new(), stored_parts(seal));
        for (name, digest) in &self.0 {
            if stored(&parts, name).is_none_or(|stored| Some(stored) != digest.get(..DIGITS)) {
                changed.push(*name);
            }
        }
        changed.extend(parts.iter().map(|(name, _)| *name).filter(|name| self.0.iter().all(|own| own.0 != *name)));
        changed.retain(|name| *name != BYTES);
        changed
    }

    /// Takes `EXTRA` from a seal that holds. It may differ while no page can show it, and signatures must hold then too.
    pub fn keep_extra_of(&mut self, seal: &str) {
        if is_this_version(seal) {
            self.0.retain(|(name, _)| *name != EXTRA);
            self.0.extend(stored(&stored_parts(seal), EXTRA).map(|digest| (EXTRA, digest.to_owned())));
        }
    }

    /// What a reviewer signs with their key. It leaves out the other reviewers, so that more of them can join.
    pub fn message(&self, reviewer: &str) -> String {
        let mut parts: Vec<_> = self.0.iter().filter(|(name, _)| ![REVIEWERS, BYTES].contains(name)).collect();
        parts.sort();
        let mut message = Part::of("reviewer", [reviewer]);
        for (name, digest) in parts {
            message.add(name, if *name == EXTRA { digest.get(..DIGITS).unwrap_or(digest) } else { digest });
        }
        format!("glossgen seal v2\n{}", message.0)
    }
}

/// Whether this version of an entry's file has the front matter, text and blocks that a seal was made from.
pub fn has_sealed_text(entry: &Entry, seal: &str) -> bool {
    let matches = |digests: Digests| !digests.differences(seal).iter().any(|part| [FRONT, TEXT, BLOCKS].contains(part));
    is_this_version(seal) && Digests::of_entry(entry, &entry.meta, false).is_ok_and(matches)
}

fn is_mdx(entry: &Entry) -> bool {
    has_extension(&entry.source.path, &["mdx"])
}

fn bytes(entry: &Entry, meta: &Meta) -> String {
    let mut start = Part::of("summary", meta.summary.as_deref());
    start.add("dialect", if is_mdx(entry) { "mdx" } else { "md" });
    let body = &entry.source.text[entry.body_start..];
    // Given all at once, BLAKE3 hashes several chunks side by side.
    blake3::hash((start.0 + body).as_bytes()).to_hex().as_str().to_owned()
}

fn front(entry: &Entry, meta: &Meta) -> Part {
    let mut part = Part::of("title", &meta.title);
    if meta.title.is_none() && entry.title == entry.title_from_name() {
        part.add("file name", &entry.title);
    }
    part.add_all("term", &meta.term);
    part.add_all("abbreviation", &meta.abbreviation);
    part.add_all("alias", &meta.aliases);
    for name in &meta.related {
        // Another text may be a term that nobody has written, which shows as it is typed.
        let is_path = name.starts_with(['.', '/', '@']) || has_extension(name, &["md"]);
        part.add("related", &if is_path { text::without_folders(name) } else { name.value.clone() });
    }
    for (field, citations) in [("seen in", &meta.seen_in), ("source", &meta.sources)] {
        for citation in citations {
            part.add(field, &citation.title);
            part.add_all("its url", &citation.url);
            part.add_all("its note", &citation.note);
            part.add_all("its date", citation.checked.0.map(|day| day.to_string()));
        }
    }
    part.add_all("written", meta.written.0.map(|day| day.to_string()));
    part.add_all("checked", meta.checked.0.map(|day| day.to_string()));
    part.add_all("language", meta.extra.get("language").map(|language| language.value.to_string()));
    part
}

fn prose(entry: &Entry, meta: &Meta, blocks: &[Range<usize>]) -> Part {
    let mut part = Part::of("summary", meta.summary.as_ref().map(|summary| text::encode_line(summary)));
    let starts: Vec<usize> = blocks.iter().map(|range| range.start - entry.body_start).collect();
    part.add("body", &text::encode(&entry.source.text[entry.body_start..], &starts, is_mdx(entry)));
    part
}

fn blocks(entry: &Entry, ranges: &[Range<usize>]) -> Result<Part> {
    let mut part = Part::default();
    for range in ranges {
        part.add("block", "measured");
        let Kind::Map(pairs) = yaml::parse(&entry.source, range.clone())?.kind else { continue };
        // Only a block's own keys may have any order and letter case. Deeper ones name runs, in the order of the table.
        let mut pairs: Vec<_> = pairs.iter().map(|(key, value)| (fold_key(key.text()), value)).collect();
        pairs.sort_by(|a, b| a.0.cmp(&b.0));
        for (key, value) in pairs {
            part.add("own key", &key);
            add_yaml(&mut part, value);
        }
    }
    Ok(part)
}

fn add_yaml(part: &mut Part, node: &Node) {
    match &node.kind {
        Kind::List(items) if items.len() == 1 => add_yaml(part, &items[0]),
        Kind::List(items) => {
            part.add("list", &items.len().to_string());
            items.iter().for_each(|item| add_yaml(part, item));
        }
        Kind::Map(pairs) => {
            part.add("map", &pairs.len().to_string());
            for (key, value) in pairs {
                part.add("key", key.text());
                add_yaml(part, value);
            }
        }
        _ if node.is_null() => part.add("null", &format!("={}", node.text())),
        _ => part.add("text", &format!("={}", node.text().trim())),
    }
}

/// The text has the name of each file. Here are the contents, in the order in which the source links to them.
fn files(sealer: &Sealer, candidate: &Candidate) -> Result<Part> {
    let mut links: Vec<_> = candidate.entry.body.links.iter().zip(&candidate.links.targets).collect();
    links.retain(|(_, target)| matches!(target, Target::Asset(..) | Target::Url(_)));
    links.sort_by_key(|(link, _)| link.range.start);
    let mut part = Part::default();
    for (link, target) in links {
        if let Target::Asset(asset, ..) = target {
            part.add("file", &sealer.file_digest(*asset)?.to_hex());
        } else if link.url.starts_with('/') && !link.url.starts_with("//") {
            // It leads out of the site, so its folders count.
            part.add("address", &link.url);
        }
    }
    Ok(part)
}

/// A run's id stands for its parameters, which prose may quote even if they leave the fingerprint alone.
fn kernels(candidate: &Candidate) -> Part {
    let mut part = Part::default();
    for row in candidate.figures.panels.iter().flat_map(|panel| &panel.rows) {
        part.add("run", &row.run.id);
        part.add("fingerprint", &row.run.fingerprint);
    }
    part
}

/// The lines that `source` blocks show. Their numbers may change, as the rest of the file may.
fn source(candidate: &Candidate) -> Part {
    let mut excerpts: Vec<_> = candidate.entry.body.sources.iter().zip(candidate.excerpts).collect();
    excerpts.sort_by_key(|(block, _)| block.span.range().start);
    Part::of("lines", excerpts.into_iter().filter_map(|(_, excerpt)| Some(excerpt.as_ref()?.text())))
}

fn gpu(sealer: &Sealer, candidate: &Candidate) -> Part {
    let panels = &candidate.figures.panels;
    let mut part =
        Part::of("block", panels.iter().filter(|each| !each.rows.is_empty()).filter_map(|each| Some(&each.model?.id)));
    let names_gpu =
        |formula: &str| formula.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '.').any(|word| word == "gpu");
    if candidate.entry.body.values.iter().any(|value| names_gpu(&value.text)) {
        // `{= gpu}` is the GPU that all the blocks quote, or else the site's.
        let typed = match panels.first() {
            Some(first) if panels.iter().all(|panel| panel.quotes == first.quotes) => first.quotes,
            _ => sealer.project.config.gpu.as_deref(),
        };
        let model = sealer.records.quoted(typed).ok().flatten();
        part.add_all("value", model.map(|model| model.id.as_str()).or(typed));
    }
    part
}

fn extra(meta: &Meta) -> Part {
    let mut part = Part::default();
    for (key, value) in meta.extra.iter().filter(|(key, _)| !NOT_EXTRA.contains(&key.as_str())) {
        let mut value = value.value.clone();
        value.sort_all_objects();
        part.add("key", key);
        part.add("value", &value.to_string());
    }
    part
}
