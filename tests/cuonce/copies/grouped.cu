/* Declared and bound constants, and no per-thread symbol. */
#include "library.h"

#include <cstring>

int fills_run, fill_result;

static int fill(void *value, size_t size, void *text)
{
    __atomic_add_fetch(&fills_run, 1, __ATOMIC_RELAXED);
    memcpy(value, text, size);
    return fill_result;
}

static char filled_value[] = "filled.", context_value[] = "context", scoped_value[] = "scoped.",
            host_value[] = "mirror.";

CUONCE_DECLARE(char[TEXT_SIZE], declared);
CUONCE_DEFINE_GROUP(of_declared);
CUONCE_DEFINE(of_declared, declared, "defined");

static __constant__ char filled[TEXT_SIZE];
CUONCE_DEFINE_GROUP(of_filled);
CUONCE_BIND(of_filled, filled, fill, filled_value);

static __constant__ char unfilled[TEXT_SIZE] = "initial";
STARTS_AS(unfilled, "initial")
CUONCE_DEFINE_GROUP(of_unfilled);
CUONCE_BIND(of_unfilled, unfilled, nullptr, nullptr);

static __constant__ char mirrored[TEXT_SIZE];
CUONCE_DEFINE_GROUP(of_mirrored);
CUONCE_MIRROR(of_mirrored, mirrored, host_value);

static __device__ char on_device[TEXT_SIZE];
CUONCE_DEFINE_GROUP(of_on_device);
CUONCE_BIND(of_on_device, on_device, fill, filled_value);

static __constant__ char per_context[TEXT_SIZE];
CUONCE_DEFINE_GROUP(of_per_context);
CUONCE_BIND_PER_CONTEXT(of_per_context, per_context, fill, nullptr, context_value);

static __constant__ char in_scopes[TEXT_SIZE];
CUONCE_DEFINE_SCOPED_GROUP(of_in_scopes);
CUONCE_BIND(of_in_scopes, in_scopes, fill, scoped_value);

static __constant__ char neighbour[TEXT_SIZE];

static __constant__ char old_init[TEXT_SIZE] = "initial", old_fill[TEXT_SIZE] = "initial",
                         trigger[TEXT_SIZE];
STARTS_AS(old_init, "initial")
STARTS_AS(old_fill, "initial")

static int copy_in_init(void *)
{
    return cudaMemcpyToSymbol(old_init, "INIT", 4);
}

static int copy_in_fill(void *, size_t, void *)
{
    return cudaMemcpyToSymbolAsync(old_fill, "FILL", 4, 2);
}

CUONCE_DEFINE_GROUP(of_old_init);
CUONCE_BIND(of_old_init, old_init, nullptr, nullptr);
CUONCE_ON_FIRST_USE(of_old_init, copy_in_init, nullptr);
CUONCE_DEFINE_GROUP(of_old_fill);
CUONCE_BIND(of_old_fill, old_fill, nullptr, nullptr);
CUONCE_BIND(of_old_fill, trigger, copy_in_fill, nullptr);

LAUNCHER(declared)
LAUNCHER(filled)
LAUNCHER(unfilled)
LAUNCHER(mirrored)
LAUNCHER(on_device)
LAUNCHER(per_context)
LAUNCHER(in_scopes)
LAUNCHER(neighbour)
LAUNCHER(old_init)
LAUNCHER(old_fill)

#define CONSTANT(name, value) {VARIABLE(name), &of_##name, value}
const constant constants[KINDS] = {CONSTANT(declared, "defined"),  CONSTANT(filled, "filled."),
                                   CONSTANT(unfilled, "initial"),  CONSTANT(mirrored, "mirror."),
                                   CONSTANT(on_device, "filled."), CONSTANT(per_context, "context"),
                                   CONSTANT(in_scopes, "scoped.")};
const constant by_init = CONSTANT(old_init, "INITial"), by_fill = CONSTANT(old_fill, "inFILLl");
const variable neighbour_text = VARIABLE(neighbour);

cuonce_status set_filled(const char (&value)[TEXT_SIZE])
{
    return CUONCE_SET(filled, &value);
}

cuonce_status set_scoped(const char (&value)[TEXT_SIZE])
{
    return CUONCE_SET(in_scopes, &value);
}

cuonce_status put_scoped(cuonce_scope *scope, const char (&value)[TEXT_SIZE])
{
    return CUONCE_PUT(scope, in_scopes, value, sizeof value);
}

std::string value_of_filled()
{
    char value[TEXT_SIZE];
    return CUONCE_GET(filled, &value) == CUONCE_OK ? value : "a failure";
}
