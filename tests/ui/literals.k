const BROKEN: i64 = 1 / 0; //~ E0303
const BIG = 300;

kernel k(out: f32[n], byte: u8) over (n) {
    let a: u8 = 256; //~ E0303
    let b: u32 = -1; //~ E0303
    let c: i8 = 100 + 28; //~ E0303
    let d = byte + BIG; //~ E0303
    let e = 1 << 63; //~ E0303
    let f: f16 = 70000.0; //~ E0303
    let g = 1e39; //~ E0303
    let h: u8 = if n > 0 { 1 } else { 256 }; //~ E0303
    let i: (u8, u8) = (1, 256); //~ E0303
    let j: u8 = max(1, 256); //~ E0303
    let l = ceil_div(1, 0); //~ E0303
    let m: i32 = 1.0; //~ E0301
    let o: i32 = PI; //~ E0301
    out[0] = 1 / 2; //~ E0303
    out[0] = f32(1 / 2); //~ E0303
    out[0] = out[1] * (3 + 1 / 2); //~ E0303
}
