#pragma once

#include <cstdint>

namespace quadsparse::detail {

/// What an encoding tells the builder and the codings about one kind of run.
struct run_shape {
    /// The rows of each tile.
    std::uint8_t height = 1;
    /// Its tiles are lane tiles.
    bool lanes = false;
    /// It is one entry tile.
    bool single_entries = false;
    /// In each step, all lanes have the same value.
    bool uniform_steps = false;
    /// With plain values that come from memory, its tiles move to the next shape, which is a bundle_run.
    bool bundled_if_large = false;
    /// It takes no coding but plain, and is never mirrored. So it adds one walker to a build, and not
    /// several.
    bool plain = false;
    /// The time of a product, in thirds of a CSR entry's. A load of x costs about twice a multiplication.
    std::uint8_t work_per_word = 2;
    std::uint8_t work_per_entry = 1;
};

} // namespace quadsparse::detail
