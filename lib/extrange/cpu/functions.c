#include "functions.h"

#include <extrange/math/functions.h>

#define MEMBER(name, result, parameters) .name = eri_##name,
const struct eri_functions ERI_THIS_ISA(eri_functions) = {ERI_FUNCTIONS(MEMBER)};
