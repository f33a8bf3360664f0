#pragma once

#include <quadsparse/convert/from_minimal_quadtree.hpp>
#include <quadsparse/core/default_arithmetic.hpp>
#include <quadsparse/core/exact_cast.hpp>
#include <quadsparse/execution/policy.hpp>
#include <quadsparse/execution/tasks.hpp>
#include <quadsparse/io/quadtree_format.hpp>
#include <quadsparse/io/stream/byte_source.hpp>
#include <quadsparse/io/stream/foreign_files.hpp>

#include <optional>

namespace quadsparse {
namespace detail {

class quadtree_reader {
public:
    /// Reads and checks the header.
    quadtree_reader(std::istream& stream, std::string name) : stream_(stream), name_(std::move(name)) {
        std::array<char, quadtree_header::size> bytes{};
        const std::size_t size = read_bytes(stream_, name_, bytes);
        if (!quadtree_magic.starts_with(
                std::string_view(bytes.data(), std::min<>(size, quadtree_magic.size())))) {
            refuse_foreign_file(name_, {bytes.data(), size});
            refuse("this is not a quadtree file: it does not start with the magic number");
        }
        if (size < bytes.size()) {
            refuse("the file is cut short in its header");
        }
        if (const auto version = load_little_endian<std::uint32_t>(&bytes[8]); version != quadtree_version) {
            refuse(join("the file has version ", version, ", but this release reads version ",
                        quadtree_version));
        }
        header_ = quadtree_header::decode(bytes);
        if (header_.encode() != bytes) {
            refuse("the file is damaged: its header's checksum is wrong");
        }
    }

    [[nodiscard]] const quadtree_header& header() const { return header_; }

    /// The pattern is decoded while the values are read, on a second thread if there is one.
    template <number Value, integer Index, integer Offset>
    csr_matrix<Value, Index, Offset> read(int threads) try {
        const shape<Index> size(header_.rows, header_.cols);
        const minimal_quadtree<Index> tree(size.rows, size.cols, 1, read_pattern(), 4 * header_.nodes);
        if (std::cmp_not_equal(tree.nnz(), header_.entries)) {
            refuse(
                join("the file is damaged: its pattern has ", tree.nnz(), " entries, not ", header_.entries));
        }
        buffer<Value> values;
        std::optional<quadtree_decoder<Index, Offset>> pattern;
        // Rows take memory but no bytes of the file. If they are many, the file must prove whole first.
        const bool mostly_rows = header_.rows > 4 * header_.entries;
        for_each_task(mostly_rows ? 1 : threads, 2, [&](std::size_t task) {
            if (task == 0) {
                values = read_values<Value>(bytes_in(tree.packed_bits()));
            } else {
                pattern.emplace(tree);
            }
        });
        return {size.rows, size.cols,
                csr_draft<Value, Index, Offset>{std::move(pattern->offsets), std::move(pattern->columns),
                                                std::move(values)}};
    } catch (const std::overflow_error& error) {
        refuse(error.what());
    } catch (const std::bad_alloc&) {
        refuse(join("the file's ", header_.rows, " rows and ", header_.entries,
                    " entries need more memory than there is"));
    } catch (const std::logic_error& error) {
        refuse(join("the file is damaged: ", error.what()));
    }

private:
    [[noreturn]] void refuse(const std::string& cause) const { throw parse_error(name_, 0, cause); }

    void read_exactly(std::span<char> bytes, const char* part) {
        if (!bytes.empty() && read_bytes(stream_, name_, bytes) < bytes.size()) {
            refuse(join("the file is cut short in its ", part));
        }
    }

    /// Grows with the bytes that really arrive. They then bound the number of entries.
    std::vector<std::uint8_t> read_pattern() {
        constexpr std::size_t first_step = std::size_t{1} << 20;
        const std::uint64_t size = header_.nodes / 2 + header_.nodes % 2;
        std::vector<std::uint8_t> stream;
        for (std::size_t done = 0; done < size; done = stream.size()) {
            stream.resize(as_size(std::min<std::uint64_t>(size, first_step + 4 * done)));
            read_exactly(bytes_in(std::span(stream).subspan(done)), "pattern");
        }
        return stream;
    }

    template <number Value>
    buffer<Value> read_values(std::span<const char> pattern) {
        buffer<Value> values;
        const auto read_if = [&]<storable Stored>(Stored) {
            const bool matches =
                header_.kind == kind_of<Stored> && header_.number_bytes == sizeof(real_of<Stored>);
            if (matches) {
                values = convert<Value>(read_stored<Stored>(pattern));
            }
            return matches;
        };
        const auto read_one_of = [&](auto... types) { return (read_if(types) || ...); };
        if (!read_one_of(double{}, float{}, std::complex<double>{}, std::complex<float>{}, std::int8_t{},
                         std::int16_t{}, std::int32_t{}, std::int64_t{}, std::uint8_t{}, std::uint16_t{},
                         std::uint32_t{}, std::uint64_t{})) {
            refuse("the file's value type is unknown");
        }
        values.resize(as_size(header_.entries), values.empty() ? Value{} : values[0]);
        return values;
    }

    /// Reads to the end of the file, and checks all of it.
    template <storable Stored>
    buffer<Stored> read_stored(std::span<const char> pattern) {
        buffer<Stored> values(header_.constant ? 1 : as_size(header_.entries));
        const std::span<char> bytes = bytes_in(std::span(values.data(), values.size()));
        std::array<char, 8> sum{};
        read_exactly(bytes, "values");
        read_exactly(sum, "checksum");
        if (load_little_endian<std::uint64_t>(sum.data()) != header_.file_checksum(pattern, bytes)) {
            refuse("the file is damaged: its checksum is wrong");
        }
        if (read_bytes(stream_, name_, sum) > 0) {
            refuse("the file is damaged: bytes follow its end");
        }
        swap_if_big_endian(bytes, header_.number_bytes);
        return values;
    }

    template <number Value, storable Stored>
    [[nodiscard]] buffer<Value> convert(buffer<Stored> stored) const {
        if constexpr (std::same_as<Value, Stored>) {
            return stored;
        } else {
            const default_arithmetic exact;
            buffer<Value> values(stored.size());
            for (std::size_t k = 0; k < stored.size(); ++k) {
                if (!exact_cast(stored[k], values[k])) {
                    refuse(join("the value type asked for cannot hold entry ", k, " exactly; the file has ",
                                8 * sizeof(real_of<Stored>), "-bit ",
                                complex_number<Stored> ? "complex"
                                : integer<Stored>      ? "integer"
                                                       : "real",
                                " numbers"));
                }
            }
            return values;
        }
    }

    std::istream& stream_;
    std::string name_;
    quadtree_header header_{};
};

template <number Value, integer Index, integer Offset>
struct quadtree_reading_job : job<file_unit, precompiled_arrays<Value, Index, Offset>> {
    static csr_matrix<Value, Index, Offset> run(int threads, std::istream& stream, std::string name) {
        return quadtree_reader(stream, std::move(name)).read<Value, Index, Offset>(threads);
    }
};

} // namespace detail

/// Reads a file of write_quadtree_file() from a path or a stream, into any types that hold it exactly.
/// Throws parse_error if they do not, or if the file is damaged or cut short.
template <detail::number Value = double, detail::integer Index = std::int32_t, detail::integer Offset = Index,
          execution_policy Policy, detail::input_source Source>
[[nodiscard]] csr_matrix<Value, Index, Offset> read_quadtree_file(const Policy& policy, Source&& source) {
    return detail::read_input<detail::quadtree_reading_job<Value, Index, Offset>>(
        policy.threads(), std::forward<Source>(source));
}

/// The same on one thread.
template <detail::number Value = double, detail::integer Index = std::int32_t, detail::integer Offset = Index,
          detail::input_source Source>
[[nodiscard]] csr_matrix<Value, Index, Offset> read_quadtree_file(Source&& source) {
    return read_quadtree_file<Value, Index, Offset>(serial<>{}, std::forward<Source>(source));
}

} // namespace quadsparse
