//! The CUDA types that an argument may have.

use serde::{Deserialize, Serialize};

/// The type of one number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Lane {
    /// A high and a low double, whose sum is the number.
    DoubleDouble,
    F64,
    F32,
    F16,
    Bf16,
    E4m3,
    E5m2,
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
}

impl Lane {
    pub fn bytes(self) -> u64 {
        match self {
            Self::DoubleDouble => 16,
            Self::F64 | Self::I64 | Self::U64 => 8,
            Self::F32 | Self::I32 | Self::U32 => 4,
            Self::F16 | Self::Bf16 | Self::I16 | Self::U16 => 2,
            Self::E4m3 | Self::E5m2 | Self::I8 | Self::U8 => 1,
        }
    }

    /// The least and the greatest value of an integer type.
    pub fn integer_range(self) -> Option<(f64, f64)> {
        let values = 2f64.powi(8 * self.bytes() as i32);
        match self {
            Self::I8 | Self::I16 | Self::I32 | Self::I64 => Some((-values / 2.0, values / 2.0 - 1.0)),
            Self::U8 | Self::U16 | Self::U32 | Self::U64 => Some((0.0, values - 1.0)),
            _ => None,
        }
    }
}

/// A number, or a short vector of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Type {
    pub lane: Lane,
    pub lanes: u8,
}

/// Each lane's names, and the stem of its vector types' names.
const NAMES: &[(Lane, &[&str], &[&str])] = &[
    (Lane::DoubleDouble, &["double_double"], &[]),
    (Lane::F64, &["double"], &["double#"]),
    (Lane::F32, &["float"], &["float#"]),
    (Lane::F16, &["half", "__half"], &["half#", "__half#"]),
    (Lane::Bf16, &["__nv_bfloat16", "nv_bfloat16"], &["__nv_bfloat16#", "nv_bfloat16#"]),
    (Lane::E4m3, &["__nv_fp8_e4m3"], &["__nv_fp8x#_e4m3"]),
    (Lane::E5m2, &["__nv_fp8_e5m2"], &["__nv_fp8x#_e5m2"]),
    (Lane::I8, &["char", "signed char", "int8_t"], &["char#"]),
    (Lane::U8, &["unsigned char", "uint8_t", "bool"], &["uchar#"]),
    (Lane::I16, &["short", "int16_t"], &["short#"]),
    (Lane::U16, &["unsigned short", "uint16_t"], &["ushort#"]),
    (Lane::I32, &["int", "int32_t"], &["int#"]),
    (Lane::U32, &["unsigned int", "unsigned", "uint32_t"], &["uint#"]),
    (Lane::I64, &["long long", "int64_t"], &["longlong#"]),
    (Lane::U64, &["unsigned long long", "uint64_t", "size_t"], &["ulonglong#"]),
];

impl Type {
    pub fn named(name: &str) -> Option<Self> {
        let scalar = NAMES.iter().find(|(_, names, _)| names.contains(&name));
        scalar.map(|&(lane, ..)| Self { lane, lanes: 1 }).or_else(|| {
            NAMES.iter().find_map(|&(lane, _, vectors)| {
                let lanes = vectors.iter().find_map(|pattern| {
                    let (before, after) = pattern.split_once('#')?;
                    name.strip_prefix(before)?.strip_suffix(after)?.parse().ok()
                })?;
                (2..=4).contains(&lanes).then_some(Self { lane, lanes })
            })
        })
    }

    /// The scalar types' names, for suggestions.
    pub fn names() -> impl Iterator<Item = &'static str> {
        NAMES.iter().flat_map(|(_, names, _)| names.iter().copied())
    }

    pub fn bytes(self) -> u64 {
        self.lane.bytes() * u64::from(self.lanes)
    }

    /// Its alignment in CUDA C++. A double-double is aligned as a `double2` is.
    pub fn align(self) -> u64 {
        if self.lanes == 3 { self.lane.bytes() } else { self.bytes().min(16) }
    }
}

impl std::fmt::Display for Type {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let (_, names, vectors) = NAMES.iter().find(|(lane, ..)| *lane == self.lane).ok_or(std::fmt::Error)?;
        match vectors.first() {
            Some(pattern) if self.lanes > 1 => f.write_str(&pattern.replace('#', &self.lanes.to_string())),
            _ => f.write_str(names[0]),
        }
    }
}
