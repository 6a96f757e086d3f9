//! Where an entry stands: whom or what it waits for, and how old its evidence is.

use chrono::NaiveDate;
use serde::Serialize;

use crate::base::diag::Diagnostic;
use crate::gate::{Candidate, Seal, Withheld, names};
use crate::glossary::Glossary;

#[derive(Serialize)]
pub struct Standing<'a> {
    pub entry: &'a str,
    /// `published`, `withheld`, or `blocked`: it is signed, but `build` fails on it.
    pub state: &'static str,
    pub waits_for: Vec<&'static str>,
    pub authors: Vec<&'a String>,
    pub reviewers: Vec<&'a String>,
    pub seal: Seal,
    /// The day of the oldest record that it quotes.
    pub measured: Option<NaiveDate>,
    /// The day on which the source checked longest ago was checked.
    pub sources_checked: Option<NaiveDate>,
    pub unchecked_sources: usize,
}

impl<'a> Standing<'a> {
    pub fn of(glossary: &Glossary, candidate: &Candidate<'a>) -> Self {
        let Candidate { entry, withheld, figures, .. } = candidate;
        let meta = &entry.meta;
        let seal = Seal::of(candidate, &glossary.project, &glossary.content.assets).unwrap_or(Seal::Unknown);
        let needs = [
            (
                glossary.load_faults(candidate.index).iter().chain(&figures.faults).any(Diagnostic::is_fault),
                "fixes (see `glossgen check`)",
            ),
            (!figures.lacking.is_empty(), "measuring"),
            (seal == Seal::Broken, "a new review"),
        ];
        let signatures = [
            (meta.draft, "`draft: true` to be removed"),
            (names(&meta.authors).next().is_none(), "an author"),
            (names(&meta.reviewers).next().is_none(), "a reviewer"),
            (*withheld == Some(Withheld::ReviewerIsAuthor), "a reviewer who is not an author"),
            (*withheld == Some(Withheld::Unsealed), "the reviewer's seal"),
        ];
        let waits_for: Vec<_> =
            needs.into_iter().chain(signatures).filter_map(|(waits, what)| waits.then_some(what)).collect();
        let records = figures.panels.iter().flat_map(|panel| panel.views[0].records.iter().flatten());
        Self {
            entry: &entry.id,
            state: match (withheld, waits_for.is_empty()) {
                (Some(_), _) => "withheld",
                (None, true) => "published",
                (None, false) => "blocked",
            },
            waits_for,
            authors: names(&meta.authors).collect(),
            reviewers: names(&meta.reviewers).collect(),
            seal,
            measured: records.map(|record| record.date.date_naive()).min(),
            sources_checked: meta.sources.iter().filter_map(|source| source.checked.0).min(),
            unchecked_sources: meta.sources.iter().filter(|source| source.checked.is_pending()).count(),
        }
    }

    pub const HEADINGS: [&'static str; 5] = ["entry", "state", "figures", "sources", "waits for"];

    /// A cell under each heading.
    pub fn cells(&self, today: NaiveDate) -> [String; 5] {
        let age = |day: NaiveDate| {
            format!("{} old", crate::base::diag::count((today - day).num_days().max(0) as usize, "day", "days"))
        };
        let unchecked = (self.unchecked_sources > 0).then(|| format!("{} unchecked", self.unchecked_sources));
        let sources: Vec<String> = self.sources_checked.map(age).into_iter().chain(unchecked).collect();
        let state =
            if self.state == "published" && self.seal == Seal::Whole { "published, sealed" } else { self.state };
        let cells = [
            self.entry.to_owned(),
            state.to_owned(),
            self.measured.map(age).unwrap_or_default(),
            sources.join(", "),
            self.waits_for.join(", "),
        ];
        cells.map(|cell| if cell.is_empty() { "-".to_owned() } else { cell })
    }
}
