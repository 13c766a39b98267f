// Calls compiled code in the hard circumstance that its argument names. Passes by exiting with 0.

#define _GNU_SOURCE
#include <assert.h>
#include <dirent.h>
#include <fenv.h>
#include <omp.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "work.h"

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

// Enough for a launch to use all threads.
enum { LARGE = 300001 };

static float *counting(int64_t n) {
    float *x = malloc(n * sizeof *x);
    for (int64_t i = 0; i < n; i++) x[i] = (float)i;
    return x;
}

// Makes a call fail and others succeed. `at` tells this thread's message from the others'.
static void *exercise(void *at) {
    float *x = counting(LARGE), *y = counting(LARGE);
    char index[32];
    snprintf(index, sizeof index, " %ld ", 1000 + (long)at);
    assert(work_pick(y, 1000 + (long)at, 1) == KCC_OUT_OF_BOUNDS);
    assert(work_round_trip(x, LARGE, LARGE) == KCC_OK);
    assert(work_scale(y, x, 2, LARGE) == KCC_OK);
    for (int64_t i = 0; i < LARGE; i++) assert(y[i] == 2 * (float)i);
    assert(work_count_on(y, x, LARGE) == KCC_OK);
    for (int64_t i = 0; i < LARGE; i++) assert(y[i] == 2 * i + i % 4);
    assert(strstr(kcc_last_error(), index));
    assert(work_pick(y, 1, LARGE) == KCC_OUT_OF_BOUNDS);
    free(x);
    free(y);
    return NULL;
}

static void *use_much_memory(void *unused) {
    static int64_t out[64 * 8];
    assert(work_roomy(out, 100, 64 * 8) == KCC_OK);
    for (int i = 0; i < 64 * 8; i++) assert(out[i] == 4 + i / 64 * 64);
    return exercise(unused);
}

static void in_threads(void *(*work)(void *), long count, size_t stack) {
    pthread_t threads[count];
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack);
    for (long i = 0; i < count; i++) assert(!pthread_create(&threads[i], &attributes, work, (void *)i));
    for (long i = 0; i < count; i++) pthread_join(threads[i], NULL);
}

static int living_threads(void) {
    DIR *tasks = opendir("/proc/self/task");
    int count = 0;
    for (struct dirent *entry; (entry = readdir(tasks));) count += entry->d_name[0] != '.';
    closedir(tasks);
    return count;
}

static void plain(void) {
    use_much_memory(NULL);
    assert(living_threads() >= omp_get_max_threads());
}

static void many_threads(void) { in_threads(exercise, 64, 1 << 20); }

static void small_stack(void) { in_threads(use_much_memory, 1, 128 << 10); }

static void parallel_region(void) {
#pragma omp parallel for num_threads(4)
    for (long i = 0; i < 8; i++) exercise((void *)i);
}

static void after_fork(void) {
    plain();
    pid_t child = fork();
    alarm(60);
    use_much_memory(NULL);
    if (child == 0) _exit(0);
    int status;
    assert(waitpid(child, &status, 0) == child && status == 0);
}

static void float_modes(void) {
    float *x = counting(LARGE), *y = counting(LARGE), *usual = counting(LARGE);
    const float subnormal = 1e-44f, inexact = 0.1f;
    for (int round = 0; round < 2; round++) {
        assert(work_scale(usual, x, round ? inexact : subnormal, LARGE) == KCC_OK);
        fenv_t before;
        fegetenv(&before);
        fesetround(FE_UPWARD);
#ifdef __x86_64__
        const unsigned modes = _mm_getcsr() | 0x8040, flags = 0x3f;
        _mm_setcsr(modes);
#endif
        assert(work_scale(y, x, round ? inexact : subnormal, LARGE) == KCC_OK);
#ifdef __x86_64__
        assert((_mm_getcsr() | flags) == (modes | flags));
#endif
        assert(fegetround() == FE_UPWARD);
        fesetenv(&before);
        assert(usual[1] != 0 && memcmp(y, usual, LARGE * sizeof *y) == 0);
    }
}

static void no_memory(void) {
    plain();
    assert(!setrlimit(RLIMIT_AS, &(struct rlimit){4L << 30, 4L << 30}));
    float x[2] = {1, 2};
    assert(work_round_trip(x, 4L << 30, 2) == KCC_NO_MEMORY);
    plain();
}

static long peak_kibibytes(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

static void million_launches(void) {
    float x[64] = {0};
    long before = 0;
    for (int call = 0; call < 501000; call++) {
        assert(work_round_trip(x, 64 + call % 100, 64) == KCC_OK);
        if (call == 1000) before = peak_kibibytes();
    }
    assert(peak_kibibytes() < before + 1024);
}

#define CIRCUMSTANCE(name) {#name, name}

static const struct {
    const char *name;
    void (*run)(void);
} CIRCUMSTANCES[] = {
    CIRCUMSTANCE(plain),           CIRCUMSTANCE(many_threads),     CIRCUMSTANCE(small_stack),
    CIRCUMSTANCE(parallel_region), CIRCUMSTANCE(after_fork),       CIRCUMSTANCE(float_modes),
    CIRCUMSTANCE(no_memory),       CIRCUMSTANCE(million_launches),
};

// Without an argument it tries each in a process of its own. That starts afresh, since launches
// use no threads after a bare `fork`.
int main(int argc, char **argv) {
    int failures = 0;
    for (size_t i = 0; i < sizeof CIRCUMSTANCES / sizeof *CIRCUMSTANCES; i++) {
        const char *name = CIRCUMSTANCES[i].name;
        if (argc == 1) {
            int status;
            if (fork() == 0) return execl(argv[0], argv[0], name, NULL);
            wait(&status);
            if (status) printf("%s: FAILED\n", name);
            fflush(stdout);
            failures += status != 0;
        } else if (strcmp(argv[1], name) == 0) {
            CIRCUMSTANCES[i].run();
            printf("%s: ok\n", name);
        }
    }
    return failures;
}
