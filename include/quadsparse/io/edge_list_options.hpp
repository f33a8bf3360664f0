#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace quadsparse {

/// How read_edge_list() takes a file.
struct edge_list_options {
    /// Adds each edge the other way too, unless the file lists it so. A loop stays single.
    bool mirror = false;
    /// Takes every weight as 1, and reads nothing but the two ids.
    bool ignore_weights = false;
    /// Skips further columns that no header names.
    bool ignore_further_columns = false;
    /// If set, the nodes are numbered from 0 in the order of their ids, and this receives the id of each.
    std::vector<std::int64_t>* original_ids = nullptr;
    /// Takes a weight such as 1,250 as 1.25. Where the comma cannot mean thousands, this is not needed.
    bool decimal_comma = false;
    /// Called on the calling thread after each mebibyte or so, with the edges read and 0. It may throw, to
    /// cancel.
    std::function<void(std::int64_t, std::int64_t)> progress = nullptr;
    /// If set, ids are any text. The nodes are numbered from 0 in the order of their names' bytes, and this
    /// receives the name of each.
    std::vector<std::string>* original_names = nullptr;
    /// The header's name for the column of the sources, in any letter case. If empty, a usual name is looked
    /// for.
    std::string source_column = {};
    /// The same for the targets.
    std::string target_column = {};
    /// The same for the weights.
    std::string weight_column = {};
};

} // namespace quadsparse
