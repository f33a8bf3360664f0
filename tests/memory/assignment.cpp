#include "memory/allocations.hpp"
#include "support/catch.hpp"
#include "support/forms.hpp"
#include "support/tensors.hpp"

#include <quadsparse/quadsparse.hpp>
#include <quadsparse/tensor/fcoo_tensor.hpp>

namespace {

/// make(size) gives a container, and contents(container) something to compare that depends on all its parts.
template <class Make, class Contents>
void check_assignment(const Make& make, const Contents& contents) {
    const auto small = make(3);
    const auto large = make(40);
    auto target = small;
    std::int64_t failures = 0;
    for (bool failed = true; failed; failures += failed ? 1 : 0) {
        test::allocations_left = failures;
        try {
            target = large;
            failed = false;
        } catch (const std::bad_alloc&) {
            failed = true;
        }
        test::allocations_left = -1;
        REQUIRE((contents(target) == contents(failed ? small : large)));
    }
    CHECK(failures > 0);

    auto& same = target;
    target = std::move(same);
    CHECK((contents(target) == contents(large)));
    static_assert(std::is_nothrow_move_assignable_v<decltype(target)> &&
                  std::is_nothrow_move_constructible_v<decltype(target)>);
}

qs::coo_matrix<double> square(std::size_t size) {
    return test::coo_of<double>(test::frame(size, size));
}

} // namespace

TEST_CASE("a matrix that runs out of memory in an assignment, or moves to itself, stays as it was",
          "[memory]") {
    const auto entries = [](const auto& A) { return qs::to_csr(A); };
    check_assignment(square, entries);
    check_assignment([](std::size_t size) { return qs::to_csr(square(size)); }, entries);
    check_assignment([](std::size_t size) { return qs::csr_matrix<double>(1, size, {0, 1}, {0}, {2}); },
                     entries);
    check_assignment([](std::size_t size) { return qs::to_qcsr(square(size), {.updatable = true}); },
                     entries);
    check_assignment([](std::size_t size) { return qs::to_minimal_quadtree(square(size)); },
                     [](const auto& tree) { return qs::to_csr(tree, 1.0); });
}

TEST_CASE("so does a plan", "[memory]") {
    check_assignment([](std::size_t size) { return qs::assembly_plan(square(size)); },
                     [](const qs::assembly_plan<>& plan) {
                         auto A = qs::to_csr(square(40));
                         return test::message_of<std::invalid_argument>([&] { plan.refill(A, square(40)); });
                     });
    check_assignment([](std::size_t size) { return qs::dirichlet_plan(square(size), {0}); },
                     [](const qs::dirichlet_plan<double>& plan) {
                         std::vector<double> b(static_cast<std::size_t>(plan.matrix().rows()));
                         plan.lift(b, {1});
                         return std::pair(plan.matrix(), b);
                     });
}

TEST_CASE("so does a tensor", "[memory]") {
    const auto tensor = [](std::size_t size) { return test::tensor_sample({size, size}, size).tensor(); };
    check_assignment(tensor, [](const qs::coo_tensor<double>& X) {
        return std::pair(X.extents()[0], test::entries_of(X));
    });
    check_assignment([&](std::size_t size) { return qs::to_fcoo(tensor(size), 0); },
                     [](const qs::fcoo_tensor<double>& F) {
                         return std::tuple(F.extents()[0], F.bytes(), F.segment_indices(0).size());
                     });
}
