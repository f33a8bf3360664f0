// What would limit many cores, counted on a machine that has few.

#include "direct/ratios.hpp"
#include "harness/jobs.hpp"
#include "harness/stopwatch.hpp"

#include <quadsparse/algorithms/algebra/add.hpp>
#include <quadsparse/convert/to_qcsr.hpp>
#include <quadsparse/solvers/cholesky.hpp>
#include <quadsparse/solvers/ldl.hpp>
#include <quadsparse/solvers/lu.hpp>

#include <cstdio>

namespace bench {
namespace {

namespace qs = quadsparse;

constexpr int many_threads = 64;

/// The work of a product over that of the thread with the most.
double bound_for(const qs::qcsr_matrix<double>& Q, int threads) {
    using namespace qs::detail;
    const auto& storage = qcsr_access::storage(Q);
    const auto work_before = storage.work_before_band();
    const std::size_t bands = storage.bands.size();
    const std::size_t parts = parts_for(threads, bands, work_before);
    std::size_t longest = 1;
    for (std::size_t part = 0; part < parts; ++part) {
        longest = std::max(longest, work_before(part_start(part + 1, parts, bands, work_before)) -
                                        work_before(part_start(part, parts, bands, work_before)));
    }
    return static_cast<double>(work_before(bands)) / static_cast<double>(longest);
}

/// The seconds of all tasks of a graph, and of its longest path.
struct graph_times {
    double work = 0;
    double critical_path = 0;
};

/// Of the graph with the most work, since it was last reset.
graph_times largest_graph;

/// Runs the tasks one by one, and times them. Of the pieces that a task shares, the path has the longest.
void time_graph(const qs::detail::task_graph& graph, qs::detail::task_action task, bool backwards) {
    graph_times times;
    std::vector<double> ends(graph.tasks);
    for (std::size_t k = 0; k < graph.tasks; ++k) {
        const std::size_t own = backwards ? graph.tasks - 1 - k : k;
        double start = 0;
        for (const auto [before, after] : graph.edges) {
            if ((backwards ? before : after) == own) {
                start = std::max(start, ends[backwards ? after : before]);
            }
        }
        double saved = 0;
        const auto share = [&](std::size_t pieces, qs::detail::piece_action piece,
                               qs::detail::piece_action finish) {
            double first_end = 0;
            double last_end = 0;
            for (std::size_t p = 0; p < pieces; ++p) {
                const stopwatch clock;
                piece(0, p);
                const double before = clock.seconds();
                if (finish) {
                    finish(0, p);
                }
                const double seconds = clock.seconds();
                first_end = p == 0 ? seconds : first_end;
                last_end = std::max(last_end, finish && p > 0 ? std::max(before, first_end) + seconds - before
                                                              : seconds);
                saved += seconds;
            }
            saved -= last_end;
        };
        const stopwatch clock;
        task({0, many_threads, share}, own);
        const double seconds = clock.seconds();
        ends[own] = start + seconds - saved;
        times = {times.work + seconds, std::max(times.critical_path, ends[own])};
    }
    largest_graph = times.work > largest_graph.work ? times : largest_graph;
}

/// The mean of two runs.
double work_over_critical_path(const std::function<void()>& run) {
    std::vector<double> ratios;
    qs::detail::task_graph::replay = time_graph;
    for (int round = 0; round < 2; ++round) {
        largest_graph = {};
        run();
        ratios.push_back(largest_graph.work > 0 ? largest_graph.work / largest_graph.critical_path : 1);
    }
    qs::detail::task_graph::replay = nullptr;
    return median_of(ratios);
}

/// On the pattern of A + A^T, so that all three factorisations take it.
qs::csr_matrix<double> definite_like(const qs::csr_matrix<double>& A) {
    qs::csr_matrix<double> B = qs::add(1, A, 1, qs::transposed(A));
    for (std::int32_t row = 0; row < B.rows(); ++row) {
        const auto [cols, values] = B.row(row);
        for (std::size_t k = 0; k < cols.size(); ++k) {
            values[k] = cols[k] == row ? static_cast<double>(cols.size()) : -1;
        }
    }
    return B;
}

template <class Factor>
void print_critical_paths(const char* name, const qs::csr_matrix<double>& A) try {
    constexpr std::int64_t max_bytes = 3'000'000'000;
    const qs::parallel policy(many_threads);
    Factor F(A, {.max_bytes = max_bytes});
    std::vector<double> x(static_cast<std::size_t>(A.rows()), 1);
    const double factoring = work_over_critical_path([&] { F.update_values(policy, A); });
    std::printf("  %s: work over the critical path %.1f, and in a solve %.1f\n", name, factoring,
                work_over_critical_path([&] { F.solve(policy, x, x); }));
} catch (const std::exception& error) {
    qs::detail::task_graph::replay = nullptr;
    std::printf("  %s\n", error.what());
}

void print_bounds(const any_matrix& matrix, int /*threads*/, contest& /*peers*/, outcome& result) {
    if (const auto* const A = std::get_if<qs::csr_matrix<double>>(&matrix)) {
        const auto Q = qs::to_qcsr(*A, {.symmetry = qs::symmetric_storage::both_triangles});
        std::printf("%s: bound on 16 threads %.1f, on 64 %.1f\n", result.matrix.c_str(), bound_for(Q, 16),
                    bound_for(Q, many_threads));
        if (A->rows() == A->cols()) {
            const qs::csr_matrix<double> B = definite_like(*A);
            print_critical_paths<qs::cholesky<double>>("cholesky", B);
            print_critical_paths<qs::ldl<double>>("ldl", B);
            print_critical_paths<qs::lu<double>>("lu", B);
        }
    }
}

const job_registration registration{{"scaling", "bounds on the speed-up of many cores", print_bounds}};

} // namespace
} // namespace bench
