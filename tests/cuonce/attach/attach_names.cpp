/* How the names of constants are matched with those of attached code. */
#include "tests/cuonce/fixture/code.h"
#include "tests/cuonce/fixture/observe.h"

#include <initializer_list>

namespace cuda
{
CUONCE_DECLARE(int, n);
namespace detail
{
CUONCE_DECLARE(int, n);
CUONCE_DECLARE(int, long_table_name);
} // namespace detail
} // namespace cuda
CUONCE_DECLARE(int, n);
CUONCE_DECLARE(int, rooted);

CUONCE_DEFINE_GROUP(qualified);
CUONCE_DEFINE(qualified, n, 1);
CUONCE_DEFINE(qualified, cuda::n, 2);
// clang-format off
CUONCE_DEFINE(qualified, cuda :: detail :: n, 3);
// clang-format on
CUONCE_DEFINE(qualified, cuda::detail::long_table_name, 4);
CUONCE_DEFINE(qualified, rooted, 5);

/* A definition inside its namespace has the bare name. */
CUONCE_DEFINE_GROUP(twins);
namespace left
{
CUONCE_DECLARE(int, twin);
CUONCE_DECLARE(int, only);
CUONCE_DEFINE(twins, twin, 1);
CUONCE_DEFINE(twins, only, 3);
} // namespace left
namespace right
{
CUONCE_DECLARE(int, twin);
CUONCE_DEFINE(twins, twin, 2);
} // namespace right

static bool reads(const code &loaded, const char *name, int expected)
{
    return code_reads(&loaded, name, &expected, nullptr);
}

static void mangled()
{
    for (const code_kind kind : {LIBRARY, MODULE}) {
        const code loaded = load_code(kind, "n:4 _ZN4cuda1nE:4 _ZN4cuda6detail1nE:4 rooted:4 "
                                            "_ZN4cuda6detail15long_table_nameE:4 _ZN5other1nE:4");
        OK(attach(&qualified, &loaded));
        OK(cuonce_ensure(&qualified));
        CHECK(reads(loaded, "n", 1) && reads(loaded, "_ZN4cuda1nE", 2));
        CHECK(reads(loaded, "_ZN4cuda6detail1nE", 3) && reads(loaded, "rooted", 5));
        CHECK(reads(loaded, "_ZN4cuda6detail15long_table_nameE", 4));
        CHECK(reads(loaded, "_ZN5other1nE", 0));
    }
}

static void not_by_last_part()
{
    const code loaded = load_code(LIBRARY, "long_table_name:4");
    GIVES(CUONCE_MISUSE, attach(&qualified, &loaded));
}

static void ambiguous()
{
    for (const code_kind kind : {LIBRARY, MODULE}) {
        const code both = load_code(kind, "only:4 twin:4"), one = load_code(kind, "only:4");
        GIVES(CUONCE_MISUSE, attach(&twins, &both)), SAYS("'twin'");
        OK(attach(&twins, &one));
        OK(cuonce_ensure(&twins));
        CHECK(reads(both, "only", 0) && reads(both, "twin", 0) && reads(one, "only", 3));
    }
}

static const scenario scenarios[] = {
    {"a qualified name is matched with attached code in its mangled form", BOTH, mangled},
    {"a qualified name is not matched with attached code by its last part", BOTH, not_by_last_part},
    {"a name that two constants have fails the attach, if the code has it", BOTH, ambiguous},
};
SCENARIO_MAIN(scenarios)
