#pragma once

#include <quadsparse/precondition/triangular/two_sweeps.hpp>

namespace quadsparse {
namespace detail {

/// (D + L) D^-1 (D + U) is (I + L D^-1) D (I + D^-1 U).
template <field Value>
struct gauss_seidel_engine : two_sweeps<Value> {
    static constexpr const char* name = "gauss_seidel";

    status take_values(int threads, const prepared_matrix<Value>& A) {
        auto F = this->parts_of(threads, A);
        if (const status checked = check_diagonal(F.diagonal); !checked.ok()) {
            return checked;
        }
        for_each_range(threads, this->rows(), work_before_row(A), [&](std::size_t first, std::size_t last) {
            for (std::size_t row = first; row < last; ++row) {
                for (interval k = this->lower().entries(row); k.size() > 0; ++k.first) {
                    F.lower[k.first] /= F.diagonal[as_size(this->lower().columns[k.first])];
                }
                for (interval k = this->upper().entries(row); k.size() > 0; ++k.first) {
                    F.upper[k.first] /= F.diagonal[row];
                }
            }
        });
        this->store(threads, F);
        return {};
    }
};

} // namespace detail

/// One forward and one backward sweep, so it is symmetric where A is. It refuses a diagonal entry that is
/// zero, missing or not finite.
template <detail::field Value>
class gauss_seidel : public detail::engine_shell<detail::gauss_seidel_engine<Value>> {
public:
    using detail::engine_shell<detail::gauss_seidel_engine<Value>>::engine_shell;
};

/// Takes its type from its arguments: any policy, a matrix, and any options.
template <class First, class Second = preconditioner_options>
gauss_seidel(const First&, const Second& = {}, const preconditioner_options& = {})
    -> gauss_seidel<detail::value_among<First, Second>>;

} // namespace quadsparse
