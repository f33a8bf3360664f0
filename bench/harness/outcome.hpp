#pragma once

#include "harness/contest.hpp"

#include <ostream>
#include <span>
#include <string>
#include <vector>

namespace bench {

/// The measurements of one contest.
struct outcome {
    /// The job, the value type and the threads. Outcomes with one title share a table.
    std::string title;
    std::string matrix;
    double entries = 0;
    double flops = 0;
    /// The dense operands, which every contender must move besides its matrix.
    double vector_bytes = 0;
    std::vector<measurement> measurements;

    /// The fastest contender with one of these roles, or null.
    [[nodiscard]] const measurement* fastest(std::initializer_list<role> roles) const;
    [[nodiscard]] const measurement* fastest_peer() const {
        return fastest({role::peer, role::peer_with_setup});
    }
    [[nodiscard]] const measurement* named(const std::string& name) const;
};

/// The outcomes of each title, in the order of their first appearance.
std::vector<std::vector<outcome>> group_by_title(std::span<const outcome> outcomes);

/// Markdown tables, padded to read well in a terminal. `detail` adds every contender's speed on every matrix.
void print_tables(std::ostream& out, std::span<const outcome> outcomes, bool detail);

/// Two sentences on the first outcome of each title: how fast against whom, and when that pays.
void print_summary(std::ostream& out, std::span<const outcome> outcomes);

/// A bar for each matrix and title: the headline contender's speed over the fastest peer's.
void write_chart(std::ostream& out, std::span<const outcome> outcomes);

} // namespace bench
