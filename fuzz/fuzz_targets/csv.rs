#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| edgematch_fuzz::together(&["edges.csv", "nodes.csv", edgematch_fuzz::PROPERTIES], data));
