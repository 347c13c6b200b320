//! Reads small modules, applies plans made by hand, and compiles the results with LLVM's own tools.

mod case;
mod code;
mod frames;
mod reading;
mod uses;
