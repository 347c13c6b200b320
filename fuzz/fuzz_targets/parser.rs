//! The `.ldsr` parser, and the formatter.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| lds_fuzz::formats("input.ldsr", text));
