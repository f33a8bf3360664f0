#pragma once

#include <quadsparse/dense/vector_passes.hpp>
#include <quadsparse/system/engine.hpp>

namespace quadsparse {
namespace detail {

struct no_options {};

template <field Value>
struct jacobi_engine {
    using value_type = Value;
    using options_type = no_options;
    static constexpr const char* name = "jacobi";

    buffer<Value> inverses;

    [[nodiscard]] std::size_t rows() const { return inverses.size(); }
    void analyse(int /*threads*/, const rows_view<Value>& /*A*/, no_options /*options*/) {}
    [[nodiscard]] std::size_t first_differing_row(int /*threads*/, const rows_view<Value>& /*A*/) const {
        return rows();
    }

    status take_values(int /*threads*/, const prepared_matrix<Value>& A) {
        buffer<Value> diagonal = A.diagonal();
        const status checked = check_diagonal(diagonal);
        if (checked.ok()) {
            for (Value& value : diagonal) {
                value = Value{1} / value;
            }
            inverses = std::move(diagonal);
        }
        return checked;
    }

    template <architecture Arch>
    void apply(int threads, const Value* r, Value* z) const {
        vector_passes<baseline_of<Arch>, Value>(threads, rows()).scale_each(inverses.data(), r, z);
    }
};

} // namespace detail

/// Divides by the diagonal. It refuses a diagonal entry that is zero, missing or not finite.
template <detail::field Value>
class jacobi : public detail::engine_shell<detail::jacobi_engine<Value>> {
public:
    using detail::engine_shell<detail::jacobi_engine<Value>>::engine_shell;
};

/// Takes its type from its arguments: any policy, a matrix, and any options.
template <class First, class Second = detail::no_options>
jacobi(const First&, const Second& = {}, const detail::no_options& = {})
    -> jacobi<detail::value_among<First, Second>>;

} // namespace quadsparse
