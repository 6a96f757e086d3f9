//! The search index, as scripts that the theme's search-engine.js loads when it needs them. Scripts, unlike JSON, load
//! from disk too.
//!
//! | file | holds |
//! |---|---|
//! | `index.js` | the name of the catalogue |
//! | `cHASH.js` | the catalogue: the names of the other files, and each entry's length |
//! | `wHASH.js` | a stretch of the sorted keys, with their postings |
//! | `eHASH.js` | the address, title, other names, summary and section of some entries |
//! | `nHASH.js` | the words of all names, among which a typo is looked up |
//!
//! HASH comes from the file's contents, so no cache can mix the files of two builds. The index holds no passages: the
//! browser reads those from the pages.

mod indexer;
mod lexicon;
mod postings;
mod read;
mod shards;
mod words;

use rayon::prelude::*;
use serde::Serialize;

use super::outline::Node;
use super::{Site, address, text};
use crate::base::diag::{Diagnostic, Result};
use crate::gate::Page;
use indexer::Indexer;
use shards::Word;

const ENTRIES_PER_FILE: usize = 64;
/// Each share of the entries learns the vocabulary anew, and the other threads have pages to make meanwhile.
const THREADS_PER_SHARE: usize = 4;
const SUMMARY_BYTES: usize = 200;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Catalogue<'a> {
    /// One letter for each entry. `A` is one word, and each further letter is √2 times as many.
    lengths: String,
    /// The entries that only introduce a folder.
    introductions: Vec<usize>,
    /// The count that each level of a posting stands for.
    counts: &'a [u16],
    stop_words: &'a str,
    entries_per_file: usize,
    entries: Vec<String>,
    /// Each shard's first key, and its file.
    shards: Vec<(&'a str, String)>,
    names: String,
}

pub fn write(site: &Site) -> Vec<Diagnostic> {
    if !site.sink.wants_under(&format!("{}/search/", address::RESERVED)) {
        return Vec::new();
    }
    write_index(site).err().into_iter().collect()
}

fn write_index(site: &Site) -> Result<()> {
    let pages = &site.publication.pages;
    let share = pages.len().div_ceil(rayon::current_num_threads().div_ceil(THREADS_PER_SHARE)).max(ENTRIES_PER_FILE);
    let index_share = |(number, pages): (usize, &[Page])| {
        let mut indexer = Indexer::new(pages.len());
        pages.iter().for_each(|page| read::entry(page, &site.publication.project.config.language, &mut indexer));
        indexer.finish((number * share) as u32)
    };
    let (shares, lengths): (Vec<_>, Vec<String>) = pages.par_chunks(share).enumerate().map(index_share).unzip();
    let parts = postings::merge(&shares);
    let mut words: Vec<Word> = Vec::with_capacity(parts.len());
    words.extend(parts.chunk_by(|a, b| a.word == b.word));

    let nodes = &site.outline.nodes[..pages.len()];
    let entries = |nodes: &[Node]| {
        let results: Vec<_> = nodes.iter().filter_map(|node| Some(result(site, node, node.page?))).collect();
        write_named(site, 'e', &json(&results))
    };
    let shard = |(first, words)| Ok((first, write_named(site, 'w', &shards::contents(words))?));
    let single_words = words.iter().map(|word| word[0].word).filter(|key| !key.ends_with(indexer::JOINED));
    let mut names: Vec<&str> = single_words.filter_map(|key| Some(key.split_once([indexer::NAME])?.0)).collect();
    names.dedup();
    let catalogue = Catalogue {
        lengths: lengths.concat(),
        introductions: (0..nodes.len()).filter(|index| nodes[*index].is_introduction).collect(),
        counts: &indexer::COUNTS,
        stop_words: words::STOP_WORDS,
        entries_per_file: ENTRIES_PER_FILE,
        entries: nodes.par_chunks(ENTRIES_PER_FILE).map(entries).collect::<Result<_>>()?,
        shards: shards::split(&words).into_par_iter().map(shard).collect::<Result<_>>()?,
        names: write_named(site, 'n', &json(&names.join(" ")))?,
    };
    write_script(site, "index", &script(&json(&write_named(site, 'c', &json(&catalogue))?)))
}

fn json(data: &impl Serialize) -> String {
    serde_json::to_string(data).expect("text and numbers make JSON")
}

fn script(json: &str) -> Vec<u8> {
    ["glossgenIndex(", json, ")\n"].concat().into_bytes()
}

/// It writes even a file that is not wanted: a preview keeps all files of the index, and need not index again for each.
fn write_script(site: &Site, name: &str, script: &[u8]) -> Result<()> {
    site.sink.write(&format!("{}/search/{name}.js", address::RESERVED), script)
}

/// Writes a file that is named by its contents, and returns that name.
fn write_named(site: &Site, kind: char, json: &str) -> Result<String> {
    let script = script(json);
    let name = format!("{kind}{:.10}", blake3::hash(&script).to_hex());
    write_script(site, &name, &script).map(|()| name)
}

/// What the list of results shows: address, title, the other names, summary and section.
fn result<'a>(site: &'a Site, node: &'a Node, page: &'a Page) -> (&'a str, &'a str, String, String, &'a str) {
    let (entry, meta) = (page.entry, &page.entry.meta);
    let title = entry.title.to_lowercase();
    let names = meta.term.iter().chain(&meta.abbreviation).chain(&meta.aliases);
    let names: Vec<&str> = names.filter(|name| !title.contains(&name.to_lowercase())).map(String::as_str).collect();
    let folder = node.parent.filter(|folder| *folder != site.outline.home);
    let section = folder.map_or("", |folder| &site.outline.nodes[folder].term);
    (&node.url, &entry.title, names.join(", "), text::shorten(node.summary.clone(), SUMMARY_BYTES), section)
}
