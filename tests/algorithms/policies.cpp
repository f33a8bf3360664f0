#include "support/catch.hpp"
#include "support/forms.hpp"
#include "support/threads.hpp"

#include <quadsparse/quadsparse.hpp>

#include <sstream>

static_assert(qs::matrix<qs::csr_view<float>> && qs::matrix<const qs::qcsr_matrix<double>&> &&
              !qs::matrix<std::vector<double>>);
static_assert(qs::execution_policy<qs::parallel<>> && qs::execution_policy<const qs::serial<>&> &&
              !qs::execution_policy<int>);

TEST_CASE("copies that the manual calls threaded are, and give the serial result", "[policies]") {
    const qs::csr_matrix<double> A = test::csr_of(test::grid(130, test::values::distinct));
    const qs::parallel policy(3);
    CHECK(THREADED(qs::to_triangle(policy, A, qs::triangle::upper, 1)) ==
          qs::to_triangle(A, qs::triangle::upper, 1));
    CHECK(THREADED(qs::to_block(policy, A, 5, 9, 9000, 8000)) == qs::to_block(A, 5, 9, 9000, 8000));
    CHECK(THREADED(qs::to_value_type<float>(policy, A)) == qs::to_value_type<float>(A));
    CHECK(THREADED(qs::diagonal(policy, A)) == qs::diagonal(A));
    const qs::qcsr_matrix<double> Q = qs::to_qcsr(A);
    CHECK(THREADED(qs::diagonal(policy, Q)) == qs::diagonal(A));
    const qs::csr_matrix<double> tall = qs::to_block(A, 0, 0, 9000, 30);
    CHECK(THREADED(qs::to_dense(policy, tall, qs::col_major)) == qs::to_dense(tall, qs::col_major));
    const auto threaded_plan = THREADED(qs::dirichlet_plan(policy, A, {0, 9999}));
    const qs::dirichlet_plan plan(A, {0, 9999});
    CHECK(threaded_plan.matrix() == plan.matrix());
}

TEST_CASE("what runs on one thread accepts a policy too", "[policies]") {
    const qs::parallel policy(3);
    const std::vector<int> offsets{0, 2, 3};
    const std::vector<int> rows{0, 0, 1};
    const std::vector<int> cols{0, 1, 1};
    const std::vector<double> values{1, 2, 3};
    const qs::csr_matrix<double> A(2, 2, offsets, cols, values);
    CHECK(qs::from_triplets(policy, 2, 2, rows, cols, values) == A);
    CHECK(qs::from_csr<std::int64_t>(policy, 2, 2, offsets, cols, values) == A);
    CHECK(qs::from_csc(policy, 2, 2, offsets, cols, values) == qs::transposed(A));
    CHECK(qs::from_dense(policy,
                         qs::dense_view(std::array<double, 4>{1, 2, 0, 3}.data(), 2, 2, qs::row_major)) == A);
    CHECK(qs::to_csr(policy, qs::to_minimal_quadtree(policy, A), 1.0) ==
          qs::from_edges(policy, 2, 2, rows, cols, 1.0));
    CHECK(qs::to_coo(policy, A) == A);
    CHECK(qs::bandwidth(policy, A) == 1);
    CHECK(qs::reverse_cuthill_mckee(policy, A) == qs::reverse_cuthill_mckee(A));
    CHECK(qs::at(qs::permuted(policy, A, {1, 0}), 1, 0) == 2);
    CHECK(qs::at(qs::permuted(policy, A, std::array{1, 0}, std::array{0, 1}), 1, 1) == 2);
    CHECK(qs::permuted(policy, values, std::array{2, 0, 1}) == std::vector<double>{3, 1, 2});

    qs::csr_matrix<double> B = A;
    qs::assembly_plan(policy, qs::to_coo(A)).refill(B, std::array{4.0, 5.0, 6.0});
    std::vector<double> b{0, 0};
    qs::apply_dirichlet(policy, B, b, {1}, {2.0});
    CHECK(b == std::vector<double>{-10, 12});

    std::stringstream text;
    std::stringstream binary;
    qs::write_matrix_market(policy, text, A);
    qs::write_quadtree_file(policy, binary, A);
    CHECK(qs::read_matrix_market(text) == A);
    CHECK(qs::read_quadtree_file(binary) == A);
}
