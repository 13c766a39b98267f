// The sort for a few keys. Comparing each with all the others takes one launch, and no passes.

use std.internal.sort_digits;

/// Moves each key to the place that is given by the number of keys which come before it.
@workgroup(128)
kernel sort_by_rank<K>(out: K[n], @const keys: K[n], moved: fn(i64, i64)) over groups(n) {
    let from = @index(group);
    let own = order_of(keys[from]);
    var before: u32 = 0;
    forall i in 0..n {
        let other = order_of(keys[i]);
        before += u32(other < own || (other == own && i < from));
    }
    let to = i64(group_sum(before));
    if @index(local) == 0 {
        out[to] = keys[from];
        moved(to, from);
    }
}
