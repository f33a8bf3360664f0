#pragma once

#include <quadsparse/dense/vector_passes.hpp>
#include <quadsparse/precondition/triangular/analysis.hpp>
#include <quadsparse/precondition/triangular/kernels.hpp>

namespace quadsparse::detail {

/// What a sweep needs beside its layout, to solve (I + T) x = factors * b.
template <field Value>
struct sweep_values {
    /// Empty for ones.
    buffer<Value> factors;
    /// -T, in the order of the layout. One of the two is empty.
    buffer<Value> exact;
    buffer<single_of<Value>> single;
};

template <field Stored, field Value>
QUADSPARSE_NOINLINE buffer<Stored> in_sweep_order(int threads, const sweep_layout& layout,
                                                  const buffer<Value>& values) {
    buffer<Stored> ordered(values.size());
    for_each_window_range(threads, layout, [&](std::size_t first, std::size_t last) {
        for (std::size_t w = first; w < last; ++w) {
            const interval entries = layout.windows[w].entries;
            for (std::size_t k = entries.first; k < entries.last; ++k) {
                ordered[k] = static_cast<Stored>(-values[entries.first + layout.sources[k]]);
            }
        }
    });
    return ordered;
}

/// x may be b. Only with `MaySingle` are the kernels for single precision compiled.
template <architecture Arch, bool MaySingle, field Value>
QUADSPARSE_NOINLINE void run_sweep(int threads, const sweep_layout& layout, const sweep_values<Value>& values,
                                   const Value* b, Value* x) {
    const auto run_window = [&](const sweep_window& window) {
        if (!values.factors.empty()) {
            scale_each_over<Arch>(window.rows.first, window.rows.last, values.factors.data(), b, x);
        } else if (b != x) {
            std::copy_n(b + window.rows.first, window.rows.size(), x + window.rows.first);
        }
        const auto run_tiles = [&](const auto& stored) {
            sweep_tiles<Arch>(window.short_words, stored.data() + window.entries.first, x + window.base,
                              layout.pattern.lower());
            sweep_tiles<Arch>(window.long_words, stored.data() + window.entries.first, x + window.base,
                              layout.pattern.lower());
        };
        if constexpr (MaySingle) {
            if (!values.single.empty()) {
                return run_tiles(values.single);
            }
        }
        run_tiles(values.exact);
    };
    const bool staged = threads > 1 && !layout.staged.empty();
    const std::size_t mean_work =
        divide_up(layout.pattern.columns.size() + layout.pattern.rows(), layout.windows.size() + 1);
    for (std::size_t stage = 0; stage < (staged ? layout.stage_starts.size() - 1 : 1); ++stage) {
        const interval windows = staged ? interval{layout.stage_starts[stage], layout.stage_starts[stage + 1]}
                                        : interval{0, layout.windows.size()};
        for_each_range(
            staged ? threads : 1, windows.size(), [=](std::size_t w) { return w * mean_work; },
            [&](std::size_t first, std::size_t last) {
                for (std::size_t w = windows.first + first; w < windows.first + last; ++w) {
                    run_window(layout.windows[staged ? layout.staged[w] : w]);
                }
            });
    }
}

} // namespace quadsparse::detail
