//! A mutator that changes whole tokens and lines. Changed bytes seldom get past the parser.

use fastrand::Rng;
use kcc::frontend::syntax::lexer::{self, TokenKind};
use kcc::source::FileId;

const EXTREMES: &[&str] = &[
    "0",
    "-1",
    "0.5",
    "1e39",
    "NAN",
    "true",
    "9223372036854775807",
    "(1 << 64)",
    "(1, 2)",
    "[1, 2]",
    "|a| a",
    "@index(local)",
    "_",
    "u8",
    "f16",
    "bool",
    "/* a */",
    "// a\n",
];

/// Changes the first `size` bytes of `data`, and returns their new number.
pub fn mutate(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let mutant = str::from_utf8(&data[..size]).ok();
    match mutant.and_then(|text| mutant_of(text, &mut Rng::with_seed(seed.into()))) {
        Some(text) if text.len() <= max_size => {
            data[..text.len()].copy_from_slice(text.as_bytes());
            text.len()
        }
        _ => libfuzzer_sys::fuzzer_mutate(data, size, max_size),
    }
}

/// None leaves the choice to libFuzzer.
fn mutant_of(text: &str, random: &mut Rng) -> Option<String> {
    let tokens = lexer::lex(FileId::default(), text);
    let victim = random.choice(&tokens)?;
    let (mut place, lines) = (victim.span.bytes(), text.split_inclusive('\n').collect::<Vec<_>>());
    let line_start = text[..place.start].rfind('\n').map_or(0, |at| at + 1);
    let new = match random.u8(..8) {
        0..3 => {
            let is_operator = victim.kind.is_operator();
            let fits = |kind: TokenKind| kind == victim.kind || is_operator && kind.is_operator();
            let donors: Vec<_> = tokens.iter().filter(|it| fits(it.kind)).collect();
            &text[random.choice(donors)?.span.bytes()]
        }
        3..5 => random.choice(EXTREMES)?,
        5 => {
            place = line_start..line_start;
            random.choice(lines)?
        }
        6 => {
            place = line_start..line_start + text[line_start..].find('\n')?;
            ""
        }
        _ => return None,
    };
    Some([&text[..place.start], new, &text[place.end..]].concat())
}
