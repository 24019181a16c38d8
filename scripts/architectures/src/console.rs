//! Standard output, which bare WebAssembly lacks: there, `run-wasm.mjs` lends a function for it.

use std::fmt::Display;

#[cfg(target_family = "wasm")]
#[expect(unsafe_code, reason = "declares a function of the host")]
#[link(wasm_import_module = "host")]
// SAFETY: `run-wasm.mjs` supplies a function of this type, which touches no memory.
unsafe extern "C" {
    safe fn put_byte(byte: u32);
}

pub fn print(line: impl Display) {
    #[cfg(target_family = "wasm")]
    format!("{line}\n").bytes().for_each(|byte| put_byte(byte.into()));
    #[cfg(not(target_family = "wasm"))]
    println!("{line}");
}

pub fn show_panics() {
    std::panic::set_hook(Box::new(|panic| print(panic)));
}
