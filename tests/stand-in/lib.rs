//! A stand-in for NVIDIA's driver and NVML, so that tests can run glossgen's worker with no GPU.
//!
//! Its device memory is host memory, each stream is a thread, and kernels are acted out by name. Times come from a
//! made-up clock that only queued work advances, so they are exact however busy the machine is.
//!
//! tests/cli/stand_in compiles this with rustc alone, so it may use nothing but the standard library.

#![cfg(target_os = "linux")]
#![allow(unsafe_code, unsafe_op_in_unsafe_fn, non_snake_case)]

/// Exports C functions that return a status. `STAND_IN_FAIL` can make any of them fail.
macro_rules! exports {
    ($($(#[$doc:meta])* fn $name:ident($($arg:tt: $type:ty),* $(,)?) $body:block)*) => {$(
        $(#[$doc])*
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($arg: $type),*) -> crate::Status {
            #[allow(clippy::redundant_closure_call)]
            let result = crate::settings::chosen_failure(stringify!($name)).and_then(|()| (|| { $body; Ok(()) })());
            result.err().unwrap_or(0)
        }
    )*};
}

mod device;
mod kernels;
mod memory;
mod module;
mod nvml;
mod settings;
mod stream;

/// A `CUresult` or an `nvmlReturn_t`.
type Status = u32;

const INVALID_VALUE: Status = 1;
const OUT_OF_MEMORY: Status = 2;
const INVALID_DEVICE: Status = 101;
const INVALID_IMAGE: Status = 200;
const INVALID_HANDLE: Status = 400;
const NOT_FOUND: Status = 500;
const NOT_READY: Status = 600;
const ILLEGAL_ADDRESS: Status = 700;
const LAUNCH_FAILED: Status = 719;
const COOPERATIVE_LAUNCH_TOO_LARGE: Status = 720;

fn require(condition: bool, otherwise: Status) -> Result<(), Status> {
    if condition { Ok(()) } else { Err(otherwise) }
}

/// Writes a C string into a buffer of this size.
unsafe fn write_text(text: &str, buffer: *mut u8, size: u32) {
    let length = text.len().min(size as usize - 1);
    buffer.copy_from(text.as_ptr(), length);
    buffer.add(length).write(0);
}
