#!/bin/sh
# The manual's programs, which make has taken from the pages, print what the pages say.
. "${srcdir:?}/tests/support/tap.sh"

on_standin() {
    env -u CUDA_VISIBLE_DEVICES LD_LIBRARY_PATH="tests/standin${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}" "$@"
}

# as_shown NAME OUTPUT PROGRAM
as_shown() {
    check "$1 [stand-in]" prints "$2" on_standin "tests/manual/$3"
    check_on_gpu "$1 [CUDA]" prints "$2" "tests/manual/$3"
}

# step_output STEP
step_output() {
    awk -v language=text -v heading="$1" -f "$srcdir/tests/manual/extract.awk" "$srcdir/docs/tutorial.md"
}

# recipe_output WORD COLUMN: from the table under the heading of moving.md that has the word.
recipe_output() {
    awk -F '`' -v word="$1" -v column="$2" '/^## / { under = index(tolower($0), word) }
        under && /^\| `kernel:/ { print $(2 * column) }' "$srcdir/docs/moving.md"
}

steps=$(sed -n 's/^## \([0-9]*\)\. .*/\1/p' "$srcdir/docs/tutorial.md")
check 'the tutorial has steps' [ -n "$steps" ]
for step in $steps; do
    as_shown "the tutorial's step $step" "$(step_output "$step")" "step$step"
done

# recipe WORD NAME
recipe() {
    as_shown "moving.md: $2, in plain CUDA" "$(recipe_output "$1" 1)" "plain_$1"
    as_shown "moving.md: $2, until the lines are added" "$(recipe_output "$1" 2)" "ported_$1"
}
recipe constructor 'the constructor fails'
recipe reset 'a reset reads zeros'
recipe threads 'threads overwrite each other'
recipe another 'another file reads zeros'
finish
