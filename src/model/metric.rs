//! What a run measures.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::base::units::{Dimension, Quantity, Style};

/// A run's figures, in SI base units. A figure that does not apply to the run is absent.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Metrics {
    pub time: f64,
    /// The relative half-width of the time's 95% interval.
    pub noise: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub flops: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bandwidth: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub of_peak: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub registers: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shared_memory: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub local_memory: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub occupancy: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_error: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rms_error: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gate: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub digits: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub overflows: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deterministic: Option<bool>,
    /// How often each opcode, without its modifiers, stands in the machine code. Absent without a disassembler.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sass: Option<BTreeMap<String, u32>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Metric {
    Time,
    Noise,
    Flops,
    Bandwidth,
    Intensity,
    OfPeak,
    Registers,
    SharedMemory,
    LocalMemory,
    Occupancy,
    MaxError,
    RmsError,
    Gate,
    Digits,
    Value,
    Overflows,
    Deterministic,
    Sass(String),
}

/// Each metric's name and its column heading.
const NAMES: &[(Metric, &str, &str)] = &[
    (Metric::Time, "time", "Time"),
    (Metric::Noise, "noise", "Noise"),
    (Metric::Flops, "flops", "Throughput"),
    (Metric::Bandwidth, "bandwidth", "Bandwidth"),
    (Metric::Intensity, "intensity", "Intensity"),
    (Metric::OfPeak, "of_peak", "Of peak"),
    (Metric::Registers, "registers", "Registers"),
    (Metric::SharedMemory, "shared_memory", "Shared memory"),
    (Metric::LocalMemory, "local_memory", "Local memory"),
    (Metric::Occupancy, "occupancy", "Occupancy"),
    (Metric::MaxError, "max_error", "Max error"),
    (Metric::RmsError, "rms_error", "RMS error"),
    (Metric::Gate, "gate", "Of tolerance"),
    (Metric::Digits, "digits", "Correct digits"),
    (Metric::Value, "value", "Value"),
    (Metric::Overflows, "overflows", "Overflows"),
    (Metric::Deterministic, "deterministic", "Same bits"),
];

impl Metric {
    /// Reads `time` or `sass.HFMA2`, in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        match name.split_once('.') {
            Some((sass, opcode))
                if sass.eq_ignore_ascii_case("sass") && !opcode.is_empty() && !opcode.contains('.') =>
            {
                Some(Self::Sass(opcode.to_ascii_uppercase()))
            }
            _ => NAMES.iter().find(|(_, own, _)| own.eq_ignore_ascii_case(name)).map(|(metric, ..)| metric.clone()),
        }
    }

    /// All but the opcode counts.
    pub fn all() -> impl Iterator<Item = Self> {
        NAMES.iter().map(|(metric, ..)| metric.clone())
    }

    pub fn names() -> impl Iterator<Item = &'static str> {
        NAMES.iter().map(|(_, name, _)| *name)
    }

    fn row(&self) -> &'static (Self, &'static str, &'static str) {
        NAMES.iter().find(|(metric, ..)| metric == self).expect("every metric but an opcode count has a row")
    }

    /// Its column heading.
    pub fn label(&self) -> &str {
        if let Self::Sass(opcode) = self { opcode } else { self.row().2 }
    }

    pub fn dimension(&self) -> Dimension {
        match self {
            Self::Time => Dimension::TIME,
            Self::Flops => Dimension::FLOPS,
            Self::Bandwidth => Dimension::BANDWIDTH,
            Self::Intensity => Dimension::INTENSITY,
            Self::SharedMemory | Self::LocalMemory => Dimension::BYTES,
            _ => Dimension::NONE,
        }
    }

    /// Whether it prints as a percentage.
    pub fn is_share(&self) -> bool {
        matches!(self, Self::Noise | Self::OfPeak | Self::Occupancy | Self::Gate)
    }

    /// Whether it comes from the time, and so shares its noise.
    pub fn is_timed(&self) -> bool {
        matches!(self, Self::Time | Self::Flops | Self::Bandwidth | Self::OfPeak)
    }

    /// Whether it divides declared work by the time.
    pub fn is_rate(&self) -> bool {
        matches!(self, Self::Flops | Self::Bandwidth | Self::OfPeak)
    }

    /// A value of this metric as a table shows it, for a run whose time has the given noise.
    pub fn print(&self, value: f64, noise: f64) -> String {
        let style = match self {
            Self::Deterministic => return if value == 0.0 { "no" } else { "yes" }.to_owned(),
            Self::Noise => Style { digits: 2, ..Style::EXACT },
            Self::Value => Style { digits: 17, ..Style::EXACT },
            _ if self.is_timed() => Style::for_noise(noise),
            _ => Style::EXACT,
        };
        Quantity::new(value, self.dimension()).print(Style { percent: self.is_share(), ..style })
    }
}

impl std::fmt::Display for Metric {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        if let Self::Sass(opcode) = self { write!(f, "sass.{opcode}") } else { f.write_str(self.row().1) }
    }
}

impl Metrics {
    pub fn get(&self, metric: &Metric) -> Option<f64> {
        match metric {
            Metric::Time => Some(self.time),
            Metric::Noise => Some(self.noise),
            Metric::Flops => self.flops,
            Metric::Bandwidth => self.bandwidth,
            Metric::Intensity => Some(self.flops? / self.bandwidth?),
            Metric::OfPeak => self.of_peak,
            Metric::Registers => self.registers.map(f64::from),
            Metric::SharedMemory => self.shared_memory.map(f64::from),
            Metric::LocalMemory => self.local_memory.map(f64::from),
            Metric::Occupancy => self.occupancy,
            Metric::MaxError => self.max_error,
            Metric::RmsError => self.rms_error,
            Metric::Gate => self.gate,
            Metric::Digits => self.digits,
            Metric::Value => self.value,
            Metric::Overflows => self.overflows.map(|count| count as f64),
            Metric::Deterministic => self.deterministic.map(f64::from),
            Metric::Sass(opcode) => self.sass.as_ref().map(|counts| counts.get(opcode).copied().unwrap_or(0).into()),
        }
    }

    /// A metric as a table shows it.
    pub fn print(&self, metric: &Metric) -> Option<String> {
        self.get(metric).map(|value| metric.print(value, self.noise))
    }
}
