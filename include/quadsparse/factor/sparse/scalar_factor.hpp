#pragma once

#include <quadsparse/factor/interface/factorisation.hpp>
#include <quadsparse/factor/interface/pivot_rule.hpp>
#include <quadsparse/factor/sparse/factor_recorder.hpp>
#include <quadsparse/factor/substitution/factor_pair.hpp>

namespace quadsparse::detail {

/// A very sparse factor of any of the three kinds. It computes new values with the pivots that it has, on one
/// thread.
template <field Value>
class scalar_factor : public scalar_pattern {
public:
    using real = real_of<Value>;

    buffer<Value> values;
    /// Whether symmetric means Hermitian.
    bool conjugates = true;
    /// Of the last values: the largest pivot or entry of L, and the largest entry of U.
    real growth = 0;
    real largest_quotient = 0;

    [[nodiscard]] Value inverse(std::size_t row) const { return values[pivot_place(row)]; }
    [[nodiscard]] std::size_t bytes() const { return scalar_pattern::bytes() + bytes_of(values); }

    /// Factors the entries of A, times any `weights`. From its second use on, it follows a list of its sums,
    /// if that fits.
    QUADSPARSE_NOINLINE void eliminate(const kept_matrix<Value>& A, const real* weights,
                                       pivot_rule<Value>* signs, const monitor& watch) {
        if (loads.empty() || loaded_ != A.values.size()) {
            list_loads(A.places());
            loaded_ = A.values.size();
        }
        constexpr std::size_t most_bytes_a_sum = 64;
        if (!values.empty() && factor_sums.runs.empty() &&
            bytes() + most_bytes_a_sum * places.size() <= watch.max_bytes) {
            factor_sums = factor_recorder(*this).run();
        }
        const Value* const given = A.values.data();
        row_.resize(rows.size());
        values.resize(value_count());
        std::fill_n(values.data(), pivot_place(rows.size()), Value{});
        arithmetic own{values.data(), pivot_place(0), undivided_shift(), is_symmetric && conjugates, signs};
        for (const auto [source, place] : loads) {
            own.v[place] = given[source] * (weights != nullptr ? weights[source] : 1);
        }
        own = factor_sums.runs.empty() || watch.goes_on ? by_rows(own, watch) : by_sums(own);
        growth = own.growth;
        largest_quotient = own.largest_quotient;
    }

    /// With A or its adjoint, or with a `half` of a symmetric factor. x may be b. Threads take a block each.
    void solve(int threads, const row_mapping<Value>& in, const row_mapping<Value>& out,
               lane_vectors<const Value> b, lane_vectors<Value> x, bool adjoint,
               factor_half half = factor_half::both) const {
        for_each_task(threads_for(values.size() * x.cols, threads), x.blocks(), [&](std::size_t k) {
            x.cols == 1 ? solve_block<1>(in, out, b, x, adjoint, half)
                        : solve_block<strip_height>(in, out, b.block(k), x.block(k), adjoint, half);
        });
    }

private:
    /// What follows the terms of a sum. It is passed by value, so that no store can change it.
    struct arithmetic {
        Value* v;
        value_place first_pivot;
        value_place shift;
        bool is_hermitian;
        pivot_rule<Value>* signs;
        real growth = 0;
        real largest_quotient = 0;

        QUADSPARSE_INLINE void store(value_place to, Value sum) {
            v[to] = sum;
            growth = std::max<>(growth, rough_size(sum));
        }

        QUADSPARSE_INLINE void divide(value_place to, Value sum, Value inverse) {
            v[to + shift] = is_hermitian ? conjugated(sum) : sum;
            v[to] = times(sum, inverse);
            largest_quotient = std::max<>(largest_quotient, rough_size(v[to]));
        }

        QUADSPARSE_INLINE Value invert(value_place to, Value sum, real size_of_terms) {
            const bool is_real = is_hermitian || !complex_number<Value>;
            real pivot = is_real ? std::real(sum) : rough_size(sum);
            growth = std::max<>(growth, std::abs(pivot));
            if (signs != nullptr) {
                signs->terms[to - first_pivot] += size_of_terms;
                pivot = signs->checked(to - first_pivot, pivot);
            }
            return v[to] = is_real || pivot == 0 ? Value{1 / pivot} : Value{1} / sum;
        }
    };

    [[nodiscard]] arithmetic by_rows(arithmetic own, const monitor& watch) {
        const std::size_t step = watch.goes_on ? rows.size() / 100 + 1 : rows.size();
        for (std::size_t first = 0; first < rows.size(); first += step) {
            const std::size_t last = std::min<>(first + step, rows.size());
            own = eliminate_rows(own, {first, last});
            watch.tell(static_cast<double>(last) / static_cast<double>(rows.size()));
        }
        return own;
    }

    [[nodiscard]] QUADSPARSE_NOINLINE arithmetic eliminate_rows(arithmetic own, interval range) {
        Value* const v = own.v;
        Value* const x = row_.data();
        const node_index* const columns = places.data();
        for (std::size_t row = range.first; row < range.last; ++row) {
            const row_span span = spans[row];
            for (value_place k = span.lower; k < span.end; ++k) {
                x[columns[k]] = v[k];
            }
            for (value_place k = span.upper; k < span.last; ++k) {
                x[columns[k]] = v[k];
            }
            x[row] = v[own.first_pivot + row];
            real size = 0;
            for_each_update(row, [&](node_index col, value_place left, interval right) {
                if (!is_symmetric) {
                    own.store(left, x[col]);
                } else {
                    size += rough_size(v[left]) * rough_size(v[right.first]);
                }
                const Value factor = v[left];
                for (std::size_t k = right.first; k < right.last; ++k) {
                    x[columns[k]] -= times(factor, v[k]);
                }
            });
            const Value inverse = own.invert(pivot_place(row), x[row], size);
            for (value_place k = span.upper; k < span.last; ++k) {
                own.divide(k, x[columns[k]], inverse);
            }
        }
        return own;
    }

    [[nodiscard]] QUADSPARSE_NOINLINE arithmetic by_sums(arithmetic own) {
        const Value* const v = own.v;
        const std::uint32_t* word = factor_sums.words.data();
        for (const sum_list::run run : factor_sums.runs) {
            // Calls finish(to, pivot, sum, size of the terms) for each sum of the run.
            const auto sum_up = [&](bool has_pivot, const auto& finish) QUADSPARSE_INLINE_LAMBDA {
                with_length(run.length, [&](auto length) QUADSPARSE_INLINE_LAMBDA {
                    for (std::uint32_t i = 0; i < run.count; ++i) {
                        const value_place to = *word++;
                        const value_place pivot = has_pivot ? *word++ : to;
                        Value sum = v[to];
                        real size = 0;
                        for (std::uint32_t k = 0; k < length; ++k, word += 2) {
                            sum -= times(v[word[0]], v[word[1]]);
                            size += rough_size(v[word[0]]) * rough_size(v[word[1]]);
                        }
                        finish(to, pivot, sum, size);
                    }
                });
            };
            if (run.kind == sum_kind::divided) {
                sum_up(true, [&](value_place to, value_place pivot, Value sum, real) {
                    own.divide(to, sum, v[pivot]);
                });
            } else if (run.kind == sum_kind::inverted) {
                sum_up(false,
                       [&](value_place to, value_place, Value sum, real size) { own.invert(to, sum, size); });
            } else if (run.kind == sum_kind::stored) {
                sum_up(false, [&](value_place to, value_place, Value sum, real) { own.store(to, sum); });
            } else {
                for (std::uint32_t i = 0; i < run.count; ++i, ++word) {
                    own = eliminate_rows(own, {*word, *word + std::size_t{1}});
                }
            }
        }
        return own;
    }

    template <std::size_t Lanes>
    QUADSPARSE_NOINLINE void solve_block(const row_mapping<Value>& in, const row_mapping<Value>& out,
                                         lane_vectors<const Value> b, lane_vectors<Value> x, bool adjoint,
                                         factor_half half) const {
        using row = lane_pack<Value, Lanes>;
        // The adjoint of a complex symmetric matrix is its conjugate.
        const bool is_conjugated = adjoint && !(is_symmetric && conjugates);
        scratch_.lend(rows.size() * Lanes, [&](Value* y) {
            in.template copy_in<Lanes>(1, b, y);
            if (is_symmetric ? half != factor_half::upper : adjoint) {
                run_transposed<Lanes>(y, is_conjugated);
            }
            if (is_symmetric && half == factor_half::both) {
                const Value* const inverses = &values[pivot_place(0)];
                for (std::size_t k = 0, size = rows.size(); k < size; ++k) {
                    (row::load(y + k * Lanes) * conjugated_if(is_conjugated, row::broadcast(inverses[k])))
                        .store(y + k * Lanes);
                }
            }
            if (is_symmetric ? half != factor_half::lower : !adjoint) {
                run<Lanes>(y, is_symmetric && (conjugates || adjoint));
            }
            out.template copy_out<Lanes>(1, y, x);
        });
    }

    template <std::size_t Lanes>
    void run(Value* y, bool is_conjugated) const {
        using row = lane_pack<Value, Lanes>;
        const Value* const v = values.data();
        const Value* entry = v;
        const node_index* col = places.data();
        const std::uint32_t* word = solve_sums.words.data();
        for (const sum_list::run run : solve_sums.runs) {
            with_length(run.length, [&](auto length) QUADSPARSE_INLINE_LAMBDA {
                for (std::uint32_t i = 0; i < run.count; ++i, entry += length, col += length) {
                    Value* const to = y + *word++ * Lanes;
                    row sum = row::load(to);
                    // In a symmetric factor, the row that was solved last so comes last.
                    for (std::uint32_t k = length; k-- > 0;) {
                        sum = minus(sum, conjugated_if(is_conjugated, row::broadcast(entry[k])) *
                                             row::load(y + as_size(col[k]) * Lanes));
                    }
                    (run.kind == sum_kind::divided ? sum * row::broadcast(v[*word++]) : sum).store(to);
                }
            });
        }
    }

    /// The same sums backwards, each with its terms and its result changing places.
    template <std::size_t Lanes>
    void run_transposed(Value* y, bool is_conjugated) const {
        using row = lane_pack<Value, Lanes>;
        const Value* const v = values.data();
        const Value* entry = v + places.size();
        const node_index* col = places.end();
        const std::uint32_t* word = solve_sums.words.end();
        for (std::size_t r = solve_sums.runs.size(); r-- > 0;) {
            const sum_list::run run = solve_sums.runs[r];
            with_length(run.length, [&](auto length) QUADSPARSE_INLINE_LAMBDA {
                for (std::uint32_t i = 0; i < run.count; ++i) {
                    word -= run.kind == sum_kind::divided ? 2 : 1;
                    entry -= length;
                    col -= length;
                    row solved = row::load(y + word[0] * Lanes);
                    if (run.kind == sum_kind::divided) {
                        solved = solved * conjugated_if(is_conjugated, row::broadcast(v[word[1]]));
                        solved.store(y + word[0] * Lanes);
                    }
                    for (std::uint32_t k = 0; k < length; ++k) {
                        subtract_from(y + as_size(col[k]) * Lanes,
                                      solved * conjugated_if(is_conjugated, row::broadcast(entry[k])));
                    }
                }
            });
        }
    }

    /// The entries of the matrix that `loads` is for. A shift may add some.
    std::size_t loaded_ = 0;
    /// The row that is being eliminated, by its columns.
    buffer<Value> row_;
    kept_scratch<Value> scratch_;
};

} // namespace quadsparse::detail
