#define DEFINE_GROUP CUONCE_DEFINE_GROUP
#define EACH(of) of(scale)
#include "groups.h"

const launch_calls one_plain = {1, hooks, launch};
