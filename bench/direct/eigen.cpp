#include "direct/contender.hpp"

#include <quadsparse/interop/eigen_views.hpp>

#include <Eigen/SparseCholesky>
#include <Eigen/SparseLU>

namespace bench {
namespace {

class eigen_ldlt : public factorisation {
public:
    explicit eigen_ldlt(const problem& p)
        : lower_(quadsparse::eigen_view_of(p.A).triangularView<Eigen::Lower>()) {}

    void start() override {
        solver_.analyzePattern(lower_);
        refactor();
    }
    void refactor() override { solver_.factorize(lower_); }
    void solve(std::span<const double> b, std::span<double> x) override {
        const Eigen::Index count = std::ssize(b) / lower_.rows();
        Eigen::MatrixXd::Map(x.data(), lower_.rows(), count) =
            solver_.solve(Eigen::MatrixXd::Map(b.data(), lower_.rows(), count));
    }

private:
    Eigen::SparseMatrix<double> lower_;
    Eigen::SimplicialLDLT<Eigen::SparseMatrix<double>> solver_;
};

class eigen_lu : public factorisation {
public:
    explicit eigen_lu(const problem& p) : A_(quadsparse::eigen_view_of(p.A)) {}

    void start() override {
        solver_.analyzePattern(A_);
        refactor();
    }
    void refactor() override {
        solver_.factorize(A_);
        if (solver_.info() != Eigen::Success) {
            throw std::runtime_error("it finds the matrix singular");
        }
    }
    void solve(std::span<const double> b, std::span<double> x) override {
        const Eigen::Index count = std::ssize(b) / A_.rows();
        Eigen::MatrixXd::Map(x.data(), A_.rows(), count) =
            solver_.solve(Eigen::MatrixXd::Map(b.data(), A_.rows(), count));
    }

private:
    Eigen::SparseMatrix<double> A_;
    Eigen::SparseLU<Eigen::SparseMatrix<double>> solver_;
};

} // namespace

void add_eigen(matrix_class kind, std::vector<direct_contender>& all) {
    all.push_back(kind == matrix_class::general ? contender_of<eigen_lu>("Eigen SparseLU")
                                                : contender_of<eigen_ldlt>("Eigen LDLT"));
}

} // namespace bench
