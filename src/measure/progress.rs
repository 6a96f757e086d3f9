//! Progress on standard error: a bar on a terminal, and plain lines elsewhere.

use anstream::eprintln;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::base::table::harmless;
use crate::model::outcome::Outcome;
use crate::model::spec::Run;

pub struct Progress {
    bar: ProgressBar,
    total: usize,
}

impl Progress {
    pub fn start(heading: &str, total: usize) -> Self {
        eprintln!("{heading}");
        let style = ProgressStyle::with_template("{bar:30} {pos}/{len} {elapsed} {wide_msg}");
        let bar = ProgressBar::new(total as u64).with_style(style.expect("the template is valid"));
        bar.tick();
        Self { bar: bar.with_finish(ProgressFinish::AndClear), total }
    }

    pub fn step(&self, run: &Run, outcome: &Outcome) {
        let result = match outcome {
            Outcome::Measured(record) => {
                let headline = record.readings.headline().and_then(|metric| record.readings.print(metric));
                headline.unwrap_or_else(|| "passed".to_owned())
            }
            Outcome::Failed(_) => "failed".to_owned(),
            Outcome::Unchecked(_) => "not measured".to_owned(),
        };
        let line = harmless(&format!("{run}: {result}"));
        self.bar.inc(1);
        if self.bar.is_hidden() {
            eprintln!("[{}/{}] {line}", self.bar.position(), self.total);
        }
        self.bar.set_message(line);
    }
}
