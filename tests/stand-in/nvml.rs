//! NVML. A device's handle is its ordinal plus one.

use std::ffi::{CStr, c_char};
use std::time::UNIX_EPOCH;

use crate::settings::SETTINGS;
use crate::*;

const NVML_NOT_FOUND: Status = 6;
const INSUFFICIENT_SIZE: Status = 7;
const MEMORY_CLOCK: u32 = 2;

/// `nvmlProcessInfo_t`
#[repr(C)]
struct Process {
    id: u32,
    memory_bytes: u64,
    instances: [u32; 2],
}

/// The first process is this one.
unsafe fn list_processes(running: u32, count: *mut u32, list: *mut Process) -> Result<(), Status> {
    let room = count.replace(running);
    require(room >= running, INSUFFICIENT_SIZE)?;
    for index in 0..running {
        let process = Process { id: std::process::id() + index, memory_bytes: 1 << 20, instances: [u32::MAX; 2] };
        list.add(index as usize).write(process);
    }
    Ok(())
}

fn clock(which: u32, sm_mhz: u32) -> u32 {
    if which == MEMORY_CLOCK { SETTINGS.memory_mhz } else { sm_mhz }
}

exports! {
    fn nvmlInit_v2() {}

    fn nvmlShutdown() {}

    fn nvmlSystemGetDriverVersion(version: *mut u8, size: u32) {
        write_text(&SETTINGS.driver, version, size);
    }

    fn nvmlDeviceGetHandleByUUID(uuid: *const c_char, device: *mut usize) {
        let digits = CStr::from_ptr(uuid).to_string_lossy().replace("GPU", "").replace('-', "");
        let ordinal = u128::from_str_radix(&digits, 16).map_err(|_| NVML_NOT_FOUND)?.wrapping_sub(SETTINGS.uuid);
        require(ordinal < SETTINGS.count.into(), NVML_NOT_FOUND)?;
        *device = ordinal as usize + 1;
    }

    fn nvmlDeviceGetMaxClockInfo(_: usize, which: u32, mhz: *mut u32) {
        *mhz = clock(which, SETTINGS.max_mhz);
    }

    fn nvmlDeviceGetClockInfo(_: usize, which: u32, mhz: *mut u32) {
        *mhz = clock(which, SETTINGS.busy_mhz);
    }

    fn nvmlDeviceGetApplicationsClock(_: usize, which: u32, mhz: *mut u32) {
        *mhz = clock(which, SETTINGS.idle_mhz);
    }

    fn nvmlDeviceGetComputeRunningProcesses_v3(_: usize, count: *mut u32, list: *mut Process) {
        list_processes(SETTINGS.compute_processes, count, list)?;
    }

    fn nvmlDeviceGetGraphicsRunningProcesses_v3(_: usize, count: *mut u32, list: *mut Process) {
        list_processes(SETTINGS.graphics_processes, count, list)?;
    }

    fn nvmlDeviceGetCurrentClocksThrottleReasons(_: usize, reasons: *mut u64) {
        *reasons = SETTINGS.throttle_reasons;
    }

    fn nvmlDeviceGetCurrentClocksEventReasons(_: usize, reasons: *mut u64) {
        *reasons = SETTINGS.throttle_reasons;
    }

    fn nvmlDeviceGetPowerUsage(_: usize, milliwatts: *mut u32) {
        *milliwatts = 1000 * SETTINGS.watts;
    }

    /// It follows the real clock, in steps of a tenth of a second.
    fn nvmlDeviceGetTotalEnergyConsumption(_: usize, millijoules: *mut u64) {
        let tenths = UNIX_EPOCH.elapsed().unwrap().as_millis() as u64 / 100;
        *millijoules = tenths * 100 * u64::from(SETTINGS.watts);
    }
}
