//! What a configuration runs: launches of its own kernels, or a built-in baseline.

use super::config::{self, Builtin, Config, Text};
use super::numbers::Numbers;
use crate::base::diag::Result;
use crate::base::types::Lane;
use crate::base::yaml::{Spanned, TextOr};
use crate::model::spec::{Arg, Compilation, Cublas, CublasCompute, Launch, Program, Role};

pub fn read(config: &Config, args: &[Arg], numbers: &Numbers) -> Result<Program> {
    let launches_something = config.function.is_some() || !config.launches.is_empty();
    match (&config.source, &config.builtin) {
        (Some(source), None) => cuda(config, source, args, numbers),
        (None, Some(builtin)) if !launches_something => baseline(builtin, config.cublas, args, numbers),
        (_, Some(builtin)) => Err(numbers.error(
            &builtin.range,
            "a built-in baseline has no source or function",
            "keep either `builtin` or `source`",
        )),
        (None, None) => {
            Err(numbers.error(&(0..0), "this configuration has no `source`", "add `source: NAME.cu`, or a `builtin`"))
        }
    }
}

fn cuda(config: &Config, source: &Text, args: &[Arg], numbers: &Numbers) -> Result<Program> {
    let Config { function, grid, block, cluster, shared_memory, launches, .. } = config;
    let launches = match (function.clone(), grid.clone(), block.clone()) {
        (Some(function), Some(grid), Some(block)) if launches.is_empty() => {
            let (cluster, shared_memory) = (cluster.clone(), shared_memory.clone());
            vec![launch(
                &config::Launch { function, grid, block, cluster, shared_memory, args: None, repeat: None },
                args,
                numbers,
            )?]
        }
        (None, None, None) if !launches.is_empty() && cluster.is_none() && shared_memory.is_none() => {
            launches.iter().map(|each| launch(each, args, numbers)).collect::<Result<_>>()?
        }
        _ => {
            let hint = "give `function`, `grid` and `block`, or else a list of `launches` that have their own";
            return Err(numbers.error(
                &function.as_ref().unwrap_or(source).range,
                "it is not clear what to launch",
                hint,
            ));
        }
    };
    let reads_files = |option: &&Text| {
        ["-I", "--include-path", "-include", "--pre-include"].iter().any(|flag| option.starts_with(flag))
    };
    if let Some(option) = config.options.iter().find(reads_files) {
        return Err(numbers.error(
            &option.range,
            "headers named in `options` would escape the fingerprint",
            "use the key `include`",
        ));
    }
    let package = |item: &Spanned<TextOr<config::Package>>| match &item.value {
        TextOr::Map(found) => Some(found.package.clone()),
        TextOr::Text(_) => None,
    };
    let compilation = Compilation {
        defines: config.defines.0.iter().map(|(name, value)| (name.value.clone(), value.clone())).collect(),
        options: config.options.iter().filter(|option| !option.is_empty()).map(|option| option.value.clone()).collect(),
        packages: config.include.iter().filter_map(package).collect(),
        ..Compilation::default()
    };
    Ok(Program::Cuda { compilation, launches })
}

pub fn launch(launch: &config::Launch, args: &[Arg], numbers: &Numbers) -> Result<Launch> {
    let extent = |list, limits: [u64; 3]| -> Result<[u32; 3]> {
        let counts = numbers.counts(list, &limits)?;
        Ok(std::array::from_fn(|axis| counts.get(axis).map_or(1, |&count| count as u32)))
    };
    let block = extent(&launch.block, [1024, 1024, 64])?;
    let threads: u32 = block.iter().product();
    if threads > 1024 {
        return Err(numbers.error(
            &launch.block.range,
            format!("this block has {threads} threads"),
            "a block has at most 1024",
        ));
    }
    let all = || args.iter().map(|arg| &arg.name);
    let known = |name: &Text| {
        let unknown = || {
            numbers
                .error(&name.range, format!("no argument is named `{}`", name.value), "declare it under `args`")
                .suggest(name, all())
        };
        all().find(|own| **own == name.value).cloned().ok_or_else(unknown)
    };
    let count = |text: &Option<Text>, least: f64| {
        text.as_ref().map_or(Ok(least), |text| numbers.whole(text, least..=1_048_576.0))
    };
    Ok(Launch {
        function: launch.function.split_whitespace().collect::<Vec<_>>().join(" "),
        grid: extent(&launch.grid, [i32::MAX as u64, 65_535, 65_535])?,
        block,
        cluster: launch.cluster.as_ref().map(|cluster| extent(cluster, [16; 3])).transpose()?,
        shared_memory: count(&launch.shared_memory, 0.0)? as u32,
        args: launch
            .args
            .as_ref()
            .map_or_else(|| Ok(all().cloned().collect()), |names| names.iter().map(known).collect())?,
        repeat: count(&launch.repeat, 1.0)? as u32,
        cooperative: false,
    })
}

fn baseline(builtin: &Spanned<Builtin>, cublas: Option<Cublas>, args: &[Arg], numbers: &Numbers) -> Result<Program> {
    let buffers: Option<Vec<_>> =
        args.iter().map(|arg| arg.buffer().map(|buffer| (buffer.role, &buffer.shape[..]))).collect();
    let misfit = |hint: &str| Err(numbers.error(&builtin.range, "the arguments do not fit this baseline", hint));
    match (builtin.value, buffers.as_deref().unwrap_or_default()) {
        (Builtin::Copy, [(Role::Output, _), (Role::Input, _)]) if args[0].bytes() == args[1].bytes() => {
            Ok(Program::Copy)
        }
        (Builtin::Copy, _) => misfit("`copy` takes an output and then an input of the same size"),
        (Builtin::CublasGemm, [(Role::Output, c @ [_, _]), (Role::Input, a @ [_, _]), (Role::Input, b @ [_, _])]) => {
            let compute = if args[0].ty.lane == Lane::F64 { CublasCompute::Fp64 } else { CublasCompute::Fp32 };
            let cublas = cublas.unwrap_or(Cublas { compute, transpose_b: false });
            let (depth, columns) = if cublas.transpose_b { (b[1], b[0]) } else { (b[0], b[1]) };
            if a[1] != depth || **c != [a[0], columns] {
                return misfit(&format!("a {a:?} matrix times a [{depth}, {columns}] one does not give a {c:?} one"));
            }
            Ok(Program::CublasGemm(cublas))
        }
        (Builtin::CublasGemm, _) => {
            misfit("`cublas_gemm` takes an output and then two inputs, each with `shape: [rows, columns]`")
        }
    }
}
