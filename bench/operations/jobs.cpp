#include "harness/jobs.hpp"
#include "operations/task.hpp"
#include "products/reference.hpp"

#include <quadsparse/algorithms/algebra/add.hpp>
#include <quadsparse/algorithms/algebra/norms.hpp>
#include <quadsparse/algorithms/structure/extract.hpp>
#include <quadsparse/convert/from_arrays.hpp>

#include <algorithm>
#include <iostream>
#include <memory>

namespace bench {
namespace {

namespace qs = quadsparse;
using csr = qs::csr_matrix<double>;
using vector = std::vector<double>;

constexpr std::size_t max_result_entries = 200'000'000;

/// A vector, and beside each element the sum of the magnitudes that went into it.
struct bounded {
    vector values;
    vector sizes;
};

bounded plain_product(const csr_arrays<double>& A, const bounded& x, bool transposed = false) {
    bounded y{vector(static_cast<std::size_t>(transposed ? A.cols : A.rows)), {}};
    y.sizes = y.values;
    for (std::size_t row = 0, k = 0; row + 1 < A.offsets.size(); ++row) {
        for (; std::cmp_less(k, A.offsets[row + 1]); ++k) {
            const auto col = static_cast<std::size_t>(A.columns[k]);
            y.values[transposed ? col : row] += A.values[k] * x.values[transposed ? row : col];
            y.sizes[transposed ? col : row] += std::abs(A.values[k]) * x.sizes[transposed ? row : col];
        }
    }
    return y;
}

bounded as_bounded(std::span<const double> x) {
    bounded result{{x.begin(), x.end()}, vector(x.size())};
    std::ranges::transform(x, result.sizes.begin(), [](double value) { return std::abs(value); });
    return result;
}

bool agree(const bounded& expected, std::span<const double> actual) {
    bool same = actual.size() == expected.values.size();
    for (std::size_t i = 0; same && i < actual.size(); ++i) {
        same = std::abs(actual[i] - expected.values[i]) <= 1e-11 * expected.sizes[i] + 1e-300;
    }
    return same;
}

std::size_t entries_in_square(const csr& A) {
    std::vector<int> last_row(static_cast<std::size_t>(A.cols()), -1);
    std::size_t entries = 0;
    for (int row = 0; row < A.rows() && entries <= max_result_entries; ++row) {
        for (const int inner : A.row(row).columns) {
            for (const int col : A.row(inner).columns) {
                entries += std::exchange(last_row[static_cast<std::size_t>(col)], row) != row ? 1U : 0U;
            }
        }
    }
    return entries;
}

/// For a strict lower triangle, by a plain loop.
double triangles_in(const csr& L) {
    std::vector<int> last_row(static_cast<std::size_t>(L.cols()), -1);
    double count = 0;
    for (int row = 0; row < L.rows(); ++row) {
        for (const int middle : L.row(row).columns) {
            last_row[static_cast<std::size_t>(middle)] = row;
            count += static_cast<double>(std::ranges::count_if(L.row(middle).columns, [&](int col) {
                return last_row[static_cast<std::size_t>(col)] == row;
            }));
        }
    }
    return count;
}

/// What the contenders borrow.
struct operands {
    csr A;
    csr B;
    std::vector<int> rows;
    std::vector<int> cols;
    vector values;
    vector b;
    vector x;

    operands(const csr& matrix, operation kind, bool shuffled)
        : A(matrix), B(qs::to_csr(qs::transposed(matrix))) {
        if (kind == operation::solve) {
            const csr L = qs::to_triangle(A, qs::triangle::lower);
            vector dominant = qs::norms(L, qs::per_row, qs::vector_norm::one);
            std::ranges::transform(dominant, dominant.begin(), [](double sum) { return 2 * sum + 1; });
            A = qs::add(1, L, 1, qs::from_diagonal(dominant));
        } else if (kind == operation::triangles) {
            A = qs::to_triangle(qs::add(0, A, 0, B), qs::triangle::lower, 1);
            std::ranges::fill(A.values(), 1.0);
        }
        qs::detail::for_each_stored(B, [&](std::size_t col, std::size_t row, double value) {
            rows.push_back(static_cast<int>(row));
            cols.push_back(static_cast<int>(col));
            values.push_back(value);
        });
        if (shuffled) {
            const auto shuffle = [](auto& items) { std::ranges::shuffle(items, std::mt19937(1)); };
            shuffle(rows);
            shuffle(cols);
            shuffle(values);
        }
        x = random_vector<double>(static_cast<std::size_t>(A.rows()));
        b = plain_product(arrays_of(A), as_bounded(x)).values;
    }
};

void set_up(const csr& A, operation kind, bool shuffled, int threads, contest& game) {
    const auto data = std::make_shared<operands>(A, kind, shuffled);
    operation_task task{kind,
                        threads,
                        arrays_of(data->A),
                        arrays_of(data->B),
                        data->rows,
                        data->cols,
                        data->values,
                        data->b,
                        data->x,
                        {},
                        {}};
    const bounded probe = as_bounded(data->x);
    bounded expected = plain_product(task.A, probe, kind == operation::transpose);
    if (kind == operation::square) {
        expected = plain_product(task.A, expected);
    } else if (kind == operation::add) {
        const bounded other = plain_product(task.A, probe, true);
        std::ranges::transform(expected.values, other.values, expected.values.begin(), std::plus<>{});
        std::ranges::transform(expected.sizes, other.sizes, expected.sizes.begin(), std::plus<>{});
    }
    task.is_right_matrix = [data, probe, expected](const csr_arrays<double>& result) {
        const qs::csr_view view(result.rows, result.cols, result.offsets, result.columns, result.values);
        return qs::detail::has_sorted_rows(view) && agree(expected, plain_product(result, probe).values);
    };
    task.is_right_solution = [data, kind] {
        const bounded reached = plain_product(arrays_of(data->A), as_bounded(data->x));
        const double missing =
            std::transform_reduce(data->b.begin(), data->b.end(), reached.values.begin(), 0.0, std::plus<>{},
                                  [](double b, double ax) { return (b - ax) * (b - ax); });
        // The steps are too few to solve a hard system, but must take the residual well down.
        return kind == operation::solve ? agree(reached, data->b)
                                        : missing < 1e-6 * std::inner_product(data->b.begin(), data->b.end(),
                                                                              data->b.begin(), 0.0);
    };
    if (kind == operation::triangles) {
        task.is_right_solution = [data, count = triangles_in(data->A)] { return data->x[0] == count; };
    }
    for (const operation_provider& provider : operation_providers()) {
        provider.add(task, game);
    }
}

job operation_job(const std::string& name, const std::string& description, operation kind,
                  bool shuffled = false) {
    return {name, description, [=](const any_matrix& matrix, int threads, contest& game, outcome&) {
                const csr* const A = std::get_if<csr>(&matrix);
                if (A == nullptr || A->rows() != A->cols()) {
                    std::cerr << "    left out: this job takes square matrices of doubles\n";
                } else if (kind == operation::square && entries_in_square(*A) > max_result_entries) {
                    std::cerr << "    left out: the result has more than 200 million entries\n";
                } else {
                    set_up(*A, kind, shuffled, threads, game);
                }
            }};
}

const job_registration registration{
    operation_job("assemble", "COO in column order, as files have it, to CSR", operation::assemble),
    operation_job("shuffled", "COO in random order to CSR", operation::assemble, true),
    operation_job("transpose", "a copy of A^T", operation::transpose),
    operation_job("add", "A + A^T", operation::add),
    operation_job("square", "A A, with sorted rows", operation::square),
    operation_job("triangles", "L L masked by L, for the strict lower triangle of A + A^T",
                  operation::triangles),
    operation_job("solve", "the lower triangle, with a dominant diagonal added", operation::solve),
    operation_job("cg", "500 steps of conjugate gradients, set-up included", operation::conjugate_gradients),
};

} // namespace
} // namespace bench
