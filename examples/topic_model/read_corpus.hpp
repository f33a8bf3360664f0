#pragma once

#include "corpus.hpp"
#include "read_vocabulary.hpp"

#include <quadsparse/io/read_matrix_market.hpp>

namespace topics {

inline corpus read_corpus(const std::string& counts_path, const std::string& vocabulary_path) {
    const auto entries = qs::read_matrix_market<int>(qs::parallel{}, counts_path);
    for (std::size_t k = 0; k < entries.values().size(); ++k) {
        if (entries.values()[k] < 0) {
            throw qs::parse_error(counts_path, 0,
                                  "the count at (" + std::to_string(entries.row_indices()[k] + 1) + ", " +
                                      std::to_string(entries.col_indices()[k] + 1) + ") is negative");
        }
    }
    std::vector<std::string> vocabulary = read_vocabulary(vocabulary_path, as_size(entries.cols()));
    return {qs::to_csr(entries), std::move(vocabulary)};
}

} // namespace topics
