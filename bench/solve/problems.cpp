#include "solve/problems.hpp"

#include "systems/systems.hpp"

#include <quadsparse/algorithms/structure/access.hpp>
#include <quadsparse/convert/to_csr.hpp>
#include <quadsparse/io/read_matrix_market.hpp>

#include <filesystem>
#include <map>
#include <random>

namespace bench {

namespace qs = quadsparse;

std::vector<double> problem::residuals(std::span<const double> B, std::span<const double> X) const {
    std::vector<double> R(B.begin(), B.end());
    const auto rows = static_cast<std::size_t>(A.rows());
    for (std::size_t first = 0; first < R.size(); first += rows) {
        for (std::size_t row = 0; row < rows; ++row) {
            const auto [cols, values] = A.row(row);
            double sum = 0;
            for (std::size_t k = 0; k < cols.size(); ++k) {
                sum += values[k] * X[first + static_cast<std::size_t>(cols[k])];
            }
            R[first + row] -= sum;
        }
    }
    return R;
}

std::array<double, 2> problem::residuals_of(std::span<const double> x) const {
    const std::vector<double> r = residuals(b, x);
    std::array<double, 2> missing{};
    std::array<double, 2> wanted{};
    for (std::size_t row = 0; row < r.size(); ++row) {
        double largest = 0;
        for (const double value : A.row(row).values) {
            largest = std::max(largest, std::abs(value));
        }
        for (std::size_t k = 0; k < 2; ++k) {
            const double weight = k == 0 || largest == 0 ? 1 : 1 / largest;
            missing.at(k) += std::pow(weight * r[row], 2);
            wanted.at(k) += std::pow(weight * b[row], 2);
        }
    }
    return {std::sqrt(missing[0] / wanted[0]), std::sqrt(missing[1] / wanted[1])};
}

std::vector<std::vector<double>> problem::rigid_motions() const {
    std::vector<std::vector<double>> motions(coordinates.empty() ? 0 : 6,
                                             std::vector<double>(coordinates.size()));
    for (std::size_t row = 0; row < coordinates.size(); ++row) {
        const std::size_t axis = row % 3;
        const std::size_t next = row - axis + (axis + 1) % 3;
        motions[axis][row] = 1;
        motions[3 + axis][row] = -coordinates[next];
        motions[3 + axis][next] = coordinates[row];
    }
    return motions;
}

matrix load_matrix(const std::string& argument) {
    struct generator {
        matrix (*make)(int);
        int max_size;
    };
    constexpr int max_rows = 8'000'000;
    const std::map<std::string, generator> kinds{{"poisson", {poisson, 200}},
                                                 {"rough", {rough, 200}},
                                                 {"anisotropic", {anisotropic, 200}},
                                                 {"convection", {convection, 200}},
                                                 {"drift", {drift, 200}},
                                                 {"elasticity", {elasticity, 200}},
                                                 {"surface", {surface, 1000}},
                                                 {"bending", {bending, 1000}},
                                                 {"waves", {waves, 1000}},
                                                 {"sheet", {sheet, 500}},
                                                 {"rubber", {rubber, 40}},
                                                 {"solid", {solid, 60}},
                                                 {"stokes", {stokes, 1000}},
                                                 {"control", {control, max_rows}},
                                                 {"reducible", {reducible, 200}},
                                                 {"network", {network, max_rows}},
                                                 {"circuit", {circuit, max_rows}}};
    const std::string kind = argument.substr(0, argument.find(':'));
    const std::string rest = argument.substr(std::min(kind.size() + 1, argument.size()));
    if (kind == "kkt") {
        return kkt(load_matrix(rest));
    }
    if (!kinds.contains(kind)) {
        return qs::to_csr(qs::read_matrix_market<double>(argument));
    }
    constexpr int min_size = 2;
    const auto [make, max_size] = kinds.at(kind);
    int size = 0;
    if (!qs::detail::parse_whole(rest, size) || size < min_size || size > max_size) {
        throw std::invalid_argument(qs::detail::join(argument, ": write ", kind, ":SIZE, with a size from ",
                                                     min_size, " to ", max_size));
    }
    return make(size);
}

problem load_problem(const std::string& argument) {
    problem p;
    p.name = argument.starts_with("kkt:") ? "kkt" : std::filesystem::path(argument).stem().stem().string();
    p.A = load_matrix(argument);
    if (argument.starts_with("elasticity:")) {
        p.coordinates = grid_coordinates(static_cast<int>(std::lround(std::cbrt(p.A.rows() / 3))));
    }
    if (p.A.rows() != p.A.cols()) {
        throw std::invalid_argument(argument + " is not square");
    }
    p.symmetric = !p.coordinates.empty() || p.A == qs::to_csr(qs::transposed(p.A));
    std::mt19937_64 engine(2);
    std::vector<double> x(static_cast<std::size_t>(p.A.rows()));
    std::ranges::generate(x, [&] { return std::uniform_real_distribution<double>(-1, 1)(engine); });
    p.b = p.residuals(std::vector<double>(x.size()), x);
    std::ranges::transform(p.b, p.b.begin(), std::negate<>{});
    return p;
}

} // namespace bench
