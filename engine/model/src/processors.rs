//! What follows from a processor's name.

/// The processor that stands for one which LLVM 22 no longer has; for any other, itself.
pub fn successor(cpu: &str) -> &str {
    if matches!(cpu.split(':').next(), Some("gfx940" | "gfx941")) { "gfx942" } else { cpu }
}

/// Only these have code names, such as `fiji`. `generic` is the oldest of all.
pub fn is_before_gfx9(cpu: &str) -> bool {
    cpu.strip_prefix("gfx").is_none_or(|model| model.starts_with(['6', '7', '8']))
}
