//! Tells cargo about the files that are compiled in, and takes a digest of the source.

use std::path::Path;

fn main() {
    // Cargo does not know when a file is added to the default theme.
    println!("cargo::rerun-if-changed=themes/default");
    // Many commits share a version number, so `--on` compares this digest too.
    println!("cargo::rerun-if-changed=src");
    let mut digest = 0xcbf2_9ce4_8422_2325;
    add_code(Path::new("src"), &mut digest);
    println!("cargo::rustc-env=GLOSSGEN_SOURCE={:08x}", digest >> 32);
}

/// The hash is FNV-1a, which is the same on every machine. Line ends count the same on Windows.
fn add_code(path: &Path, digest: &mut u64) {
    if path.is_dir() {
        let mut paths: Vec<_> = path.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
        paths.sort();
        for path in paths {
            add_code(&path, digest);
        }
    } else if path.is_file() && path.extension().is_some_and(|end| end == "rs" || end == "cu" || end == "py") {
        for byte in std::fs::read(path).unwrap().into_iter().filter(|&byte| byte != b'\r') {
            *digest = (*digest ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        }
    }
}
