#pragma once

#include <quadsparse/krylov/split_sweeps.hpp>
#include <quadsparse/solvers/choice/costs.hpp>
#include <quadsparse/solvers/choice/solver_options.hpp>
#include <quadsparse/solvers/incomplete_lu.hpp>
#include <quadsparse/solvers/jacobi.hpp>
#include <quadsparse/solvers/multigrid.hpp>
#include <quadsparse/system/linear_system.hpp>
#include <quadsparse/system/matrix_sum.hpp>

#include <memory>

namespace quadsparse::detail {

/// An unknown that nothing uses leaves a row of zeros. With a diagonal entry there, of the sign of the
/// others, a preconditioner works as it would without that row.
template <field Value>
QUADSPARSE_NOINLINE rows_draft<Value> with_empty_rows_filled(const prepared_matrix<Value>& A) {
    const bool negative = std::ranges::any_of(A.diagonal(), [](Value entry) { return std::real(entry) < 0; });
    const Value entry = negative ? -A.sizes().most : A.sizes().most;
    return plus_diagonal<Value>(
        1, A, [&](std::size_t row) { return A.sizes().inverses[row] > 0 ? Value{} : entry; });
}

/// Sets Q to a copy of A, and returns its products. Only a solver has one: it repays its compile time in many
/// solves, and seldom in one.
template <field Value>
using qcsr_packer = linear_map<Value> (*)(int threads, const rows_view<Value>& A, qcsr_matrix<Value>& Q);

/// What a solver builds for its iterations: one preconditioner at a time, and perhaps a QCSR copy. It borrows
/// A's arrays.
template <architecture Arch, field Value>
class owned_system {
public:
    /// `packed` multiplies by the caller's own QCSR matrix, and is otherwise empty. `packer` may be null.
    owned_system(int threads, const rows_view<Value>& A, const linear_map<Value>& packed,
                 qcsr_packer<Value> packer)
        : arrays_(A), A_(threads, A), packed_(packed), packer_(packer),
          system_{threads, packed ? packed : map_of_matrix<Arch, Value>(threads, arrays_), A_.sizes(),
                  entry_passes_of<Value>(arrays_)} {}
    owned_system(const owned_system&) = delete;
    owned_system& operator=(const owned_system&) = delete;
    QUADSPARSE_NOINLINE ~owned_system() = default;

    matrix_kind kind;

    [[nodiscard]] const linear_system<Value>& system() const { return system_; }
    /// With no preconditioner.
    [[nodiscard]] linear_system<Value> bare_system() const {
        return {system_.threads, system_.multiply, system_.rows, system_.entries};
    }
    /// What preconditioners and factors see of A, after classify().
    [[nodiscard]] const prepared_matrix<Value>& matrix() const { return filled_ ? *filled_ : A_; }
    [[nodiscard]] bool has_empty_rows() const { return filled_.has_value(); }
    [[nodiscard]] const char* format() const { return packed_ ? "qcsr" : "csr"; }
    [[nodiscard]] bool has_built(preconditioner_choice choice) const {
        return choice == choice_ && !is_stale_;
    }

    /// Call it before prepare(), and again after take_new_values().
    void classify() {
        filled_.reset();
        if (std::ranges::count(A_.sizes().inverses, 0) > 0) {
            filled_.emplace(A_, with_empty_rows_filled(A_));
        }
        kind = detail::classify(matrix());
    }

    void take_new_values() {
        A_ = {system_.threads, arrays_};
        // The system refers to them.
        static_cast<void>(A_.sizes());
        system_.multiply = map_of_matrix<Arch, Value>(system_.threads, arrays_);
        copy_ = {};
        packed_ = {};
        is_stale_ = true;
    }

    /// Builds a preconditioner, unless that was the last one. Returns whether A allows it.
    bool prepare(preconditioner_choice next, const solver_options& hints) {
        if (next != choice_ || !is_ready_) {
            release();
        }
        if (!has_built(next)) {
            is_ready_ = false;
            choice_ = next;
            is_ready_ = build(hints);
            is_stale_ = false;
        }
        return is_ready_;
    }

    QUADSPARSE_NOINLINE void release() {
        engine_.reset();
        system_.precondition = {};
        system_.inverse_diagonal = nullptr;
        system_.split = nullptr;
        choice_ = preconditioner_choice::none;
        is_ready_ = true;
    }

    /// Multiplies by QCSR from now on, even within a solve, if it has a way to.
    void pack() {
        if (packer_ != nullptr && !packed_) {
            system_.multiply = packed_ = packer_(system_.threads, arrays_, copy_);
        }
    }

private:
    bool build(const solver_options& hints) {
        switch (choice_) {
        case preconditioner_choice::adjoint:
            system_.precondition = {system_.size(), system_.size(), 1, &A_, {multiply_adjoint}};
            return true;
        case preconditioner_choice::jacobi:
            return build<jacobi_engine<Value>>({});
        case preconditioner_choice::gauss_seidel:
            split_ = hold(new split_sweeps<Value>(matrix(), static_cast<real_of<Value>>(relaxation_for(kind)),
                                                  kind.hermitian))
                         .maps();
            system_.split = &split_;
            return true;
        case preconditioner_choice::incomplete_lu:
            return build<incomplete_lu_engine<Value>>({});
        case preconditioner_choice::multigrid: {
            const bool is_scalar =
                hints.near_null_vectors.empty() && kind.is_like_diffusion(matrix_kind::plainly);
            const std::size_t block_size = hints.block_size > 0 ? as_size<std::int64_t>(hints.block_size)
                                           : is_scalar          ? 1
                                                                : kind.block_size;
            return build<multigrid_engine<Value>>({block_size, hints.near_null_vectors});
        }
        default:
            return true;
        }
    }

    /// Each row counts as if its largest entry were 1.
    static void multiply_adjoint(const linear_map<Value>& map, const Value* r, Value* z) {
        const auto& A = *static_cast<const prepared_matrix<Value>*>(map.source);
        std::fill_n(z, map.rows, Value{});
        for_each_stored(A.view(), [=, inverses = A.sizes().inverses.data()](std::size_t row, std::size_t col,
                                                                            Value entry) {
            z[col] += times(conjugated(entry) * inverses[row], r[row] * inverses[row]);
        });
    }

    template <class Engine>
    Engine& hold(Engine* engine) {
        engine_ = {engine, [](void* own) { delete static_cast<Engine*>(own); }};
        return *engine;
    }

    /// An engine that is there keeps its analysis.
    template <class Engine>
    bool build(const typename Engine::options_type& options) {
        const bool is_new = engine_ == nullptr;
        Engine& engine = is_new ? hold(new Engine) : *static_cast<Engine*>(engine_.get());
        const auto apply = [](const linear_map<Value>& map, const Value* r, Value* z) {
            static_cast<const Engine*>(map.source)->template apply<Arch>(map.threads, r, z);
        };
        system_.precondition = {system_.size(), system_.size(), system_.threads, &engine, {apply}};
        const status taken =
            function_of<set_up_job<Engine>>()(engine, system_.threads, matrix(), is_new ? &options : nullptr);
        if constexpr (std::same_as<Engine, jacobi_engine<Value>>) {
            system_.inverse_diagonal = engine.inverses.data();
        }
        return taken.ok();
    }

    rows_view<Value> arrays_;
    prepared_matrix<Value> A_;
    std::optional<prepared_matrix<Value>> filled_;
    linear_map<Value> packed_;
    qcsr_packer<Value> packer_;
    qcsr_matrix<Value> copy_;
    linear_system<Value> system_;
    preconditioner_choice choice_ = preconditioner_choice::none;
    bool is_ready_ = true;
    bool is_stale_ = false;
    std::unique_ptr<void, void (*)(void*)> engine_{nullptr, nullptr};
    split_maps<Value> split_;
};

} // namespace quadsparse::detail
