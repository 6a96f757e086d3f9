//! TeX as MathML.

use std::sync::LazyLock;

use math_core::{LatexToMathML, MathDisplay};

use crate::base::diag::{Diagnostic, Result};
use crate::source::content::{Entry, Math, Piece};

const MAX_BYTES: usize = 16 << 10;
/// The converter recurses, at most once for each brace and command. So many fit any thread's stack.
const SHALLOW: usize = 64;
const STACK_BYTES_A_LEVEL: usize = 32 << 10;

static CONVERTER: LazyLock<LatexToMathML> = LazyLock::new(LatexToMathML::default);

/// Appends a `<math>` element.
pub fn push(out: &mut String, entry: &Entry, math: &Math) -> Result<()> {
    convert(entry, math).map(|mathml| out.push_str(&mathml))
}

/// What is wrong with an entry's formulas.
pub fn faults(entry: &Entry) -> Vec<Diagnostic> {
    let fault = |piece: &Piece| if let Piece::Math(math) = piece { convert(entry, math).err() } else { None };
    entry.body.pieces.iter().filter_map(fault).collect()
}

fn convert(entry: &Entry, math: &Math) -> Result<String> {
    let span = || entry.source.span(math.range.clone());
    let refuse = |message: String| Diagnostic::error(message).at(span());
    if math.tex.len() > MAX_BYTES {
        let error = refuse(format!("this formula is longer than the limit of {} KiB", MAX_BYTES >> 10));
        return Err(error.hint("split it into several"));
    }
    let display = if math.display { MathDisplay::Block } else { MathDisplay::Inline };
    let convert = || {
        let converted = CONVERTER.convert_with_local_state(&math.tex, display);
        converted.map(|converted| converted.mathml).map_err(|error| {
            Diagnostic::error(format!("TeX: {}", error.error_message().trim_end_matches('.')))
                .at(span().within(&math.tex, error.0))
                .hint("mend the formula, or write `\\$` for a dollar sign that starts none")
        })
    };
    let levels = memchr::memchr2_iter(b'{', b'\\', math.tex.as_bytes()).count();
    let mathml = if levels <= SHALLOW {
        convert()?
    } else {
        std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().stack_size(levels * STACK_BYTES_A_LEVEL);
            let converted = thread.spawn_scoped(scope, convert).ok().and_then(|thread| thread.join().ok());
            converted.unwrap_or_else(|| Err(refuse("this formula could not be converted".to_owned())))
        })?
    };
    let mut operators = math.tex.split("\\operatorname").skip(1).filter_map(|after| after.split('}').next());
    if !mathml.split('<').skip(1).all(is_own_tag) || operators.any(|name| name.contains('<')) {
        let error = refuse("a formula cannot hold a link, nor a `<` in an operator's name".to_owned());
        return Err(error.hint("put a Markdown link beside it, or use `\\text`"));
    }
    Ok(mathml)
}

/// Whether what follows a `<` is the converter's markup. It leaves an operator's name unescaped, and the address of an
/// `\href` would evade the checks that links get. `\eqref` leads to a `#`.
#[rustfmt::skip]
fn is_own_tag(tag: &str) -> bool {
    tag.starts_with("a href=\"#") || tag.starts_with("/a>") || matches!(
        tag.trim_start_matches('/').split([' ', '>']).next().unwrap_or_default().trim_end_matches('/'),
        "mi" | "mo" | "mn" | "mrow" | "math" | "msub" | "msup" | "msubsup" | "mfrac" | "msqrt" | "mroot" | "mtext"
        | "mspace" | "mover" | "munder" | "munderover" | "mtable" | "mtr" | "mtd" | "mpadded" | "mphantom" | "menclose"
        | "mmultiscripts" | "mprescripts" | "mstyle" | "b" | "i" | "em" | "s" | "u" | "code" | "span"
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::diag::Source;

    fn mathml(tex: &str) -> Result<String> {
        let entry =
            Entry::parse(Source::new("content/a.md", format!("So\n\n$${tex}$$")), "a".into(), "a".into()).unwrap();
        let math =
            entry.body.pieces.iter().find_map(|piece| if let Piece::Math(math) = piece { Some(math) } else { None });
        convert(&entry, math.unwrap())
    }

    #[test]
    fn a_fault_names_its_place() {
        assert!(mathml(r"\frac{a}{b}").unwrap().starts_with("<math display=\"block\"><mfrac>"));
        assert_eq!(mathml(r"a + \nosuch b").unwrap_err().span.unwrap().text(), r"\nosuch");
    }

    #[test]
    fn text_stays_text() {
        let commands = ["", "text", "operatorname", "mathrm", "mathbf", "texttt", "tag", "label", "eqref", "color"];
        for command in commands.map(|name| if name.is_empty() { String::new() } else { format!("\\{name}") }) {
            let tex = format!("\\begin{{align}}{command}{{<img src=x><\"onclick=\"f}}\\end{{align}}");
            let html = mathml(&tex).unwrap_or_default();
            assert!(!html.contains("<img") && !html.contains("<<") && !html.contains("\"onclick"), "{html}");
        }
        assert!(mathml(r"\operatorname{<mi\ onclick=f>}").is_err());
        assert!(mathml(r"\operatorname{<b>}").is_err());
        assert!(mathml("a<b").unwrap().contains("&lt;"));
        assert!(mathml(r"\href{javascript:f()}{a}").is_err());
    }

    #[test]
    fn deep_nesting_is_converted_or_refused() {
        for (open, close) in [("{", "}"), (r"\sqrt", ""), (r"\left(", r"\right)"), ("a^{", "}"), ("(", ")"), ("^", "")]
        {
            for levels in [SHALLOW / 2, SHALLOW, MAX_BYTES / (open.len() + close.len()) - 1] {
                let tex = format!("{} x{}", open.repeat(levels), close.repeat(levels));
                assert_eq!(mathml(&tex).is_ok(), open != "^", "{levels} of {open}");
            }
        }
        assert!(mathml(&"x".repeat(MAX_BYTES + 1)).unwrap_err().message.contains("limit"));
    }
}
