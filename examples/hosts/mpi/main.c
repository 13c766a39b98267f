// Heat spreads over a plate from its left edge. Each rank has a strip of rows, and any number of
// ranks gives the same bits.

#include <inttypes.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "heat.h"

enum { ROWS = 101, COLS = 131, STEPS = 200 };

typedef double Row[COLS];

// `rows` rows from `first` on, between two halo rows.
static Row *new_strip(int first, int rows) {
    Row *strip = calloc(rows + 2, sizeof(Row));
    if (!strip) MPI_Abort(MPI_COMM_WORLD, 1);
    for (int row = 0; row < rows; row++) strip[row + 1][0] = 100 + first + row;
    return strip;
}

static void shift(const Row from, int to_rank, Row into, int from_rank) {
    MPI_Sendrecv(from, COLS, MPI_DOUBLE, to_rank, 0, into, COLS, MPI_DOUBLE, from_rank, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

// A sum of integers, which does not depend on how the rows are shared out.
static uint64_t checksum(Row *strip, int first, int rows) {
    uint64_t sum = 0, bits;
    for (int cell = 0; cell < rows * COLS; cell++) {
        memcpy(&bits, &strip[1 + cell / COLS][cell % COLS], sizeof bits);
        sum += bits * (2 * (uint64_t)(first * COLS + cell) + 1);
    }
    return sum;
}

int main(int argc, char **argv) {
    int level, rank, ranks;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (ranks > ROWS) MPI_Abort(MPI_COMM_WORLD, 1);
    int first = ROWS * rank / ranks, rows = ROWS * (rank + 1) / ranks - first;
    int above = rank > 0 ? rank - 1 : MPI_PROC_NULL;
    int below = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL;

    Row *now = new_strip(first, rows), *next = new_strip(first, rows);
    for (int step = 0; step < STEPS; step++) {
        shift(now[1], above, now[rows + 1], below);
        shift(now[rows], below, now[0], above);
        if (heat_step(*next, *now, 0.2, rows + 2, COLS) != KCC_OK) {
            fprintf(stderr, "%s\n", kcc_last_error());
            MPI_Abort(MPI_COMM_WORLD, 1);
        }
        Row *before = now;
        now = next;
        next = before;
    }

    uint64_t own = checksum(now, first, rows), all;
    MPI_Reduce(&own, &all, 1, MPI_UINT64_T, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0) printf("checksum %016" PRIx64 " after %d steps\n", all, STEPS);
    free(now);
    free(next);
    return MPI_Finalize();
}
