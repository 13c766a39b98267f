// Prints the time of a launch with next to no work, as the best of several batches.

#include <math.h>
#include <omp.h>
#include <stdio.h>

#include "empty.h"

enum { BATCHES = 20, LAUNCHES = 10000, MOST_ITEMS = 1024 };

int main(void) {
    static int32_t out[MOST_ITEMS];
    const int sizes[] = {0, 1, MOST_ITEMS};
    for (size_t size = 0; size < sizeof sizes / sizeof *sizes; size++) {
        double best = INFINITY;
        for (int batch = 0; batch < BATCHES; batch++) {
            double start = omp_get_wtime();
            for (int launch = 0; launch < LAUNCHES; launch++) {
                if (empty_touch(out, sizes[size]) != KCC_OK) {
                    fprintf(stderr, "%s\n", kcc_last_error());
                    return 1;
                }
            }
            best = fmin(best, omp_get_wtime() - start);
        }
        printf("%4d items: %.0f ns a launch\n", sizes[size], best / LAUNCHES * 1e9);
    }
    return 0;
}
