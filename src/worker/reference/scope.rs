//! Turns a reference expression into nodes: names are looked up, and operands are broadcast.

use std::collections::HashMap;
use std::sync::Arc;

use super::node::Node;
use super::product::Product;
use super::sums::{Reduction, Rows};
use super::view::View;
use super::whole::{Operation, Whole};
use crate::base::expr::{Expr, Function, Kind, Operator};
use crate::model::shapes::{self, Shapes, elements};
use crate::model::spec::Arg;

/// A buffer's shape, in numbers.
#[derive(Clone, Debug, Default)]
pub struct Shape {
    dimensions: Vec<u64>,
}

impl Shape {
    pub fn of(arg: &Arg) -> Self {
        Self { dimensions: arg.dimensions() }
    }
}

/// Lets the runs of a batch share their products and sums.
pub type Wholes = HashMap<String, Arc<Whole>>;

/// What the names in an expression mean.
pub struct Scope<'a> {
    pub args: &'a [Arg],
    pub unrounded: bool,
    /// That of the output.
    pub shape: Shape,
    pub wholes: &'a mut Wholes,
}

impl<'a> Scope<'a> {
    pub fn empty(wholes: &'a mut Wholes) -> Self {
        Self { args: &[], unrounded: false, shape: Shape::default(), wholes }
    }

    /// What the configuration's parser would have refused comes to NaN, which fails the check.
    pub fn node(&mut self, expr: &Expr) -> Node {
        let fitted = Shapes::fit(self.args, expr, &self.shape.dimensions).ok();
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
        let node = Node::of(arg, self.unrounded);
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
                self.whole(Operation::Product(product(operand, &shape, right, &right_shape)?))
            }
            Function::Sum => self.whole(Operation::Sum(operand, elements(&shape))),
            Function::Cumsum => self.whole(Operation::RunningSums(Rows::new(operand, &shape))),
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
        self.whole(Operation::Reduce(reduction, Rows::new(operand, shape)))
    }

    fn reduce_and_broadcast(&mut self, reduction: Reduction, operand: Node, shape: &[u64]) -> Node {
        let reduced_shape = [&shape[..shape.len() - 1], &[1]].concat();
        broadcast(self.reduce(reduction, operand, shape), &reduced_shape, shape)
    }

    fn whole(&mut self, operation: Operation) -> Node {
        let whole = self.wholes.entry(format!("{operation:?}")).or_insert_with(|| Arc::new(Whole::new(operation)));
        Node::Whole(Arc::clone(whole))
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
