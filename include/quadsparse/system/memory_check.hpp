#pragma once

#include <quadsparse/core/arithmetic.hpp>
#include <quadsparse/core/function_ref.hpp>
#include <quadsparse/system/memory_limit.hpp>

#include <new>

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

class memory_check {
public:
    memory_check() = default;

    /// A `max_bytes` of 0 stands for all the memory that the process may use.
    memory_check(const char* caller, std::size_t element_bytes, std::int64_t max_bytes)
        : caller_(caller), element_bytes_(element_bytes), is_given_(max_bytes > 0),
          most_(is_given_ ? as_size(max_bytes) : available_memory()) {}

    /// The same, with a limit of so many elements if that is lower.
    [[nodiscard]] memory_check at_most(double elements) const {
        memory_check lower = *this;
        lower.most_ = std::min<>(most_, bytes_for(elements));
        return lower;
    }

    /// Throws unless a factor of so many elements can fit.
    void check(double elements) const {
        if (bytes_for(elements) > most_) {
            refuse(elements, join("but ", is_given_ ? "the limit is " : "there are only ", most_));
        }
    }

    /// Calls take() if a factor of so many elements can fit.
    QUADSPARSE_NOINLINE void allocate(double elements, function_ref<void()> take) const {
        check(elements);
        try {
            take();
        } catch (const too_large&) {
            throw;
        } catch (const std::bad_alloc&) {
            refuse(elements, "which the system does not grant");
        }
    }

private:
    [[nodiscard]] std::size_t bytes_for(double elements) const {
        const double needed = elements * static_cast<double>(element_bytes_);
        return needed < static_cast<double>(PTRDIFF_MAX) ? static_cast<std::size_t>(needed) : SIZE_MAX;
    }

    [[noreturn]] QUADSPARSE_NOINLINE void refuse(double elements, const std::string& cause) const {
        throw too_large(join(caller_, ": the factor needs ", bytes_for(elements), " bytes, ", cause));
    }

    const char* caller_ = "";
    std::size_t element_bytes_ = 0;
    bool is_given_ = false;
    std::size_t most_ = SIZE_MAX;
};

} // namespace quadsparse::detail
