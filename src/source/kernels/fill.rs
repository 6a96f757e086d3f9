//! An input's `fill`.

use super::config;
use super::numbers::{MAX_EXACT, Numbers, whole_range};
use crate::base::diag::Result;
use crate::base::expr::{self, Expr, Function, Kind};
use crate::base::types::Type;
use crate::base::yaml::{Spanned, TextOr};
use crate::model::spec::Fill;

pub fn read(fill: &Spanned<TextOr<config::Fill>>, ty: Type, numbers: &Numbers) -> Result<Fill> {
    let backwards = || numbers.error(&fill.range, "this range is empty", "put the smaller number first");
    match &fill.value {
        TextOr::Text(text) => numbers.with(text, &fill.range, &["i"], |expr, scope| {
            let bound = expr.bind(scope)?;
            of_one_index(&bound).map(|()| Fill::Expression(bound))
        }),
        TextOr::Map(config::Fill::Uniform(_)) if ty.lane.integer_range().is_some() => Err(numbers.error(
            &fill.range,
            format!("`{ty}` cannot hold uniform real numbers"),
            "use `{ integers: [a, b] }`",
        )),
        TextOr::Map(config::Fill::Uniform([low, high])) => {
            let (low, high) = (numbers.real(low)?, numbers.real(high)?);
            (low <= high).then_some(Fill::Uniform(low, high)).ok_or_else(backwards)
        }
        TextOr::Map(config::Fill::Integers([low, high])) => {
            let end = |text| numbers.whole(text, whole_range(ty).unwrap_or(-MAX_EXACT..=MAX_EXACT));
            let (low, high) = (end(low)? as i64, end(high)? as i64);
            (low <= high).then_some(Fill::Integers(low, high)).ok_or_else(backwards)
        }
    }
}

fn of_one_index(expr: &Expr) -> Result<(), expr::Error> {
    match &expr.kind {
        Kind::Call(Function::Matmul | Function::Transpose | Function::Sum, _) => {}
        Kind::Path { keys, .. } if !keys.is_empty() => {}
        _ => return expr.children().iter().try_for_each(of_one_index),
    }
    Err(expr::Error::new("a fill is an expression of the index `i` alone", &expr.range))
}
