// Counter-based random numbers: each is a function of a seed and an index.
//
// There is no state, so items need not coordinate, and a result does not depend on the target.
// Give every draw its own index, such as `draws * @index(global) + k`. Not for cryptography.

/// Philox 4x32-10 (Salmon, Moraes, Dror and Shaw, 2011): 128 random bits for a counter and a key.
fn philox(counter: (u32, u32, u32, u32), key: (u32, u32)) -> (u32, u32, u32, u32) {
    var (a, b, c, d) = counter;
    var (key_a, key_c) = key;
    for _ in 0..10 {
        let from_a = u64(a) * 0xD2511F53;
        let from_c = u64(c) * 0xCD9E8D57;
        (a, b) = (u32(from_c >> 32) ^ b ^ key_a, u32(from_c));
        (c, d) = (u32(from_a >> 32) ^ d ^ key_c, u32(from_a));
        key_a += 0x9E3779B9;
        key_c += 0xBB67AE85;
    }
    return (a, b, c, d);
}

/// The 128 bits of `philox` with `index` as the counter and `seed` as the key, low words first.
fn random_bits(seed: u64, index: i64) -> (u64, u64) {
    let (a, b, c, d) = philox((u32(index), u32(index >> 32), 0, 0), (u32(seed), u32(seed >> 32)));
    return (u64(b) << 32 | u64(a), u64(d) << 32 | u64(c));
}

/// A number in [0, 1), as in `uniform::<f32>(seed, i)`. `T` is a float type.
fn uniform<T>(seed: u64, index: i64) -> T {
    let (bits, _) = random_bits(seed, index);
    return _unit::<T>(bits);
}

/// A number from the standard normal distribution. `T` is a float type.
fn normal<T>(seed: u64, index: i64) -> T {
    let (first, _) = normal_pair::<T>(seed, index);
    return first;
}

/// Two independent standard normal numbers, for little more than the cost of one.
fn normal_pair<T>(seed: u64, index: i64) -> (T, T) {
    if T == f16 || T == bf16 {
        let (first, second) = _box_muller::<f32>(seed, index);
        return (T(first), T(second));
    } else {
        return _box_muller::<T>(seed, index);
    }
}

fn _box_muller<T>(seed: u64, index: i64) -> (T, T) {
    let (radial, angular) = random_bits(seed, index);
    let radius = sqrt(-2.0 * log(1.0 - _unit::<T>(radial)));
    let angle = 2.0 * PI * _unit::<T>(angular);
    return (radius * cos(angle), radius * sin(angle));
}

/// Sets `out[i]` to `uniform(seed, i)`. `T` is a float type.
kernel fill_uniform<T>(out: T[n], seed: u64) over (n) {
    out[@index(global)] = uniform::<T>(seed, @index(global));
}

/// Sets `out[i]` to `normal(seed, i)`. `T` is a float type.
kernel fill_normal<T>(out: T[n], seed: u64) over (n) {
    out[@index(global)] = normal::<T>(seed, @index(global));
}

/// As many of the top bits as `T` holds, as a fraction.
fn _unit<T>(bits: u64) -> T {
    if T == f64 {
        return f64(i64(bits >> 11)) * 0x1.0p-53;
    } else if T == f16 {
        return T(f32(i32(bits >> 53)) * 0x1.0p-11);
    } else if T == bf16 {
        return T(f32(i32(bits >> 56)) * 0x1.0p-8);
    } else {
        return f32(i32(bits >> 40)) * 0x1.0p-24;
    }
}

fn _same(got: (u32, u32, u32, u32), want: (u32, u32, u32, u32)) -> bool {
    let (a, b, c, d) = got;
    let (e, f, g, h) = want;
    return a == e && b == f && c == g && d == h;
}

/// The known answers of the Random123 library.
@test
pipeline _philox_gives_the_published_vectors() {
    let ones = max_of::<u32>();
    let of_zeros = philox((0, 0, 0, 0), (0, 0));
    let of_ones = philox((ones, ones, ones, ones), (ones, ones));
    let of_pi = philox((0x243F6A88, 0x85A308D3, 0x13198A2E, 0x03707344), (0xA4093822, 0x299F31D0));
    @assert(_same(of_zeros, (0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8)));
    @assert(_same(of_ones, (0x408F276D, 0x41C83B0E, 0xA20BC7C6, 0x6D5451FD)));
    @assert(_same(of_pi, (0xD16CFE09, 0x94FDCCEB, 0x5001E420, 0x24126EA1)));
}

/// Whether the mean and the mean square are within `error` of what they should be.
fn _has_moments<T>(@const x: T[n], mean: T, square: T, error: T) -> bool {
    var (sum, squares) = (T(0), T(0));
    for i in 0..n {
        sum += x[i];
        squares += x[i] * x[i];
    }
    return abs(sum / T(n) - mean) < error && abs(squares / T(n) - square) < error;
}

@test
pipeline _distributions_have_their_moments() {
    var singles: f32[2000];
    var doubles: f64[2000];
    fill_uniform(singles, 1);
    fill_normal(doubles, 2);
    @assert(_has_moments(singles, 0.5, 1.0 / 3.0, 0.02));
    @assert(_has_moments(doubles, 0.0, 1.0, 0.1));
}

@test
pipeline _short_floats_follow_the_long_ones() {
    for i in 0..500 {
        let long = uniform::<f32>(3, i);
        @assert(f32(uniform::<f16>(3, i)) == floor(long * 2048.0) / 2048.0);
        @assert(f32(uniform::<bf16>(3, i)) == floor(long * 256.0) / 256.0);
        @assert(normal::<f16>(3, i) == f16(normal::<f32>(3, i)));
    }
}

@test
pipeline _a_normal_pair_is_uncorrelated() {
    var seconds: f32[2000];
    var products: f32[2000];
    for i in 0..2000 {
        let (first, second) = normal_pair::<f32>(4, i);
        (seconds[i], products[i]) = (second, first * second);
    }
    @assert(_has_moments(seconds, 0.0, 1.0, 0.1) && _has_moments(products, 0.0, 1.0, 0.2));
}
