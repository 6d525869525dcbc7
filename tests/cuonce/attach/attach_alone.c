/* A program with no .cu file: its constants are declared in C, and read by attached code alone. */
#include "tests/cuonce/fixture/code.h"
#include "tests/cuonce/fixture/observe.h"

CUONCE_DECLARE(float[2], line);
CUONCE_DECLARE(int, offset);
CUONCE_DEFINE_GROUP(shapes);
CUONCE_DEFINE(shapes, line, {0.5F, 2});
CUONCE_DEFINE_SCOPED_GROUP(calls);
CUONCE_DEFINE(calls, offset, 3);

static void use(enum code_kind kind)
{
    cuonce_scope scope;
    const cuonce_put put = CUONCE_WITH(offset, &(int){9}, sizeof(int));
    const struct code code = load_code(kind, "line:8 offset:4");
    OK(attach(&shapes, &code));
    OK(attach(&calls, &code));
    OK(cuonce_ensure(&shapes));
    CHECK(code_reads(&code, "line", (float[]){0.5F, 2}, NULL));
    OK(CUONCE_SET(line, &(float[2]){1, 4}));
    CHECK(code_reads(&code, "line", (float[]){1, 4}, NULL));
    OK(cuonce_begin_with(&scope, &calls, NULL, &put, 1));
    CHECK(code_reads(&code, "offset", &(int){9}, NULL));
    OK(cuonce_end(&scope));
    OK(cuonce_begin(&scope, &calls, NULL));
    CHECK(code_reads(&code, "offset", &(int){3}, NULL));
    OK(cuonce_end(&scope));
    OK(detach(&shapes, &code));
    OK(detach(&calls, &code));
    unload_code(&code);
}

static void library(void)
{
    use(LIBRARY);
}

static void module(void)
{
    use(MODULE);
}

/* Until then the group has no copy at all. */
static void used_before(void)
{
    cuonce_scope scope;
    const cuonce_put put = CUONCE_WITH(offset, &(int){9}, sizeof(int));
    OK(cuonce_ensure(&shapes));
    OK(cuonce_begin_with(&scope, &calls, NULL, &put, 1));
    OK(cuonce_end(&scope));
    use(LIBRARY);
}

static void no_device(void)
{
    static char handle;
    GIVES(CUONCE_NO_DEVICE, cuonce_attach_library(&shapes, (void *)&handle));
    GIVES(CUONCE_NO_DEVICE, cuonce_attach_module(&shapes, (void *)&handle));
    CHECK(cuonce_detach(&shapes, &handle) == CUONCE_MISUSE);
}

static const struct scenario scenarios[] = {
    {"constants declared in C reach a library", BOTH, library},
    {"constants declared in C reach a module", BOTH, module},
    {"code may be attached to groups that were in use with no copy", BOTH, used_before},
    {"with no device nothing is attached", HOST, no_device},
};
SCENARIO_MAIN(scenarios)
