// What the compiler itself provides, declared here so that editors can describe it.
// This file is never compiled.

/// Infinity, of the float type that its place asks for.
const INF = 1.0 / 0.0;

/// A NaN, of the float type that its place asks for.
const NAN = 0.0 / 0.0;

/// π, rounded to the float type that its place asks for.
const PI = 3.141592653589793;

/// The magnitude of `x`.
fn abs<T>(x: T) -> T {}

/// The smaller one. It ignores a NaN, and puts -0 below +0.
fn min<T>(a: T, b: T) -> T {}

/// The larger one. It ignores a NaN, and puts +0 above -0.
fn max<T>(a: T, b: T) -> T {}

/// `x`, brought into the range from `lo` to `hi`.
fn clamp<T>(x: T, lo: T, hi: T) -> T {}

/// The quotient of two integers, rounded up.
fn ceil_div<T>(a: T, b: T) -> T {}

/// The number of bits that are set.
fn popcount<T>(x: T) -> T {}

/// The number of leading zero bits: the width, for 0.
fn clz<T>(x: T) -> T {}

/// The number of trailing zero bits: the width, for 0.
fn ctz<T>(x: T) -> T {}

/// The upper half of the full product of two integers.
fn mul_hi<T>(a: T, b: T) -> T {}

/// The bits of `x` as another type of its width, as in `bitcast::<u32>(x)`.
fn bitcast<To>(x: From) -> To {}

/// The square root, correctly rounded.
fn sqrt<T>(x: T) -> T {}

/// `a * b + c` with one rounding.
fn fma<T>(a: T, b: T, c: T) -> T {}

/// `x` rounded down to a whole number.
fn floor<T>(x: T) -> T {}

/// `x` rounded up to a whole number.
fn ceil<T>(x: T) -> T {}

/// `x` rounded toward zero to a whole number.
fn trunc<T>(x: T) -> T {}

/// The nearest whole number, with ties to even.
fn round<T>(x: T) -> T {}

/// `magnitude` with the sign of `sign`.
fn copysign<T>(magnitude: T, sign: T) -> T {}

/// Whether `x` is a NaN.
fn is_nan<T>(x: T) -> bool {}

/// Whether `x` is an infinity of either sign.
fn is_inf<T>(x: T) -> bool {}

/// The bytes that a `T` takes in memory.
fn size_of<T>() -> i64 {}

/// The least value of `T`: `-INF` for a float.
fn min_of<T>() -> T {}

/// The greatest value of `T`: `INF` for a float.
fn max_of<T>() -> T {}

/// A view of all the cells of an array of any rank, in one dimension.
fn flat<T>(array: T[rows, cols]) -> T[rows * cols] {}

/// Atomically reads a cell of a parameter or of `@localmem`.
fn atomic_load<T>(place: T) -> T {}

/// Atomically writes `value` to a cell.
fn atomic_store<T>(place: T, value: T) {}

/// Atomically adds `value` to a cell, and returns its old value.
fn atomic_add<T>(place: T, value: T) -> T {}

/// Atomically subtracts `value` from a cell, and returns its old value.
fn atomic_sub<T>(place: T, value: T) -> T {}

/// Atomically lowers a cell to at most `value`, and returns its old value.
fn atomic_min<T>(place: T, value: T) -> T {}

/// Atomically raises a cell to at least `value`, and returns its old value.
fn atomic_max<T>(place: T, value: T) -> T {}

/// Atomically does `&=` on a cell, and returns its old value.
fn atomic_and<T>(place: T, value: T) -> T {}

/// Atomically does `|=` on a cell, and returns its old value.
fn atomic_or<T>(place: T, value: T) -> T {}

/// Atomically does `^=` on a cell, and returns its old value.
fn atomic_xor<T>(place: T, value: T) -> T {}

/// Atomically writes `value` to a cell, and returns its old value.
fn atomic_exchange<T>(place: T, value: T) -> T {}

/// Atomically writes `new` to a cell if it holds `expected`, and returns its old value.
fn atomic_cas<T>(place: T, expected: T, new: T) -> T {}
