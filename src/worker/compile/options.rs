//! Which options NVRTC may be given. `check` and `build` compile sites that nobody has chosen to trust, and some
//! options of NVRTC and of its ptxas read or write files, so only those that are known to do neither pass.

use crate::model::outcome::Failure;

/// Without their dashes: NVRTC's options, and then those of ptxas.
const HARMLESS: &str = "\
    gpu-architecture arch device-c dc device-w dw relocatable-device-code rdc extensible-whole-program ewp \
    device-debug G generate-line-info lineinfo dopt Ofast-compile Ofc ptxas-options Xptxas maxrregcount ftz prec-sqrt \
    prec-div fmad use_fast_math extra-device-vectorization modify-stack-limit jump-table-density jtd \
    device-stack-protector no-cache frandom-seed no-source-include std builtin-move-forward builtin-initializer-list \
    disable-warnings w restrict device-as-default-execution-space default-device device-int128 device-float128 \
    optimization-info opt-info display-error-number err-no no-display-error-number no-err-no diag-error diag-suppress \
    diag-warn brief-diagnostics brief-diag split-compile minimal version-ident dQ warning-as-error Werror \
    Wreorder Wext-lambda-captures-this \
    allow-expensive-optimizations def-load-cache dlcm def-store-cache dscm force-load-cache flcm force-store-cache \
    fscm g device-function-maxrregcount func-maxrregcount disable-optimizer-constants disable-optimizer-consts \
    dont-merge-basicblocks no-bb-merge maxntid minnctapersm opt-level O O0 O1 O2 O3 optimize-float-atomics \
    opt-fp-atomics override-directive-values position-independent-code pic register-usage-level regUsageLevel \
    return-at-end ret-end sp-bounds-check suppress-async-bulk-multicast-advisory-warning suppress-debug-info \
    suppress-double-demote-warning suppress-sparse-mma-advisory-info suppress-stack-size-warning verbose v \
    warn-on-double-precision-use warn-double-usage warn-on-local-memory-usage warn-lmem-usage warn-on-spills \
    warn-spills";

const MACRO_OPTIONS: [&str; 4] = ["-D", "--define-macro", "-U", "--undefine-macro"];

pub fn check_for_nvrtc(options: &[String]) -> Result<(), Failure> {
    let mut previous = "";
    for option in options {
        let goes_to_ptxas = ["ptxas", "ptxas-options"].iter().any(|end| previous.trim_end_matches('=').ends_with(end));
        let is_macro = MACRO_OPTIONS.iter().any(|start| option.starts_with(start) && !goes_to_ptxas);
        let is_macro_value = MACRO_OPTIONS.contains(&previous) && !option.trim_start().starts_with('-');
        if !is_macro && !is_macro_value && !is_harmless(option) {
            let hint = "options that NVRTC lacks, or that read or write files, need `compiler: nvcc`";
            return Err(Failure::new(format!("`{option}` is not an option that NVRTC may be given")).hint(hint));
        }
        previous = option.trim();
    }
    Ok(())
}

/// An option may hold several, as `-Xptxas=-O3,-v` does. Its values can name no path, since they have no `/` or `.`.
fn is_harmless(option: &str) -> bool {
    option.split([' ', ',', '=']).all(|word| match word.strip_prefix('-') {
        Some(name) => HARMLESS.split_whitespace().any(|known| known == name.strip_prefix('-').unwrap_or(name)),
        None => word.chars().all(|letter| letter.is_ascii_alphanumeric() || "_+-".contains(letter)),
    })
}

/// The options that a reference kernel shares with the timed code: those that decide whether a file compiles at all.
pub fn for_reference(options: &[String], same_compiler: bool) -> Vec<String> {
    const LANGUAGE: [&str; 7] = [
        "expt-",
        "extended-lambda",
        "default-device",
        "device-as-default",
        "device-int128",
        "allow-unsupported-compiler",
        "ccbin=",
    ];
    let is_shared = |option: &&String| {
        let name = option.trim_start_matches('-');
        name.starts_with("std=") || (same_compiler && LANGUAGE.iter().any(|start| name.starts_with(start)))
    };
    options.iter().filter(is_shared).cloned().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn allowed(options: &[&str]) -> bool {
        check_for_nvrtc(&options.iter().map(|&option| option.to_owned()).collect::<Vec<_>>()).is_ok()
    }

    #[test]
    fn usual_options_pass() {
        assert!(allowed(&["--use_fast_math", "--fmad=false", "-std=c++20", "-maxrregcount 32", "-DX=1.5/2"]));
        assert!(allowed(&["-Xptxas", "-O1", "--ptxas-options=-dlcm=cg,-v", "-D", "Y=0.5"]));
    }

    #[test]
    fn options_that_name_files_are_refused() {
        for options in [
            &["--time=times"][..],
            &["--create-pch=../x"],
            &["-pch"],
            &["--fdevice-time-trace", "x"],
            &["-Xptxas=-v,-o=x"],
            &["-Xptxas", "-optf x"],
            &["-Xptxas", "-DX -o x"],
            &["-Xptxas", "\"-o\" x"],
            &["-w\t--time=x"],
            &["-D", "--time=x"],
            &[" --pre-include=x.h"],
        ] {
            assert!(!allowed(options), "{options:?}");
        }
    }
}
