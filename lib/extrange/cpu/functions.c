#include "functions.h"

#include <extrange/internal/functions.h>

#define MEMBER(name, ...) .name = eri_##name,
const struct eri_functions ERI_THIS_ISA(eri_functions) = {ERI_FUNCTIONS(MEMBER)};
