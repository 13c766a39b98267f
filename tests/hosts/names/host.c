#undef NDEBUG
#include <assert.h>
#include <complex.h>

#include "names.h"
#include "other.h"

/* A second time, as through another header. */
#include "names.h"

int main(void) {
    int32_t out[1];
    names_Error error;
    error.class_ = 1, error.type = 2, error.größe = 4, error.self = 8;
    assert(names_match(out, 16, 32, &error, 64, 128, 256, 1) == KCC_OK && out[0] == 511);
    assert(names_pass() == KCC_OK);

    names_Point point;
    const other_Error by = {3.0};
    assert(names_min(&point, out, 1) == KCC_OK && other_shift(&point, &by, 1) == KCC_OK);
    assert(point.x == 511 && point.y == 5);
    return 0;
}
