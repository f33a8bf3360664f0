#pragma once

// What must hold for any bytes at all: a reader throws parse_error, or returns a matrix that survives being
// written and read again. Indices are 16-bit, so that a valid header cannot ask for gigabytes.

#include <quadsparse/io/read_edge_list.hpp>
#include <quadsparse/io/read_matrix_market.hpp>
#include <quadsparse/io/read_quadtree_file.hpp>
#include <quadsparse/io/write_matrix_market.hpp>
#include <quadsparse/io/write_quadtree_file.hpp>
#include <quadsparse/tensor/read_tns.hpp>
#include <quadsparse/tensor/write_tns.hpp>

#include <sstream>

namespace test {

/// Returns whether the bytes were accepted. Any exception that leaves it is a fault.
template <class Read, class Write>
bool survives(const std::string& bytes, const Read& read, const Write& write) {
    const auto rewritten = [&](const std::string& from) {
        std::ostringstream to;
        write(to, read(std::istringstream(from)));
        return to.str();
    };
    std::string first;
    try {
        first = rewritten(bytes);
    } catch (const quadsparse::parse_error&) {
        return false;
    }
    if (rewritten(first) != first) {
        throw std::logic_error("the matrix changed on its way through a file");
    }
    return true;
}

inline bool try_matrix_market(const std::string& bytes) {
    const auto as = [&]<class Value>(Value) {
        return survives(
            bytes,
            [](std::istringstream from) { return quadsparse::read_matrix_market<Value, std::int16_t>(from); },
            [](std::ostream& to, const auto& A) { quadsparse::write_matrix_market(to, A); });
    };
    const bool as_integers = as(std::int32_t{});
    return as(std::complex<float>{}) || as_integers;
}

inline bool try_edge_list(const std::string& bytes) {
    const auto write = [](std::ostream& to, const quadsparse::coo_matrix<float, std::int16_t>& G) {
        for (std::size_t k = 0; k < G.values().size(); ++k) {
            to << G.row_indices()[k] << ' ' << G.col_indices()[k] << ' ' << G.values()[k] << '\n';
        }
    };
    std::vector<std::int64_t> ids;
    const bool as_written = survives(
        bytes, [](std::istringstream from) { return quadsparse::read_edge_list<float, std::int16_t>(from); },
        write);
    return survives(
               bytes,
               [&](std::istringstream from) {
                   return quadsparse::read_edge_list<float, std::int16_t>(
                       from, {.mirror = true, .ignore_weights = true, .original_ids = &ids});
               },
               write) ||
           as_written;
}

inline bool try_tns(const std::string& bytes) {
    return survives(
        bytes, [](std::istringstream from) { return quadsparse::read_tns<float, std::int16_t>(from); },
        [](std::ostream& to, const auto& X) { quadsparse::write_tns(to, X); });
}

/// Makes both checksums right, so that damage reaches the code behind them.
inline std::string with_right_checksums(std::string bytes) {
    using quadsparse::detail::quadtree_header;
    std::array<char, quadtree_header::size> start{};
    if (bytes.size() < start.size() + 8) {
        return bytes;
    }
    bytes.copy(start.data(), start.size());
    const quadtree_header header = quadtree_header::decode(start);
    bytes.replace(0, start.size(), header.encode().data(), start.size());
    const std::span<const char> body =
        std::span(bytes).subspan(start.size(), bytes.size() - start.size() - 8);
    const std::size_t pattern = std::min<std::size_t>(body.size(), (header.nodes + 1) / 2);
    quadsparse::detail::store_little_endian(&bytes[bytes.size() - 8],
                                            header.file_checksum(body.first(pattern), body.subspan(pattern)));
    return bytes;
}

inline bool try_quadtree_file(const std::string& bytes) {
    const auto read = [](std::istringstream from) {
        return quadsparse::read_quadtree_file<double, std::int16_t, std::int32_t>(from);
    };
    const auto write = [](std::ostream& to, const auto& A) { quadsparse::write_quadtree_file(to, A); };
    const bool as_given = survives(bytes, read, write);
    return survives(with_right_checksums(bytes), read, write) || as_given;
}

} // namespace test
