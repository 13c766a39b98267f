#include <stdio.h>

#include "blas.h"

int main(void) {
    const float x[3] = {1, 2, 3};
    float y[3] = {10, 20, 30};
    if (blas_saxpy(y, x, 2, 3) != KCC_OK) {
        fprintf(stderr, "%s\n", kcc_last_error());
        return 1;
    }
    printf("%g %g %g\n", y[0], y[1], y[2]);
    return 0;
}
