#pragma once

#include <quadsparse/factor/analysis/factor_layout.hpp>
#include <quadsparse/graph/elimination_tree.hpp>

#include <functional>

namespace quadsparse::detail {

/// Tells a caller how far a factorisation is, by the operations of the supernodes so far.
class progress_meter {
public:
    progress_meter(const factor_layout& layout, const std::function<void(double)>& tell)
        : layout_(layout), tell_(tell) {
        for (std::size_t s = 0; tell && s < layout.supernodes.size(); ++s) {
            total_ += work_of(s);
        }
    }

    /// Only thread 0 counts, which is the caller's.
    void pass(std::size_t thread, std::size_t supernodes) {
        if (thread == 0 && tell_) {
            for (; passed_ < supernodes; ++passed_) {
                done_ += work_of(passed_);
            }
            if (done_ >= told_ + total_ / 100) {
                tell_((told_ = done_) / total_);
            }
        }
    }

private:
    [[nodiscard]] double work_of(std::size_t s) const {
        const supernode& own = layout_.supernodes[s];
        return elimination_tree::operations_of(own.width, static_cast<double>(own.height) - own.width);
    }

    const factor_layout& layout_;
    const std::function<void(double)>& tell_;
    std::size_t passed_ = 0;
    double total_ = 0;
    double done_ = 0;
    double told_ = 0;
};

} // namespace quadsparse::detail
