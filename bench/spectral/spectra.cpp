#include "solve/contender.hpp"
#include "spectral/ours.hpp"

#include <quadsparse/interop/eigen_views.hpp>
#include <quadsparse/quadsparse.hpp>

#include <Spectra/SymEigsSolver.h>
#include <Spectra/SymGEigsShiftSolver.h>

#if defined(BENCH_WITH_MKL)
#include <mkl_service.h>
#include <mkl_spblas.h>
#endif

namespace bench {
namespace {

namespace qs = quadsparse;

using columns = Eigen::Map<const Eigen::MatrixXd>;

/// Any operator, as Spectra takes it.
struct spectra_function {
    using Scalar = double;

    Eigen::Index size;
    product multiply;

    [[nodiscard]] Eigen::Index rows() const { return size; }
    [[nodiscard]] Eigen::Index cols() const { return size; }
    void set_shift(double /*shift*/) {}
    void perform_op(const double* x, double* y) const { multiply(x, y); }
};

product eigen_product(const matrix& A, bool transposes) {
    return [own = qs::eigen_view_of(A), transposes](const double* x, double* y) {
        if (transposes) {
            Eigen::VectorXd::Map(y, own.cols()).noalias() =
                own.transpose() * Eigen::VectorXd::Map(x, own.rows());
        } else {
            Eigen::VectorXd::Map(y, own.rows()).noalias() = own * Eigen::VectorXd::Map(x, own.cols());
        }
    };
}

/// Each makes a product, with any set-up.
std::vector<std::pair<std::string, product (*)(const matrix&, bool)>> peer_products() {
    return {
#if defined(BENCH_WITH_MKL)
        {"MKL's product",
         [](const matrix& A, bool transposes) -> product {
             constexpr matrix_descr general{SPARSE_MATRIX_TYPE_GENERAL, SPARSE_FILL_MODE_FULL,
                                            SPARSE_DIAG_NON_UNIT};
             const sparse_operation_t side =
                 transposes ? SPARSE_OPERATION_TRANSPOSE : SPARSE_OPERATION_NON_TRANSPOSE;
             auto* const offsets = const_cast<int*>(A.row_offsets().data());
             sparse_matrix_t handle = nullptr;
             mkl_set_num_threads(1);
             mkl_sparse_d_create_csr(&handle, SPARSE_INDEX_BASE_ZERO, A.rows(), A.cols(), offsets,
                                     offsets + 1, const_cast<int*>(A.col_indices().data()),
                                     const_cast<double*>(A.values().data()));
             mkl_sparse_set_mv_hint(handle, side, general, 1000);
             mkl_sparse_optimize(handle);
             return [=, own = std::shared_ptr<sparse_matrix>(handle, mkl_sparse_destroy)](const double* x,
                                                                                          double* y) {
                 mkl_sparse_d_mv(side, 1, own.get(), general, x, 0, y);
             };
         }},
#endif
        {"Eigen's product", eigen_product}};
}

template <class Solver>
spectral_answer answer_of(Solver& solver, Spectra::SortRule wanted, Spectra::SortRule order, double asked) {
    solver.init();
    solver.compute(wanted, 10'000, asked, order);
    const Eigen::VectorXd values = solver.eigenvalues();
    const Eigen::MatrixXd vectors = solver.eigenvectors();
    return {0, {values.begin(), values.end()}, {vectors.data(), vectors.data() + vectors.size()}};
}

spectral_answer spectra_largest(int rows, const product& multiply, int count, int basis, double asked) {
    spectra_function own{rows, multiply};
    Spectra::SymEigsSolver<spectra_function> solver(own, count, std::min(basis, rows));
    return answer_of(solver, Spectra::SortRule::LargestAlge, Spectra::SortRule::LargestAlge, asked);
}

const std::vector<eigen_peer>& eigen_peers() {
    static const std::vector<eigen_peer> peers = [] {
        std::vector<eigen_peer> all;
        add_slepc(all);
        all.push_back({"Spectra", spectra_largest});
        return all;
    }();
    return peers;
}

/// A peer's residual may be a little larger than ours may.
constexpr double allowed_residual = 2e-8;

/// Whether none is missing, to the precision that the residual gives.
bool has_values(const spectral_answer& found, const std::vector<double>& wanted) {
    const double size = std::max(std::abs(wanted.front()), std::abs(wanted.back()));
    return std::ranges::equal(found.values, wanted,
                              [=](double a, double b) { return std::abs(a - b) <= 1e-6 * size; });
}

struct eigenproblem {
    static constexpr int count = 20;

    matrix K;
    matrix M;
    /// Ours, whose residuals are checked too.
    std::vector<double> values;

    [[nodiscard]] timed_answer judge(const spectral_answer& found, double seconds) const {
        if (!has_values(found, values)) {
            return {seconds, HUGE_VAL};
        }
        const columns X(found.vectors.data(), K.rows(), count);
        const Eigen::MatrixXd MX =
            M.rows() > 0 ? Eigen::MatrixXd(qs::eigen_view_of(M) * X) : Eigen::MatrixXd(X);
        const Eigen::MatrixXd KX = qs::eigen_view_of(K) * X;
        const Eigen::MatrixXd terms = qs::eigen_view_of(K).cwiseAbs() * X.cwiseAbs();
        const double typical = typical_diagonal(K);
        double worst = 0;
        for (int j = 0; j < count; ++j) {
            const double value = found.values[static_cast<std::size_t>(j)];
            // Near zero, rounding takes the value's place.
            const double size = std::max(std::abs(value) * MX.col(j).norm(),
                                         2e-6 * std::max(terms.col(j).norm(), typical * X.col(j).norm()));
            worst = std::max(worst, (KX.col(j) - value * MX.col(j)).norm() / size);
        }
        return {seconds, worst / allowed_residual};
    }

    static double typical_diagonal(const matrix& A) {
        std::vector<double> diagonal = qs::diagonal(A);
        std::ranges::nth_element(diagonal, diagonal.begin() + std::ssize(diagonal) / 2);
        return diagonal.empty() ? 1 : diagonal[diagonal.size() / 2];
    }

    /// The shift is just below zero, since K may be singular. With a mass matrix, the library is Spectra.
    [[nodiscard]] timed_answer lowest_by(const eigen_peer& library, const direct_contender& peer, int basis,
                                         double asked) const {
        const double shift = -1e-9 * typical_diagonal(K) / typical_diagonal(M);
        problem shifted;
        shifted.A = qs::add(1.0, K, -shift, M.rows() > 0 ? M : qs::identity<double>(K.rows()));
        const std::unique_ptr<factorisation> F = peer.make(shifted);
        const auto size = static_cast<std::size_t>(K.rows());
        const stopwatch clock;
        F->start();
        spectra_function inverse{K.rows(),
                                 [&](const double* x, double* y) { F->solve({x, size}, {y, size}); }};
        spectral_answer found;
        if (M.rows() > 0) {
            spectra_function mass{K.rows(), eigen_product(M, false)};
            Spectra::SymGEigsShiftSolver<spectra_function, spectra_function, Spectra::GEigsMode::ShiftInvert>
                solver(inverse, mass, count, basis, shift);
            found = answer_of(solver, Spectra::SortRule::LargestMagn, Spectra::SortRule::SmallestAlge, asked);
        } else {
            found = library.largest(K.rows(), inverse.multiply, count, basis, asked);
            std::ranges::transform(found.values, found.values.begin(),
                                   [=](double value) { return shift + 1 / value; });
        }
        return judge(found, clock.seconds());
    }
};

struct singular_problem {
    static constexpr int count = 50;

    matrix A;
    std::vector<double> values;

    [[nodiscard]] timed_answer judge(const spectral_answer& found, double seconds) const {
        if (!has_values(found, values)) {
            return {seconds, HUGE_VAL};
        }
        const columns U(found.lefts.data(), A.rows(), count);
        const columns V(found.vectors.data(), A.cols(), count);
        const auto sigma = Eigen::VectorXd::Map(found.values.data(), count).asDiagonal();
        const Eigen::MatrixXd left = qs::eigen_view_of(A) * V - U * sigma;
        const Eigen::MatrixXd right = qs::eigen_view_of(A).transpose() * U - V * sigma;
        return {seconds, std::max(left.colwise().norm().maxCoeff(), right.colwise().norm().maxCoeff()) /
                             values[0] / allowed_residual};
    }

    /// On the smaller Gram matrix, as Spectra's own PartialSVDSolver does.
    [[nodiscard]] timed_answer solved_by(const eigen_peer& library, product (*make)(const matrix&, bool),
                                         int basis, double asked) const {
        const bool is_wide = A.rows() < A.cols();
        const auto [few, many] = std::minmax({A.rows(), A.cols()});
        const stopwatch clock;
        const product first = make(A, is_wide);
        const product second = make(A, !is_wide);
        std::vector<double> between(static_cast<std::size_t>(many));
        spectral_answer found = library.largest(
            few,
            [&](const double* x, double* y) {
                first(x, between.data());
                second(between.data(), y);
            },
            count, basis, asked);
        found.lefts.reserve(between.size() * count);
        for (std::size_t j = 0; j < found.values.size(); ++j) {
            const double value = found.values[j] = std::sqrt(found.values[j]);
            first(&found.vectors[j * static_cast<std::size_t>(few)], between.data());
            std::ranges::transform(between, std::back_inserter(found.lefts),
                                   [=](double part) { return part / value; });
        }
        if (is_wide) {
            std::swap(found.lefts, found.vectors);
        }
        return judge(found, clock.seconds());
    }
};

std::string name_of(const eigen_peer& library, const std::string& with, int basis) {
    return library.name + (", " + with) + ", " + std::to_string(basis) + " vectors";
}

} // namespace

std::vector<spectral_contender> eigen_contenders(const std::string& path, bool lowest) {
    const auto p = std::make_shared<eigenproblem>();
    p->K = load_matrix(path);
    if (const std::size_t mark = path.rfind("_K."); lowest && mark != std::string::npos) {
        p->M = load_matrix(std::string(path).replace(mark, 2, "_M"));
    }
    std::vector<spectral_contender> all{{"quadsparse", [=](double) {
                                             const spectral_answer found =
                                                 our_eigenpairs(p->K, p->M, eigenproblem::count, lowest);
                                             p->values = found.values;
                                             return p->judge(found, found.seconds);
                                         }}};
    for (const int basis : {50, 41, 70}) {
        for (const eigen_peer& library :
             std::span(eigen_peers()).last(p->M.rows() > 0 ? 1 : eigen_peers().size())) {
            for (const direct_contender& peer :
                 lowest ? direct_peers(matrix_class::definite) : std::vector<direct_contender>{}) {
                all.push_back({name_of(library, peer.name, basis),
                               [=](double asked) { return p->lowest_by(library, peer, basis, asked); }});
            }
            for (const auto& peer : lowest ? decltype(peer_products()){} : peer_products()) {
                all.push_back({name_of(library, peer.first, basis), [=](double asked) {
                                   const stopwatch clock;
                                   const spectral_answer found =
                                       library.largest(p->K.rows(), peer.second(p->K, false),
                                                       eigenproblem::count, basis, asked);
                                   return p->judge(found, clock.seconds());
                               }});
            }
        }
    }
    return all;
}

std::vector<spectral_contender> triplet_contenders(const std::string& path) {
    const auto p = std::make_shared<singular_problem>();
    p->A = load_matrix(path);
    std::vector<spectral_contender> all{{"quadsparse", [=](double) {
                                             const spectral_answer found =
                                                 our_triplets(p->A, singular_problem::count);
                                             p->values = found.values;
                                             return p->judge(found, found.seconds);
                                         }}};
    for (const int basis : {101, 80}) {
        for (const eigen_peer& library : eigen_peers()) {
            for (const auto& peer : peer_products()) {
                all.push_back({name_of(library, peer.first, basis), [=](double asked) {
                                   return p->solved_by(library, peer.second, basis, asked);
                               }});
            }
        }
    }
    return all;
}

} // namespace bench
