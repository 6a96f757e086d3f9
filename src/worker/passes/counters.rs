//! Reads hardware counters for one launch of a run.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::{Loaded, rates};
use crate::cuda::Context;
use crate::cuda::cupti::{self, Cupti, Metrics, Profiler, Range, Session};
use crate::cuda::toolkit;
use crate::model::outcome::{Failure, Outcome};
use crate::model::spec::{L2, Program};
use crate::model::{Reading, Record};
use crate::worker::device::station;
use crate::worker::fault::Result;
use crate::worker::protocol::{trace, watched};

pub static CUPTI: LazyLock<Result<Cupti>> = LazyLock::new(|| Ok(Cupti::open(&toolkit::cupti()?)?));

impl From<cupti::Error> for Outcome {
    fn from(error: cupti::Error) -> Self {
        match error {
            cupti::Error::Forbidden => {
                let hint = "run as root (in a container, with the capability SYS_ADMIN), or let the machine's owner load \
                            the driver with NVreg_RestrictProfilingToAdminUsers=0";
                Failure::new("this user may not read the GPU's counters").hint(hint).key(&["counters"]).unchecked()
            }
            cupti::Error::UnknownMetric(name) => {
                let hint = "`ncu --query-metrics --query-metrics-mode all` lists them; a name ends in `.sum`, `.avg`, `.pct` or the like";
                Failure::new(format!("this GPU has no counter `{name}`")).hint(hint).key(&["counters"]).failed()
            }
            cupti::Error::Other(why) => {
                let hint = "counters need CUPTI from CUDA 12.6 or later, a GPU that it supports, and no other profiler at work";
                Failure::new(format!("counters cannot be read: {why}")).hint(hint).key(&["counters"]).unchecked()
            }
        }
    }
}

/// CUPTI, started by the first run that needs it. Runs with the same counters share their configuration.
#[derive(Default)]
pub struct Counters {
    profiler: Option<Result<Profiler>>,
    /// The first count of a session takes three times as long as the others, so the runs share one.
    session: Option<Session>,
    configured: HashMap<Vec<String>, Metrics>,
}

fn start(context: &Context) -> Result<Profiler> {
    Ok(Profiler::start(CUPTI.clone()?, context)?)
}

/// Whether this user can read counters on this GPU.
pub fn try_out(ordinal: usize) -> std::result::Result<(), Failure> {
    let take_them = || -> Result<()> {
        let context = Context::new(station::properties(ordinal)?)?;
        Ok(start(&context)?.session(&context).map(drop)?)
    };
    match take_them() {
        Err(Outcome::Failed(failure) | Outcome::Unchecked(failure)) => Err(failure),
        _ => Ok(()),
    }
}

impl Counters {
    pub fn measure(&mut self, loaded: Loaded, record: &mut Record) -> Result<()> {
        let Loaded { station, spec, buffers, workload } = loaded;
        let context = &station.context;
        let profiler = self.profiler.get_or_insert_with(|| start(context)).as_ref().map_err(Outcome::clone)?;
        let names: Vec<String> = spec.counters.iter().map(|counter| counter.metric.clone()).collect();
        if !self.configured.contains_key(&names) {
            self.configured.insert(names.clone(), profiler.metrics(&names)?);
        }
        trace(format_args!("  configured the counters"));
        let launch = || -> Result<()> {
            workload.queue(&|| ())?;
            Ok(context.wait()?)
        };
        let prepare = || -> Result<()> {
            if spec.l2 == L2::Warm {
                buffers.reset(false)?;
                launch()?;
            }
            buffers.reset(spec.l2 != L2::Warm)?;
            // Evicting dirty lines would count as the run's own writes.
            if spec.l2 != L2::Warm {
                station.instruments.clean_l2(context)?;
            }
            Ok(context.wait()?)
        };
        let is_one_kernel = matches!(spec.program, Program::Cuda { .. }) && rates::launches(spec) == 1;
        let range = if is_one_kernel { Range::OneKernel } else { Range::AllWork };
        // If anything fails, the session is dropped, since it may be left in the middle of a count.
        let session = self.session.take().map_or_else(|| profiler.session(context), Ok)?;
        let values =
            station.undisturbed(|| watched(|| session.count(&self.configured[&names], range, prepare, launch)))?;
        self.session = Some(session);
        trace(format_args!("  counted"));
        watched(|| loaded.finish())?;
        for (counter, value) in spec.counters.iter().zip(values) {
            if !value.is_finite() {
                let message = format!("the counter `{}` has no value for this run", counter.metric);
                return Err(Failure::new(message).hint("a ratio needs something to count").key(&["counters"]).failed());
            }
            record.readings.insert(&counter.name, Reading::new(value, &counter.unit));
        }
        record.toolchain.tools.insert("CUPTI".to_owned(), CUPTI.clone()?.version()?.to_string());
        Ok(())
    }
}
