//! The entry points for constants. Whole programs are tested from source, in `tests/`.

use super::*;

/// The sum of the integers below the function's parameter.
fn triangle() -> Function {
    let mut function = Function::new("triangle", Span::default());
    let [hi, index, sum] = [(); 3].map(|()| function.bind(Type::I64));
    let (lo, step) = (function.int(0), function.int(1));
    let body =
        Block { stmts: Vec::new(), yields: vec![function.binary(BinaryOp::Add, sum, index)] };
    let range = For { index, lo, hi, step, params: vec![sum], inits: vec![lo], guard: None, body };
    let stmt = function.stmt(Op::For(range), &[Type::I64]);
    function.scalars = vec![hi];
    function.body = Block { yields: stmt.results.clone(), stmts: vec![stmt] };
    function
}

#[test]
fn a_table_has_a_row_for_each_index() {
    let rows = tabulate(&triangle(), 5, &mut 1000).unwrap();
    assert_eq!(rows, [0, 0, 1, 3, 6].map(|sum| vec![Const::int(Type::I64, sum)]));
}

#[test]
fn the_rows_share_their_fuel() {
    assert!(matches!(tabulate(&triangle(), 100, &mut 1000).unwrap_err().cause, Cause::OutOfFuel));
}
