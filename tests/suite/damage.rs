//! Source that is cut short or garbled gets diagnostics or compiles, and never crashes kcc.
//!
//! `KCC_DAMAGE` is how many versions of each file to try, and `KCC_SEED` picks others.

use std::fs;
use std::panic::catch_unwind;
use std::path::Path;

use fastrand::Rng;
use kcc::diagnostic::{self, Format};
use kcc::driver::{self, Error};
use kcc::frontend::syntax::lexer;
use kcc::source::Sources;
use libtest_mimic::Trial;

use crate::support::*;

/// Makes the given number of damaged versions of a text.
type Damage = fn(&str, usize, &mut Rng) -> Vec<String>;

pub fn trials() -> Vec<Trial> {
    let mut trials = Vec::new();
    for path in kernel_files("tests/run") {
        for (name, damage) in [("cut", prefixes as Damage), ("garbled", mutants)] {
            let (name, path) = (format!("damage::{}::{name}", stem(&path)), path.clone());
            trials.push(trial(name, move |scratch| {
                on_large_stack(|| survives(scratch, &path, damage))
            }));
        }
    }
    trials
}

fn prefixes(text: &str, count: usize, random: &mut Rng) -> Vec<String> {
    let ends = random.choose_multiple(text.char_indices(), count);
    ends.into_iter().map(|(end, _)| text[..end].to_owned()).collect()
}

/// Most changes put a token in the place of one of its kind, so that they get past the parser.
fn mutants(text: &str, count: usize, random: &mut Rng) -> Vec<String> {
    const EXTREMES: [&str; 6] = ["0", "-1", "1e39", "4611686018427387904", "(1 << 64)", "(1, 2)"];
    let tokens = lexer::lex(Sources::default().add("", text, false), text);
    let mutant = |_| {
        let victim = random.choice(&tokens).expect("the file is not empty");
        let is_any = random.u8(..4) == 0;
        let donors: Vec<_> = tokens.iter().filter(|it| is_any || it.kind == victim.kind).collect();
        let donor = &text[random.choice(donors).expect("it may be its own").span.bytes()];
        let new = match random.u8(..8) {
            0 => "",
            1 => random.choice(EXTREMES).expect("there are some"),
            _ => donor,
        };
        let mut mutant = text.to_owned();
        mutant.replace_range(victim.span.bytes(), new);
        mutant
    };
    (0..count).map(mutant).collect()
}

fn survives(scratch: &Scratch, path: &Path, damage: Damage) {
    let mut settings = default_settings();
    settings.module_folders.push(path.parent().unwrap().to_owned());
    let (count, seed) = (setting("KCC_DAMAGE", 10) as usize, setting("KCC_SEED", 0));
    let file = scratch.path("damaged.k");
    for text in damage(&fs::read_to_string(path).unwrap(), count, &mut Rng::with_seed(seed)) {
        scratch.write(&file, &text);
        let is_sound = catch_unwind(|| match driver::check(&file, &settings) {
            Ok(unit) => driver::compile(&unit, "damaged_", &[]).is_ok(),
            Err(Error::Rejected { sources, diagnostics }) => {
                let shown = diagnostics
                    .iter()
                    .map(|it| diagnostic::render(it, &sources, Format::Human, false));
                shown.filter(|text| text.contains("error[E")).count() > 0
            }
            Err(_) => false,
        });
        assert!(
            matches!(is_sound, Ok(true)),
            "see {}",
            keep(&format!("damaged_{}", stem(path)), &text).display()
        );
    }
}
