#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| edgematch_fuzz::together(&["g.sdf"], data));
