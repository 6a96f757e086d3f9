//! A kernel's real parameters, read from its PTX, so that they are known without a GPU.

use serde::{Deserialize, Serialize};

use crate::base::diag::count;
use crate::base::types::Lane;
use crate::model::outcome::Failure;
use crate::model::spec::{Data, Launch, Spec};

const TENSOR_MAP_BYTES: usize = 128;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Parameter {
    pub bytes: usize,
    kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Kind {
    Float,
    /// Or a pointer.
    Integer,
    /// A struct, or bits that the PTX gives no type.
    Unknown,
}

pub fn parameters(ptx: &str, symbol: &str) -> Option<Vec<Parameter>> {
    let list = ptx.split_once(&format!(".entry {symbol}("))?.1.split_once(')')?.0;
    list.split(',').filter(|declaration| !declaration.trim().is_empty()).map(parameter).collect()
}

/// Reads `.param .f32 name` or `.param .align 64 .b8 name[128]`.
fn parameter(declaration: &str) -> Option<Parameter> {
    let (letter, bits) = declaration.split_whitespace().find_map(|word| {
        let (letter, bits) = word.strip_prefix('.')?.split_at_checked(1)?;
        Some((letter, bits.parse::<usize>().ok()?))
    })?;
    let items = declaration.split(['[', ']']).nth(1).map_or(Ok(1), str::parse).ok()?;
    let kind = match letter {
        "f" => Kind::Float,
        "u" | "s" => Kind::Integer,
        _ => Kind::Unknown,
    };
    Some(Parameter { bytes: items * bits / 8, kind })
}

/// Whether the launch's arguments fit. Without `tensor_maps`, every buffer is passed as a pointer.
pub fn check(spec: &Spec, launch: &Launch, parameters: &[Parameter], tensor_maps: bool) -> Result<(), Failure> {
    let function = &launch.function;
    let hint = "`args` must follow the kernel's parameters, in their order and with their types";
    if parameters.len() != launch.args.len() {
        let (takes, gets) = (count(parameters.len(), "argument", "arguments"), launch.args.len());
        return Err(Failure::new(format!("`{function}` takes {takes}, but is given {gets}")).hint(hint));
    }
    let args = launch.args.iter().filter_map(|name| spec.arg(name));
    for (number, (arg, parameter)) in (1..).zip(args.zip(parameters)) {
        let (given, bytes, kind) = match &arg.data {
            Data::Buffer(buffer) if tensor_maps && buffer.tensor_map.is_some() => {
                ("a tensor map".to_owned(), TENSOR_MAP_BYTES, Kind::Unknown)
            }
            Data::Buffer(_) => ("a pointer".to_owned(), 8, Kind::Integer),
            Data::Scalar(_) => {
                let kind = match arg.ty.lane {
                    _ if arg.ty.lanes > 1 => Kind::Unknown,
                    Lane::F64 | Lane::F32 => Kind::Float,
                    lane if lane.integer_range().is_some() => Kind::Integer,
                    _ => Kind::Unknown,
                };
                (format!("of type `{}`", arg.ty), arg.ty.bytes() as usize, kind)
            }
        };
        if bytes != parameter.bytes || ![kind, Kind::Unknown].contains(&parameter.kind) {
            let wanted = match (parameter.kind, parameter.bytes) {
                (Kind::Float, 4) => "a float".to_owned(),
                (Kind::Float, 8) => "a double".to_owned(),
                (Kind::Integer, 8) => "a pointer or a 64-bit integer".to_owned(),
                (Kind::Integer, bytes) => format!("an integer of {} bits", 8 * bytes),
                (_, bytes) => format!("{} long", count(bytes, "byte", "bytes")),
            };
            let message = format!("`{}` is {given}, but parameter {number} of `{function}` is {wanted}", arg.name);
            return Err(Failure::new(message).hint(hint));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_and_kinds_come_from_the_ptx() {
        let ptx = ".visible .entry kk()\n{}\n.visible .entry k(\n\t.param .u64 .ptr .align 1 k_param_0,\n\
                   \t.param .f32 k_param_1,\n\t.param .align 64 .b8 k_param_2[128]\n)\n";
        let expected = [(8, Kind::Integer), (4, Kind::Float), (128, Kind::Unknown)];
        assert_eq!(parameters(ptx, "k").unwrap(), expected.map(|(bytes, kind)| Parameter { bytes, kind }));
        assert_eq!((parameters(ptx, "kk"), parameters(ptx, "q")), (Some(vec![]), None));
    }
}
