//! Turns a reference expression into nodes: names are looked up, and operands are broadcast.

use std::collections::HashMap;
use std::sync::Arc;

use super::aggregate::{Aggregate, Operation};
use super::encoding;
use super::fill::Generator;
use super::node::Node;
use super::product::Product;
use super::sums::{Reduction, TermRows};
use super::view::View;
use crate::base::expr::{Expr, Function, Kind, Operator};
use crate::base::types::Element;
use crate::model::shapes::{self, Shapes, elements};
use crate::model::spec::{Arg, Data, Fill};
use crate::worker::key::Key;

/// Lets the runs of a batch share their products and sums.
pub type Aggregates = HashMap<Key, Arc<Aggregate>>;

pub struct NodeBuilder<'a> {
    /// What the names in an expression refer to.
    pub args: &'a [Arg],
    /// Whether floating-point inputs are read before they are rounded to their type.
    pub unrounded: bool,
    pub aggregates: &'a mut Aggregates,
}

impl NodeBuilder<'_> {
    /// The node for an output of this shape. An invalid expression gives NaN, which fails the check. Loading a
    /// configuration refuses such expressions earlier.
    pub fn node(&mut self, expr: &Expr, output_shape: &[u64]) -> Node {
        let fitted = Shapes::fit(self.args, expr, output_shape).ok();
        fitted.and_then(|(shapes, shape)| self.in_shape(shapes, expr, &shape)).unwrap_or(Node::Number(f64::NAN))
    }

    /// The node whose indexes count the elements of `shape`.
    fn in_shape(&mut self, shapes: Shapes, expr: &Expr, shape: &[u64]) -> Option<Node> {
        let own_shape = shapes.of_operand(expr).ok()?;
        let node = match &expr.kind {
            Kind::Number(quantity) => Node::Number(quantity.value),
            Kind::Text(_) => return None,
            Kind::Call(function, arguments) if function.takes_buffers() => {
                self.of_buffers(shapes, *function, arguments)?
            }
            kind => {
                let children = expr.children().iter().map(|child| self.in_shape(shapes, child, shape));
                let children = children.collect::<Option<Vec<Node>>>()?;
                match kind {
                    Kind::Call(function, _) => Node::Call(*function, children),
                    Kind::Binary(operator, _) => Node::Binary(*operator, children.try_into().ok()?),
                    _ => self.named(expr.first_name()?, children, shape)?,
                }
            }
        };
        Some(match own_shape {
            Some(own_shape) => broadcast(node, &own_shape, shape),
            None => node,
        })
    }

    fn named(&self, name: &str, mut indexes: Vec<Node>, shape: &[u64]) -> Option<Node> {
        let Some(arg) = self.args.iter().find(|arg| arg.name == name) else {
            if name == "i" {
                return Some(Node::Index);
            }
            let (stride, size) = shapes::coordinate(name, shape)?;
            return Some(Node::Coordinate { stride, size });
        };
        let node = of_arg(arg, self.unrounded);
        if indexes.is_empty() {
            return Some(node);
        }
        let dimensions = arg.dimensions();
        let (outer, inner) = dimensions.split_at(dimensions.len() + 1 - indexes.len());
        indexes.insert(0, node);
        Some(Node::Lookup { parts: indexes, sizes: [&[elements(outer)], inner].concat() })
    }

    fn of_buffers(&mut self, shapes: Shapes, function: Function, arguments: &[Expr]) -> Option<Node> {
        let shape = shapes.of(&arguments[0]).ok()??;
        let operand = self.in_shape(shapes, &arguments[0], &shape)?;
        Some(match function {
            Function::Transpose => Node::Transpose(Box::new(operand), View::transposed(&shape)),
            Function::Matmul => {
                let right_shape = shapes.of(&arguments[1]).ok()??;
                let right = self.in_shape(shapes, &arguments[1], &right_shape)?;
                self.aggregate(Operation::Product(product(operand, &shape, right, &right_shape)?))
            }
            Function::Sum => self.aggregate(Operation::Sum(operand, elements(&shape))),
            Function::Cumsum => self.aggregate(Operation::RunningSums(TermRows::new(operand, &shape))),
            Function::RowSum => self.reduce(Reduction::Sum, operand, &shape),
            Function::RowMax => self.reduce(Reduction::Max, operand, &shape),
            Function::RowMin => self.reduce(Reduction::Min, operand, &shape),
            Function::RowMean => {
                let sums = self.reduce(Reduction::Sum, operand, &shape);
                binary(Operator::Divide, sums, Node::Number(*shape.last()? as f64))
            }
            Function::Softmax => {
                let largest = self.reduce_and_broadcast(Reduction::Max, operand.clone(), &shape);
                let powers = Node::Call(Function::Exp, vec![binary(Operator::Subtract, operand, largest)]);
                let sums = self.reduce_and_broadcast(Reduction::Sum, powers.clone(), &shape);
                binary(Operator::Divide, powers, sums)
            }
            _ => return None,
        })
    }

    fn reduce(&mut self, reduction: Reduction, operand: Node, shape: &[u64]) -> Node {
        self.aggregate(Operation::Reduce(reduction, TermRows::new(operand, shape)))
    }

    fn reduce_and_broadcast(&mut self, reduction: Reduction, operand: Node, shape: &[u64]) -> Node {
        let reduced_shape = [&shape[..shape.len() - 1], &[1]].concat();
        broadcast(self.reduce(reduction, operand, shape), &reduced_shape, shape)
    }

    fn aggregate(&mut self, operation: Operation) -> Node {
        let aggregate = Aggregate::new(operation);
        let shared = self.aggregates.entry(aggregate.key).or_insert_with(|| Arc::new(aggregate));
        Node::Aggregate(Arc::clone(shared))
    }
}

/// An argument's numbers before the run. Only floats can be unrounded.
pub fn of_arg(arg: &Arg, unrounded: bool) -> Node {
    let rounded = Some(arg.ty.element).filter(|element| !unrounded || element.is_integer());
    match &arg.data {
        Data::Scalar(value) => {
            let mut number = [*value];
            if let Some(element) = rounded {
                encoding::round(element, &mut number);
            }
            Node::Number(number[0])
        }
        Data::Buffer(buffer) => match &buffer.fill {
            Some(fill) => of_fill(&arg.name, fill, rounded),
            None => Node::Number(f64::NAN),
        },
    }
}

/// The numbers that fill the buffer with this name, rounded to a type if one is given.
pub fn of_fill(name: &str, fill: &Fill, rounded: Option<Element>) -> Node {
    let numbers = match fill {
        // Such an expression uses only the index `i`.
        Fill::Expression(expr) => {
            NodeBuilder { args: &[], unrounded: false, aggregates: &mut Aggregates::new() }.node(expr, &[])
        }
        random => Node::Random(Generator::new(name, random).expect("every other fill is random")),
    };
    match rounded {
        Some(element) => Node::Rounded(Box::new(numbers), element),
        None => numbers,
    }
}

fn binary(operator: Operator, left: Node, right: Node) -> Node {
    Node::Binary(operator, Box::new([left, right]))
}

fn broadcast(node: Node, from: &[u64], to: &[u64]) -> Node {
    if elements(from) == elements(to) { node } else { Node::Broadcast(Box::new(node), View::broadcast(from, to)) }
}

fn product(left: Node, left_shape: &[u64], right: Node, right_shape: &[u64]) -> Option<Product> {
    let (left_batch, &[rows, depth]) = left_shape.split_last_chunk()?;
    let (right_batch, &[_, columns]) = right_shape.split_last_chunk()?;
    let batch = shapes::broadcast(left_batch, right_batch)?;
    let left = broadcast(left, left_shape, &[&batch[..], &[rows, depth]].concat());
    let right = broadcast(right, right_shape, &[&batch[..], &[depth, columns]].concat());
    let [matrices, rows, depth, columns] = [elements(&batch), rows, depth, columns].map(|size| size as usize);
    Some(Product { factors: [left, right], matrices, rows, depth, columns })
}
