//! A formula as one line of text, for titles and summaries where there can be no markup: `(a+b)/2`, `x_i^2`.

use katex::mathml_tree::{MathDomNode, MathNode, MathNodeType as Type};

use super::nodes::APPLY;
use super::numbers::REFERENCE;
use crate::source::content::body::line::{bracket, make_script};

pub fn text(root: &MathDomNode) -> String {
    let mut line = String::new();
    push(&mut line, root);
    line.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn push(line: &mut String, node: &MathDomNode) {
    match node {
        MathDomNode::Text(text) if text.text == APPLY => line.push(' '),
        MathDomNode::Text(text) => {
            let is_call = text.text == "(" && line.trim_end().ends_with(char::is_alphabetic);
            if line.ends_with(' ') && (is_call || text.text == ")") {
                line.pop();
            }
            line.push_str(&text.text);
        }
        MathDomNode::Space(space) if space.width > 0.0 => line.push(' '),
        MathDomNode::Space(_) => {}
        MathDomNode::Fragment(fragment) => fragment.children.iter().for_each(|child| push(line, child)),
        MathDomNode::Math(element) => push_element(line, element),
    }
}

fn push_element(line: &mut String, node: &MathNode) {
    if let Some(address) = node.attributes.get("href") {
        return line.push_str(address.strip_prefix(REFERENCE).unwrap_or_default());
    }
    let is_accent = node.attributes.contains_key("accent") || node.attributes.contains_key("accentunder");
    match (node.node_type, &node.children[..]) {
        (Type::Mover | Type::Munder, [base, accent]) if is_accent => {
            push(line, base);
            line.extend(combining(&accent.to_text()));
        }
        (Type::Msup | Type::Mover, [base, above]) => push_scripts(line, base, &[('^', above)]),
        (Type::Msub | Type::Munder, [base, below]) => push_scripts(line, base, &[('_', below)]),
        (Type::Msubsup | Type::Munderover, [base, below, above]) => {
            push_scripts(line, base, &[('_', below), ('^', above)])
        }
        (Type::Mfrac, [above, below]) => {
            // `2\frac{1}{3}` is not 21/3.
            if line.ends_with(char::is_alphanumeric) {
                line.push(' ');
            }
            push_operand(line, above);
            line.push_str(if node.attributes.get("linethickness").is_some_and(|own| own == "0px") {
                ", "
            } else {
                "/"
            });
            push_operand(line, below);
            line.push(' ');
        }
        (Type::Msqrt, [inner]) => {
            line.push('√');
            push_operand(line, inner);
        }
        (Type::Mroot, [inner, degree]) => {
            push_operand(line, inner);
            line.extend(["^(1/", &text(degree), ")"]);
        }
        (Type::Mphantom, _) => {}
        (Type::Mspace, _) => line.push(' '),
        (kind, children) => {
            for (index, child) in children.iter().enumerate() {
                match kind {
                    Type::Mtable if index > 0 => line.push_str("; "),
                    Type::Mtr if index > 0 => line.push(' '),
                    _ => {}
                }
                push(line, child);
            }
        }
    }
}

fn push_scripts(line: &mut String, base: &MathDomNode, scripts: &[(char, &MathDomNode)]) {
    push(line, base);
    line.truncate(line.trim_end().len());
    for (sign, script) in scripts {
        let start = line.len();
        line.push_str(&text(script));
        make_script(line, start, *sign);
    }
}

/// In brackets, unless it is one symbol, number or word.
fn push_operand(line: &mut String, node: &MathDomNode) {
    let start = line.len();
    line.push_str(&text(node));
    let is_product = node.as_math_node().is_some_and(|row| row.node_type == Type::Mrow && row.children.len() > 1);
    if is_product {
        line.insert(start, '(');
        line.push(')');
    } else {
        bracket(line, start);
    }
}

/// The character that puts an accent on the one before it.
fn combining(accent: &str) -> Option<char> {
    match accent {
        "^" => Some('\u{302}'),
        "~" => Some('\u{303}'),
        "ˉ" | "‾" => Some('\u{304}'),
        "˙" => Some('\u{307}'),
        "\u{20d7}" => Some('\u{20d7}'),
        _ => None,
    }
}
