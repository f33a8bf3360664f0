#pragma once

#include <quadsparse/execution/policy.hpp>
#include <quadsparse/formats/coo_matrix.hpp>
#include <quadsparse/io/file_options.hpp>
#include <quadsparse/io/market_entries.hpp>

#include <cstdint>
#include <istream>

namespace quadsparse {

namespace detail {

template <number Value, integer Index>
coo_matrix<Value, Index> read_market(int threads, record_reader& reader, const market_header& header,
                                     const read_options& options) {
    using entries = market_entries<Value, Index>;
    const std::size_t declared = as_size(header.entries);
    const bool mirrored = header.symmetry != matrix_symmetry::general;
    const std::size_t base = as_size(stated_base(options).value_or(1));
    entries all;
    reader.read_records<entries>(
        threads, [&](line_reader& line, entries& block) { block.parse(line, header, base); },
        [&](entries& block) {
            if (block.values.size() > declared - all.values.size()) {
                reader.refuse(reader.line_of(declared),
                              join("more entries than the ", declared, " that the header declares"));
            }
            all.take(block, mirrored ? 2 * declared : declared);
            if (options.progress) {
                options.progress(std::ssize(all.values), header.entries);
            }
        });
    if (all.values.size() < declared) {
        reader.refuse(reader.lines_read(), join("the file is cut short: it has ", all.values.size(),
                                                " of the ", declared, " entries that the header declares"));
    }
    all.index_array(header);
    if (mirrored) {
        all.mirror(header, reader);
    }
    return {header.rows, header.cols, std::move(all.rows), std::move(all.cols), std::move(all.values)};
}

template <number Value, integer Index>
struct market_reading_job : job<file_unit, precompiled_arrays<Value, Index>> {
    static coo_matrix<Value, Index> run(int threads, std::istream& stream, std::string name,
                                        const read_options& options) {
        record_reader reader(stream, std::move(name));
        return read_market<Value, Index>(threads, reader, read_market_header<Value, Index>(reader), options);
    }
};

template <number Value>
struct vector_reading_job : job<file_unit, precompiled_for<Value>> {
    static std::vector<Value> run(int threads, std::istream& stream, std::string name,
                                  const read_options& options) {
        record_reader reader(stream, std::move(name));
        const market_header header = read_market_header<Value, std::int32_t>(reader);
        if (header.rows != 1 && header.cols != 1) {
            reader.refuse(reader.lines_read(), join("expected a vector, but this is a matrix of ",
                                                    header.rows, " x ", header.cols));
        }
        const coo_matrix<Value> entries = read_market<Value, std::int32_t>(threads, reader, header, options);
        std::vector<Value> x(as_size(header.rows * header.cols));
        std::vector<bool> given(x.size());
        for (std::size_t k = 0; k < entries.values().size(); ++k) {
            const std::size_t i = as_size(entries.row_indices()[k] + entries.col_indices()[k]);
            // The first value is assigned, not added, so that -0.0 keeps its sign.
            x[i] = given[i] ? checked_plus(x[i], entries.values()[k]) : entries.values()[k];
            given[i] = true;
        }
        return x;
    }
};

} // namespace detail

/// Reads a Matrix Market file from a path or a stream, plain or gzip, and expands its symmetry.
/// Throws parse_error, with the file, the line and the cause.
template <detail::number Value = double, detail::integer Index = std::int32_t, execution_policy Policy,
          detail::input_source Source>
[[nodiscard]] coo_matrix<Value, Index> read_matrix_market(const Policy& policy, Source&& source,
                                                          const read_options& options = {}) {
    return detail::read_input<detail::market_reading_job<Value, Index>>(
        policy.threads(), std::forward<Source>(source), options);
}

/// The same on one thread.
template <detail::number Value = double, detail::integer Index = std::int32_t, detail::input_source Source>
[[nodiscard]] coo_matrix<Value, Index> read_matrix_market(Source&& source, const read_options& options = {}) {
    return read_matrix_market<Value, Index>(serial<>{}, std::forward<Source>(source), options);
}

/// Reads a vector, such as a right-hand side: a Matrix Market vector, or a matrix of one column or one row.
/// Places that the file leaves out are zero.
template <detail::number Value = double, execution_policy Policy, detail::input_source Source>
[[nodiscard]] std::vector<Value> read_matrix_market_vector(const Policy& policy, Source&& source,
                                                           const read_options& options = {}) {
    return detail::read_input<detail::vector_reading_job<Value>>(policy.threads(),
                                                                 std::forward<Source>(source), options);
}

/// The same on one thread.
template <detail::number Value = double, detail::input_source Source>
[[nodiscard]] std::vector<Value> read_matrix_market_vector(Source&& source,
                                                           const read_options& options = {}) {
    return read_matrix_market_vector<Value>(serial<>{}, std::forward<Source>(source), options);
}

} // namespace quadsparse
