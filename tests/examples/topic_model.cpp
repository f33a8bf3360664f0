#include "support/catch.hpp"
#include "support/files.hpp"
#include "topic_model/built_in_corpus.hpp"
#include "topic_model/likelihood.hpp"
#include "topic_model/model.hpp"
#include "topic_model/read_corpus.hpp"
#include "topic_model/top_words.hpp"

#include <quadsparse/algorithms/structure/access.hpp>

#include <set>
#include <thread>

namespace qs = quadsparse;

TEST_CASE("the tree finds what std::upper_bound finds", "[topics]") {
    std::mt19937 engine(1);
    for (const std::size_t size : {1U, 3U, 4U, 8U, 9U, 16U, 64U, 65U, 1000U}) {
        // Whole weights, some of them zero, so that sums are exact and targets hit them.
        std::vector<float> weights(size);
        std::ranges::generate(weights, [&] { return static_cast<float>(engine() % 4); });
        std::vector<float> sums(size);
        std::partial_sum(weights.begin(), weights.end(), sums.begin());
        topics::prefix_tree<xsimd::default_arch> tree(size);
        tree.build(weights);
        int wrong = 0;
        for (int halves = 0; halves <= 2 * static_cast<int>(sums.back()) + 2; ++halves) {
            const float target = static_cast<float>(halves) / 2;
            wrong += std::cmp_equal(tree.find(target),
                                    std::upper_bound(sums.begin(), sums.end() - 1, target) - sums.begin())
                         ? 0
                         : 1;
        }
        CHECK(wrong == 0);
    }
}

TEST_CASE("draws follow the dense formula", "[topics]") {
    constexpr int count = 50;
    constexpr int draws = 100'000;
    constexpr double alpha = 0.7;
    constexpr double beta = 0.4;
    const auto word_count = [](int word, int k) { return (k * (word + 2)) % 5; };
    qs::coo_matrix<float> B(2, count);
    for (int k = 0; k < 2 * count; ++k) {
        if (word_count(k % 2, k / 2) > 0) {
            B.add(k % 2, k / 2, static_cast<float>(word_count(k % 2, k / 2)));
        }
    }
    const topics::word_probabilities P(qs::to_csr(B), beta);
    topics::sampler<xsimd::default_arch> sampler(P, alpha);
    for (const int used : {1, 3, 8, 21}) {
        const int word = used % 2;
        std::vector<int> columns;
        std::vector<float> values;
        std::vector<double> weights(count);
        for (int k = 0; k < count; ++k) {
            const int in_document = k % 2 == 1 && k < 2 * used ? 1 + k % 7 : 0;
            if (in_document > 0) {
                columns.push_back(k);
                values.push_back(static_cast<float>(in_document));
            }
            weights[topics::as_size(k)] = (in_document + alpha) * (word_count(word, k) + beta) /
                                          (word_count(0, k) + word_count(1, k) + 2 * beta);
        }
        sampler.set_word(word);
        sampler.set_document({columns, values});
        std::vector<int> drawn(count);
        for (std::uint64_t draw = 0; draw < draws; ++draw) {
            ++drawn.at(sampler.draw(topics::uniform_at(topics::as_size(used), draw)));
        }
        const double scale = draws / std::accumulate(weights.begin(), weights.end(), 0.0);
        const double chi_square = std::inner_product(
            drawn.begin(), drawn.end(), weights.begin(), 0.0, std::plus<>{},
            [&](int seen, double weight) { return std::pow(seen - scale * weight, 2) / (scale * weight); });
        // With 49 degrees of freedom, chance passes this once in a thousand.
        CHECK(chi_square < 85.4);
        CHECK(sampler.draw(std::nextafter(1.0, 0.0)) < count);
    }
}

TEST_CASE("each thread gets its own share, and together they cover the items", "[topics]") {
    const int threads = qs::parallel(3).threads();
    std::vector<std::thread::id> workers(90);
    topics::for_each_share(
        threads, workers.size(), std::identity{}, [&](std::size_t, std::size_t first, std::size_t last) {
            std::fill(workers.data() + first, workers.data() + last, std::this_thread::get_id());
        });
    CHECK(std::ranges::count(workers, workers.front()) == 90 / threads);
    CHECK(std::ranges::count(workers, workers.back()) == 90 / threads);
    CHECK(std::ranges::count(workers, std::thread::id()) == 0);
}

TEST_CASE("planted topics are recovered, the same on any threads", "[topics]") {
    const topics::split_corpus parts(topics::built_in_corpus().counts);
    const topics::settings chosen{
        .topics = topics::built_in_themes, .alpha = 0.1, .beta = 0.01, .chunk_tokens = 5000};
    topics::model<> one(qs::parallel(1), parts.training, chosen);
    topics::model<> several(qs::parallel(3), parts.training, chosen);
    const auto likelihood = [&] {
        return topics::held_out_likelihood(one.words(), chosen.alpha, parts.seen, parts.unseen);
    };
    // At first, all 32 words are about equally likely.
    CHECK(std::abs(likelihood() + std::log(32)) < 0.1);
    for (int sweep = 0; sweep < 80; ++sweep) {
        for (topics::model<>* model : {&one, &several}) {
            model->draw_topics();
            model->rebuild_counts();
        }
    }
    CHECK(one.documents() == several.documents());
    CHECK(qs::reduce(one.documents(), qs::per_row, 0.0, std::plus<>{}) ==
          qs::reduce(parts.training, qs::per_row, 0.0, std::plus<>{}));
    CHECK(likelihood() > -2.6);
    std::set<int> themes;
    for (const std::vector<int>& words : topics::top_words(one.words(), topics::words_per_theme)) {
        CHECK(std::ranges::min(words) / topics::words_per_theme ==
              std::ranges::max(words) / topics::words_per_theme);
        themes.insert(words[0] / topics::words_per_theme);
    }
    CHECK(themes.size() == topics::built_in_themes);
}

TEST_CASE("a held-out document's tokens alternate between its halves", "[topics]") {
    qs::coo_matrix<int> counts(11, 3);
    counts.add(9, 0, 3);
    counts.add(9, 1, 1);
    counts.add(9, 2, 5);
    counts.add(10, 1, 4);
    const topics::split_corpus parts(qs::to_csr(counts));
    CHECK(parts.seen == qs::csr_matrix<int>(1, 3, {0, 2}, {0, 2}, {2, 3}));
    CHECK(parts.unseen == qs::csr_matrix<int>(1, 3, {0, 3}, {0, 1, 2}, {1, 1, 2}));
    CHECK((parts.training.nnz() == 1 && qs::at(parts.training, 9, 1) == 4));
}

TEST_CASE("a corpus is read as people save it, or refused with the cause", "[topics]") {
    const test::scratch_folder folder;
    const auto read = [&](const std::string& entry, const std::string& words) {
        std::ofstream(folder.path / "a.mtx") << "%%MatrixMarket matrix coordinate real general\n1 3 1\n"
                                             << entry;
        std::ofstream(folder.path / "a.txt", std::ios::binary) << words;
        return topics::read_corpus((folder.path / "a.mtx").string(), (folder.path / "a.txt").string());
    };
    CHECK(read("1 2 4.0", "\xEF\xBB\xBF#tag\r\n new\tyork \r\n\r\n\x1B[0m\r\n\r\n").vocabulary ==
          std::vector<std::string>{"#tag", "new york", "?[0m"});
    for (const char* const with_ids :
         {"2\tc\t9\n0\tnew york\t9\n1\t1984\t9\n", "30\r\n2 c 9\r\n0 new york 9\r\n1 1984 9\r\n",
          "3 c\n1 new york\n2 1984", "2.0 c\n0E+00 new york\n1.0 1984", R"("2","c"
"0","new york"
"1","1984")",
          "c\t2\nnew york\t0\n1984\t1\n", "id,word\n2,c\n0,new york\n1,1984\n"}) {
        CHECK(read("1 2 4", with_ids).vocabulary == std::vector<std::string>{"new york", "1984", "c"});
    }
    CHECK_ERROR(qs::parse_error, "no gap and no repeat", read("1 2 4", "0 a\n1 b\n1 c\n"));
    CHECK_ERROR(qs::parse_error, "but not \"n/a b", read("1 2 4", "0 a\nn/a b\n2 c\n"));
    CHECK_ERROR(qs::parse_error, "2 words, but the matrix has 3", read("1 2 4", "a\nb\n"));
    CHECK_ERROR(qs::parse_error, "(1, 2) is negative", read("1 2 -4", "a\nb\nc"));
    CHECK_ERROR(qs::parse_error, "not a whole number", read("1 2 0.5", "a\nb\nc"));
    CHECK_ERROR(std::overflow_error, "tokens",
                topics::token_layout(qs::csr_matrix<int>(1, 2, {0, 2}, {0, 1}, {INT32_MAX, 1}), 1));
}
