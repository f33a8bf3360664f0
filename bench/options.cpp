#include "options.hpp"

#include "matrices/generators.hpp"

#include <quadsparse/execution/policy.hpp>
#include <quadsparse/io/stream/numbers.hpp>

#include <algorithm>
#include <filesystem>
#include <iomanip>
#include <iostream>
#include <sstream>

namespace bench {
namespace {

std::vector<std::string> split_list(const std::string& list) {
    std::vector<std::string> items;
    std::istringstream text(list + ',');
    for (std::string item; std::getline(text, item, ',');) {
        items.push_back(item);
    }
    return items;
}

int positive(const std::string& flag, const std::string& text) {
    int value = 0;
    if (!quadsparse::detail::parse_whole(text, value) || value < 1) {
        throw std::invalid_argument(flag + " takes a whole number from 1 up, not \"" + text + '"');
    }
    return value;
}

job job_named(const std::string& name) {
    const auto found = std::ranges::find(jobs(), name, &job::name);
    if (found == jobs().end()) {
        throw std::invalid_argument("there is no job \"" + name + "\"; see --help");
    }
    return *found;
}

void set_flag(options& chosen, const std::string& argument) {
    const std::string flag = argument.substr(0, argument.find('='));
    const std::string value = argument.substr(std::min(argument.size(), flag.size() + 1));
    if (flag == "--jobs") {
        std::ranges::transform(split_list(value), std::back_inserter(chosen.jobs), job_named);
    } else if (flag == "--types") {
        chosen.types = split_list(value);
        if (!std::ranges::all_of(
                chosen.types, [](const std::string& type) { return type == "double" || type == "float"; })) {
            throw std::invalid_argument("--types takes double, float or both, not \"" + value + '"');
        }
    } else if (flag == "--threads") {
        for (const std::string& count : split_list(value)) {
            chosen.threads.push_back(positive(flag, count));
        }
    } else if (flag == "--contenders") {
        chosen.contenders = value;
    } else if (flag == "--rounds") {
        chosen.rounds = positive(flag, value);
    } else if (flag == "--chart" && !value.empty()) {
        if (const auto ending = std::filesystem::path(value).extension();
            !ending.empty() && ending != ".svg") {
            throw std::invalid_argument("--chart writes SVG, so the name must end in .svg");
        }
        chosen.chart = value;
    } else if (argument == "--summary") {
        chosen.summary = true;
    } else if (argument == "--cold") {
        chosen.cold = true;
    } else if (argument == "--detail") {
        chosen.detail = true;
    } else {
        throw std::invalid_argument("unknown or incomplete option " + argument + "; see --help");
    }
}

} // namespace

options parse_options(std::span<char*> arguments) {
    options chosen;
    std::vector<std::string> matrices;
    for (const std::string argument : arguments) {
        argument.starts_with("--") ? set_flag(chosen, argument) : matrices.push_back(argument);
    }
    if (matrices.empty()) {
        matrices = {"stencil7:0.02", "poisson7:0.02", "fem3sym:0.02", "banded:0.02", "rmat:0.02"};
    }
    for (const std::string& argument : matrices) {
        std::ranges::move(find_sources(argument), std::back_inserter(chosen.sources));
    }
    if (chosen.jobs.empty()) {
        chosen.jobs = {job_named("product")};
    }
    if (const int all = quadsparse::parallel{}.threads(); chosen.threads.empty()) {
        chosen.threads = all > 1 ? std::vector{1, all} : std::vector{1};
    }
    return chosen;
}

void print_usage() {
    std::cout << "usage: quadsparse_bench [OPTION...] [FILE | FOLDER | NAME[:SCALE]]...\n\n"
                 "Built-in matrices have about SCALE times 15 million entries:\n ";
    for (const std::string& name : generator_names()) {
        std::cout << ' ' << name;
    }
    std::cout << "\n\n"
                 "  --types=double,float  precisions; a complex file stays complex (default: double)\n"
                 "  --threads=1,4         thread counts (default: 1 and all)\n"
                 "  --contenders=REGEX    which to run; --contenders=. adds each instruction set\n"
                 "  --rounds=N            the fewest turns that a contender gets (default: 7)\n"
                 "  --cold                empty the caches before each timed call\n"
                 "  --summary             print three lines on the first matrix, and no tables\n"
                 "  --detail              also print every contender's speed on every matrix\n"
                 "  --chart=FILE.svg      draw the ratios\n"
                 "  --jobs=A,B            what to measure (default: product):\n";
    for (const job& j : jobs()) {
        std::cout << "      " << std::left << std::setw(18) << j.name << j.description << '\n';
    }
    std::cout << "\nGoogle Benchmark's flags apply too. Its benchmarks are named MATRIX/JOB/TYPE/THREADS.\n";
}

} // namespace bench
