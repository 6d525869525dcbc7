/* The linker makes the seam for a whole binary. So code that is timed with it and without it is
   built into two plug-ins, which share the benchmark's CUDA runtime. */
#ifndef BENCH_PLUGIN_H
#define BENCH_PLUGIN_H

#include <cstdlib>
#include <dlfcn.h>
#include <err.h>
#include <filesystem>

/* Loads a plug-in from libtool's folder beside this program, and finds one of its variables. */
template <class Type> const Type &from_plugin(const char *file, const char *variable)
{
    const auto folder = std::filesystem::read_symlink("/proc/self/exe").parent_path() / ".libs";
    void *const plugin = dlopen((folder / file).c_str(), RTLD_NOW);
    const void *const found = plugin ? dlsym(plugin, variable) : nullptr;
    if (!found)
        errx(EXIT_FAILURE, "%s", dlerror());
    return *static_cast<const Type *>(found);
}

#endif
