#pragma once

#include <quadsparse/core/mirror.hpp>
#include <quadsparse/io/record_reader.hpp>

#include <array>
#include <cstdint>
#include <string>

namespace quadsparse {

/// What kind of values a file holds. A pattern has none, and reads as ones.
enum class value_field : std::uint8_t { real, integer, complex, pattern };

namespace detail {

inline constexpr std::array<std::string_view, 4> field_names{"real", "integer", "complex", "pattern"};
inline constexpr std::array<std::string_view, 4> symmetry_names{"general", "symmetric", "skew-symmetric",
                                                                "hermitian"};

/// What other writers call a field, and its proper name.
using field_synonym = std::pair<std::string_view, std::string_view>;
inline constexpr std::array<field_synonym, 7> field_synonyms{{{"double", "real"},
                                                              {"float", "real"},
                                                              {"float32", "real"},
                                                              {"float64", "real"},
                                                              {"single", "real"},
                                                              {"int", "integer"},
                                                              {"unsigned-integer", "integer"}}};

struct market_header {
    bool vector = false;
    bool array = false;
    value_field field = value_field::real;
    matrix_symmetry symmetry = matrix_symmetry::general;
    std::int64_t rows = 0;
    std::int64_t cols = 1;
    /// The lines of entries that must follow.
    std::int64_t entries = 0;
};

inline std::string lower_case(std::string_view word) {
    std::string lower(word);
    for (char& c : lower) {
        c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    }
    return lower;
}

/// The place of the next word among `names`.
inline std::size_t read_keyword(line_reader& line, const char* what,
                                std::span<const std::string_view> names) {
    const std::string_view word = line.word();
    const std::string lower = lower_case(word);
    const auto synonym = std::ranges::find(field_synonyms, lower, &field_synonym::first);
    const auto found =
        std::ranges::find(names, synonym == field_synonyms.end() ? std::string_view(lower) : synonym->second);
    if (found == names.end()) {
        std::string known;
        for (const std::string_view name : names) {
            known += join(known.empty() ? "" : ", ", name);
        }
        fail<line_error>("the banner's ", what, " is ", word.empty() ? "missing" : quote(word),
                         "; expected one of ", known);
    }
    return as_size(found - names.begin());
}

inline void read_banner(line_reader& line, market_header& header) {
    constexpr std::array<std::string_view, 2> objects{"matrix", "vector"};
    constexpr std::array<std::string_view, 2> formats{"coordinate", "array"};
    header.vector = read_keyword(line, "object", objects) == 1;
    header.array = read_keyword(line, "format", formats) == 1;
    header.field = static_cast<value_field>(read_keyword(line, "field", field_names));
    header.symmetry = static_cast<matrix_symmetry>(read_keyword(line, "symmetry", symmetry_names));
    if (header.vector && header.symmetry != matrix_symmetry::general) {
        fail<line_error>("a vector has no symmetry, but the banner gives it one");
    }
    if (header.array && header.field == value_field::pattern) {
        fail<line_error>("an array lists values, so its field cannot be pattern");
    }
    line.finish_line("the banner");
}

/// How many values an array file lists.
inline std::int64_t array_entries(const market_header& header) {
    if (header.cols > 0 && header.rows > largest_of<std::int64_t> / header.cols) {
        fail<line_error>("an array of ", header.rows, " x ", header.cols, " has more than 2^63 entries");
    }
    const std::int64_t all = header.rows * header.cols;
    const std::int64_t below_diagonal = (all - header.rows) / 2;
    return header.symmetry == matrix_symmetry::general          ? all
           : header.symmetry == matrix_symmetry::skew_symmetric ? below_diagonal
                                                                : below_diagonal + header.rows;
}

inline void read_sizes(line_reader& line, std::int64_t max_side, market_header& header) {
    const auto read_size = [&](const char* what, std::int64_t limit) {
        const auto size = line.index<std::int64_t>(what);
        if (size < 0) {
            fail<line_error>(what, " is negative: ", size);
        }
        if (size > limit) {
            fail<line_error>(what, " is ", size, ", but the index type holds at most ", limit);
        }
        return size;
    };
    header.rows = read_size("the number of rows", max_side);
    header.cols = header.vector ? 1 : read_size("the number of columns", max_side);
    if (header.symmetry != matrix_symmetry::general && header.rows != header.cols) {
        fail<line_error>("a matrix with a symmetry must be square, but this one is ", header.rows, " x ",
                         header.cols);
    }
    header.entries = header.array ? array_entries(header) : read_size("the number of entries", INT64_MAX);
    line.finish_line("the sizes");
}

/// Reads up to the line of sizes, and refuses at once what Value and Index cannot hold.
template <number Value, integer Index>
market_header read_market_header(record_reader& reader) {
    constexpr std::int64_t max_side =
        static_cast<std::int64_t>(std::min<std::uint64_t>(largest_of<Index>, INT64_MAX));
    market_header header;
    bool has_banner = false;
    bool has_sizes = false;
    const auto parse = [&](line_reader& line) {
        if (has_banner) {
            has_sizes = !line.at_line_end();
            return has_sizes ? read_sizes(line, max_side, header) : line.next_line();
        }
        const bool blank_or_comment = line.at_line_end();
        const std::string_view word = line.word();
        has_banner = lower_case(word) == "%%matrixmarket" || lower_case(word) == "%matrixmarket";
        if (!has_banner && (!blank_or_comment || word.starts_with("%%"))) {
            fail<line_error>("expected the banner %%MatrixMarket, but found ", quote(word));
        }
        has_banner ? read_banner(line, header) : line.next_line();
        if (header.field == value_field::complex && !complex_number<Value>) {
            fail<line_error>("the file holds complex values, but is read as real; read it as std::complex");
        }
    };
    while (!has_sizes) {
        if (!reader.read_line(parse)) {
            reader.refuse(reader.lines_read(), has_banner ? "the file is cut short before the line of sizes"
                                               : reader.lines_read() > 0
                                                   ? "the file has no %%MatrixMarket banner"
                                                   : "the file is empty");
        }
    }
    return header;
}

} // namespace detail
} // namespace quadsparse
