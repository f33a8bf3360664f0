#pragma once

#include <quadsparse/qcsr/codings/list.hpp>
#include <quadsparse/qcsr/encodings/list.hpp>
#include <quadsparse/qcsr/storage.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

namespace quadsparse {

/// One leaf of the quadtree: a block of the matrix with at least one entry.
struct qcsr_leaf {
    /// The row of its corner.
    std::int64_t first_row = 0;
    /// The column of its corner.
    std::int64_t first_col = 0;
    /// The number of rows.
    std::int64_t rows = 0;
    /// The number of columns.
    std::int64_t cols = 0;
    /// The root has depth 0.
    int depth = 0;
    /// The entries stored in this block.
    std::int64_t nnz = 0;
    /// How many of them also stand for their mirror image, in a matrix kept as one triangle.
    std::int64_t mirrored = 0;
    /// The encoding that holds most of them.
    leaf_encoding encoding = leaf_encoding::csr;

    /// Whether every place holds an entry. Otherwise the leaf is mixed.
    [[nodiscard]] bool full() const noexcept { return nnz == rows * cols; }
};

/// How a QCSR matrix is laid out.
struct qcsr_statistics {
    /// What one encoding or coding took. Mirror images count as entries.
    struct share {
        /// The entries that are stored so.
        std::int64_t entries = 0;
        /// The bytes that they take.
        std::size_t bytes = 0;
    };

    /// The number of leaves.
    std::int64_t leaves = 0;
    /// The leaves that store every place.
    std::int64_t full_leaves = 0;
    /// The nodes that were split.
    std::int64_t inner_nodes = 0;
    /// Quadrants and halves that were dropped for having no entry.
    std::int64_t empty_nodes = 0;
    /// That of the deepest leaf.
    int depth = 0;
    /// The matrix is symmetric, and stored as one triangle.
    bool one_triangle = false;

    /// A share, and what it is the share of.
    struct named_share {
        /// Its name, for printing.
        std::string_view name;
        /// The entries that are stored so.
        std::int64_t entries = 0;
        /// The bytes that they take.
        std::size_t bytes = 0;
    };

    /// Bytes are those of indices and values together. `automatic` gives the total.
    [[nodiscard]] share of(leaf_encoding encoding) const { return by_encoding_.of(encoding); }
    /// The share of one coding.
    [[nodiscard]] share of(value_coding coding) const { return by_coding_.of(coding); }

    /// The same for each of them, to print.
    [[nodiscard]] std::array<named_share, detail::encodings::size> encodings() const {
        return by_encoding_.named();
    }
    /// The share of each coding, with its name.
    [[nodiscard]] std::array<named_share, detail::codings::size> codings() const {
        return by_coding_.named();
    }

private:
    template <detail::number, detail::integer>
    friend class qcsr_matrix;

    template <class List>
    struct tally {
        /// In the order of the list, and then the total.
        std::array<share, List::size + 1> shares{};

        void add(std::size_t position, share more) {
            for (const std::size_t i : {position, List::size}) {
                shares[i] = {shares[i].entries + more.entries, shares[i].bytes + more.bytes};
            }
        }
        [[nodiscard]] share of(auto id) const { return shares[List::position_of(id)]; }
        [[nodiscard]] std::array<named_share, List::size> named() const {
            std::array<named_share, List::size> all;
            for (std::size_t i = 0; i < all.size(); ++i) {
                all[i] = {List::names[i], shares[i].entries, shares[i].bytes};
            }
            return all;
        }
    };

    /// A run ends where the next one starts.
    template <detail::number Value>
    void add_runs(const detail::qcsr_storage<Value>& Q) {
        std::size_t end = detail::bytes_of(Q.words, Q.values);
        for (std::size_t i = Q.runs.size(); i-- > 0;) {
            const detail::run& r = Q.runs[i];
            const std::size_t start =
                r.first_word * sizeof(detail::local_index) + r.first_value * sizeof(Value);
            const share taken{std::int64_t{r.entries} * (r.mirrored ? 2 : 1),
                              std::exchange(end, start) - start};
            by_encoding_.add(detail::run_shapes[r.shape].encoding, taken);
            by_coding_.add(r.coding, taken);
        }
    }

    tally<detail::encodings> by_encoding_;
    tally<detail::codings> by_coding_;
};

namespace detail {

template <number Value>
std::vector<qcsr_leaf> describe_leaves(const qcsr_storage<Value>& Q) {
    std::vector<qcsr_leaf> described;
    described.reserve(Q.leaves.size());
    const run* next = Q.runs.data();
    for (const band& b : Q.bands) {
        for (const leaf& l : array_ref<leaf>{Q.leaves.data() + b.first_leaf, b.last_leaf - b.first_leaf}) {
            qcsr_leaf info{.first_row = static_cast<std::int64_t>(b.first_row),
                           .first_col = static_cast<std::int64_t>(l.first_col),
                           .rows = static_cast<std::int64_t>(b.last_row - b.first_row),
                           .cols = l.cols,
                           .depth = l.depth};
            std::array<std::int64_t, encodings::size> by_encoding{};
            for (const run* const last = next + l.runs; next != last; ++next) {
                info.nnz += next->entries;
                info.mirrored += next->mirrored ? next->entries : 0;
                by_encoding[run_shapes[next->shape].encoding] += next->entries;
            }
            info.encoding = encodings::ids[as_size(std::max_element(by_encoding.begin(), by_encoding.end()) -
                                                   by_encoding.begin())];
            described.push_back(info);
        }
    }
    return described;
}

} // namespace detail
} // namespace quadsparse
