#include "support/catch.hpp"
#include "support/forms.hpp"

#include <quadsparse/system/linear_map.hpp>

TEST_CASE("a linear map multiplies vectors and blocks by a rectangular matrix and by its adjoint",
          "[linear_map]") {
    using namespace qs::detail;
    using doubles = std::vector<double>;
    const qs::csr_matrix<double> A(2, 3, {0, 2, 3}, {0, 2, 1}, {1, 2, 3});
    const auto whole = map_of_matrix<default_arch, double, map_needs{.blocks = true, .adjoint = true}>(1, A);
    const auto by_columns = map_of_matrix<default_arch, double, map_needs{.adjoint = true}>(1, A);
    for (const linear_map<double>& map : {whole, by_columns}) {
        doubles x{1, 10, 2, 20, 3, 30};
        doubles y(4);
        map(qs::dense_view(x.data(), 3, 2, qs::row_major), qs::dense_view(y.data(), 2, 2, qs::row_major));
        CHECK(y == doubles{7, 70, 6, 60});
        CHECK((map.adjoint().rows == 3 && map.adjoint().cols == 2));
        map.adjoint()(qs::dense_view(y.data(), 2, 2, qs::row_major),
                      qs::dense_view(x.data(), 3, 2, qs::row_major));
        CHECK(x == doubles{7, 70, 18, 180, 14, 140});
        map(x.data(), y.data());
        CHECK(y == doubles{43, 210, 6, 60});
    }
    CHECK_FALSE(static_cast<bool>(map_of_matrix<default_arch, double>(1, A).adjoint()));
}
