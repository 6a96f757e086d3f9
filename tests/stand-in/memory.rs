//! Memory. An address on the device is an address of this process.

use std::alloc::{Layout, alloc_zeroed, dealloc};
use std::collections::BTreeMap;
use std::sync::Mutex;

use crate::settings::SETTINGS;
use crate::stream::{self, time_for};
use crate::*;

/// The size of each allocation, by its address.
static ALLOCATIONS: Mutex<BTreeMap<usize, usize>> = Mutex::new(BTreeMap::new());

fn free_bytes() -> usize {
    SETTINGS.memory_bytes - ALLOCATIONS.lock().unwrap().values().sum::<usize>()
}

fn layout(bytes: usize) -> Layout {
    Layout::from_size_align(bytes, 256).unwrap()
}

pub unsafe fn allocate(bytes: usize) -> Result<usize, Status> {
    stream::healthy()?;
    require(bytes > 0, INVALID_VALUE)?;
    require(bytes <= free_bytes(), OUT_OF_MEMORY)?;
    let address = alloc_zeroed(layout(bytes)) as usize;
    require(address != 0, OUT_OF_MEMORY)?;
    ALLOCATIONS.lock().unwrap().insert(address, bytes);
    Ok(address)
}

unsafe fn free(address: usize) -> Result<(), Status> {
    stream::wait_for_all()?;
    let bytes = ALLOCATIONS.lock().unwrap().remove(&address).ok_or(INVALID_VALUE)?;
    dealloc(address as *mut u8, layout(bytes));
    Ok(())
}

fn is_allocated(address: usize, bytes: usize) -> bool {
    let allocations = ALLOCATIONS.lock().unwrap();
    allocations.range(..=address).next_back().is_some_and(|(start, size)| address + bytes <= start + size)
}

/// Items that a kernel uses. It crashes if they are not all within one allocation.
pub unsafe fn items<T>(address: usize, count: usize) -> Result<&'static mut [T], Status> {
    require(is_allocated(address, count * size_of::<T>()), ILLEGAL_ADDRESS)?;
    Ok(std::slice::from_raw_parts_mut(address as *mut T, count))
}

unsafe fn set<T: Copy + Send + 'static>(address: usize, value: T, count: usize, handle: usize) -> Result<(), Status> {
    let items = items::<T>(address, count).map_err(|_| INVALID_VALUE)?;
    stream::queue(
        handle,
        Box::new(move |_| {
            items.fill(value);
            Ok(time_for(size_of_val(items)))
        }),
    )
}

unsafe fn copy(to: usize, from: usize, bytes: usize, handle: usize) -> Result<(), Status> {
    stream::queue(
        handle,
        Box::new(move |_| {
            (to as *mut u8).copy_from(from as *const u8, bytes);
            Ok(time_for(2 * bytes))
        }),
    )?;
    // As the driver does, it is done with pageable memory before it returns.
    if !is_allocated(to, bytes) || !is_allocated(from, bytes) {
        stream::wait_for_stream(handle)?;
    }
    Ok(())
}

exports! {
    fn cuMemGetInfo_v2(free: *mut usize, total: *mut usize) {
        stream::healthy()?;
        (*free, *total) = (free_bytes(), SETTINGS.memory_bytes);
    }

    fn cuMemAlloc_v2(address: *mut usize, bytes: usize) {
        *address = allocate(bytes)?;
    }

    fn cuMemHostAlloc(address: *mut usize, bytes: usize, _: u32) {
        *address = allocate(bytes)?;
    }

    fn cuMemHostGetDevicePointer_v2(on_device: *mut usize, on_host: usize, _: u32) {
        *on_device = on_host;
    }

    fn cuMemFree_v2(address: usize) {
        free(address)?;
    }

    fn cuMemFreeHost(address: usize) {
        free(address)?;
    }

    fn cuMemsetD8Async(address: usize, byte: u8, count: usize, handle: usize) {
        set(address, byte, count, handle)?;
    }

    fn cuMemsetD32Async(address: usize, word: u32, count: usize, handle: usize) {
        set(address, word, count, handle)?;
    }

    fn cuMemcpyAsync(to: usize, from: usize, bytes: usize, handle: usize) {
        copy(to, from, bytes, handle)?;
    }

    fn cuMemcpyDtoDAsync_v2(to: usize, from: usize, bytes: usize, handle: usize) {
        copy(to, from, bytes, handle)?;
    }

    fn cuMemcpyHtoDAsync_v2(to: usize, from: usize, bytes: usize, handle: usize) {
        copy(to, from, bytes, handle)?;
    }

    fn cuMemcpyDtoHAsync_v2(to: usize, from: usize, bytes: usize, handle: usize) {
        copy(to, from, bytes, handle)?;
    }
}
