//! Hardware counters, from CUPTI's range profiler. It needs CUPTI from CUDA 12.6 or later.
//!
//! A GPU counts only some things at once, so CUPTI asks for the same work several times. Each time is a "replay".

use std::ffi::{CStr, CString, c_char, c_int};
use std::path::Path;
use std::ptr::null;

use cudarc::cupti::sys::{self, CUpti_ProfilerRange, CUpti_ProfilerReplayMode, CUptiResult};

use super::context::Context;
use super::library::{Library, call, text};

#[derive(Clone, Debug)]
pub enum Error {
    /// This user may not read counters.
    Forbidden,
    /// The GPU has no counter of this name.
    UnknownMetric(String),
    Other(String),
}

impl From<String> for Error {
    fn from(message: String) -> Self {
        Self::Other(message)
    }
}

/// Calls a function of CUPTI, each of which takes one struct. The fields are given in the struct's order and must
/// include its last, since CUPTI wants the size up to the end of that. Gives the struct back, with CUPTI's answers.
macro_rules! cupti {
    ($library:expr, $function:ident, $params:ident { $($field:ident: $value:expr),* $(,)? }) => {(|| {
        // SAFETY: zero is a valid value of every field. The function takes this struct, and each pointer in it is to
        // memory of the size given beside it, which outlives CUPTI's use of it.
        unsafe {
            let mut params: sys::$params = std::mem::zeroed();
            params.structSize = 2 * size_of::<usize>();
            $(
                params.$field = $value;
                params.structSize = std::mem::offset_of!(sys::$params, $field) + size_of_val(&params.$field);
            )*
            let status = call!($library, stringify!($function), &mut params => *mut sys::$params)?;
            check($library, stringify!($function), status).map(|()| params)
        }
    })()};
}

fn check(library: Library, function: &str, status: c_int) -> Result<(), Error> {
    if status == 0 {
        return Ok(());
    }
    if status == CUptiResult::CUPTI_ERROR_INSUFFICIENT_PRIVILEGES as c_int {
        return Err(Error::Forbidden);
    }
    let mut name: *const c_char = null();
    // SAFETY: as cupti_result.h declares it. CUPTI leaves the pointer null, or points it at a static C string.
    let name = unsafe {
        call!(library, "cuptiGetResultString", status => c_int, &mut name => *mut *const c_char)?;
        if name.is_null() { status.to_string() } else { text(CStr::from_ptr(name).to_bytes()) }
    };
    Err(Error::Other(format!("{function} gave {name}")))
}

/// Loading takes a while and needs no GPU, so any thread may do it.
#[derive(Clone, Copy)]
pub struct Cupti(Library);

impl Cupti {
    pub fn open(path: &Path) -> Result<Self, Error> {
        // CUPTI opens these by name, and the loader then knows them although their folder is not on its search path.
        for companion in ["libnvperf_host.so", "libnvperf_target.so"] {
            let _ = Library::open(path.with_file_name(companion));
        }
        Ok(Self(Library::open(path)?))
    }

    /// The version of its interface, such as 130001.
    pub fn version(self) -> Result<u32, Error> {
        let mut version = 0;
        // SAFETY: as cupti_version.h declares it.
        let status = unsafe { call!(self.0, "cuptiGetVersion", &mut version => *mut u32) }?;
        check(self.0, "cuptiGetVersion", status).map(|()| version)
    }
}

/// CUPTI, started for one GPU.
pub struct Profiler {
    library: Library,
    chip: *const c_char,
    /// Says which counters this GPU has.
    availability: Vec<u8>,
}

/// Some metrics, and how the GPU is to count them.
pub struct Metrics {
    host: *mut sys::CUpti_Profiler_Host_Object,
    names: Vec<CString>,
    configuration: Vec<u8>,
}

fn pointers(names: &[CString]) -> Vec<*const c_char> {
    names.iter().map(|name| name.as_ptr()).collect()
}

impl Profiler {
    pub fn start(Cupti(library): Cupti, context: &Context) -> Result<Self, Error> {
        cupti!(library, cuptiProfilerInitialize, CUpti_Profiler_Initialize_Params {})?;
        let chip = cupti!(
            library,
            cuptiDeviceGetChipName,
            CUpti_Device_GetChipName_Params { deviceIndex: context.properties.ordinal, pChipName: null() }
        )?;
        let ask = |bytes: usize, image: *mut u8| {
            cupti!(
                library,
                cuptiProfilerGetCounterAvailability,
                CUpti_Profiler_GetCounterAvailability_Params {
                    ctx: context.handle.cast(),
                    counterAvailabilityImageSize: bytes,
                    pCounterAvailabilityImage: image,
                }
            )
        };
        let mut availability = vec![0; ask(0, std::ptr::null_mut())?.counterAvailabilityImageSize];
        ask(availability.len(), availability.as_mut_ptr())?;
        Ok(Self { library, chip: chip.pChipName, availability })
    }

    pub fn metrics(&self, names: &[String]) -> Result<Metrics, Error> {
        let library = self.library;
        let host = cupti!(
            library,
            cuptiProfilerHostInitialize,
            CUpti_Profiler_Host_Initialize_Params {
                pChipName: self.chip,
                pCounterAvailabilityImage: self.availability.as_ptr(),
                pHostObject: std::ptr::null_mut(),
            }
        )?;
        let mut metrics = Metrics { host: host.pHostObject, names: Vec::new(), configuration: Vec::new() };
        for name in names {
            let unknown = || Error::UnknownMetric(name.clone());
            let name = CString::new(name.as_str()).map_err(|_| unknown())?;
            let mut pointer = name.as_ptr();
            cupti!(
                library,
                cuptiProfilerHostConfigAddMetrics,
                CUpti_Profiler_Host_ConfigAddMetrics_Params {
                    pHostObject: metrics.host,
                    ppMetricNames: &mut pointer,
                    numMetrics: 1,
                }
            )
            .map_err(|_| unknown())?;
            metrics.names.push(name);
        }
        let size = cupti!(
            library,
            cuptiProfilerHostGetConfigImageSize,
            CUpti_Profiler_Host_GetConfigImageSize_Params { pHostObject: metrics.host, configImageSize: 0 }
        )?;
        metrics.configuration = vec![0; size.configImageSize];
        cupti!(
            library,
            cuptiProfilerHostGetConfigImage,
            CUpti_Profiler_Host_GetConfigImage_Params {
                pHostObject: metrics.host,
                configImageSize: metrics.configuration.len(),
                pConfigImage: metrics.configuration.as_mut_ptr(),
            }
        )?;
        Ok(metrics)
    }

    /// Takes the GPU's counters, until the session is dropped.
    pub fn session(&self, context: &Context) -> Result<Session, Error> {
        let enabled = cupti!(
            self.library,
            cuptiRangeProfilerEnable,
            CUpti_RangeProfiler_Enable_Params {
                ctx: context.handle.cast(),
                pRangeProfilerObject: std::ptr::null_mut(),
            }
        )?;
        Ok(Session { library: self.library, object: enabled.pRangeProfilerObject })
    }
}

/// What is counted.
#[derive(Clone, Copy, PartialEq)]
pub enum Range {
    /// The one kernel that the work launches, from its start to its end. Its preparation must be one kernel too.
    OneKernel,
    /// All that the work does, with the pauses before and between its launches.
    AllWork,
}

pub struct Session {
    library: Library,
    object: *mut sys::CUpti_RangeProfiler_Object,
}

impl Session {
    /// For each of several pieces of `work`, the value of each metric. `prepare` comes before each, and is not counted.
    pub fn count<E: From<Error>>(
        &self,
        metrics: &Metrics,
        range: Range,
        pieces: usize,
        prepare: impl Fn(usize) -> Result<(), E>,
        work: impl Fn(usize) -> Result<(), E>,
    ) -> Result<Vec<Vec<f64>>, E> {
        let &Self { library, object } = self;
        // CUPTI makes a range of every kernel, those that prepare too.
        let ranges_per_piece = if range == Range::OneKernel { 2 } else { 1 };
        // With room for one more, a kernel that should not be there shows in their number.
        let mut data = self.configure(metrics, range, ranges_per_piece * pieces + 1)?;
        loop {
            cupti!(
                library,
                cuptiRangeProfilerStart,
                CUpti_RangeProfiler_Start_Params { pRangeProfilerObject: object }
            )?;
            let worked = (0..pieces).try_for_each(|piece| {
                prepare(piece)?;
                if range == Range::OneKernel { work(piece) } else { self.in_range(|| work(piece)) }
            });
            let stopped = cupti!(
                library,
                cuptiRangeProfilerStop,
                CUpti_RangeProfiler_Stop_Params { pRangeProfilerObject: object, isAllPassSubmitted: 0 }
            );
            worked?;
            if stopped?.isAllPassSubmitted != 0 {
                break;
            }
        }
        self.decode(&mut data, ranges_per_piece * pieces)?;
        let last_range_of = |piece: usize| (piece + 1) * ranges_per_piece - 1;
        (0..pieces).map(|piece| Ok(self.evaluate(metrics, &data, last_range_of(piece))?)).collect()
    }

    fn in_range<E: From<Error>>(&self, work: impl Fn() -> Result<(), E>) -> Result<(), E> {
        let &Self { library, object } = self;
        cupti!(
            library,
            cuptiRangeProfilerPushRange,
            CUpti_RangeProfiler_PushRange_Params { pRangeProfilerObject: object, pRangeName: c"run".as_ptr() }
        )?;
        let worked = work();
        let popped = cupti!(
            library,
            cuptiRangeProfilerPopRange,
            CUpti_RangeProfiler_PopRange_Params { pRangeProfilerObject: object }
        );
        worked?;
        Ok(popped.map(drop)?)
    }

    /// Gives the memory in which CUPTI keeps the counts, until they are evaluated.
    fn configure(&self, metrics: &Metrics, range: Range, ranges: usize) -> Result<Vec<u8>, Error> {
        let &Self { library, object } = self;
        let mut names = pointers(&metrics.names);
        let size = cupti!(
            library,
            cuptiRangeProfilerGetCounterDataSize,
            CUpti_RangeProfiler_GetCounterDataSize_Params {
                pRangeProfilerObject: object,
                pMetricNames: names.as_mut_ptr(),
                numMetrics: names.len(),
                maxNumOfRanges: ranges,
                maxNumRangeTreeNodes: ranges as u32,
                counterDataSize: 0,
            }
        )?;
        let mut data = vec![0; size.counterDataSize];
        cupti!(
            library,
            cuptiRangeProfilerCounterDataImageInitialize,
            CUpti_RangeProfiler_CounterDataImage_Initialize_Params {
                pRangeProfilerObject: object,
                counterDataSize: data.len(),
                pCounterData: data.as_mut_ptr(),
            }
        )?;
        cupti!(
            library,
            cuptiRangeProfilerSetConfig,
            CUpti_RangeProfiler_SetConfig_Params {
                pRangeProfilerObject: object,
                configSize: metrics.configuration.len(),
                pConfig: metrics.configuration.as_ptr(),
                counterDataImageSize: data.len(),
                pCounterDataImage: data.as_mut_ptr(),
                range: match range {
                    Range::OneKernel => CUpti_ProfilerRange::CUPTI_AutoRange,
                    Range::AllWork => CUpti_ProfilerRange::CUPTI_UserRange,
                },
                replayMode: CUpti_ProfilerReplayMode::CUPTI_UserReplay,
                maxRangesPerPass: ranges,
                numNestingLevels: 1,
                minNestingLevel: 1,
                targetNestingLevel: 1,
            }
        )?;
        Ok(data)
    }

    /// Lets CUPTI write the counts, which must be of this many ranges.
    fn decode(&self, data: &mut [u8], ranges: usize) -> Result<(), Error> {
        let decoded = cupti!(
            self.library,
            cuptiRangeProfilerDecodeData,
            CUpti_RangeProfiler_DecodeData_Params { pRangeProfilerObject: self.object, numOfRangeDropped: 0 }
        )?;
        let found = cupti!(
            self.library,
            cuptiRangeProfilerGetCounterDataInfo,
            CUpti_RangeProfiler_GetCounterDataInfo_Params {
                pCounterDataImage: data.as_ptr(),
                counterDataImageSize: data.len(),
                numTotalRanges: 0,
            }
        )?;
        if decoded.numOfRangeDropped > 0 || found.numTotalRanges != ranges {
            return Err(Error::Other(format!("it counted {} ranges, not {ranges}", found.numTotalRanges)));
        }
        Ok(())
    }

    fn evaluate(&self, metrics: &Metrics, data: &[u8], range: usize) -> Result<Vec<f64>, Error> {
        let mut names = pointers(&metrics.names);
        let mut values = vec![f64::NAN; names.len()];
        cupti!(
            self.library,
            cuptiProfilerHostEvaluateToGpuValues,
            CUpti_Profiler_Host_EvaluateToGpuValues_Params {
                pHostObject: metrics.host,
                pCounterDataImage: data.as_ptr(),
                counterDataImageSize: data.len(),
                rangeIndex: range,
                ppMetricNames: names.as_mut_ptr(),
                numMetrics: names.len(),
                pMetricValues: values.as_mut_ptr(),
            }
        )?;
        Ok(values)
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        let _ = cupti!(
            self.library,
            cuptiRangeProfilerDisable,
            CUpti_RangeProfiler_Disable_Params { pRangeProfilerObject: self.object }
        );
    }
}
