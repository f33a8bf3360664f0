#pragma once

#include <quadsparse/factor/cholesky/factorise.hpp>
#include <quadsparse/factor/cholesky/symmetric_parts.hpp>

namespace quadsparse::detail {

/// A symmetric factor with no pivoting: Cholesky's, or an LDL whose pivots have any signs. It is scalar if it
/// is very sparse, and otherwise in strips, which take only a Hermitian matrix.
template <field Value>
class fixed_order_factor {
public:
    using real = real_of<Value>;

    symbolic_factor analysis;
    factor_values<Value> L;
    scalar_factor<Value> scalar;
    /// As pivot_rule has them. They are empty for Cholesky.
    buffer<real> signs;
    buffer<real> terms;
    std::int64_t replaced_pivots = 0;

    [[nodiscard]] static bool is_very_sparse(const ordered_graph& graph) {
        return graph.tree.has_at_most(6) && graph.kept_nodes.empty() &&
               as_size(graph.tree.entries) < scalar_pattern::max_entries;
    }

    [[nodiscard]] bool is_scalar() const { return scalar.is_symmetric; }
    [[nodiscard]] const node_list& order() const { return is_scalar() ? scalar.rows : analysis.order; }
    /// The matrix's row for each stored column.
    [[nodiscard]] const node_list& listed() const {
        return is_scalar() ? scalar.rows : analysis.layout.matrix_rows;
    }
    [[nodiscard]] std::size_t bytes() const {
        return analysis.bytes() + L.bytes() + scalar.bytes() + bytes_of(signs, terms);
    }

    /// A size over that of a pivot.
    [[nodiscard]] real over_pivot(real size, std::size_t col) const {
        return is_scalar() ? size * rough_size(scalar.inverse(col))
                           : L.inverses[col] * size * L.inverses[col];
    }
    /// How many earlier columns or supernodes add to this one.
    [[nodiscard]] std::size_t updates_of(std::size_t col) const {
        return is_scalar()
                   ? scalar.updates_of(col).size()
                   : analysis.layout.updates_of(as_size(analysis.layout.supernode_of_col[col])).size();
    }

    QUADSPARSE_NOINLINE void analyse(const factor_request<Value>& request, ordered_graph& graph,
                                     kept_matrix<Value>& A) {
        if (is_very_sparse(graph)) {
            A.extend_for(request.A, /*is_shifted=*/false);
            return request.watch.allocate(static_cast<double>(graph.tree.entries) * sizeof(Value),
                                          [&] { scalar.lay_out_columns(graph, A.places()); });
        }
        prepare_strips(request, graph, A);
    }

    /// A scalar factor holds the inverse of each pivot, and strips that of its root. So where the pivot of
    /// this column has failed by being tiny, it goes over to strips, and returns true.
    bool leaves_range_at(std::size_t col, const factor_request<Value>& request, const kept_matrix<Value>& A) {
        const real size = rough_size(A.diagonal[as_size(listed()[col])]);
        if (!is_scalar() || size == 0 || size * std::numeric_limits<real>::epsilon() > smallest_of<real>) {
            return false;
        }
        ordered_graph graph = graph_in_order(A);
        prepare_strips(request, graph, A);
        scalar = {};
        return true;
    }

    /// A has its diagonal, and for a scalar factor all its values. Returns the first column whose pivot has
    /// failed, or else their number.
    QUADSPARSE_NOINLINE std::size_t factor(const factor_request<Value>& request, const kept_matrix<Value>& A,
                                           bool has_given_signs = false) {
        signed_pivots<Value> rule{{signs.data(), has_given_signs, terms.data()}};
        signed_pivots<Value>* const any_rule = signs.empty() ? nullptr : &rule;
        const std::size_t failed =
            is_scalar()
                ? factor_columns(request.watch, A, any_rule)
                : cholesky_factoriser<Value>(analysis.layout, analysis.places, *request.with.kernels.strips,
                                             request.A.values().data(), A.diagonal.data(), L, any_rule)
                      .run(request.with.threads, request.watch, spaces_);
        replaced_pivots = rule.replaced;
        return failed;
    }

    void substitute(const factor_means<Value>& with, lane_vectors<const Value> b, lane_vectors<Value> x,
                    bool adjoint) const {
        const row_mapping<Value> permutation{listed().data()};
        if (is_scalar()) {
            return scalar.solve(with.threads, permutation, permutation, b, x, adjoint);
        }
        const auto take_signs = [&](Value* y, std::size_t lanes) {
            for (std::size_t col = 0; col < signs.size(); ++col) {
                std::for_each_n(y + col * lanes, lanes, [sign = signs[col]](Value& own) { own *= sign; });
            }
        };
        factor_pair<Value>{analysis.layout, L, analysis.layout, L, permutation, permutation, take_signs}
            .solve(with.threads, *with.kernels.strips, permuted_, b, x);
    }

    [[nodiscard]] symmetric_parts<Value> parts() const {
        return {.layout = analysis.layout,
                .L = L,
                .order = order(),
                .scratch = permuted_,
                .has_unit_diagonal = !signs.empty(),
                .scalar = is_scalar() ? &scalar : nullptr,
                .signs = signs.data()};
    }

    [[nodiscard]] determinant_parts<Value> determinant() const {
        determinant_parts<Value> found;
        for (std::size_t col = 0; col < listed().size(); ++col) {
            found.divide_by(is_scalar() ? scalar.inverse(col) : Value{L.inverses[col]});
            if (!is_scalar()) {
                found.divide_by(L.inverses[col] * (signs.empty() ? 1 : signs[col]));
            }
        }
        return found;
    }

    /// A scalar Cholesky factor, copied into strips.
    [[nodiscard]] fixed_order_factor in_strips(const kept_matrix<Value>& A) const {
        fixed_order_factor copy;
        ordered_graph graph = graph_in_order(A);
        copy.lay_out_strips(1, {}, graph, A.rows());
        std::ranges::fill(copy.L.stores[0], Value{});
        const by_node<node_index> places = places_in(copy.listed());
        factor_matrix_job<Value>::for_each_of_lower(
            parts(), [&](std::size_t row, std::size_t col, Value value) {
                const node_index own = places[order()[col]];
                copy.L.stores[0][copy.analysis.layout.place_of(places[order()[row]], own)] = value;
                if (row == col) {
                    copy.L.inverses[as_size(own)] = 1 / std::real(value);
                }
            });
        return copy;
    }

private:
    [[nodiscard]] ordered_graph graph_in_order(const kept_matrix<Value>& A) const {
        return {A.rows(), A.given.offsets.data(), A.given.columns.data(), order(), {}};
    }

    void lay_out_strips(int threads, const monitor& watch, ordered_graph& graph, std::size_t rows) {
        analysis = {threads, graph,         factor_form::strips,
                    watch,   sizeof(Value), [&](std::size_t elements) { L.stores[0].resize(elements); }};
        L.inverses.resize(rows);
    }

    void prepare_strips(const factor_request<Value>& request, ordered_graph& graph,
                        const kept_matrix<Value>& A) {
        lay_out_strips(request.with.threads, request.watch, graph, A.rows());
        analysis.place_triangle(A.given, request.A.part());
    }

    std::size_t factor_columns(const monitor& watch, const kept_matrix<Value>& A, pivot_rule<Value>* rule) {
        scalar.conjugates = A.conjugates;
        scalar.eliminate(A, nullptr, rule, watch);
        const Value* const inverses = &scalar.values[scalar.pivot_place(0)];
        return as_size(std::find_if_not(inverses, inverses + A.rows(),
                                        [=](Value inverse) {
                                            return is_finite(inverse) &&
                                                   (rule != nullptr ? inverse != Value{}
                                                                    : std::real(inverse) > 0);
                                        }) -
                       inverses);
    }

    std::vector<typename cholesky_factoriser<Value>::workspace> spaces_;
    kept_scratch<Value> permuted_;
};

} // namespace quadsparse::detail
