//! The geometry of charts. Places are percentages, so that a chart fits any width while its text keeps its size.

mod axis;
mod plot;

use serde::Serialize;

use super::{runs, text};
use crate::evidence::resolve::{Evidence, Panel, Row, View};
use crate::model::{Metric, Record};
use crate::source::content;
use axis::{extent, percent};
use plot::Plot;

/// More bars than this are drawn only on request.
const BARS: usize = 24;
/// In bytes: what a phone has room for beside the figure.
const LABEL: usize = 36;

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Chart {
    Bars { metric: String, intervals: bool, bars: Vec<Bar> },
    Plot(Plot),
}

#[derive(Serialize)]
pub struct Bar {
    label: String,
    text: String,
    width: f64,
    /// Where the interval of its spread starts, and how wide that is.
    low: f64,
    span: f64,
}

/// A row that has a record with the chart's metric.
struct Datum<'a> {
    row: &'a Row<'a>,
    evidence: Evidence<'a>,
    value: f64,
    /// The relative half-width of the value's interval.
    spread: f64,
}

impl Datum<'_> {
    fn text(&self, metric: &Metric) -> String {
        let text = self.evidence.print(metric).unwrap_or_default();
        text + self.mark(metric)
    }

    /// What sets it apart from an ordinary figure. No line joins points whose marks differ, since their methods do.
    fn mark(&self, metric: &Metric) -> &'static str {
        if self.evidence.is_apparent(metric) {
            text::APPARENT
        } else if self.evidence.record.includes_host && metric.is_timed() {
            "\u{a0}(includes\u{a0}host)"
        } else {
            ""
        }
    }
}

fn data<'a>(panel: &'a Panel, view: &'a View, metric: &Metric) -> Vec<Datum<'a>> {
    let datum = |(row, record): (&'a Row, &Option<&'a Record>)| {
        let evidence = Evidence { run: row.run, record: (*record)? };
        Some(Datum { row, evidence, value: evidence.get(metric)?, spread: evidence.spread(metric) })
    };
    panel.rows.iter().zip(&view.records).filter_map(datum).collect()
}

/// The chart that the author asked for where the figures allow it, or else the one that suits them. It shows the
/// table's first column that measures a quantity. Beside bars of speed stand those of the error, if the table has one.
pub fn of_panel(panel: &Panel, view: &View) -> Vec<Chart> {
    let first = first(panel, view);
    let is_error = |metric: &&Metric| matches!(metric, Metric::MaxError | Metric::RmsError);
    let error = panel.show.iter().find(is_error).filter(
        |error| matches!(&first, Some(Chart::Bars { intervals: true, metric, .. }) if *metric != error.label()),
    );
    first.into_iter().chain(error.and_then(|metric| bars(panel, metric, &data(panel, view, metric)))).collect()
}

fn first(panel: &Panel, view: &View) -> Option<Chart> {
    let wish = panel.block.chart;
    if wish == Some(content::Chart::None) {
        return None;
    }
    if wish == Some(content::Chart::Roofline)
        && let Some(roofline) = plot::roofline(panel, &data(panel, view, &Metric::Flops))
    {
        return Some(Chart::Plot(roofline));
    }
    let is_quantity = |metric: &&Metric| {
        !metric.is_interval() && !matches!(metric, Metric::Intensity | Metric::Value | Metric::Deterministic)
    };
    let metric = panel.show.iter().find(is_quantity)?;
    let data = data(panel, view, metric);
    match (wish, &data[..]) {
        (Some(content::Chart::Bars), _) => bars(panel, metric, &data),
        (_, [only]) if panel.rows.len() == 1 && metric.is_timed() => samples(only.evidence),
        (_, [] | [_]) => None,
        _ => plot::lines(panel, metric, &data)
            .map(Chart::Plot)
            .or_else(|| (data.len() <= BARS).then(|| bars(panel, metric, &data))?),
    }
}

pub fn samples(evidence: Evidence) -> Option<Chart> {
    plot::samples(evidence.record).map(Chart::Plot)
}

fn bars(panel: &Panel, metric: &Metric, data: &[Datum]) -> Option<Chart> {
    let (least, greatest) = extent(data.iter().map(|datum| datum.value * (1.0 + datum.spread)));
    let bar = |datum: &Datum| {
        let point = runs::point_label(&datum.row.point);
        let label = match point.strip_prefix(", ") {
            // A lone run's name would only repeat itself.
            Some(point) if panel.block.runs.len() == 1 => text::shorten(point.to_owned(), LABEL),
            _ => text::shorten(runs::label(datum.row).to_owned(), LABEL.saturating_sub(point.len()).max(8)) + &point,
        };
        let place = |times: f64| percent((datum.value * times / greatest).max(0.0));
        Bar {
            label,
            text: datum.text(metric),
            width: place(1.0).max(if datum.value > 0.0 { 0.2 } else { 0.0 }),
            low: place(1.0 - datum.spread),
            span: place(datum.spread + datum.spread.min(1.0)).max(0.1),
        }
    };
    let bars = || data.iter().map(bar).collect();
    (least >= 0.0 && greatest > 0.0).then(|| Chart::Bars {
        metric: metric.label().into_owned(),
        intervals: data.iter().any(|datum| datum.spread > 0.0),
        bars: bars(),
    })
}
