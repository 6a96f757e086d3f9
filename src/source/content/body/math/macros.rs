//! The TeX commands that glossgen adds to KaTeX's, or changes.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use katex::ParseError;
use katex::macro_expander::MacroMap;
use katex::macros::{MacroContextInterface, MacroDefinition, MacroExpansion, MacroExpansionResult};
use katex::types::{ParseErrorKind, Token};

use super::numbers::{LABEL, REFERENCE, TAG};

/// The most tokens that an entry's own macros may expand to, in all. KaTeX limits only how often macros expand, and one
/// that doubles its argument each time would fill any memory.
const MAX_TOKENS: usize = 1 << 18;

#[rustfmt::skip]
const ALIASES: &[(&str, &str)] = &[
    ("\\mbox", "\\text{#1}"), ("\\textsc", "\\text{#1}"), ("\\symbf", "\\boldsymbol"), ("\\ensuremath", "{#1}"),
    ("\\cancelto", "\\cancel{#2}^{#1}"), ("\\sfrac", "{}^{#1}\\!/_{#2}"), ("\\nicefrac", "\\sfrac"),
    ("\\prescript", "{}^{#1}_{#2}#3"), ("\\sideset", "{}#1\\mathop{#3}\\nolimits#2"), ("\\slashed", "\\not{#1}"),
    ("\\overparen", "\\overgroup"), ("\\underparen", "\\undergroup"), ("\\cramped", "{#1}"), ("\\mspace", "\\hspace"),
    ("\\displaylimits", ""), ("\\require", "\\@firstoftwo{}{#1}"), ("\\bigtimes", "\\mathop{⨉}"),
    ("\\bigsqcap", "\\mathop{⨅}"), ("\\eqdef", "\\mathrel{≝}"), ("\\questeq", "\\mathrel{≟}"),
    ("\\nequiv", "\\mathrel{≢}"), ("\\nsubset", "\\mathrel{⊄}"), ("\\nsupset", "\\mathrel{⊅}"),
    ("\\eqref", "\\text{(}\\ref{#1}\\text{)}"), ("\\tag", "\\@ifstar\\tag@bare\\tag@paren"),
    ("\\DeclareMathOperator", "\\@ifstar\\operator@limits\\operator@plain"),
    ("\\operator@plain", "\\def#1{\\operatorname{#2}}"), ("\\operator@limits", "\\def#1{\\operatorname*{#2}}"),
    // These would print to the terminal.
    ("\\message", "\\require"), ("\\errmessage", "\\require"), ("\\show", "\\require"),
    // These would define macros that `MAX_TOKENS` does not cover.
    ("\\edef", "\\def"), ("\\xdef", "\\def"), ("\\global", ""), ("\\long", ""),
];

type Context<'c, 'a> = &'c mut dyn MacroContextInterface<'a>;
type Expansion = Result<MacroExpansionResult, ParseError>;

/// For one entry.
pub fn all() -> MacroMap {
    let mut macros = MacroMap::default();
    for (name, text) in ALIASES {
        macros.insert((*name).to_owned(), MacroDefinition::StaticStr(text));
    }
    // A marker is a link whose text is a row, so that KaTeX does not merge it with its neighbours.
    let markers = [
        ("\\tag@paren", MacroDefinition::String(format!("\\href{{{TAG}paren}}{{\\text{{#1}}{{}}}}"))),
        ("\\tag@bare", MacroDefinition::String(format!("\\href{{{TAG}bare}}{{\\text{{#1}}{{}}}}"))),
        ("\\label", MacroDefinition::StaticFunction(|context| marker(context, LABEL))),
        ("\\ref", MacroDefinition::StaticFunction(|context| marker(context, REFERENCE))),
    ];
    macros.extend(markers.map(|(name, definition)| (name.to_owned(), definition)));
    let used = Arc::new(AtomicUsize::new(0));
    for name in ["\\def", "\\gdef", "\\newcommand", "\\renewcommand", "\\providecommand"] {
        let used = Arc::clone(&used);
        let define = move |context: Context| define(context, name, &used);
        macros.insert(name.to_owned(), MacroDefinition::Function(Arc::new(define)));
    }
    macros
}

/// Passes a label's name on as the address of an empty link.
fn marker(context: Context, scheme: &str) -> Expansion {
    let typed = text_of(&argument(context)?);
    let name: String =
        typed.trim().chars().map(|c| if c.is_alphanumeric() || ":._".contains(c) { c } else { '-' }).collect();
    Ok(MacroExpansionResult::String(format!("\\href{{{scheme}{name}}}{{}}")))
}

/// The next argument's tokens, in the order of the text.
fn argument(context: Context) -> Result<Vec<Token>, ParseError> {
    let mut tokens = context.consume_arg(None)?.tokens;
    tokens.reverse();
    Ok(tokens)
}

/// The argument in square brackets, if one follows.
fn optional_argument(context: Context) -> Result<Option<Vec<Token>>, ParseError> {
    context.consume_spaces()?;
    if context.future_mut()?.text != "[" {
        return Ok(None);
    }
    context.pop_token()?;
    let mut tokens = context.consume_arg(Some(&vec!["]".to_owned()]))?.tokens;
    tokens.reverse();
    Ok(Some(tokens))
}

fn text_of(tokens: &[Token]) -> String {
    tokens.iter().map(|token| token.text.as_str()).collect()
}

/// A macro that an entry defines. It holds until the end of the entry, and may replace a built-in one.
struct Macro {
    body: Vec<Token>,
    arguments: usize,
    /// The first argument is optional, and is this where it is left out.
    default: Option<Vec<Token>>,
}

fn define(context: Context, command: &str, used: &Arc<AtomicUsize>) -> Expansion {
    if context.future_mut()?.text == "*" {
        context.pop_token()?;
    }
    let name = text_of(&argument(context)?).trim().to_owned();
    if !name.starts_with('\\') {
        return Err(ParseError::new(ParseErrorKind::ExpectedControlSequence));
    }
    let (mut arguments, mut default) = (0, None);
    if let Some(count) = optional_argument(context)? {
        let count = text_of(&count).trim().parse().ok().filter(|count| *count <= 9);
        arguments = count.ok_or_else(|| ParseError::new(ParseErrorKind::InvalidNewcommandArgumentCount))?;
        default = optional_argument(context)?;
    }
    // `\def\name#1#2{...}`
    while context.future_mut()?.text == "#" {
        context.pop_token()?;
        context.pop_token()?;
        context.consume_spaces()?;
        arguments += 1;
    }
    let (own, used) = (Macro { body: argument(context)?, arguments, default }, Arc::clone(used));
    if command != "\\providecommand" || !context.is_defined(&name) {
        let expand = move |context: Context| own.expand(context, &used);
        context.macros_mut().set(&name, Some(MacroDefinition::Function(Arc::new(expand))), true);
    }
    Ok(MacroExpansionResult::Empty)
}

impl Macro {
    fn expand(&self, context: Context, used: &AtomicUsize) -> Expansion {
        let mut arguments = Vec::new();
        if let Some(default) = &self.default {
            arguments.push(optional_argument(context)?.unwrap_or_else(|| default.clone()));
        }
        while arguments.len() < self.arguments {
            arguments.push(argument(context)?);
        }
        let (mut tokens, mut body) = (Vec::new(), self.body.iter());
        while let Some(token) = body.next() {
            let number = if token.text == "#" { body.next() } else { None };
            let argument =
                number.and_then(|number| arguments.get(number.text.as_str().parse::<usize>().ok()?.checked_sub(1)?));
            let part = argument.map_or(std::slice::from_ref(number.unwrap_or(token)), Vec::as_slice);
            if used.fetch_add(part.len().max(1), Ordering::Relaxed) > MAX_TOKENS {
                return Err(ParseError::new(ParseErrorKind::MacroTooManyExpansions));
            }
            tokens.extend_from_slice(part);
        }
        tokens.reverse();
        Ok(MacroExpansionResult::Expansion(MacroExpansion { tokens, ..MacroExpansion::default() }))
    }
}
