/* Code that is loaded at run time. Only the declarations in a PTX text are read. */
#include "model.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Integers, and floats as nvcc prints them: 0f or 0d, and then their bits in hexadecimal. */
static void read_initialiser(const struct entry *variable, size_t width, const char *line)
{
    line += strcspn(line, "=;");
    if (*line != '=')
        return;
    unsigned char *const bytes = zeroed(variable->size);
    for (size_t at = 0; at < variable->size; at += width) {
        line += strspn(line, "={, ");
        const bool is_float = line[0] == '0' && line[1] && strchr("fFdD", line[1]);
        char *end;
        const uint64_t value = strtoull(line + (is_float ? 2 : 0), &end, is_float ? 16 : 0);
        memcpy(bytes + at, &value, width);
        line = end;
    }
    add_initialiser(variable->address, bytes, variable->size, NULL);
    free(bytes);
}

/* A declaration that starts in the first column is the module's, and an indented one is not. */
static void declare(struct module *module, const char *line)
{
    char space[8], bits[4], name[256], count[24] = "1";
    if (strncmp(line, ".visible ", strlen(".visible ")) == 0)
        line += strlen(".visible ");
    if (sscanf(line, ".%7s .align %*s .%*[bfsu]%3[0-9] %255[^[; =][%23[0-9]", space, bits, name,
               count) >= 3) {
        const size_t width = strtoul(bits, NULL, 10) / 8;
        add_entry(module, NULL, name, width * strtoul(count, NULL, 10),
                  strcmp(space, "const") == 0);
        read_initialiser(module->entries, width, line);
    } else if (sscanf(line, ".entry %255[^( ]", name) == 1) {
        add_entry(module, NULL, name, 0, false);
    }
}

int load_ptx(void **handle, const char *text, bool in_context)
{
    if (in_context)
        PASS(usable(NULL));
    if (!strstr(text, ".version"))
        return CUDA_ERROR_INVALID_IMAGE;
    struct module *const module = add_module();
    for (const char *end = strchr(text, '\n'); end; end = strchr(end + 1, '\n'))
        declare(module, end + 1);
    module->registered = true;
    *handle = &module->handle;
    if (!in_context)
        return 0;
    module->context = current->storage;
    return load(module, module->context);
}
