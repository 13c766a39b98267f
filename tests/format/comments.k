// A comment may open the file.
const A = 1;    // Comments that are
const BCD = 2;  // lined up stay so.
const TABLE: i64[2, 2] = [ // after a bracket
[1, 2], /* before an element */ [3, 4] // after the last
];
   /* A block /* nests */
      and keeps its inside. */
/// Documentation.
@inbounds // after an attribute
fn f(a: i64, // after a parameter
b: i64) -> i64 {
        // before a statement
    let c = a + // inside an expression
    b;
    if c > 0 { return /* inline */ c; } // after a block
    return 0;
  // at the end of a block
}
fn empty() { // nothing else
}
// The last line has no ending.