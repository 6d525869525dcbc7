#ifndef EXTRANGE_TEXT_H
#define EXTRANGE_TEXT_H

#endif
