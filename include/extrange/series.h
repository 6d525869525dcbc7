#ifndef EXTRANGE_SERIES_H
#define EXTRANGE_SERIES_H

#endif
