/* The functions, compiled for one instruction set. */
#ifndef EXTRANGE_CPU_FUNCTIONS_H
#define EXTRANGE_CPU_FUNCTIONS_H

#include "../function_list.h"
#include "../start.h"

#include <extrange/number.h>

#define ERI_MEMBER(name, result, parameters) result (*(name))(parameters(ERI_AS_VALUE));
struct eri_functions {
    ERI_FUNCTIONS(ERI_MEMBER)
};
#undef ERI_MEMBER

ERI_DECLARE_PER_ISA(struct eri_functions, eri_functions);

#endif
