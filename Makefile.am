ACLOCAL_AMFLAGS = -I m4

# WARNINGS and NVCC_WARNINGS are for the command line: make WARNINGS='-Wall -Werror'.
WARNINGS = -Wall -Wextra
AM_CPPFLAGS = -I$(srcdir)/include -I$(srcdir) -D_GNU_SOURCE $(CUDA_CPPFLAGS)
AM_CFLAGS = -std=c11 -pthread -fvisibility=hidden $(WARNINGS)
AM_CXXFLAGS = -std=c++17 -pthread -fvisibility=hidden $(filter-out %-prototypes,$(WARNINGS))

# Programs run from the build tree. With new tags LD_LIBRARY_PATH can select the stand-in runtime.
AM_LDFLAGS = -no-install -Wl,--enable-new-dtags $(addprefix -R,$(CUDA_LIBDIR))
# Each library looks for the others beside itself, so that a prefix can be moved.
LIBRARY_LDFLAGS = -no-undefined -version-info $(VERSION_INFO) -Wl,--enable-new-dtags \
	-Wl,-rpath,'$$ORIGIN'

lib_LTLIBRARIES =
noinst_LTLIBRARIES =
check_LTLIBRARIES =
check_PROGRAMS =
check_DATA =
EXTRA_PROGRAMS =
TESTS =
BENCHMARKS =
EXTRA_DIST = CONTRIBUTING.md README.md CMakeLists.txt quickstart .ci .clang-format .clang-tidy
CLEANFILES = $(EXTRA_PROGRAMS)

# Automake drops what a false conditional adds to EXTRA_DIST, but never what it adds to dist_*_DATA.
dist_noinst_DATA = $(EXTRA_DIST)

.PHONY: always amalgamation bench bench-programs demo

include build-aux/cuda.am
include include/local.am
include lib/cuonce/local.am
if EXTRANGE
include lib/extrange/local.am
endif
include pkg/local.am
include tests/local.am
include examples/local.am
include bench/local.am
include docs/local.am
