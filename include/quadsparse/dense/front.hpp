#pragma once

// A front is a dense square part of a sparse factorisation, whose first rows and columns are fully summed and
// so may become pivots. Each is tried in its own place first. One that fails the threshold test everywhere is
// left over, for a later front.

#include <quadsparse/dense/strip_product.hpp>

namespace quadsparse::detail {

/// Vector loops may run this far past the end of a column.
inline constexpr std::size_t front_padding = 2 * strip_height;

/// An entry of D^-1, and the one below it where it starts a 2 x 2 block.
template <field Value>
struct inverse_pivot {
    Value diagonal;
    Value below;
};

template <field Value>
struct front {
    /// By columns. A symmetric front has its lower triangle.
    Value* values;
    std::size_t stride;
    std::size_t size;
    std::size_t fully_summed;
    std::int32_t* rows;
    /// Null for a symmetric front.
    std::int32_t* cols;
    /// Whether symmetric means Hermitian.
    bool conjugates;
    /// A column with no larger entry is zero.
    real_of<Value> tiny;
    /// A pivot is at least this share of the largest entry in its column.
    real_of<Value> threshold;
    /// Whether an unsymmetric pivot must be that share of its row's too (rook pivoting).
    bool tests_rows;
    /// Whether no later front could take a column that finds no pivot.
    bool is_last;

    /// The columns of L for one block of pivots; and those of L D, or the rows of D U. They have the front's
    /// stride.
    Value* lower;
    Value* upper;
    inverse_pivot<Value>* inverses;

    /// The pivots so far. The columns from `untried` on have failed, and are tried again once there are new
    /// pivots.
    std::size_t done = 0;
    std::size_t untried = fully_summed;
    bool has_new_pivots = false;
    /// About the largest term of an update.
    real_of<Value> growth = 0;
};

template <architecture Arch, field Value>
class pivot_search : front<Value> {
public:
    /// Eliminates up to `most` + 1 pivots, and returns their number. The rest of the front does not have
    /// their update yet.
    template <bool Symmetric>
    QUADSPARSE_FLATTEN static std::size_t eliminate_block(front<Value>& given, std::size_t most) {
        pivot_search search(given);
        while (search.count_ < most && search.done < search.fully_summed) {
            if (search.done >= search.untried && std::exchange(search.has_new_pivots, false)) {
                search.untried = search.fully_summed;
            }
            if (search.done < search.untried) {
                Symmetric ? search.try_symmetric() : search.try_unsymmetric();
            } else if (search.is_last) {
                search.take_zero();
            } else {
                break;
            }
        }
        given = search;
        return search.count_;
    }

private:
    using real = real_of<Value>;
    using Pack = strip_pack<Value, Arch>;
    using front<Value>::values, front<Value>::stride, front<Value>::size, front<Value>::fully_summed,
        front<Value>::lower, front<Value>::upper, front<Value>::done, front<Value>::untried,
        front<Value>::threshold;

    explicit pivot_search(const front<Value>& given) : front<Value>(given) {}

    [[nodiscard]] Value& at(std::size_t row, std::size_t col) const { return values[col * stride + row]; }
    [[nodiscard]] Value mirrored(Value value) const { return this->conjugates ? conjugated(value) : value; }
    [[nodiscard]] Value on_diagonal(Value value) const {
        return this->conjugates ? Value{std::real(value)} : value;
    }

    /// to = from - (this block's `columns`) * (row `first` of its `factors`), from row `first` on.
    QUADSPARSE_NOINLINE QUADSPARSE_FLATTEN void bring_up_to_date(std::size_t first, const Value* from,
                                                                 const Value* columns, const Value* factors,
                                                                 Value* to) const {
        const std::size_t end = count_ * stride;
        for (std::size_t row = first; row < size; row += 2 * strip_height) {
            Pack top = Pack::broadcast(Value{});
            Pack bottom = top;
            for (std::size_t i = 0; i < end; i += stride) {
                const Pack factor = Pack::broadcast(mirrored(factors[i + first]));
                top = top.plus_product(Pack::load(columns + i + row), factor);
                bottom = bottom.plus_product(Pack::load(columns + i + row + strip_height), factor);
            }
            minus(Pack::load(from + row), top).store(to + row);
            minus(Pack::load(from + row + strip_height), bottom).store(to + row + strip_height);
        }
        Pack::broadcast(Value{}).store(to + size);
        Pack::broadcast(Value{}).store(to + size + strip_height);
    }

    /// Of a column that is up to date.
    [[nodiscard]] real largest_from(const Value* column, std::size_t first) const {
        using parts = pack<real, strip_height, Arch>;
        const auto larger = []<class T>(const T& most, const T& value) QUADSPARSE_INLINE_LAMBDA {
            if constexpr (std::floating_point<T>) {
                return value > most ? value : -value > most ? -value : most;
            } else {
                return better_lanes</*Smaller=*/false>(most, abs(value));
            }
        };
        parts most = parts::broadcast(0);
        for (const auto* part = reinterpret_cast<const real*>(column + first);
             part < reinterpret_cast<const real*>(column + size); part += parts::size) {
            most = most.combine(parts::load(part), larger);
        }
        return most.fold(larger);
    }

    /// The fully summed row from `first` on with the largest entry.
    [[nodiscard]] std::size_t best_row(const Value* column, std::size_t first) const {
        std::size_t best = first;
        for (std::size_t row = first + 1; row < fully_summed; ++row) {
            best = rough_size(column[row]) > rough_size(column[best]) ? row : best;
        }
        return best;
    }

    static void swap(Value& a, Value& b) { a = std::exchange(b, a); }

    void swap_in(Value* block, std::size_t columns, std::size_t p, std::size_t q) const {
        for (std::size_t i = 0; i < columns * stride; i += stride) {
            swap(block[i + p], block[i + q]);
        }
    }

    /// Rows and columns alike, for p <= q.
    QUADSPARSE_NOINLINE QUADSPARSE_FLATTEN void swap_symmetric(std::size_t p, std::size_t q) const {
        if (p == q) {
            return;
        }
        swap_in(&at(0, done), p - done, p, q);
        swap(at(p, p), at(q, q));
        at(q, p) = mirrored(at(q, p));
        for (std::size_t j = p + 1; j < q; ++j) {
            at(j, p) = mirrored(std::exchange(at(q, j), mirrored(at(j, p))));
        }
        for (std::size_t i = q + 1; i < size; ++i) {
            swap(at(i, p), at(i, q));
        }
        swap_in(lower, count_, p, q);
        swap_in(upper, count_ + 1, p, q);
        this->rows[p] = std::exchange(this->rows[q], this->rows[p]);
    }

    /// The next column of L, from row `first` on, is a * p + b * q.
    void write_lower(std::size_t first, const Value* a, Value p, const Value* b, Value q,
                     inverse_pivot<Value> inverse) {
        Value* const column = lower + count_ * stride;
        for (std::size_t row = first; row < size; row += strip_height) {
            const Pack product = Pack::load(a + row) * Pack::broadcast(p);
            (b == nullptr ? product : product.plus_product(Pack::load(b + row), Pack::broadcast(q)))
                .store(column + row);
        }
        Pack::broadcast(Value{}).store(column + size);
        for (std::size_t row = done - count_; row < first; ++row) {
            column[row] = Value{};
        }
        this->inverses[count_++] = inverse;
        ++done;
        this->has_new_pivots = true;
    }

    void note_growth(real term) { this->growth = term > this->growth ? term : this->growth; }

    void take_zero() {
        Value* const column = upper + count_ * stride;
        for (std::size_t row = done; row < size + front_padding; ++row) {
            column[row] = Value{};
        }
        write_lower(done + 1, column, Value{}, nullptr, Value{}, {});
        this->has_new_pivots = false;
    }

    void try_symmetric() {
        const std::size_t k = done;
        Value* const first = upper + count_ * stride;
        bring_up_to_date(k, &at(0, k), lower, upper, first);
        const Value a = on_diagonal(first[k]);
        const real largest = largest_from(first, k + 1);
        if (largest <= this->tiny && rough_size(a) <= this->tiny) {
            const bool had_new_pivots = this->has_new_pivots;
            take_zero();
            this->has_new_pivots = had_new_pivots;
        } else if (rough_size(a) >= threshold * largest) {
            const Value inverse = inverse_of(a);
            note_growth(largest * largest * rough_size(inverse));
            write_lower(k + 1, first, inverse, nullptr, Value{}, {inverse, {}});
        } else if (k + 1 == fully_summed || !try_pair(a, first)) {
            swap_symmetric(k, --untried);
        }
    }

    /// Tries a 2 x 2 pivot with the best partner (Duff and Reid, 1983), and else that partner alone.
    bool try_pair(Value a, Value* first) {
        const std::size_t k = done;
        const std::size_t partner = best_row(first, k + 1);
        const Value b = first[partner];
        if (b == Value{}) {
            return false;
        }
        swap_symmetric(k + 1, partner);
        Value* const second = first + stride;
        bring_up_to_date(k + 1, &at(0, k + 1), lower, upper, second);
        const Value c = on_diagonal(second[k + 1]);
        const Value determinant = times(a, c) - times(b, mirrored(b));
        const real p = largest_from(first, k + 2);
        const real q = largest_from(second, k + 2);
        const real most = rough_size(determinant) / threshold;
        if (rough_size(c) * p + rough_size(b) * q <= most && rough_size(b) * p + rough_size(a) * q <= most &&
            4 * rough_size(determinant) > rough_size(b) * (rough_size(b) + this->tiny)) {
            const Value inverse = inverse_of(on_diagonal(determinant));
            note_growth((rough_size(c) * p * p + 2 * rough_size(b) * p * q + rough_size(a) * q * q) *
                        rough_size(inverse));
            const Value across = -times(b, inverse);
            write_lower(k + 2, first, times(c, inverse), second, across, {times(c, inverse), across});
            write_lower(k + 2, first, mirrored(across), second, times(a, inverse), {times(a, inverse), {}});
            return true;
        }
        const bool stands_alone = rough_size(c) >= 2 * threshold * (q + rough_size(b));
        swap_symmetric(stands_alone ? k : k + 1, stands_alone ? k + 1 : partner);
        return stands_alone;
    }

    void put_column_last() {
        const std::size_t last = --untried;
        for (std::size_t i = done; i < size; ++i) {
            swap(at(i, done), at(i, last));
        }
        swap_in(upper, count_, done, last);
        this->cols[done] = std::exchange(this->cols[last], this->cols[done]);
    }

    void try_unsymmetric() {
        const std::size_t k = done;
        Value* const column = lower + count_ * stride;
        bring_up_to_date(k, &at(0, k), lower, upper, column);
        const real largest = largest_from(column, k);
        const real least = threshold * largest;
        // With the best row, the front's largest entry passes both tests, so some column has a pivot.
        const std::size_t row = rough_size(column[k]) >= least && !this->tests_rows ? k : best_row(column, k);
        if (!(rough_size(column[row]) >= least && largest > this->tiny)) {
            return put_column_last();
        }
        if (row != k) {
            swap_in(&at(0, k), size - k, k, row);
            swap_in(lower, count_ + 1, k, row);
            this->rows[k] = std::exchange(this->rows[row], this->rows[k]);
        }
        Value* const pivot_row = upper + count_ * stride;
        for (std::size_t j = k; j < size; ++j) {
            pivot_row[j] = at(k, j);
        }
        bring_up_to_date(k, pivot_row, upper, lower, pivot_row);
        const real largest_in_row = largest_from(pivot_row, k);
        if (this->tests_rows && rough_size(column[k]) < threshold * largest_in_row) {
            return put_column_last();
        }
        const Value inverse = inverse_of(column[k]);
        note_growth(largest * largest_in_row * rough_size(inverse));
        write_lower(k + 1, column, inverse, nullptr, Value{}, {inverse, {}});
    }

    /// With no call into the runtime library, and for entries that are scaled.
    static Value inverse_of(Value value) {
        if constexpr (complex_number<Value>) {
            const real scale = 1 / rough_size(value);
            const Value unit = value * scale;
            return conjugated(unit) * (scale / (unit.real() * unit.real() + unit.imag() * unit.imag()));
        } else {
            return 1 / value;
        }
    }

    /// The pivots of this block.
    std::size_t count_ = 0;
};

/// C -= A B^T for some whole strips of rows, and some columns. With `lower`, little above the diagonal is
/// computed.
template <architecture Arch, field Value>
QUADSPARSE_FLATTEN void subtract_product(strips<Value> A, strips<Value> B, interval rows, interval cols,
                                         bool lower, Value* C, std::size_t stride) {
    constexpr std::size_t together = 48;
    alignas(64) real_of<Value>
        room[(together + spare_tile_columns) * 2 * strip_height * sizeof(Value) / sizeof(real_of<Value>)];
    auto* const tile = reinterpret_cast<Value*>(room);
    const auto subtract = [&]<std::size_t Strips>(std::size_t top, interval some) QUADSPARSE_INLINE_LAMBDA {
        some.last =
            lower && top + Strips * strip_height < some.last ? top + Strips * strip_height : some.last;
        multiply_strips<Arch, Strips, false, Value>({A.row(top), A.width}, B, some, A.width, tile);
        for (std::size_t k = 0; some.first + k / Strips < some.last; ++k) {
            subtract_from(C + (some.first + k / Strips) * stride + top + k % Strips * strip_height,
                          strip_pack<Value, Arch>::load(tile + k * strip_height));
        }
    };
    for (; cols.first < cols.last; cols.first += together) {
        const interval some{cols.first, cols.size() < together ? cols.last : cols.first + together};
        std::size_t top =
            lower && some.first > rows.first ? some.first - some.first % strip_height : rows.first;
        if constexpr (strip_tile<Value, Arch>::strip_count == 2) {
            for (; top + strip_height < rows.last; top += 2 * strip_height) {
                subtract.template operator()<2>(top, some);
            }
        }
        for (; top < rows.last; top += strip_height) {
            subtract.template operator()<1>(top, some);
        }
    }
}

} // namespace quadsparse::detail
