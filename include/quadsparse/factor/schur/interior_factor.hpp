#pragma once

#include <quadsparse/factor/checks/judge.hpp>
#include <quadsparse/factor/fronts/multifrontal.hpp>
#include <quadsparse/factor/pivoted/pivot_pairs.hpp>
#include <quadsparse/factor/scaling/symmetric_scaling.hpp>

namespace quadsparse::detail {

/// The rows of a matrix that a Schur complement keeps, and the interior ones.
struct row_partition {
    node_list kept;
    node_list interior;
    by_node<bool> is_kept;
    /// For each row, its place among the kept ones or among the interior ones.
    by_node<node_index> places;

    /// No row is kept twice.
    row_partition(std::size_t rows, node_list listed)
        : kept(std::move(listed)), is_kept(rows, false), places(rows) {
        for (std::size_t k = 0; k < kept.size(); ++k) {
            is_kept[kept[k]] = true;
            places[kept[k]] = static_cast<node_index>(k);
        }
        for (node_index row = 0; as_size(row) < rows; ++row) {
            if (!is_kept[row]) {
                places[row] = static_cast<node_index>(interior.size());
                interior.push_back(row);
            }
        }
    }

    template <field Value>
    [[nodiscard]] rows_draft<Value> interior_of(const rows_view<Value>& A) const {
        rows_draft<Value> block{{1, 0}, {}, {}};
        block.columns.reserve(A.values().size());
        block.values.reserve(A.values().size());
        for (const node_index row : interior) {
            for (interval k = entries_of(A, as_size(row)); k.size() > 0; ++k.first) {
                if (const node_index col = A.col_indices()[k.first]; !is_kept[col]) {
                    block.columns.push_back(places[col]);
                    block.values.push_back(A.values()[k.first]);
                }
            }
            end_row(block);
        }
        return block;
    }
};

/// A factorisation of a matrix's interior block, whose fronts carry the kept rows and columns along. What
/// they leave of those is the Schur complement. No refinement can follow, so its pivots are strict. It
/// borrows the whole matrix.
template <field Value>
class interior_factor final : public factorisation<Value> {
public:
    using real = real_of<Value>;
    using request_type = factor_request<Value>;
    using factorisation<Value>::A, factorisation<Value>::scales, factorisation<Value>::rows;

    symbolic_factor analysis;
    multifrontal<Value> fronts;
    /// For all rows and columns of the whole matrix.
    matrix_scales<Value> whole_scales;

    interior_factor(const prepared_matrix<Value>& whole, const row_partition& partition,
                    const prepared_matrix<Value>& interior)
        : factorisation<Value>(interior,
                               whole.is_hermitian() ||
                                   (complex_number<Value> && !whole.first_asymmetry(/*conjugates=*/false))),
          whole_(whole), partition_(partition) {
        A.conjugates = whole.is_hermitian();
    }

    /// The order of an unsymmetric matrix follows from its values.
    void analyse(const request_type& /*request*/) override {}

    status factor(const request_type& request) override {
        A.take(request.A, request.options);
        return eliminate(request, /*is_last_try=*/false).ok() ? status{}
                                                              : eliminate(request, /*is_last_try=*/true);
    }

    void substitute(const factor_means<Value>& with, lane_vectors<const Value> b, lane_vectors<Value> x,
                    bool adjoint) const override {
        // Threads would all add to the spare row, which stands for the kept ones.
        fronts.factor.solve(1, *with.kernels.strips, scales.for_solve(adjoint), b, x, adjoint);
    }

private:
    /// The last try has scales that are the same in any units, and the strictest pivots.
    QUADSPARSE_NOINLINE status eliminate(const request_type& request, bool is_last_try) {
        const node_list col_of_row = scale(is_last_try);
        const pattern<> places = pattern_of(request.with.threads, whole_);
        ordered_graph graph = order(request, places, places_in(col_of_row));
        analysis = {request.with.threads,
                    graph,
                    factor_form::fronts,
                    request.watch,
                    (A.is_symmetric ? 1 : 2) * sizeof(Value),
                    [&](std::size_t elements) { fronts.reserve(elements, A.is_symmetric); }};
        std::array<node_list, 2> lines{analysis.layout.matrix_rows, analysis.layout.matrix_rows};
        std::ranges::transform(lines[0], lines[1].begin(),
                               [&](node_index row) { return col_of_row[as_size(row)]; });
        analysis.places = {places, A.is_symmetric ? stored_part::lower : stored_part::both,
                           places_in(lines[0]), places_in(lines[1])};
        for (node_list& own : lines) {
            std::ranges::transform(own, own.begin(), [&](node_index row) { return partition_.places[row]; });
        }
        const buffer<Value> scaled = values_times(whole_, whole_scales.rows, whole_scales.cols);
        const front_task<Value> task{.analysis = analysis,
                                     .kernels = request.with.kernels,
                                     .watch = request.watch,
                                     .values = scaled.data(),
                                     .is_symmetric = A.is_symmetric,
                                     .conjugates = A.conjugates,
                                     .tiny = A.is_symmetric ? 16 * std::numeric_limits<real>::epsilon()
                                                            : smallest_of<real>,
                                     .threshold = real{1} / (is_last_try ? 4 : 100),
                                     .tests_rows = is_last_try};
        fronts.run(request.with.threads, task, {lines[0].data(), lines[1].data()});
        const auto zero = std::ranges::find_if(
            fronts.factor.inverses, [&, follows_pair = false](inverse_pivot<Value> pivot) mutable {
                return !std::exchange(follows_pair, pivot.below != Value{}) && !follows_pair &&
                       pivot.diagonal == Value{};
            });
        std::size_t row =
            zero == fronts.factor.inverses.end()
                ? rows()
                : as_size(
                      fronts.factor.layouts[0].matrix_rows[as_size(zero - fronts.factor.inverses.begin())]);
        if (row == rows()) {
            const factor_verdict found = judge<Value>(
                *this, request,
                {.may_be_unstable = false,
                 .may_be_singular = true,
                 .max_first_error = is_last_try ? HUGE_VAL : std::pow(request.A.data_epsilon, 0.7)});
            row = found.is_stable ? found.dependent_row : 0;
        }
        return row == rows() ? status{}
                             : status{"the block of the rows that are not kept is singular: row ",
                                      as_size(partition_.interior[row]), " depends on others"};
    }

    /// Returns for each row of the whole matrix the column that it should pivot on.
    node_list scale(bool is_last_try) {
        node_list col_of_row(whole_.size());
        std::iota(col_of_row.begin(), col_of_row.end(), 0);
        if (A.is_symmetric) {
            const buffer<std::int32_t> logs = natural_scale_logs(A.view(), A.diagonal);
            buffer<real> natural(rows());
            std::ranges::transform(logs, natural.begin(),
                                   [](std::int32_t log) { return power_of_two<real>(log); });
            scales.cols = scales.rows =
                is_last_try ? matching_scales(A) : equilibrating_scales(A, std::move(natural));
            scales.damp_long_lines(A, 32);
        } else {
            scaled_matching<Value> matching(A, /*favours_diagonal=*/!is_last_try, /*balances=*/is_last_try);
            scales = std::move(matching.scales);
            for (std::size_t k = 0; k < rows(); ++k) {
                col_of_row[as_size(partition_.interior[k])] =
                    partition_.interior[as_size(matching.col_of_row[k])];
            }
        }
        scale_whole();
        return col_of_row;
    }

    /// The kept rows and columns become so small that no test of a pivot sees them.
    void scale_whole() {
        constexpr std::int32_t hidden = 64 * log_steps;
        whole_scales = {{whole_.size(), 0}, {whole_.size(), 0}};
        for (std::size_t k = 0; k < rows(); ++k) {
            whole_scales.rows[as_size(partition_.interior[k])] = scales.rows[k];
            whole_scales.cols[as_size(partition_.interior[k])] = scales.cols[k];
        }
        buffer<real> in_rows(whole_.size(), 0);
        buffer<real> in_cols(whole_.size(), 0);
        for_each_stored(whole_.view(), [&](std::size_t row, std::size_t col, Value value) {
            in_rows[row] = std::max<>(in_rows[row], rough_size(value) * whole_scales.cols[col]);
            in_cols[col] = std::max<>(in_cols[col], rough_size(value) * whole_scales.rows[row]);
        });
        const auto hiding = [](real largest) {
            return largest > 0 ? power_of_two<real>(-rough_log(largest) - hidden) : 1;
        };
        for (const node_index row : partition_.kept) {
            whole_scales.rows[as_size(row)] = hiding(in_rows[as_size(row)]);
            whole_scales.cols[as_size(row)] = hiding((A.is_symmetric ? in_rows : in_cols)[as_size(row)]);
        }
    }

    [[nodiscard]] ordered_graph order(const request_type& request, pattern<> places,
                                      const by_node<node_index>& row_of_col) const {
        by_node<node_index> partners;
        if (!A.is_symmetric) {
            std::ranges::transform(places.columns, places.columns.begin(),
                                   [&](node_index col) { return row_of_col[col]; });
            // That sorts the rows again.
            places = transposed_pattern(places.rows(), places.offsets.data(), places.columns.data());
        } else if (const by_node<node_index> pairs = pivot_pairs(request.A); !pairs.empty()) {
            partners.resize(places.rows(), no_node);
            for (std::size_t k = 0; k < rows(); ++k) {
                partners[partition_.interior[k]] =
                    pairs[k] == no_node ? no_node : partition_.interior[as_size(pairs[k])];
            }
        }
        return {places.rows(),
                places.offsets.data(),
                places.columns.data(),
                {},
                request.watch.ordering_pulse(),
                std::move(partners),
                partition_.is_kept};
    }

    const prepared_matrix<Value>& whole_;
    const row_partition& partition_;
};

} // namespace quadsparse::detail
