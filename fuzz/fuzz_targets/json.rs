#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| edgematch_fuzz::each_of(&["g.json", "g.jsonl"], data));
