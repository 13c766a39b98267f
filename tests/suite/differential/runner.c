/* Makes the calls in a text file on a compiled library, and prints a line for each.
 *
 *     runner cpu|cuda LIBRARY < CALLS
 *
 * A call is a label, the export's number, the number of arguments, and then each of them:
 *
 *     word BITS                      a scalar
 *     struct BYTES                   a struct
 *     array SIZE PLACE PATTERN       SIZE bytes that repeat the bytes of PATTERN
 *
 * BYTES and PATTERN are a count and that many hexadecimal pairs. An array starts PLACE bytes into
 * a page, or ends with one if PLACE is -1. On the CPU the pages on both sides cannot be touched.
 * The line holds the label, the status, and after a success the digest of each array.
 */
#define _DEFAULT_SOURCE
#include <dlfcn.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST_ARGUMENTS = 256, GUARD_BYTE = 0xA5, SECONDS_A_CALL = 120 };
enum { KCC_DEVICE = 7, CUDA_ERROR_ASSERT = 710 };

struct array {
    unsigned char *room;
    size_t room_size, start, size;
    uint64_t device;
};

static void *driver;
static size_t page;

static void require(int holds, const char *what) {
    if (!holds) {
        fprintf(stderr, "runner: %s failed\n", what);
        exit(2);
    }
}

static void *symbol(void *library, const char *name) {
    void *found = dlsym(library, name);
    require(found != NULL, name);
    return found;
}

#define DRIVER(name, types, ...) ((int(*) types)symbol(driver, #name))(__VA_ARGS__)
#define MUST(name, types, ...) require(DRIVER(name, types, __VA_ARGS__) == 0, #name)

static void open_gpu(void) {
    int device;
    void *context;
    require((driver = dlopen("libcuda.so.1", RTLD_NOW)) != NULL, "loading libcuda.so.1");
    MUST(cuInit, (unsigned), 0);
    MUST(cuDeviceGet, (int *, int), &device, 0);
    MUST(cuDevicePrimaryCtxRetain, (void **, int), &context, device);
    MUST(cuCtxSetCurrent, (void *), context);
}

static unsigned char *read_bytes(size_t *count) {
    require(scanf("%zu", count) == 1, "reading a count");
    unsigned char *bytes = malloc(*count);
    for (size_t at = 0; at < *count; at++) require(scanf("%2hhx", &bytes[at]) == 1, "reading a byte");
    return bytes;
}

/* Returns the address that the library is to see. */
static uint64_t read_array(struct array *array) {
    long place;
    size_t period;
    require(scanf("%zu %ld", &array->size, &place) == 2, "reading an array");
    unsigned char *pattern = read_bytes(&period);
    array->room_size = (array->size / page + 2) * page;
    array->start = place < 0 ? array->room_size - array->size : (size_t)place;
    unsigned char *pages =
        mmap(NULL, array->room_size + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    require(pages != MAP_FAILED, "mmap");
    array->room = pages + page;
    require(mprotect(array->room, array->room_size, PROT_READ | PROT_WRITE) == 0, "mprotect");
    memset(array->room, GUARD_BYTE, array->room_size);
    for (size_t at = 0; at < array->size; at++) array->room[array->start + at] = pattern[at % period];
    free(pattern);
    if (!driver) return (uintptr_t)array->room + array->start;
    MUST(cuMemAlloc_v2, (uint64_t *, size_t), &array->device, array->room_size);
    MUST(cuMemcpyHtoD_v2, (uint64_t, void *, size_t), array->device, array->room, array->room_size);
    return array->device + array->start;
}

static void finish_array(struct array *array, int status) {
    if (driver && status == 0) {
        MUST(cuMemcpyDtoH_v2, (void *, uint64_t, size_t), array->room, array->device, array->room_size);
        MUST(cuMemFree_v2, (uint64_t), array->device);
    }
    uint64_t digest = 0;
    int guards_intact = 1;
    for (size_t at = 0; at < array->room_size; at++) {
        if (at - array->start < array->size)
            digest = (digest + array->room[at]) * 0x100000001B3;
        else
            guards_intact &= array->room[at] == GUARD_BYTE;
    }
    if (status == 0) printf(" %" PRIx64, digest);
    if (!guards_intact) printf(" wrote-outside");
    munmap(array->room - page, array->room_size + 2 * page);
}

int main(int argc, char **argv) {
    require(argc == 3, "reading the command line");
    page = (size_t)sysconf(_SC_PAGESIZE);
    if (strcmp(argv[1], "cuda") == 0) open_gpu();
    void *library = dlopen(argv[2], RTLD_NOW);
    require(library != NULL, library ? "" : dlerror());
    int (*call)(int, const uint64_t *) = (int (*)(int, const uint64_t *))symbol(library, "kcc_call");

    char label[64], kind[8];
    int number, count;
    while (scanf("%63s %d %d", label, &number, &count) == 3) {
        uint64_t words[MOST_ARGUMENTS];
        struct array arrays[MOST_ARGUMENTS], *next = arrays;
        require(count <= MOST_ARGUMENTS, "counting the arguments");
        for (int at = 0; at < count; at++) {
            size_t size;
            require(scanf("%7s", kind) == 1, "reading an argument");
            if (strcmp(kind, "array") == 0)
                words[at] = read_array(next++);
            else if (strcmp(kind, "struct") == 0)
                words[at] = (uintptr_t)read_bytes(&size);
            else
                require(scanf("%" SCNx64, &words[at]) == 1, "reading a word");
        }
        alarm(SECONDS_A_CALL);
        int status = call(number, words);
        int error = driver ? DRIVER(cuCtxSynchronize, (void), ) : 0;
        if (error) status = error == CUDA_ERROR_ASSERT ? KCC_DEVICE : -error;
        printf("result %s %d", label, status);
        for (struct array *array = arrays; array < next; array++) finish_array(array, status);
        printf("\n");
        fflush(stdout);
    }
    return 0;
}
