//! A run's evidence page, and the list of all of them.

mod list;
mod setup;

use std::sync::OnceLock;

use foldhash::HashMap;
use rayon::prelude::*;
use serde::Serialize;
use tera::{Value, context};

use super::chart::{self, Chart};
use super::runs::{self, Shown};
use super::{Site, address, highlight, panel};
use crate::base::diag::{Diagnostic, Result, Source};
use crate::base::units::{Quantity, Style};
use crate::evidence::records;
use crate::model::{Metric, Record};
use setup::Setup;

pub use list::{page_count, write as write_list};

/// Each kernel file is highlighted once, however many runs show it.
type Listings<'a> = HashMap<&'a str, OnceLock<Value>>;

#[derive(Serialize)]
struct Run<'a> {
    id: &'a str,
    kernel: &'a str,
    fingerprint: &'a str,
    params: Vec<(&'a str, String)>,
    uses: Vec<Use<'a>>,
    /// How many more entries use it.
    more_uses: usize,
    /// What reruns it.
    command: String,
    setup: Setup<'a>,
}

#[derive(Serialize)]
struct Use<'a> {
    term: &'a str,
    url: &'a str,
    panel: usize,
    title: Option<&'a str>,
    label: String,
}

#[derive(Serialize)]
struct Measurement<'a> {
    id: String,
    gpu: String,
    sm_count: u32,
    compute: String,
    date: String,
    tools: Vec<String>,
    glossgen: &'a str,
    method: &'a str,
    method_version: u32,
    /// In MHz.
    clocks: Clocks,
    samples: u32,
    dropped: u32,
    chart: Option<Chart>,
    /// The figures of time and rate, those of accuracy, and those of the compiled kernel.
    speed: Vec<Figure>,
    accuracy: Vec<Figure>,
    resources: Vec<Figure>,
    limits: Vec<String>,
    /// The most frequent first. None without a disassembler.
    opcodes: Option<Vec<(&'a str, u32)>>,
    /// The file in measurements/.
    raw: String,
}

#[derive(Serialize)]
struct Clocks {
    sm: Option<u32>,
    sm_max: u32,
    memory: u32,
}

#[derive(Serialize)]
struct Figure {
    name: String,
    label: String,
    text: String,
}

pub fn write(site: &Site) -> Vec<Diagnostic> {
    if !site.sink.wants_under(address::RESERVED) {
        return Vec::new();
    }
    let files = site.runs.all.iter().flat_map(|shown| &shown.run.files);
    let listings: Listings = files.map(|file| (file.path.as_str(), OnceLock::new())).collect();
    let write = |shown: &Shown| {
        let path = address::evidence(shown.run);
        site.write(&path, || render(site, shown, &path, &listings))
    };
    site.runs.all.par_iter().map(write).filter_map(Result::err).collect()
}

fn render(site: &Site, shown: &Shown, path: &str, listings: &Listings) -> Result<Vec<u8>> {
    let (run, first) = (shown.run, shown.uses[0].page);
    let uses = shown.uses.iter().map(|place| Use {
        term: &site.outline.nodes[place.page].term,
        url: &site.outline.nodes[place.page].url,
        panel: place.number + 1,
        title: place.panel.block.title.as_deref(),
        label: runs::full_label(place.row),
    });
    let variables = Run {
        id: &run.id,
        kernel: &run.kernel,
        fingerprint: &run.fingerprint,
        params: run.params.iter().map(|(name, value)| (name.as_str(), value.to_string())).collect(),
        uses: uses.collect(),
        more_uses: shown.entries - shown.uses.len(),
        command: format!("glossgen verify {}", shell_word(&site.publication.pages[first].entry.id)),
        setup: Setup::of(&run.spec),
    };
    let mut records = Vec::new();
    for record in &shown.records {
        records.push(measurement(record, records::text(site.publication.project, run, record)?));
    }
    let files = run.files.iter().map(|file| listings[file.path.as_str()].get_or_init(|| listing(file)).clone());
    let mut variables = context! { run => &variables, records => &records };
    variables.insert_value("files", files.collect::<Vec<Value>>().into());
    site.page("evidence.html", path, None, variables)
}

fn listing(file: &Source) -> Value {
    #[derive(Serialize)]
    struct Listing<'a> {
        path: &'a str,
        html: String,
    }
    let mut html = String::with_capacity(3 * file.text.len());
    highlight::push(&mut html, "cuda", &file.tidy_lines(0..file.text.len()).collect::<Vec<_>>().join("\n"));
    Value::from_serializable(&Listing { path: &file.path, html })
}

fn measurement(record: &Record, raw: String) -> Measurement<'_> {
    use Metric::*;
    let figure = |metric: &Metric| {
        Some(Figure { text: panel::cell(record, metric)?, name: metric.to_string(), label: metric.label().to_owned() })
    };
    let figures = |metrics: &[Metric]| metrics.iter().filter_map(figure).collect();
    let megahertz = |hertz: f64| (hertz / 1e6).round() as u32;
    let limit =
        |(limit, metric): (Option<f64>, Metric)| Some(Quantity::new(limit?, metric.dimension()).print(Style::EXACT));
    let opcodes = record.readings.sass.as_ref().map(|counts| {
        let mut counts: Vec<(&str, u32)> = counts.iter().map(|(opcode, count)| (opcode.as_str(), *count)).collect();
        counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        counts
    });
    Measurement {
        id: record.gpu.id(),
        gpu: record.gpu.to_string(),
        sm_count: record.gpu.sm_count,
        compute: record.gpu.compute.to_string(),
        date: record.date.format("%Y-%m-%d %H:%M UTC").to_string(),
        tools: panel::tools([record].into_iter()),
        glossgen: &record.toolchain.glossgen,
        method: &record.method.name,
        method_version: record.method.version,
        clocks: Clocks {
            sm: record.clocks.sm.map(megahertz),
            sm_max: megahertz(record.clocks.sm_max),
            memory: megahertz(record.clocks.memory),
        },
        samples: record.samples.count,
        dropped: record.samples.dropped,
        chart: chart::samples(record),
        speed: figures(&[Time, Noise, Flops, Bandwidth, Intensity, OfPeak]),
        accuracy: figures(&[Value, MaxError, RmsError, Gate, Digits, Overflows, Deterministic]),
        resources: figures(&[Registers, SharedMemory, LocalMemory, Occupancy]),
        limits: [(record.limits.flops, Flops), (record.limits.bandwidth, Bandwidth)]
            .into_iter()
            .filter_map(limit)
            .collect(),
        opcodes,
        raw,
    }
}

/// Quoted, if a shell would read more into it than its letters, and never to be taken for a flag.
fn shell_word(text: &str) -> String {
    let end_of_flags = if text.starts_with('-') { "-- " } else { "" };
    match text.chars().all(|c| c.is_alphanumeric() || "/._-".contains(c)) {
        true => format!("{end_of_flags}{text}"),
        false => format!("{end_of_flags}'{}'", text.replace('\'', "'\\''")),
    }
}
