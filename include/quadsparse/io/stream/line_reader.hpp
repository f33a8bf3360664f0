#pragma once

#include <quadsparse/io/stream/numbers.hpp>

#include <string_view>

namespace quadsparse::detail {

inline std::string_view trimmed(std::string_view text) {
    text.remove_prefix(std::min<>(text.find_first_not_of(" \t"), text.size()));
    return text.substr(0, text.find_last_not_of(" \t") + 1);
}

/// Reads words and numbers from a block of whole lines, which may end in LF, CRLF or CR.
/// Since the block ends in a line end, no scan checks for the end of the text.
class line_reader {
public:
    explicit line_reader(std::string_view block = {})
        : next_(block.data()), end_(block.data() + block.size()) {}

    [[nodiscard]] bool done() const { return next_ == end_; }
    [[nodiscard]] std::string_view rest() const { return {next_, static_cast<std::size_t>(end_ - next_)}; }

    /// What is left of this line.
    [[nodiscard]] QUADSPARSE_NOINLINE std::string_view text() const {
        return rest().substr(0, rest().find_first_of("\r\n"));
    }
    void skip(std::size_t bytes) { next_ += bytes; }

    [[nodiscard]] bool at_break() const { return is_line_end(*next_); }
    [[nodiscard]] bool at_dictionary() const { return after_blanks().starts_with('{'); }

    /// Whether more than blanks and a comment is left. A last cell that is too narrow shows only as ###.
    [[nodiscard]] QUADSPARSE_NOINLINE bool has_field() const {
        const std::string_view left = after_blanks();
        return !line_reader(left).at_line_end() ||
               (left.starts_with("###") && is_line_end(left[left.find_first_not_of("# \t")]));
    }

    /// A cell that failed must not pass for a comment: #N/A, #SPILL! or #NAME? in any language, or ### before
    /// further cells.
    [[nodiscard]] QUADSPARSE_NOINLINE bool at_spreadsheet_error() const {
        const std::string_view left = after_blanks();
        if (!left.starts_with('#')) {
            return false;
        }
        const std::string_view cell = left.substr(0, left.find_first_of(" \t,;\r\n"));
        const std::string_view others = line_reader(left.substr(cell.size())).text();
        if (cell.find_first_not_of('#') == std::string_view::npos) {
            const bool only_numbers =
                others.find_first_not_of(" \t,;#0123456789+-.eE") == std::string_view::npos;
            return cell.size() > 1 &&
                   (others.find_first_of(",;") == 0 ||
                    (only_numbers && others.find_first_of("\t0123456789") != std::string_view::npos &&
                     !trimmed(others).empty()));
        }
        return std::ranges::none_of(cell, [](char c) { return c >= 'a' && c <= 'z'; }) &&
               ((cell.size() > 3 && (cell.ends_with('!') || cell.ends_with('?'))) ||
                cell.starts_with("#N/") || cell == "#NV" || cell == "#GETTING_DATA");
    }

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

    /// A number that counts or names something, and so must have all its digits.
    template <integer Whole>
    QUADSPARSE_INLINE Whole index(const char* what) {
        return number<Whole, parse_unusual_index<Whole>>(what);
    }

    template <real_number Real, Real (*Unusual)(std::string_view, const char*) = parse_unusual<Real>>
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
        return Unusual(word(), what);
    }

    /// The next field, without the quotes about it. A space as the separator stands for any blanks.
    QUADSPARSE_NOINLINE std::string_view field(char separator) {
        skip_padding(separator);
        const char* first = next_;
        const char* last = closing_quote(separator);
        if (last != nullptr) {
            ++first;
            next_ = last + 1;
        } else if (*first == '"') {
            fail<line_error>("the quotes about ", quote(text().substr(1)), " do not end with its field");
        } else {
            while (!is_line_end(*next_) && *next_ != separator && (separator != ' ' || *next_ != '\t')) {
                ++next_;
            }
            last = next_;
        }
        skip_separator(separator);
        return trimmed({first, last});
    }

    /// The same, with "" or \" inside quotes as one quote.
    std::string unquoted_field(char separator) {
        skip_padding(separator);
        const bool quoted = *next_ == '"';
        const std::string_view text = field(separator);
        std::string plain;
        for (std::size_t k = 0; k < text.size(); ++k) {
            k += quoted && (text.substr(k, 2) == "\"\"" || text.substr(k, 2) == "\\\"") ? 1U : 0U;
            plain += text[k];
        }
        return plain;
    }

    /// Reads the next field if it is a number in its usual spelling.
    template <real_number Real>
    QUADSPARSE_INLINE bool plain_field(char separator, [[maybe_unused]] Real& value) {
        skip_padding(separator);
        if constexpr (!std::same_as<Real, long double>) {
            if (const char* const end = parse_number(next_, end_, value);
                end != nullptr && ends_field(*end, separator)) {
                const char* const start = std::exchange(next_, end);
                if (skip_separator(separator) || separator == ' ' || at_break() || !has_field()) {
                    return true;
                }
                next_ = start;
            }
        }
        return false;
    }

private:
    static bool ends_field(char c, char separator) { return c == separator || is_blank(c) || is_line_end(c); }

    [[nodiscard]] std::string_view after_blanks() const {
        return rest().substr(rest().find_first_not_of(" \t"));
    }

    /// Null unless the next field is in quotes.
    [[nodiscard]] const char* closing_quote(char separator) const {
        const char mark = *next_;
        for (const char* at = next_ + 1; (mark == '"' || mark == '\'') && !is_line_end(*at); ++at) {
            // A quote inside is doubled, or as R writes it, has a backslash before it.
            if (*at == '\\' && at[1] == mark && (at[2] != separator || separator == ' ') &&
                !is_line_end(at[2])) {
                ++at;
            } else if (*at == mark) {
                if (at[1] != mark) {
                    return ends_field(at[1], separator) ? at : nullptr;
                }
                ++at;
            }
        }
        return nullptr;
    }

    /// Blanks, but for a tab that ends a field.
    QUADSPARSE_INLINE void skip_padding(char separator) {
        while (*next_ == ' ' || (*next_ == '\t' && separator != '\t')) {
            ++next_;
        }
    }

    QUADSPARSE_INLINE bool skip_separator(char separator) {
        skip_padding(separator);
        const bool found = *next_ == separator;
        next_ += found ? 1 : 0;
        return found;
    }

    static bool is_blank(char c) { return c == ' ' || c == '\t'; }
    static bool is_line_end(char c) { return c == '\n' || c == '\r'; }

    QUADSPARSE_INLINE void skip_blanks() {
        while (is_blank(*next_)) {
            ++next_;
        }
    }

    const char* next_;
    const char* end_;
};

} // namespace quadsparse::detail
