#pragma once

#include <quadsparse/core/arithmetic.hpp>
#include <quadsparse/core/function_ref.hpp>
#include <quadsparse/system/memory_limit.hpp>

#include <functional>
#include <new>
#include <stdexcept>

namespace quadsparse::detail {

class too_large : public std::bad_alloc {
public:
    // NOLINTNEXTLINE(bugprone-throw-keyword-missing): the member only holds the text
    explicit too_large(const std::string& message) : message_(message) {}
    [[nodiscard]] const char* what() const noexcept override { return message_.what(); }

private:
    /// It is copied without allocating.
    std::runtime_error message_;
};

/// Thrown out of an ordering or a factorisation.
struct cancelled {};

/// What a factorisation tells its caller, and what the caller allows it.
struct monitor {
    /// It starts the messages.
    const char* caller = "";
    std::size_t max_bytes = SIZE_MAX;
    /// Whether that is all the memory that the process may use.
    bool is_all_memory = false;
    /// Gets the share of the work that is done, on the caller's thread. It may be empty.
    std::function<bool(double)> goes_on = nullptr;

    void tell(double share) const {
        if (goes_on && !goes_on(share)) {
            throw cancelled{};
        }
    }

    /// An ordering calls this now and then. It counts as the first thousandth of the work.
    [[nodiscard]] auto ordering_pulse() const {
        return [this] { tell(0.001); };
    }

    /// Throws too_large unless a factor of this size can fit.
    void check(double bytes) const {
        if (bytes > static_cast<double>(max_bytes)) {
            refuse(bytes, join("but ", is_all_memory ? "there are only " : "the limit is ", max_bytes));
        }
    }

    /// Calls take() if a factor of this size can fit.
    QUADSPARSE_NOINLINE void allocate(double bytes, function_ref<void()> take) const {
        check(bytes);
        try {
            take();
        } catch (const too_large&) {
            throw;
        } catch (const std::bad_alloc&) {
            refuse(bytes, "which the system does not grant");
        }
    }

    [[noreturn]] QUADSPARSE_NOINLINE void refuse(double bytes, const std::string& cause) const {
        throw too_large(join(caller, ": the factor needs ",
                             static_cast<std::uint64_t>(std::min<>(bytes, 1e19)), " bytes, ", cause));
    }
};

} // namespace quadsparse::detail
