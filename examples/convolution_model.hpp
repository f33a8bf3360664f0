#pragma once

// Kipf and Welling's graph convolution with two layers: softmax(A relu(A X W1) W2).

#include <numeric>
#include <quadsparse/quadsparse.hpp>

#include <random>

/// A node and its class.
struct labelled_node {
    std::size_t node;
    std::size_t label;
};

template <std::floating_point Real>
class convolution_model {
public:
    using sparse = quadsparse::csr_matrix<Real>;

    /// W1 and then W2, each row after row; and the loss's derivative by each.
    std::vector<Real> weights;
    std::vector<Real> gradient;

    /// `graph` is symmetric, with ones and no loops. `features` has a row for each node.
    convolution_model(const sparse& graph, sparse features, std::size_t hidden, std::size_t classes)
        : A_(normalised(graph)), X_(std::move(features)), nodes_(static_cast<std::size_t>(graph.rows())),
          inputs_(static_cast<std::size_t>(X_.cols())), hidden_(hidden), classes_(classes) {
        std::mt19937 engine(1);
        weights.resize((inputs_ + classes_) * hidden_);
        std::ranges::generate(weights,
                              [&] { return std::uniform_real_distribution<Real>(-1, 1)(engine) / 4; });
        gradient.resize(weights.size());
        wide_.resize(nodes_ * hidden_);
        activations_.resize(wide_.size());
        narrow_.resize(nodes_ * classes_);
        scores_.resize(narrow_.size());
    }

    void predict() {
        quadsparse::multiply(policy_, X_, rows_of(weights, inputs_, hidden_),
                             rows_of(wide_, nodes_, hidden_));
        spread(wide_, activations_, hidden_);
        std::ranges::fill(narrow_, Real{});
        for (std::size_t k = 0; k < activations_.size(); ++k) {
            activations_[k] = std::max(activations_[k], Real{});
            for (std::size_t c = 0; c < classes_; ++c) {
                narrow_[k / hidden_ * classes_ + c] += activations_[k] * weights[second(k % hidden_, c)];
            }
        }
        spread(narrow_, scores_, classes_);
    }

    /// After predict(): the share of these nodes that it gets right.
    [[nodiscard]] double accuracy(std::span<const labelled_node> nodes) const {
        const auto is_right = [&](labelled_node n) {
            const std::span own(&scores_[n.node * classes_], classes_);
            return std::ranges::max_element(own) - own.begin() == static_cast<std::ptrdiff_t>(n.label);
        };
        return static_cast<double>(std::ranges::count_if(nodes, is_right)) /
               static_cast<double>(nodes.size());
    }

    /// Predicts, sets the gradient, and returns the mean cross-entropy on these nodes.
    Real loss(std::span<const labelled_node> nodes) {
        predict();
        const auto count = static_cast<Real>(nodes.size());
        std::vector<Real> errors(scores_.size());
        Real total = 0;
        for (const auto [node, label] : nodes) {
            const std::span own(&scores_[node * classes_], classes_);
            const Real highest = std::ranges::max(own);
            const Real sum = std::transform_reduce(own.begin(), own.end(), Real{}, std::plus<>{},
                                                   [=](Real score) { return std::exp(score - highest); });
            total += std::log(sum) + highest - own[label];
            for (std::size_t c = 0; c < classes_; ++c) {
                errors[node * classes_ + c] +=
                    (std::exp(own[c] - highest) / sum - (c == label ? Real{1} : Real{})) / count;
            }
        }
        propagate_back(errors);
        return total / count;
    }

private:
    /// D^-1/2 (G + I) D^-1/2, which is its own transpose.
    static sparse normalised(const sparse& graph) {
        namespace qs = quadsparse;
        sparse A = graph + qs::identity<Real>(graph.rows());
        std::vector<Real> roots = qs::reduce(A, qs::per_row, Real{}, std::plus<>{});
        std::ranges::transform(roots, roots.begin(), [](Real degree) { return std::sqrt(degree); });
        qs::broadcast_in_place(A, qs::per_row, roots, std::divides<>{});
        qs::broadcast_in_place(A, qs::per_col, roots, std::divides<>{});
        return A;
    }

    static quadsparse::dense_view<Real> rows_of(std::vector<Real>& values, std::size_t rows,
                                                std::size_t cols) {
        return {values.data(), rows, cols, quadsparse::row_major};
    }

    [[nodiscard]] std::size_t second(std::size_t unit, std::size_t c) const {
        return inputs_ * hidden_ + unit * classes_ + c;
    }

    void spread(std::vector<Real>& from, std::vector<Real>& to, std::size_t width) const {
        quadsparse::multiply(policy_, A_, rows_of(from, nodes_, width), rows_of(to, nodes_, width));
    }

    /// It uses the activations up.
    void propagate_back(std::vector<Real>& errors) {
        spread(errors, narrow_, classes_);
        std::ranges::fill(gradient, Real{});
        for (std::size_t k = 0; k < activations_.size(); ++k) {
            const Real activation = std::exchange(activations_[k], Real{});
            for (std::size_t c = 0; c < classes_ && activation > 0; ++c) {
                const Real error = narrow_[k / hidden_ * classes_ + c];
                gradient[second(k % hidden_, c)] += activation * error;
                activations_[k] += error * weights[second(k % hidden_, c)];
            }
        }
        spread(activations_, wide_, hidden_);
        quadsparse::multiply(policy_, quadsparse::transposed(X_), rows_of(wide_, nodes_, hidden_),
                             rows_of(gradient, inputs_, hidden_));
    }

    quadsparse::parallel<> policy_;
    sparse A_;
    sparse X_;
    std::size_t nodes_;
    std::size_t inputs_;
    std::size_t hidden_;
    std::size_t classes_;
    /// For each node, `hidden` values in the first two, and `classes` in the others.
    std::vector<Real> wide_;
    std::vector<Real> activations_;
    std::vector<Real> narrow_;
    std::vector<Real> scores_;
};
