// Making and checking arrays.

/// Sets `out[i]` to `f(i)`.
kernel tabulate<T>(out: T[n], f: fn(i64) -> T) over (n) {
    out[@index(global)] = f(@index(global));
}

/// Fails unless every `got[i]` is `f(i)`.
kernel expect<T>(@const got: T[n], f: fn(i64) -> T) over (n) {
    let i = @index(global);
    let wanted = f(i);
    if got[i] != wanted {
        @print("cell {} is {}, not {}", i, got[i], wanted);
    }
    @assert(got[i] == wanted);
}

/// From 0 to 100, in no order.
fn scrambled(i: i64) -> i64 {
    return (i * 37 + 11) % 101;
}
