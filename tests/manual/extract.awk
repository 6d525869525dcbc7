# Prints a page's blocks of one language, or only those under the heading that starts "## STEP.".
# Usage: awk -v language=cuda|text [-v step=STEP] -f extract.awk PAGE

/^```/ {
    taken = $0 == "```" language && (step == "" || heading == step ".")
    if (taken && language == "cuda")
        printf "#line %d \"%s\"\n", FNR + 1, FILENAME
    next
}
/^## / { heading = $2 }

# The launches of the tutorial's kernel, and the waits for them, get calls that standin_kernel.h explains.
taken && step != "" && language == "cuda" {
    if (/^ *show<<</)
        $0 = $0 " show_on_standin(weights, " (/stream>>>/ ? "stream" : "nullptr") ");"
    gsub(/cuda(Device|Stream)Synchronize\([a-z]*\)/, "print_on_standin(&)")
}
taken { print; found = 1 }

END { exit !found }
