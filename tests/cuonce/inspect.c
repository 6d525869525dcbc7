/* cuonce_report, cuonce_verify and CUONCE_LOG. */
#include "fixture/fixture.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char text[8192];

static void read_text(FILE *file)
{
    CHECK(fseek(file, 0, SEEK_SET) == 0);
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
}

static void take_report(void)
{
    FILE *const file = tmpfile();
    CHECK(file);
    OK(cuonce_report(file));
    read_text(file);
}

static void report(void)
{
    take_report();
    CHECK(strstr(text, "group plain: plain, uploads 0\n  constant weights: 12 bytes, not filled"));
    CHECK(strstr(text, "file_b.cu\n") && strstr(text, "group scoped: scoped") &&
          !strstr(text, " on device"));
    CHECK(strstr(text, "constant table: 16 bytes, per context"));
    OK(cuonce_ensure(&plain));
    OK(CUONCE_SET(weights, &first_weights));
    create_context();
    OK(cuonce_ensure(&plain));
    take_report();
    CHECK(strstr(text, "group plain: plain, uploads 3\n") &&
          strstr(text, "roots: 2048 bytes, filled"));
    CHECK(strstr(text, " on device 0 (") && strstr(text, "): uploads 2\n") &&
          strstr(text, "): uploads 1\n"));
}

static void verify(void)
{
    const double wrong = -1;
    OK(cuonce_verify(&plain));
    OK(cuonce_verify(&scoped));
    CUDA(cudaMemcpyToSymbolAsync(file_b.roots.symbol, &wrong, sizeof wrong, 80,
                                 cudaMemcpyHostToDevice, NULL));
    CUDA(cudaDeviceSynchronize());
    GIVES(CUONCE_MISMATCH, cuonce_verify(&plain));
    SAYS("1 of its copies: 'roots' in"), SAYS("file_b.cu, from byte 85");
    OK(CUONCE_SET(roots, &CUONCE_VALUE(roots)));
    OK(cuonce_verify(&plain));
}

static void trace(void)
{
    FILE *const file = tmpfile();
    const int saved = dup(STDERR_FILENO);
    CHECK(file && saved >= 0 && setenv("CUONCE_LOG", "1", 1) == 0 &&
          dup2(fileno(file), STDERR_FILENO) >= 0);
    const cuonce_status status = cuonce_ensure(&plain);
    CHECK(dup2(saved, STDERR_FILENO) >= 0);
    OK(status);
    read_text(file);
    CHECK(strstr(text, "cuonce: group 'plain': filling 'roots', 2048 bytes\n"));
    CHECK(strstr(text, "cuonce: group 'plain': uploaded 6180 bytes in 6 copies to device 0"));
}

static const struct scenario scenarios[] = {
    {"the report lists groups, constants, copies and contexts", BOTH, report},
    {"verify names the copy that differs", BOTH, verify},
    {"CUONCE_LOG traces fills and uploads", BOTH, trace},
};
SCENARIO_MAIN(scenarios)
