#include "said.h"

#include "tests/support/scenario.h"

#include <string.h>
#include <unistd.h>

int lines_with(const char *text)
{
    char all[1 << 14], *rest;
    const ssize_t length = pread(STDERR_FILENO, all, sizeof all - 1, 0);
    CHECK(length >= 0);
    all[length] = '\0';
    int count = 0;
    for (const char *line = strtok_r(all, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        CHECK(strstr(line, "cuonce: ") == line);
        count += strstr(line, text) != NULL;
    }
    return count;
}

void forget_lines(void)
{
    CHECK(ftruncate(STDERR_FILENO, 0) == 0 && lseek(STDERR_FILENO, 0, SEEK_SET) == 0);
}

void said_only(const char *text)
{
    CHECK(lines_with("") == 1 && lines_with(text) == 1);
    forget_lines();
}
