#include "support/forms.hpp"

namespace test {

const std::vector<qs::qcsr_options>& all_options() {
    using enum qs::leaf_encoding;
    static const std::vector<qs::qcsr_options> options = [] {
        constexpr auto one_triangle = qs::symmetric_storage::one_triangle;
        std::vector<qs::qcsr_options> all{{},
                                          {.leaf_size = 16, .encoding = csr},
                                          {.leaf_size = 1 << 20, .encoding = csr},
                                          {.leaf_size = 37},
                                          {.updatable = true},
                                          {.coding = qs::value_coding::per_diagonal},
                                          {.symmetry = one_triangle},
                                          {.leaf_size = 21, .encoding = csr, .symmetry = one_triangle}};
        for (const qs::leaf_encoding encoding : {slices, diagonals, row_groups, column_order}) {
            all.push_back({.encoding = encoding});
            all.push_back({.encoding = encoding, .coding = qs::value_coding::table});
            all.push_back(
                {.encoding = encoding, .coding = qs::value_coding::plain, .symmetry = one_triangle});
        }
        return all;
    }();
    return options;
}

std::string describe(const qs::qcsr_options& options) {
    return "QCSR with leaf size " + std::to_string(options.leaf_size) + ", encoding " +
           std::to_string(static_cast<int>(options.encoding)) + ", coding " +
           std::to_string(static_cast<int>(options.coding)) + ", symmetry " +
           std::to_string(static_cast<int>(options.symmetry));
}

template <class Value>
forms<Value>::forms(const sample& s)
    : sorted(coo_of<Value>(s)), shuffled(coo_of<Value>(s, true)), csr(qs::to_csr(sorted)),
      falling_columns(csr.col_indices().begin(), csr.col_indices().end()),
      falling_values(csr.values().begin(), csr.values().end()) {
    for (std::size_t row = 0; row < s.rows; ++row) {
        const std::span<const std::int32_t> offsets = csr.row_offsets();
        std::reverse(falling_columns.begin() + offsets[row], falling_columns.begin() + offsets[row + 1]);
        std::reverse(falling_values.begin() + offsets[row], falling_values.begin() + offsets[row + 1]);
    }
    for (const qs::qcsr_options& options : all_options()) {
        qcsr.emplace_back(describe(options), qs::to_qcsr(csr, options));
    }
}

#define INSTANTIATE(Value) template struct forms<Value>;
TEST_FOR_ALL_TYPES(INSTANTIATE)

} // namespace test
