#include "direct/contender.hpp"
#include "harness/stopwatch.hpp"

#include <quadsparse/convert/entries.hpp>

#include <dmumps_c.h>

namespace bench {
namespace {

class mumps_factorisation : public factorisation {
public:
    mumps_factorisation(const problem& p, matrix_class kind, int ordering) {
        quadsparse::detail::for_each_stored(p.A, [&](std::size_t row, std::size_t col, double value) {
            if (kind == matrix_class::general || col <= row) {
                rows_.push_back(static_cast<int>(row) + 1);
                cols_.push_back(static_cast<int>(col) + 1);
                values_.push_back(value);
            }
        });
        own_.par = 1;
        own_.sym = kind == matrix_class::general ? 0 : kind == matrix_class::definite ? 1 : 2;
        own_.comm_fortran = all_processes;
        call(-1);
        std::fill_n(own_.icntl, 4, 0); // no output
        own_.icntl[6] = ordering;
        own_.icntl[13] = 200; // percent of room for delayed pivots
        own_.n = p.A.rows();
        own_.nnz = std::ssize(values_);
        own_.irn = rows_.data();
        own_.jcn = cols_.data();
        own_.a = values_.data();
    }
    ~mumps_factorisation() override {
        own_.job = -2;
        dmumps_c(&own_);
    }

    void start() override { call(4); }
    void refactor() override { call(2); }
    void solve(std::span<const double> b, std::span<double> x) override {
        std::ranges::copy(b, x.begin());
        own_.rhs = x.data();
        own_.lrhs = own_.n;
        own_.nrhs = static_cast<int>(b.size()) / own_.n;
        call(3);
    }

    /// Returns the complement by rows, or its lower triangle.
    std::vector<double> schur_complement(std::vector<int> kept) {
        std::ranges::for_each(kept, [](int& row) { ++row; });
        std::vector<double> S(kept.size() * kept.size());
        own_.icntl[18] = 1;
        own_.icntl[30] = 1; // keeps no factors
        own_.size_schur = static_cast<int>(kept.size());
        own_.listvar_schur = kept.data();
        own_.schur = S.data();
        call(4);
        return S;
    }

private:
    static constexpr int all_processes = -987654;

    void call(int job) {
        own_.job = job;
        dmumps_c(&own_);
        if (own_.infog[0] < 0) {
            throw std::runtime_error("MUMPS's error " + std::to_string(own_.infog[0]));
        }
    }

    std::vector<int> rows_;
    std::vector<int> cols_;
    std::vector<double> values_;
    DMUMPS_STRUC_C own_{};
};

} // namespace

void add_mumps(matrix_class kind, std::vector<direct_contender>& all) {
    all.push_back(contender_of<mumps_factorisation>("MUMPS, minimum fill", kind, 2));
    all.push_back(contender_of<mumps_factorisation>("MUMPS, picked", kind, 7));
}

void add_mumps(matrix_class kind, std::vector<schur_contender>& all) {
    for (const int ordering : {0, 7}) {
        all.push_back({ordering == 0 ? "MUMPS, minimum degree" : "MUMPS, picked",
                       [=](const problem& p, const std::vector<int>& kept, std::vector<double>& sums) {
                           mumps_factorisation F(p, kind, ordering);
                           const stopwatch clock;
                           const std::vector<double> S = F.schur_complement(kept);
                           const double seconds = clock.seconds();
                           sums = dense_row_sums(S, kept.size(), kind != matrix_class::general);
                           return seconds;
                       }});
    }
}

} // namespace bench
