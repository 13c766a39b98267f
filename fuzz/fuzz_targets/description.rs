//! Any file is refused, or gives a description that can be shown.
#![no_main]

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    if let Ok(description) = kcc::emit::description::read(file) {
        description.to_json();
        description.to_string();
    }
});
