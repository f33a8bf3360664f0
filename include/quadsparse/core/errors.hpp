#pragma once

#include <quadsparse/core/attributes.hpp>
#include <quadsparse/core/concepts.hpp>

#include <cstdint>
#include <cstdio>
#include <cstring>
#include <limits>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

/// Everything public.
namespace quadsparse {
namespace detail {

/// A string or an integer. Not a template, so that one function builds every message.
class text_part {
public:
    text_part(const char* text) : text_(text), size_or_bits_(std::string::npos) {}
    text_part(std::string_view text) : text_(text.empty() ? "" : text.data()), size_or_bits_(text.size()) {}
    text_part(const std::string& text) : text_part(std::string_view(text)) {}
    template <integer Number>
    text_part(Number number)
        : size_or_bits_(static_cast<std::uint64_t>(number)), is_signed_(std::is_signed_v<Number>) {}

    void append_to(std::string& text) const {
        if (text_ != nullptr) {
            text.append(text_, size_or_bits_ == std::string::npos ? std::strlen(text_)
                                                                  : static_cast<std::size_t>(size_or_bits_));
            return;
        }
        const bool negative = is_signed_ && static_cast<std::int64_t>(size_or_bits_) < 0;
        const unsigned long long size = negative ? ~size_or_bits_ + 1 : size_or_bits_;
        char digits[24];
        text.append(digits, static_cast<std::size_t>(
                                std::snprintf(digits, sizeof digits, negative ? "-%llu" : "%llu", size)));
    }

private:
    const char* text_ = nullptr;
    std::uint64_t size_or_bits_;
    bool is_signed_ = false;
};

QUADSPARSE_NOINLINE inline std::string join_parts(std::initializer_list<text_part> parts) {
    std::string text;
    for (const text_part& part : parts) {
        part.append_to(text);
    }
    return text;
}

/// Joins strings and integers, in no locale's spelling.
template <class... Parts>
std::string join(const Parts&... parts) {
    return join_parts({text_part(parts)...});
}

template <std::derived_from<std::exception> Error>
[[noreturn]] QUADSPARSE_NOINLINE void throw_joined(std::initializer_list<text_part> parts) {
    throw Error(join_parts(parts));
}

template <std::derived_from<std::exception> Error, class... Parts>
[[noreturn]] void fail(Parts... parts) {
    throw_joined<Error>({text_part(parts)...});
}

/// Narrows a size or a count. `what` starts the message.
template <integer Narrow, integer Wide>
Narrow checked_size(Wide size, const char* what) {
    if (std::cmp_less(size, 0)) {
        fail<std::invalid_argument>(what, " is ", size, ", but cannot be negative");
    }
    if (!std::in_range<Narrow>(size)) {
        fail<std::overflow_error>(what, " is ", size, ", but its type holds at most ", largest_of<Narrow>);
    }
    return static_cast<Narrow>(size);
}

template <integer Position, integer Size>
constexpr bool within(Position position, Size size) {
    return std::cmp_greater_equal(position, 0) && std::cmp_less(position, size);
}

/// A field of an options struct that takes any integer type without a narrowing error.
class size_option {
public:
    size_option() = default;
    template <integer Size>
    size_option(Size size) : size_(checked_size<std::int64_t>(size, "a size option")) {}
    operator std::int64_t() const noexcept { return size_; }

private:
    std::int64_t size_ = 0;
};

} // namespace detail

/// A file is malformed, or holds something that the requested types cannot.
class parse_error : public std::runtime_error {
public:
    /// The message is "source:line: cause".
    parse_error(const std::string& source, std::int64_t line, const std::string& cause)
        : std::runtime_error(line > 0 ? detail::join(source, ":", line, ": ", cause)
                                      : detail::join(source, ": ", cause)),
          line_(line) {}

    /// Counted from 1; 0 where no single line is at fault.
    [[nodiscard]] std::int64_t line() const noexcept { return line_; }

private:
    std::int64_t line_;
};

} // namespace quadsparse
