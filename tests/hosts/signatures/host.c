#undef NDEBUG
#include <assert.h>
#include <string.h>

#include "signatures.h"

static void passes_scalars(void) {
    double out[6];
    assert(signatures_scalars(out, -128, 65535, UINT64_C(1) << 63, 1.5f, 0.1, true) == KCC_OK);
    assert(out[0] == -128 && out[1] == 65535 && out[2] == 9223372036854775808.0);
    assert(out[3] == 1.5 && out[4] == 0.1 && out[5] == 1);
}

static void passes_structs(void) {
    const signatures_Outer value = {true, {200, 0.25}, 0x3c00};
    signatures_Outer out[2];
    assert(signatures_fill(out, &value, 2) == KCC_OK);
    assert(out[1].flag && out[1].inner.tag == 200 && out[1].inner.weight == 0.25);
    assert(out[1].half == 0x3c00);
}

static void a_bad_index_names_its_line_and_stays_inside(void) {
    int32_t fenced[4] = {-1, 0, 0, -1};
    const int32_t x[3] = {5, 6, 7};
    int64_t at[2] = {2, 3};
    assert(signatures_gather(fenced + 1, x, at, 2, 3) == KCC_OUT_OF_BOUNDS);
    assert(strstr(kcc_last_error(), "signatures.k:41:") == kcc_last_error());
    assert(fenced[0] == -1 && fenced[2] == 0 && fenced[3] == -1);
    at[1] = 0;
    assert(signatures_gather(fenced + 1, x, at, 2, 3) == KCC_OK);
    assert(fenced[1] == 7 && fenced[2] == 5);
}

static void refuses_bad_arguments(void) {
    float y[2] = {0, 0};
    assert(signatures_saxpy(y, y, 1, 2) == KCC_OVERLAP);
    assert(signatures_saxpy(y, NULL, 1, 2) == KCC_BAD_ARGUMENT);
    assert(signatures_saxpy(y, y + 1, 1, -1) == KCC_BAD_ARGUMENT);
}

int main(void) {
    passes_scalars();
    passes_structs();
    a_bad_index_names_its_line_and_stays_inside();
    refuses_bad_arguments();
    return 0;
}
