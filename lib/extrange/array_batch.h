/* The batch of an array call, from its parameters out, n and the named inputs. */
#ifndef EXTRANGE_ARRAY_BATCH_H
#define EXTRANGE_ARRAY_BATCH_H

#include "batch.h"

#define ERI_BATCH(reduces, ...) \
    (&(const struct eri_batch){__func__, n, {ERI_ARRAY(out), __VA_ARGS__}, reduces})
#define ERI_MAP_OF_X ERI_BATCH(false, ERI_ARRAY(x))
#define ERI_MAP_OF_X_Y ERI_BATCH(false, ERI_ARRAY(x), ERI_ARRAY(y))
#define ERI_REDUCTION_OF_X ERI_BATCH(true, ERI_ARRAY(x))
#define ERI_REDUCTION_OF_X_Y ERI_BATCH(true, ERI_ARRAY(x), ERI_ARRAY(y))

#endif
