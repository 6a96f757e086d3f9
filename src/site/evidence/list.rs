//! All measurements, under the entry that first shows each.

use chrono::NaiveDate;
use rayon::prelude::*;
use serde::Serialize;
use tera::context;

use crate::base::diag::{Diagnostic, Result};
use crate::evidence::resolve::{Evidence, Note};
use crate::model::{Metric, Record};
use crate::site::address::{self, List};
use crate::site::listing::Pager;
use crate::site::outline::Link;
use crate::site::runs::{self, Shown};
use crate::site::{Site, panel};

const RUNS: usize = 400;

#[derive(Serialize)]
struct Group<'a> {
    entry: Link<'a>,
    rows: Vec<Row<'a>>,
}

/// A run on one GPU, or a run without a record.
#[derive(Serialize)]
struct Row<'a> {
    label: String,
    /// The title of its panel.
    title: Option<&'a str>,
    kernel: &'a str,
    url: String,
    gpu: Option<String>,
    time: Option<String>,
    noise: Option<String>,
    spread: Option<String>,
    /// Its FLOP rate, or else its bandwidth.
    rate: Option<String>,
    apparent: bool,
    unchecked: bool,
    notes: Vec<Note>,
    date: Option<NaiveDate>,
}

pub fn page_count(site: &Site) -> usize {
    site.runs.all.len().div_ceil(RUNS)
}

pub fn write(site: &Site) -> Vec<Diagnostic> {
    let write = |(page, runs): (usize, &[Shown])| {
        let path = List::Measurements.path(page);
        site.write(&path, || {
            let root = address::root(&path);
            let groups = runs.chunk_by(|a, b| a.uses[0].page == b.uses[0].page).map(|runs| Group {
                entry: site.outline.nodes[runs[0].uses[0].page].link(),
                rows: runs.iter().flat_map(|shown| rows(site, shown, &root)).collect(),
            });
            let pager = Pager::new(List::Measurements, page, page_count(site));
            site.page(
                "measurements.html",
                &path,
                None,
                context! { groups => &groups.collect::<Vec<_>>(), pager => &pager },
            )
        })
    };
    site.runs.all.par_chunks(RUNS).enumerate().map(write).filter_map(Result::err).collect()
}

fn rows<'a>(site: &Site, shown: &Shown<'a>, root: &str) -> Vec<Row<'a>> {
    let row = |record: Option<&Record>| {
        let evidence = record.map(|record| Evidence { run: shown.run, record });
        let cell = |metric| panel::cell(evidence?, &metric);
        let mut notes = Vec::new();
        evidence.iter().for_each(|own| own.add_notes(&Metric::Time, shown.uses[0].panel.tolerance, &mut notes));
        Row {
            label: runs::full_label(shown.uses[0].row),
            title: shown.uses[0].panel.block.title.as_deref(),
            kernel: &shown.run.kernel,
            url: site.runs.url(root, shown.run, record),
            gpu: record.map(|record| record.gpu.to_string()),
            time: cell(Metric::Time),
            noise: cell(Metric::Noise),
            spread: cell(Metric::Spread),
            rate: cell(Metric::Flops).or_else(|| cell(Metric::Bandwidth)),
            apparent: shown.run.spec.work.apparent,
            unchecked: runs::is_unchecked(shown.run),
            notes,
            date: record.map(|record| record.date.date_naive()),
        }
    };
    if shown.records.is_empty() {
        vec![row(None)]
    } else {
        shown.records.iter().map(|record| row(Some(record))).collect()
    }
}
