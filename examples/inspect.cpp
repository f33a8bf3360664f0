// Describes a matrix file, and on request draws or converts it.

#include "command_line.hpp"
#include "read_graph.hpp"

#include <quadsparse/quadsparse.hpp>

#include <algorithm>
#include <filesystem>
#include <iomanip>
#include <iostream>
#include <string>
#include <vector>

namespace qs = quadsparse;

namespace {

constexpr const char* usage = R"(usage: inspect FILE [--plot OUT.svg] [--leaves no] [--convert OUT]

Prints a matrix's shape, row lengths, symmetry, its bytes in each format, and the leaves that QCSR chooses.
FILE is Matrix Market or an edge list, plain or gzip, or a binary quadtree file. An edge list's nodes are
numbered in the order of their ids.

  --plot OUT.svg   draw the pattern and the leaves
  --leaves no      draw the pattern alone
  --convert OUT    write the matrix; OUT ends in .mtx, .mtx.gz or .mqt (binary)
)";

struct request {
    std::filesystem::path file;
    std::filesystem::path plot;
    std::filesystem::path convert;
    bool leaves;
};

template <class Value>
using csr = qs::csr_matrix<Value, std::int32_t, std::int64_t>;

void print_row_lengths(std::span<const std::int64_t> offsets) {
    std::vector<std::int64_t> lengths;
    for (std::size_t row = 1; row < offsets.size(); ++row) {
        lengths.push_back(offsets[row] - offsets[row - 1]);
    }
    std::ranges::sort(lengths);
    if (!lengths.empty()) {
        std::cout << "row lengths: " << lengths.front() << " to " << lengths.back() << ", median "
                  << lengths[lengths.size() / 2] << "; " << std::ranges::count(lengths, 0)
                  << " rows are empty\n";
    }
}

template <class Value>
const char* symmetry_of(const csr<Value>& A) {
    if (A.rows() != A.cols()) {
        return "none, not square";
    }
    const csr<Value> T = qs::to_csr(qs::transposed(A));

    if (!std::ranges::equal(A.row_offsets(), T.row_offsets()) ||
        !std::ranges::equal(A.col_indices(), T.col_indices())) {
        return "none";
    }
    const auto opposite = [](Value a, Value b) {
        return a != std::numeric_limits<Value>::lowest() ? -a == b : a == b && a == Value{};
    };
    return A == T                                                 ? "symmetric"
           : A == qs::adjoint(A)                                  ? "Hermitian"
           : std::ranges::equal(A.values(), T.values(), opposite) ? "skew-symmetric"
                                                                  : "of the pattern only";
}

void print_size(const std::string& name, std::size_t bytes, std::int64_t entries) {
    std::cout << "  " << std::left << std::setw(34) << name << std::right << std::setw(12) << bytes
              << " bytes";
    if (entries > 0) {
        std::cout << std::fixed << std::setprecision(2) << std::setw(8)
                  << static_cast<double>(bytes) / static_cast<double>(entries) << " an entry";
    }
    std::cout << '\n';
}

void print_leaves(const qs::qcsr_statistics& s) {
    std::cout << "leaves: " << s.leaves << ", depth " << s.depth
              << (s.one_triangle ? ", one triangle stored\n" : "\n");
    const auto print = [](const auto& shares) {
        for (const auto& [name, entries, bytes] : shares) {
            if (entries > 0) {
                print_size(std::string(name) + ", " + std::to_string(entries), bytes, entries);
            }
        }
    };
    print(s.encodings());
    std::cout << "values:\n";
    print(s.codings());
}

template <class Value>
csr<Value> read(const request& r, bool binary) {
    return binary ? qs::read_quadtree_file<Value, std::int32_t, std::int64_t>(r.file)
                  : qs::to_csr<std::int64_t>(qs::read_matrix_market<Value>(qs::parallel{}, r.file));
}

template <class Value>
void inspect(const request& r, const csr<Value>& A, const char* type) {
    const auto Q = qs::to_qcsr(qs::parallel{}, A);
    std::cout << "shape: " << A.rows() << " x " << A.cols() << ", " << A.nnz() << " entries\n";
    print_row_lengths(A.row_offsets());
    std::cout << "symmetry: " << symmetry_of(A) << "\nsize, with values of type " << type << ":\n";
    print_size("COO", qs::to_coo(A).bytes(), A.nnz());
    print_size("CSR", A.nnz() > INT32_MAX ? A.bytes() : A.bytes() - A.row_offsets().size_bytes() / 2,
               A.nnz());
    print_size("QCSR, the paper's 16 x 16 leaves",
               qs::to_qcsr(A, {.leaf_size = 16, .encoding = qs::leaf_encoding::csr}).bytes(), A.nnz());
    print_size("QCSR, tuned", Q.bytes(), A.nnz());
    if constexpr (std::integral<Value>) {
        print_size("QCSR, tuned, with double instead",
                   qs::to_qcsr(qs::parallel{}, qs::to_value_type<double>(A)).bytes(), A.nnz());
    }
    print_size("minimal quadtree, pattern only", qs::to_minimal_quadtree(A).bytes(), A.nnz());
    print_leaves(Q.statistics());

    if (!r.plot.empty()) {
        qs::write_spy_svg(r.plot, Q, {.title = r.file.filename().string(), .leaves = r.leaves});
    }
    if (r.convert.extension() == ".mqt") {
        qs::write_quadtree_file(r.convert, A);
    } else if (!r.convert.empty()) {
        qs::write_matrix_market(r.convert, A);
    }
}

int inspect_file(const command_line& line) {
    if (line.files.empty()) {
        std::cerr << usage;
        return 2;
    }
    const std::string& out = line.options.at("--convert");
    if (!out.empty() && !out.ends_with(".mtx") && !out.ends_with(".mtx.gz") && !out.ends_with(".mqt")) {
        throw std::invalid_argument("--convert needs a name that ends in .mtx, .mtx.gz or .mqt");
    }
    const request r{line.files[0], line.output("--plot"), line.output("--convert"), line.is_on("--leaves")};
    if (r.plot.has_extension() && r.plot.extension() != ".svg" && r.plot.extension() != ".SVG") {
        throw std::invalid_argument("--plot writes SVG, so the name must end in .svg, not in " +
                                    r.plot.extension().string());
    }
    if (std::filesystem::is_other(r.file)) {
        throw std::invalid_argument(r.file.string() + " is a pipe or a device, but the file is read twice");
    }
    if (is_edge_list(r.file)) {
        inspect(r, qs::to_csr<std::int64_t>(read_graph(r.file, true, qs::duplicates::sum).edges), "double");
        return 0;
    }
    const qs::file_info info = qs::read_file_info(r.file);
    if (info.field == qs::value_field::complex) {
        inspect(r, read<std::complex<double>>(r, info.binary), "std::complex<double>");
    } else if (info.field == qs::value_field::integer) {
        inspect(r, read<std::int64_t>(r, info.binary), "std::int64_t");
    } else {
        inspect(r, read<double>(r, info.binary), "double");
    }
    return 0;
}

} // namespace

int main(int argc, char** argv) {
    return run_example(argc, argv, usage, 1, inspect_file,
                       {{"--plot", ""}, {"--convert", ""}, {"--leaves", "yes"}});
}
