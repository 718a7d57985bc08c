/* Preloaded into an app, this imports the Python module that PROBE_MODULE names once the app's
 * main loop has started. GTK and Qt both use GLib's loop. */

#include <dlfcn.h>
#include <stdlib.h>

static int start_probe(void *unused) {
    (void)unused;
    /* The app's children are not probed. */
    unsetenv("LD_PRELOAD");
    void *python = dlopen(LIBPYTHON, RTLD_NOW | RTLD_GLOBAL);
    if (!python) abort();
    void (*initialize)(int) = dlsym(python, "Py_InitializeEx");
    int (*run)(const char *) = dlsym(python, "PyRun_SimpleString");
    void *(*release_lock)(void) = dlsym(python, "PyEval_SaveThread");
    initialize(0);
    if (run("import os; __import__(os.environ['PROBE_MODULE']).start()")) abort();
    release_lock();
    return 0;
}

__attribute__((constructor)) static void schedule(void) {
    void *glib = dlopen("libglib-2.0.so.0", RTLD_NOW);
    if (!glib) abort();
    unsigned (*when_idle)(int (*)(void *), void *) = dlsym(glib, "g_idle_add");
    when_idle(start_probe, NULL);
}
