//! Numbers with units: reading, arithmetic and printing.

mod dimension;

use std::fmt::{Display, Formatter, Write};

pub use dimension::Dimension;

type Units = &'static [(&'static str, f64)];

/// What is between the ends of a printed range.
pub const RANGE_WORD: &str = "\u{a0}to\u{a0}";

const KIB: f64 = 1024.0;

/// For each dimension, the units that glossgen prints, ascending, and those that it only reads.
const UNITS: &[(Dimension, Units, Units)] = &[
    (
        Dimension::TIME,
        &[("ps", 1e-12), ("ns", 1e-9), ("µs", 1e-6), ("ms", 1e-3), ("s", 1.0)],
        &[("us", 1e-6), ("μs", 1e-6), ("sec", 1.0), ("min", 60.0)],
    ),
    (
        Dimension::BYTES,
        &[("B", 1.0), ("KiB", KIB), ("MiB", KIB * KIB), ("GiB", KIB * KIB * KIB)],
        &[("bytes", 1.0), ("kB", 1e3), ("KB", 1e3), ("MB", 1e6), ("GB", 1e9), ("TB", 1e12)],
    ),
    (
        Dimension::BANDWIDTH,
        &[("B/s", 1.0), ("kB/s", 1e3), ("MB/s", 1e6), ("GB/s", 1e9), ("TB/s", 1e12)],
        &[
            ("KB/s", 1e3),
            ("KiB/s", KIB),
            ("MiB/s", KIB * KIB),
            ("GiB/s", KIB * KIB * KIB),
            ("TiB/s", KIB * KIB * KIB * KIB),
        ],
    ),
    (
        Dimension::FLOPS,
        &[("FLOP/s", 1.0), ("kFLOP/s", 1e3), ("MFLOP/s", 1e6), ("GFLOP/s", 1e9), ("TFLOP/s", 1e12)],
        &[("PFLOP/s", 1e15), ("GFLOPS", 1e9), ("TFLOPS", 1e12), ("PFLOPS", 1e15), ("GFLOPs", 1e9), ("TFLOPs", 1e12)],
    ),
    (Dimension::OPERATIONS, &[("FLOP", 1.0), ("MFLOP", 1e6), ("GFLOP", 1e9), ("TFLOP", 1e12)], &[]),
    (Dimension::INTENSITY, &[("FLOP/B", 1.0)], &[("FLOP/byte", 1.0)]),
    (
        Dimension::OPS,
        &[("OP/s", 1.0), ("MOPS", 1e6), ("GOPS", 1e9), ("TOPS", 1e12)],
        &[("GOP/s", 1e9), ("TOP/s", 1e12), ("GOPs", 1e9), ("TOPs", 1e12)],
    ),
    (Dimension::CYCLES, &[("cycles", 1.0)], &[("cycle", 1.0)]),
    (Dimension::BYTES_PER_CYCLE, &[("B/cycle", 1.0)], &[("bytes/cycle", 1.0)]),
    (Dimension::FREQUENCY, &[("Hz", 1.0), ("kHz", 1e3), ("MHz", 1e6), ("GHz", 1e9)], &[("cycles/s", 1.0)]),
    (Dimension::POWER, &[("mW", 1e-3), ("W", 1.0), ("kW", 1e3)], &[]),
    (
        Dimension::ENERGY,
        &[("pJ", 1e-12), ("nJ", 1e-9), ("µJ", 1e-6), ("mJ", 1e-3), ("J", 1.0), ("kJ", 1e3)],
        &[("uJ", 1e-6), ("μJ", 1e-6)],
    ),
];

/// Every unit that glossgen reads, with its name.
fn known_units() -> impl Iterator<Item = (&'static str, Quantity)> {
    UNITS.iter().flat_map(|&(dimension, printed, read)| {
        printed.iter().chain(read).map(move |&(name, value)| (name, Quantity { value, dimension }))
    })
}

/// The unit that `text` starts with, as a whole word, and its length in bytes.
pub fn unit_at(text: &str) -> Option<(Quantity, usize)> {
    known_units()
        .filter(|(name, _)| {
            text.strip_prefix(name).is_some_and(|rest| !rest.starts_with(|c: char| c.is_alphanumeric() || c == '_'))
        })
        .max_by_key(|(name, _)| name.len())
        .map(|(name, unit)| (unit, name.len()))
}

/// What a figure is counted in, once it is in base units.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Unit {
    pub dimension: Dimension,
    /// It is a plain number that prints as a percentage.
    pub is_share: bool,
}

impl Unit {
    pub const PLAIN: Self = Self::of(Dimension::NONE);
    pub const SHARE: Self = Self { dimension: Dimension::NONE, is_share: true };

    pub const fn of(dimension: Dimension) -> Self {
        Self { dimension, is_share: false }
    }

    /// Reads any unit, and gives its size in base units too. One that glossgen does not know is its own base unit.
    pub fn typed(text: &str) -> (Self, f64) {
        let text = match text.trim() {
            "" => return (Self::PLAIN, 1.0),
            "%" => return (Self::SHARE, 0.01),
            "share" => return (Self::SHARE, 1.0),
            text => text,
        };
        let known = |name: &str| known_units().find(|(own, _)| *own == name).map(|(_, unit)| unit);
        if let Some(unit) = known(text) {
            return (Self::of(unit.dimension), unit.value);
        }
        if let Some(per) = text.strip_prefix('/').and_then(known) {
            return (Self::of(Dimension::NONE.times(per.dimension, -1)), per.value.recip());
        }
        let is_open_word = |word: &&str| word.chars().all(char::is_alphabetic) && known(word).is_none();
        match text.strip_suffix("/s").filter(is_open_word) {
            Some(counted) => (Self::of(Dimension::open(counted).times(Dimension::TIME, -1)), 1.0),
            None => (Self::of(Dimension::open(text)), 1.0),
        }
    }

    /// A value down to the place of its interval's first digit, given the interval's relative half-width: 10.495 ms
    /// ±1.3% is `10.5 ms`. It gets one more digit if rounding would move it by over a quarter of that half-width.
    /// Three digits are the most, since GPUs of one model differ by more than the fourth.
    pub fn print_within(self, value: f64, spread: f64) -> String {
        let quantity = Quantity::new(value, self.dimension);
        let shown = value.abs() / if self.is_share { 0.01 } else { quantity.fitting_unit().1 };
        let place = |number: f64| (number.log10() + 1e-9).floor();
        let mut digits = 3.0;
        if spread > 0.0 && shown > 0.0 {
            let last_place = place(shown * spread).min(place(shown));
            let step = 10f64.powf(last_place);
            let is_too_coarse = ((shown / step).round() * step - shown).abs() > shown * spread / 4.0;
            digits = place(shown) - last_place + if is_too_coarse { 2.0 } else { 1.0 };
        }
        quantity.print(Style { digits: digits.clamp(1.0, 3.0) as usize, exact: false, percent: self.is_share })
    }

    /// The least and the greatest of some values, as in `1.2 to 2.4 ms`; or one value, if rounding hides the difference.
    pub fn print_range(self, values: impl Iterator<Item = f64>, digits: usize) -> String {
        let ends =
            values.fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], value| [low.min(value), high.max(value)]);
        let style = Style { digits, exact: false, percent: self.is_share };
        let [low, high] = ends.map(|end| Quantity::new(end, self.dimension).print(style));
        if low == high {
            return low;
        }
        let unit = format!("\u{a0}{}", Quantity::new(ends[1], self.dimension).fitting_unit().0);
        format!("{}{RANGE_WORD}{high}", low.strip_suffix(&unit).unwrap_or(&low))
    }

    /// As files name it. [`Unit::typed`] reads it back.
    pub fn name(self) -> std::borrow::Cow<'static, str> {
        if self.is_share { "share".into() } else { self.dimension.base_unit() }
    }
}

/// A typed number in base units. `4.1 TB/s` and `4100 GB/s` give the same bits.
pub fn scaled(value: f64, scale: f64) -> f64 {
    if scale == 1.0 {
        return value;
    }
    let power = scale.log10().round();
    let is_decimal = (scale.log10() - power).abs() < 1e-9;
    match format!("{value}e{power}").parse() {
        Ok(shifted) if is_decimal => shifted,
        _ => value * scale,
    }
}

/// The fewest significant digits that tell a number from all others of its type.
pub fn shortest_digits(number: impl std::fmt::LowerExp) -> usize {
    format!("{number:e}").chars().take_while(|c| *c != 'e').filter(char::is_ascii_digit).count()
}

/// A number in SI base units.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quantity {
    pub value: f64,
    pub dimension: Dimension,
}

/// How to print a quantity.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Style {
    /// Significant digits.
    pub digits: usize,
    /// The value is known exactly: a whole number prints in full, and no zeros follow the last digit.
    pub exact: bool,
    pub percent: bool,
}

impl Style {
    pub const EXACT: Self = Self { digits: 3, exact: true, percent: false };
}

impl Quantity {
    pub fn new(value: f64, dimension: Dimension) -> Self {
        Self { value, dimension }
    }

    pub fn plain(value: f64) -> Self {
        Self::new(value, Dimension::NONE)
    }

    /// The unit that suits its size, and that unit's scale.
    pub fn fitting_unit(self) -> (std::borrow::Cow<'static, str>, f64) {
        let Some((_, units, _)) = UNITS.iter().find(|(dimension, ..)| *dimension == self.dimension) else {
            return (self.dimension.base_unit(), 1.0);
        };
        let size = if self.value == 0.0 { 1.0 } else { self.value.abs() };
        // What would round up to a whole unit takes that unit.
        let (name, scale) = units.iter().rfind(|(_, scale)| size >= scale * 0.9995).unwrap_or(&units[0]);
        ((*name).into(), *scale)
    }

    /// With a fitting unit, after a no-break space.
    pub fn print(self, style: Style) -> String {
        if style.percent {
            return number(self.value * 100.0, style) + "%";
        }
        match self.fitting_unit() {
            (unit, _) if unit.is_empty() => number(self.value, style),
            (unit, scale) => number(self.value / scale, style) + "\u{a0}" + &unit,
        }
    }
}

impl Display for Quantity {
    fn fmt(&self, f: &mut Formatter) -> std::fmt::Result {
        f.write_str(&self.print(Style::EXACT).replace('\u{a0}', " "))
    }
}

fn number(value: f64, style: Style) -> String {
    if !value.is_finite() {
        return if value.is_nan() {
            "NaN"
        } else if value < 0.0 {
            "−∞"
        } else {
            "∞"
        }
        .to_owned();
    }
    let mut text = String::with_capacity(32);
    text.extend((value < 0.0).then_some('−'));
    if value == 0.0 || (style.exact && value.fract() == 0.0 && value.abs() < 1e15) {
        let digits = (value.abs() as u64).to_string();
        push_digits(&mut text, &digits, digits.len());
        return text;
    }
    let mut scientific = String::with_capacity(32);
    write!(scientific, "{:.*e}", style.digits.max(1) - 1, value.abs()).expect("a String takes any text");
    scientific.retain(|c| c != '.');
    let (digits, power) = scientific.split_once('e').expect("`e` formatting has an exponent");
    let digits = if style.exact { digits.trim_end_matches('0') } else { digits };
    match power.parse::<i32>().expect("the exponent is an integer") {
        power @ -3..=-1 => text.extend([&"0.00"[..power.unsigned_abs() as usize + 1], digits]),
        power @ 0..=6 => push_digits(&mut text, digits, power as usize + 1),
        _ => {
            push_digits(&mut text, digits, 1);
            text.push_str("\u{a0}×\u{a0}10");
            text.push_str(&superscript(power));
        }
    }
    text
}

/// A whole number in raised digits: `⁻¹²`.
pub fn superscript(exponent: impl Display) -> String {
    let raised = |c: char| c.to_digit(10).and_then(|digit| "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().nth(digit as usize)).unwrap_or('⁻');
    exponent.to_string().chars().map(raised).collect()
}

/// With the point after `whole` digits, zeros where there are fewer, and commas between the thousands.
fn push_digits(text: &mut String, digits: &str, whole: usize) {
    for (index, digit) in digits.chars().chain(std::iter::repeat('0')).take(whole.max(digits.len())).enumerate() {
        if index == whole {
            text.push('.');
        } else if (1..whole).contains(&index) && (whole - index).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn digits_follow_the_spread() {
        let cases = [
            (10.495e-3, 0.013, "10.5 ms"),
            (634.1e-6, 0.019, "634 µs"),
            (631e-6, 0.019, "630 µs"),
            (2.003, 0.1, "2.0 s"),
            (8.6e-6, 0.25, "9 µs"),
            (1.23456, 1e-6, "1.23 s"),
            (-0.31, 5.0, "−300 ms"),
            (0.31, f64::INFINITY, "300 ms"),
        ];
        for (seconds, spread, text) in cases {
            assert_eq!(Unit::of(Dimension::TIME).print_within(seconds, spread).replace('\u{a0}', " "), text);
        }
    }
}
