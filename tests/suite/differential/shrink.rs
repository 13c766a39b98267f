//! Makes a program smaller, line by line, for as long as it keeps failing.

use std::ops::Range;
use std::time::{Duration, Instant};

use super::generate::Program;

pub fn shrink(mut program: Program, time: Duration, fails: impl Fn(&Program) -> bool) -> Program {
    let deadline = Instant::now() + time;
    loop {
        let mut lines: Vec<String> = program.source.lines().map(str::to_owned).collect();
        let before = lines.len();
        // Backwards, so that uses go before what they use. Whole blocks get the first chance.
        for blocks_only in [true, false] {
            for at in (0..lines.len()).rev() {
                for candidate in edits(&lines, at, blocks_only) {
                    if Instant::now() > deadline {
                        return program;
                    }
                    let smaller =
                        Program { source: candidate.join("\n") + "\n", ..program.clone() };
                    if fails(&smaller) {
                        (program, lines) = (smaller, candidate);
                        break;
                    }
                }
            }
        }
        if lines.len() == before {
            return program;
        }
    }
}

/// The lines without the statement that starts at `at`, or without the braces of that block.
fn edits(lines: &[String], at: usize, blocks_only: bool) -> Vec<Vec<String>> {
    let without = |gone: &[Range<usize>]| -> Vec<String> {
        let kept = (0..lines.len()).filter(|line| !gone.iter().any(|range| range.contains(line)));
        kept.map(|line| lines[line].clone()).collect()
    };
    // Without its constant, a size would be an extent of any value.
    let may_go = |line: &&String| line.trim() != "}" && !line.starts_with("const ");
    let Some(line) = lines.get(at).filter(may_go) else { return Vec::new() };
    if !line.ends_with('{') {
        return Vec::from_iter(
            (!blocks_only).then(|| without(std::slice::from_ref(&(at..at + 1)))),
        );
    }
    let closing = format!("{}}}", &line[..line.len() - line.trim_start().len()]);
    let Some(end) = (at..lines.len()).find(|&end| lines[end] == closing) else { return Vec::new() };
    let whole = without(std::slice::from_ref(&(at..end + 1)));
    if blocks_only { vec![whole] } else { vec![whole, without(&[at..at + 1, end..end + 1])] }
}
