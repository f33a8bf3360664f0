// Wider vectors and semirings. The peer is our own ordinary product in double precision.

#include "harness/jobs.hpp"
#include "products/reference.hpp"

#include <quadsparse/algorithms/semirings.hpp>
#include <quadsparse/algorithms/structure/extract.hpp>
#include <quadsparse/convert/to_qcsr.hpp>

#include <memory>

namespace bench {
namespace {

namespace qs = quadsparse;
using csr = qs::csr_matrix<double>;

struct vectors {
    std::vector<double> x;
    std::vector<double> y;
};

bool is_product(const csr& A, const vectors& v) {
    return reference_product(
               product_task<double>{{}, 1, arrays_of(A), symmetry::general, {}, v.x.data(), nullptr})
        .matches(v.y);
}

bool is_min_plus(const csr& A, const vectors& v) {
    std::vector<double> least(v.y.size(), std::numeric_limits<double>::infinity());
    qs::detail::for_each_stored(
        A, [&](std::size_t i, std::size_t j, double a) { least[i] = std::fmin(least[i], a + v.x[j]); });
    return least == v.y;
}

/// `semiring` is one argument, or none.
template <class Stored, class... Semiring>
void add_product(contest& game, const std::string& name, role kind, const csr& A, int threads,
                 Semiring... semiring) {
    const auto v =
        std::make_shared<vectors>(vectors{random_vector<double>(static_cast<std::size_t>(A.cols())),
                                          std::vector<double>(static_cast<std::size_t>(A.rows()))});
    game.add(name, kind, [&] {
        const auto Q = std::make_shared<qs::qcsr_matrix<Stored>>(qs::to_qcsr(qs::to_value_type<Stored>(A)));
        const auto run = [=] { qs::multiply(qs::parallel(threads), semiring..., *Q, v->x, v->y); };
        return prepared{.run = run, .bytes = Q->bytes(), .check = [&A, run, v] {
                            run();
                            const csr rounded = qs::to_value_type<double>(qs::to_value_type<Stored>(A));
                            return sizeof...(Semiring) == 0 ? is_product(rounded, *v)
                                                            : is_min_plus(rounded, *v);
                        }};
    });
}

template <class Stored, class... Semiring>
job algebra_job(const std::string& name, const std::string& description, Semiring... semiring) {
    return {name, description, [=](const any_matrix& matrix, int threads, contest& game, outcome& result) {
                if (const csr* const A = std::get_if<csr>(&matrix)) {
                    add_product<double>(game, "our double product", role::peer_with_setup, *A, threads);
                    add_product<Stored>(game, name, role::headline, *A, threads, semiring...);
                    result.flops = 2 * static_cast<double>(A->nnz());
                }
            }};
}

const job_registration registration{
    algebra_job<float>("mixed", "float values under double vectors"),
    algebra_job<double>("min_plus", "the product in the min_plus semiring", qs::min_plus),
};

} // namespace
} // namespace bench
