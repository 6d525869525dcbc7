/* The work behind << and >> for extrange::real. Include <extrange/real.h>. */
#ifndef EXTRANGE_REAL_STREAMS_H
#define EXTRANGE_REAL_STREAMS_H

#include <extrange/text.h>

#include <cerrno>
#include <istream>
#include <locale>
#include <ostream>
#include <sstream>
#include <string>

namespace extrange
{
namespace detail
{

inline std::string as_double(const std::ostream &like, double x)
{
    std::ostringstream text;
    text.imbue(std::locale::classic());
    text.flags(like.flags());
    text.precision(like.precision());
    text << x;
    return text.str();
}

inline std::string as_hexadecimal(const std::ostream &like, er_t x)
{
    const std::string fraction = as_double(like, x.frac); /* it ends in p+0 */
    return fraction.substr(0, fraction.size() - 2) + (x.exp < 0 ? "" : "+") + std::to_string(x.exp);
}

/* As %e; or as %g, where the stream asks for neither scientific nor fixed notation. */
inline std::string as_decimal(const std::ostream &like, er_t x)
{
    const std::ios::fmtflags flags = like.flags();
    const bool general = !(flags & std::ios::floatfield);
    const std::streamsize precision = like.precision() < 0 ? 6 : like.precision();
    const int digits = precision >= ER_FORMAT_MAX_DIGITS ? ER_FORMAT_MAX_DIGITS
                       : general && precision > 0        ? static_cast<int>(precision)
                                                         : static_cast<int>(precision) + 1;
    char buffer[ER_FORMAT_SIZE];
    er_format(buffer, sizeof buffer, x, digits);
    const char *const letter = strchr(buffer, 'e');

    std::string text(x.frac > 0 && (flags & std::ios::showpos) ? "+" : "");
    text.append(buffer, static_cast<size_t>(letter - buffer));
    if (flags & std::ios::showpoint)
        text.append(digits == 1 ? "." : "");
    else if (general)
        text.erase(text.find_last_not_of(".0") + 1);
    return text + (flags & std::ios::uppercase ? 'E' : 'e') + (letter + 1);
}

inline std::ostream &write(std::ostream &stream, er_t x)
{
    const std::ios::fmtflags flags = stream.flags();
    const bool hexadecimal = (flags & std::ios::floatfield) == std::ios::floatfield;
    std::string text = x.exp >= DBL_MIN_EXP - 1 && x.exp < DBL_MAX_EXP
                           ? as_double(stream, er_to_double(x))
                       : hexadecimal ? as_hexadecimal(stream, x)
                                     : as_decimal(stream, x);
    const std::streamsize padding = stream.width() - static_cast<std::streamsize>(text.size());
    if ((flags & std::ios::adjustfield) == std::ios::internal && padding > 0)
        text.insert(text[0] == '-' || text[0] == '+' ? 1 : 0, static_cast<size_t>(padding),
                    stream.fill());
    return stream << text;
}

/* Takes a number's characters from a stream, and no others. It does not judge them. */
class scanner
{
public:
    explicit scanner(std::istream &from) : stream(from) {}

    std::string take_number()
    {
        take_sign();
        const size_t start = word.size();
        take_all(decimal());
        const bool hexadecimal = word.substr(start) == "0" && take_one("xX");
        const char *const digits = hexadecimal ? "0123456789abcdefABCDEF" : decimal();
        take_all(digits);
        if (take_one("."))
            take_all(digits);
        if (word.size() == start)
            take_all("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ");
        else if (take_one(hexadecimal ? "pP" : "eEdD") || (!hexadecimal && take_other_marker()))
            take_exponent();
        return word;
    }

private:
    using traits = std::istream::traits_type;
    std::istream &stream;
    std::string word;

    static const char *decimal()
    {
        return "0123456789";
    }

    bool take_one(const char *choices)
    {
        /* A look past the end would set failbit. */
        const int next = stream.good() ? stream.peek() : traits::eof();
        if (next <= 0 || !strchr(choices, next))
            return false;
        word += traits::to_char_type(stream.get());
        return true;
    }

    void take_all(const char *choices)
    {
        while (take_one(choices)) {
        }
    }

    /* Takes all of `text`, or none. A stream that cannot take characters back sets its badbit. */
    bool take(const char *text)
    {
        const size_t start = word.size();
        for (; *text; text++) {
            const char choice[] = {*text, '\0'};
            if (!take_one(choice))
                break;
        }
        for (; *text && word.size() > start; word.pop_back())
            stream.putback(word.back());
        return !*text;
    }

    void take_sign()
    {
        (void)(take_one("+-") || take("\xe2\x88\x92") || take("\xe2\x80\x93"));
    }

    /* Mathematica's mark of an exponent, or a multiplication sign and 10. */
    bool take_other_marker()
    {
        if (take_one("`"))
            take_all("`.0123456789");
        if (take("*^"))
            return true;
        if (!take("x10") && !take("X10") && !take("*10") &&
            !take("\xc3\x97"
                  "10") &&
            !take("\xc2\xb7"
                  "10"))
            return false;
        take_one("^");
        /* The bytes of the superscripts. */
        while (take("\xc2\xb9") || take("\xc2\xb2") || take("\xc2\xb3") ||
               (take("\xe2\x81") && take_one("\xb0\xb4\xb5\xb6\xb7\xb8\xb9\xba\xbb"))) {
        }
        return (word.back() & 0x80) == 0;
    }

    void take_exponent()
    {
        take_sign();
        take_all(decimal());
    }
};

/* For a stream whose sentry has found a character. */
inline er_t read(std::istream &stream)
{
    std::string word = scanner(stream).take_number();
    if (word.empty() && stream.good()) /* for the message */
        word = std::istream::traits_type::to_char_type(stream.peek());
    const int error = errno;
    errno = 0;
    er_t x;
    cuonce_status status = er_read(word.c_str(), &x);
    if (errno == ERANGE && status == CUONCE_OK) {
        status =
            cuonce_fail(CUONCE_MISUSE, "%.40s is out of the range of extrange::real", word.c_str());
        if (er_isinf(x))
            x = eri_make(::copysign(2 - DBL_EPSILON, x.frac), ER_EXP_MAX);
    }
    errno = error;
    if (status != CUONCE_OK)
        stream.setstate(std::ios::failbit);
    return x;
}

} // namespace detail
} // namespace extrange

#endif
