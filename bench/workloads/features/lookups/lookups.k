const SLOTS = 32;
const TABLE = 16384;
const HOPS = 256;

/// Follows links through a table that fits the first cache, and seldom touches its private array.
kernel lookups(out: u32[n], @const links: u32[TABLE]) over (n) {
    let i = @index(global);
    @private seen: u32[SLOTS];
    var at = u32(i);
    seen[at % SLOTS] = at;
    for hop in 0..HOPS { at = links[(at + u32(hop)) % TABLE]; }
    out[i] = at + seen[at % SLOTS];
}
