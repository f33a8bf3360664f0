// The recipe for a new factorisation: a dense LU with no pivoting, which relies on the shared refinement.

#include "direct/factors.hpp"

#include <quadsparse/dense/matrix.hpp>
#include <quadsparse/factor/factor_shell.hpp>

namespace toy {

using namespace quadsparse::detail;

class dense_engine final : public factorisation<double> {
public:
    static constexpr const char* name = "toy";
    static constexpr bool pivots = false;

    explicit dense_engine(const prepared_matrix<double>& given)
        : factorisation(given, /*is_symmetric=*/false) {}

    [[nodiscard]] const node_list& order() const { return order_; }

    void analyse(const factor_request<double>& /*request*/) override {
        order_.resize(rows());
        std::iota(order_.begin(), order_.end(), 0);
    }

    status factor(const factor_request<double>& request) override {
        A.take(request.A, request.options);
        scales = {{rows(), 1}, {rows(), 1}};
        entries = static_cast<std::int64_t>(rows() * rows());
        LU_.reset(rows(), rows());
        for_each_stored(A.view(),
                        [&](std::size_t row, std::size_t col, double value) { LU_(row, col) = value; });
        for (std::size_t k = 0; k < rows(); ++k) {
            for (std::size_t row = k + 1; row < rows(); ++row) {
                LU_(row, k) /= LU_(k, k);
                for (std::size_t col = k + 1; col < rows(); ++col) {
                    LU_(row, col) -= LU_(row, k) * LU_(k, col);
                }
            }
        }
        return {};
    }

    void substitute(const factor_means<double>& /*with*/, lane_vectors<const double> b,
                    lane_vectors<double> x, bool adjoint) const override {
        const auto at = [&](std::size_t row, std::size_t col) {
            return adjoint ? LU_(col, row) : LU_(row, col);
        };
        for (std::size_t j = 0; j < x.cols; ++j) {
            const quadsparse::dense_view<double> y = x.column(j);
            for (std::size_t row = 0; row < rows(); ++row) {
                double rest = j < b.cols ? b.column(j)(row, 0) : 0;
                for (std::size_t col = 0; col < row; ++col) {
                    rest -= at(row, col) * y(col, 0);
                }
                y(row, 0) = adjoint ? rest / at(row, row) : rest;
            }
            for (std::size_t row = rows(); row-- > 0;) {
                for (std::size_t col = row + 1; col < rows(); ++col) {
                    y(row, 0) -= at(row, col) * y(col, 0);
                }
                y(row, 0) /= adjoint ? 1 : at(row, row);
            }
        }
    }

private:
    node_list order_;
    dense_matrix<double> LU_;
};

} // namespace toy

TEST_CASE("an engine of a few lines gets checked solves, shifts and copies", "[engine]") {
    // Without refinement, the first pivot would cost ten digits.
    const test::sample s = test::dense_sample({{1e-10, 1, 2}, {3, 1, 0.7}, {0.3, 5, 1}});
    using toy_factor = qs::detail::factor_shell<toy::dense_engine>;
    toy_factor F(test::csr_of(s));
    const toy_factor copy = F;
    F.update_values(test::csr_of(s), {.shift = 4});
    const std::vector<double> right = test::random_values(27);
    std::vector<double> unknowns(27);
    copy.solve(qs::dense_view(right.data(), 3, 9, qs::col_major),
               qs::dense_view(unknowns.data(), 3, 9, qs::col_major));
    CHECK(test::relative_residual<double>(s, {right.end() - 3, right.end()},
                                          {unknowns.end() - 3, unknowns.end()}) < 1e-14);
    const test::sample shifted = test::dense_sample({{4 + 1e-10, 1, 2}, {3, 5, 0.7}, {0.3, 5, 5}});
    CHECK(test::relative_residual<double>(shifted, {1, 2, 3}, test::solution(F, {1.0, 2.0, 3.0})) < 1e-14);
}
