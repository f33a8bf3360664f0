#pragma once

// The spellings of numbers that std::from_chars does not take as they are.

#include <quadsparse/io/stream/from_chars.hpp>
#include <quadsparse/io/stream/text_source.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>

namespace quadsparse::detail {

/// A word from a file as a message may show it: short, and with no control characters.
QUADSPARSE_NOINLINE inline std::string quote(std::string_view word) {
    constexpr std::size_t max_length = 40;
    std::string text = "\"";
    for (const char c : word.substr(0, max_length)) {
        const auto byte = static_cast<unsigned char>(c);
        constexpr std::string_view hex = "0123456789ABCDEF";
        text += byte >= ' ' && byte <= '~' ? std::string{c}
                                           : std::string{'\\', 'x', hex[byte / 16U], hex[byte % 16U]};
    }
    return text + (word.size() > max_length ? "...\"" : "\"");
}

/// The number `digits` * 10^`exponent`. The digits neither start nor end with 0; zero has none.
struct decimal {
    bool negative = false;
    std::string digits;
    std::int64_t exponent = 0;

    bool operator==(const decimal&) const = default;
};

/// Takes a leading +, and Fortran's exponents: D or Q for E, or only a sign before three digits.
inline std::optional<decimal> to_decimal(std::string_view word) {
    const auto take_sign = [&] {
        const bool negative = word.starts_with('-');
        word.remove_prefix(negative || word.starts_with('+') ? 1 : 0);
        return negative;
    };
    const auto take_digits = [&] {
        const std::string_view digits = word.substr(0, word.find_first_not_of("0123456789"));
        word.remove_prefix(digits.size());
        return digits;
    };
    decimal number{.negative = take_sign(), .digits = std::string(take_digits())};
    const bool has_point = word.starts_with('.');
    if (has_point) {
        word.remove_prefix(1);
        const std::string_view fraction = take_digits();
        number.digits += fraction;
        number.exponent = -std::ssize(fraction);
    }
    if (!word.empty()) {
        const bool has_letter = word.find_first_of("eEdDqQ") == 0;
        if (!has_letter && (!has_point || word.size() != 4)) {
            return std::nullopt;
        }
        word.remove_prefix(has_letter ? 1 : 0);
        const bool negative = take_sign();
        const std::string_view digits = take_digits();
        if (digits.empty() || !word.empty()) {
            return std::nullopt;
        }
        // An exponent too long to parse leaves this one, which is past every type's range as well.
        std::int32_t exponent = largest_of<std::int32_t>;
        std::from_chars(digits.data(), digits.data() + digits.size(), exponent);
        number.exponent += negative ? -exponent : exponent;
    }
    if (number.digits.empty()) {
        return std::nullopt;
    }
    const std::size_t significant = number.digits.find_last_not_of('0') + 1;
    number.exponent = significant == 0
                          ? 0
                          : number.exponent + static_cast<std::int64_t>(number.digits.size() - significant);
    number.digits.erase(significant).erase(0, number.digits.find_first_not_of('0'));
    return number;
}

template <real_number Real>
bool parse_whole(std::string_view text, Real& value) {
    const char* const last = text.data() + text.size();
    return parse_number(last - text.size(), last, value) == last;
}

/// For digits and an exponent, with no point, which no locale spells differently. False if it is out of
/// range.
template <std::floating_point Real>
bool parse_scientific(const std::string& text, Real& value) {
    if constexpr (std::same_as<Real, long double>) {
        value = std::strtold(text.c_str(), nullptr);
        return std::isfinite(value);
    } else {
        return parse_whole(text, value);
    }
}

/// Floating types round to nearest, underflow included. Integers are exact. Anything else throws line_error,
/// whose message starts with `what`.
template <real_number Real>
QUADSPARSE_NOINLINE Real parse_unusual(std::string_view word, const char* what) {
    Real value{};
    const std::optional<decimal> number = to_decimal(word);
    if (!number) {
        // What is left is a spelling of infinity or NaN.
        if constexpr (!integer<Real>) {
            if (double special = 0;
                !word.starts_with("+-") && parse_whole(word.substr(word.starts_with('+') ? 1 : 0), special)) {
                return static_cast<Real>(special);
            }
        }
        const bool comma = word.find(',') != std::string_view::npos;
        fail<line_error>(what, " ", quote(word),
                         comma ? " has a comma; write a decimal point, and put spaces between numbers"
                               : " is not a number");
    }
    const std::int64_t whole_digits = std::ssize(number->digits) + number->exponent;
    std::string text =
        (number->negative && (whole_digits > 0 || !integer<Real>) ? "-0" : "0") + number->digits;
    if constexpr (integer<Real>) {
        if (number->exponent < 0) {
            fail<line_error>(what, " ", quote(word), " is not a whole number");
        }
        constexpr std::int64_t more_zeros_than_fit = 40;
        if (!parse_whole(
                text.append(static_cast<std::size_t>(std::min<>(number->exponent, more_zeros_than_fit)), '0'),
                value)) {
            fail<line_error>(what, " ", quote(word), " is outside the range of its type, ", smallest_of<Real>,
                             " to ", largest_of<Real>);
        }
    } else if (!parse_scientific(join(text, "e", number->exponent), value)) {
        if (whole_digits > 0) {
            fail<line_error>(what, " ", quote(word), " is too large for its floating-point type");
        }
        value = number->negative ? -Real{} : Real{};
    }
    return value;
}

/// An index or an id. Many programs round a long one to a few digits, as in 1.23457e+06. R writes an exponent
/// only where that is exact and shorter, as in 2e+05.
template <integer Whole>
QUADSPARSE_NOINLINE Whole parse_unusual_index(std::string_view word, const char* what) {
    const auto value = parse_unusual<Whole>(word, what);
    const decimal number = *to_decimal(word);
    const std::string_view mantissa = word.substr(0, word.find_first_of("eEdDqQ+-", 1));
    const std::string_view digits =
        mantissa.substr(std::min<>(mantissa.find_first_of("123456789"), mantissa.size()));
    const std::int64_t written = std::ssize(digits) - std::ranges::count(digits, '.');
    const std::int64_t needed = std::ssize(number.digits) + number.exponent;
    // A spreadsheet rounds from twelve digits on.
    const bool is_short_form =
        (written == 1 || (std::ssize(word) < needed && !digits.ends_with('0'))) && needed < 12;
    if (written < needed && !is_short_form) {
        fail<line_error>(what, " ", quote(word), " may have lost digits; save it as a whole number");
    }
    return value;
}

} // namespace quadsparse::detail
