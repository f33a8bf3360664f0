#pragma once

#include "support/catch.hpp"
#include "support/systems.hpp"
#include "support/threads.hpp"

#include <quadsparse/quadsparse.hpp>
#include <quadsparse/solvers/cholesky.hpp>

#include <pthread.h>

#include <set>

namespace test {

/// The entries of the Cholesky factor of A + A^T in this order, by eliminating one node after another.
inline std::int64_t plain_fill(const sample& s, const std::vector<int>& order) {
    std::vector<std::size_t> places(s.rows, SIZE_MAX);
    for (std::size_t k = 0; k < order.size(); ++k) {
        places.at(static_cast<std::size_t>(order[k])) = k;
    }
    REQUIRE((order.size() == s.rows && std::ranges::count(places, SIZE_MAX) == 0));
    std::vector<std::set<std::size_t>> later(s.rows);
    for (const entry& e : s.entries) {
        if (e.row != e.col) {
            later[std::min(places[e.row], places[e.col])].insert(std::max(places[e.row], places[e.col]));
        }
    }
    std::int64_t entries = 0;
    for (const std::set<std::size_t>& column : later) {
        entries += 1 + std::ssize(column);
        if (!column.empty()) {
            later[*column.begin()].insert(std::next(column.begin()), column.end());
        }
    }
    return entries;
}

/// Definite matrices with every kind of tree: chains, forests, stars, meshes, blocks and cliques.
inline std::vector<sample> definite_samples() {
    std::vector<sample> all{diffusion(1, 1),
                            diffusion(40, 1),
                            diffusion(14, 2, {.twist = 0.3}),
                            diffusion(6, 3),
                            truss(9, 5),
                            dominant(frame(200, 200), true),
                            dominant(blocks(30, values::distinct), true),
                            dominant(random_matrix(150, 150, 9000, values::distinct), true),
                            {"none", 0, 0, {}}};
    for (unsigned seed = 0; seed < 25; ++seed) {
        const std::size_t rows = 2 + 5 * seed;
        all.push_back(
            dominant(random_matrix(rows, rows, rows * (1 + seed % 7), values::distinct, seed), true));
    }
    return all;
}

inline sample triangle_in(sample s, qs::triangle side) {
    std::erase_if(s.entries, [&](const entry& e) {
        return side == qs::triangle::lower ? e.col > e.row : e.col < e.row;
    });
    return s;
}

template <class Value>
const qs::detail::fixed_order_factor<Value>& inside_of(const qs::cholesky<Value>& F) {
    return qs::detail::factor_access::engine(F).stored;
}

template <class Factor, class Value = typename Factor::value_type>
std::vector<Value> solution(const Factor& F, std::vector<Value> b) {
    F.solve(b, b);
    return b;
}

inline void on_small_stack(std::function<void()> work) {
    pthread_attr_t small{};
    pthread_attr_init(&small);
    // A sanitizer takes some of it.
    pthread_attr_setstacksize(&small, std::size_t{1} << 20U);
    pthread_t thread{};
    const auto call = [](void* given) -> void* {
        (*static_cast<std::function<void()>*>(given))();
        return nullptr;
    };
    REQUIRE(pthread_create(&thread, &small, call, &work) == 0);
    pthread_join(thread, nullptr);
    pthread_attr_destroy(&small);
}

} // namespace test
