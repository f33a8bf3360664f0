#pragma once

// An encoding stores the positions of some of a leaf's entries, as runs of tiles. It is a struct with:
//
//   name, colour                          for statistics and pictures
//   shapes                                an array with a run_shape for each kind of run that it writes
//   take(turn, forced, leaf, drafts)      moves the entries that suit it from leaf.pending to drafts[shape]
//   walk<Height>(words, entries, values, visit)       calls visit(tile) for each tile of a run

#include <quadsparse/qcsr/encodings/draft.hpp>
#include <quadsparse/qcsr/encodings/shared_diagonals.hpp>
#include <quadsparse/qcsr/run_shape.hpp>

namespace quadsparse::detail {

/// Every encoding is offered a leaf's pending entries once in each turn, in this order. The rest is offered
/// to all, whatever the options say.
enum class turn : std::uint8_t { whole_leaf, equal_rows, shared_diagonals, rest };
inline constexpr std::array turns{turn::whole_leaf, turn::equal_rows, turn::shared_diagonals, turn::rest};

/// A leaf, while the encodings take its entries.
template <number Value>
struct leaf_draft {
    pending_entries pending;
    shared_diagonals shared;
    /// The values of the band, which pending.sources count from.
    const Value* values = nullptr;
    /// Its rows read x all over.
    bool scattered = false;
    /// Each entry stands for its mirror image too.
    bool mirrored = false;
    /// Values that repeat may be stored once.
    bool may_be_coded = false;
    /// The options name a coding.
    bool needs_coding = false;
    /// A coding will store a step's value once where all its lanes have the same.
    bool wants_uniform_steps = false;
    /// Its matrix is bound by bytes, and not by the work for each tile.
    bool saves_bytes = false;

    [[nodiscard]] bool same_value([[maybe_unused]] source_index a, [[maybe_unused]] source_index b) const {
        if constexpr (bitwise_comparable<Value>) {
            return same_bits(values[a], values[b]);
        } else {
            return false;
        }
    }
};

} // namespace quadsparse::detail
