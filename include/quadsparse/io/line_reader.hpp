#pragma once

#include <quadsparse/io/numbers.hpp>

#include <string_view>

namespace quadsparse::detail {

/// Reads words and numbers from a block of whole lines, which may end in LF, CRLF or CR.
/// Since the block ends in a line end, no scan checks for the end of the text.
class line_reader {
public:
    explicit line_reader(std::string_view block = {})
        : next_(block.data()), end_(block.data() + block.size()) {}

    [[nodiscard]] bool done() const { return next_ == end_; }
    [[nodiscard]] std::string_view rest() const { return {next_, static_cast<std::size_t>(end_ - next_)}; }

    /// Whether the line holds nothing more but a comment.
    QUADSPARSE_INLINE bool at_line_end() {
        skip_blanks();
        return is_line_end(*next_) || *next_ == '%' || (*next_ == '#' && !at_spreadsheet_error());
    }

    /// Drops the rest of this line.
    QUADSPARSE_INLINE void next_line() {
        while (!is_line_end(*next_)) {
            ++next_;
        }
        next_ += *next_ == '\r' && next_ + 1 != end_ && next_[1] == '\n' ? 2 : 1;
    }

    /// Moves to the next line, and refuses anything but a comment on the way.
    QUADSPARSE_INLINE void finish_line(const char* what) {
        if (!at_line_end()) {
            fail<line_error>("unexpected ", quote(word()), " after ", what);
        }
        next_line();
    }

    /// Everything up to a blank or the line's end; empty if the line has no more.
    std::string_view word() {
        skip_blanks();
        const char* const first = next_;
        while (!is_blank(*next_) && !is_line_end(*next_)) {
            ++next_;
        }
        return {first, static_cast<std::size_t>(next_ - first)};
    }

    template <real_number Real>
    QUADSPARSE_INLINE Real number(const char* what) {
        skip_blanks();
        // For long double, std::from_chars is often missing, and refuses subnormal numbers where it is not.
        if constexpr (!std::same_as<Real, long double>) {
            Real value{};
            const char* const end = parse_number(next_, end_, value);
            if (end != nullptr && (is_blank(*end) || is_line_end(*end))) {
                next_ = end;
                return value;
            }
        }
        if (at_line_end()) {
            fail<line_error>(what, " is missing");
        }
        return parse_unusual<Real>(word(), what);
    }

    /// The next field, without its quotes. A space as the separator stands for any blanks.
    QUADSPARSE_NOINLINE std::string_view field(char separator) {
        skip_blanks();
        const char quote_mark = *next_ == '"' || *next_ == '\'' ? *next_++ : '\n';
        const bool quoted = quote_mark != '\n';
        const char* first = next_;
        while (
            !is_line_end(*next_) &&
            (quoted ? *next_ != quote_mark : *next_ != separator && (separator != ' ' || *next_ != '\t'))) {
            ++next_;
        }
        const char* last = next_;
        if (quoted) {
            if (is_line_end(*next_) || !ends_field(next_[1], separator)) {
                fail<line_error>("the quotes about ", quote({first, last}), " do not end with its field");
            }
            ++next_;
        }
        while (first != last && is_blank(*first)) {
            ++first;
        }
        while (first != last && is_blank(last[-1])) {
            --last;
        }
        skip_separator(separator);
        return {first, last};
    }

    /// Reads the next field if it is a number in its usual spelling.
    template <real_number Real>
    QUADSPARSE_INLINE bool plain_field(char separator, [[maybe_unused]] Real& value) {
        skip_blanks();
        if constexpr (!std::same_as<Real, long double>) {
            if (const char* const end = parse_number(next_, end_, value);
                end != nullptr && ends_field(*end, separator)) {
                const char* const start = std::exchange(next_, end);
                if (skip_separator(separator) || separator == ' ' || at_line_end()) {
                    return true;
                }
                next_ = start;
            }
        }
        return false;
    }

private:
    static bool ends_field(char c, char separator) { return c == separator || is_blank(c) || is_line_end(c); }

    QUADSPARSE_INLINE bool skip_separator(char separator) {
        skip_blanks();
        const bool found = *next_ == separator;
        next_ += found ? 1 : 0;
        return found;
    }

    static bool is_blank(char c) { return c == ' ' || c == '\t'; }
    static bool is_line_end(char c) { return c == '\n' || c == '\r'; }

    /// A cell that failed must not pass for a comment.
    [[nodiscard]] QUADSPARSE_NOINLINE bool at_spreadsheet_error() const {
        const auto starts = [text = rest()](std::string_view error) { return text.starts_with(error); };
        return starts("#N/A") || starts("#REF!") || starts("#VALUE!") || starts("#DIV/0!") ||
               starts("#NAME?") || starts("#NUM!") || starts("#NULL!");
    }

    QUADSPARSE_INLINE void skip_blanks() {
        while (is_blank(*next_)) {
            ++next_;
        }
    }

    const char* next_;
    const char* end_;
};

} // namespace quadsparse::detail
