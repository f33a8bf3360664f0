#include "spectral/ours.hpp"

#include "direct/ratios.hpp"
#include "solve/contender.hpp"

#include <quadsparse/spectral/spectral.hpp>

namespace bench {
namespace {

namespace qs = quadsparse;

std::vector<double> elements_of(qs::dense_view<const double> V) {
    return {V.data(), V.data() + V.rows() * V.cols()};
}

} // namespace

spectral_answer our_eigenpairs(const matrix& K, const matrix& M, int count, bool lowest) {
    const qs::eigen_options options{.which = lowest ? qs::spectrum::smallest : qs::spectrum::largest};
    const stopwatch clock;
    const auto found =
        M.rows() > 0 ? qs::eigenpairs(K, M, count, options) : qs::eigenpairs(K, count, options);
    return {clock.seconds(), found.values, elements_of(found.vectors())};
}

spectral_answer our_triplets(const matrix& A, int count) {
    const stopwatch clock;
    const auto found = qs::singular_triplets(A, count);
    return {clock.seconds(), found.values, elements_of(found.rights()), elements_of(found.lefts())};
}

spectral_answer our_fit(const matrix& A, const std::vector<double>& b) {
    std::vector<double> x(static_cast<std::size_t>(A.cols()));
    const stopwatch clock;
    std::ignore = qs::least_squares(A, b, x);
    return {clock.seconds(), {}, std::move(x)};
}

void time_traversals(const std::string& path) {
    matrix A = load_matrix(path);
    std::ranges::transform(A.values(), A.values().begin(), [](double weight) { return std::abs(weight); });
    const std::pair<const char*, std::function<double()>> jobs[] = {
        {"connected_components", [&] { return qs::connected_components(A).count; }},
        {"strong_components", [&] { return qs::strong_components(A).count; }},
        {"breadth_first", [&] { return std::ranges::count(qs::breadth_first(A, 0).parent, -1); }},
        {"shortest_paths", [&] { return std::ranges::count(qs::shortest_paths(A, 0).parent, -1); }}};
    for (const auto& [name, job] : jobs) {
        std::vector<double> seconds(5);
        double result = 0;
        std::ranges::generate(seconds, [&, &run = job] {
            const stopwatch clock;
            result = run();
            return clock.seconds();
        });
        std::printf("%s %g %.0f\n", name, median_of(seconds), result);
    }
}

} // namespace bench
