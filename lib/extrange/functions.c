/* The three entry points of each function: one value, a host array and a device array. */
#include "cpu/functions.h"
#include "batch.h"
#include "cuda/launch.h"

#include <extrange/functions.h>

#define AS_ARRAY(type, name) ERI_ARRAY(name)
#define BATCH(parameters)                                                                \
    {                                                                                    \
        .function = __func__, .n = n, .arrays = { ERI_ARRAY(out), parameters(AS_ARRAY) } \
    }

#define SCALAR(name, result, parameters)                               \
    result er_##name(parameters(ERI_AS_VALUE))                         \
    {                                                                  \
        return ERI_PICK(eri_functions)->name(parameters(ERI_AS_NAME)); \
    }

#define HOST_ARRAY(name, result, parameters)                                          \
    cuonce_status er_array_##name(result out[], parameters(ERI_AS_POINTER), size_t n) \
    {                                                                                 \
        const struct eri_functions *const functions = ERI_PICK(eri_functions);        \
        const struct eri_batch batch = BATCH(parameters);                             \
        const cuonce_status status = eri_check_batch(&batch);                         \
        if (status != CUONCE_OK)                                                      \
            return status;                                                            \
        for (size_t i = 0; i < n; i++)                                                \
            out[i] = functions->name(parameters(ERI_AS_ELEMENT));                     \
        return CUONCE_OK;                                                             \
    }

#define DEVICE_ARRAY(name, result, parameters)                                       \
    ERI_IMPORT_KERNEL(name);                                                         \
    cuonce_status er_cuda_##name(result out[], parameters(ERI_AS_POINTER), size_t n, \
                                 cuonce_stream stream)                               \
    {                                                                                \
        const struct eri_batch batch = BATCH(parameters);                            \
        return eri_cuda_map(&batch, ERI_KERNEL(name), stream);                       \
    }

ERI_FUNCTIONS(SCALAR)
ERI_FUNCTIONS(HOST_ARRAY)
ERI_FUNCTIONS(DEVICE_ARRAY) /* NOLINT(readability-non-const-parameter): the kernel writes out */
