#pragma once

#include <quadsparse/solvers/choice/attempts.hpp>
#include <quadsparse/solvers/gauss_seidel.hpp>
#include <quadsparse/solvers/incomplete_cholesky.hpp>
#include <quadsparse/solvers/incomplete_lu.hpp>
#include <quadsparse/solvers/jacobi.hpp>
#include <quadsparse/solvers/multigrid.hpp>
#include <quadsparse/solvers/system/linear_system.hpp>

#include <memory>

namespace quadsparse::detail {

/// An unknown that nothing uses leaves a row of zeros. With a diagonal entry there, of the sign of the
/// others, a preconditioner works as it would without that row.
template <field Value>
QUADSPARSE_NOINLINE rows_draft<Value> with_empty_rows_filled(const rows_view<Value>& A,
                                                             const row_sizes<real_of<Value>>& sizes) {
    const buffer<Value> diagonal = diagonal_of(1, A);
    const bool negative = std::ranges::any_of(diagonal, [](Value entry) { return std::real(entry) < 0; });
    rows_draft<Value> filled;
    filled.offsets.push_back(0);
    for (std::size_t row = 0; row < diagonal.size(); ++row) {
        if (sizes.inverses[row] > 0) {
            filled.columns.append(A.row(row).columns);
            filled.values.append(A.row(row).values);
        } else {
            filled.columns.push_back(static_cast<std::int32_t>(row));
            filled.values.push_back(negative ? -sizes.most : sizes.most);
        }
        end_row(filled);
    }
    return filled;
}

/// What solve() builds for a matrix: the sizes of its rows, one preconditioner at a time, and perhaps a QCSR
/// copy.
template <architecture Arch, field Value>
class owned_system {
public:
    /// `packed` multiplies by the caller's own QCSR matrix, and is otherwise empty.
    owned_system(int threads, const rows_view<Value>& A, const linear_map<Value>& packed)
        : A_(A), set_up_from_(A), sizes_(row_sizes_of<Value>(threads, A)), is_packed_(packed),
          system_{threads, packed ? packed : map_of_matrix<Arch, Value>(threads, A_), sizes_,
                  entry_passes_of<Value>(A_)} {}
    owned_system(const owned_system&) = delete;
    owned_system& operator=(const owned_system&) = delete;
    QUADSPARSE_NOINLINE ~owned_system() = default;

    [[nodiscard]] const linear_system<Value>& system() const { return system_; }
    [[nodiscard]] const char* preconditioner_name() const { return name_; }
    [[nodiscard]] bool is_packed() const { return is_packed_; }

    /// Call it once, before prepare().
    matrix_kind classify() {
        if (std::ranges::count(sizes_.inverses, 0) > 0) {
            filled_ = with_empty_rows_filled(A_, sizes_);
            set_up_from_ = view_of_draft(filled_, as_size(A_.cols()));
        }
        return detail::classify(system_.threads, set_up_from_);
    }

    /// Builds the attempt's preconditioner, unless that was the last one. Returns whether A allows it.
    bool prepare(const attempt& next) {
        if (std::exchange(choice_, next.preconditioner) != choice_) {
            engine_.reset();
            system_.precondition = {};
            name_ = "none";
            is_ready_ = build(next);
        }
        return is_ready_;
    }

    /// Multiplies by QCSR from now on, even within a solve.
    QUADSPARSE_NOINLINE void pack() {
        Q_ = builder_for(A_)(system_.threads, A_, {});
        system_.multiply = map_of_matrix<Arch, Value>(system_.threads, Q_);
        is_packed_ = true;
    }

private:
    bool build(const attempt& next) {
        switch (next.preconditioner) {
        case preconditioner_choice::jacobi:
            return build<jacobi_engine<Value>>({});
        case preconditioner_choice::gauss_seidel:
            return build<gauss_seidel_engine<Value>>({});
        case preconditioner_choice::incomplete_cholesky:
            return build<incomplete_cholesky_engine<Value>>({});
        case preconditioner_choice::incomplete_lu:
            return build<incomplete_lu_engine<Value>>({});
        case preconditioner_choice::multigrid:
            return build<multigrid_engine<Value>>({.block_size = next.block_size});
        default:
            return true;
        }
    }

    template <class Engine>
    bool build(const typename Engine::options_type& options) {
        engine_ = {new Engine, [](void* engine) { delete static_cast<Engine*>(engine); }};
        const auto apply = [](const linear_map<Value>& map, const Value* r, Value* z) {
            static_cast<const Engine*>(map.source)->template apply<Arch>(map.threads, r, z);
        };
        system_.precondition = {system_.size(), system_.size(), system_.threads, engine_.get(), {apply}};
        name_ = Engine::name;
        return function_of<set_up_job<Engine>>()(*static_cast<Engine*>(engine_.get()), system_.threads,
                                                 set_up_from_, &options)
            .ok();
    }

    rows_view<Value> A_;
    /// What the preconditioners see of A.
    rows_view<Value> set_up_from_;
    rows_draft<Value> filled_;
    row_sizes<real_of<Value>> sizes_;
    bool is_packed_;
    qcsr_matrix<Value> Q_;
    linear_system<Value> system_;
    preconditioner_choice choice_ = preconditioner_choice::none;
    bool is_ready_ = true;
    const char* name_ = "none";
    std::unique_ptr<void, void (*)(void*)> engine_{nullptr, nullptr};
};

} // namespace quadsparse::detail
