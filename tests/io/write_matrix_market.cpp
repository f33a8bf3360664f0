#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/forms.hpp"

#include <quadsparse/io/read_matrix_market.hpp>
#include <quadsparse/io/write_matrix_market.hpp>

#include <cstring>

#if defined(__linux__)
#include <csignal>
#include <sys/resource.h>
#endif

namespace {

namespace fs = std::filesystem;

template <class Matrix>
std::string text_of(const Matrix& A, const qs::write_options& options = {}) {
    std::ostringstream text;
    qs::write_matrix_market(text, A, options);
    return text.str();
}

template <class Value>
qs::csr_matrix<Value> read_back(const std::string& text) {
    return qs::to_csr(qs::read_matrix_market<Value>(std::istringstream(text)));
}

struct decimal_comma : std::numpunct<char> {
    [[nodiscard]] char do_decimal_point() const override { return ','; }
    [[nodiscard]] char do_thousands_sep() const override { return '.'; }
    [[nodiscard]] std::string do_grouping() const override { return "\3"; }
};

} // namespace

TEMPLATE_TEST_CASE("what is written reads back the same", "[write]", float, std::complex<double>,
                   std::int64_t, long double) {
    for (const test::sample& s :
         {test::every_length(test::values::distinct), test::sample{"empty", 3, 0, {}}}) {
        CHECK(test::holds(read_back<TestType>(text_of(test::coo_of<TestType>(s, true))), s));
    }
}

TEST_CASE("every format is written, with the shortest digits, in any locale", "[write]") {
    const std::locale before = std::locale::global(std::locale(std::locale::classic(), new decimal_comma));
    const test::sample s{"", 2000, 3, {{1500, 1, 0.1}}};
    test::forms<double>(s).for_each([&](const std::string&, const auto& A) {
        CHECK(text_of(A) == "%%MatrixMarket matrix coordinate real general\n2000 3 1\n1501 2 0.1\n");
        CHECK(test::holds(read_back<double>(text_of(A)), s));
    });
    std::locale::global(before);
}

TEST_CASE("random bit patterns survive as a vector", "[write]") {
    std::mt19937_64 engine(1);
    std::vector<double> x{-0.0, 5e-324, -std::numeric_limits<double>::infinity()};
    while (x.size() < 20'000) {
        const auto value = std::bit_cast<double>(engine());
        x.push_back(std::isnan(value) ? 1 : value);
    }
    const std::vector<double> back = qs::read_matrix_market_vector(std::istringstream(text_of(x)));
    REQUIRE(back.size() == x.size());
    CHECK(std::memcmp(back.data(), x.data(), x.size() * sizeof(double)) == 0);
}

TEST_CASE("vectors come as rows, columns or coordinates", "[read]") {
    const std::array values{1, 2, 3, 4, 5, 6};
    const std::string block = text_of(qs::dense_view(values.data(), 2, 3, qs::row_major));
    CHECK(block == "%%MatrixMarket matrix array integer general\n2 3\n1\n4\n2\n5\n3\n6\n");
    CHECK_ERROR(qs::parse_error, ":2: expected a vector",
                qs::read_matrix_market_vector(std::istringstream(block)));
    CHECK(qs::read_matrix_market_vector(
              std::istringstream("%%MatrixMarket matrix coordinate real general\n1 3 2\n1 2 4\n1 2 1\n")) ==
          std::vector<double>{0, 5, 0});
}

TEST_CASE("a symmetry is checked, and one triangle written", "[write]") {
    using enum qs::matrix_symmetry;
    using complex = std::complex<double>;
    for (const auto& kind :
         {std::pair(symmetric, complex(3, 4)), {skew_symmetric, {-3, -4}}, {hermitian, {3, -4}}}) {
        const test::sample s{"", 2, 2, {{0, 1, kind.second}, {1, 0, {3, 4}}}};
        const std::string text = text_of(test::csr_of<complex>(s), {.symmetry = kind.first});
        CHECK(text.ends_with("\n2 2 1\n2 1 3 4\n"));
        CHECK(test::holds(read_back<complex>(text), s));
        CHECK_ERROR(std::invalid_argument, "is not",
                    text_of(test::csr_of<complex>(test::frame(2, 2)), {.symmetry = kind.first}));
    }
}

TEST_CASE("a diagonal must have the symmetry too", "[write]") {
    CHECK_ERROR(std::invalid_argument, "the entry at (1, 0) has no mirror image",
                text_of(qs::coo_matrix<double>(2, 2, {0, 1}, {1, 0}, {1, 2}),
                        {.symmetry = qs::matrix_symmetry::symmetric}));
    CHECK_ERROR(std::invalid_argument, "not skew-symmetric",
                text_of(test::csr_of(test::frame(1, 1)), {.symmetry = qs::matrix_symmetry::skew_symmetric}));
}

TEST_CASE("skew-symmetric output leaves the diagonal out", "[write]") {
    const auto A = test::csr_of({"", 2, 2, {{0, 0, 0}, {0, 1, -3}, {1, 0, 3}, {1, 1, 0}}});
    CHECK(text_of(A, {.symmetry = qs::matrix_symmetry::skew_symmetric}).ends_with("\n2 2 1\n2 1 3\n"));
}

TEST_CASE("subnormal long doubles survive as a vector", "[write]") {
    using limits = std::numeric_limits<long double>;
    const std::vector<long double> x{limits::denorm_min(), -limits::min() / 3, limits::max(), 1.0L / 3};
    CHECK((qs::read_matrix_market_vector<long double>(std::istringstream(text_of(x))) == x));
}

TEST_CASE("gzip is written on request, or for a name that ends in .gz", "[write]") {
    const test::scratch_folder folder;
    const test::sample s = test::grid(130, test::values::distinct);
#if defined(QUADSPARSE_WITH_ZLIB)
    qs::write_matrix_market(folder.path / "a.mtx.gz", test::csr_of(s));
    const std::string packed = test::contents_of(folder.path / "a.mtx.gz");
    CHECK(packed.starts_with("\x1f\x8b"));
    CHECK((packed == text_of(test::csr_of(s), {.gzip = true})));
    CHECK(test::holds(read_back<double>(packed), s));
#else
    CHECK_ERROR(std::invalid_argument, "no zlib",
                qs::write_matrix_market(folder.path / "a.mtx.gz", test::csr_of(s)));
    CHECK(folder.files() == 0);
#endif
}

TEST_CASE("a target that cannot be written is an error", "[write]") {
    const test::scratch_folder folder;
    const auto A = test::csr_of(test::frame(2, 2));
    CHECK_ERROR(std::system_error, "cannot write", qs::write_matrix_market(folder.path / "no" / "a.mtx", A));
    CHECK_ERROR(std::system_error, "cannot write", qs::write_matrix_market(folder.path, A));
    CHECK_ERROR(std::system_error, "cannot write", qs::write_matrix_market(std::ofstream(), A));
}

#if defined(__linux__)
TEST_CASE("a write that fails half way leaves the old file whole", "[write]") {
    const test::scratch_folder folder;
    const fs::path path = folder.path / "a.mtx";
    std::ofstream(path) << "old";
    const auto A = test::csr_of(test::grid(130, test::values::distinct));
    // A limit on the size of files stands in for a full disk.
    rlimit before{};
    getrlimit(RLIMIT_FSIZE, &before);
    const rlimit small{100'000, before.rlim_max};
    std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &small);
    const std::string message =
        test::message_of<std::system_error>([&] { qs::write_matrix_market(path, A); });
    setrlimit(RLIMIT_FSIZE, &before);
    CHECK(test::contains(message, "cannot write"));
    CHECK(test::contents_of(path) == "old");
    CHECK(folder.files() == 1);
}

TEST_CASE("a file that the process has open is appended to through its descriptor", "[write]") {
    const test::scratch_folder folder;
    std::ofstream(folder.path / "log") << "old";
    std::FILE* const log = std::fopen((folder.path / "log").c_str(), "a");
    qs::write_matrix_market("/dev/fd/" + std::to_string(fileno(log)), std::vector{1.0});
    std::fclose(log);
    CHECK(test::contents_of(folder.path / "log").starts_with("old%%MatrixMarket"));
}

TEST_CASE("standard output that goes to a file keeps its order", "[write]") {
    const test::scratch_folder folder;
    std::fflush(stdout);
    const int terminal = dup(STDOUT_FILENO);
    std::FILE* const file = std::fopen((folder.path / "out").c_str(), "w");
    dup2(fileno(file), STDOUT_FILENO);
    std::fclose(file);
    std::printf("before ");
    qs::write_matrix_market("/dev/stdout", std::vector{1.0});
    std::printf("after");
    std::fflush(stdout);
    dup2(terminal, STDOUT_FILENO);
    close(terminal);
    CHECK(test::contents_of(folder.path / "out") == "before " + text_of(std::vector{1.0}) + "after");
}

TEST_CASE("a file is replaced whatever path names it, and a loop of links is not", "[write]") {
    const test::scratch_folder folder;
    std::ofstream(folder.path / "a.mtx") << "old";
    fs::create_hard_link(folder.path / "a.mtx", folder.path / "hard.mtx");
    qs::write_matrix_market("/proc/self/cwd" / fs::relative(folder.path / "a.mtx"), std::vector{1.0});
    CHECK(test::contents_of(folder.path / "a.mtx") == text_of(std::vector{1.0}));
    CHECK(test::contents_of(folder.path / "hard.mtx") == "old");

    fs::create_symlink("loop", folder.path / "loop");
    CHECK_ERROR(std::system_error, "cannot write",
                qs::write_matrix_market(folder.path / "loop", std::vector{1.0}));
    CHECK(fs::is_symlink(folder.path / "loop"));
}

TEST_CASE("replacing a file keeps its owner and its group", "[write]") {
    const test::scratch_folder folder;
    const fs::path path = folder.path / "a.mtx";
    std::ofstream(path) << "old";
    // Only root can give a file away. Others can give it to another of their groups.
    std::vector<gid_t> groups(1024);
    groups.resize(static_cast<std::size_t>(std::max(getgroups(1024, groups.data()), 0)));
    std::erase(groups, getegid());
    const uid_t owner = geteuid() == 0 ? 1234 : geteuid();
    const gid_t group = geteuid() == 0 ? 567 : groups.empty() ? getegid() : groups[0];
    if (group == getegid()) {
        WARN("this user has one group, so only that can be checked");
    }
    REQUIRE(chown(path.c_str(), owner, group) == 0);
    qs::write_matrix_market(path, std::vector{1.0});
    struct stat status{};
    REQUIRE(stat(path.c_str(), &status) == 0);
    CHECK((status.st_uid == owner && status.st_gid == group));
    CHECK(test::contents_of(path) == text_of(std::vector{1.0}));
}

TEST_CASE("replacing a file keeps its permissions and the links to it", "[write]") {
    const test::scratch_folder folder;
    std::ofstream(folder.path / "a.mtx") << "old";
    fs::permissions(folder.path / "a.mtx", fs::perms::owner_read | fs::perms::owner_write);
    fs::create_symlink("a.mtx", folder.path / "link.mtx");
    qs::write_matrix_market(folder.path / "link.mtx", test::csr_of(test::frame(2, 2)));
    CHECK(fs::is_symlink(folder.path / "link.mtx"));
    CHECK(fs::status(folder.path / "a.mtx").permissions() ==
          (fs::perms::owner_read | fs::perms::owner_write));
    CHECK(qs::read_matrix_market(folder.path / "a.mtx").nnz() == 4);
}
#endif
