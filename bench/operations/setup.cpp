// What QCSR costs to build and to refill, beside the plain CSR product that is the unit of cost.

#include "harness/jobs.hpp"
#include "harness/memory.hpp"
#include "products/reference.hpp"

#include <quadsparse/algorithms/multiply.hpp>
#include <quadsparse/algorithms/structure/access.hpp>
#include <quadsparse/convert/to_qcsr.hpp>

#include <memory>

namespace bench {
namespace {

namespace qs = quadsparse;
using csr = qs::csr_matrix<double>;
using qcsr = qs::qcsr_matrix<double>;

prepared plain_product(const csr& A) {
    const auto x =
        std::make_shared<std::vector<double>>(random_vector<double>(static_cast<std::size_t>(A.cols())));
    const auto y = std::make_shared<std::vector<double>>(A.rows());
    const auto run = [&A, x, y] { qs::multiply(qs::serial<qs::scalar_arch>{}, A, *x, *y); };
    const product_task<double> task{{}, 1, arrays_of(A), {}, {}, x->data(), y->data()};
    return {.run = run, .bytes = A.bytes(), .check = [=] {
                run();
                return reference_product(task).matches(*y);
            }};
}

/// Its bytes are those of the peak, beyond the CSR matrix.
prepared build(const csr& A, int threads) {
    const auto make = [&A, threads] { return qs::to_qcsr(qs::parallel(threads), A); };
    const auto run = [make] { static_cast<void>(make()); };
    return {.run = run, .bytes = peak_memory_of(run), .check = [&A, make] { return make() == A; }};
}

prepared update(const csr& A) {
    csr zeros = A;
    std::ranges::fill(zeros.values(), 0.0);
    const auto Q = std::make_shared<qcsr>(qs::to_qcsr(zeros, {.updatable = true}));
    const auto run = [&A, Q] { Q->update_values(A); };
    return {.run = run, .bytes = Q->bytes(), .check = [&A, Q, run] {
                run();
                return *Q == A;
            }};
}

const job_registration registration{
    {"setup", "to_qcsr and update_values",
     [](const any_matrix& matrix, int threads, contest& game, outcome&) {
         if (const csr* const A = std::get_if<csr>(&matrix)) {
             game.add(plain_csr, role::ours, [&] { return plain_product(*A); });
             game.add("to_qcsr", role::headline, [&] { return build(*A, threads); });
             game.add("update_values", role::ours, [&] { return update(*A); });
         }
     }}};

} // namespace
} // namespace bench
