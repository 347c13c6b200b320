//! Launch files in all their forms.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| lds_fuzz::launches(text));
