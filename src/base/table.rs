//! Tables for the terminal.

use unicode_width::UnicodeWidthStr;

/// Columns aligned with spaces. Control characters in the cells are made harmless.
pub fn text<const N: usize>(headings: [&str; N], rows: &[[String; N]]) -> String {
    let headings = headings.map(str::to_owned);
    let all = || [&headings].into_iter().chain(rows);
    let widths: [usize; N] = std::array::from_fn(|column| all().map(|row| row[column].width()).max().unwrap_or(0));
    let line = |row: &[String; N]| {
        let cells = row.iter().zip(widths).map(|(cell, width)| harmless(cell) + &" ".repeat(width - cell.width() + 2));
        cells.collect::<String>().trim_end().to_owned()
    };
    all().map(line).collect::<Vec<_>>().join("\n")
}

/// Without the characters that would break a line or steer a terminal.
pub fn harmless(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}
