#include "command_line.hpp"
#include "read_graph.hpp"

#include <quadsparse/quadsparse.hpp>

#include <numeric>

namespace qs = quadsparse;

namespace {

constexpr const char* usage = R"(usage: pagerank [LINKS [RANKS.mtx]] [--damping D] [--tolerance T] [--top N]

Ranks the pages of a graph. LINKS is an edge list, or a Matrix Market file in which each entry (i, j) that is not zero
is a link from i to j. Prints the best pages by their ids, which in Matrix Market count from 1, and writes all ranks, in the
order of the ids, if a second file is named. Without a file, it ranks a web of six pages.

  --damping D     the chance to follow a link (default 0.85)
  --tolerance T   stop when the ranks change by less, in sum (default 1e-12)
  --top N         how many pages to print (default 10)
)";

qs::csr_matrix<double> small_web() {
    return qs::from_edges(6, 6, std::array{1, 1, 3, 3, 3, 4, 4, 5, 5, 6},
                          std::array{2, 3, 1, 2, 5, 5, 6, 4, 6, 4}, 1.0, {.one_based = true});
}

std::vector<double> page_ranks(qs::csr_matrix<double> links, double damping, double tolerance) {
    std::ranges::fill(links.values(), 1.0);
    const std::vector<double> out_degrees = qs::reduce(links, qs::per_row, 0.0, std::plus<>{});
    // Dividing the ranks by the degrees, rather than the matrix, leaves it one value to store.
    const auto incoming = qs::to_qcsr(qs::parallel{}, qs::transposed(links));

    const auto pages = static_cast<double>(links.rows());
    std::vector<double> ranks(out_degrees.size(), 1 / pages);
    std::vector<double> shares(ranks.size());
    std::vector<double> next(ranks.size());
    double change = 1;
    for (int step = 1; change > tolerance; ++step) {
        // A page with no links shares its rank among all pages.
        double dangling = 0;
        for (std::size_t page = 0; page < ranks.size(); ++page) {
            if (out_degrees[page] > 0) {
                shares[page] = ranks[page] / out_degrees[page];
            } else {
                dangling += ranks[page];
            }
        }
        std::ranges::fill(next, (1 - damping + damping * dangling) / pages);
        qs::multiply(qs::parallel{}, damping, incoming, shares, 1, next);
        change = std::transform_reduce(next.begin(), next.end(), ranks.begin(), 0.0, std::plus<>{},
                                       [](double a, double b) { return std::abs(a - b); });
        std::swap(ranks, next);
        if (step % 20 == 0) {
            std::cout << "step " << step << ": change " << change << std::endl;
        }
    }
    return ranks;
}

int rank(const command_line& line) {
    const std::vector<std::string>& files = line.files;
    const double damping = line.number("--damping", 0.0, 0.9999);
    const double tolerance = line.number("--tolerance", 1e-14, 0.5);
    const auto top = line.number<std::size_t>("--top", 0, 1'000'000'000);
    const named_graph web =
        files.empty() ? named_graph(small_web()) : read_graph(files[0], false, qs::duplicates::sum);
    const std::vector<double> ranks = page_ranks(qs::pruned(web.edges), damping, tolerance);
    std::vector<std::size_t> pages(ranks.size());
    std::iota(pages.begin(), pages.end(), 0);
    std::ranges::sort(pages, {}, [&](std::size_t page) { return std::pair(-ranks[page], page); });
    for (const std::size_t page : std::span(pages).first(std::min(top, pages.size()))) {
        std::cout << "page " << web.ids[page] << ": " << ranks[page] << '\n';
    }
    if (files.size() > 1) {
        qs::write_matrix_market(files[1], ranks);
    }
    return 0;
}

} // namespace

int main(int argc, char** argv) {
    return run_example(argc, argv, usage, 2, rank,
                       {{"--damping", "0.85"}, {"--tolerance", "1e-12"}, {"--top", "10"}});
}
