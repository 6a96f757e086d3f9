//! Charts with two axes: sweeps, rooflines, and the distribution of a run's samples.

use serde::Serialize;

use super::Datum;
use super::axis::{Axis, Tick, extent, percent};
use crate::base::units::{Dimension, Quantity, Style};
use crate::evidence::resolve::Panel;
use crate::model::{Metric, Record};
use crate::site::{runs, text};

/// Nobody can tell more lines apart.
const SERIES: usize = 12;
/// A longer series is a line without markers.
const MARKERS: usize = 32;

#[derive(Serialize)]
pub struct Plot {
    /// `lines`, `roofline` or `samples`.
    of: &'static str,
    x: Scale,
    y: Scale,
    /// The length of the longest label on the y axis.
    gutter: usize,
    series: Vec<Series>,
    /// Lines to compare with: a GPU's limits, the median, a run that is not swept.
    guides: Vec<Series>,
}

#[derive(Serialize)]
struct Scale {
    name: String,
    unit: String,
    log: bool,
    ticks: Vec<Tick>,
}

#[derive(Serialize)]
struct Series {
    label: String,
    /// The `points` of a polyline, in a box of 100 by 100.
    line: String,
    points: Vec<Point>,
}

#[derive(Serialize)]
struct Point {
    x: f64,
    y: f64,
    /// The ends of the interval of its spread, where that is wide enough to see.
    interval: Option<[f64; 2]>,
    text: String,
}

/// The data that share a line, each with its place along x.
type Group<'a> = (String, Vec<(f64, &'a Datum<'a>)>);

struct Axes {
    x: Axis,
    y: Axis,
}

impl Axes {
    /// From the top, as SVG counts.
    fn down(&self, y: f64) -> f64 {
        percent(1.0 - self.y.place(y) / 100.0)
    }

    fn line(&self, label: String, points: impl IntoIterator<Item = (f64, f64)>) -> Series {
        let points: Vec<String> =
            points.into_iter().map(|(x, y)| format!("{},{}", self.x.place(x), self.down(y))).collect();
        Series { label, line: points.join(" "), points: Vec::new() }
    }

    fn series(&self, (label, data): Group, metric: &Metric) -> Series {
        let point = |(x, datum): &(f64, &Datum)| {
            let [low, high] =
                [-datum.spread, datum.spread].map(|spread| self.down(datum.value + datum.value.abs() * spread));
            Point {
                x: self.x.place(*x),
                y: self.down(datum.value),
                interval: (low - high >= 3.0).then_some([low.min(100.0), high.max(0.0)]),
                text: format!("{}: {}", runs::full_label(datum.row), datum.text(metric)),
            }
        };
        let points = if data.len() <= MARKERS { data.iter().map(point).collect() } else { Vec::new() };
        Series { points, ..self.line(label, data.iter().map(|(x, datum)| (*x, datum.value))) }
    }

    fn plot(self, of: &'static str, names: [&str; 2], series: Vec<Series>, guides: Vec<Series>) -> Plot {
        let scale = |axis: Axis, name: &str, side_by_side| Scale {
            name: name.to_owned(),
            ticks: axis.ticks(side_by_side),
            log: axis.log,
            unit: axis.unit,
        };
        let (x, mut y) = (scale(self.x, names[0], true), scale(self.y, names[1], false));
        y.ticks.iter_mut().for_each(|tick| tick.at = percent(1.0 - tick.at / 100.0));
        let gutter = y.ticks.iter().map(|tick| tick.label.chars().count()).max().unwrap_or(0);
        Plot { of, x, y, gutter, series, guides }
    }
}

/// One line for each run and each point of the parameters swept beside `along`. None if they are too many.
fn group<'a>(
    data: impl Iterator<Item = (f64, &'a Datum<'a>)>,
    along: Option<&str>,
    metric: &Metric,
) -> Option<Vec<Group<'a>>> {
    let mut groups: Vec<Group> = Vec::new();
    let others = |datum: &'a Datum<'a>| datum.row.point.iter().filter(move |(name, _)| Some(*name) != along);
    for (x, datum) in data {
        let is_same = |first: &'a Datum<'a>| {
            std::ptr::eq(first.row.named, datum.row.named)
                && others(first).eq(others(datum))
                && first.mark(metric) == datum.mark(metric)
        };
        match groups.iter().position(|(_, data)| is_same(data[0].1)) {
            Some(at) => groups[at].1.push((x, datum)),
            None if groups.len() == SERIES => return None,
            None => groups.push((
                [runs::label(datum.row), &runs::point_label(others(datum)), datum.mark(metric)].concat(),
                vec![(x, datum)],
            )),
        }
    }
    groups.iter_mut().for_each(|(_, data)| data.sort_by(|a, b| a.0.total_cmp(&b.0)));
    Some(groups)
}

/// The swept parameter that has the most values, of those whose values are all numbers.
fn longest_sweep<'a>(panel: &Panel<'a>) -> Option<&'a str> {
    let numeric = panel.block.sweep.iter().filter(|(_, values)| values.iter().all(|value| value.number().is_some()));
    numeric.rev().max_by_key(|(_, values)| values.len()).map(|(name, _)| name.as_str())
}

pub(super) fn lines(panel: &Panel, metric: &Metric, data: &[Datum]) -> Option<Plot> {
    let along = longest_sweep(panel)?;
    let x_of = |datum: &Datum| datum.row.point.iter().find(|(name, _)| *name == along)?.1.number();
    let mut xs: Vec<f64> = data.iter().filter_map(x_of).collect();
    xs.sort_by(f64::total_cmp);
    xs.dedup();
    if xs.len() < if panel.block.chart.is_some() { 2 } else { 3 } {
        return None;
    }
    let groups = group(data.iter().filter_map(|datum| Some((x_of(datum)?, datum))), Some(along), metric)?;
    let x = Axis::swept(&xs);
    // The axis has room for the highest error bar that is long enough to be drawn.
    let tops = data.iter().filter(|datum| datum.spread > 0.03).map(|datum| datum.value * (1.0 + datum.spread));
    let y = Axis::fitting(data.iter().map(|datum| datum.value).chain(tops.reduce(f64::max)).collect(), metric, x.log);
    let axes = Axes { x, y };
    let (left, right) = axes.x.range();
    let level = |datum: &Datum| {
        let label = format!("{}: {}", runs::full_label(datum.row), datum.text(metric));
        axes.line(label, [(left, datum.value), (right, datum.value)])
    };
    let guides = data.iter().filter(|datum| x_of(datum).is_none()).take(SERIES).map(level).collect();
    let series = groups.into_iter().map(|group| axes.series(group, metric)).collect();
    Some(axes.plot("lines", [along, &metric.label()], series, guides))
}

/// `data` holds FLOP rates.
pub(super) fn roofline(panel: &Panel, data: &[Datum]) -> Option<Plot> {
    let intensity = |datum: &Datum| datum.evidence.get(&Metric::Intensity).filter(|x| *x > 0.0 && x.is_finite());
    let groups =
        group(data.iter().filter_map(|datum| Some((intensity(datum)?, datum))), longest_sweep(panel), &Metric::Flops)?;
    let placed = || groups.iter().flat_map(|(_, data)| data);
    let is_limit = |limit: &f64| *limit > 0.0;
    let bandwidth = placed().next()?.1.evidence.record.limits.bandwidth.filter(is_limit);
    let peaks = text::distinct(placed().filter_map(|(_, datum)| datum.evidence.peak_flops().filter(is_limit)));
    let ridges = peaks.iter().filter_map(|peak| Some(peak / bandwidth?));
    let mut x = Axis::log(extent(placed().map(|(x, _)| *x).chain(ridges)), Dimension::NONE);
    let y = Axis::log(
        extent(placed().map(|(_, datum)| datum.value).chain(peaks.iter().map(|peak| peak * 1.02))),
        Dimension::FLOPS,
    );
    x.unit = Dimension::INTENSITY.base_unit().into_owned();
    let axes = Axes { x, y };
    let ((left, right), (bottom, top)) = (axes.x.range(), axes.y.range());
    let limit =
        |name: &str, value, dimension| format!("{name} limit, {}", Quantity::new(value, dimension).print(Style::EXACT));
    let slope = bandwidth.map(|rate| {
        let end = peaks.iter().copied().reduce(f64::max).unwrap_or(top) / rate;
        let ends = [left.max(bottom / rate), right.min(end)];
        axes.line(limit("memory", rate, Dimension::BANDWIDTH), ends.map(|x| (x, x * rate)))
    });
    let roof = |peak: &f64| {
        let ridge = bandwidth.map_or(left, |rate| peak / rate);
        axes.line(limit("arithmetic", *peak, Dimension::FLOPS), [(ridge, *peak), (right, *peak)])
    };
    let guides = slope.into_iter().chain(peaks.iter().take(SERIES).map(roof)).collect();
    let series = groups.into_iter().map(|group| axes.series(group, &Metric::Flops)).collect();
    Some(axes.plot("roofline", [&Metric::Intensity.label(), &Metric::Flops.label()], series, guides))
}

/// For each time, the share of the samples that took no longer.
pub(super) fn samples(record: &Record) -> Option<Plot> {
    let (times, median) = (&record.samples.quantiles, record.readings.get(&Metric::Time)?);
    let steps = times.len().checked_sub(1).filter(|steps| *steps > 0)? as f64;
    let x = Axis::linear(extent(times.iter().copied().chain([median])), Dimension::TIME, false);
    let axes = Axes { x, y: Axis::linear((0.0, 1.0), Dimension::NONE, true) };
    let curve = times.iter().enumerate().map(|(rank, time)| (*time, rank as f64 / steps));
    let series = axes.line(format!("{} samples", record.samples.count), curve);
    let guide = axes.line(format!("median, {}", record.readings.print(&Metric::Time)?), [(median, 0.0), (median, 1.0)]);
    Some(axes.plot("samples", [&Metric::Time.label(), "Samples"], vec![series], vec![guide]))
}
