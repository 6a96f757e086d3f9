//! Numbers with units: reading, arithmetic and printing.

use std::fmt::{Display, Formatter};

/// Powers of seconds, bytes and floating-point operations.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Dimension([i8; 3]);

impl Dimension {
    pub const NONE: Self = Self([0, 0, 0]);
    pub const TIME: Self = Self([1, 0, 0]);
    pub const BYTES: Self = Self([0, 1, 0]);
    pub const OPERATIONS: Self = Self([0, 0, 1]);
    pub const BANDWIDTH: Self = Self([-1, 1, 0]);
    pub const FLOPS: Self = Self([-1, 0, 1]);
    pub const INTENSITY: Self = Self([0, -1, 1]);

    /// This dimension times another to the given power.
    pub fn times(self, other: Self, power: i8) -> Self {
        Self(std::array::from_fn(|axis| self.0[axis].saturating_add(other.0[axis].saturating_mul(power))))
    }

    /// Its base unit, such as `B/s`; empty for a plain number.
    pub fn base_unit(self) -> String {
        let side = |sign: i8| {
            let powers = ["s", "B", "FLOP"].into_iter().zip(self.0).filter(|(_, power)| power.signum() == sign);
            let names = powers.map(|(name, power)| match power.unsigned_abs() {
                1 => name.to_owned(),
                power => format!("{name}^{power}"),
            });
            names.collect::<Vec<_>>().join("·")
        };
        match (side(1), side(-1)) {
            (above, below) if below.is_empty() => above,
            (above, below) => format!("{above}/{below}"),
        }
    }
}

impl Display for Dimension {
    fn fmt(&self, f: &mut Formatter) -> std::fmt::Result {
        match *self {
            Self::NONE => f.write_str("a plain number"),
            Self::TIME => f.write_str("a time"),
            Self::BYTES => f.write_str("a size"),
            Self::BANDWIDTH => f.write_str("a bandwidth"),
            Self::FLOPS => f.write_str("a FLOP rate"),
            _ => write!(f, "a value in {}", self.base_unit()),
        }
    }
}

type Units = &'static [(&'static str, f64)];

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
        &[("KB/s", 1e3), ("MiB/s", KIB * KIB), ("GiB/s", KIB * KIB * KIB), ("TiB/s", KIB * KIB * KIB * KIB)],
    ),
    (
        Dimension::FLOPS,
        &[("FLOP/s", 1.0), ("kFLOP/s", 1e3), ("MFLOP/s", 1e6), ("GFLOP/s", 1e9), ("TFLOP/s", 1e12)],
        &[("PFLOP/s", 1e15), ("GFLOPS", 1e9), ("TFLOPS", 1e12), ("PFLOPS", 1e15), ("GFLOPs", 1e9), ("TFLOPs", 1e12)],
    ),
    (Dimension::OPERATIONS, &[("FLOP", 1.0), ("MFLOP", 1e6), ("GFLOP", 1e9), ("TFLOP", 1e12)], &[]),
    (Dimension::INTENSITY, &[("FLOP/B", 1.0)], &[("FLOP/byte", 1.0)]),
];

/// The unit that `text` starts with, as a whole word, and its length in bytes.
pub fn unit_at(text: &str) -> Option<(Quantity, usize)> {
    UNITS
        .iter()
        .flat_map(|&(dimension, printed, read)| printed.iter().chain(read).map(move |unit| (dimension, unit)))
        .filter(|(_, (name, _))| {
            text.strip_prefix(name).is_some_and(|rest| !rest.starts_with(|c: char| c.is_alphanumeric() || c == '_'))
        })
        .max_by_key(|(_, (name, _))| name.len())
        .map(|(dimension, &(name, value))| (Quantity { value, dimension }, name.len()))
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

    /// No more digits than a relative uncertainty supports. Three is the most, since GPUs of one model differ by more
    /// than the fourth.
    pub fn for_noise(noise: f64) -> Self {
        let digits = if noise <= 0.01 {
            3
        } else if noise <= 0.2 {
            2
        } else {
            1
        };
        Self { digits, exact: false, percent: false }
    }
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
            return (self.dimension.base_unit().into(), 1.0);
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
    let mut scientific = format!("{:.*e}", style.digits.max(1) - 1, value.abs());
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
