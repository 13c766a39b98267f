// Loads a library, has threads call it, and unloads it while they and OpenMP's threads live on.

#include <assert.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdint.h>

enum { LARGE = 300001 };

static void *load_call_and_unload(void *path) {
    static float x[LARGE], out[LARGE];
    void *library = dlopen(path, RTLD_NOW);
    assert(library);
    int (*round_trip)(float *, int64_t, int64_t) = dlsym(library, "work_round_trip");
    int (*scale)(float *, const float *, float, int64_t) = dlsym(library, "work_scale");
    float last = ++x[LARGE - 1];
    assert(round_trip(x, LARGE, LARGE) == 0 && scale(out, x, 2, LARGE) == 0);
    assert(out[LARGE - 1] == 2 * last);
    assert(dlclose(library) == 0);
    return 0;
}

int main(void) {
    for (int round = 0; round < 3; round++) {
        pthread_t thread;
        load_call_and_unload("./work.so");
        assert(!pthread_create(&thread, 0, load_call_and_unload, "./work.so"));
        pthread_join(thread, 0);
    }
}
