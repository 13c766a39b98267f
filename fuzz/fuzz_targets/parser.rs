//! Any text has errors that can be shown, or else formats to a text that stays as it is.
#![no_main]

use kcc::diagnostic::{Format, render};
use kcc::format::format;
use kcc::source::Sources;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut sources = Sources::default();
    let file = sources.add("fuzz.k", text, false);
    match format(file, &sources.file(file).text) {
        Ok(formatted) => assert_eq!(format(file, &formatted).as_ref(), Ok(&formatted)),
        Err(errors) => {
            errors.iter().for_each(|it| drop(render(it, &sources, Format::Human, false)))
        }
    }
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    kcc_fuzz::mutate(data, size, max_size, seed)
});
