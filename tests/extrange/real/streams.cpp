/* extrange::real in streams. */
#include <extrange/real.h>
#include <tests/extrange/operands.h>
#include <tests/support/tap.h>

#include <iomanip>

using extrange::real;
using std::ios;

template <class Number> static std::string written(Number x, ios::fmtflags flags, int precision)
{
    std::ostringstream stream;
    stream.flags(flags);
    stream << std::setprecision(precision) << std::setfill('_') << std::setw(30) << x << 1;
    return stream.str();
}

/* A long double holds these values, where it is wider than a double, and so shows what is right. */
static void test_formats(struct random *random)
{
    const ios::fmtflags options[] = {ios::scientific, ios::showpoint, ios::showpos, ios::uppercase};
    const ios::fmtflags sides[] = {ios::left, ios::right, ios::internal};
    bool same = true;
    for (int round = 0; same && round < 5000; round++) {
        ios::fmtflags flags = sides[random_below(random, 3)];
        for (const ios::fmtflags option : options)
            if (random_below(random, 2))
                flags |= option;
        const int precision = static_cast<int>(random_below(random, 26)) - 1;
        const int twos = static_cast<int>(random_within(random, round % 2 ? 20 : LDBL_MAX_EXP - 4));
        const double fraction = random_fraction(random);
        const std::string got = written(ldexp(real(fraction), twos), flags, precision);
        const std::string want = written(ldexpl(fraction, twos), flags, precision);
        same = got == want;
        if (!same)
            tap_note("got %s, want %s", got.c_str(), want.c_str());
    }
    tap_ok(same, "flags, precision and width act as on a long double");

    const real far = ldexp(real(1.5), -100000);
    tap_ok(written(far, ios::floatfield | ios::left, 6).find("0x1.8p-100000_") == 0, "hexfloat");
    tap_ok(written(far, ios::fixed | ios::left, 2).find("1.50e-30103_") == 0 &&
               written(real(1.5), ios::fixed | ios::left, 2).find("1.50_") == 0,
           "fixed notation gives way to scientific beyond a double's range");
    tap_ok(written(far, ios::scientific, 99) == written(far, ios::scientific, 39),
           "there, 40 digits are the most");
}

static void test_round_trip(struct random *random)
{
    bool same = true;
    for (int round = 0; round < 5000; round++) {
        const real x = random_operand(random);
        real back = 7;
        std::stringstream stream;
        stream << (round % 2 ? std::hexfloat : std::defaultfloat)
               << std::setprecision(std::numeric_limits<real>::max_digits10) << x;
        same &= stream >> back && same_bits(back, x);
    }
    tap_ok(same, "what is written with max_digits10 or hexfloat reads back");
}

static void test_reading()
{
    std::istringstream row(" 1e-400,\u22121.5D-400\n2*^3 NA");
    real a = 0, b = 0, c = 0;
    char comma = 0;
    tap_ok(row >> a >> comma >> b >> c && comma == ',' && a == er_parse("1e-400", nullptr) &&
               b == er_parse("-1.5e-400", nullptr) && c == 2000,
           "a number ends at a blank or a separator");
    tap_ok(!(row >> a) && isnan(a) && strstr(cuonce_error_message(), "missing"),
           "NA sets failbit and the message");
    std::istringstream blank("  ");
    tap_ok(!(blank >> c) && blank.eof() && c == 2000, "the end of the input changes nothing");
}

/* Each number that a text gives, and then what is left unread. */
template <class Number> static std::string all_read(const char *text)
{
    std::istringstream stream(text);
    std::ostringstream seen;
    for (Number x{}; stream >> x;)
        seen << x << ' ';
    return seen.str() + (stream.eof() ? "end" : "failure");
}

static void test_where_numbers_end()
{
    for (const char *text : {"0.25-100", "0.1234E+00-0.5678E-01", "1+2-3", "1.2.3", "1.5kg 2",
                             "2*3", "3x12", "5.", "1e 2", "7\u2026"})
        tap_ok(all_read<real>(text) == all_read<double>(text), "[%s] reads as doubles do", text);

    tap_ok(all_read<er_t>(
               "1x10-434-2\u00d710^\u22125+3\u00d710\u207b\u2074-0x1ep-1 1.5`9.9*^-400-inf") ==
               "1e-434 -2e-05 0.0003 -15 1.5e-400 -inf end",
           "other spellings end in the same way, and an er_t is read and written too");

    std::istringstream stream("2*3");
    real x = 0;
    std::string rest;
    tap_ok(stream >> x >> rest && x == 2 && rest == "*3", "what is no exponent stays unread");
}

static void test_out_of_range()
{
    std::istringstream high("-1e99999999999999999999"), low("1e-99999999999999999999");
    real x = 1;
    errno = EDOM;
    tap_ok(!(high >> x) && x == std::numeric_limits<real>::lowest() && !(low >> x) && x == 0 &&
               errno == EDOM && strstr(cuonce_error_message(), "out of the range"),
           "an exponent out of range sets failbit");
}

static void test_a_locale()
{
    struct decimal_comma : std::numpunct<char> {
        char do_decimal_point() const override
        {
            return ',';
        }
    };
    std::stringstream stream;
    stream.imbue(std::locale(stream.getloc(), new decimal_comma));
    stream << real(1.5) << ' ' << real(er_parse("1.5e-400", nullptr));
    tap_ok(stream.str() == "1.5 1.5e-400", "the locale changes nothing");
}

int main()
{
    struct random random = random_seeded();
    test_formats(&random);
    test_round_trip(&random);
    test_reading();
    test_where_numbers_end();
    test_out_of_range();
    test_a_locale();
    return tap_done();
}
