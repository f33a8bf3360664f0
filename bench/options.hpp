#pragma once

#include "harness/jobs.hpp"

#include <span>
#include <string>
#include <vector>

namespace bench {

struct options {
    std::vector<matrix_source> sources;
    std::vector<job> jobs;
    std::vector<std::string> types{"double"};
    std::vector<int> threads;
    /// Leaves out the builds for single instruction sets, whose names end in a bracket.
    std::string contenders = "^[^\\[]*$";
    int rounds = 7;
    bool detail = false;
    bool cold = false;
    bool summary = false;
    std::string chart;
};

/// Takes the arguments that Google Benchmark has left. Throws std::invalid_argument.
options parse_options(std::span<char*> arguments);

void print_usage();

} // namespace bench
