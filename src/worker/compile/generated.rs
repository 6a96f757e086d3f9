//! The code that is compiled after a site's source. It describes the functions that the run names, which also
//! instantiates them, and wraps a host function.

use std::fmt::Write;

use super::program::{Program, Target};

const DESCRIBE: &str = include_str!("cpp/describe.cuh");
const HOST: &str = include_str!("cpp/host.cuh");
/// Part of every cache key.
pub const SOURCES: [&str; 2] = [DESCRIBE, HOST];

/// What a compiler's log calls the generated code. Line N of `NAMES` names the program's function N.
pub const NAMES: &str = "glossgen-names";
pub const SUPPORT: &str = "glossgen-support";
pub const DEFINES: &str = "glossgen-defines";

/// What a library exports, for each of its functions.
pub const EXPORTS: [&str; 2] = ["glossgen_run", "glossgen_setup"];

/// The codes that describe.cuh gives the parameters of the program's function with this index, from the image's symbols.
pub fn parameter_codes(symbols: &[&str], index: usize) -> Option<Vec<u64>> {
    // C++ mangles `glossgen_codes<0, 7>` as `14glossgen_codesIJLy0ELy7EEE`.
    let start = format!("14glossgen_codesIJLy{index}E");
    let (_, list) = symbols.iter().find_map(|symbol| symbol.split_once(&start))?;
    Some(list.split('E').map_while(|code| code.strip_prefix("Ly")?.parse().ok()).collect())
}

/// The variable that points at that kernel, so that nvcc's PTX gives its symbol.
pub fn pointer_symbol(index: usize) -> String {
    format!("glossgen_kernel_{index}")
}

/// It starts with an empty line, in case the source ends in a comment or a backslash.
pub fn epilogue(program: &Program) -> String {
    let mut code = format!("\n\n#line 1 \"{SUPPORT}\"\n{DESCRIBE}");
    if program.target == Target::Library {
        code.push_str(HOST);
    }
    let space = if program.target == Target::Library { "" } else { "__global__" };
    let _ = writeln!(code, "template <class> {space} void glossgen_description() {{}}\n#line 1 \"{NAMES}\"");
    for (index, name) in program.functions.iter().enumerate() {
        let _ = write!(
            code,
            "template {space} void glossgen_description<decltype(glossgen_describe<{index}>({name}))>(); "
        );
        code.push_str("extern \"C\" { ");
        if program.target == Target::Library {
            let _ = write!(
                code,
                "const char* {}(void* glossgen_stream, void** glossgen_args) \
                 {{ return glossgen_call({name}, glossgen_stream, glossgen_args); }} ",
                EXPORTS[index]
            );
        } else if program.needs_nvcc() {
            let _ = write!(code, "__device__ const void* {} = (const void*)({name}); ", pointer_symbol(index));
        }
        code.push_str("}\n");
    }
    code
}

/// The file that nvcc compiles. The defines are lines of it, since nvcc would split a `-D` at its commas, and would
/// apply it to cuda_runtime.h.
pub fn main_file(program: &Program) -> String {
    // host.cuh needs this header, which must come before the site's macros.
    let mut code = format!("#include <exception>\n#line 1 \"{DEFINES}\"\n");
    for (name, value) in &program.compilation.defines {
        let _ = writeln!(code, "#define {name} {}", value.replace(['\n', '\r'], " "));
    }
    let _ = write!(code, "\n#include \"{}\"{}", program.files[0].path, epilogue(program));
    code
}
