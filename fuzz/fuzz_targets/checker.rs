//! Imports and the type checker.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| lds_fuzz::checks("input.ldsr", text));
