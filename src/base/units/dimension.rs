//! What kind of quantity a number is: a time, a size, a count of sectors.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};
use std::fmt::{Display, Formatter};
use std::sync::{LazyLock, Mutex};

const BASE_UNITS: [&str; 6] = ["s", "B", "FLOP", "OP", "cycles", "J"];

/// A product of powers of units.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Dimension {
    /// One for each of the base units.
    powers: [i8; 6],
    /// The number of its open units in `OPEN`, or 0 if it has none.
    open: u32,
}

/// Powers of the units that glossgen does not know, such as `sectors`.
type OpenUnits = BTreeMap<String, i8>;

/// Numbers each product of open units that has been met, so that a dimension stays a small value.
#[derive(Default)]
struct Numbering {
    products: Vec<OpenUnits>,
    numbers: HashMap<OpenUnits, u32>,
}

static OPEN: LazyLock<Mutex<Numbering>> = LazyLock::new(Mutex::default);

fn number_of(units: OpenUnits) -> u32 {
    if units.is_empty() {
        return 0;
    }
    let Numbering { products, numbers } = &mut *OPEN.lock().expect("numbering does not panic");
    *numbers.entry(units).or_insert_with_key(|units| {
        products.push(units.clone());
        products.len() as u32
    })
}

impl Dimension {
    pub const NONE: Self = Self::known([0, 0, 0, 0, 0, 0]);
    pub const TIME: Self = Self::known([1, 0, 0, 0, 0, 0]);
    pub const BYTES: Self = Self::known([0, 1, 0, 0, 0, 0]);
    pub const OPERATIONS: Self = Self::known([0, 0, 1, 0, 0, 0]);
    pub const BANDWIDTH: Self = Self::known([-1, 1, 0, 0, 0, 0]);
    pub const FLOPS: Self = Self::known([-1, 0, 1, 0, 0, 0]);
    pub const INTENSITY: Self = Self::known([0, -1, 1, 0, 0, 0]);
    /// Integer operations per second.
    pub const OPS: Self = Self::known([-1, 0, 0, 1, 0, 0]);
    pub const CYCLES: Self = Self::known([0, 0, 0, 0, 1, 0]);
    pub const BYTES_PER_CYCLE: Self = Self::known([0, 1, 0, 0, -1, 0]);
    /// Cycles per second, so that cycles over a clock are a time.
    pub const FREQUENCY: Self = Self::known([-1, 0, 0, 0, 1, 0]);
    pub const ENERGY: Self = Self::known([0, 0, 0, 0, 0, 1]);
    pub const POWER: Self = Self::known([-1, 0, 0, 0, 0, 1]);

    const fn known(powers: [i8; 6]) -> Self {
        Self { powers, open: 0 }
    }

    /// That of a unit which glossgen does not know.
    pub(super) fn open(unit: &str) -> Self {
        Self { open: number_of(OpenUnits::from([(unit.to_owned(), 1)])), ..Self::NONE }
    }

    /// Whether all its units are open ones, as for a count of sectors.
    pub fn is_only_open(self) -> bool {
        self.powers == Self::NONE.powers && self.open != 0
    }

    fn open_units(self) -> OpenUnits {
        match self.open as usize {
            0 => OpenUnits::new(),
            number => OPEN.lock().expect("numbering does not panic").products[number - 1].clone(),
        }
    }

    /// This dimension times another to the given power.
    pub fn times(self, other: Self, power: i8) -> Self {
        let combine = |ours: i8, theirs: i8| ours.saturating_add(theirs.saturating_mul(power));
        let mut open = self.open_units();
        for (unit, theirs) in other.open_units() {
            let ours = open.entry(unit).or_default();
            *ours = combine(*ours, theirs);
        }
        open.retain(|_, power| *power != 0);
        Self { powers: std::array::from_fn(|at| combine(self.powers[at], other.powers[at])), open: number_of(open) }
    }

    /// Its base unit, such as `B/s` or `W`; empty for a plain number.
    pub fn base_unit(self) -> Cow<'static, str> {
        if self == Self::NONE {
            return "".into();
        }
        let printed = super::UNITS.iter().filter(|(dimension, ..)| *dimension == self).flat_map(|(_, units, _)| *units);
        if let Some((name, _)) = printed.into_iter().find(|(_, scale)| *scale == 1.0) {
            return (*name).into();
        }
        let open = self.open_units();
        let all =
            open.iter().map(|(name, power)| (name.as_str(), *power)).chain(BASE_UNITS.into_iter().zip(self.powers));
        let (mut above, mut below) = (Vec::new(), Vec::new());
        for (name, power) in all {
            let side = if power > 0 { &mut above } else { &mut below };
            match power.unsigned_abs() {
                0 => {}
                1 => side.push(name.to_owned()),
                power => side.push(format!("{name}^{power}")),
            }
        }
        let (above, below) = (above.join("·"), below.join("·"));
        if below.is_empty() { above.into() } else { format!("{above}/{below}").into() }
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
