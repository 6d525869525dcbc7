/* er_array_argsort. */
#include "oracle.h"

#include "tests/support/tap.h"

/* If each pair of neighbours is in strict order, by value and then index, no index comes twice. */
static bool sorts(enum flavour flavour, size_t n, struct random *random)
{
    enum { MOST = 5000 };
    static er_t x[MOST];
    static size_t order[MOST];
    for (size_t i = 0; i < n; i++)
        x[i] = i > 0 && random_below(random, 4) == 0 ? x[random_below(random, i)]
                                                     : random_number(random, flavour);
    bool sorted = er_array_argsort(order, x, n) == CUONCE_OK && order[0] < n;
    for (size_t i = 1; sorted && i < n; i++) {
        const int step = order[i] < n ? er_cmp(x[order[i - 1]], x[order[i]]) : 1;
        sorted = step < 0 || (step == 0 && order[i - 1] < order[i]);
    }
    return sorted;
}

int main(void)
{
    er_t x[] = {{NAN, 0}, {5e-8, 0}, {1.5, -2000}, {0, 0}, {-0.0, 0}, {-1, 3}, {1.1, -20}};
    const size_t right[] = {5, 3, 4, 2, 1, 6, 0};
    size_t order[7];
    tap_ok(er_array_argsort(order, x, 7) == CUONCE_OK && memcmp(order, right, sizeof right) == 0,
           "it orders by value, keeps the order of equals, and puts NaN last");

    struct random random = random_seeded();
    bool sorted = true;
    for (enum flavour flavour = CLOSE; flavour < FLAVOURS; flavour++)
        sorted &= sorts(flavour, 1, &random) && sorts(flavour, 5000, &random);
    tap_ok(sorted, "it does so for every kind of value");

    void *const same_place = x;
    tap_ok(er_array_argsort(NULL, x, 7) == CUONCE_MISUSE &&
               er_array_argsort(order, NULL, 7) == CUONCE_MISUSE &&
               er_array_argsort(same_place, x, 7) == CUONCE_MISUSE &&
               strstr(cuonce_error_message(), "er_array_argsort: order overlaps x") &&
               er_array_argsort(NULL, NULL, 0) == CUONCE_OK,
           "it refuses bad arrays, and takes none");
    return tap_done();
}
