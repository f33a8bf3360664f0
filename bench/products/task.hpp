#pragma once

// What each library's contenders see of a product. Like contest.hpp, it includes nothing of quadsparse.

#include "harness/contest.hpp"

#include <complex>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace bench {

template <class Value>
struct csr_arrays {
    int rows = 0;
    int cols = 0;
    std::span<const int> offsets;
    std::span<const int> columns;
    std::span<const Value> values;

    [[nodiscard]] int nnz() const { return static_cast<int>(values.size()); }
    [[nodiscard]] std::size_t bytes() const {
        return offsets.size_bytes() + columns.size_bytes() + values.size_bytes();
    }
};

enum class symmetry : std::uint8_t { general, symmetric, hermitian };

struct product_kind {
    bool transposed = false;
    int vectors = 1;
    bool row_major = true;
    /// X and Y start on a cache line. Otherwise they lie where std::vector puts them.
    bool aligned = false;
};

/// y = A x or its transpose, on packed operands that every contender shares.
template <class Value>
struct product_task {
    product_kind kind;
    int threads;
    csr_arrays<Value> A;
    /// Where this is not general, `upper` holds the upper triangle for the peers' symmetric forms.
    symmetry mirror;
    csr_arrays<Value> upper;
    const Value* x;
    Value* y;

    [[nodiscard]] int x_rows() const { return kind.transposed ? A.rows : A.cols; }
    [[nodiscard]] int y_rows() const { return kind.transposed ? A.cols : A.rows; }
    [[nodiscard]] int stride(int rows) const { return kind.row_major ? kind.vectors : rows; }
};

using any_task = std::variant<product_task<double>, product_task<float>, product_task<std::complex<double>>,
                              product_task<std::complex<float>>>;

/// Adds one library's contenders to a contest.
struct product_provider {
    std::string library;
    void (*add)(const any_task&, contest&);
};

/// Each provider adds itself when the program starts, so a build has the libraries that it links.
std::vector<product_provider>& product_providers();

struct provider_registration {
    provider_registration(const char* library, void (*add)(const any_task&, contest&));
};

} // namespace bench
