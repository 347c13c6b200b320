//! The YAML front end, with the formatter and the checker behind it.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    lds_fuzz::formats("input.yaml", text);
    lds_fuzz::checks("input.yaml", text);
});
