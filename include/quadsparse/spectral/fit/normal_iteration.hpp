#pragma once

#include <quadsparse/dense/vector_passes.hpp>
#include <quadsparse/system/linear_map.hpp>

namespace quadsparse::detail {

/// Conjugate gradients for (A^H A + damping^2 I) d = g, by products with A and its adjoint. It never sees the
/// fit's residual, whose rounding in A^H r would hide a weakly determined part of d.
template <architecture Arch, field Value>
class normal_iteration {
public:
    using real = real_of<Value>;

    /// An empty preconditioner is the identity. `size` is about that of A's longest column. g is not zero.
    normal_iteration(int threads, const linear_map<Value>& A, real damping, real size,
                     const linear_map<Value>& precondition, buffer<Value> g)
        : A_(A), size_(size), damping_(damping / size), precondition_(precondition), long_(threads, A.rows),
          short_(threads, A.cols), g_(std::move(g)), z_(A.cols), p_(A.cols, Value{}), image_(A.rows) {
        // With g and the first direction of length 1, no square leaves the type's range.
        length_ = short_.norm(g_.data());
        short_.scale(1 / length_, g_.data(), g_.data());
        const Value* const z = preconditioned();
        z_scale_ = 1 / short_.norm(z);
        turn(z);
        first_energy_ = energy_;
    }

    /// The gradient's length, as the preconditioner measures it, over its first.
    [[nodiscard]] double gradient_share() const {
        return first_energy_ > 0 ? static_cast<double>(std::sqrt(std::max<real>(energy_, 0) / first_energy_))
                                 : 0;
    }

    /// |A d|, with the damping.
    [[nodiscard]] real image_length() const { return std::sqrt(image_squares_) * (length_ / size_); }

    [[nodiscard]] const Value* direction() const { return p_.data(); }

    /// Returns |A p| for the direction p. Call it before step().
    real try_direction() {
        A_(p_.data(), image_.data());
        const real damped = damping_ > 0 ? damping_ * short_.norm(p_.data()) : 0;
        stretch_ = std::hypot(long_.norm(image_.data()) / size_, damped);
        return stretch_ * size_;
    }

    QUADSPARSE_NOINLINE void step(Value* d) {
        const real length = energy_ / stretch_ / stretch_;
        image_squares_ += length * energy_;
        short_.add_scaled(d, length * (length_ / size_ / size_), p_.data(), d);
        if (size_ != 1) {
            long_.scale(1 / size_, image_.data(), image_.data());
        }
        A_.adjoint()(image_.data(), z_.data());
        short_.add_scaled(g_.data(), -length / size_, z_.data(), g_.data());
        if (damping_ > 0) {
            short_.add_scaled(g_.data(), -length * damping_ * damping_, p_.data(), g_.data());
        }
        turn(preconditioned());
    }

private:
    const Value* preconditioned() {
        if (!precondition_) {
            return g_.data();
        }
        precondition_(g_.data(), z_.data());
        return z_.data();
    }

    void turn(const Value* z) {
        const real last = std::exchange(energy_, std::real(short_.inner(g_.data(), z)) * z_scale_);
        short_.run(
            [z, scale = z_scale_, kept = energy_ / last, p = p_.data()]<class Pack>(std::size_t i, Pack*) {
                (Pack::broadcast(scale) * Pack::load(z + i))
                    .plus_product(Pack::broadcast(kept), Pack::load(p + i))
                    .store(p + i);
            });
    }

    const linear_map<Value>& A_;
    real size_;
    real damping_;
    linear_map<Value> precondition_;
    vector_passes<Arch, Value> long_;
    vector_passes<Arch, Value> short_;
    buffer<Value> g_;
    buffer<Value> z_;
    buffer<Value> p_;
    buffer<Value> image_;
    /// Of the first g.
    real length_ = 1;
    real z_scale_ = 1;
    /// g^H z
    real energy_ = 1;
    real first_energy_ = 1;
    real stretch_ = 1;
    real image_squares_ = 0;
};

} // namespace quadsparse::detail
