// Each benchmark is one contest, and each of its iterations one round in which every contender takes a turn.

#include "harness/memory.hpp"
#include "options.hpp"
#include "products/task.hpp"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <fstream>
#include <iostream>
#include <map>
#include <regex>

namespace bench {
namespace {

struct event {
    const matrix_source* source;
    const job* work;
    bool single_precision;
    int threads;

    [[nodiscard]] std::string type() const {
        return std::string(source->complex ? "complex " : "") + (single_precision ? "float" : "double");
    }
    [[nodiscard]] std::string name() const {
        return source->name + '/' + work->name + '/' + type() + '/' + std::to_string(threads);
    }
};

/// Runs the events. Only the latest matrix and contest stay in memory.
class tournament {
public:
    explicit tournament(const options& chosen)
        : rounds_(static_cast<std::size_t>(chosen.rounds)), wanted_(chosen.contenders), cold_(chosen.cold) {
        for (const matrix_source& source : chosen.sources) {
            for (const std::string& type : chosen.types) {
                for (const job& work : chosen.jobs) {
                    for (const int threads : chosen.threads) {
                        events.push_back({&source, &work, type == "float", threads});
                    }
                }
            }
        }
    }

    std::vector<event> events;
    bool failed = false;

    void run(benchmark::State& state, std::size_t index) try {
        if (current_ != index) {
            open(index);
        }
        for ([[maybe_unused]] auto iteration : state) {
            state.SetIterationTime(game_->measurements().empty() ? 1 : game_->run_round());
        }
        while (!game_->measurements().empty() && game_->measurements().front().samples.size() < rounds_) {
            game_->run_round();
        }
        outcomes_[index].measurements = game_->measurements();
        for (const measurement& m : game_->measurements()) {
            state.counters[m.name + " (seconds)"] = m.seconds();
        }
    } catch (const std::exception& error) {
        std::cerr << events[index].name() << ": " << error.what() << '\n';
        state.SkipWithError(error.what());
        failed = true;
    }

    [[nodiscard]] std::vector<outcome> outcomes() const {
        std::vector<outcome> measured;
        for (const auto& [index, result] : outcomes_) {
            if (!result.measurements.empty()) {
                measured.push_back(result);
            }
        }
        return measured;
    }

private:
    void open(std::size_t index) {
        const event& e = events[index];
        std::cerr << '[' << index + 1 << '/' << events.size() << "] " << e.name() << std::endl;
        current_.reset();
        game_.emplace([this](const std::string& name) { return std::regex_search(name, wanted_); });
        if (cold_) {
            game_->before_call = [threads = e.threads] { empty_caches(threads); };
        }
        if (loaded_ != e.source) {
            loaded_ = nullptr;
            matrix_ = {};
            matrix_ = e.source->load();
            loaded_ = e.source;
        }
        single_ = e.single_precision ? in_single_precision(matrix_) : any_matrix();
        outcome& result = outcomes_[index];
        result.title = e.work->name + ", " + e.type() + ", " + std::to_string(e.threads) +
                       (e.threads == 1 ? " thread" : " threads") + (cold_ ? ", cold" : "");
        result.matrix = e.source->name;
        result.entries = std::visit([](const auto& A) { return static_cast<double>(A.nnz()); }, matrix_);
        if (result.entries == 0) {
            throw std::invalid_argument("the matrix has no entries, so there is nothing to time");
        }
        e.work->set_up(e.single_precision ? single_ : matrix_, e.threads, *game_, result);
        current_ = index;
    }

    std::size_t rounds_;
    std::regex wanted_;
    bool cold_;
    const matrix_source* loaded_ = nullptr;
    any_matrix matrix_;
    any_matrix single_;
    std::optional<std::size_t> current_;
    std::optional<contest> game_;
    std::map<std::size_t, outcome> outcomes_;
};

/// The tables say what the console's rows would, and better.
class context_only : public benchmark::ConsoleReporter {
public:
    void ReportRuns(const std::vector<Run>& /*runs*/) override {}
};

void name_missing_peers(std::ostream& out) {
    std::string missing;
    for (const std::string peer : {"Eigen", "librsb", "MKL"}) {
        if (std::ranges::count(product_providers(), peer, &product_provider::library) == 0) {
            missing += (missing.empty() ? "" : ", ") + peer;
        }
    }
    out << (missing.empty() ? "No peer was left out: Eigen, librsb and MKL were all found.\n"
                            : "Not compared, since this build did not find them: " + missing + ".\n");
}

int run(int argc, char** argv) {
    const std::span<char*> given(argv, static_cast<std::size_t>(argc));
    if (std::ranges::count(given, std::string_view("--help")) > 0) {
        print_usage();
    }
    const bool console = std::ranges::none_of(given, [](std::string_view flag) {
        return flag == "--benchmark_format=json" || flag == "--benchmark_format=csv";
    });
    benchmark::Initialize(&argc, argv);
    const options chosen = parse_options(std::span(argv, static_cast<std::size_t>(argc)).subspan(1));
    std::ofstream chart(chosen.chart);
    if (!chosen.chart.empty() && !chart) {
        throw std::runtime_error("cannot write " + chosen.chart);
    }

    tournament all(chosen);
    for (std::size_t index = 0; index < all.events.size(); ++index) {
        benchmark::RegisterBenchmark(all.events[index].name().c_str(),
                                     [&all, index](benchmark::State& state) { all.run(state, index); })
            ->UseManualTime()
            ->Unit(benchmark::kMillisecond);
    }
    context_only quiet;
    benchmark::RunSpecifiedBenchmarks(console ? &quiet : nullptr);
    benchmark::Shutdown();

    if (const std::vector<outcome> outcomes = all.outcomes(); !outcomes.empty()) {
        std::ostream& out = console ? std::cout : std::cerr;
        chosen.summary ? print_summary(out << '\n', outcomes) : print_tables(out, outcomes, chosen.detail);
        name_missing_peers(out);
        if (!chosen.chart.empty()) {
            chart.exceptions(std::ios::failbit | std::ios::badbit);
            write_chart(chart, outcomes);
            chart.close();
        }
    }
    return all.failed ? 1 : 0;
}

} // namespace
} // namespace bench

int main(int argc, char** argv) try { return bench::run(argc, argv); } catch (const std::exception& error) {
    std::cerr << "quadsparse_bench: " << error.what() << '\n';
    return 2;
}
