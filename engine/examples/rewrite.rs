//! Rewrites a module with a rule of our own beside the shipped ones, and prints each kernel's frame.
//!
//! `cargo run -p lds-engine --example rewrite -- IN.ll`

use lds_engine::{Engine, Ir, rules};
use std::error::Error;

const RULES: &str = "
import default

/// Keeps a KiB free in every kernel, for LDS given at launch.
must rule headroom {
  match k: kernel
  reserve 1KiB in k
}";

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args().nth(1).ok_or("usage: rewrite IN")?;
    let engine = Engine { rules: rules::from_text("headroom.ldsr", RULES)?, ..Engine::default() };
    let mut ir = Ir::parse(&path, &std::fs::read(&path)?)?;
    for kernel in engine.rewrite(&mut ir)?.kernels {
        eprintln!("{}: {} bytes, {} waves per SIMD", kernel.name, kernel.bytes, kernel.occupancy);
    }
    print!("{}", ir.to_text());
    Ok(())
}
