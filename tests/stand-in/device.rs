//! The driver itself, its GPUs and their contexts.

use std::ffi::c_char;

use crate::settings::{SETTINGS, parsed};
use crate::*;

pub const THREADS_PER_SM: u32 = 2048;
pub const MOST_SHARED_MEMORY: u32 = 227 << 10;

/// A process uses one GPU, so one handle serves.
const CONTEXT: usize = 1;

fn attribute(which: u32) -> Result<u32, Status> {
    let (major, minor) = SETTINGS.compute.split_once('.').ok_or(INVALID_VALUE)?;
    // The numbers are those of `CUdevice_attribute`.
    Ok(match which {
        13 => 1000 * SETTINGS.rated_mhz,
        16 => SETTINGS.sm_count,
        17 => SETTINGS.watchdog.into(),
        18 => SETTINGS.integrated.into(),
        36 => 1000 * SETTINGS.memory_mhz,
        37 => 8,        // bits of the memory bus, which make a limit of 2 GB/s
        38 => 64 << 10, // bytes of L2
        39 => THREADS_PER_SM,
        75 => parsed(major),
        76 => parsed(minor),
        95 => 1, // cooperative launches
        97 => MOST_SHARED_MEMORY,
        _ => return Err(INVALID_VALUE),
    })
}

exports! {
    fn cuInit(_: u32) {}

    fn cuDriverGetVersion(version: *mut u32) {
        *version = SETTINGS.cuda;
    }

    fn cuGetErrorString(status: Status, text: *mut *const c_char) {
        *text = std::ptr::null();
        let words = match status {
            INVALID_VALUE => c"invalid argument",
            OUT_OF_MEMORY => c"out of memory",
            INVALID_IMAGE => c"device kernel image is invalid",
            NOT_FOUND => c"named symbol not found",
            ILLEGAL_ADDRESS => c"an illegal memory access was encountered",
            LAUNCH_FAILED => c"unspecified launch failure",
            COOPERATIVE_LAUNCH_TOO_LARGE => c"too many blocks in cooperative launch",
            _ => return Err(INVALID_VALUE),
        };
        *text = words.as_ptr();
    }

    fn cuDeviceGetCount(count: *mut u32) {
        *count = SETTINGS.count;
    }

    fn cuDeviceGet(device: *mut u32, ordinal: u32) {
        require(ordinal < SETTINGS.count, INVALID_DEVICE)?;
        *device = ordinal;
    }

    fn cuDeviceGetName(name: *mut u8, size: u32, _: u32) {
        write_text(&SETTINGS.name, name, size);
    }

    fn cuDeviceGetUuid_v2(uuid: *mut [u8; 16], device: u32) {
        *uuid = (SETTINGS.uuid + u128::from(device)).to_be_bytes();
    }

    fn cuDeviceTotalMem_v2(bytes: *mut usize, _: u32) {
        *bytes = SETTINGS.memory_bytes;
    }

    fn cuDeviceGetAttribute(value: *mut u32, which: u32, _: u32) {
        *value = attribute(which)?;
    }

    fn cuDevicePrimaryCtxRetain(context: *mut usize, _: u32) {
        *context = CONTEXT;
    }

    fn cuCtxSetCurrent(_: usize) {}

    fn cuCtxGetCurrent(context: *mut usize) {
        *context = CONTEXT;
    }
}
