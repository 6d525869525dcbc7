/* Reads chi-square statistics, one a line, and prints each with its p-value and -log10 of that.

       $ echo 10605 | chisq_pvalues 9
       10605   1.32995e-2291   2290.87617

   The argument is the degrees of freedom, 1 by default. A bad line gets a message, the rest are
   still printed, and the exit status is 1. */
#include <extrange.h>

#include <stdio.h>

enum { LINE_SIZE = 1024 };

/* What a spreadsheet may put around a number. A comma before it could be a decimal comma. */
static const char before[] = " \t\"", after[] = " \t\",";

/* Whether the `length` bytes hold one number and nothing else. */
static bool read_number(const char *text, size_t length, double *number)
{
    const char *const start = text + strspn(text, before);
    char *end;
    *number = er_to_double(er_parse(start, &end));
    return end != start && end + strspn(end, after) == text + length && !isnan(*number);
}

/* Reads up to LF, CRLF or CR, and keeps what fits. Returns false at the end of the input. */
static bool read_line(char line[LINE_SIZE], size_t *length)
{
    int c;
    for (*length = 0; (c = getchar()) != EOF && c != '\n' && c != '\r'; ++*length)
        if (*length < LINE_SIZE - 1)
            line[*length] = (char)c;
    line[*length < LINE_SIZE ? *length : LINE_SIZE - 1] = '\0';
    const int next = c == '\r' ? getchar() : '\n';
    if (next != '\n')
        ungetc(next, stdin);
    return c != EOF || *length > 0;
}

/* Prints the line's result, or returns what is wrong with it. */
static const char *print_result(const char *line, size_t length, double df)
{
    double statistic;
    if (!read_number(line, length, &statistic))
        return "is not a number: write one a line, such as 1234.5, in ASCII or UTF-8";
    if (statistic < 0)
        return "is negative, which a chi-square statistic cannot be";
    const er_t p = er_chisq_tail(statistic, df);
    if (er_isnan(p))
        return "has no p-value that can be trusted with so many degrees of freedom";
    char text[ER_FORMAT_SIZE];
    er_format(text, sizeof text, p, 6);
    printf("%.15g\t%s\t%.9g\n", statistic, text, fabs(er_log10(p)));
    return NULL;
}

int main(int argc, char **argv)
{
    double df = 1;
    if (argc > 2 || (argc == 2 && !read_number(argv[1], strlen(argv[1]), &df)) || df <= 0 ||
        isinf(df)) {
        fputs("usage: chisq_pvalues [DF] <statistics, where DF is a positive number\n", stderr);
        return 2;
    }

    char line[LINE_SIZE];
    size_t length, printed = 0, refused = 0;
    for (size_t number = 1; read_line(line, &length); number++) {
        /* Spreadsheets start a UTF-8 file with a byte order mark. */
        const size_t mark = strncmp(line, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
        if (mark + strspn(line + mark, " \t") == length)
            continue;
        const char *const fault = length < LINE_SIZE ? print_result(line + mark, length - mark, df)
                                                     : "starts a line too long to be one number";
        if (fault)
            fprintf(stderr, "line %zu: \"%.40s\" %s\n", number, line + mark, fault);
        refused += fault != NULL;
        printed += fault == NULL;
    }
    if (ferror(stdin) || fflush(stdout) != 0 || ferror(stdout)) {
        perror("chisq_pvalues");
        return 1;
    }
    if (printed + refused == 0)
        fputs("the input holds no statistics\n", stderr);
    return printed == 0 || refused > 0;
}
