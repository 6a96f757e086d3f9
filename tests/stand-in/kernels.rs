//! What each kernel does, by its name: glossgen's instruments, and the kernels of the tests.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use crate::memory::items;
use crate::settings::SETTINGS;
use crate::stream::{Work, time_for};
use crate::*;

static WATCHED_NS: AtomicU64 = AtomicU64::new(0);

pub struct Launch<'a> {
    /// The address of each argument. They are valid only until the launch returns.
    pub args: *const usize,
    /// The address and size of the module's `__constant__` and `__device__` variables.
    pub variables: &'a BTreeMap<String, (usize, usize)>,
    pub earlier_launches: u64,
    pub cooperative: bool,
}

impl Launch<'_> {
    unsafe fn arg<T>(&self, index: usize) -> T {
        (*self.args.add(index) as *const T).read_unaligned()
    }

    /// The first arguments, where each has 8 bytes.
    unsafe fn words<const N: usize>(&self) -> [usize; N] {
        std::array::from_fn(|index| self.arg(index))
    }
}

unsafe extern "C" {
    fn raise(signal: i32) -> i32;
}

/// `_Z4axpyIfEvPT_` is the name `axpy`, and a rest that starts with its template's arguments.
fn split_symbol(symbol: &str) -> (&str, &str) {
    let Some(mangled) = symbol.strip_prefix("_Z") else { return (symbol, "") };
    let (length, rest) = mangled.split_at(mangled.find(|c: char| !c.is_ascii_digit()).unwrap_or(0));
    rest.split_at(length.parse().unwrap_or(0))
}

/// The work of one launch. A kernel that is not listed here takes a microsecond and does nothing.
pub unsafe fn act(symbol: &str, launch: &Launch) -> Work {
    let (name, rest) = split_symbol(symbol);
    let of_doubles = rest.starts_with("IdE");
    match name {
        "gate" => gate(launch.words()),
        "stamp" => stamp(launch.words()),
        "watch" => watch(launch.words()),
        "digest" => digest(launch.words()),
        "differ" => differ(launch.words()),
        "fill" => fill(launch.words()),
        "swap" => swap(launch.words()),

        "add" if of_doubles => combine::<f64>(launch, |x, y| x + y),
        "add" => combine::<f32>(launch, |x, y| x + y),
        "axpy" if of_doubles => combine::<f64>(launch, |x, y| 2.0 * x + y),
        "axpy" => combine::<f32>(launch, |x, y| 2.0 * x + y),

        "good" => twice(launch, |_, _| ()),
        "wrong" => twice(launch, |out, _| out[777] = 5.0),
        "lazy" => scale(launch.words(), launch.arg::<i32>(2) - 1, 2.0),
        "copies_past_the_end" => scale(launch.words(), launch.arg::<i32>(2) + 1, 2.0),
        "spoils_its_input" => twice(launch, |_, x| x[x.len() - 1] = 0.0),
        "works_only_once" if launch.earlier_launches == 0 => twice(launch, |_, _| ()),
        "crashes" => Box::new(|_| Err(ILLEGAL_ADDRESS)),
        "hangs" => Box::new(|_| {
            loop {
                std::thread::park();
            }
        }),
        "kills_its_worker" => Box::new(|_| Err(raise(9) as Status)),
        "needs_its_whole_grid" if launch.cooperative => twice(launch, |_, _| ()),
        "needs_its_whole_grid" => Box::new(|_| Err(LAUNCH_FAILED)),
        "scales_by_a_constant" => {
            let (words, count, factor) = (launch.words(), launch.arg(2), launch.variables["factor"].0);
            Box::new(move |now| scale(words, count, items::<f32>(factor, 1)?[0])(now))
        }
        "reads" => {
            let [reading] = launch.words();
            Box::new(move |_| {
                items::<f64>(reading, 1)?[0] = SETTINGS.reading;
                Ok(time_for(10_000))
            })
        }
        _ => Box::new(|_| Ok(time_for(1000))),
    }
}

fn cycles(nanoseconds: u64, mhz: u32) -> u64 {
    nanoseconds * u64::from(mhz) / 1000
}

/// It waits in real time.
/// On the clock it takes its least time, or its time limit, `patience`, if the host never opened it.
unsafe fn gate([open, report, least, patience]: [usize; 4]) -> Work {
    Box::new(move |_| {
        let (open, started) = (&items::<AtomicU64>(open, 1)?[0], Instant::now());
        let mut held = least as u64;
        while open.load(Ordering::SeqCst) == 0 {
            if started.elapsed() > Duration::from_nanos(patience as u64) {
                held = patience as u64;
                break;
            }
            std::thread::sleep(Duration::from_micros(50));
        }
        let is_warm = WATCHED_NS.load(Ordering::SeqCst) >= SETTINGS.warm_up_ns;
        let mhz = if is_warm { SETTINGS.busy_mhz } else { SETTINGS.idle_mhz };
        items(report, 2)?.copy_from_slice(&[held, cycles(held, mhz)]);
        Ok(held)
    })
}

unsafe fn stamp([report]: [usize; 1]) -> Work {
    Box::new(move |now| {
        items(report, 3)?.copy_from_slice(&[now, cycles(now, SETTINGS.busy_mhz), 0]);
        Ok(2000)
    })
}

unsafe fn watch([lost, duration]: [usize; 2]) -> Work {
    Box::new(move |_| {
        WATCHED_NS.fetch_add(duration as u64, Ordering::SeqCst);
        let frames = (duration as u64).div_ceil(1_000_000_000 / 60);
        items(lost, 1)?[0] = (SETTINGS.foreign_share * duration as f64) as u64 + frames * SETTINGS.frame_ns;
        Ok(duration as u64)
    })
}

unsafe fn digest([total, start, count]: [usize; 3]) -> Work {
    Box::new(move |_| {
        let mut hasher = DefaultHasher::new();
        items::<u8>(start, 16 * count)?.hash(&mut hasher);
        let total = &mut items::<u64>(total, 1)?[0];
        *total = total.wrapping_add(hasher.finish());
        Ok(time_for(16 * count))
    })
}

unsafe fn differ([found, a, b, bytes]: [usize; 4]) -> Work {
    Box::new(move |_| {
        items::<u64>(found, 1)?[0] = u64::from(items::<u8>(a, bytes)? != items::<u8>(b, bytes)?);
        Ok(time_for(2 * bytes))
    })
}

/// Only floats and doubles from an even distribution, which is what the sites of the tests use.
unsafe fn fill([out, count, width, seed, choices, low, range, fraction_bits, _, is_normal]: [usize; 10]) -> Work {
    let is_even = choices == 0 && is_normal == 0;
    assert!(is_even && matches!((width, fraction_bits), (4, 23) | (8, 52)), "the stand-in cannot fill this input");
    let [low, range] = [low, range].map(|bits| f64::from_bits(bits as u64));
    let number = move |index: usize| {
        let mut z = (seed as u64).wrapping_add((index as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        low + range * (((z ^ (z >> 31)) >> 11) as f64 / (1u64 << 53) as f64)
    };
    Box::new(move |_| {
        if width == 4 {
            items::<f32>(out, count)?.iter_mut().enumerate().for_each(|(index, item)| *item = number(index) as f32);
        } else {
            items::<f64>(out, count)?.iter_mut().enumerate().for_each(|(index, item)| *item = number(index));
        }
        Ok(time_for(width * count))
    })
}

unsafe fn swap([a, b, count]: [usize; 3]) -> Work {
    Box::new(move |_| {
        items::<u8>(a, 16 * count)?.swap_with_slice(items(b, 16 * count)?);
        Ok(time_for(64 * count))
    })
}

/// A kernel that takes `(T* out, const T* x, const T* y, int count)`.
unsafe fn combine<T: Copy + 'static>(launch: &Launch, formula: fn(T, T) -> T) -> Work {
    let ([out, x, y], count) = (launch.words(), launch.arg::<i32>(3) as usize);
    Box::new(move |_| {
        let (out, x, y) = (items::<T>(out, count)?, items::<T>(x, count)?, items::<T>(y, count)?);
        for i in 0..count {
            out[i] = formula(x[i], y[i]);
        }
        Ok(time_for(3 * size_of_val(out)))
    })
}

unsafe fn scale([out, x]: [usize; 2], count: i32, factor: f32) -> Work {
    Box::new(move |_| {
        let (out, x) = (items::<f32>(out, count as usize)?, items::<f32>(x, count as usize)?);
        for i in 0..out.len() {
            out[i] = factor * x[i];
        }
        Ok(time_for(2 * size_of_val(out)))
    })
}

/// A kernel that takes `(float* out, float* x, int count)`, writes twice its input, and then does something more.
unsafe fn twice(launch: &Launch, then: fn(&mut [f32], &mut [f32])) -> Work {
    let ([out, x], count) = (launch.words(), launch.arg::<i32>(2));
    Box::new(move |now| {
        let time = scale([out, x], count, 2.0)(now)?;
        then(items(out, count as usize)?, items(x, count as usize)?);
        Ok(time)
    })
}
