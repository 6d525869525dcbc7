#define DEFINE_GROUP CUONCE_DEFINE_SCOPED_GROUP
#define EACH(of) of(s0) of(s1) of(s2) of(s3) of(s4) of(s5) of(s6) of(s7) of(s8) of(s9)
#include "groups.h"

const launch_calls ten_scoped = {10, hooks, launch};
