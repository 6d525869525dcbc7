/* The library that most of these scenarios copy to, file by file. */
#ifndef COPIES_LIBRARY_H
#define COPIES_LIBRARY_H

#include "text.h"

#include <cuonce.h>

#include <string>

/* threaded.cu: per-thread symbols. `job` and `option` start as "initial", and `each` as zeros. */
enum { SHEET_SIZE = 40000 };
extern const variable job_text, option_text, sheet_bytes, each_in_threaded;

/* unported.cu, which knows nothing of libcuonce. `foreign` starts as "initial". */
extern const variable foreign_text;
extern const variable *const job_by_extern; /* null without -rdc */

/* grouped.cu: a constant of each kind, each in a group of its own. */
struct constant {
    variable text;
    cuonce_group *group;
    const char *value;
};
enum { DECLARED, FILLED, UNFILLED, MIRRORED, ON_DEVICE, PER_CONTEXT, SCOPED, KINDS };
extern const constant constants[KINDS];
extern const variable neighbour_text; /* not libcuonce's */
extern int fills_run, fill_result;
cuonce_status set_filled(const char (&value)[TEXT_SIZE]);
cuonce_status set_scoped(const char (&value)[TEXT_SIZE]);
cuonce_status put_scoped(cuonce_scope *scope, const char (&value)[TEXT_SIZE]);
std::string value_of_filled();

/* An init copies "INIT" over the first, and a fill of that group "FILL" over the second. */
extern const constant by_init, by_fill;

/* default_stream.cu, which is compiled with a per-thread default stream. */
extern const variable each_in_default_stream, declared_elsewhere;
void copy_on_default_stream(const variable &to, const char (&value)[TEXT_SIZE], bool waits);
void read_on_default_stream(char (&value)[TEXT_SIZE], const variable &from, bool waits);
void replay_on_default_stream(cudaGraphExec_t graph);

#endif
