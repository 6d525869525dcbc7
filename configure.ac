AC_PREREQ([2.69])
AC_INIT([cuonce], [0.3.0])
# libtool's CURRENT:REVISION:AGE, for both libraries.
AC_SUBST([VERSION_INFO], [1:0:0])
AC_CONFIG_SRCDIR([include/cuonce/status.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([m4])
AC_REQUIRE_AUX_FILE([tap-driver.sh])

# The rules for nvcc use GNU make's patterns and target-specific variables.
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])
AM_MAINTAINER_MODE([enable])

AC_PROG_CC
AC_PROG_CXX
AC_PROG_AWK
LT_INIT([pic-only])
AM_CONDITIONAL([SHARED], [test "$enable_shared" = yes])
AM_CONDITIONAL([STATIC], [test "$enable_static" = yes])

AC_ARG_ENABLE([extrange],
  [AS_HELP_STRING([--disable-extrange], [build libcuonce alone])], [], [enable_extrange=yes])
AM_CONDITIONAL([EXTRANGE], [test "$enable_extrange" != no])
AM_COND_IF([EXTRANGE], [AC_DEFINE([HAVE_EXTRANGE])])
AM_CONDITIONAL([X86_64], [test "$host_cpu" = x86_64])

CUONCE_CUDA

# For tests and benchmarks alone: neither library links any of these.
CUONCE_OPTIONAL([MPFR], [mpfr.h])
CUONCE_OPTIONAL([GSL], [gsl/gsl_sf_gamma.h])
AC_LANG_PUSH([C++])
CUONCE_OPTIONAL([DPE], [fplll/nr/dpe.h])
CUONCE_OPTIONAL([EIGEN], [eigen3/Eigen/Core])
AC_LANG_POP([C++])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT

AC_MSG_NOTICE([CUDA: $cuda_summary])
