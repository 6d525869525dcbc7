# Prints a page's blocks of one language.
# Usage: awk -v language=cuda|text [-v heading=WORD] [-v file=NAME] [-v number=N] -f extract.awk PAGE
# It takes only the blocks under a heading that has the WORD, that begin "// NAME", or that are the Nth.

/^## / { under = index(tolower($0), heading) }
/^```/ {
    taken = $0 == "```" language && (heading == "" || under) && (number == "" || ++count == number)
    first = FNR + 1
    next
}
taken && FNR == first && file != "" { taken = $0 == "// " file }
taken && FNR == first && language == "cuda" { printf "#line %d \"%s\"\n", FNR, FILENAME }

# In a program, the launches of show and the waits for them get calls that standin_kernel.h explains.
taken && heading != "" && language == "cuda" {
    if (/^ *show<<</)
        $0 = $0 " show_on_standin(weights, " (/stream>>>/ ? "stream" : "nullptr") ");"
    gsub(/cuda(Device|Stream)Synchronize\([a-z]*\)/, "print_on_standin(&)")
}
taken { print; found = 1 }

END { exit !found }
