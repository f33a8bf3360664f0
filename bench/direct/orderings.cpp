#include "direct/contender.hpp"
#include "direct/ratios.hpp"
#include "harness/contest.hpp"

#include <quadsparse/algorithms/structure/orderings.hpp>

#include <amd.h>
#include <metis.h>

namespace bench {

void compare_orderings(const std::vector<std::string>& problems) {
    namespace qs = quadsparse;
    using namespace qs::detail;
    constexpr int rounds = 5;
    ratio_table table(
        "ours over the peer's",
        {"minimum_degree: time", "entries", "operations", "nested_dissection: time", "operations"},
        /*lower_is_better=*/true);
    for (const std::string& name : problems) {
        const problem p = load_problem(name);
        int rows = p.A.rows();
        pattern<> G = undirected_graph_of("", p.A);
        std::vector<int> offsets(G.offsets.begin(), G.offsets.end());
        std::array<std::vector<int>, 5> orders;
        orders.fill(std::vector<int>(G.rows()));
        const std::array<std::function<void()>, 4> runs{
            [&] { orders[0] = qs::minimum_degree(p.A); },
            [&] {
                amd_order(rows, p.A.row_offsets().data(), p.A.col_indices().data(), orders[1].data(), nullptr,
                          nullptr);
            },
            [&] { orders[2] = qs::nested_dissection(p.A); },
            [&] {
                METIS_NodeND(&rows, offsets.data(), G.columns.data(), nullptr, nullptr, orders[3].data(),
                             orders[4].data());
            }};
        std::array<std::vector<double>, 4> seconds;
        for (std::size_t turn = 0; turn < rounds * runs.size(); ++turn) {
            seconds.at(turn % runs.size()).push_back(seconds_of(runs.at(turn % runs.size())));
        }
        std::vector<elimination_tree> trees;
        for (const std::vector<int>& order : std::span(orders).first(runs.size())) {
            node_list nodes;
            nodes.append(order);
            trees.emplace_back(merged_graph(G.rows(), G.offsets.data(), G.columns.data(), /*merges=*/false),
                               std::move(nodes));
        }
        table.add(p.name,
                  {median_of(seconds[0]) / median_of(seconds[1]),
                   static_cast<double>(trees[0].entries) / static_cast<double>(trees[1].entries),
                   trees[0].operations / trees[1].operations, median_of(seconds[2]) / median_of(seconds[3]),
                   trees[2].operations / trees[3].operations});
    }
    table.print();
}

} // namespace bench
