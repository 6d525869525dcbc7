#define DEFINE_GROUP CUONCE_DEFINE_GROUP
#define EACH(of) of(p0) of(p1) of(p2) of(p3) of(p4) of(p5) of(p6) of(p7) of(p8) of(p9)
#include "groups.h"

const launch_calls ten_plain = {10, hooks, launch};
