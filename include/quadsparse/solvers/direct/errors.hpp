#pragma once

#include <quadsparse/core/errors.hpp>
#include <quadsparse/solvers/system/status.hpp>

#include <new>

#if __has_include(<unistd.h>)
#include <unistd.h>
#endif

namespace quadsparse {

/// A matrix's values cannot be factored: they are not finite, or not of the kind that the factorisation is
/// for.
class factor_error : public std::invalid_argument {
public:
    /// The message names the row too.
    factor_error(const std::string& message, std::int64_t row) : std::invalid_argument(message), row_(row) {}

    /// Where it was found, counted from 0 in the caller's own numbering.
    [[nodiscard]] std::int64_t row() const noexcept { return row_; }

private:
    std::int64_t row_;
};

namespace detail {

class too_large : public std::bad_alloc {
public:
    explicit too_large(const std::string& message) : message_(message) {}
    [[nodiscard]] const char* what() const noexcept override { return message_.what(); }

private:
    /// It is copied without allocating.
    std::runtime_error message_;
};

/// The machine's memory, or that of the container if it has less.
QUADSPARSE_NOINLINE inline std::size_t memory_of_machine() {
    static const std::size_t bytes = [] {
        unsigned long long least = SIZE_MAX;
#if defined(_SC_PHYS_PAGES)
        least = static_cast<unsigned long long>(sysconf(_SC_PHYS_PAGES)) *
                static_cast<unsigned long long>(sysconf(_SC_PAGESIZE));
#endif
        if (std::FILE* const file = std::fopen("/sys/fs/cgroup/memory.max", "r")) {
            char digits[32] = {};
            const unsigned long long limit =
                std::fgets(digits, sizeof digits, file) == nullptr ? 0 : std::strtoull(digits, nullptr, 10);
            least = limit > 0 && limit < least ? limit : least;
            static_cast<void>(std::fclose(file));
        }
        return static_cast<std::size_t>(least);
    }();
    return bytes;
}

/// Calls allocate() if so many bytes can fit. A `limit` of 0 stands for the machine's memory.
template <callable<> Allocate>
void allocate_if_it_fits(const char* caller, double needed, std::size_t limit, const Allocate& allocate) {
    const std::size_t bytes = needed < 0x1p63 ? static_cast<std::size_t>(needed) : SIZE_MAX;
    const std::size_t most = limit > 0 ? limit : memory_of_machine();
    if (bytes > most) {
        throw too_large(join(caller, ": the factor needs ", bytes, " bytes, but ",
                             limit > 0 ? "the limit is " : "there are only ", most));
    }
    try {
        allocate();
    } catch (const std::bad_alloc&) {
        throw too_large(
            join(caller, ": the factor needs ", bytes, " bytes, which the system does not grant"));
    }
}

} // namespace detail
} // namespace quadsparse
