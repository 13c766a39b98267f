// This and `odd` use each other.

use odd;

const BASE = 10;
struct Step { by: i64 }

fn even_step(x: i64) -> i64 { return odd_step(x, Step(DOUBLE)); }
