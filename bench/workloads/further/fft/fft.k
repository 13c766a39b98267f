const N = 512;
const HALF = N / 2;

struct Complex { re: f32, im: f32 }

fn times(a: Complex, b: Complex) -> Complex {
    return Complex(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re);
}

/// The Fourier transform of each row, by Stockham's radix-2 steps.
@workgroup(HALF)
kernel fft(out: Complex[rows, N], @const x: Complex[rows, N], @const roots: Complex[HALF])
    over groups(rows)
{
    @localmem cells: Complex[N];
    let row = @index(group);
    let l = @index(local);
    var a = x[row, l];
    var b = x[row, l + HALF];
    @uniform span = 1;
    while span < N {
        let k = l & (span - 1);
        let turned = times(b, roots[k * (HALF / span)]);
        cells[2 * l - k] = a + turned;
        cells[2 * l - k + span] = a - turned;
        @synchronize;
        a = cells[l];
        b = cells[l + HALF];
        @synchronize;
        span *= 2;
    }
    out[row, l] = a;
    out[row, l + HALF] = b;
}
