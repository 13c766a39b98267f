// Filters a chequerboard and writes it to picture.pgm.
//
//   kcc picture.k -o picture.o -o picture.h && cc main.c picture.o -fopenmp -lm && ./a.out

#include <stdio.h>

#include "picture.h"

enum { HEIGHT = 300, WIDTH = 400, SQUARE = 25 };

int main(void) {
    static uint8_t board[HEIGHT][WIDTH], picture[HEIGHT][WIDTH];
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++) board[y][x] = (y / SQUARE + x / SQUARE) % 2 ? 230 : 30;

    if (picture_filter(*picture, *board, 3.0f, HEIGHT, WIDTH) != KCC_OK) {
        fprintf(stderr, "%s\n", kcc_last_error());
        return 1;
    }

    FILE *file = fopen("picture.pgm", "wb");
    if (!file || fprintf(file, "P5\n%d %d\n255\n", WIDTH, HEIGHT) < 0 ||
        fwrite(picture, sizeof picture, 1, file) != 1 || fclose(file) != 0) {
        perror("picture.pgm");
        return 1;
    }
    return 0;
}
