#pragma once

#include <quadsparse/core/shape.hpp>
#include <quadsparse/execution/copy_schedule.hpp>
#include <quadsparse/execution/scatter_schedule.hpp>
#include <quadsparse/qcsr/encodings/draft.hpp>

#include <cstdint>

namespace quadsparse::detail {

/// The value types that may be stored as one triangle: those where it measures faster.
template <class Value>
concept mirrorable = one_of<Value, float, double>;

/// Tiles of one shape from one encoding, with one coding of their values. A leaf is a few runs.
struct run {
    std::size_t first_word;
    std::size_t first_value;
    std::uint32_t entries;
    /// Positions in `run_shapes` and in `codings`.
    std::uint8_t shape;
    std::uint8_t coding;
    /// Each entry also stands for its mirror image. Mirrored runs have plain values.
    bool mirrored;
    /// No run before it in its band holds any of its rows, and it holds each of them once.
    bool opens_rows;
    /// Its columns are hot, and hot_columns::split wrote its words.
    bool gathered;
};

struct leaf {
    std::size_t first_col;
    std::uint32_t cols;
    std::uint16_t runs;
    std::uint16_t depth;
};

/// The leaves that share a range of rows, from left to right. Bands cover every row, so some have no leaves.
struct band {
    std::size_t first_row;
    std::size_t last_row;
    std::size_t first_leaf;
    std::size_t last_leaf;
    std::size_t first_run;
    /// The estimated work of this band and all before it.
    std::size_t work;
    /// Whether the rows that no run opens are so few that they are listed, among the words. A product then
    /// clears only those.
    bool lists_unopened = false;
    std::uint32_t unopened = 0;
    std::size_t first_unopened = 0;
};

/// The quadtree, flattened into bands. It does not depend on the index type, so neither do the kernels.
template <number Value>
struct qcsr_storage {
    using value_type = Value;

    shape<std::size_t> size;
    buffer<band> bands;
    buffer<leaf> leaves;
    buffer<run> runs;
    /// What the encodings and the codings wrote, run after run.
    buffer<local_index> words;
    buffer<Value> values;
    /// The columns whose elements of x a forward product with one vector gathers first.
    buffer<std::uint32_t> hot_columns;
    /// For products that write outside their own rows. Where this is empty, the next serves.
    alternating_schedule schedule;
    copy_schedule copies;

    std::size_t entries = 0;
    std::size_t inner_nodes = 0;
    std::size_t empty_nodes = 0;
    /// The matrix is known to be its own transpose.
    bool symmetric = false;
    /// Only the diagonal blocks and the upper triangle are stored.
    bool one_triangle = false;

    /// For an updatable matrix: the source of each element of `values`. Otherwise empty.
    buffer<source_index> sources;

    [[nodiscard]] auto work_before_band() const {
        return [this](std::size_t b) { return b == 0 ? 0 : bands[b - 1].work; };
    }

    [[nodiscard]] QUADSPARSE_INLINE array_ref<local_index> unopened_rows(const band& b) const {
        return {words.data() + b.first_unopened, b.unopened};
    }

    /// Calls visit(leaf, run) for each run of a band.
    template <callable<const leaf&, const run&> Visit>
    QUADSPARSE_INLINE void for_each_run(const band& b, const Visit& visit) const {
        const run* next = runs.data() + b.first_run;
        for (std::size_t l = b.first_leaf; l < b.last_leaf; ++l) {
            for (const run* const last = next + leaves[l].runs; next != last; ++next) {
                visit(leaves[l], *next);
            }
        }
    }

    [[nodiscard]] std::size_t bytes() const {
        return schedule.bytes() + copies.bytes() +
               bytes_of(hot_columns, bands, leaves, runs, words, values, sources);
    }
};

} // namespace quadsparse::detail
