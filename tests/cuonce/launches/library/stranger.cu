#include "stranger.h"

const struct stranger stranger = {reinterpret_cast<const void *>(unrelated_probe), launch_by};
