//! A configuration's arguments.

use super::config::{self, Config};
use super::numbers::Numbers;
use crate::base::diag::Result;
use crate::base::expr::{self, Expr, Function, Kind};
use crate::base::types::Type;
use crate::base::yaml::{Spanned, TextOr};
use crate::model::spec::{Arg, Buffer, Data, Fill, Memory, Role, TensorMap};
use crate::model::{Param, Params};

const MAX_BUFFER_BYTES: u64 = 1 << 40;
/// Up to here a double holds every whole number.
const MAX_EXACT: f64 = (1u64 << 53) as f64;

pub fn read(config: &Config, numbers: &Numbers) -> Result<Vec<Arg>> {
    let mut args: Vec<Arg> = Vec::with_capacity(config.args.len());
    for arg in &config.args {
        let name = &arg.name;
        if !expr::is_name(name) || name.value == "i" || args.iter().any(|other| other.name == name.value) {
            let hint = "give each argument its own name, of letters, digits and `_`; `i` is the index";
            return Err(numbers.error(&name.range, format!("an argument cannot be named `{}` here", name.value), hint));
        }
        let ty = Type::named(&arg.ty).ok_or_else(|| {
            numbers
                .error(
                    &arg.ty.range,
                    format!("unknown type `{}`", arg.ty.value),
                    "use CUDA's own name, such as float, half2 or int",
                )
                .suggest(&arg.ty, Type::names())
        })?;
        let only_scalar = arg.role.is_none_or(|role| role == Role::Input)
            && arg.fill.is_none()
            && arg.memory.is_none()
            && arg.tensor_map.is_none();
        let data = match (&arg.value, &arg.shape) {
            (Some(value), None) if only_scalar => Data::Scalar(match whole_range(ty) {
                Some(range) => numbers.whole(value, range)?,
                None => numbers.real(value)?,
            }),
            (None, Some(shape)) => Data::Buffer(buffer(arg, shape, ty, config, numbers)?),
            _ => {
                let hint = "a scalar has a `value`; a buffer has a `shape`, and may have a `role` and a `fill`";
                return Err(numbers.error(
                    &name.range,
                    format!("`{}` is neither a scalar nor a buffer", name.value),
                    hint,
                ));
            }
        };
        args.push(Arg { name: name.value.clone(), ty, data });
    }
    Ok(args)
}

/// The scalar arguments, which checks and work may name as they do parameters.
pub fn scalars(args: &[Arg]) -> Params {
    let scalar = |arg: &Arg| {
        if let Data::Scalar(value) = arg.data { Some((arg.name.clone(), Param::Real(value))) } else { None }
    };
    args.iter().filter_map(scalar).collect()
}

fn whole_range(ty: Type) -> Option<std::ops::RangeInclusive<f64>> {
    ty.lane.integer_range().map(|(least, most)| least.max(-MAX_EXACT)..=most.min(MAX_EXACT))
}

fn buffer(
    arg: &config::Arg,
    shape: &Spanned<Vec<config::Text>>,
    ty: Type,
    config: &Config,
    numbers: &Numbers,
) -> Result<Buffer> {
    let counts = numbers.counts(shape, &[MAX_BUFFER_BYTES; 5])?;
    if counts
        .iter()
        .try_fold(ty.bytes(), |bytes, &count| bytes.checked_mul(count))
        .is_none_or(|bytes| bytes > MAX_BUFFER_BYTES)
    {
        return Err(numbers.error(
            &shape.range,
            "this buffer is larger than the limit of 1 TiB",
            "`shape` counts items, not bytes",
        ));
    }
    let role = arg.role.unwrap_or_default();
    let fill = match &arg.fill {
        Some(fill) if role.is_filled() => Some(read_fill(fill, ty, numbers)?),
        Some(fill) => {
            return Err(numbers.error(
                &fill.range,
                "only inputs have a `fill`",
                "use `role: inout` for a buffer that is read and written",
            ));
        }
        None if !role.is_filled() => None,
        None if ty.lane.integer_range().is_none() => Some(Fill::Uniform(-1.0, 1.0)),
        None => {
            return Err(numbers.error(
                &arg.ty.range,
                "an input of an integer type needs a `fill`",
                "add one such as `fill: { integers: [0, 9] }`",
            ));
        }
    };
    if let Some(memory) = arg.memory.as_ref().filter(|memory| memory.value != Memory::Device)
        && !matches!(config.builtin.as_deref(), Some(config::Builtin::Copy))
    {
        return Err(numbers.error(&memory.range, "only `builtin: copy` takes host memory", "remove `memory`"));
    }
    let tensor_map = arg.tensor_map.as_ref().map(|map| tensor_map(map, counts.len(), numbers)).transpose()?;
    Ok(Buffer {
        shape: counts,
        role,
        fill,
        memory: arg.memory.as_deref().copied().unwrap_or_default(),
        tensor_map,
        unit: String::new(),
    })
}

fn read_fill(fill: &Spanned<TextOr<config::Fill>>, ty: Type, numbers: &Numbers) -> Result<Fill> {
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

fn tensor_map(map: &config::TensorMap, rank: usize, numbers: &Numbers) -> Result<TensorMap> {
    let tile = numbers.counts(&map.tile, &[256; 5])?;
    if tile.len() != rank {
        return Err(numbers.error(
            &map.tile.range,
            "the box and the shape differ in their dimensions",
            format!("give the box {rank} numbers"),
        ));
    }
    let swizzle = map.swizzle.as_ref().map_or(Ok(0), |text| match numbers.real(text)? {
        bytes @ (0.0 | 32.0 | 64.0 | 128.0) => Ok(bytes as u32),
        _ => Err(numbers.error(&text.range, "there is no such swizzle", "use 0, 32, 64 or 128")),
    })?;
    Ok(TensorMap { tile: tile.into_iter().map(|count| count as u32).collect(), swizzle })
}
