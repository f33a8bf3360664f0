#pragma once

#include <quadsparse/core/errors.hpp>
#include <quadsparse/simd/arch.hpp>

#if defined(_OPENMP)
#include <omp.h>
#endif

namespace quadsparse {

/// Runs on the calling thread, with the instructions of `Arch`.
template <detail::architecture Arch = detail::default_arch>
struct serial {
    /// The instruction set.
    using arch_type = Arch;

    /// Always 1.
    [[nodiscard]] int threads() const noexcept { return 1; }
};

/// Runs on OpenMP's threads, with the instructions of `Arch`. Small jobs use fewer threads than allowed.
template <detail::architecture Arch = detail::default_arch>
class parallel {
public:
    /// The instruction set.
    using arch_type = Arch;

    /// Follows OpenMP's thread count at each call.
    parallel() = default;

    /// At most this many threads. Throws std::invalid_argument for fewer than one.
    template <detail::integer Count>
    explicit parallel(Count threads)
        : threads_(detail::checked_size<int>(threads, "parallel: the thread count")) {
        if (threads_ == 0) {
            detail::fail<std::invalid_argument>(
                "parallel: the thread count is 0; write parallel{} for the default");
        }
    }

    /// The most threads that a call will use. Always 1 in a build without OpenMP.
    [[nodiscard]] int threads() const noexcept {
#if defined(_OPENMP)
        return threads_ > 0 ? threads_ : omp_get_max_threads();
#else
        return 1;
#endif
    }

private:
    int threads_ = 0;
};

namespace detail {

template <class T>
inline constexpr bool is_policy = false;
template <architecture Arch>
inline constexpr bool is_policy<serial<Arch>> = true;
template <architecture Arch>
inline constexpr bool is_policy<parallel<Arch>> = true;

template <class Policy>
inline constexpr bool may_take_threads = false;
template <architecture Arch>
inline constexpr bool may_take_threads<parallel<Arch>> = true;

} // namespace detail

/// A `serial` or a `parallel`. It has arch_type and threads().
template <class T>
concept execution_policy = detail::is_policy<std::remove_cvref_t<T>>;

} // namespace quadsparse
