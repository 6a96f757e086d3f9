//! Reference expressions, worked out in FP64 a chunk of lanes at a time.

use std::collections::HashMap;
use std::sync::Arc;

use super::fill::Generator;
use super::lanes;
use super::whole::{Operation, Whole};
use crate::base::expr::{Expr, Function, Kind, Operator};
use crate::base::types::Lane;
use crate::cuda::host::for_pairs;
use crate::model::spec::{Arg, Data};

/// Lanes that are worked out together: few enough to stay in the CPU's cache.
pub const CHUNK: usize = 1024;

/// An expression with its names looked up. Its `Debug` form says all that decides its values.
#[derive(Clone, Debug)]
pub enum Node {
    Number(f64),
    Index,
    Input {
        generator: Generator,
        rounded: Option<Lane>,
        shape: Shape,
    },
    /// The first at the indexes that the second gives.
    Lookup(Box<[Node; 2]>),
    Call(Function, Vec<Node>),
    Binary(Operator, Box<[Node; 2]>),
    Transpose(Box<Node>, Shape),
    Whole(Arc<Whole>),
}

/// In lanes. A buffer with one dimension is one row.
#[derive(Clone, Copy, Debug, Default)]
pub struct Shape {
    pub rows: u64,
    pub columns: u64,
}

impl Shape {
    pub fn of(arg: &Arg) -> Self {
        let outer = arg.buffer().and_then(|buffer| buffer.shape.split_last()).map(|(_, outer)| outer);
        let rows = outer.map_or(1, |outer| outer.iter().product());
        Self { rows, columns: arg.lanes() / rows.max(1) }
    }

    pub fn lanes(self) -> u64 {
        self.rows * self.columns
    }
}

/// Lets the runs of a batch share their products and sums.
pub type Wholes = HashMap<String, Arc<Whole>>;

/// What the names in an expression mean.
pub struct Scope<'a> {
    pub args: &'a [Arg],
    pub unrounded: bool,
    /// That of an expression which names no buffer.
    pub shape: Shape,
    pub wholes: &'a mut Wholes,
}

impl<'a> Scope<'a> {
    pub fn empty(wholes: &'a mut Wholes) -> Self {
        Self { args: &[], unrounded: false, shape: Shape::default(), wholes }
    }

    /// What the configuration's parser would have refused comes to NaN, which fails the check.
    pub fn node(&mut self, expr: &Expr) -> Node {
        let mut children: Vec<Node> = expr.children().iter().map(|child| self.node(child)).collect();
        let shapes: Vec<Shape> = children.iter().map(|child| child.shape().unwrap_or(self.shape)).collect();
        let pair = |children: Vec<Node>| Box::<[Node; 2]>::try_from(children).expect("the parser counts operands");
        match &expr.kind {
            Kind::Number(quantity) => Node::Number(quantity.value),
            Kind::Text(_) => Node::Number(f64::NAN),
            Kind::Path { names, .. } => {
                let named = match self.args.iter().find(|arg| arg.name == names[0]) {
                    Some(arg) => Node::of(arg, self.unrounded),
                    None if names[0] == "i" => Node::Index,
                    None => Node::Number(f64::NAN),
                };
                children.pop().map_or(named.clone(), |index| Node::Lookup(Box::new([named, index])))
            }
            Kind::Call(Function::Transpose, _) => {
                let shape = Shape { rows: shapes[0].columns, columns: shapes[0].rows };
                Node::Transpose(Box::new(children.remove(0)), shape)
            }
            Kind::Call(Function::Matmul, _) => {
                let sides = [shapes[0].rows, shapes[0].columns, shapes[1].columns];
                self.whole(Operation::Product(*pair(children), sides.map(|side| side as usize)))
            }
            Kind::Call(Function::Sum, _) => self.whole(Operation::Sum(children.remove(0), shapes[0].lanes())),
            Kind::Call(function, _) => Node::Call(*function, children),
            Kind::Binary(operator, _) => Node::Binary(*operator, pair(children)),
        }
    }

    fn whole(&mut self, operation: Operation) -> Node {
        let whole = self.wholes.entry(format!("{operation:?}")).or_insert_with(|| Arc::new(Whole::new(operation)));
        Node::Whole(Arc::clone(whole))
    }
}

impl Node {
    /// An argument's numbers before the run. Only floats can be unrounded.
    pub fn of(arg: &Arg, unrounded: bool) -> Self {
        let rounded = Some(arg.ty.lane).filter(|lane| !unrounded || lane.integer_range().is_some());
        match &arg.data {
            Data::Scalar(value) => {
                let mut number = [*value];
                rounded.inspect(|&lane| lanes::round(lane, &mut number));
                Self::Number(number[0])
            }
            Data::Buffer(buffer) => buffer.fill.as_ref().map_or(Self::Number(f64::NAN), |fill| Self::Input {
                generator: Generator::new(&arg.name, fill),
                rounded,
                shape: Shape::of(arg),
            }),
        }
    }

    fn children(&self) -> &[Self] {
        match self {
            Self::Number(_) | Self::Index | Self::Input { .. } => &[],
            Self::Lookup(pair) | Self::Binary(_, pair) => &pair[..],
            Self::Call(_, children) => children,
            Self::Transpose(child, _) => std::slice::from_ref(child),
            Self::Whole(whole) => whole.operands(),
        }
    }

    fn shape(&self) -> Option<Shape> {
        match self {
            Self::Input { shape, .. } | Self::Transpose(_, shape) => Some(*shape),
            Self::Whole(whole) => whole.shape(),
            Self::Lookup(pair) => pair[1].shape(),
            _ => self.children().iter().filter_map(Self::shape).max_by_key(|shape| (shape.lanes(), shape.rows)),
        }
    }

    /// The products and sums that must be computed before [`Self::at`], each after those that it needs.
    pub fn wholes(&self) -> Vec<Arc<Whole>> {
        let mut wholes: Vec<_> = self.children().iter().flat_map(Self::wholes).collect();
        if let Self::Whole(whole) = self {
            wholes.push(Arc::clone(whole));
        }
        wholes
    }

    /// Its values at these indexes. Outside a buffer they are NaN, so an `if` may look there on the side not taken.
    pub fn at(&self, indexes: &[u64]) -> Vec<f64> {
        match self {
            Self::Number(number) => vec![*number; indexes.len()],
            Self::Index => map(indexes, |index| index as i64 as f64),
            Self::Input { generator, rounded, shape } => {
                let mut numbers = generator.at(indexes);
                rounded.inspect(|&lane| lanes::round(lane, &mut numbers));
                let lanes = shape.lanes();
                for_pairs(&mut numbers, indexes, |number, index| {
                    *number = if index < lanes { *number } else { f64::NAN }
                });
                numbers
            }
            Self::Lookup(pair) => {
                let index = |number: f64| natural(number).unwrap_or(u64::MAX);
                pair[0].at(&pair[1].at(indexes).into_iter().map(index).collect::<Vec<_>>())
            }
            Self::Transpose(of, Shape { rows, columns }) => {
                let inside = |index: &u64| *index < rows * columns;
                let moved = |index: &u64| if inside(index) { index % columns * rows + index / columns } else { *index };
                of.at(&indexes.iter().map(moved).collect::<Vec<_>>())
            }
            Self::Whole(whole) => whole.at(indexes),
            Self::Binary(operator, sides) => combine(*operator, sides[0].at(indexes), &sides[1].at(indexes)),
            Self::Call(function, children) => {
                let columns: Vec<_> = children.iter().map(|child| child.at(indexes)).collect();
                let mut arguments = vec![0.0; columns.len()];
                let apply = |lane| {
                    arguments
                        .iter_mut()
                        .zip(&columns)
                        .for_each(|(argument, column): (_, &Vec<_>)| *argument = column[lane]);
                    function.apply(&arguments).unwrap_or(f64::NAN)
                };
                (0..indexes.len()).map(apply).collect()
            }
        }
    }

    /// Its values at `count` indexes in a row.
    pub fn from(&self, first: u64, count: usize) -> Vec<f64> {
        self.at(&Vec::from_iter(first..first + count as u64))
    }
}

pub fn map(indexes: &[u64], value: impl Fn(u64) -> f64) -> Vec<f64> {
    let mut values = vec![0.0; indexes.len()];
    for_pairs(&mut values, indexes, |place, index| *place = value(index));
    values
}

/// The number as an index, if it is one.
fn natural(number: f64) -> Option<u64> {
    let whole = number as i64;
    ((0..i64::MAX).contains(&whole) && whole as f64 == number).then_some(whole as u64)
}

/// The common operators get loops of their own, which the compiler vectorises.
fn combine(operator: Operator, mut left: Vec<f64>, right: &[f64]) -> Vec<f64> {
    fn each(left: &mut [f64], right: &[f64], apply: impl Fn(f64, f64) -> f64) {
        for_pairs(left, right, |a, b| *a = apply(*a, b));
    }
    match operator {
        Operator::Add => each(&mut left, right, |a, b| a + b),
        Operator::Subtract => each(&mut left, right, |a, b| a - b),
        Operator::Multiply => each(&mut left, right, |a, b| a * b),
        Operator::Divide => each(&mut left, right, |a, b| a / b),
        // Integers divide many times as fast as floats, with the same result.
        Operator::Remainder => each(&mut left, right, |a, b| match (natural(a), natural(b)) {
            (Some(a), Some(b @ 1..)) => (a % b) as i64 as f64,
            _ => operator.apply(a, b),
        }),
        _ => each(&mut left, right, |a, b| operator.apply(a, b)),
    }
    left
}

#[cfg(test)]
pub mod tests {
    use super::*;
    use crate::base::expr::parse;
    use crate::base::types::Type;
    use crate::model::spec::{Buffer, Fill, Memory, Role};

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

    pub fn node(text: &str, args: &[Arg], unrounded: bool) -> Node {
        let mut scope = Scope { args, unrounded, shape: Shape::default(), wholes: &mut Wholes::new() };
        let node = scope.node(&parse(text).unwrap());
        node.wholes().iter().for_each(|whole| assert!(whole.compute(None).is_ok()));
        node
    }

    #[test]
    fn expressions_index_and_transpose() {
        let args = [input("x", "float", &[2, 3], "10 * i"), input("k", "int", &[6], "(5 - i) % 4")];
        let values = |text| node(text, &args, false).from(0, 6);
        assert_eq!(values("2 * x + i"), [0.0, 21.0, 42.0, 63.0, 84.0, 105.0]);
        assert_eq!(values("transpose(x)"), [0.0, 30.0, 10.0, 40.0, 20.0, 50.0]);
        assert_eq!(values("x[k]"), [10.0, 0.0, 30.0, 20.0, 10.0, 0.0]);
        assert_eq!(values("if(i > 0, x[i - 1], -7 % 4)"), [1.0, 0.0, 10.0, 20.0, 30.0, 40.0]);
        assert!(values("x[i + 1]")[5].is_nan() && values("x[i / 2]")[1].is_nan());
    }

    #[test]
    fn inputs_are_read_as_stored_or_unrounded() {
        let scalar = Arg { data: Data::Scalar(0.1), ..input("s", "float", &[], "") };
        let args = [input("x", "half", &[1], "2049 + i"), scalar];
        assert_eq!(node("x + s", &args, false).from(0, 1), [2048.0 + f64::from(0.1f32)]);
        assert_eq!(node("x + s", &args, true).from(0, 1), [2049.1]);
    }
}
