/* A library of many files, as a plug-in. files_part.cu is linked once for each file.

   files_off.so has no seam, and its files define CUONCE_PER_FILE. files_one.so is the same with one
   file. files_on.so is built as a library is by default: with the seam, and no CUONCE_PER_FILE. */
#ifndef BENCH_FILES_H
#define BENCH_FILES_H

#include "reading.h"

#include <cuda_runtime_api.h>
#include <vector>

struct part {
    /* Three tables, in a plain group. */
    void (*own_hook)();
    void (*whole_hook)();
    void (*upload_by_hand)();
    void (*add_tables)(double *sum); /* launches a kernel that reads each of them */

    /* A gain, in a scoped group. A put gives it the value that is expected. */
    void (*launch)(cudaStream_t stream, reading wanted);
    void (*launch_in_scope)(cudaStream_t stream, reading wanted);
    void (*put_and_launch)(cudaStream_t stream, reading wanted);

    /* Its peer, a bare __constant__. */
    void (*copy_bare)(cudaStream_t stream, int value);
    void (*launch_bare)(cudaStream_t stream, reading wanted);

    const part *next;
};

struct library {
    const part *parts;    /* each adds itself as it loads */
    void (*empty_hook)(); /* of a group with no constants */
    void (*set_scalar)(int value);
    void (*set_gain)(int value);
    void (*put_everywhere_and_launch)(const part &file, cudaStream_t stream, reading wanted);

    std::vector<const part *> files() const
    {
        std::vector<const part *> all;
        for (const part *file = parts; file; file = file->next)
            all.push_back(file);
        return all;
    }

    /* The file that a user of one kernel calls. */
    const part &chosen() const
    {
        const std::vector<const part *> all = files();
        return *all[all.size() / 2];
    }
};

extern "C" __attribute__((visibility("default"))) library this_library;

#endif
