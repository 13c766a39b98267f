/* Makes NAME.so a Python extension module that runs NAME.py as its body.
 *
 * The declarations are those of CPython's stable ABI, so no Python is needed to compile this.
 * They are weak, so none is needed to link or load the library either. */

#include <stddef.h>

struct slot {
    int kind;
    int (*function)(void *);
};

struct module_definition {
    ptrdiff_t references;
    void *type, *init;
    ptrdiff_t index;
    void *copy;
    const char *name, *doc;
    ptrdiff_t state_size;
    void *methods;
    struct slot *slots;
    void *traverse, *clear, *free;
};

enum { Py_mod_exec = 2, Py_file_input = 257 };

__attribute__((weak)) void *PyModuleDef_Init(struct module_definition *);
__attribute__((weak)) void *PyModule_GetDict(void *);
__attribute__((weak)) void *PyRun_StringFlags(const char *, int, void *, void *, void *);
__attribute__((weak)) void Py_DecRef(void *);

static int run_python_file(void *module) {
    void *globals = PyModule_GetDict(module);
    void *result = PyRun_StringFlags(
        "exec(__import__('importlib.machinery').machinery"
        ".SourceFileLoader(__name__, __file__[:-len('so')] + 'py').get_code(__name__))",
        Py_file_input, globals, globals, NULL);
    Py_DecRef(result);
    return result ? 0 : -1;
}

static struct slot slots[] = {{Py_mod_exec, run_python_file}, {0, NULL}};
static struct module_definition definition = {.references = 1, .name = "kcc", .slots = slots};
