#pragma once

#include <quadsparse/krylov/split_sweeps.hpp>
#include <quadsparse/solvers/choice/attempts.hpp>
#include <quadsparse/solvers/choice/solver_options.hpp>
#include <quadsparse/solvers/incomplete_cholesky.hpp>
#include <quadsparse/solvers/incomplete_lu.hpp>
#include <quadsparse/solvers/jacobi.hpp>
#include <quadsparse/solvers/multigrid.hpp>
#include <quadsparse/system/linear_system.hpp>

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

/// What a solver builds for its iterations: the sizes of A's rows, one preconditioner at a time, and perhaps
/// a QCSR copy. It borrows A.
template <architecture Arch, field Value>
class owned_system {
public:
    /// `packed` multiplies by the caller's own QCSR matrix, and is otherwise empty.
    owned_system(int threads, const rows_view<Value>& A, const linear_map<Value>& packed)
        : A_(A), sizes_(row_sizes_of<Value>(threads, A)), is_packed_(packed),
          system_{threads, packed ? packed : map_of_matrix<Arch, Value>(threads, A_), sizes_,
                  entry_passes_of<Value>(A_)} {}
    owned_system(const owned_system&) = delete;
    owned_system& operator=(const owned_system&) = delete;
    QUADSPARSE_NOINLINE ~owned_system() = default;

    [[nodiscard]] const linear_system<Value>& system() const { return system_; }
    /// What preconditioners and factors see of A, after classify().
    [[nodiscard]] const rows_view<Value>& filled() const { return has_empty_rows() ? filled_view_ : A_; }
    [[nodiscard]] bool has_empty_rows() const { return !filled_.offsets.empty(); }
    [[nodiscard]] const char* preconditioner_name() const { return name_; }
    [[nodiscard]] bool is_packed() const { return is_packed_; }

    [[nodiscard]] bool has_built(preconditioner_choice choice) const {
        return choice == choice_ && !is_stale_;
    }
    [[nodiscard]] bool is_finite() const {
        return std::ranges::all_of(A_.values(), [](Value v) { return detail::is_finite(v); });
    }

    /// With no preconditioner.
    [[nodiscard]] linear_system<Value> bare_system() const {
        return {system_.threads, system_.multiply, sizes_, system_.entries};
    }

    [[nodiscard]] const matrix_kind& kind() const { return kind_; }

    /// Call it before prepare(), and again after take_new_values().
    void classify(bool may_guess) {
        filled_ = {};
        if (std::ranges::count(sizes_.inverses, 0) > 0) {
            filled_ = with_empty_rows_filled(A_, sizes_);
            filled_view_ = view_of_draft(filled_, as_size(A_.cols()));
        }
        diagonal_ = {system_.threads, filled()};
        kind_ = detail::classify(filled(), diagonal_.values, may_guess);
    }

    /// Looks at every entry, where classify() took a sample. Returns false if the kind has changed.
    bool confirm_kind() {
        const bool was_hermitian = kind_.hermitian;
        if (!kind_.is_sure) {
            kind_ = detail::classify(filled(), diagonal_.values, /*may_guess=*/false);
        }
        return kind_.hermitian == was_hermitian;
    }

    void take_new_values() {
        sizes_ = row_sizes_of<Value>(system_.threads, A_);
        system_.multiply = map_of_matrix<Arch, Value>(system_.threads, A_);
        Q_ = {};
        is_packed_ = false;
        is_stale_ = true;
    }

    /// Builds a preconditioner, unless that was the last one. Returns whether A allows it.
    bool prepare(preconditioner_choice next, const solver_options& hints) {
        if (next != choice_ || !is_ready_) {
            release();
        }
        if (next != choice_ || is_stale_) {
            is_ready_ = false;
            choice_ = next;
            is_ready_ = build(hints);
            is_stale_ = false;
        }
        return is_ready_;
    }

    QUADSPARSE_NOINLINE void release() {
        engine_.reset();
        sweeps_.reset();
        system_.precondition = {};
        system_.inverse_diagonal = nullptr;
        system_.split = nullptr;
        name_ = "none";
        choice_ = preconditioner_choice::none;
        is_ready_ = true;
    }

    /// Multiplies by QCSR from now on, even within a solve.
    QUADSPARSE_NOINLINE void pack() {
        Q_ = builder_for(A_)(system_.threads, A_, {});
        system_.multiply = map_of_matrix<Arch, Value>(system_.threads, Q_);
        is_packed_ = true;
    }

private:
    [[nodiscard]] std::int64_t block_size_for(const solver_options& hints) const {
        const bool is_scalar = hints.near_null_vectors.empty() && is_like_diffusion(kind_, 1.1);
        return hints.block_size > 0 ? +hints.block_size
               : is_scalar          ? 1
                                    : static_cast<std::int64_t>(kind_.block_size);
    }

    bool build(const solver_options& hints) {
        switch (choice_) {
        case preconditioner_choice::adjoint:
            system_.precondition = {system_.size(), system_.size(), 1, this, {multiply_adjoint}};
            name_ = "adjoint";
            return true;
        case preconditioner_choice::jacobi:
            return build<jacobi_engine<Value>>({});
        case preconditioner_choice::gauss_seidel:
            split_ = sweeps_
                         .emplace(filled(), diagonal_, static_cast<real_of<Value>>(relaxation_for(kind_)),
                                  kind_.hermitian)
                         .maps();
            system_.split = &split_;
            name_ = "gauss_seidel";
            return true;
        case preconditioner_choice::incomplete_cholesky:
            return build<incomplete_cholesky_engine<Value>>({});
        case preconditioner_choice::incomplete_lu:
            return build<incomplete_lu_engine<Value>>({});
        case preconditioner_choice::multigrid:
            return build<multigrid_engine<Value>>({block_size_for(hints), hints.near_null_vectors});
        default:
            return true;
        }
    }

    /// Each row counts as if its largest entry were 1.
    static void multiply_adjoint(const linear_map<Value>& map, const Value* r, Value* z) {
        const auto& own = *static_cast<const owned_system*>(map.source);
        std::fill_n(z, map.rows, Value{});
        for_each_stored(own.A_, [=, inverses = own.sizes_.inverses.data()](std::size_t row, std::size_t col,
                                                                           Value entry) {
            z[col] += times(conjugated(entry) * inverses[row], r[row] * inverses[row]);
        });
    }

    /// An engine that is there keeps its analysis.
    template <class Engine>
    bool build(const typename Engine::options_type& options) {
        const bool is_new = engine_ == nullptr;
        if (is_new) {
            engine_ = {new Engine, [](void* engine) { delete static_cast<Engine*>(engine); }};
        }
        Engine& engine = *static_cast<Engine*>(engine_.get());
        const auto apply = [](const linear_map<Value>& map, const Value* r, Value* z) {
            static_cast<const Engine*>(map.source)->template apply<Arch>(map.threads, r, z);
        };
        system_.precondition = {system_.size(), system_.size(), system_.threads, &engine, {apply}};
        name_ = Engine::name;
        const status taken =
            function_of<set_up_job<Engine>>()(engine, system_.threads, filled(), is_new ? &options : nullptr);
        if constexpr (std::same_as<Engine, jacobi_engine<Value>>) {
            system_.inverse_diagonal = engine.inverses.data();
        }
        return taken.ok();
    }

    rows_view<Value> A_;
    rows_draft<Value> filled_;
    rows_view<Value> filled_view_;
    diagonal_entries<Value> diagonal_;
    matrix_kind kind_;
    row_sizes<real_of<Value>> sizes_;
    bool is_packed_;
    qcsr_matrix<Value> Q_;
    linear_system<Value> system_;
    preconditioner_choice choice_ = preconditioner_choice::none;
    bool is_ready_ = true;
    bool is_stale_ = false;
    const char* name_ = "none";
    std::unique_ptr<void, void (*)(void*)> engine_{nullptr, nullptr};
    std::optional<split_sweeps<Value>> sweeps_;
    split_maps<Value> split_;
};

} // namespace quadsparse::detail
