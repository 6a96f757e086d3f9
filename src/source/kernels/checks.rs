//! A configuration's checks: one for each output, with a reference that fits it.

use super::config::{self, Config, Inputs, Overflow, Text};
use super::numbers::Numbers;
use super::program;
use crate::base::diag::Result;
use crate::base::expr::{CONSTANTS, Error, Expr, Function, Kind};
use crate::base::paths::{folder_of, join};
use crate::base::yaml::TextOr;
use crate::model::spec::{Arg, Check, Compiler, Reference};

pub fn read(config: &Config, args: &[Arg], numbers: &Numbers) -> Result<Vec<Check>> {
    let outputs =
        || args.iter().zip(&config.args).filter(|(arg, _)| arg.buffer().is_some_and(|buffer| buffer.role.is_checked()));
    let typed: &[(Text, config::Check)] = match config.check.as_deref() {
        Some(TextOr::Map(checks)) => &checks.0,
        _ => &[],
    };
    if let Some((name, _)) = typed.iter().find(|(name, _)| !outputs().any(|(arg, _)| arg.name == name.value)) {
        let error = numbers.error(
            &name.range,
            format!("no output is named `{}`", name.value),
            "give that argument `role: output`",
        );
        return Err(error.suggest(name, outputs().map(|(arg, _)| &arg.name)));
    }
    if outputs().next().is_none() && !matches!(config.check.as_deref(), Some(TextOr::Text(_))) {
        let hint = "give an argument `role: output` and a `check`, or say `check: none`";
        return Err(numbers.error(&(0..0), "nothing checks what this kernel does", hint));
    }
    let check = |(output, place): (&Arg, &config::Arg)| {
        let Some((_, check)) = typed.iter().find(|(name, _)| name.value == output.name) else {
            let hint = format!("add `check: {{ {}: {{ reference: ... }} }}`, or give it `role: scratch`", output.name);
            return Err(numbers.error(&place.name.range, format!("the output `{}` has no check", output.name), hint));
        };
        Ok(Check {
            output: output.name.clone(),
            reference: reference(config, check, output, args, numbers)?,
            atol: numbers.tolerance(check.atol.as_ref())?,
            rtol: numbers.tolerance(check.rtol.as_ref())?,
            unrounded_inputs: check.inputs == Some(Inputs::Unrounded),
            overflow_expected: check.overflow == Some(Overflow::Expected),
        })
    };
    outputs().map(check).collect()
}

fn reference(
    config: &Config,
    check: &config::Check,
    output: &Arg,
    args: &[Arg],
    numbers: &Numbers,
) -> Result<Reference> {
    let text = match &check.reference.value {
        TextOr::Map(kernel) => {
            let source = config.source.as_ref().and_then(|source| join(folder_of(&numbers.source.path), source));
            let launch = program::launch(kernel, args, numbers)?;
            return Ok(Reference::Kernel { source: source.unwrap_or_default(), compiler: Compiler::Nvrtc, launch });
        }
        TextOr::Text(text) => text,
    };
    let free: Vec<&str> = args.iter().map(|arg| arg.name.as_str()).chain(["i"]).collect();
    numbers.with(text, &check.reference.range, &free, |expr, scope| {
        let bound = expr.bind(scope)?;
        if let Some(high) = bound.number() {
            let constant = CONSTANTS.iter().find(|&&(name, value, _)| expr.name() == Some(name) && value == high);
            return Ok(Reference::Constant { high, low: constant.map_or(0.0, |constant| constant.2) });
        }
        match shape(&bound, args)?.map(|shape| shape.iter().product::<u64>()) {
            Some(lanes) if lanes != output.lanes() => {
                let message = format!("this gives {lanes} numbers, but `{}` holds {}", output.name, output.lanes());
                Err(Error::new(message, &expr.range).hint("index the input, as in `x[i]`, or change a shape"))
            }
            _ => Ok(Reference::Expression(bound)),
        }
    })
}

/// The lanes that an expression gives, outermost first. `None` fits any shape.
fn shape(expr: &Expr, args: &[Arg]) -> Result<Option<Vec<u64>>, Error> {
    let fail = |message: String, hint: &str| Err(Error::new(message, &expr.range).hint(hint));
    let inner = expr.children().iter().map(|child| shape(child, args)).collect::<Result<Vec<_>, _>>()?;
    let inner: Vec<Option<&[u64]>> = inner.iter().map(Option::as_deref).collect();
    match (&expr.kind, &inner[..]) {
        (Kind::Path { names, .. }, keys) => {
            let name = &names[0];
            match (args.iter().find(|arg| arg.name == *name).and_then(|arg| Some((arg, arg.buffer()?))), keys) {
                (None, []) => Ok(None),
                (Some((_, buffer)), _) if !buffer.role.is_filled() => {
                    fail(format!("`{name}` is not an input"), "a reference is computed from the inputs")
                }
                (Some((arg, buffer)), []) => {
                    let mut shape = buffer.shape.clone();
                    shape.last_mut().into_iter().for_each(|last| *last *= u64::from(arg.ty.lanes));
                    Ok(Some(shape))
                }
                (Some(_), [index]) => Ok(index.map(<[u64]>::to_vec)),
                _ => fail(format!("`{name}` cannot be indexed so"), "a buffer takes one index, which counts its lanes"),
            }
        }
        (Kind::Call(Function::Transpose, _), [Some([rows, columns])]) => Ok(Some(vec![*columns, *rows])),
        (Kind::Call(Function::Matmul, _), [Some([rows, depth]), Some([other, columns])]) if depth == other => {
            Ok(Some(vec![*rows, *columns]))
        }
        (Kind::Call(function @ (Function::Matmul | Function::Transpose), _), _) => fail(
            format!("the operands do not fit `{function}`"),
            "give them `shape: [rows, columns]`, with matching inner sizes",
        ),
        (Kind::Call(Function::Sum, _), [Some(_)]) => Ok(None),
        (Kind::Call(Function::Sum, _), _) => {
            fail("it is not clear how many terms this sum has".to_owned(), "sum an expression of a whole buffer")
        }
        _ => {
            let mut shapes = inner.iter().flatten();
            let Some(first) = shapes.next() else { return Ok(None) };
            match shapes.find(|other| other.iter().product::<u64>() != first.iter().product::<u64>()) {
                Some(other) => {
                    fail(format!("the shapes {first:?} and {other:?} differ"), "index one of them, as in `x[i % 4]`")
                }
                None => Ok(Some(first.to_vec())),
            }
        }
    }
}
