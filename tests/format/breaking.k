kernel range_on_its_own_line(out: f32[rows, columns], @const x: f32[rows, columns]) over (rows, columns) {
    let (r, c) = @index(global);
    out[r, c] = x[max(r - 1, 0), c] * 0.25 + x[min(r + 1, rows - 1), c] * 0.25 + x[r, max(c - 1, 0)] * 0.5;
}
kernel a_parameter_a_line(out: f32[rows, columns], @const first: f32[rows, columns], @const second: f32[rows, columns]) over (rows, columns) { }
fn a_last_comma_breaks_a_list(a: f32, b: f32,) {}
fn lambdas() {
    each(n, |i| { t[i] = 1; u[i] = 2; });
    let chosen = if a_condition_with_a_long_name { the_first_of_two_long_values } else { the_second_one };
}
const WEIGHTS: f32[12] = [0.001953125, 0.017578125, 0.0703125, 0.1640625, 0.24609375, 0.24609375, 0.1640625, 0.0703125, 0.017578125, 0.001953125, -1.0, -2.0];
