//! A `{= ...}` value, ready to print.

use super::Evidence;
use super::figure::evaluate;
use super::names::{Found, Scope};
use crate::base::expr::{Error, Expr, Function, Kind};
use crate::base::units::{Dimension, Quantity, Style};

pub struct Value<'a> {
    pub text: String,
    pub basis: Basis,
    /// Absent for text, such as a GPU's name.
    pub quantity: Option<Quantity>,
    /// The distinct runs that it rests on, in the order of the expression.
    pub evidence: Vec<Evidence<'a>>,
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

impl Value<'_> {
    pub fn missing() -> Self {
        Self { text: "not measured".to_owned(), basis: Basis::Missing, quantity: None, evidence: Vec::new() }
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
        return Ok(Value { text, basis: Basis::Literal, quantity: None, evidence: Vec::new() });
    }
    let (mut basis, mut evidence) = (Basis::Literal, Vec::<Evidence>::new());
    let figure = evaluate(expr, &mut |path| {
        let found = scope.find(path, None)?;
        basis = basis.max(match found {
            Found::Measured(_, Some(new)) => {
                if !evidence.iter().any(|known| std::ptr::eq(known.record, new.record)) {
                    evidence.push(new);
                }
                Basis::Measured
            }
            Found::Reported(..) => Basis::Reported,
            Found::Literal(_) | Found::Text(_) => Basis::Literal,
            Found::Measured(_, None) | Found::Unknown => Basis::Missing,
        });
        found.figure(path)
    })?;
    let quantity = figure.quantity;
    if percent && quantity.dimension != Dimension::NONE {
        return Err(Error::new(format!("`percent` takes a plain number, not {}", quantity.dimension), &whole.range));
    }
    let is_share = matches!(&bare, Some(Found::Measured(metric, _)) if metric.is_share());
    let style = Style {
        percent: percent || is_share,
        ..digits.map_or(figure.style(), |digits| Style { digits, exact: false, percent })
    };
    let text = match bare.filter(|_| digits.is_none() && !percent) {
        _ if basis == Basis::Missing => return Ok(Value::missing()),
        Some(Found::Measured(metric, Some(own))) => metric.print(quantity.value, own.record.readings.noise(&metric)),
        Some(Found::Reported(_, typed)) => typed.replace(' ', "\u{a0}"),
        _ => quantity.print(style),
    };
    Ok(Value { text, basis, quantity: Some(quantity), evidence })
}
