/* A fresh identifier. As a system header, so that clang's -Wpedantic accepts __COUNTER__. */
#ifndef CUONCE_UNIQUE_H
#define CUONCE_UNIQUE_H

#if defined(__clang__) && __INCLUDE_LEVEL__ > 0
#pragma clang system_header
#endif

#define CUONCE_UNIQUE_ CUONCE_JOIN_(cuonce_local_, __COUNTER__)

#endif
