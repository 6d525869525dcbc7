/* extrange::real on the host: conversions, operators, functions, limits and std::sort. */
#include <extrange/real.h>
#include <tests/extrange/operands.h>
#include <tests/support/tap.h>

#include <algorithm>
#include <numeric>
#include <vector>

using extrange::real;
using limits = std::numeric_limits<real>;

static_assert(sizeof(real) == sizeof(er_t) && alignof(real) == alignof(er_t));
static_assert(std::is_trivial_v<real> && std::is_standard_layout_v<real>);
static_assert(std::is_aggregate_v<er_t>);
static_assert(std::is_convertible_v<double, real> && !std::is_convertible_v<real, double>);
static_assert(limits::is_specialized && limits::digits == 53 && limits::max_digits10 == 17);
static_assert(static_cast<er_t>(limits::max()).exp == ER_EXP_MAX);

#define EXPECT(condition) tap_ok(condition, "%s", #condition)

static bool is_near(real x, const char *text)
{
    return abs(x / er_parse(text, nullptr) - 1) < 1e-15;
}

static void test_conversions()
{
    EXPECT(same_bits(real{0.25}, er_from_double(0.25)));
    EXPECT(real{0.25} + 0.5 == 0.75);
    EXPECT(real(er_t{0.25, 0}) + 0.5 == 0.75);
    EXPECT(same_bits(real{}, er_t{}));
    EXPECT(real(3) == 3.0F && real(size_t{1} << 63) == 0x1p63);
    EXPECT(real(LDBL_MIN) == ldexp(real(1), LDBL_MIN_EXP - 1) && isinf(real(HUGE_VALL)));
    EXPECT(static_cast<double>(real(1e300) * 1e300 / 1e300) == 1e300);
}

static bool operators_agree(er_t a, er_t b)
{
    const real x = a, y = b;
    real sum = x, difference = x, product = x, quotient = x;
    sum += y, difference -= y, product *= y, quotient /= y;
    return same_bits(x + y, er_add(a, b)) && same_bits(x - y, er_sub(a, b)) &&
           same_bits(x * y, er_mul(a, b)) && same_bits(x / y, er_div(a, b)) &&
           same_bits(sum, x + y) && same_bits(difference, x - y) && same_bits(product, x * y) &&
           same_bits(quotient, x / y) && same_bits(-x, er_neg(a)) && same_bits(+x, a) &&
           (x == y) == er_eq(a, b) && (x != y) == er_ne(a, b) && (x < y) == er_lt(a, b) &&
           (x <= y) == er_le(a, b) && (x > y) == er_gt(a, b) && (x >= y) == er_ge(a, b);
}

static void test_operators(struct random *random)
{
    bool agree = true;
    for (int round = 0; round < 20000; round++) {
        const er_t a = random_operand(random);
        agree &= operators_agree(a, random_partner(random, a));
    }
    tap_ok(agree, "the operators give the bits of the C functions");
}

/* The values come from mpmath. */
static void test_functions()
{
    const real tiny = exp(real(-1000));
    EXPECT(is_near(tiny, "5.0759588975494567653e-435"));
    EXPECT(is_near(sqrt(tiny), "7.1245764067412855315e-218"));
    EXPECT(is_near(log(tiny), "-1000") && is_near(log10(tiny), "-434.29448190325182765"));
    EXPECT(is_near(pow(real(10), -5000), "1e-5000") && is_near(pow(0.25, real(0.5)), "0.5"));
    EXPECT(abs(-tiny) == tiny && exp(tiny) == 1 && isinf(exp(1 / tiny)) && exp(-1 / tiny) == 0);
    EXPECT(pow(0, tiny) == 0 && isinf(pow(0, -tiny)) && isnan(pow(-2, tiny)) && pow(2, tiny) == 1);
    EXPECT(isfinite(tiny) && !isfinite(limits::infinity()) && !isfinite(limits::quiet_NaN()));
}

/* Where a double holds the arguments, <cmath> shows what is right. */
static bool agrees_with_doubles(double x, double y)
{
    const auto same = [](real got, double want) { return same_bits(got, real(want)); };
    const auto near = [&](real got, double want) {
        return same(got, want) || abs(got / want - 1) < 1e-15;
    };
    const real a = x, b = y;
    int twos = 0, right_twos = 0;
    return same(fabs(a), std::fabs(x)) && same(floor(a), std::floor(x)) &&
           same(ceil(a), std::ceil(x)) && same(trunc(a), std::trunc(x)) &&
           same(round(a), std::round(x)) && same(copysign(a, b), std::copysign(x, y)) &&
           signbit(a) == std::signbit(x) && same(frexp(a, &twos), std::frexp(x, &right_twos)) &&
           (twos == right_twos || !std::isfinite(x)) &&
           (x == y || (same(fmin(a, b), std::fmin(x, y)) && same(fmax(a, b), std::fmax(x, y)))) &&
           near(cbrt(a), std::cbrt(x)) && near(hypot(a, b), std::hypot(x, y)) &&
           near(log2(a), std::log2(x)) &&
           ((std::fabs(x) > 1000 && std::isfinite(x)) || near(exp2(a), std::exp2(x)));
}

static void test_against_doubles(struct random *random)
{
    const auto draw = [&] {
        const er_t x = random_operand(random);
        return std::ldexp(x.frac, static_cast<int>(x.exp % 60));
    };
    bool agree = true;
    for (int turn = 0; agree && turn < 20000; turn++) {
        const double x = draw(), y = draw();
        agree = agrees_with_doubles(x, y);
        if (!agree)
            tap_note("x %a, y %a", x, y);
    }
    tap_ok(agree, "the functions agree with those of a double");
}

static void test_beyond_doubles()
{
    const real tiny = ldexp(real(1), -3000), vast = ldexp(real(1.5), int64_t{1} << 40);
    EXPECT(floor(tiny) == 0 && floor(-tiny) == -1 && ceil(tiny) == 1 && round(vast) == vast);
    EXPECT(log2(tiny) == -3000 && exp2(real(-3000)) == tiny && exp2(-vast) == 0);
    EXPECT(cbrt(tiny) == ldexp(real(1), -1000) && hypot(3 * tiny, 4 * tiny) == 5 * tiny);
    EXPECT(hypot(0, tiny) == tiny && hypot(limits::max(), 1) == limits::max());
    EXPECT(fmin(tiny, 1) == tiny && log1p(tiny) == tiny && expm1(-tiny) == -tiny);
    int64_t wide = 0;
    int narrow = 0;
    EXPECT(frexp(vast, &wide) == 0.75 && wide == (int64_t{1} << 40) + 1);
    const real rest = frexp(vast, &narrow);
    EXPECT(narrow == INT_MAX && ldexp(rest, narrow) == vast);
}

static void test_with_er_t()
{
    const er_t p = er_normal_tail(40);
    EXPECT(is_near(2 * p, "7.3117870818300594075e-350") && p + p == p / 0.5 && -p < 0 && +p == p);
    EXPECT(p < 5e-8 && 0 != p && p >= real(p) && real(2) * p == p * 2);
    EXPECT(log10(p) == er_log10(p) && pow(p, 2) == er_pow(p, 2) && fmin(1, p) == p && !isnan(p));
    er_t sum = p;
    sum += p, sum *= 3, sum -= real(p), sum /= 2.5;
    EXPECT(abs(sum / p - 2) < 1e-15);
    static_assert(std::is_same_v<decltype(ldexp(1.0, 3L)), double>);
}

static void test_limits()
{
    EXPECT(isfinite(limits::max()) && isinf(limits::max() * (1 + limits::epsilon())));
    EXPECT(limits::lowest() == -limits::max());
    EXPECT(limits::min() > 0 && limits::min() * 0.75 == 0 && limits::denorm_min() == limits::min());
    EXPECT(1 + limits::epsilon() > 1 && 1 + limits::epsilon() * limits::round_error() == 1);
    EXPECT(isnan(limits::quiet_NaN()) && limits::infinity() > limits::max());
}

static void test_algorithms(struct random *random)
{
    std::vector<real> ascending, shuffled;
    for (int i = -500; i <= 500; i++)
        ascending.push_back(i * ldexp(real(1), int64_t{5000} * std::abs(i) - 1000000));
    for (const real x : ascending) {
        shuffled.push_back(x);
        std::swap(shuffled.back(), shuffled[random_below(random, shuffled.size())]);
    }
    std::vector<real> with_nan = shuffled;
    std::sort(shuffled.begin(), shuffled.end());
    tap_ok(shuffled == ascending, "std::sort orders values of both signs beyond a double's range");

    with_nan.insert(with_nan.begin() + 100, 3, limits::quiet_NaN());
    std::sort(with_nan.begin(), with_nan.end(), [](real a, real b) { return er_cmp(a, b) < 0; });
    tap_ok(std::equal(ascending.begin(), ascending.end(), with_nan.begin()) &&
               isnan(with_nan[ascending.size()]),
           "with er_cmp, it puts NaN last");

    const std::vector<real> halves(5000, 0.5);
    er_t product;
    tap_ok(er_array_prod(&product, reinterpret_cast<const er_t *>(halves.data()), halves.size()) ==
                   CUONCE_OK &&
               product == ldexp(real(1), -5000) &&
               std::accumulate(halves.begin(), halves.end(), real{}) == 2500,
           "an array of them serves er_array_prod and std::accumulate");
}

int main()
{
    struct random random = random_seeded();
    test_conversions();
    test_operators(&random);
    test_functions();
    test_against_doubles(&random);
    test_beyond_doubles();
    test_with_er_t();
    test_limits();
    test_algorithms(&random);
    return tap_done();
}
