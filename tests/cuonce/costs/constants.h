/* Two scoped groups, of 30 constants and of 300. */
#ifndef TESTS_COSTS_CONSTANTS_H
#define TESTS_COSTS_CONSTANTS_H

#include <cuonce.h>

// clang-format off
#define TEN(X, group, name) \
    X(group, name##0) X(group, name##1) X(group, name##2) X(group, name##3) X(group, name##4) \
    X(group, name##5) X(group, name##6) X(group, name##7) X(group, name##8) X(group, name##9)
#define THIRTY(X, group, name) TEN(X, group, name##0) TEN(X, group, name##1) TEN(X, group, name##2)
#define FOR_FEW(X) THIRTY(X, few, few_0)
#define FOR_MANY(X) \
    THIRTY(X, many, many_0) THIRTY(X, many, many_1) THIRTY(X, many, many_2) THIRTY(X, many, many_3) \
    THIRTY(X, many, many_4) THIRTY(X, many, many_5) THIRTY(X, many, many_6) THIRTY(X, many, many_7) \
    THIRTY(X, many, many_8) THIRTY(X, many, many_9)
// clang-format on

CUONCE_DECLARE_GROUP(few);
CUONCE_DECLARE_GROUP(many);
#define DECLARE(group, name) CUONCE_DECLARE(int, name);
FOR_FEW(DECLARE)
FOR_MANY(DECLARE)

#ifdef __cplusplus
extern "C" {
#endif
/* As compiled in copies.cu, which defines CUONCE_PER_FILE. */
cuonce_status begin_per_file(cuonce_scope *scope, cuonce_group *group, const cuonce_put *puts,
                             size_t count);
#ifdef __cplusplus
}
#endif

#endif
