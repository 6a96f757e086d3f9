//! Times glossgen as whole commands, and prints tables in Markdown. docs/performance.md has the method and the results.

mod others;
mod prose;
mod sites;
#[expect(dead_code, reason = "only its kernel and its made-up records are needed")]
#[path = "../../tests/cli/support.rs"]
mod support;
mod timing;
mod untuned;

use std::path::{Path, PathBuf};
use std::process::Command;

use clap::{Parser, ValueEnum};

use others::Other;
use timing::{Cost, Outputs, duration, median, once, warm};

/// Hugo needs a gigabyte for every 10,000 entries.
const MOST_FOR_OTHERS: usize = 10_000;

#[derive(Parser)]
struct Options {
    /// The tables to make
    #[arg(default_values = ["others", "untuned", "diff", "reader"])]
    tables: Vec<Table>,
    /// The sizes of the glossary
    #[arg(long, value_delimiter = ',', default_value = "100,1000,10000,100000")]
    entries: Vec<usize>,
    /// Only these of the untuned sites
    #[arg(long, value_delimiter = ',')]
    shapes: Vec<String>,
    /// How often each command runs
    #[arg(long, default_value_t = 5)]
    runs: usize,
    /// Keep the sites in this folder, and use those that it has
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,
    /// `cargo bench` passes this, and `cargo test` does not
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Table {
    /// One glossary, built by glossgen, by Hugo and by Zola
    Others,
    /// Every command on sites that each stress one thing
    Untuned,
    /// `diff` in a short and a long history
    Diff,
    /// What a browser loads for a page and for a search
    Reader,
}

fn main() {
    if !std::env::args().any(|argument| argument == "--bench") {
        return;
    }
    let (options, temporary) = (Options::parse(), tempfile::tempdir().unwrap());
    let folder = std::path::absolute(options.keep.as_deref().unwrap_or(temporary.path())).unwrap();
    for table in &options.tables {
        match table {
            Table::Others => against_others(&folder, &options),
            Table::Reader => reader(&folder, &options),
            Table::Diff => untuned::diff(&folder, &options),
            Table::Untuned => untuned::run(&folder, &options),
        }
    }
}

/// The glossary's site for glossgen, and those for the other generators.
fn glossary(folder: &Path, entries: usize) -> (PathBuf, Vec<(Other, PathBuf)>) {
    let ours = folder.join(format!("glossgen-{entries}"));
    let mut others = Vec::new();
    if entries <= MOST_FOR_OTHERS {
        others.extend(Other::ALL.map(|other| (other, folder.join(format!("{}-{entries}", other.program())))));
    }
    if !ours.exists() {
        sites::glossary(entries, &ours, &others);
    }
    (ours, others)
}

fn against_others(folder: &Path, options: &Options) {
    print_header(["entries", "generator", "time", "CPU", "peak memory", "times glossgen's time"]);
    let sites: Vec<_> = options.entries.iter().map(|&entries| (entries, glossary(folder, entries))).collect();
    let outputs = Outputs::new(folder);
    for (entries, (ours, others)) in sites {
        let (mut our_costs, mut other_costs) = (Vec::new(), vec![Vec::new(); others.len()]);
        // They take turns, so that a slow spell of the machine affects all of them.
        for _ in 0..options.runs {
            our_costs.push(once(timing::glossgen(warm(&ours), "build --frozen --out").arg(outputs.next())));
            for ((other, root), costs) in others.iter().zip(&mut other_costs) {
                costs.push(once(&other.build(warm(root), &outputs.next())));
            }
        }
        let ours = median(our_costs);
        let print = |name: String, cost: Cost| {
            let ratio = format!("{:.1}", cost.seconds / ours.seconds);
            print_row([entries.to_string(), name, cost.time(), duration(cost.cpu_seconds), cost.memory(), ratio]);
        };
        print("glossgen".to_owned(), ours);
        for ((other, _), costs) in others.iter().zip(other_costs) {
            print(format!("{other:?}"), median(costs));
        }
    }
}

fn reader(folder: &Path, options: &Options) {
    print_header(["entries", "what", "gzipped", "time", "found"]);
    for &entries in &options.entries {
        let (root, _) = glossary(folder, entries);
        once(&timing::glossgen(&root, "build --frozen"));
        let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/build/reader.mjs");
        let status = Command::new("node").arg(script).arg(root.join("public")).status();
        assert!(status.is_ok_and(|status| status.success()), "this needs node, chromium and tests/browser's packages");
    }
}

fn print_header<'a>(names: impl IntoIterator<Item = &'a str>) {
    let names: Vec<&str> = names.into_iter().collect();
    println!("\n| {} |\n|---|{}", names.join(" | "), "--:|".repeat(names.len() - 1));
}

fn print_row(cells: impl IntoIterator<Item = String>) {
    println!("| {} |", cells.into_iter().collect::<Vec<_>>().join(" | "));
}
