#pragma once

// Passes over dense vectors. A step is written once over packs, and may update several vectors and several
// sums.

#include <quadsparse/execution/partition.hpp>
#include <quadsparse/simd/pack.hpp>
#include <quadsparse/solvers/square_rows.hpp>

#include <array>

namespace quadsparse::detail {

/// A number between -1 and 1 that looks random, and follows from `place` alone.
template <std::floating_point Real>
Real scattered(std::size_t place) {
    const std::uint64_t bits = (place + 1) * 0x9E3779B97F4A7C15U;
    return static_cast<Real>(static_cast<std::int32_t>(((bits ^ bits >> 29U) * 0xBF58476D1CE4E5B9U) >> 32U)) *
           Real{0x1p-31F};
}

/// One of the `stride` places from `first` on, and below `end`. Evenly spaced samples would all lie on one
/// edge of a grid whose width divides their stride.
inline std::size_t sampled_place(std::size_t first, std::size_t stride, std::size_t end) {
    const auto room = static_cast<double>(std::min(stride, end - first));
    return first + static_cast<std::size_t>((scattered<double>(first) + 1) / 2 * room);
}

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

/// Cuts vectors into blocks that follow from their length alone, and adds the blocks' sums in order. So no
/// bit depends on the threads.
template <architecture Arch, field Value>
class vector_passes {
public:
    using real = real_of<Value>;

    vector_passes(int threads, std::size_t size) : threads_(threads), size_(size) {}

    [[nodiscard]] std::size_t size() const { return size_; }

    /// body(first, last, sums) writes `count` sums for one block.
    void run_blocks(Value* totals, std::size_t count,
                    function_ref<void(std::size_t, std::size_t, Value*)> body) {
        const std::size_t blocks = divide_up(size_, block);
        partial_.resize(blocks * count);
        for_each_range(
            threads_, blocks, [](std::size_t b) { return b * block / 2; },
            [&](std::size_t first, std::size_t last) {
                for (std::size_t b = first; b < last; ++b) {
                    body(b * block, std::min((b + 1) * block, size_), partial_.data() + b * count);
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
        return run<1>([=]<class Pack>(std::size_t i, Pack* sums) {
            sums[0] = plus_inner(sums[0], Pack::load(a + i), Pack::load(b + i));
        })[0];
    }

    /// to = a + factor * b
    void add_scaled(const Value* a, Value factor, const Value* b, Value* to) {
        run([=]<class Pack>(std::size_t i, Pack*) {
            Pack::load(a + i).plus_product(Pack::broadcast(factor), Pack::load(b + i)).store(to + i);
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
        run([=]<class Pack>(std::size_t i, Pack*) {
            (Pack::load(factors + i) * Pack::load(from + i)).store(to + i);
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
    real norm(const Value* v, const real* weights = nullptr) {
        using limits = std::numeric_limits<real>;
        real squares = std::real(run<1>([=]<class Pack>(std::size_t i, Pack* sums) {
            const Pack own =
                weights == nullptr ? Pack::load(v + i) : Pack::load(weights + i) * Pack::load(v + i);
            sums[0] = plus_inner(sums[0], own, own);
        })[0]);
        if (squares > limits::min() / limits::epsilon() / limits::epsilon() && squares <= limits::max()) {
            return std::sqrt(squares);
        }
        const auto at = [=](std::size_t i) { return weights == nullptr ? v[i] : weights[i] * v[i]; };
        real largest = 0;
        for (std::size_t i = 0; i < size_; ++i) {
            if (!is_finite(at(i))) {
                return limits::quiet_NaN();
            }
            largest = std::max({largest, std::abs(std::real(at(i))), std::abs(std::imag(at(i)))});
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
