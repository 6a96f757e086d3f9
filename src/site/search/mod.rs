//! The search index, as scripts that the theme's search.js loads when it needs them. Scripts, unlike JSON, load from
//! disk too.
//!
//! | file | holds |
//! |---|---|
//! | `index.js` | the number of entries, and each other file's version |
//! | `wHEX.js` | a stretch of the sorted words with their postings, from the word that HEX spells |
//! | `eN.js` | the address, title and summary of some entries |
//! | `names.js` | the words of all names, among which a typo is looked up |

mod lexicon;
mod postings;
mod shards;
mod words;

use std::fmt::Write;

use rayon::prelude::*;
use serde::Serialize;

use super::{Site, address, text};
use crate::base::diag::{Diagnostic, Result};
use crate::gate::Page;
use crate::source::content::{Phrase, Piece};
use postings::{Indexer, NAME};
use shards::Word;

const ENTRIES_A_FILE: usize = 64;
/// Each share of the entries learns the vocabulary anew, and the other threads have pages to make meanwhile.
const THREADS_A_SHARE: usize = 4;
const SUMMARY_BYTES: usize = 180;
/// How many words of the prose a word in a heading or the summary counts for.
const PROMINENT: usize = 3;

#[derive(Serialize)]
struct Index<'a> {
    count: usize,
    entries_a_file: usize,
    entries: Vec<String>,
    /// Each shard's first word, name and version.
    shards: Vec<(&'a str, String, String)>,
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
    let share = pages.len().div_ceil(rayon::current_num_threads().div_ceil(THREADS_A_SHARE)).max(ENTRIES_A_FILE);
    let index_share = |(number, pages): (usize, &[Page])| {
        let mut indexer = Indexer::new(pages.len());
        pages.iter().for_each(|page| read(page, &mut indexer));
        indexer.finish((number * share) as u32)
    };
    let shares: Vec<_> = pages.par_chunks(share).enumerate().map(index_share).collect();
    let parts = postings::merge(&shares);
    let mut words: Vec<Word> = Vec::with_capacity(parts.len());
    words.extend(parts.chunk_by(|a, b| a.word == b.word));
    let shard = |(first, words): (_, &[Word])| {
        let mut name = "w".to_owned();
        str::bytes(first).for_each(|byte| _ = write!(name, "{byte:02x}"));
        let mut postings = String::new();
        for word in words {
            word.iter().for_each(|part| part.push_digits(&mut postings));
            postings.push(' ');
        }
        let spelled: Vec<&str> = words.iter().map(|word| word[0].word).collect();
        script(site, &name, &(spelled.join(" "), postings)).map(|version| (first, name, version))
    };
    let entries = |(number, pages): (usize, &[Page])| {
        script(site, &format!("e{number}"), &pages.iter().map(result).collect::<Vec<_>>())
    };
    let names: Vec<&str> = words.iter().filter_map(|word| word[0].word.strip_prefix(NAME)).collect();
    let index = Index {
        count: pages.len(),
        entries_a_file: ENTRIES_A_FILE,
        entries: pages.par_chunks(ENTRIES_A_FILE).enumerate().map(entries).collect::<Result<_>>()?,
        shards: shards::split(&words).into_par_iter().map(shard).collect::<Result<_>>()?,
        names: script(site, "names", &names.join(" "))?,
    };
    script(site, "index", &index).map(drop)
}

/// Writes a file of the index, and returns its version, which keeps a browser from mixing the files of two builds.
fn script(site: &Site, name: &str, data: &impl Serialize) -> Result<String> {
    let json = serde_json::to_string(data).expect("text and numbers make JSON");
    // Wanted or not: a preview keeps them all, and need not index again for each.
    let path = format!("{}/search/{name}.js", address::RESERVED);
    site.sink.write(&path, ["glossgenIndex(", &json, ")\n"].concat().as_bytes())?;
    Ok(format!("{:.6}", blake3::hash(json.as_bytes()).to_hex()))
}

fn read(page: &Page, indexer: &mut Indexer) {
    let (entry, meta, body) = (page.entry, &page.entry.meta, &page.entry.body);
    for name in [&entry.title].into_iter().chain(&meta.term).chain(&meta.abbreviation) {
        indexer.name(name, true);
    }
    meta.aliases.iter().for_each(|alias| indexer.name(alias, false));
    for phrase in body.summary.iter().chain(body.headings.iter().flat_map(|heading| &heading.text)) {
        if let Phrase::Text(text) | Phrase::Code(text) = phrase {
            indexer.text(text, PROMINENT);
        }
    }
    let mut html = String::with_capacity(2 * entry.source.text.len());
    for piece in &body.pieces {
        match piece {
            Piece::Html(range) => entry.push_html(&mut html, range),
            Piece::Code(code) => indexer.text(&code.text, 1),
            Piece::TypedFigure(figure) => indexer.text(figure, 1),
            _ => html.push(' '),
        }
    }
    indexer.text(&words::without_markup(html), 1);
    let runs = body.blocks.iter().flat_map(|block| &block.runs);
    let labels = body.blocks.iter().flat_map(|block| &block.title).chain(runs.flat_map(|run| &run.label));
    let cited =
        meta.seen_in.iter().chain(&meta.sources).flat_map(|cited| [&cited.title].into_iter().chain(&cited.note));
    labels.chain(cited).for_each(|text| indexer.text(text, 1));
    indexer.end_entry();
}

/// What the list of results shows: address, title, the other names, and summary.
fn result(page: &Page) -> [String; 4] {
    let (entry, meta) = (page.entry, &page.entry.meta);
    let summary = text::shorten(text::plain(&entry.body.summary, page), SUMMARY_BYTES);
    let title = entry.title.to_lowercase();
    let names = meta.term.iter().chain(&meta.abbreviation).chain(&meta.aliases);
    let names: Vec<&str> = names.filter(|name| !title.contains(&name.to_lowercase())).map(String::as_str).collect();
    [address::encode(&entry.page).into_owned(), entry.title.clone(), names.join(", "), summary]
}
