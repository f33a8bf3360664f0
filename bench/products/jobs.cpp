#include "harness/jobs.hpp"
#include "harness/memory.hpp"
#include "products/reference.hpp"
#include "products/task.hpp"

#include <quadsparse/convert/entries.hpp>
#include <quadsparse/convert/to_csr.hpp>
#include <quadsparse/formats/is_mirrored.hpp>
#include <quadsparse/simd/lines.hpp>

#include <memory>

namespace bench {
namespace {

namespace qs = quadsparse;

/// Up to this size a peer may be faster on one thread than on several, so it runs both ways.
constexpr std::int64_t max_entries_for_one_thread = 500'000;

/// From so many bytes of values, a product is taken to come from memory.
constexpr std::size_t uncached_bytes = std::size_t{64} << 20;

template <class Value>
symmetry symmetry_of(const qs::csr_matrix<Value>& A) {
    if (qs::detail::is_mirrored(A.view(), std::equal_to<>{})) {
        return symmetry::symmetric;
    }
    bool real_diagonal = true;
    qs::detail::for_each_stored(
        A, [&](std::size_t i, std::size_t j, Value a) { real_diagonal &= i != j || std::imag(a) == 0; });
    const auto conjugates = [](Value a, Value b) { return a == qs::detail::conjugated(b); };
    return real_diagonal && qs::detail::is_mirrored(A.view(), conjugates) ? symmetry::hermitian
                                                                          : symmetry::general;
}

template <class Value>
qs::csr_matrix<Value> upper_triangle(const qs::csr_matrix<Value>& A) {
    qs::coo_matrix<Value> upper(A.rows(), A.cols());
    qs::detail::for_each_stored(A, [&](std::size_t i, std::size_t j, Value a) {
        if (i <= j) {
            upper.add(i, j, a);
        }
    });
    return qs::to_csr(upper);
}

/// The `count` elements of a vector that has a cache line to spare.
template <class Value>
std::span<Value> placed(std::vector<Value>& room, std::size_t count, bool aligned) {
    return std::span(room).subspan(
        aligned ? qs::detail::cache_line / sizeof(Value) - qs::detail::place_in_line(room.data()) : 0, count);
}

template <class Value>
void set_up_product(const qs::csr_matrix<Value>& A, product_kind kind, int threads, contest& game,
                    outcome& result) {
    struct operands {
        std::vector<Value> x;
        std::vector<Value> y;
        qs::csr_matrix<Value> upper;
    };
    product_task<Value> task{kind, threads, arrays_of(A), symmetry_of(A), {}, nullptr, nullptr};
    const auto elements = [&](int rows) {
        return static_cast<std::size_t>(rows) * static_cast<std::size_t>(kind.vectors);
    };
    constexpr std::size_t spare = qs::detail::cache_line / sizeof(Value);
    const auto data = std::make_shared<operands>(
        operands{random_vector<Value>(elements(task.x_rows()) + spare),
                 std::vector<Value>(elements(task.y_rows()) + spare),
                 task.mirror == symmetry::general ? qs::csr_matrix<Value>() : upper_triangle(A)});
    task.upper = arrays_of(data->upper);
    const std::span<Value> y = placed(data->y, elements(task.y_rows()), kind.aligned);
    task.x = placed(data->x, elements(task.x_rows()), kind.aligned).data();
    task.y = y.data();
    game.check = [data, y, reference = reference_product(task)](const std::function<void()>& run) {
        std::ranges::fill(y, Value{12345});
        run();
        return reference.matches(y);
    };

    for (const product_provider& provider : product_providers()) {
        provider.add(task, game);
    }
    if (kind.vectors == 1 && A.values().size_bytes() >= uncached_bytes) {
        game.add(plain_read, role::aside, [&] { return streaming_loop(A.values().size_bytes(), threads); });
    }
    if (threads > 1 && A.nnz() <= max_entries_for_one_thread) {
        task.threads = 1;
        game.suffix = ", 1 thread";
        for (const product_provider& provider : product_providers()) {
            if (provider.library != "quadsparse") {
                provider.add(task, game);
            }
        }
    }
    result.flops = static_cast<double>(A.nnz()) * kind.vectors * (std::floating_point<Value> ? 2 : 8);
    result.vector_bytes = static_cast<double>(qs::detail::bytes_of(data->x, data->y));
}

job product_job(const std::string& name, const std::string& description, product_kind kind) {
    return {name, description, [kind](const any_matrix& matrix, int threads, contest& game, outcome& result) {
                std::visit([&](const auto& A) { set_up_product(A, kind, threads, game, result); }, matrix);
            }};
}

const job_registration registration{
    product_job("product", "y = A x", {}),
    product_job("transposed", "y = A^T x", {.transposed = true}),
    product_job("vectors", "8 vectors at once, row-major", {.vectors = 8}),
    product_job("vectors16", "16 vectors", {.vectors = 16}),
    product_job("vectors64", "64 vectors", {.vectors = 64}),
    product_job("vectors100", "100 vectors", {.vectors = 100}),
    product_job("aligned16", "16 vectors, with X and Y on cache lines", {.vectors = 16, .aligned = true}),
    product_job("aligned64", "the same for 64", {.vectors = 64, .aligned = true}),
    product_job("transposed16", "Y = A^T X for 16 vectors, row-major", {.transposed = true, .vectors = 16}),
    product_job("transposed64", "the same for 64", {.transposed = true, .vectors = 64}),
    product_job("transposed100", "the same for 100", {.transposed = true, .vectors = 100}),
    product_job("columns64", "64 vectors at once, column-major", {.vectors = 64, .row_major = false}),
    product_job("columns", "8 vectors at once, column-major", {.vectors = 8, .row_major = false}),
};

} // namespace

std::vector<product_provider>& product_providers() {
    static std::vector<product_provider> all;
    return all;
}

provider_registration::provider_registration(const char* library, void (*add)(const any_task&, contest&)) {
    product_providers().push_back({library, add});
}

} // namespace bench
