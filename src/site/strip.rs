//! The built-in style sheets and scripts are written for people. Readers get them without comments and indentation.

/// Removes the indentation, the blank lines, and each comment that starts a line. It does not parse
/// the code, so it suits only the built-in files: no string in them has a line that looks like a comment.
pub fn comments_and_indentation(code: &str) -> String {
    let (mut kept, mut rest) = (String::with_capacity(code.len()), code.trim_start());
    while !rest.is_empty() {
        if let Some(comment) = rest.strip_prefix("/*") {
            rest = comment.split_once("*/").map_or("", |(_, after)| after);
        } else {
            let (line, after) = rest.split_once('\n').unwrap_or((rest, ""));
            if !line.starts_with("//") {
                kept.extend([line.trim_end(), "\n"]);
            }
            rest = after;
        }
        rest = rest.trim_start();
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_comment_that_starts_a_line_is_removed() {
        let code = "// a\r\n/**\n * b\n */\nf(() => {\r\n\n  /* c */ g(/* d */ \"https://e\"); // f\n});";
        assert_eq!(comments_and_indentation(code), "f(() => {\ng(/* d */ \"https://e\"); // f\n});\n");
    }
}
