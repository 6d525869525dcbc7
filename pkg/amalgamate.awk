# Joins the files on the command line into one, with each header from include/cuonce/ in place of
# its first #include. The library's private headers are on the command line, in order.

function emit(path,    line, name) {
    while ((getline line < path) > 0) {
        if (line ~ /^#include <cuonce\//) {
            name = substr(line, 11, length(line) - 11)
            if (!seen[name]++)
                emit(include "/" name)
        } else if (line == "#include <cuonce.h>") {
            print "#include \"cuonce.h\""
        } else if (line !~ /^#include "/) {
            print line
        }
    }
    close(path)
}

BEGIN {
    for (i = 1; i < ARGC; i++)
        emit(ARGV[i])
}
