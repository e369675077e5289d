//! Tells the linker where `memory.x` is.

fn main() {
    println!("cargo::rustc-link-search={}", env!("CARGO_MANIFEST_DIR"));
    // `report.py` reads from the relocations which function calls which. They are not flashed.
    println!("cargo::rustc-link-arg=--emit-relocs");
    println!("cargo::rerun-if-changed=memory.x");
}
