//! Launches of kernels.

use super::args::Arguments;
use super::config::{self, Config, Text};
use super::numbers::Numbers;
use crate::base::diag::Result;
use crate::model::spec::Launch;

/// The launches that a run times: one that the top of the configuration describes, or those under `launches`.
pub fn read_all(config: &Config, source: &Text, arguments: &Arguments, numbers: &Numbers) -> Result<Vec<Launch>> {
    let Config { function, grid, block, cluster, shared_memory, cooperative, launches, .. } = config;
    let has_details = cluster.is_some() || shared_memory.is_some() || *cooperative;
    match (function.clone(), grid.clone(), block.clone()) {
        (Some(function), Some(grid), Some(block)) if launches.is_empty() => {
            let only = config::Launch {
                function,
                grid,
                block,
                cluster: cluster.clone(),
                shared_memory: shared_memory.clone(),
                cooperative: *cooperative,
                args: None,
                repeat: None,
            };
            Ok(vec![read(&only, arguments, numbers)?])
        }
        (None, None, None) if !launches.is_empty() && !has_details => {
            launches.iter().map(|launch| read(launch, arguments, numbers)).collect()
        }
        _ => {
            let hint = "give `function`, `grid` and `block`; a list of `launches` that have their own; or `host`";
            let place = function.as_ref().unwrap_or(source);
            Err(numbers.error(&place.range, "it is not clear what to launch", hint))
        }
    }
}

pub fn read(launch: &config::Launch, arguments: &Arguments, numbers: &Numbers) -> Result<Launch> {
    let extent = |list, limits: [u64; 3]| -> Result<[u32; 3]> {
        let counts = numbers.counts(list, &limits)?;
        Ok(std::array::from_fn(|axis| counts.get(axis).map_or(1, |&count| count as u32)))
    };
    let block = extent(&launch.block, [1024, 1024, 64])?;
    let threads: u32 = block.iter().product();
    if threads > 1024 {
        let message = format!("this block has {threads} threads");
        return Err(numbers.error(&launch.block.range, message, "a block has at most 1024"));
    }
    let count = |text: &Option<Text>, least: f64| {
        text.as_ref().map_or(Ok(least), |text| numbers.whole(text, least..=1_048_576.0))
    };
    let args = match &launch.args {
        Some(names) => names.iter().map(|name| arguments.parameter(name, numbers)).collect::<Result<_>>()?,
        None => arguments.parameters.clone(),
    };
    Ok(Launch {
        function: launch.function.split_whitespace().collect::<Vec<_>>().join(" "),
        grid: extent(&launch.grid, [i32::MAX as u64, 65_535, 65_535])?,
        block,
        cluster: launch.cluster.as_ref().map(|cluster| extent(cluster, [16; 3])).transpose()?,
        shared_memory: count(&launch.shared_memory, 0.0)? as u32,
        args,
        repeat: count(&launch.repeat, 1.0)? as u32,
        cooperative: launch.cooperative,
    })
}
