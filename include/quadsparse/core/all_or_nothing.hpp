#pragma once

#include <type_traits>
#include <utility>

namespace quadsparse::detail {

/// The members of a container, which must agree with each other. An assignment that runs out of memory
/// leaves them as they were, and so does a move to itself.
template <class Members>
struct all_or_nothing : Members {
    all_or_nothing() = default;
    all_or_nothing(Members&& given) noexcept : Members(std::move(given)) {}
    all_or_nothing(const all_or_nothing&) = default;
    all_or_nothing(all_or_nothing&&) noexcept = default;
    ~all_or_nothing() = default;

    all_or_nothing& operator=(const all_or_nothing& other) {
        if (this != &other) {
            *this = all_or_nothing(other);
        }
        return *this;
    }

    all_or_nothing& operator=(all_or_nothing&& other) noexcept {
        static_assert(std::is_nothrow_move_assignable_v<Members>);
        if (this != &other) {
            static_cast<Members&>(*this) = static_cast<Members&&>(other);
        }
        return *this;
    }
};

} // namespace quadsparse::detail
