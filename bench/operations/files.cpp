// Loading the binary file, with uncompressed text as the peer.
// Both are read from memory, so no disk is timed.

#include "harness/jobs.hpp"

#include <quadsparse/algorithms/structure/access.hpp>
#include <quadsparse/io/read_edge_list.hpp>
#include <quadsparse/io/read_matrix_market.hpp>
#include <quadsparse/io/read_quadtree_file.hpp>
#include <quadsparse/io/write_matrix_market.hpp>
#include <quadsparse/io/write_quadtree_file.hpp>

#include <memory>
#include <sstream>

namespace bench {
namespace {

namespace qs = quadsparse;
using csr = qs::csr_matrix<double>;

template <std::invocable<std::ostream&> Write, std::invocable<std::istream&> Read>
prepared loading(const csr& A, const Write& write, Read read) {
    const auto file = std::make_shared<std::stringstream>();
    write(*file);
    const auto load = [file, read] { return read(file->seekg(0)); };
    return {.run = [load] { static_cast<void>(load()); },
            .bytes = file->view().size(),
            .check = [load, &A] { return load() == A; }};
}

void set_up(const any_matrix& matrix, int threads, contest& game, outcome&) {
    const csr* const A = std::get_if<csr>(&matrix);
    if (A == nullptr) {
        return;
    }
    const qs::parallel policy(threads);
    // Text gets its best case: one triangle where that is enough, and no conversion from COO.
    const qs::write_options shortest{*A == qs::transposed(*A) ? qs::matrix_symmetry::symmetric
                                                              : qs::matrix_symmetry::general};
    game.add("text", role::peer, [&] {
        return loading(
            *A, [&](std::ostream& out) { qs::write_matrix_market(out, *A, shortest); },
            [policy](std::istream& in) { return qs::read_matrix_market(policy, in); });
    });
    game.add("quadtree file", role::headline, [&] {
        return loading(
            *A, [&](std::ostream& out) { qs::write_quadtree_file(out, *A); },
            [policy](std::istream& in) { return qs::read_quadtree_file(policy, in); });
    });
}

/// The same lines, with and without Matrix Market's header.
void set_up_edges(const any_matrix& matrix, int threads, contest& game, outcome&) {
    const csr* const A = std::get_if<csr>(&matrix);
    const auto write_lines = [A](std::ostream& out, std::size_t base) {
        qs::detail::for_each_stored(*A, [&](std::size_t row, std::size_t col, double) {
            out << row + base << ' ' << col + base << '\n';
        });
    };
    const qs::parallel policy(threads);
    if (A == nullptr || A->rows() != A->cols() || std::ranges::count(A->values(), 1.0) != A->nnz()) {
        return;
    }
    game.add("Matrix Market", role::peer, [&] {
        return loading(
            *A,
            [&](std::ostream& out) {
                write_lines(out << "%%MatrixMarket matrix coordinate pattern general\n"
                                << A->rows() << ' ' << A->cols() << ' ' << A->nnz() << '\n',
                            1);
            },
            [policy](std::istream& in) { return qs::read_matrix_market(policy, in); });
    });
    game.add("edge list", role::headline, [&] {
        return loading(
            *A, [&](std::ostream& out) { write_lines(out, 0); },
            [policy](std::istream& in) { return qs::read_edge_list(policy, in); });
    });
}

const job_registration registration{
    {"load", "the binary file against uncompressed text", set_up},
    {"edges", "an edge list against Matrix Market, for graphs", set_up_edges}};

} // namespace
} // namespace bench
