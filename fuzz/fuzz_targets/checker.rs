//! Any text gives a program, or errors that can be shown.
#![no_main]

use kcc::diagnostic::{Diagnostic, Format, render};
use kcc::frontend::{self, LoadedModule, Loader, Options};
use kcc::source::Sources;
use kcc::target::Target;

struct NoModules;

impl Loader for NoModules {
    fn load(&mut self, _importer: &str, _path: &[&str]) -> Result<LoadedModule, String> {
        Err("there are no other files".into())
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut sources = Sources::default();
    let root = sources.add("fuzz.k", text, false);
    let options = Options {
        defines: Vec::new(),
        fast_math: false,
        target: Target::Cuda { sm: 75 },
        index: true,
    };
    let checked = frontend::check(&mut sources, root, &mut NoModules, &options);
    assert_eq!(checked.program.is_none(), checked.diagnostics.iter().any(Diagnostic::is_error));
    for function in checked.program.iter().flat_map(|it| &it.functions) {
        kcc::ir::verify(function).unwrap();
    }
    for diagnostic in &checked.diagnostics {
        render(diagnostic, &sources, Format::Human, false);
    }
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    kcc_fuzz::mutate(data, size, max_size, seed)
});
