#include <stdio.h>

#include "saxpy.h"

enum { N = 1000000 };

static float x[N], y[N];

int main(void) {
    for (int i = 0; i < N; i++) {
        x[i] = (float)i;
        y[i] = 1;
    }
    if (blas_saxpy(y, x, 2, N) != KCC_OK) {
        fprintf(stderr, "%s\n", kcc_last_error());
        return 1;
    }
    printf("y = %.0f, %.0f, %.0f, ..., %.0f\n", y[0], y[1], y[2], y[N - 1]);
    return 0;
}
