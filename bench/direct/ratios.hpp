#pragma once

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <string>
#include <vector>

namespace bench {

/// Infinite where there are none.
inline double median_of(std::vector<double> samples) {
    std::ranges::sort(samples);
    return samples.empty() ? HUGE_VAL : (samples[(samples.size() - 1) / 2] + samples[samples.size() / 2]) / 2;
}

/// A Markdown table with a row for each matrix, and then each column's geometric mean and its worst.
class ratio_table {
public:
    ratio_table(std::string title, std::vector<std::string> columns, bool lower_is_better = false)
        : title_(std::move(title)), columns_(std::move(columns)), lower_is_better_(lower_is_better) {}

    void add(const std::string& name, std::vector<double> ratios) {
        rows_.emplace_back(name, std::move(ratios));
    }

    void print() const {
        std::printf("\n| %-24s |", title_.c_str());
        std::string rule = "| --- |";
        std::vector<double> means(columns_.size(), 1);
        std::vector<double> worst(columns_.size(), lower_is_better_ ? 0 : HUGE_VAL);
        for (std::size_t c = 0; c < columns_.size(); ++c) {
            std::printf(" %s |", columns_[c].c_str());
            rule += " ---: |";
            for (const auto& [name, ratios] : rows_) {
                means[c] *= std::pow(ratios[c], 1 / static_cast<double>(rows_.size()));
                worst[c] = lower_is_better_ ? std::max(worst[c], ratios[c]) : std::min(worst[c], ratios[c]);
            }
        }
        std::printf("\n%s\n", rule.c_str());
        for (const auto& [name, ratios] : rows_) {
            print_row(name, ratios);
        }
        print_row("geometric mean", means);
        print_row("worst", worst);
    }

private:
    void print_row(const std::string& name, const std::vector<double>& ratios) const {
        std::printf("| %-24s |", name.c_str());
        for (std::size_t c = 0; c < ratios.size(); ++c) {
            std::printf(" %*.2f |", static_cast<int>(columns_[c].size()), ratios[c]);
        }
        std::puts("");
    }

    std::string title_;
    std::vector<std::string> columns_;
    bool lower_is_better_;
    std::vector<std::pair<std::string, std::vector<double>>> rows_;
};

} // namespace bench
