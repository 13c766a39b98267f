const ROUND = AGAIN + 1;
const AGAIN = ROUND; //~ E0407
struct Node { next: Node } //~ E0407

fn checked(x: i64) -> i64 {
    @assert(x > 0, "x must be positive");
    return x;
}

const STEPS: i64[3] = [1, 2, 4];
const ASSERTED = checked(0); //~ E0406
const PAST_THE_END: i64[4] = |i| STEPS[i]; //~ E0406
const INDEX = @index(global); //~ E0502
const HUGE: i64[1 << 30] = |i| i; //~ E0408
