#pragma once

#include <quadsparse/core/errors.hpp>
#include <quadsparse/core/function_ref.hpp>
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
    // NOLINTNEXTLINE(bugprone-throw-keyword-missing): the member only holds the text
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

struct memory_check {
    const char* caller;
    std::size_t element_bytes;
    /// 0 stands for the machine's memory.
    std::size_t limit;

    [[nodiscard]] std::size_t most() const { return limit > 0 ? limit : memory_of_machine(); }

    /// Calls take() if a factor of so many elements can fit.
    QUADSPARSE_NOINLINE void allocate(double elements, function_ref<void()> take) const {
        const double needed = elements * static_cast<double>(element_bytes);
        const std::size_t bytes = needed < 0x1p63 ? static_cast<std::size_t>(needed) : SIZE_MAX;
        if (bytes > most()) {
            throw too_large(join(caller, ": the factor needs ", bytes, " bytes, but ",
                                 limit > 0 ? "the limit is " : "there are only ", most()));
        }
        try {
            take();
        } catch (const std::bad_alloc&) {
            throw too_large(
                join(caller, ": the factor needs ", bytes, " bytes, which the system does not grant"));
        }
    }
};

} // namespace detail
} // namespace quadsparse
