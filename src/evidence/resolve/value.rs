//! A `{= ...}` value, ready to print.

use super::evidence::HOST_DIGITS;
use super::figure::evaluate;
use super::names::{Found, Origin, Scope};
use super::{Evidence, Note};
use crate::base::expr::{Error, Expr, Function, Kind};
use crate::base::units::{Dimension, Quantity, Style, Unit};

pub struct Value<'a> {
    pub text: String,
    pub basis: Basis,
    /// Absent for text, such as a GPU's name.
    pub quantity: Option<Quantity>,
    /// The distinct runs that it rests on, in the order of the expression.
    pub evidence: Vec<Evidence<'a>>,
    /// It rests on a rate of work that the GPU may not have done.
    pub apparent: bool,
    pub notes: Vec<Note>,
}

/// What a value rests on. A later kind outranks an earlier one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    /// Typed numbers, parameters and names alone.
    Literal,
    Measured,
    /// At least one reported figure.
    Reported,
    /// A record is lacking. Only a preview has such values.
    Missing,
}

impl<'a> Value<'a> {
    pub fn missing() -> Self {
        Self::of_text("not measured".to_owned(), Basis::Missing)
    }

    fn of_text(text: String, basis: Basis) -> Self {
        Self { text, basis, quantity: None, evidence: Vec::new(), apparent: false, notes: Vec::new() }
    }

    fn rest_on(&mut self, found: &Found<'a>) {
        let basis = match found {
            Found::Measured { metric, evidence: Some(new), tolerance } => {
                if !self.evidence.iter().any(|known| std::ptr::eq(known.record, new.record)) {
                    self.evidence.push(*new);
                }
                self.apparent |= new.is_apparent(metric);
                new.add_notes(metric, *tolerance, &mut self.notes);
                Basis::Measured
            }
            Found::Reported(..) => Basis::Reported,
            Found::Literal(_) | Found::Text(_) => Basis::Literal,
            Found::Measured { evidence: None, .. } | Found::Unknown => Basis::Missing,
        };
        self.basis = self.basis.max(basis);
    }

    fn depends_on_host(&self) -> bool {
        self.notes.iter().any(|note| matches!(note, Note::IncludesHost | Note::DependsOnHost | Note::WallTime))
    }

    /// What an expression comes to within each recorded rerun that has all its runs.
    fn in_reruns(&self, expr: &Expr, scope: &Scope) -> Vec<f64> {
        let mut values = Vec::new();
        for rerun in self.evidence.iter().take(1).flat_map(|first| &first.record.history.reruns) {
            let figure = evaluate(expr, &mut |path| scope.find(path, None)?.figure(path, Origin::Rerun(rerun.file)));
            values.extend(figure.ok().filter(|figure| !figure.is_unknown()).map(|figure| figure.quantity.value));
        }
        values
    }
}

pub fn of<'a>(whole: &Expr, scope: &Scope<'_, 'a>) -> Result<Value<'a>, Error> {
    let (mut expr, mut digits, mut percent) = (whole, None, false);
    while let Kind::Call(filter @ (Function::Digits | Function::Percent), arguments) = &expr.kind {
        percent |= *filter == Function::Percent;
        if let Some(count) = arguments.get(1) {
            let valid = count.number().filter(|count| count.fract() == 0.0 && (1.0..=17.0).contains(count));
            digits = digits
                .or(Some(valid.ok_or_else(|| Error::new("`digits` takes a whole number from 1 to 17", &count.range))?
                    as usize));
        }
        expr = &arguments[0];
    }
    let bare = matches!(expr.kind, Kind::Path { .. }).then(|| scope.find(expr, None)).transpose()?;
    if let Some(Found::Text(text)) = bare {
        return Ok(Value::of_text(text, Basis::Literal));
    }
    let mut value = Value::of_text(String::new(), Basis::Literal);
    let figure = evaluate(expr, &mut |path| {
        let found = scope.find(path, None)?;
        value.rest_on(&found);
        found.figure(path, Origin::Page)
    })?;
    let quantity = figure.quantity;
    if percent && quantity.dimension != Dimension::NONE {
        return Err(Error::new(format!("`percent` takes a plain number, not {}", quantity.dimension), &whole.range));
    }
    if value.basis == Basis::Missing {
        return Ok(Value::missing());
    }
    let is_share = percent || matches!(&bare, Some(Found::Measured { metric, .. }) if metric.is_share());
    let unit = Unit { dimension: quantity.dimension, is_share };
    value.text = match (bare.filter(|_| !percent), digits, figure.spread()) {
        (Some(Found::Measured { metric, evidence: Some(own), .. }), None, _) => own.print(&metric).unwrap_or_default(),
        (Some(Found::Reported(_, typed)), None, _) => typed.replace(' ', "\u{a0}"),
        _ if value.depends_on_host() => {
            let all = value.in_reruns(expr, scope).into_iter().chain([quantity.value]);
            unit.print_range(all, digits.unwrap_or(HOST_DIGITS))
        }
        (_, Some(digits), _) => quantity.print(Style { digits, exact: false, percent: is_share }),
        (_, None, Some(spread)) => unit.print_within(quantity.value, spread),
        (_, None, None) => quantity.print(Style { percent: is_share, ..Style::EXACT }),
    };
    Ok(Value { quantity: Some(quantity), ..value })
}
