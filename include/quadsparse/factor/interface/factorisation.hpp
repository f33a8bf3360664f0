#pragma once

#include <quadsparse/core/kept_scratch.hpp>
#include <quadsparse/dense/strip_kernels.hpp>
#include <quadsparse/factor/analysis/analysis.hpp>
#include <quadsparse/factor/interface/determinant.hpp>
#include <quadsparse/factor/scaling/scaling.hpp>

namespace quadsparse {

/// How many eigenvalues of a Hermitian matrix have each sign.
struct matrix_inertia {
    /// Above zero.
    std::int64_t positive = 0;
    /// Below zero.
    std::int64_t negative = 0;
    /// Zero, to the precision of the type.
    std::int64_t zero = 0;
};

namespace detail {

/// The threads and the instruction set of a call.
template <field Value>
struct factor_means {
    int threads = 1;
    factor_kernels<Value> kernels = {};
};

/// What a step of a factorisation works on.
template <field Value>
struct factor_request {
    const prepared_matrix<Value>& A;
    const factor_means<Value>& with;
    /// Of these, the monitor stands in for `max_bytes` and `progress`.
    const direct_options& options;
    const monitor& watch;
};

/// An engine's `costs`, by which solvers choose one.
struct factor_costs {
    /// Over Cholesky's on the same pattern.
    double work;
    /// For each entry of one triangle, with the zeros that it stores and its work space.
    double elements;
    /// Over that of the pattern alone.
    double ordering = 1;
};

/// What a factorisation has found out about its matrix.
struct factor_findings {
    /// Only for a Hermitian matrix.
    matrix_inertia inertia = {};
    /// The matrix's rows that have a zero pivot.
    node_list zero_rows = {};
    /// Whether the factor's rounding changes much of x, though the matrix is regular.
    bool is_nearly_singular = false;
    /// Whether verify() has nothing to add.
    bool is_verified = false;
    /// Whether substitute() alone is backward stable. The kept matrix then needs no values.
    bool is_stable_as_is = false;
    /// Whether a solve ends with what refinement has reached, and is never refused.
    bool takes_any_answer = false;

    [[nodiscard]] bool is_ordinary() const { return zero_rows.empty() && !is_nearly_singular; }
};

/// The base of every engine that factors. The steps are: any find_order(), analyse(), and then for each set
/// of values factor() and verify(). After a refusal, the analysis stays. solve_columns_with() then solves.
///
/// An engine is made from a prepared_matrix, and can be copied. It has a `name`, and `pivots`, which says
/// whether it needs the kernels of fronts. For a planned_factor it has `costs`. For a factor_shell it has
/// order(), bytes(), the one-norm as norm(), and determinant(), which returns determinant_parts; if it
/// pivots, also what accurate_copy_job needs.
/// tests/direct/own_engine.cpp has a small one.
template <field Value>
class factorisation {
public:
    using value_type = Value;

    kept_matrix<Value> A;
    /// They equilibrate the kept matrix, once that has values.
    matrix_scales<Value> scales;
    factor_findings findings;
    /// Those of the factor, without any zeros that it stores for speed.
    std::int64_t entries = 0;
    /// From find_order(), or from another factorisation of the same pattern. analyse() lets go of it.
    std::shared_ptr<ordered_graph> ordered;
    /// For the vectors of a solve.
    kept_scratch<Value> scratch;

    factorisation& operator=(const factorisation&) = delete;
    virtual ~factorisation() = default;

    /// Sets `ordered`, which foretells the cost of the other steps.
    virtual void find_order(const factor_request<Value>& request) { order_with_pairs(request, {}); }
    virtual void analyse(const factor_request<Value>& request) = 0;
    /// It may take small pivots, and need not look at the result. A is finite. It sets `entries` and
    /// `findings`. Unless the factor is stable as it is, it also calls A.take(request.A,
    /// request.options), and sets both `scales`, if only to ones. It heeds the monitor.
    virtual status factor(const factor_request<Value>& request) = 0;
    /// Tests the factor with judge(), and factors again until it is stable. It gets the same values.
    virtual status verify(const factor_request<Value>& /*request*/) { return {}; }
    /// Solves with the factor or its adjoint, with no check. x may be b. Where it has more columns than b,
    /// those become zero. Many threads may call it at once.
    virtual void substitute(const factor_means<Value>& with, lane_vectors<const Value> b,
                            lane_vectors<Value> x, bool adjoint) const = 0;

    /// factor() and then verify().
    status take_values(const factor_request<Value>& request) {
        const status finite = request.A.check_finite();
        const status factored = finite.ok() ? factor(request) : finite;
        return factored.ok() ? verify(request) : factored;
    }

    [[nodiscard]] std::size_t rows() const { return A.rows(); }

protected:
    /// If it `is_symmetric`, one triangle stands for both.
    factorisation(const prepared_matrix<Value>& given, bool is_symmetric) : A(given, is_symmetric) {}
    factorisation(const factorisation&) = default;

    /// A row is followed by its entry in any `partners`.
    void order_with_pairs(const factor_request<Value>& request, by_node<node_index> partners) {
        ordered = std::make_shared<ordered_graph>(rows(), A.given.offsets.data(), A.given.columns.data(),
                                                  checked_order(request.options, rows()),
                                                  request.watch.ordering_pulse(), std::move(partners));
    }

    std::shared_ptr<ordered_graph> take_order(const factor_request<Value>& request) {
        if (!ordered) {
            find_order(request);
        }
        return std::move(ordered);
    }
};

/// Only this job makes an engine, so that only its unit compiles the virtual functions.
template <class Engine, field Value = typename Engine::value_type>
struct new_factor_job : job<factor_unit, precompiled_for<Value>> {
    static std::unique_ptr<factorisation<Value>> run(const prepared_matrix<Value>& A) {
        return std::make_unique<Engine>(A);
    }
};

} // namespace detail

} // namespace quadsparse
