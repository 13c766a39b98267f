// Measures the math library against the C library's next wider type and prints a Markdown table.
//
// Usage: measure STRIDE SAMPLES [FUNCTION...]
//
// Every function gets all pairs of special values and SAMPLES seeded arguments in each type. One
// of a single f32 also gets every STRIDE-th bit pattern. Exits with 1 if a bound is exceeded.

#define _GNU_SOURCE
#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

enum { BATCH = 4096 };

int functions_singles(float *out, const float *x, const float *y, int32_t function, int64_t n);
int functions_doubles(double *out, const double *x, const double *y, int32_t function, int64_t n);

typedef struct {
    int digits, min_exponent, max_exponent;
} Format;

static const Format F32 = {FLT_MANT_DIG, FLT_MIN_EXP, FLT_MAX_EXP};
static const Format F64 = {DBL_MANT_DIG, DBL_MIN_EXP, DBL_MAX_EXP};

typedef struct {
    const char *name;
    double bound;
    double (*unary)(double);
    long double (*wide_unary)(long double);
    double (*binary)(double, double);
    long double (*wide_binary)(long double, long double);
} Function;

static double inverse_root(double x) { return 1 / sqrt(x); }
static long double inverse_rootl(long double x) { return 1 / sqrtl(x); }
static double log_gamma(double x) { return lgamma_r(x, &(int){0}); }
static long double log_gammal(long double x) { return lgammal_r(x, &(int){0}); }

#define UNARY(f, ulp) {.name = #f, .bound = ulp, .unary = f, .wide_unary = f##l}
#define BINARY(f, ulp) {.name = #f, .bound = ulp, .binary = f, .wide_binary = f##l}

// In the order of functions.k.
static const Function FUNCTIONS[] = {
    {.name = "rsqrt", .bound = 2, .unary = inverse_root, .wide_unary = inverse_rootl},
    UNARY(cbrt, 2), UNARY(exp, 2), UNARY(exp2, 2), UNARY(expm1, 2),
    UNARY(log, 2), UNARY(log2, 2), UNARY(log10, 2), UNARY(log1p, 2),
    UNARY(sin, 2), UNARY(cos, 2), UNARY(tan, 4), UNARY(asin, 2), UNARY(acos, 2), UNARY(atan, 2),
    UNARY(sinh, 2), UNARY(cosh, 2), UNARY(tanh, 2), UNARY(erf, 2), UNARY(erfc, 4),
    {.name = "lgamma", .bound = 4, .unary = log_gamma, .wide_unary = log_gammal},
    UNARY(tgamma, 4), BINARY(pow, 4), BINARY(hypot, 2), BINARY(atan2, 2), BINARY(fmod, 0),
};

typedef struct {
    double x, y;
} Arguments;

typedef struct {
    double error;
    Arguments at;
} Worst;

// Ties go to the lower argument, so that the table does not depend on the threads' order.
static Worst worse(Worst a, Worst b) {
    return b.error > a.error || (b.error == a.error && b.at.x < a.at.x) ? b : a;
}

#pragma omp declare reduction(worse : Worst : omp_out = worse(omp_out, omp_in)) \
    initializer(omp_priv = (Worst){0})

// An exact zero, infinity or NaN must be met exactly. An overflow counts as the first power of two
// that is out of range, and a result below `least` is measured in the ulp of `least`.
static double ulp_error(const Format *format, double got, long double exact, double least) {
    if (isnan(exact) || isnan(got)) return isnan(exact) && isnan(got) ? 0 : INFINITY;
    if (exact == 0 || isinf(exact))
        return got == exact && !signbit(got) == !signbit(exact) ? 0 : INFINITY;
    long double beyond = ldexpl(1, format->max_exponent);
    long double a = fminl(fmaxl(got, -beyond), beyond), b = fminl(fmaxl(exact, -beyond), beyond);
    int exponent = ilogbl(fmaxl(fabsl(b), least)) + 1;
    if (exponent < format->min_exponent) exponent = format->min_exponent;
    if (exponent > format->max_exponent) exponent = format->max_exponent;
    return (double)ldexpl(fabsl(a - b), format->digits - exponent);
}

// lgamma has zeros between its poles, where only its absolute error is bounded.
static double least_size(const Function *f, double x) { return f->unary == log_gamma && x < 0; }

static void require_success(int status) {
    if (status == 0) return;
    fprintf(stderr, "a kernel failed with status %d\n", status);
    exit(1);
}

// The ulp of `value` if it is normal, and else 0.
static double normal_ulp(float value) {
    union { float value; uint32_t bits; } power = {value};
    power.bits &= 0x7f800000;
    return isinf(power.value) ? 0 : (double)power.value * FLT_EPSILON;
}

static Worst measure_singles(const Function *f, const Arguments *at, int n, Worst worst) {
    float x[BATCH], y[BATCH], got[BATCH];
    for (int i = 0; i < BATCH; i++) x[i] = (float)at[i].x, y[i] = (float)at[i].y;
    require_success(functions_singles(got, x, y, (int32_t)(f - FUNCTIONS), n));
    for (int i = 0; i < n; i++) {
        double exact = f->unary ? f->unary(x[i]) : f->binary(x[i], y[i]);
        // Few results come near the worst, and sparing the others the slow measure saves hours.
        bool nearest = got[i] == (float)exact && !signbit(got[i]) == !signbit(exact);
        if ((nearest && worst.error > 0.5) || (isnan(got[i]) && isnan(exact))) continue;
        if (fabs(got[i] - exact) < worst.error * normal_ulp((float)(exact * (1 - FLT_EPSILON)))) continue;
        double error = ulp_error(&F32, got[i], exact, least_size(f, x[i]));
        worst = worse(worst, (Worst){error, {x[i], y[i]}});
    }
    return worst;
}

static Worst measure_doubles(const Function *f, const Arguments *at, int n, Worst worst) {
    double x[BATCH], y[BATCH], got[BATCH];
    for (int i = 0; i < BATCH; i++) x[i] = at[i].x, y[i] = at[i].y;
    require_success(functions_doubles(got, x, y, (int32_t)(f - FUNCTIONS), n));
    for (int i = 0; i < n; i++) {
        long double exact = f->unary ? f->wide_unary(x[i]) : f->wide_binary(x[i], y[i]);
        worst = worse(worst, (Worst){ulp_error(&F64, got[i], exact, least_size(f, x[i])), at[i]});
    }
    return worst;
}

// The arguments at a position of some sequence.
typedef Arguments Source(const Format *format, uint64_t position);

static Worst measure(const Function *f, const Format *format, Source *source, uint64_t count,
                     uint64_t stride) {
    Worst worst = {0};
#pragma omp parallel for schedule(dynamic, 4) reduction(worse : worst)
    for (uint64_t start = 0; start < count; start += BATCH * stride) {
        Arguments at[BATCH] = {0};
        int n = 0;
        for (uint64_t i = start; n < BATCH && i < count; i += stride) at[n++] = source(format, i);
        worst = (format == &F32 ? measure_singles : measure_doubles)(f, at, n, worst);
    }
    return worst;
}

static double from_bits(const Format *format, uint64_t bits) {
    union { uint32_t bits; float value; } single = {(uint32_t)bits};
    union { uint64_t bits; double value; } wide = {bits};
    return format == &F32 ? single.value : wide.value;
}

static Arguments bit_patterns(const Format *format, uint64_t position) {
    return (Arguments){from_bits(format, position), 0};
}

enum { SPECIAL_SIZES = 16, SPECIALS = 2 * SPECIAL_SIZES };

static double special(const Format *format, uint64_t position) {
    double epsilon = ldexp(1, 1 - format->digits), normal = ldexp(1, format->min_exponent - 1);
    double sizes[SPECIAL_SIZES] = {
        0, normal * epsilon, normal, 0.5, 1 - epsilon / 2, 1, 1 + epsilon, 2, 2.5, 3, 10,
        1 / epsilon + 1, ldexp(2 - epsilon, format->max_exponent - 1), INFINITY, NAN,
        // The f64 that is nearest to a multiple of pi/2.
        ldexp(6381956970095103, 797),
    };
    return position % 2 ? -sizes[position / 2] : sizes[position / 2];
}

static Arguments special_pairs(const Format *format, uint64_t position) {
    return (Arguments){special(format, position % SPECIALS), special(format, position / SPECIALS)};
}

// The high half of a linear congruential generator, twice, folded so that near seeds part at once.
static uint64_t random_bits(uint64_t *state) {
    uint64_t bits = 0;
    for (int half = 0; half < 2; half++) {
        *state = (*state ^ *state >> 29) * 0x9E3779B97F4A7C15 + 1;
        bits = bits << 32 | *state >> 32;
    }
    return bits;
}

static double within(uint64_t *state, double size) {
    return size * ldexp((double)(int64_t)random_bits(state), -63);
}

// Every size, the usual sizes, and the places where approximations tend to fail.
static double random_argument(const Format *format, uint64_t *state) {
    double small = ldexp(within(state, 1), -(int)(random_bits(state) % format->digits));
    switch (random_bits(state) % 10) {
    case 0:
    case 1: return from_bits(format, random_bits(state));
    case 2: return within(state, 1);
    case 3: return within(state, 2);
    case 4: return within(state, 8);
    case 5: return within(state, 30);
    case 6: return within(state, format->max_exponent + 2 * format->digits);
    case 7: return round(within(state, 3)) + small;
    case 8: return 1 / small;
    default: return M_PI_2 * round(exp2(fabs(within(state, format->digits))));
    }
}

static Arguments random_pairs(const Format *format, uint64_t position) {
    uint64_t state = position;
    double x = random_argument(format, &state);
    // The power of x that is anywhere in the format's range.
    double power = within(&state, 1.2 * format->max_exponent) / log2(fabs(x));
    switch (position % 4) {
    case 0: return (Arguments){x, random_argument(format, &state)};
    case 1: return (Arguments){x, x * within(&state, 4)};
    case 2: return (Arguments){fabs(x), power};
    default: return (Arguments){x, round(power)};
    }
}

// Prints two cells, and returns whether the bound holds.
static bool report(const Function *f, const Format *format, uint64_t stride, uint64_t samples) {
    Worst worst = measure(f, format, special_pairs, SPECIALS * SPECIALS, 1);
    worst = worse(worst, measure(f, format, random_pairs, samples, 1));
    if (format == &F32 && f->unary)
        worst = worse(worst, measure(f, format, bit_patterns, UINT64_C(1) << 32, stride));

    bool holds = worst.error <= f->bound;
    printf(" %.2f%s |", ceil(worst.error * 100) / 100, holds ? "" : " (too large)");
    if (worst.error > 0) printf(f->unary ? " `%a`" : " `%a, %a`", worst.at.x, worst.at.y);
    printf(" |");
    return holds;
}

static const Function *find(const char *name) {
    for (size_t i = 0; i < COUNT(FUNCTIONS); i++)
        if (strcmp(FUNCTIONS[i].name, name) == 0) return &FUNCTIONS[i];
    fprintf(stderr, "there is no function named %s\n", name);
    exit(2);
}

static uint64_t positive(const char *text) {
    char *end;
    long long value = strtoll(text, &end, 10);
    if (*end == '\0' && value > 0 && value <= UINT32_MAX) return (uint64_t)value;
    fprintf(stderr, "%s is not a number from 1 to %u\n", text, UINT32_MAX);
    exit(2);
}

int main(int argc, char **argv) {
    if (argc < 3) {
        fprintf(stderr, "usage: %s STRIDE SAMPLES [FUNCTION...]\n", argv[0]);
        return 2;
    }
    uint64_t stride = positive(argv[1]), samples = positive(argv[2]);
    size_t named = (size_t)argc - 3;
    bool all_hold = true;
    puts("| function | bound | `f32` | at | `f64` | at |\n|---|---|---|---|---|---|");
    for (size_t i = 0; i < (named ? named : COUNT(FUNCTIONS)); i++) {
        const Function *f = named ? find(argv[3 + i]) : &FUNCTIONS[i];
        printf("| `%s` | %g |", f->name, f->bound);
        all_hold &= report(f, &F32, stride, samples);
        all_hold &= report(f, &F64, stride, samples);
        puts("");
        fflush(stdout);
    }
    return all_hold ? 0 : 1;
}
