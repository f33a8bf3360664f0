#pragma once

#include "products/task.hpp"

#include <complex>

#define MKL_Complex8 std::complex<float>
#define MKL_Complex16 std::complex<double>
#include <mkl_service.h>
#include <mkl_spblas.h>

#include <memory>
#include <stdexcept>
#include <tuple>

namespace bench::mkl {

using handle = std::shared_ptr<sparse_matrix>;

/// Promises so many calls that the optimiser does all it can.
inline constexpr int expected_calls = 1'000'000;

/// Left to itself, MKL may take fewer.
inline void use_threads(int threads) {
    mkl_set_dynamic(0);
    mkl_set_num_threads(threads);
}

inline void require(sparse_status_t status) {
    if (status != SPARSE_STATUS_SUCCESS) {
        throw std::runtime_error("MKL failed with status " + std::to_string(status));
    }
}

/// Picks from MKL's functions for float, double and their complex types, in that order.
template <class Value, class... Functions>
auto for_type(Functions... functions) {
    constexpr std::size_t place =
        (std::floating_point<Value> ? 0 : 2) + (sizeof(std::abs(Value{})) == sizeof(double) ? 1 : 0);
    return std::get<place>(std::tuple(functions...));
}

/// MKL takes writable pointers, but no function used here writes through them.
template <class Value>
handle borrow(const csr_arrays<Value>& A) {
    sparse_matrix_t matrix = nullptr;
    int* const offsets = const_cast<int*>(A.offsets.data());
    const auto create = for_type<Value>(mkl_sparse_s_create_csr, mkl_sparse_d_create_csr,
                                        mkl_sparse_c_create_csr, mkl_sparse_z_create_csr);
    require(create(&matrix, SPARSE_INDEX_BASE_ZERO, A.rows, A.cols, offsets, offsets + 1,
                   const_cast<int*>(A.columns.data()), const_cast<Value*>(A.values.data())));
    return {matrix, mkl_sparse_destroy};
}

} // namespace bench::mkl
