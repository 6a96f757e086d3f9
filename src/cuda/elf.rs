//! Reads cubins and shared libraries, which are both ELF files.

use object::read::elf::{ElfFile64, ElfSymbol64};
use object::{Endianness, Object, ObjectSection, ObjectSymbol};

/// The section of a cubin that holds the `__constant__` variables.
const CONSTANTS: &str = ".nv.constant3";
/// The bit of a symbol's `st_other` that marks a `__global__` function.
const ENTRY_POINT: u8 = 0x10;

fn parse(image: &[u8]) -> Option<ElfFile64<'_, Endianness>> {
    ElfFile64::parse(image).ok()
}

fn symbol<'a, 'b>(file: &'b ElfFile64<'a, Endianness>, name: &str) -> Option<ElfSymbol64<'a, 'b, Endianness>> {
    file.symbols().find(|symbol| symbol.name() == Ok(name))
}

/// The machine code of one kernel of a cubin, with the functions that it calls.
pub fn code_of<'a>(cubin: &'a [u8], kernel: &str) -> Option<&'a [u8]> {
    parse(cubin)?.section_by_name(&format!(".text.{kernel}"))?.data().ok()
}

pub fn is_kernel(cubin: &[u8], name: &str) -> bool {
    let Some(file) = parse(cubin) else { return false };
    symbol(&file, name).is_some_and(|symbol| symbol.elf_symbol().st_other.0 & ENTRY_POINT != 0)
}

pub fn symbol_names(image: &[u8]) -> Vec<&str> {
    let Some(file) = parse(image) else { return Vec::new() };
    file.symbols().chain(file.dynamic_symbols()).filter_map(|symbol| symbol.name().ok()).collect()
}

pub fn size_of(image: &[u8], name: &str) -> Option<u64> {
    symbol(&parse(image)?, name).map(|symbol| symbol.size())
}

/// The symbol of the `__constant__` variable with this name: the global one, or else the only one in a namespace.
pub fn constant_symbol(cubin: &[u8], name: &str) -> Option<String> {
    let file = parse(cubin)?;
    let section = file.section_by_name(CONSTANTS)?.index();
    let constants = file.symbols().filter(|symbol| symbol.section_index() == Some(section));
    let mut symbols: Vec<_> = constants.filter_map(|symbol| symbol.name().ok()).collect();
    if symbols.contains(&name) {
        return Some(name.to_owned());
    }
    // C++ mangles `space::name` as `_ZN5space4nameE`.
    let ending = format!("{}{name}E", name.len());
    symbols.retain(|symbol| symbol.starts_with("_ZN") && symbol.ends_with(&ending));
    if let [only] = symbols[..] { Some(only.to_owned()) } else { None }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_broken_cubin_has_no_code() {
        assert_eq!(code_of(b"\x7fELF", "k"), None);
        assert_eq!(code_of(&[1; 128], "k"), None);
    }
}
