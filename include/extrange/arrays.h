#ifndef EXTRANGE_ARRAYS_H
#define EXTRANGE_ARRAYS_H

#endif
