#pragma once

// Passes over dense vectors. A step is written once over packs, and may update several vectors and several
// sums.

#include <quadsparse/core/field.hpp>
#include <quadsparse/execution/partition.hpp>
#include <quadsparse/simd/pack.hpp>

#include <array>

namespace quadsparse::detail {

/// sum + conj(a) b
template <class Pack>
QUADSPARSE_INLINE Pack plus_inner(const Pack& sum, const Pack& a, const Pack& b) {
    if constexpr (complex_number<typename Pack::value_type>) {
        return sum.plus_product(a.conjugate(), b);
    } else {
        return sum.plus_product(a, b);
    }
}

/// Calls step(i, sums) for packs that cover [first, last), where `sums` points to packs. Returns their
/// totals.
template <architecture Arch, field Value, std::size_t Sums, class Step>
QUADSPARSE_FLATTEN std::array<Value, Sums> sum_over(std::size_t first, std::size_t last, const Step step) {
    // Two registers a sum hide half of its latency.
    using wide = pack<Value, 2 * lanes<Value, Arch>, Arch>;
    using single = scalar_pack<Value>;
    wide wide_sums[Sums + 1];
    single sums[Sums + 1];
    QUADSPARSE_UNROLL
    for (std::size_t s = 0; s != Sums; ++s) {
        wide_sums[s] = wide::broadcast(Value{});
    }
    for (; first + wide::size <= last; first += wide::size) {
        step(first, +wide_sums);
    }
    QUADSPARSE_UNROLL
    for (std::size_t s = 0; s != Sums; ++s) {
        sums[s] = {wide_sums[s].fold(sum_of{})};
    }
    for (; first < last; ++first) {
        step(first, +sums);
    }
    std::array<Value, Sums> totals;
    QUADSPARSE_UNROLL
    for (std::size_t s = 0; s != Sums; ++s) {
        totals[s] = sums[s].value;
    }
    return totals;
}

/// The sum of conj(a[i]) b[i].
template <architecture Arch, field Value>
QUADSPARSE_NOINLINE Value inner_over(std::size_t first, std::size_t last, const Value* a, const Value* b) {
    return sum_over<Arch, Value, 1>(first, last, [=]<class Pack>(std::size_t i, Pack* sum) {
        *sum = plus_inner(*sum, Pack::load(a + i), Pack::load(b + i));
    })[0];
}

/// to[i] = a[i] + factor * b[i]
template <architecture Arch, field Value>
QUADSPARSE_NOINLINE void add_scaled_over(std::size_t first, std::size_t last, const Value* a, Value factor,
                                         const Value* b, Value* to) {
    sum_over<Arch, Value, 0>(first, last, [=]<class Pack>(std::size_t i, Pack*) {
        Pack::load(a + i).plus_product(Pack::broadcast(factor), Pack::load(b + i)).store(to + i);
    });
}

/// to[i] = factors[i] * from[i]
template <architecture Arch, field Factor, field Value>
QUADSPARSE_NOINLINE void scale_each_over(std::size_t first, std::size_t last, const Factor* factors,
                                         const Value* from, Value* to) {
    sum_over<Arch, Value, 0>(first, last, [=]<class Pack>(std::size_t i, Pack*) {
        (Pack::load(factors + i) * Pack::load(from + i)).store(to + i);
    });
}

/// Cuts vectors into blocks that follow from their length alone, and adds the blocks' sums in order. So no
/// bit depends on the threads.
template <architecture Arch, field Value>
class vector_passes {
public:
    using real = real_of<Value>;

    vector_passes(int threads, std::size_t size) : threads_(threads), size_(size) {}

    [[nodiscard]] std::size_t size() const { return size_; }
    void resize(std::size_t size) { size_ = size; }

    /// body(first, last, sums) writes `count` sums for one block.
    QUADSPARSE_NOINLINE void run_blocks(Value* totals, std::size_t count,
                                        function_ref<void(std::size_t, std::size_t, Value*)> body) {
        const std::size_t blocks = divide_up(size_, block);
        partial_.resize(blocks * count);
        for_each_range(
            threads_, blocks, [](std::size_t b) { return b * block / 2; },
            [&](std::size_t first, std::size_t last) {
                for (std::size_t b = first; b < last; ++b) {
                    body(b * block, std::min<>((b + 1) * block, size_), partial_.data() + b * count);
                }
            });
        for (std::size_t s = 0; s < count; ++s) {
            totals[s] = Value{};
            for (std::size_t b = 0; b < blocks; ++b) {
                totals[s] += partial_[b * count + s];
            }
        }
    }

    template <std::size_t Sums = 0, class Step>
    std::array<Value, Sums> run(const Step& step) {
        std::array<Value, Sums> totals{};
        run_blocks(totals.data(), Sums, [&](std::size_t first, std::size_t last, Value* sums) {
            const std::array<Value, Sums> own = sum_over<Arch, Value, Sums>(first, last, step);
            std::copy(own.begin(), own.end(), sums);
        });
        return totals;
    }

    Value inner(const Value* a, const Value* b) {
        Value total{};
        run_blocks(&total, 1, [=](std::size_t first, std::size_t last, Value* sum) {
            *sum = inner_over<Arch>(first, last, a, b);
        });
        return total;
    }

    /// to = a + factor * b
    void add_scaled(const Value* a, Value factor, const Value* b, Value* to) {
        run_blocks(nullptr, 0, [=](std::size_t first, std::size_t last, Value*) {
            add_scaled_over<Arch>(first, last, a, factor, b, to);
        });
    }

    void scale(Value factor, const Value* from, Value* to) {
        run([=]<class Pack>(std::size_t i, Pack*) {
            (Pack::broadcast(factor) * Pack::load(from + i)).store(to + i);
        });
    }

    /// to[i] = factors[i] * from[i]
    template <field Factor>
    void scale_each(const Factor* factors, const Value* from, Value* to) {
        run_blocks(nullptr, 0, [=](std::size_t first, std::size_t last, Value*) {
            scale_each_over<Arch>(first, last, factors, from, to);
        });
    }

    void copy(const Value* from, Value* to) {
        run([=]<class Pack>(std::size_t i, Pack*) { Pack::load(from + i).store(to + i); });
    }

    void clear(Value* v) {
        run([=]<class Pack>(std::size_t i, Pack*) { Pack::broadcast(Value{}).store(v + i); });
    }

    /// The two-norm, even where the squares leave the type's range. NaN unless every element is finite.
    /// With `weights`, it is that of weights[i] * v[i].
    QUADSPARSE_NOINLINE real norm(const Value* v, const real* weights = nullptr) {
        using limits = std::numeric_limits<real>;
        real squares = std::real(run<1>([=]<class Pack>(std::size_t i, Pack* sums) {
            const Pack own =
                weights == nullptr ? Pack::load(v + i) : Pack::load(weights + i) * Pack::load(v + i);
            sums[0] = plus_inner(sums[0], own, own);
        })[0]);
        if ((squares > (limits::min)() / limits::epsilon() / limits::epsilon() &&
             squares <= (limits::max)()) ||
            (squares == 0 && std::all_of(v, v + size_, [](Value own) { return own == Value{}; }))) {
            return std::sqrt(squares);
        }
        const auto at = [=](std::size_t i) { return weights == nullptr ? v[i] : weights[i] * v[i]; };
        real largest = 0;
        for (std::size_t i = 0; i < size_; ++i) {
            if (!is_finite(at(i))) {
                return limits::quiet_NaN();
            }
            largest = std::max<>({largest, std::abs(std::real(at(i))), std::abs(std::imag(at(i)))});
        }
        squares = 0;
        for (std::size_t i = 0; largest > 0 && i < size_; ++i) {
            squares += std::norm(at(i) / largest);
        }
        return largest * std::sqrt(squares);
    }

private:
    /// A block of a few vectors stays in the first-level cache.
    static constexpr std::size_t block = 1024;

    int threads_;
    std::size_t size_;
    buffer<Value> partial_;
};

} // namespace quadsparse::detail
