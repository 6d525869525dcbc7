/* The plug-in that shares its host's groups, compiled with the launch hook. */
#include "tests/cuonce/plugins/guest.cu"
