//! Turns a reference into steps that the GPU can follow for each element, with a stack of numbers.
//!
//! Only arithmetic that gives the same bits on a GPU and a CPU has steps. So `exp`, powers and sums have none.

use super::random_fill::{RandomFill, as_random};
use crate::base::expr::{Function, Operator};
use crate::base::types::Element;
use crate::worker::reference::node::Node;
use crate::worker::reference::view::View;

/// As in references.cu.
const STACK_SIZE: usize = 16;
/// A longer reference is left to the CPU, so that one launch stays short.
const MAX_STEPS: usize = 256;

/// references.cu lists these in the same order.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
enum Action {
    // These put a number on the stack.
    Number,
    Index,
    // These change the number on top.
    /// `index / stride % size`
    Coordinate,
    /// Keeps an index that is whole and less than a size. Any other becomes NaN.
    Inside,
    /// A random input's number at an index. The index NaN gives NaN.
    Random,
    /// The double at an index of a buffer.
    Load,
    Negate,
    Abs,
    Floor,
    Sqrt,
    // These make one number of the top two.
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Min,
    Max,
}

#[derive(Clone, Copy, Debug)]
pub struct Step {
    action: Action,
    parameters: [u64; 7],
}

impl Step {
    fn new(action: Action, given: &[u64]) -> Self {
        let mut parameters = [0; 7];
        parameters[..given.len()].copy_from_slice(given);
        Self { action, parameters }
    }
}

/// The steps as an array of `Step` in references.cu.
pub fn words(steps: &[Step]) -> Vec<u64> {
    let mut words = Vec::new();
    for step in steps {
        words.push(step.action as u64);
        words.extend(step.parameters);
    }
    words
}

/// The steps that read the doubles at this address.
pub fn of_doubles(address: u64) -> Vec<Step> {
    vec![Step::new(Action::Index, &[]), Step::new(Action::Load, &[address])]
}

/// `None` if only the CPU can compute it.
pub fn of_node(node: &Node) -> Option<Vec<Step>> {
    let steps = at(node, &[Step::new(Action::Index, &[])])?;
    let mut height = 0;
    for step in &steps {
        if step.action <= Action::Index {
            height += 1;
        } else if step.action >= Action::Add {
            height -= 1;
        }
        if height > STACK_SIZE {
            return None;
        }
    }
    Some(steps)
}

/// The steps for the node's value at the index that the steps `index` give.
fn at(node: &Node, index: &[Step]) -> Option<Vec<Step>> {
    let steps = match node {
        Node::Number(value) => vec![number(*value)],
        Node::Index => index.to_vec(),
        Node::Coordinate { stride, size } => coordinate(index, *stride, *size),
        Node::Random(_) | Node::Rounded(..) => [index, &[random(node)?]].concat(),
        Node::Lookup { parts, sizes } => {
            let mut steps = looked_up_index(&parts[1..], sizes, index)?;
            steps.push(random(&parts[0])?);
            steps
        }
        Node::Transpose(stored, view) | Node::Broadcast(stored, view) => at(stored, &stored_index(view, index))?,
        Node::Call(function, arguments) => operation(function_action(*function)?, arguments, index)?,
        Node::Binary(operator, sides) => operation(operator_action(*operator)?, &sides[..], index)?,
        Node::Aggregate(_) => return None,
    };
    (steps.len() <= MAX_STEPS).then_some(steps)
}

fn number(value: f64) -> Step {
    Step::new(Action::Number, &[value.to_bits()])
}

fn coordinate(index: &[Step], stride: u64, size: u64) -> Vec<Step> {
    [index, &[Step::new(Action::Coordinate, &[stride, size])]].concat()
}

fn random(node: &Node) -> Option<Step> {
    let (generator, rounded) = as_random(node)?;
    let element = rounded.unwrap_or(Element::F64);
    Some(Step::new(Action::Random, &RandomFill::new(generator, element, element)?.words()))
}

fn operation(action: Action, operands: &[Node], index: &[Step]) -> Option<Vec<Step>> {
    let mut steps = Vec::new();
    for operand in operands {
        steps.extend(at(operand, index)?);
    }
    steps.push(Step::new(action, &[]));
    Some(steps)
}

fn looked_up_index(coordinates: &[Node], sizes: &[u64], index: &[Step]) -> Option<Vec<Step>> {
    let mut steps = vec![number(0.0)];
    for (coordinate, &size) in coordinates.iter().zip(sizes) {
        let size = size as f64;
        steps.extend([number(size), Step::new(Action::Multiply, &[])]);
        steps.extend(at(coordinate, index)?);
        steps.extend([Step::new(Action::Inside, &[size.to_bits()]), Step::new(Action::Add, &[])]);
    }
    Some(steps)
}

fn stored_index(view: &View, index: &[Step]) -> Vec<Step> {
    let mut steps = vec![number(0.0)];
    let mut stride = 1;
    for &(size, distance) in view.axes.iter().rev() {
        if size > 1 && distance > 0 {
            steps.extend(coordinate(index, stride, size));
            steps.extend([number(distance as f64), Step::new(Action::Multiply, &[]), Step::new(Action::Add, &[])]);
        }
        stride *= size;
    }
    steps
}

fn function_action(function: Function) -> Option<Action> {
    Some(match function {
        Function::Negate => Action::Negate,
        Function::Abs => Action::Abs,
        Function::Floor => Action::Floor,
        Function::Sqrt => Action::Sqrt,
        Function::Min => Action::Min,
        Function::Max => Action::Max,
        _ => return None,
    })
}

fn operator_action(operator: Operator) -> Option<Action> {
    Some(match operator {
        Operator::Add => Action::Add,
        Operator::Subtract => Action::Subtract,
        Operator::Multiply => Action::Multiply,
        Operator::Divide => Action::Divide,
        Operator::Remainder => Action::Remainder,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::worker::reference::node::tests::{input, node};

    fn steps(text: &str) -> Option<Vec<Step>> {
        let args = [input("x", "float", &[2, 3], ""), input("made", "float", &[2, 3], "i")];
        of_node(&node(text, &args, &[2, 3]))
    }

    #[test]
    fn operands_come_before_their_operation() {
        use Action::*;
        let actions: Vec<_> = steps("sqrt(x) - 2 * row").unwrap().iter().map(|step| step.action).collect();
        assert_eq!(actions, [Index, Random, Sqrt, Number, Index, Coordinate, Multiply, Subtract]);
    }

    #[test]
    fn what_the_gpu_cannot_do_exactly_is_left_to_the_cpu() {
        for text in ["exp(x)", "x^2", "x - row_max(x)", "made", "made[i]"] {
            assert!(steps(text).is_none(), "{text}");
        }
    }

    #[test]
    fn the_stack_and_the_number_of_steps_are_limited() {
        let nested = |depth: usize| format!("{}x{}", "x + (".repeat(depth - 1), ")".repeat(depth - 1));
        assert!(steps(&nested(STACK_SIZE)).is_some() && steps(&nested(STACK_SIZE + 1)).is_none());
        let lookups = |depth: usize| format!("{}i{}", "x[".repeat(depth), "]".repeat(depth));
        assert!(steps(&lookups(3)).is_some());
        assert!(steps(&vec![lookups(3); 20].join(" + ")).is_none());
    }

    #[test]
    fn the_kernel_lists_the_actions_in_the_same_order() {
        use Action::*;
        let source = include_str!("references.cu");
        let list = source.split_once("enum Action : u64 {").unwrap().1.split_once('}').unwrap().0;
        let names: Vec<_> = list.split(',').map(str::trim).collect();
        let changes = [Coordinate, Inside, Random, Load, Negate, Abs, Floor, Sqrt];
        for action in [Number, Index, Add, Subtract, Multiply, Divide, Remainder, Min, Max].into_iter().chain(changes) {
            assert_eq!(names[action as usize], format!("{action:?}").to_uppercase());
        }
    }
}
