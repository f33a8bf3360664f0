#include "direct/ratios.hpp"
#include "harness/trial_run.hpp"
#include "solve/contender.hpp"
#include "spectral/contest.hpp"

#include <filesystem>
#include <map>

namespace bench {
namespace {

constexpr const char* usage =
    R"(usage: OMP_THREAD_LIMIT=1 OMP_CANCELLATION=true quadsparse_bench_spectral JOB PROBLEM...
Times a job on one thread beside its peers, set-up included. The variables are for CHOLMOD and SPRAL.
  PROBLEM     a Matrix Market file, or a system that docs/matrices.md lists, such as sheet:20
  modes       the 20 lowest eigenvalues, beside Spectra and SLEPc. NAME_K.mtx is paired with NAME_M.mtx
  largest     the 20 largest eigenvalues, beside Spectra and SLEPc
  triplets    50 singular triplets, beside Spectra and SLEPc
  fits        least squares, beside SPQR and Eigen
  traversals  only our times, for compare/traversals.py
)";

/// The loosest tolerance that is good enough, and its time.
std::pair<double, double> try_out(const spectral_contender& peer, double limit) {
    for (const double asked : {1e-8, 1e-10, 1e-12, 1e-14}) {
        const std::optional<timed_answer> answer = trial_run(limit, [&] {
            try {
                return peer.run(asked);
            } catch (const std::exception&) {
                return timed_answer{HUGE_VAL, HUGE_VAL};
            }
        });
        if (answer && answer->excess <= 1) {
            return {asked, answer->seconds};
        }
        if (!answer || !std::isfinite(answer->seconds)) {
            break;
        }
    }
    return {0, HUGE_VAL};
}

} // namespace

double race_spectral(const std::string& name, const std::vector<spectral_contender>& all) {
    constexpr double hopeless = 1.3;
    constexpr int rounds = 3;
    const stopwatch clock;
    const timed_answer ours = all[0].run(0);
    const double overhead = clock.seconds() - ours.seconds + 0.05;
    if (!(ours.excess <= 1)) {
        throw std::runtime_error(name + ": our answer is wrong");
    }
    std::vector<std::pair<double, double>> tried(all.size());
    double best = HUGE_VAL;
    for (std::size_t c = 1; c < all.size(); ++c) {
        tried[c] = try_out(all[c], std::min(20 * ours.seconds, hopeless * best) + overhead);
        best = std::min(best, tried[c].second);
    }
    std::vector<std::vector<double>> seconds(all.size());
    for (int round = 0; round < rounds; ++round) {
        for (std::size_t c = 0; c < all.size(); ++c) {
            if (tried[c].second < hopeless * best) {
                seconds[c].push_back(all[c].run(tried[c].first).seconds);
            }
        }
    }
    std::printf("\n%s\n", name.c_str());
    best = HUGE_VAL;
    for (std::size_t c = 0; c < all.size(); ++c) {
        best = c == 0 ? best : std::min(best, median_of(seconds[c]));
        std::printf("  %-44s %10.2f ms%s\n", all[c].name.c_str(),
                    1e3 * (seconds[c].empty() ? tried[c].second : median_of(seconds[c])),
                    std::isfinite(tried[c].second) ? "" : "  stopped, or no answer as good");
    }
    std::fflush(stdout);
    return best / median_of(seconds[0]);
}

} // namespace bench

int main(int argc, char** argv) try {
    using namespace bench;
    const std::map<std::string, std::function<std::vector<spectral_contender>(const std::string&)>> jobs{
        {"modes", [](const std::string& path) { return eigen_contenders(path, true); }},
        {"largest", [](const std::string& path) { return eigen_contenders(path, false); }},
        {"triplets", triplet_contenders},
        {"fits", fit_contenders},
        {"traversals", nullptr}};
    if (argc < 3 || !jobs.contains(argv[1])) {
        std::printf("%s", usage);
        return argc == 2 && std::string_view(argv[1]) == "--help" ? 0 : 2;
    }
    const auto& job = jobs.at(argv[1]);
    ratio_table speeds("speed over the best peer", {argv[1]});
    for (const std::string path : std::span(argv + 2, argv + argc)) {
        const std::string name = std::filesystem::path(path).stem().stem().string();
        if (!job) {
            time_traversals(path);
        } else if (const double ratio = race_spectral(name, job(path)); std::isfinite(ratio)) {
            speeds.add(name, {ratio});
        }
    }
    if (job) {
        speeds.print();
    }
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "quadsparse_bench_spectral: %s\n", error.what());
    return 1;
}
