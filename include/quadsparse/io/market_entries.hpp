#pragma once

#include <quadsparse/formats/coo_matrix.hpp>
#include <quadsparse/io/market_header.hpp>

#include <algorithm>
#include <utility>
#include <vector>

namespace quadsparse::detail {

QUADSPARSE_INLINE std::int64_t read_position(line_reader& line, const char* what, std::int64_t size,
                                             std::uint64_t base) {
    const auto position = line.index<std::uint64_t>(what);
    if (position < base) {
        fail<line_error>(what, " 0; Matrix Market counts from 1, unless it is read with {.index_base = 0}");
    }
    if (std::cmp_greater_equal(position - base, size)) {
        fail<line_error>(what, " ", position, " is outside ", base, " to ",
                         size - 1 + static_cast<std::int64_t>(base));
    }
    return static_cast<std::int64_t>(position - base);
}

/// Some writers give a pattern's entries the value that they stand for.
QUADSPARSE_NOINLINE inline void skip_one(line_reader& line) {
    const std::string_view word = line.word();
    if (word != "1" && to_decimal(word) != decimal{.digits = "1"}) {
        fail<line_error>("an entry of a pattern file has the value ", quote(word),
                         "; only 1 may stand there, or call the field real");
    }
}

/// The entries of a Matrix Market file, or of one block of it.
template <number Value, integer Index>
struct market_entries {
    std::vector<Index> rows;
    std::vector<Index> cols;
    std::vector<Value> values;

    /// Adds the entry on one line. An array's line has no indices.
    QUADSPARSE_INLINE void parse(line_reader& line, const market_header& header, std::uint64_t base) {
        if (!header.array) {
            rows.push_back(static_cast<Index>(read_position(line, "row index", header.rows, base)));
            cols.push_back(static_cast<Index>(
                header.vector ? 0 : read_position(line, "column index", header.cols, base)));
        }
        Value value{1};
        if (header.field != value_field::pattern) {
            value = line.number<real_of<Value>>("the value");
        } else if (!line.at_line_end()) {
            skip_one(line);
        }
        if constexpr (complex_number<Value>) {
            if (header.field == value_field::complex) {
                value.imag(line.number<real_of<Value>>("the imaginary part"));
            }
        }
        line.finish_line("the entry");
        values.push_back(value);
    }

    /// Moves a block's entries here. The header's count only caps the room, which grows eightfold at most
    /// and reaches that count with seven eighths still to come, so that little is copied.
    void take(market_entries& block, std::size_t declared) {
        const std::size_t needed = values.size() + block.values.size();
        if (needed > values.capacity()) {
            std::size_t room = declared;
            while (room / 8 >= needed) {
                room /= 8;
            }
            reserve(room);
        }
        rows.insert(rows.end(), block.rows.begin(), block.rows.end());
        cols.insert(cols.end(), block.cols.begin(), block.cols.end());
        values.insert(values.end(), block.values.begin(), block.values.end());
        block.rows.clear();
        block.cols.clear();
        block.values.clear();
    }

    /// Gives an array's values their indices: column by column, and with a symmetry from the diagonal down.
    void index_array(const market_header& header) {
        const std::int64_t below = header.symmetry == matrix_symmetry::skew_symmetric ? 1 : 0;
        for (std::int64_t col = 0; rows.size() < values.size(); ++col) {
            for (std::int64_t row = header.symmetry == matrix_symmetry::general ? 0 : col + below;
                 row < header.rows; ++row) {
                rows.push_back(static_cast<Index>(row));
                cols.push_back(static_cast<Index>(col));
            }
        }
    }

    /// Adds the mirror image of each entry off the diagonal, from whichever triangle.
    void mirror(const market_header& header, const record_reader& reader) {
        const matrix_symmetry symmetry = header.symmetry;
        std::size_t lower = 0;
        std::size_t upper = 0;
        for (std::size_t k = 0; k < values.size(); ++k) {
            lower += rows[k] > cols[k] ? 1U : 0U;
            upper += rows[k] < cols[k] ? 1U : 0U;
        }
        if (lower > 0 && upper > 0) {
            drop_given_images(
                header.field == value_field::pattern && symmetry != matrix_symmetry::skew_symmetric, reader);
        }
        const std::size_t stored = values.size();
        reserve(stored + lower + upper);
        for (std::size_t k = 0; k < stored; ++k) {
            if (rows[k] == cols[k]) {
                continue;
            }
            if (!has_mirror_image(values[k], symmetry)) {
                reader.refuse(reader.line_of(k),
                              "the mirror image of this value is outside the range of its type");
            }
            rows.push_back(cols[k]);
            cols.push_back(rows[k]);
            values.push_back(mirror_image(values[k], symmetry));
        }
    }

private:
    void reserve(std::size_t count) {
        values.reserve(count);
        rows.reserve(count);
        cols.reserve(count);
        advise_huge_pages(values.data(), count * sizeof(Value));
        advise_huge_pages(rows.data(), count * sizeof(Index));
        advise_huge_pages(cols.data(), count * sizeof(Index));
    }

    /// With a place and its mirror image both given, a file of values may mean either their sum or one of
    /// them, and is refused. A pattern has nothing to add up.
    void drop_given_images(bool allowed, const record_reader& reader) {
        std::vector<std::pair<Index, Index>> lower;
        for (std::size_t k = 0; k < values.size(); ++k) {
            if (rows[k] > cols[k]) {
                lower.emplace_back(rows[k], cols[k]);
            }
        }
        std::sort(lower.begin(), lower.end());
        std::size_t kept = 0;
        for (std::size_t k = 0; k < values.size(); ++k) {
            if (rows[k] >= cols[k] ||
                !std::binary_search(lower.begin(), lower.end(), std::pair(cols[k], rows[k]))) {
                rows[kept] = rows[k];
                cols[kept++] = cols[k];
            } else if (!allowed) {
                reader.refuse(reader.line_of(k), join("both triangles are present: (", rows[k] + 1, ", ",
                                                      cols[k] + 1, ") and (", cols[k] + 1, ", ", rows[k] + 1,
                                                      "); give only one, or call the file general"));
            }
        }
        rows.resize(kept);
        cols.resize(kept);
        values.resize(kept);
    }
};

} // namespace quadsparse::detail
