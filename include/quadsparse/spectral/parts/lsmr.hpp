#pragma once

#include <quadsparse/dense/vector_passes.hpp>
#include <quadsparse/solvers/system/linear_map.hpp>

namespace quadsparse::detail {

/// LSMR (Fong and Saunders, 2011) for the least |[A; damping I] d - r|. The preconditioner is the inverse of
/// a matrix near A^H A + damping^2 I, and needs no triangular factor (Arridge, Betcke and Harhanen, 2014).
template <architecture Arch, field Value>
class lsmr {
public:
    using real = real_of<Value>;

    /// An empty preconditioner is the identity. r has A's rows, and with damping its columns too. `gradient`
    /// is the adjoint's product with r.
    lsmr(int threads, const linear_map<Value>& A, real damping, const linear_map<Value>& precondition,
         buffer<Value> r, buffer<Value> gradient)
        : A_(A), damping_(damping), precondition_(precondition), long_(threads, r.size()),
          short_(threads, A.cols), u_(std::move(r)), image_(std::max(u_.size(), A.cols)),
          p_(std::move(gradient)), v_(precondition ? A.cols : 0), h_(A.cols), last_h_(A.cols, Value{}) {
        beta_ = normalise_u();
        short_.scale(beta_ > 0 ? 1 / beta_ : 0, p_.data(), p_.data());
        alpha_ = normalise_v();
        short_.copy(v(), h_.data());
        turned_alpha_ = first_alpha_ = alpha_;
        gradient_ = first_gradient_ = alpha_ * beta_;
    }

    /// |A^H r|, as the preconditioner measures it, over its first value. It never rises.
    [[nodiscard]] real gradient_share() const {
        return first_gradient_ > 0 ? std::abs(gradient_) / first_gradient_ : 0;
    }

    /// The same over the first |r|.
    [[nodiscard]] real gradient_over_residual() const { return gradient_share() * first_alpha_; }

    /// Adds a step to x. The gradient is not zero.
    QUADSPARSE_NOINLINE void step(Value* x) {
        A_(v(), image_.data());
        if (damping_ > 0) {
            short_.scale(damping_, v(), &image_[A_.rows]);
        }
        long_.add_scaled(image_.data(), -alpha_, u_.data(), u_.data());
        beta_ = normalise_u();
        alpha_ = next_v();
        // One rotation makes the bidiagonal matrix upper triangular, and another its transpose.
        const real rho = std::hypot(turned_alpha_, beta_);
        const real theta = beta_ / rho * alpha_;
        turned_alpha_ = turned_alpha_ / rho * alpha_;
        const real second_rho = std::hypot(cosine_ * rho, theta);
        const real kept = sine_ * rho / last_rho_ * (rho / last_second_rho_);
        cosine_ = cosine_ * rho / second_rho;
        sine_ = theta / second_rho;
        const real length = cosine_ * gradient_ / rho / second_rho;
        gradient_ *= -sine_;
        last_rho_ = rho;
        last_second_rho_ = second_rho;
        short_.run([=, h = h_.data(), last = last_h_.data(), own = v()]<class Pack>(std::size_t i, Pack*) {
            const Pack direction =
                Pack::load(h + i).plus_product(Pack::broadcast(-kept), Pack::load(last + i));
            direction.store(last + i);
            Pack::load(x + i).plus_product(Pack::broadcast(length), direction).store(x + i);
            Pack::load(own + i).plus_product(Pack::broadcast(-theta / rho), Pack::load(h + i)).store(h + i);
        });
    }

private:
    Value* v() { return precondition_ ? v_.data() : p_.data(); }

    real normalise_u() {
        const real length = long_.norm(u_.data());
        long_.scale(length > 0 ? 1 / length : 0, u_.data(), u_.data());
        return length;
    }

    /// p = A^H u - beta p
    real next_v() {
        A_.adjoint()(u_.data(), image_.data());
        if (damping_ > 0) {
            short_.add_scaled(image_.data(), damping_, &u_[A_.rows], image_.data());
        }
        short_.add_scaled(image_.data(), -beta_, p_.data(), p_.data());
        return normalise_v();
    }

    /// v is p after the preconditioner. Returns the length that both are divided by.
    real normalise_v() {
        if (precondition_) {
            precondition_(p_.data(), v_.data());
        }
        const real length = precondition_
                                ? std::sqrt(std::max<real>(std::real(short_.inner(p_.data(), v_.data())), 0))
                                : short_.norm(p_.data());
        short_.scale(length > 0 ? 1 / length : 0, p_.data(), p_.data());
        if (precondition_) {
            short_.scale(length > 0 ? 1 / length : 0, v_.data(), v_.data());
        }
        return length;
    }

    const linear_map<Value>& A_;
    real damping_;
    const linear_map<Value>& precondition_;
    vector_passes<Arch, Value> long_;
    vector_passes<Arch, Value> short_;
    buffer<Value> u_;
    buffer<Value> image_;
    buffer<Value> p_;
    buffer<Value> v_;
    buffer<Value> h_;
    buffer<Value> last_h_;
    real alpha_ = 0;
    real beta_ = 0;
    real turned_alpha_ = 0;
    real gradient_ = 0;
    real first_gradient_ = 0;
    real first_alpha_ = 0;
    real cosine_ = 1;
    real sine_ = 0;
    real last_rho_ = 1;
    real last_second_rho_ = 1;
};

} // namespace quadsparse::detail
