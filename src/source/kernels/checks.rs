//! A configuration's checks: one for each output, with a reference that fits it.

use super::args::Arguments;
use super::config::{self, Config, Inputs, Overflow, Text};
use super::kind::is_python;
use super::numbers::Numbers;
use super::{launch, program};
use crate::base::diag::Result;
use crate::base::expr::{CONSTANTS, Error, Expr, Function, Kind};
use crate::base::yaml::{Spanned, TextOr};
use crate::model::spec::{Arg, Check, Compiler, HostFunction, Reference, Role};

pub fn read(config: &Config, arguments: &Arguments, numbers: &Numbers) -> Result<Vec<Check>> {
    let outputs = || arguments.with_role(Role::is_checked);
    for (name, _) in config.checks() {
        if !outputs().any(|(arg, _)| arg.name == name.value) {
            let message = format!("no output is named `{}`", name.value);
            let error = numbers.error(&name.range, message, "give that argument `role: output`");
            return Err(error.suggest(name, outputs().map(|(arg, _)| &arg.name)));
        }
    }
    let needs_no_check = config.command.is_some()
        || matches!(config.check.as_deref(), Some(TextOr::Text(_)))
        || arguments.with_role(|role| role == Role::Reading).next().is_some();
    if outputs().next().is_none() && !needs_no_check {
        let hint = "give an argument `role: output` and a `check`, or say `check: none`";
        return Err(numbers.error(&(0..0), "nothing checks what this kernel does", hint));
    }
    let mut checks = Vec::new();
    for (output, typed_name) in outputs() {
        let Some((_, check)) = config.checks().iter().find(|(name, _)| name.value == output.name) else {
            let hint = format!("add `check: {{ {}: {{ reference: ... }} }}`, or give it `role: scratch`", output.name);
            return Err(numbers.error(&typed_name.range, format!("the output `{}` has no check", output.name), hint));
        };
        let range = check.reference.range.clone();
        let reference = match &check.reference.value {
            TextOr::Text(text) => expression(&Spanned { value: text.clone(), range }, output, arguments, numbers)?,
            TextOr::Map(code) => reference_code(config, &Spanned { value: code, range }, output, arguments, numbers)?,
        };
        checks.push(Check {
            output: output.name.clone(),
            reference,
            atol: numbers.tolerance(check.atol.as_ref())?,
            rtol: numbers.tolerance(check.rtol.as_ref())?,
            unrounded_inputs: check.inputs == Some(Inputs::Unrounded),
            overflow_expected: check.overflow == Some(Overflow::Expected),
        });
    }
    Ok(checks)
}

/// A reference that is a kernel or a Python function.
fn reference_code(
    config: &Config,
    code: &Spanned<&config::ReferenceCode>,
    output: &Arg,
    arguments: &Arguments,
    numbers: &Numbers,
) -> Result<Reference> {
    let fail = |message: &str, hint: &str| Err(numbers.error(&code.range, message, hint));
    let Some(source) = code.source.as_ref().or(config.source.as_ref()) else {
        return fail("this reference has no `source`", "name its file, as in `source: reference.cu`");
    };
    if is_python(source) {
        let Some(host) = code.host.as_ref().filter(|_| !code.has_kernel_keys()) else {
            let hint = "a reference kernel needs a CUDA file of its own, as in `source: reference.cu`";
            return fail("a reference in a Python file has `host`, and none of a kernel's keys", hint);
        };
        return Ok(Reference::Python(HostFunction {
            source: numbers.path(source)?,
            name: program::function_name(host, numbers)?,
            setup: None,
            args: python_arguments(code.args.as_deref(), output, arguments, numbers)?,
        }));
    }
    if let Some(host) = &code.host {
        let hint = "give it a `source` that ends in .py, or name a kernel with `function`, `grid` and `block`";
        return Err(numbers.error(&host.range, "a reference with `host` is a Python function", hint));
    }
    let Some(typed_launch) = code.launch() else {
        return fail("it is not clear what to launch", "a reference kernel has `function`, `grid` and `block`");
    };
    let launch = launch::read(&typed_launch, arguments, numbers)?;
    if !launch.args.iter().any(|name| arguments.holds(name, &output.name)) {
        return fail(&format!("this reference kernel is not given `{}`", output.name), "add it to these `args`");
    }
    let inherited = match &code.source {
        Some(_) => Compiler::Nvrtc,
        None => config.own_compiler(),
    };
    Ok(Reference::Kernel { source: numbers.path(source)?, compiler: code.compiler.unwrap_or(inherited), launch })
}

/// A Python reference may take its own output, the inputs and the scalars. By default it takes them all.
fn python_arguments(
    typed: Option<&[Text]>,
    output: &Arg,
    arguments: &Arguments,
    numbers: &Numbers,
) -> Result<Vec<String>> {
    let may_take = |arg: &Arg| arg.name == output.name || arg.buffer().is_none_or(|buffer| buffer.role.is_filled());
    let Some(typed) = typed else {
        return Ok(arguments.args.iter().filter(|arg| may_take(arg)).map(|arg| arg.name.clone()).collect());
    };
    for name in typed {
        arguments.check_known(name, numbers)?;
        let (message, hint) = match arguments.get(name) {
            Some(arg) if may_take(arg) => continue,
            Some(_) => (format!("`{}` is not an input", name.value), "a reference is computed from the inputs"),
            None => ("a Python function takes no structs".to_owned(), "name the fields that it needs"),
        };
        return Err(numbers.error(&name.range, message, hint));
    }
    Ok(typed.iter().map(|name| name.value.clone()).collect())
}

fn expression(text: &Text, output: &Arg, arguments: &Arguments, numbers: &Numbers) -> Result<Reference> {
    let args = &arguments.args;
    let free: Vec<&str> = args.iter().map(|arg| arg.name.as_str()).chain(["i"]).collect();
    numbers.with(text, &text.range, &free, |expr, scope| {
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
