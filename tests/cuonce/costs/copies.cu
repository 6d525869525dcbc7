#define CUONCE_PER_FILE
#include "constants.h"

cuonce_status begin_per_file(cuonce_scope *scope, cuonce_group *group, const cuonce_put *puts,
                             size_t count)
{
    return cuonce_begin_with(scope, group, nullptr, puts, count);
}
