#include "command_line.hpp"
#include "search_progress.hpp"

#include <quadsparse/quadsparse.hpp>
#include <quadsparse/spectral/eigenpairs.hpp>

#include <fstream>

namespace qs = quadsparse;

namespace {

constexpr const char* usage = R"(usage: plate_modes [--side N] [--modes N] [--plot FILE.svg]

Finds the lowest modes of a free square plate, and draws them. The frequencies are for a side, a bending stiffness
and a mass of 1. The first three are rigid motions. Ctrl-C stops the search.

  --side N         the nodes along one edge (default 100)
  --modes N        (default 15)
  --plot FILE.svg  (default modes.svg)
)";

constexpr double poisson_ratio = 0.3;

struct plate {
    qs::coo_matrix<double> stiffness;
    qs::coo_matrix<double> mass;
};

/// A curvature, as the weights of a few nodes.
using stencil = std::vector<std::pair<int, double>>;

/// Finite differences for the energy of bending and twisting. At a free edge, the plate bends across so that
/// no moment is left.
plate free_plate(int side) {
    const double area = 1.0 / (side - 1) / (side - 1);
    plate P{{side * side, side * side}, {side * side, side * side}};
    const auto add = [&](double weight, const stencil& first, const stencil& second) {
        for (const auto& [row, a] : first) {
            for (const auto& [col, b] : second) {
                P.stiffness.add(row, col, weight * a * b / area);
            }
        }
    };
    for (int node = 0; node < side * side; ++node) {
        const auto is_inside = [=](int place) { return place > 0 && place + 1 < side; };
        const auto curvature = [=](int place, int step) {
            return is_inside(place) ? stencil{{node - step, 1}, {node, -2}, {node + step, 1}} : stencil{};
        };
        const stencil along = curvature(node % side, 1);
        const stencil across = curvature(node / side, side);
        const double share = (along.empty() ? 0.5 : 1) * (across.empty() ? 0.5 : 1);
        const double weight = share < 1 ? share * (1 - poisson_ratio * poisson_ratio) : 1;
        add(weight, along, along);
        add(weight, across, across);
        add(poisson_ratio, along, across);
        add(poisson_ratio, across, along);
        if (node % side + 1 < side && node / side + 1 < side) {
            const stencil twist{{node, 1}, {node + 1, -1}, {node + side, -1}, {node + side + 1, 1}};
            add(2 * (1 - poisson_ratio), twist, twist);
        }
        P.mass.add(node, node, share * area);
    }
    return P;
}

double frequency_of(double eigenvalue) {
    return std::round(100 * std::sqrt(std::max(eigenvalue, 0.0))) / 100;
}

/// Red is up and blue is down. Sand on the plate would gather on the white lines.
void draw(std::ostream& out, const qs::eigen_result<double>& modes, std::size_t side) {
    constexpr std::size_t cells = 40;
    constexpr std::size_t across = 5;
    constexpr std::size_t pitch = cells + 8;
    out << "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 " << across * pitch << ' '
        << (modes.values.size() + across - 1) / across * pitch
        << "' font-size='4' font-family='sans-serif' shape-rendering='crispEdges'>\n";
    for (std::size_t j = 0; j < modes.values.size(); ++j) {
        const std::span<const double> mode = modes.vector(j);
        const double largest = std::ranges::max(mode);
        out << "<g transform='translate(" << j % across * pitch + 4 << ' ' << j / across * pitch + 6
            << ")'><text y='-1'>" << frequency_of(modes.values[j]) << "</text>\n";
        for (std::size_t cell = 0; cell < cells * cells; ++cell) {
            const auto place = [&](std::size_t k) { return (2 * k + 1) * side / (2 * cells); };
            const double height = mode[place(cell / cells) * side + place(cell % cells)] / largest;
            out << "<rect x='" << cell % cells << "' y='" << cell / cells
                << "' width='1' height='1' fill='hsl(" << (height > 0 ? 10 : 215) << ",75%,"
                << std::lround(100 - 55 * std::sqrt(std::abs(height))) << "%)'/>";
        }
        out << "</g>\n";
    }
    out << "</svg>\n";
}

int run(const command_line& line) {
    const int side = line.number("--side", 3, 2000);
    const std::string picture = line.output("--plot");
    if (!picture.ends_with(".svg")) {
        throw std::invalid_argument("--plot: the name must end in .svg");
    }
    const plate P = free_plate(side);
    const auto modes = qs::eigenpairs(qs::parallel{}, P.stiffness, P.mass, line.number("--modes", 1, 200),
                                      {.progress = search_progress()});
    if (!modes.converged) {
        throw std::runtime_error(is_interrupted != 0 ? "stopped" : "the search did not converge");
    }
    for (std::size_t j = 0; j < modes.values.size(); ++j) {
        std::cout << "mode " << j + 1 << ": frequency " << frequency_of(modes.values[j]) << '\n';
    }
    std::ofstream file(picture);
    draw(file, modes, static_cast<std::size_t>(side));
    if (!file.flush()) {
        throw std::runtime_error("cannot write " + picture);
    }
    std::cout << "drew " << picture << '\n';
    return 0;
}

} // namespace

int main(int argc, char** argv) {
    return run_example(argc, argv, usage, 0, run,
                       {{"--side", "100"}, {"--modes", "15"}, {"--plot", "modes.svg"}});
}
