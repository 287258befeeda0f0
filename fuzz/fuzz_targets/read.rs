//! Gives the reader arbitrary bytes. The library exports this entry only with `--cfg fuzzing`.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| wfcheck::assert_read_soundly(bytes));
