# CUONCE_OPTIONAL(NAME, HEADER)
# Sets the Automake conditional NAME, and defines HAVE_NAME, where HEADER compiles.
AC_DEFUN([CUONCE_OPTIONAL], [
AC_CHECK_HEADER([$2], [have_$1=yes; AC_DEFINE([HAVE_$1])], [have_$1=no], [#include <math.h>])
AM_CONDITIONAL([$1], [test "$have_$1" = yes])
])
