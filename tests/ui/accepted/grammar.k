/* Comments /* nest */. */

/// Words that are not reserved work as names.
struct device { over: i64, step: i64, groups: i64, }
struct Empty {}

fn linear<T, const N,>(lane: T, subgroup: (T, T,),) -> (T, i64) {
    let (global, local,) = subgroup;
    return (lane + global + local, N,);
}

@workgroup(2, 2,)
kernel group(over: i64[groups, 2,], step: i64) over groups(groups / 2, 1,) {
    let (y, x) = @index(global,);
    for i in 0..step step step { over[y, x,] += i + 1; }
    @synchronize();
}

fn call(f: fn() -> i64) -> i64 { return f(); }
fn counted(calls: i64[1], value: i64) -> i64 {
    calls[0] = 10 * calls[0] + value;
    return value;
}

@test
pipeline names_and_lists() {
    let größe = device(1, 2, 3,);
    let _ = Empty();
    let (sum, n) = linear::<i64, 0x10,>(größe.over, (größe.step, größe.groups));
    @assert(sum == 6 && n == 16, "a \"quoted\" \u{e9}\n",);
    var cells: i64[2, 2];
    group(cells, 3);
    @assert(cells[1][1] == 1 && flat(cells)[1..3][1] == 1);
    @assert(call(|| 4) == 4 && call(|| { return 5; }) == 5);
}

@test
pipeline numbers() {
    @assert(0xFF == 255 && 0b101 == 5 && 1_000 == 1000 && 0xe+1 == 15);
    @assert(0x1.8p-3 == 0.1875 && 1e-3 == 0.001 && 1E3 == 1000.0 && 1_0.5 == 10.5);
}

@test
pipeline precedence() {
    let (one, two) = (1, 2);
    @assert(-two * 3 + one == -5 && one << two + one == 8 && two & one << one == 2);
    @assert(one | two ^ two & 3 == 1 && !one == -2 && - -one == 1 && 8 / two / two == 2);
    @assert(true || false && false);
    @assert(1 + if one > two { 1 } else if one == two { 2 } else { 3 } * 2 == 7);
}

@test
pipeline order_of_evaluation() {
    var calls: i64[1];
    let _ = counted(calls, 1) - counted(calls, 2) * counted(calls, 3);
    let _ = counted(calls, 4) > 9 && counted(calls, 9) > 0;
    let _ = if calls[0] > 0 { counted(calls, 5) } else { counted(calls, 9) };
    @assert(calls[0] == 12345);
    var (a, b) = (1, 2);
    (a, b) = (b, a);
    (a, _) = (a + b, 0);
    @assert(a == 3 && b == 1);
}
