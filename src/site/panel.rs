//! A Measured panel: for each GPU a chart, a table and the claims; and apart from them, what was only reported.

use std::borrow::Cow;

use chrono::NaiveDate;
use serde::Serialize;
use tera::context;

use super::chart::{self, Chart};
use super::reproduction::Reproduction;
use super::{Site, runs, text};
use crate::base::diag::Result;
use crate::base::units::RANGE_WORD;
use crate::evidence::resolve::{self, Evidence, Note, Verdict};
use crate::gate::Page;
use crate::model::{Metric, Record};
use crate::source::content::{Date, Reported};

#[derive(Serialize)]
struct Panel<'a> {
    /// Counts from 1 in each entry.
    number: usize,
    title: Option<&'a str>,
    /// The GPU that the prose quotes.
    gpu: &'a str,
    /// The swept parameters.
    axes: Vec<&'a str>,
    columns: Vec<Cow<'a, str>>,
    views: Vec<View<'a>>,
    reported: Option<ReportedTable<'a>>,
}

#[derive(Serialize)]
struct View<'a> {
    gpu: String,
    charts: Vec<Chart>,
    rows: Vec<Row<'a>>,
    claims: Vec<Claim<'a>>,
    /// The driver, the compiler and the libraries.
    tools: Vec<String>,
    captured: Vec<NaiveDate>,
    any_apparent: bool,
    any_unchecked: bool,
    /// Whether some row has a note.
    any_noted: bool,
    /// The notes of all rows, each once, and those on the tolerance and the wall time.
    notes: Vec<Note>,
    reproduction: Reproduction,
}

#[derive(Serialize)]
struct Row<'a> {
    label: &'a str,
    name: &'a str,
    url: String,
    /// How many rows its run has, in the first of them; 0 in the others.
    span: usize,
    /// Its value on each axis.
    point: Vec<String>,
    /// Empty without a record.
    cells: Vec<Option<String>>,
    unsupported: bool,
    apparent: bool,
    unchecked: bool,
    measured: bool,
    notes: Vec<Note>,
}

#[derive(Serialize)]
struct Claim<'a> {
    text: &'a str,
    verdict: Verdict,
}

#[derive(Serialize)]
struct ReportedTable<'a> {
    columns: Vec<Cow<'a, str>>,
    rows: Vec<ReportedRow<'a>>,
}

#[derive(Serialize)]
struct ReportedRow<'a> {
    label: Option<&'a str>,
    name: &'a str,
    gpu: Option<&'a str>,
    date: Date,
    source: &'a str,
    url: Option<&'a str>,
    note: Option<&'a str>,
    cells: Vec<Option<&'a str>>,
}

pub fn render(site: &Site, page: &Page, index: usize, root: &str) -> Result<String> {
    let panel = &page.figures.panels[index];
    let (block, gpu, columns) = (panel.block, panel.gpu_name(), columns(panel));
    let views = panel.views.iter().filter(|view| !view.records.is_empty() || !view.verdicts.is_empty()).map(|view| {
        let mut rows = rows(site, panel, view, &columns, root);
        let notes = text::distinct(rows.iter().flat_map(|row| &row.notes).cloned());
        // These two are not about one row: the first is the block's, and the second a column's.
        rows.iter_mut().for_each(|row| row.notes.retain(|note| !matches!(note, Note::Tolerance(_) | Note::WallTime)));
        let records = view.records.iter().flatten().copied();
        let claims = block.claims.iter().zip(&view.verdicts);
        View {
            gpu: view.gpu.map_or_else(|| gpu.clone(), ToString::to_string),
            charts: chart::of_panel(panel, view),
            claims: claims.map(|(claim, verdict)| Claim { text: &claim.text, verdict: *verdict }).collect(),
            tools: tools(records.clone()),
            captured: text::days(records.clone()),
            reproduction: Reproduction::of(records),
            any_noted: rows.iter().any(|row| !row.notes.is_empty()),
            notes,
            any_apparent: rows.iter().any(|row| row.apparent),
            any_unchecked: rows.iter().any(|row| row.unchecked),
            rows,
        }
    });
    let variables = Panel {
        number: index + 1,
        title: block.title.as_deref(),
        gpu: &gpu,
        columns: columns.iter().map(|metric| metric.label()).collect(),
        views: views.collect(),
        axes: block.sweep.iter().map(|(name, _)| name.as_str()).collect(),
        reported: reported(&block.reported),
    };
    site.theme.render_context("parts/panel.html", &context! { panel => &variables })
}

fn rows<'a>(
    site: &Site,
    panel: &resolve::Panel<'a>,
    view: &resolve::View,
    columns: &[&Metric],
    root: &str,
) -> Vec<Row<'a>> {
    let runs = panel.rows.chunk_by(|a, b| std::ptr::eq(a.named, b.named));
    let spans = runs.flat_map(|rows| (0..rows.len()).map(|at| if at == 0 { rows.len() } else { 0 }));
    let row = |((row, record), span): ((&resolve::Row<'a>, &Option<&Record>), usize)| {
        let on_axis = |axis: &str| {
            let swept = row.point.iter().find(|(name, _)| *name == axis).map(|(_, value)| *value);
            swept.or(row.run.params.get(axis)).map(text::param)
        };
        let evidence = record.map(|record| Evidence { run: row.run, record });
        Row {
            label: runs::label(row),
            name: &row.named.name,
            url: site.runs.url(root, row.run, *record),
            span,
            point: panel.block.sweep.iter().map(|(axis, _)| on_axis(axis).unwrap_or_default()).collect(),
            cells: evidence.iter().flat_map(|own| columns.iter().map(|metric| cell(*own, metric))).collect(),
            unsupported: view.gpu.is_some_and(|gpu| !row.run.supports(gpu.compute)),
            apparent: row.run.spec.work.apparent,
            unchecked: runs::is_unchecked(row.run),
            measured: record.is_some(),
            notes: evidence.map_or(Vec::new(), |own| notes(own, panel)),
        }
    };
    panel.rows.iter().zip(&view.records).zip(spans).map(row).collect()
}

/// Those that the author chose, with the spread after the first that it bears on.
fn columns<'a>(panel: &'a resolve::Panel) -> Vec<&'a Metric> {
    let offered = |metric: &&Metric| panel.rows.iter().any(|row| row.run.spec.offers(metric));
    let mut columns: Vec<&Metric> = panel.show.iter().filter(offered).collect();
    if let Some(timed) = columns.iter().position(|metric| metric.is_timed())
        && !columns.contains(&&Metric::Spread)
    {
        columns.insert(timed + 1, &Metric::Spread);
    }
    columns
}

fn notes(evidence: Evidence, panel: &resolve::Panel) -> Vec<Note> {
    let mut notes = Vec::from_iter(evidence.run.spec.is_command().then_some(Note::Command));
    panel.show.iter().for_each(|metric| evidence.add_notes(metric, panel.tolerance, &mut notes));
    // The column's heading says it.
    notes.retain(|note| *note != Note::Theoretical);
    notes
}

/// A figure as tables show it. The time's spread has a column of its own, and any other follows its figure.
pub fn cell(evidence: Evidence, metric: &Metric) -> Option<String> {
    let text = evidence.print(metric)?;
    if metric.is_interval() {
        return Some(format!("±{text}"));
    }
    // A range shows the reruns already.
    let is_range = text.contains(RANGE_WORD);
    match (metric.has_own_interval() && !is_range).then(|| evidence.spread(metric)) {
        Some(spread) if spread > 0.0 => Some(format!("{text} ±{}", Metric::Spread.print(spread, 0.0))),
        _ => Some(text),
    }
}

pub fn tools<'a>(records: impl Iterator<Item = &'a Record>) -> Vec<String> {
    let tools = text::distinct(records.map(|record| &record.toolchain))
        .into_iter()
        .flat_map(|toolchain| [format!("driver {}", toolchain.driver)].into_iter().chain(toolchain.versions()));
    text::distinct(tools)
}

fn reported(items: &[Reported]) -> Option<ReportedTable<'_>> {
    let metrics = text::distinct(items.iter().flat_map(|item| &item.figures).map(|(metric, ..)| metric));
    let rows = items.iter().map(|item| {
        let typed =
            |metric: &&Metric| item.figures.iter().find(|(own, ..)| own == *metric).map(|(.., text)| text.as_str());
        ReportedRow {
            label: item.label.as_deref(),
            name: &item.name,
            gpu: item.gpu.as_deref(),
            date: item.date,
            source: &item.source,
            url: item.url.as_deref(),
            note: item.note.as_deref(),
            cells: metrics.iter().map(typed).collect(),
        }
    });
    let (rows, columns) = (rows.collect(), metrics.iter().map(|metric| metric.label()).collect());
    (!items.is_empty()).then_some(ReportedTable { columns, rows })
}
