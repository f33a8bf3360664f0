// Sampled products and assembly beside Eigen. Selection, stacking and entry-wise products alone, for
// compare/structure.py.

#include "harness/jobs.hpp"
#include "products/reference.hpp"

#include <quadsparse/interop/eigen_views.hpp>
#include <quadsparse/quadsparse.hpp>

namespace bench {
namespace {

namespace qs = quadsparse;
using csr = qs::csr_matrix<double>;
using rows_of_floats = Eigen::Matrix<float, Eigen::Dynamic, 64, Eigen::RowMajor>;

void set_up_sampled(const any_matrix& matrix, int threads, contest& game, outcome&) {
    struct operands {
        qs::csr_matrix<float> C;
        rows_of_floats X;
        rows_of_floats Y;
    };
    const auto* const A = std::get_if<qs::csr_matrix<float>>(&matrix);
    if (A == nullptr) {
        return;
    }
    const auto data = std::make_shared<operands>(
        operands{*A, rows_of_floats::Random(A->rows(), 64), rows_of_floats::Random(A->cols(), 64)});
    game.check = [data](const std::function<void()>& run) {
        std::ranges::fill(data->C.values(), 99.0F);
        run();
        return std::ranges::all_of(qs::entries(data->C), [&](const auto& e) {
            return std::abs(static_cast<double>(e.value) - data->X.row(e.row).template cast<double>().dot(
                                                               data->Y.row(e.col).template cast<double>())) <
                   1e-4;
        });
    };
    game.add("Eigen's dot products", role::peer, [&] {
        return prepared{[data, threads] {
            qs::detail::for_each_range(
                threads, static_cast<std::size_t>(data->C.rows()),
                qs::detail::work_before_row(data->C.view()), [&](std::size_t row, std::size_t last) {
                    for (; row < last; ++row) {
                        const auto [columns, values] = data->C.row(row);
                        std::ranges::transform(columns, values.begin(), [&](int col) {
                            return data->X.row(static_cast<int>(row)).dot(data->Y.row(col));
                        });
                    }
                });
        }};
    });
    game.add("sampled_multiply", role::headline, [&] {
        return prepared{[data, threads] {
            qs::sampled_multiply(qs::parallel(threads), qs::view_of(data->X), qs::view_of(data->Y), data->C);
        }};
    });
}

/// The mesh has hexahedra of 24 unknowns, and about as many entries as the matrix given.
void set_up_assembly(const any_matrix& matrix, int threads, contest& game, outcome& result) {
    struct operands {
        std::vector<int> indices;
        std::vector<double> block = random_vector<double>(std::size_t{24} * 24);
        csr expected;
        csr A;

        [[nodiscard]] std::span<const int> of(std::size_t element) const {
            return std::span(indices).subspan(24 * element, 24);
        }
    };
    const auto data = std::make_shared<operands>();
    const int side =
        std::get_if<csr>(&matrix) == nullptr ? 0 : static_cast<int>(std::cbrt(result.entries / 243));
    if (side < 2) {
        return;
    }
    for (int node = 0; node < side * side * (side - 1); ++node) {
        for (int k = 0; k < 24 && node % side + 1 < side && node / side % side + 1 < side; ++k) {
            data->indices.push_back(3 * (node + (k / 3 + k / 6) % 2 + side * (k / 6 % 2 + side * (k / 12))) +
                                    k % 3);
        }
    }
    const auto loop = [data](auto& A) {
        for (std::size_t element = 0; element < data->indices.size() / 24; ++element) {
            qs::add_block(A, data->of(element), data->block);
        }
    };
    qs::coo_matrix<double> coo(3 * side * side * side, 3 * side * side * side);
    loop(coo);
    data->A = data->expected = qs::to_csr(coo);
    game.check = [data](const std::function<void()>& run) {
        std::ranges::fill(data->A.values(), 0.0);
        run();
        return data->A == data->expected;
    };
    game.add("Eigen's coeffRef", role::peer, [&] {
        csr& A = data->A;
        using writable = Eigen::Map<Eigen::SparseMatrix<double, Eigen::RowMajor>>;
        return prepared{
            [data, E = writable(A.rows(), A.cols(), A.nnz(), const_cast<int*>(A.row_offsets().data()),
                                const_cast<int*>(A.col_indices().data()), A.values().data())]() mutable {
                for (std::size_t element = 0; element < data->indices.size() / 24; ++element) {
                    const double* value = data->block.data();
                    for (const int row : data->of(element)) {
                        for (const int col : data->of(element)) {
                            E.coeffRef(row, col) += *value++;
                        }
                    }
                }
            }};
    });
    game.add("add_block", role::headline, [&] { return prepared{[data, loop] { loop(data->A); }}; });
    game.add("add_blocks", role::ours, [&] {
        return prepared{[data, threads] {
            qs::add_blocks(qs::parallel(threads), data->A, data->indices, 24,
                           [&](std::size_t, qs::dense_view<double> block) {
                               std::ranges::copy(data->block, block.data());
                           });
        }};
    });
}

void set_up_structure(const any_matrix& matrix, int threads, contest& game, outcome&) {
    const csr* const A = std::get_if<csr>(&matrix);
    if (A == nullptr || A->rows() != A->cols()) {
        return;
    }
    const qs::parallel policy(threads);
    const auto B = std::make_shared<const csr>(qs::to_csr(qs::transposed(*A)));
    std::vector<int> rows(static_cast<std::size_t>(A->rows() / 2));
    std::ranges::generate(
        rows, [&, i = std::int64_t{0}]() mutable { return static_cast<int>(i++ * 7919 % A->rows()); });
    const auto add = [&](const std::string& name, const std::function<csr()>& make,
                         const std::function<double(int, int)>& expected) {
        const auto is_right = [=] {
            const csr result = make();
            return result.nnz() > 0 && std::ranges::all_of(qs::entries(result), [&](const auto& e) {
                       return e.value == expected(e.row, e.col);
                   });
        };
        game.add(name, role::ours,
                 [&] { return prepared{.run = [make] { static_cast<void>(make()); }, .check = is_right}; });
    };
    const int n = A->rows();
    add(
        "select", [=] { return qs::select(policy, *A, rows, qs::all); },
        [=](int i, int j) { return qs::at(*A, rows[static_cast<std::size_t>(i)], j); });
    add(
        "stack_rows", [=] { return qs::stack_rows(policy, *A, *B); },
        [=](int i, int j) { return qs::at(i < n ? *A : *B, i % n, j); });
    add(
        "stack_cols", [=] { return qs::stack_cols(policy, *A, *B); },
        [=](int i, int j) { return qs::at(j < n ? *A : *B, i, j % n); });
    add(
        "multiply_elements", [=] { return qs::multiply_elements(policy, *A, *B); },
        [=](int i, int j) { return qs::at(*A, i, j) * qs::at(*B, i, j); });
}

const job_registration registration{
    {"sampled", "sampled_multiply at 64 columns, with --types=float", set_up_sampled},
    {"add_block", "hexahedra into CSR, on a mesh as large as the matrix", set_up_assembly},
    {"structure", "select, stacking and multiply_elements, with no peer", set_up_structure}};

} // namespace
} // namespace bench
