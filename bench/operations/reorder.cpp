// What reverse Cuthill-McKee does for the product. The order as given plays the peer.

#include "harness/jobs.hpp"
#include "products/reference.hpp"

#include <quadsparse/algorithms/multiply.hpp>
#include <quadsparse/algorithms/structure/orderings.hpp>
#include <quadsparse/algorithms/structure/permutation.hpp>
#include <quadsparse/convert/to_qcsr.hpp>

#include <memory>

namespace bench {
namespace {

namespace qs = quadsparse;
using csr = qs::csr_matrix<double>;

/// `M` is A in that order, in any format. The result is checked against A's own.
template <class Matrix>
prepared product_in_order(const csr& A, const std::vector<int>& order, Matrix M, int threads) {
    const auto x =
        std::make_shared<std::vector<double>>(qs::permuted(random_vector<double>(order.size()), order));
    const auto y = std::make_shared<std::vector<double>>(order.size());
    const std::size_t bytes = M.bytes();
    const auto run = [x, y, threads, held = std::make_shared<Matrix>(std::move(M))] {
        qs::multiply(qs::parallel(threads), *held, *x, *y);
    };
    return {.run = run, .bytes = bytes, .check = [=, &A] {
                run();
                const std::vector<double> original_x = random_vector<double>(order.size());
                return reference_product<double>({{}, 1, arrays_of(A), {}, {}, original_x.data(), nullptr})
                    .matches(qs::permuted(*y, qs::inverse_permutation(order)));
            }};
}

void set_up(const any_matrix& matrix, int threads, contest& game, outcome& result) {
    const csr* const A = std::get_if<csr>(&matrix);
    if (A == nullptr || A->rows() != A->cols()) {
        return;
    }
    result.flops = 2 * result.entries;
    std::vector<int> given(static_cast<std::size_t>(A->rows()));
    std::iota(given.begin(), given.end(), 0);
    std::vector<int> shuffled = given;
    std::ranges::shuffle(shuffled, std::mt19937(1));
    const auto add = [&](const std::string& name, role kind, const std::vector<int>& order) {
        game.add("QCSR, " + name, kind,
                 [&] { return product_in_order(*A, order, qs::to_qcsr(qs::permuted(*A, order)), threads); });
        game.add("CSR, " + name, role::aside,
                 [&] { return product_in_order(*A, order, qs::permuted(*A, order), threads); });
    };
    add("as given", role::peer, given);
    add("reordered", role::headline, qs::reverse_cuthill_mckee(*A));
    add("shuffled", role::aside, shuffled);
    add("shuffled, reordered", role::aside,
        qs::permuted(shuffled, qs::reverse_cuthill_mckee(qs::permuted(*A, shuffled))));
}

const job_registration registration{{"reorder", "the product after reverse Cuthill-McKee", set_up}};

} // namespace
} // namespace bench
