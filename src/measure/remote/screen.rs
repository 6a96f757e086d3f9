//! The checks on all that comes from the far side, before it is shown or stored.

use serde_json::Value;

use super::messages::{Numbered, Reply};
use crate::model::outcome::Device;
use crate::model::spec::Run;
use crate::model::{Gpu, Record};

const MAX_DEVICES: usize = 256;
/// A GPU's name becomes that of a folder.
const MAX_NAME_BYTES: usize = 100;
/// A record's file must stay well below the size that glossgen reads.
const MAX_RECORD_BYTES: usize = 8 << 20;

/// A reply in which no text can steer a terminal.
pub fn parse(json: &str) -> Option<Numbered<Reply>> {
    serde_json::from_value(cleaned(serde_json::from_str(json).ok()?)).ok()
}

fn cleaned(value: Value) -> Value {
    let clean = |text: String| text.replace(|c: char| c.is_control() && c != '\n' && c != '\t', "\u{fffd}");
    match value {
        Value::String(text) => clean(text).into(),
        Value::Array(items) => items.into_iter().map(cleaned).collect(),
        Value::Object(pairs) => pairs.into_iter().map(|(key, value)| (clean(key), cleaned(value))).collect(),
        other => other,
    }
}

pub fn are_valid_devices(devices: &[Device]) -> bool {
    let is_valid = |device: &Device| {
        let name = device.gpu.to_string();
        name.len() <= MAX_NAME_BYTES && name.chars().all(|c| c == ' ' || c.is_ascii_graphic())
    };
    devices.len() <= MAX_DEVICES && devices.iter().all(is_valid)
}

/// Whether it is a record of this very run on this GPU. Whether its figures are true, only a rerun can show.
pub fn is_valid_record(record: &Record, run: &Run, gpu: &Gpu) -> bool {
    let is_of_run =
        (&record.kernel, &record.params, &record.fingerprint) == (&run.kernel, &run.params, &run.fingerprint);
    let is_of_gpu = record.gpu == *gpu && record.gpu.compute == gpu.compute;
    let has_time = record.metrics.time > 0.0 && record.metrics.noise >= 0.0;
    is_of_run && is_of_gpu && has_time && crate::evidence::records::encode(record).len() <= MAX_RECORD_BYTES
}
