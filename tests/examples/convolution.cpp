#include "convolution_model.hpp"
#include "read_graph.hpp"
#include "support/catch.hpp"
#include "support/forms.hpp"

TEST_CASE("the convolution's gradient agrees with finite differences", "[convolution]") {
    convolution_model<double> model(
        undirected<double>(test::csr_of(test::random_matrix(30, 30, 70, test::values::distinct))),
        test::csr_of(test::random_matrix(30, 9, 90, test::values::distinct)), 5, 3);
    const std::vector<labelled_node> known{{0, 1}, {7, 0}, {12, 2}, {29, 1}};
    model.loss(known);
    const std::vector<double> gradient = model.gradient;
    CHECK(std::ranges::count(gradient, 0.0) < std::ssize(gradient) / 2);
    for (std::size_t k = 0; k < gradient.size(); ++k) {
        constexpr double step = 1e-6;
        const double weight = std::exchange(model.weights[k], model.weights[k] + step);
        const double above = model.loss(known);
        model.weights[k] = weight - step;
        CHECK(std::abs((above - model.loss(known)) / (2 * step) - gradient[k]) < 1e-8);
        model.weights[k] = weight;
    }
}
