//! The errors in all entries' formulas. A preview renders only the pages that are open, and would miss the others'.

use std::collections::HashMap;
use std::sync::Arc;

use rayon::prelude::*;

use crate::base::diag::{Diagnostic, Source};
use crate::site::math;
use crate::source::content::Entry;

/// What was found in each source of the last load, by the source's address. Holding the source keeps that its own.
#[derive(Default)]
pub struct Formulas(HashMap<usize, (Arc<Source>, Vec<Diagnostic>)>);

impl Formulas {
    /// Converts only the formulas of entries that were parsed again since the last call.
    pub fn errors(&mut self, entries: &[Entry]) -> Vec<Diagnostic> {
        let address = |entry: &Entry| Arc::as_ptr(&entry.source).addr();
        let of =
            |entry: &Entry| self.0.get(&address(entry)).map_or_else(|| math::faults(entry), |(_, known)| known.clone());
        let found: Vec<Vec<Diagnostic>> = entries.par_iter().map(of).collect();
        let all = found.concat();
        self.0 =
            entries.iter().zip(found).map(|(entry, own)| (address(entry), (Arc::clone(&entry.source), own))).collect();
        all
    }
}
