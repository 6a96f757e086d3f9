//! Reference expressions, worked out in FP64 a chunk of elements at a time.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::aggregate::Aggregate;
use super::elementwise::{self, map};
use super::encoding;
use super::fill::Generator;
use super::view::{Splitter, View};
use crate::base::expr::{Function, Operator};
use crate::base::types::Element;
use crate::cuda::host::for_pairs;

/// Elements that are worked out together: few enough to stay in the CPU's cache.
pub const CHUNK: usize = 1024;

/// An expression whose names have been looked up. Nodes with the same hash have the same values.
#[derive(Clone, Debug)]
pub enum Node {
    Number(f64),
    Index,
    /// `index / stride % size`
    Coordinate {
        stride: u64,
        size: u64,
    },
    /// A random input, before it is rounded to its type.
    Random(Generator),
    Rounded(Box<Node>, Element),
    /// The first part, at the indexes that the others give. Each index must be less than its size.
    Lookup {
        parts: Vec<Node>,
        sizes: Vec<u64>,
    },
    Call(Function, Vec<Node>),
    Binary(Operator, Box<[Node; 2]>),
    Transpose(Box<Node>, View),
    Broadcast(Box<Node>, View),
    Aggregate(Arc<Aggregate>),
}

/// Written by hand only because `f64` has no `Hash`.
impl Hash for Node {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::mem::discriminant(self).hash(state);
        match self {
            Self::Number(number) => number.to_bits().hash(state),
            Self::Index => {}
            Self::Coordinate { stride, size } => (stride, size).hash(state),
            Self::Random(generator) => generator.hash(state),
            Self::Rounded(node, element) => (node, element).hash(state),
            Self::Lookup { parts, sizes } => (parts, sizes).hash(state),
            Self::Call(function, arguments) => (function, arguments).hash(state),
            Self::Binary(operator, sides) => (operator, sides).hash(state),
            Self::Transpose(node, view) | Self::Broadcast(node, view) => (node, view).hash(state),
            Self::Aggregate(aggregate) => aggregate.key.hash(state),
        }
    }
}

impl Node {
    fn children(&self) -> &[Self] {
        match self {
            Self::Number(_) | Self::Index | Self::Coordinate { .. } | Self::Random(_) => &[],
            Self::Binary(_, pair) => &pair[..],
            Self::Lookup { parts: children, .. } | Self::Call(_, children) => children,
            Self::Rounded(child, _) | Self::Transpose(child, _) | Self::Broadcast(child, _) => {
                std::slice::from_ref(child)
            }
            Self::Aggregate(aggregate) => aggregate.operands(),
        }
    }

    /// The products and sums that must be computed before [`Self::at`], each once and after those that it needs.
    pub fn aggregates(&self) -> Vec<Arc<Aggregate>> {
        let mut aggregates = Vec::new();
        self.collect_aggregates(&mut aggregates);
        aggregates
    }

    fn collect_aggregates(&self, aggregates: &mut Vec<Arc<Aggregate>>) {
        let own = if let Self::Aggregate(aggregate) = self { Some(aggregate) } else { None };
        if own.is_some_and(|own| aggregates.iter().any(|known| Arc::ptr_eq(known, own))) {
            return;
        }
        for child in self.children() {
            child.collect_aggregates(aggregates);
        }
        aggregates.extend(own.cloned());
    }

    /// Its values at these indexes, which must lie inside its shape.
    pub fn at(&self, indexes: &[u64]) -> Vec<f64> {
        match self {
            Self::Number(number) => vec![*number; indexes.len()],
            Self::Index => map(indexes, |index| index as i64 as f64),
            Self::Coordinate { stride, size } => {
                let (mut by_period, mut by_stride) = (Splitter::new(stride * size), Splitter::new(*stride));
                indexes.iter().map(|&index| by_stride.split(by_period.split(index).1).0 as f64).collect()
            }
            Self::Random(generator) => generator.at(indexes),
            Self::Rounded(node, element) => {
                let mut numbers = node.at(indexes);
                encoding::round(*element, &mut numbers);
                numbers
            }
            Self::Lookup { parts, sizes } => look_up(&parts[0], &parts[1..], sizes, indexes),
            Self::Transpose(of, view) | Self::Broadcast(of, view) => of.at(&view.stored_indexes(indexes)),
            Self::Aggregate(aggregate) => aggregate.at(indexes),
            Self::Binary(operator, sides) => {
                elementwise::binary(*operator, sides[0].at(indexes), &sides[1].at(indexes))
            }
            Self::Call(function, children) => {
                elementwise::call(*function, children.iter().map(|child| child.at(indexes)).collect())
            }
        }
    }

    /// Its values at `count` consecutive indexes.
    pub fn range(&self, first: u64, count: usize) -> Vec<f64> {
        self.at(&Vec::from_iter(first..first + count as u64))
    }
}

/// Outside the buffer the values are NaN, so the branch of an `if` that is not taken may index there.
fn look_up(buffer: &Node, coordinates: &[Node], sizes: &[u64], indexes: &[u64]) -> Vec<f64> {
    let mut places = vec![0.0; indexes.len()];
    for (coordinate, &size) in coordinates.iter().zip(sizes) {
        let size = size as f64;
        for_pairs(&mut places, &coordinate.at(indexes), |place, number| {
            let is_inside = (number >= 0.0) & (number < size) & (number.floor() == number);
            *place = if is_inside { *place * size + number } else { f64::NAN };
        });
    }
    // NaN becomes the index 0.
    let mut values = buffer.at(&places.iter().map(|&place| place as i64 as u64).collect::<Vec<_>>());
    for_pairs(&mut values, &places, |value, place| *value = if place.is_nan() { place } else { *value });
    values
}

#[cfg(test)]
pub mod tests {
    use super::super::builder::{Aggregates, NodeBuilder, of_arg};
    use super::*;
    use crate::base::expr::parse;
    use crate::base::types::Type;
    use crate::model::spec::{Arg, Buffer, Data, Fill, Memory, Role};
    use crate::worker::key::Key;

    pub fn input(name: &str, ty: &str, shape: &[u64], fill: &str) -> Arg {
        let fill = Some(parse(fill).map_or(Fill::Uniform(-1.0, 1.0), Fill::Expression));
        let buffer = Buffer {
            shape: shape.to_vec(),
            role: Role::Input,
            fill,
            memory: Memory::Device,
            tensor_map: None,
            unit: String::new(),
        };
        Arg { name: name.to_owned(), ty: Type::named(ty).unwrap(), data: Data::Buffer(buffer) }
    }

    /// The reference `text` for an output of this shape.
    pub fn node(text: &str, args: &[Arg], output: &[u64]) -> Node {
        let mut builder = NodeBuilder { args, unrounded: false, aggregates: &mut Aggregates::new() };
        let node = builder.node(&parse(text).unwrap(), output);
        node.aggregates().iter().for_each(|aggregate| assert!(aggregate.compute(None).is_ok()));
        node
    }

    #[test]
    fn references_share_a_key_only_if_they_are_the_same() {
        let args = [input("x", "float", &[2, 2], ""), input("y", "float", &[2, 2], ""), input("z", "int", &[4], "i")];
        let key = |text| Key::of(node(text, &args, &[2, 2]));
        let texts = [
            "x",
            "y",
            "z",
            "i",
            "row",
            "column",
            "1",
            "2",
            "x + y",
            "x - y",
            "y - x",
            "abs(x)",
            "exp(x)",
            "x[z]",
            "x[i]",
            "transpose(x)",
            "matmul(x, y)",
            "matmul(y, x)",
            "sum(x)",
            "sum(y)",
            "cumsum(x)",
            "x - row_max(x)",
            "x - row_min(x)",
        ];
        assert_eq!(std::collections::HashSet::from(texts.map(key)).len(), texts.len());
        assert_eq!(texts.map(key), texts.map(key));
        assert_ne!(Key::of(of_arg(&args[0], true)), Key::of(of_arg(&args[0], false)));
    }

    #[test]
    fn expressions_index_and_transpose() {
        let args = [input("x", "float", &[2, 3], "10 * i"), input("k", "int", &[6], "(5 - i) % 4")];
        let values = |text| node(text, &args, &[2, 3]).range(0, 6);
        assert_eq!(values("2 * x + i"), [0.0, 21.0, 42.0, 63.0, 84.0, 105.0]);
        assert_eq!(values("transpose(x)"), [0.0, 30.0, 10.0, 40.0, 20.0, 50.0]);
        assert_eq!(values("x[k]"), [10.0, 0.0, 30.0, 20.0, 10.0, 0.0]);
        assert_eq!(values("if(i > 0, x[i - 1], -7 % 4)"), [1.0, 0.0, 10.0, 20.0, 30.0, 40.0]);
        assert!(values("x[i + 1]")[5].is_nan() && values("x[i / 2]")[1].is_nan());
        assert_eq!(values("x[1 - row, 2 - column]"), [50.0, 40.0, 30.0, 20.0, 10.0, 0.0]);
        assert!(values("x[row, column + 1]")[2].is_nan(), "a column does not run on into the next row");
    }

    #[test]
    fn coordinates_and_indexes_reach_every_dimension() {
        let args = [input("x", "float", &[2, 2, 2, 3], "i")];
        let values = |text| node(text, &args, &[2, 2, 3, 2]).range(0, 24);
        assert_eq!(values("x[batch, column, row]"), values("transpose(x)"));
        assert_eq!(values("x[floor(batch / 2), batch % 2, column, row]")[18..], [18.0, 21.0, 19.0, 22.0, 20.0, 23.0]);
    }

    #[test]
    fn operands_broadcast_only_where_their_sizes_call_for_it() {
        let args = [input("across", "float", &[2], "i + 1"), input("down", "float", &[2, 1], "10 * (i + 1)")];
        assert_eq!(node("across + down", &args, &[2]).range(0, 2), [11.0, 22.0]);
        assert_eq!(node("across + down", &args, &[2, 2]).range(0, 4), [11.0, 12.0, 21.0, 22.0]);
        assert_eq!(node("across + 10 * i", &args, &[2, 2]).range(0, 4), [1.0, 12.0, 21.0, 32.0]);
    }

    #[track_caller]
    fn assert_near(found: &[f64], expected: &[f64]) {
        assert_eq!(found.len(), expected.len());
        assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-13), "{found:?}\n{expected:?}");
    }

    #[test]
    fn layer_norm_matches_the_plain_loops_on_a_square_matrix() {
        let args = [input("x", "float", &[4, 4], ""), input("gain", "float", &[4], "")];
        let gain = node("gain", &args, &[4]).range(0, 4);
        let mut expected = Vec::new();
        for row in node("x", &args, &[4, 4]).range(0, 16).chunks(4) {
            let mean = row.iter().sum::<f64>() / 4.0;
            let variance = row.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / 4.0;
            expected.extend(row.iter().zip(&gain).map(|(x, gain)| (x - mean) / (variance + 1e-5).sqrt() * gain));
        }
        let text = "gain / sqrt(row_mean((x - row_mean(x))^2) + 1e-5) * (x - row_mean(x))";
        assert_near(&node(text, &args, &[4, 4]).range(0, 16), &expected);
    }

    #[test]
    fn causal_attention_matches_the_plain_loops() {
        let shape @ [.., length, width] = [2, 3, 5, 4];
        let args = ["q", "k", "v"].map(|name| input(name, "half", &shape, ""));
        let [q, k, v] = ["q", "k", "v"].map(|name| node(name, &args, &shape).range(0, 120));
        let (length, width) = (length as usize, width as usize);
        let mut expected = Vec::new();
        for query in 0..6 * length {
            let keys = query / length * length..=query;
            let score =
                |key: usize| (0..width).map(|at| q[query * width + at] * k[key * width + at]).sum::<f64>() / 2.0;
            let total: f64 = keys.clone().map(|key| score(key).exp()).sum();
            for at in 0..width {
                expected.push(keys.clone().map(|key| score(key).exp() / total * v[key * width + at]).sum());
            }
        }
        let text = "matmul(softmax(if(column <= row, matmul(q, transpose(k)) / sqrt(4), -1e30)), v)";
        assert_near(&node(text, &args, &shape).range(0, 120), &expected);
    }

    #[test]
    fn inputs_are_read_as_stored_or_unrounded() {
        let scalar = Arg { data: Data::Scalar(0.1), ..input("s", "float", &[], "") };
        let args = [input("x", "half", &[1], "2049 + i"), scalar];
        assert_eq!(node("x + s", &args, &[1]).range(0, 1), [2048.0 + f64::from(0.1f32)]);
        assert_eq!(args.map(|arg| of_arg(&arg, true).range(0, 1)[0]), [2049.0, 0.1]);
    }
}
