//! Sets what stable Rust shows in no `cfg`: `dsp` for a Cortex-M with the DSP instructions, and
//! `for_size` for a build that is optimised for size.

use std::env::var;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(dsp, for_size)");
    if matches!(var("OPT_LEVEL").as_deref(), Ok("s" | "z")) {
        println!("cargo::rustc-cfg=for_size");
    }
    let [target, flags] =
        ["TARGET", "CARGO_ENCODED_RUSTFLAGS"].map(|name| var(name).unwrap_or_default());
    // On Armv8-M they are an option, so the build must name them or a processor that has them.
    let named = ["+dsp", "cortex-m33", "cortex-m35p", "cortex-m52", "cortex-m55", "cortex-m85"];
    let is_named = named.iter().any(|name| flags.contains(name)) && !flags.contains("-dsp");
    if target.starts_with("thumbv7em") || target.starts_with("thumbv8m.main") && is_named {
        println!("cargo::rustc-cfg=dsp");
    }
}
