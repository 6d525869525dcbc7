/* libcuonce's cases. With an argument, the program lists the names of all. */
#include "first_call.h"

#include "tests/cuonce/fixture/observe.h"

#include <cuonce.h>

#include <string.h>

CUONCE_DECLARE(int, number);
CUONCE_DEFINE_SCOPED_GROUP(group);
CUONCE_DEFINE(group, number, 5);

static cuonce_scope scope;
static int made;

static int make(void *arg)
{
    (void)arg;
    return ++made != 1;
}

static int create(void **object, void *arg)
{
    *object = &made;
    return make(arg);
}

static cuonce_singleton singleton = CUONCE_SINGLETON(create, NULL, NULL);

static int fill_witness(void *value, size_t size, void *arg)
{
    (void)value, (void)size, (void)arg;
    return 0;
}

CUONCE_DECLARE(int, witness);
CUONCE_DEFINE_GROUP(witnesses);
CUONCE_DEFINE_LAZY(witnesses, witness, fill_witness, NULL);

static void check_start(bool has_happened)
{
    start_log();
    const cuonce_status status = cuonce_prepare(&witnesses);
    stop_log();
    OK(status);
    CHECK(contains(log_text(), "filling 'witness'") != has_happened);
}

static bool reports(const char *text)
{
    return contains(report_text(), "%s", text);
}

/* Records as a newly loaded binary would bring them. Linking is for constructors, so it alone
   leaves the environment unread. */
static int late_value;
static cuonce_binary late_binary;
static cuonce_group late_group = {.name = "late", .binary = CUONCE_CALLER};
static cuonce_constant late_constant = {.kind = CUONCE_KIND_LAZY,
                                        .name = "late",
                                        .file = "",
                                        .binary = CUONCE_CALLER,
                                        .group = &group,
                                        .size = sizeof late_value};
static cuonce_file late_file = {.name = "late.cu", .binary = CUONCE_CALLER};
static cuonce_copy late_copy = {.constant = &number_cuonce,
                                .file = &late_file,
                                .source = "late.cu",
                                .symbol = &late_value,
                                .size = sizeof late_value};
static cuonce_init late_init = {
    .binary = CUONCE_CALLER, .group = &group, .run = make, .source = "late.c"};

// clang-format off
#define CASES(HOST_CASE, GPU_CASE) \
    GPU_CASE(cuonce_begin_for, ON_GPU(cuonce_begin(&scope, &group, NULL)); OK(cuonce_end(&scope))) \
    GPU_CASE(cuonce_begin_from, ON_GPU(cuonce_begin_from(&scope, &group, NULL, CUONCE_CALLER)); OK(cuonce_end(&scope))) \
    GPU_CASE(cuonce_begin_with_for, ON_GPU(cuonce_begin_exclusive(&scope, &group, NULL)); OK(cuonce_end(&scope))) \
    GPU_CASE(cuonce_ensure_for, ON_GPU(cuonce_ensure(&group)); CHECK(reports("number: 4 bytes, filled"))) \
    GPU_CASE(cuonce_ensure_from, ON_GPU(cuonce_ensure_from(&group, CUONCE_CALLER)); CHECK(reports("number: 4 bytes, filled"))) \
    GPU_CASE(cuonce_instance_for, void *object; ON_GPU(cuonce_instance(&singleton, &object)); CHECK(object == &made)) \
    GPU_CASE(cuonce_verify_for, ON_GPU(cuonce_verify(&group)); CHECK(reports("number: 4 bytes, filled"))) \
    HOST_CASE(cuonce_attach_library, GIVES(CUONCE_MISUSE, cuonce_attach_library(&group, NULL)); STARTED; SAYS("null pointer")) \
    HOST_CASE(cuonce_attach_module, GIVES(CUONCE_MISUSE, cuonce_attach_module(&group, NULL)); STARTED; SAYS("null pointer")) \
    HOST_CASE(cuonce_detach, GIVES(CUONCE_MISUSE, cuonce_detach(&group, &made)); STARTED; SAYS("not attached")) \
    HOST_CASE(cuonce_end, GIVES(CUONCE_MISUSE, cuonce_end(&scope))) \
    HOST_CASE(cuonce_error_message, CHECK(*cuonce_error_message() == '\0')) \
    HOST_CASE(cuonce_fail, GIVES(CUONCE_MISUSE, cuonce_fail(CUONCE_MISUSE, "no %d", 5)); STARTED; SAYS("no 5")) \
    HOST_CASE(cuonce_fail_cuda, CHECK(cuonce_fail_cuda(2, "cudaMalloc") != CUONCE_OK); STARTED; SAYS("cudaMalloc")) \
    HOST_CASE(cuonce_get, int out; OK(CUONCE_GET(number, &out)); CHECK(out == 5)) \
    HOST_CASE(cuonce_link_binary_1, cuonce_link_binary_1(&late_binary); OK(cuonce_prepare_for(&group, &late_binary))) \
    HOST_CASE(cuonce_link_file, cuonce_link_file(&late_file); cuonce_record_copy(&late_copy); CHECK(reports("copy in late.cu"))) \
    HOST_CASE(cuonce_link_seam, CHECK(cuonce_link_seam(&late_binary, NULL, NULL) && !late_binary.watching); OK(cuonce_prepare(&group))) \
    HOST_CASE(cuonce_prepare_for, OK(cuonce_prepare(&group)); STARTED; CHECK(reports("number: 4 bytes, filled"))) \
    HOST_CASE(cuonce_put_at, GIVES(CUONCE_MISUSE, CUONCE_PUT_AT(&scope, number, &made, 1, 1))) \
    HOST_CASE(cuonce_record_constant, cuonce_record_constant(&late_constant); CHECK(reports("constant late"))) \
    HOST_CASE(cuonce_record_copy, cuonce_record_copy(&late_copy); CHECK(reports("copy in late.cu"))) \
    HOST_CASE(cuonce_record_group, cuonce_record_group(&late_group); CHECK(reports("group late"))) \
    HOST_CASE(cuonce_record_init, cuonce_record_init(&late_init); OK(cuonce_prepare(&group)); CHECK(made == 1)) \
    HOST_CASE(cuonce_release, OK(cuonce_release(&singleton)); CHECK(made == 0)) \
    HOST_CASE(cuonce_report, CHECK(reports("constant number: 4 bytes, not filled"))) \
    HOST_CASE(cuonce_set, OK(CUONCE_SET(number, &(int){6})); STARTED; CHECK(CUONCE_VALUE(number) == 6)) \
    HOST_CASE(cuonce_status_name, CHECK(strcmp(cuonce_status_name(CUONCE_OK), "CUONCE_OK") == 0)) \
    HOST_CASE(cuonce_unlink_binary, cuonce_unlink_binary(CUONCE_CALLER); STARTED; cuonce_link_binary_1(CUONCE_CALLER)) \
    HOST_CASE(cuonce_upload_count, CHECK(cuonce_upload_count(&group) == 0)) \
    HOST_CASE(cuonce_value, CHECK(CUONCE_VALUE(number) == 5)) \
    HOST_CASE(cuonce_version, CHECK(cuonce_version() == CUONCE_VERSION)) \
    HOST_CASE(cuonce_write, OK(CUONCE_WRITE(number, &(int){6}, sizeof(int), 0)); STARTED; CHECK(CUONCE_VALUE(number) == 6))
// clang-format on

CASES(DEFINE_HOST_CASE, DEFINE_GPU_CASE)
static const struct scenario cuonce_cases[] = {CASES(LIST_HOST_CASE, LIST_GPU_CASE)};

int main(int argc, char **argv)
{
    static struct scenario all[256];
    size_t count = sizeof cuonce_cases / sizeof *cuonce_cases;
    memcpy(all, cuonce_cases, sizeof cuonce_cases);
#ifdef HAVE_EXTRANGE
    unsetenv("EXTRANGE_BACKEND");
    CHECK(count + extrange_case_count <= sizeof all / sizeof *all);
    memcpy(all + count, extrange_cases, extrange_case_count * sizeof *all);
    count += extrange_case_count;
#endif
    for (size_t i = 0; argc > 1 && i < count; i++)
        puts(all[i].name);
    return argc > 1 ? 0 : run_scenarios(all, count, argv);
}
