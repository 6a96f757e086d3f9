//! The measured figures on which each claim rests.

use foldhash::HashMap;

use super::names::{Found, Scope};
use super::{Figures, Inputs};
use crate::base::diag::Span;
use crate::base::expr::{Expr, Kind};
use crate::model::Metric;
use crate::source::content::Entry;

pub struct Claimed {
    pub span: Span,
    /// Each with its run's index in the plan. Those that lack a fresh record are left out.
    pub figures: Vec<(usize, Metric)>,
}

/// One for each claim of these entries.
pub fn claimed<'s, 'a: 's>(
    inputs: Inputs<'a>,
    entries: impl Iterator<Item = (&'a Entry, &'s Figures<'a>)>,
) -> Vec<Claimed> {
    let indices: HashMap<&str, usize> = inputs.plan.runs.iter().map(|run| run.id.as_str()).zip(0..).collect();
    let mut claimed = Vec::new();
    for (entry, Figures { panels, .. }) in entries {
        let scope = Scope::new(inputs, entry, panels, &mut Vec::new());
        let figure = |path| match scope.find(path, None) {
            Ok(Found::Measured(metric, Some(evidence))) => Some((indices[evidence.run.id.as_str()], metric)),
            _ => None,
        };
        claimed.extend(panels.iter().flat_map(|panel| &panel.block.claims).map(|claim| Claimed {
            span: claim.span.clone(),
            figures: paths(&claim.expr).into_iter().filter_map(figure).collect(),
        }));
    }
    claimed
}

fn paths(expr: &Expr) -> Vec<&Expr> {
    if let Kind::Path { .. } = expr.kind { vec![expr] } else { expr.children().iter().flat_map(paths).collect() }
}
