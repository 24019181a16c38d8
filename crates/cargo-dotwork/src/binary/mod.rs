//! A linked program: its machine code, its symbols, and what the debug information says of them.

mod debug_info;
mod source_map;

use std::collections::HashMap;
use std::ops::Range;

use object::{Architecture, FileKind, Object, ObjectKind, ObjectSection, ObjectSymbol};
use object::{ObjectSymbolTable, RelocationTarget, SymbolKind};

pub use debug_info::{Body, DebugInfo, Function, Line};
pub use source_map::{SourceLocation, SourceMap};

use crate::Result;

const UNSUPPORTED: &str = "only x86-64 programs in the ELF format, as on Linux, can be read\n\
    help: run this on Linux, in WSL or in a container; loops are vectorised alike on any x86-64 system";

/// The target of a call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symbol {
    pub name: String,
    /// Missing for a function of a shared library.
    pub address: Option<u64>,
}

enum Pointer<'a> {
    Within(u64),
    Imported(&'a str),
}

pub struct Program<'a> {
    file: object::File<'a>,
    functions: HashMap<u64, &'a str>,
    /// The pointers that the loader fills in, by their address.
    pointers: HashMap<u64, Pointer<'a>>,
    pub debug: DebugInfo<'a>,
}

impl<'a> Program<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        if !matches!(FileKind::parse(bytes), Ok(FileKind::Elf64)) {
            return Err(UNSUPPORTED.into());
        }
        let file = object::File::parse(bytes)?;
        if file.architecture() != Architecture::X86_64 || file.kind() == ObjectKind::Relocatable {
            return Err(UNSUPPORTED.into());
        }
        let functions = file.symbols().filter(|symbol| symbol.kind() == SymbolKind::Text);
        let functions = functions.filter(|symbol| symbol.is_definition());
        let functions =
            functions.filter_map(|symbol| Some((symbol.address(), symbol.name().ok()?))).collect();
        let relocations = file.dynamic_relocations().into_iter().flatten();
        let pointers = relocations.filter_map(|(address, relocation)| match relocation.target() {
            RelocationTarget::Symbol(index) => {
                let symbol = file.dynamic_symbol_table()?.symbol_by_index(index).ok()?;
                Some((address, Pointer::Imported(symbol.name().ok()?)))
            }
            _ => Some((address, Pointer::Within(relocation.addend().cast_unsigned()))),
        });
        let (pointers, debug) = (pointers.collect(), DebugInfo::read(&file)?);
        Ok(Self { file, functions, pointers, debug })
    }

    pub fn bytes(&self, range: Range<u64>) -> Option<&'a [u8]> {
        let len = range.end.checked_sub(range.start)?;
        let loaded = self.file.sections().filter(|section| section.address() != 0);
        loaded.into_iter().find_map(|section| section.data_range(range.start, len).ok()?)
    }

    /// The address and the mangled name of each function.
    pub fn functions(&self) -> impl Iterator<Item = (u64, &'a str)> {
        self.functions.iter().map(|(&address, &name)| (address, name))
    }

    pub fn function_at(&self, address: u64) -> Option<Symbol> {
        Some(Symbol { name: demangle(self.functions.get(&address)?), address: Some(address) })
    }

    /// The function that the pointer at `address` leads to.
    pub fn function_at_pointer(&self, address: u64) -> Option<Symbol> {
        match self.pointers.get(&address) {
            Some(Pointer::Within(target)) => self.function_at(*target),
            Some(Pointer::Imported(name)) => Some(Symbol { name: demangle(name), address: None }),
            None => {
                let stored = self.bytes(address..address.checked_add(8)?)?;
                self.function_at(u64::from_le_bytes(stored.try_into().ok()?))
            }
        }
    }
}

pub fn demangle(name: &str) -> String {
    format!("{:#}", rustc_demangle::demangle(name))
}
