#pragma once

// What the names in an edge list's header say of its columns.

#include <quadsparse/io/edge_list_options.hpp>
#include <quadsparse/io/market_header.hpp>

namespace quadsparse::detail {

/// NetworkX's `attributes` are a Python dictionary, which may hold the weight.
enum class edge_column : std::uint8_t { source, target, weight, attributes, skipped };

/// Whether a list of words, with a space before and after each, has this one.
inline bool lists(std::string_view words, const std::string& word) {
    return words.find(" " + word + " ") != std::string_view::npos;
}

class edge_header {
public:
    edge_header(std::vector<std::string> names, const edge_list_options& options)
        : names_(std::move(names)), options_(options) {
        for (const std::string& name : names_) {
            std::string& key = keys_.emplace_back(lower_case(name));
            std::erase_if(key, [](char c) {
                return std::string_view(" _-.:#()<>[]").find(c) != std::string_view::npos;
            });
        }
    }

    [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

    /// Whether it has the columns that the options name, or else usual names for both ids.
    [[nodiscard]] bool names_ids() const {
        for (const std::string* given :
             {&options_.source_column, &options_.target_column, &options_.weight_column}) {
            if (!given->empty()) {
                return called(*given) != none;
            }
        }
        return usual_ids().are_known();
    }

    /// Whether the names say which end is which, as no node's name would.
    [[nodiscard]] bool names_direction() const { return directed_ids().are_known(); }
    /// Whether the first two names are one word with a 1 and a 2, as gene1 and gene2 are.
    [[nodiscard]] bool starts_with_numbered_pair() const {
        return numbered_ids(/*any_stem=*/true).source == 0 && keys_[0].size() > 2 && keys_[0].ends_with('1');
    }
    [[nodiscard]] bool names_time() const {
        return std::ranges::any_of(
            keys_, [](const std::string& key) { return lists(" time timestamp unixts ts date year ", key); });
    }
    [[nodiscard]] bool names_weight() const { return usual_weight() != none; }

    /// Throws line_error where the names leave doubt.
    [[nodiscard]] std::vector<edge_column> columns() const {
        std::size_t weight =
            options_.weight_column.empty() ? usual_weight() : required(options_.weight_column);
        ends ids = usual_ids();
        if (!options_.source_column.empty() || !options_.target_column.empty()) {
            const std::size_t source =
                options_.source_column.empty() ? ids.source : required(options_.source_column);
            const std::size_t target =
                options_.target_column.empty() ? ids.target : required(options_.target_column);
            ids = {source == target && options_.source_column.empty() ? none : source,
                   source == target && options_.target_column.empty() ? none : target};
        }
        complete(ids, weight);
        if (!ids.are_known() || ids.source == ids.target) {
            refuse("which columns hold the two ids",
                   "name them with {.source_column = \"...\", .target_column = \"...\"}");
        }
        std::vector<edge_column> columns(names_.size(), edge_column::skipped);
        columns[ids.source] = edge_column::source;
        columns[ids.target] = edge_column::target;
        weight = weight == ids.source || weight == ids.target ? none : weight;
        if (!options_.ignore_weights && weight < names_.size()) {
            columns[weight] = edge_column::weight;
        } else if (!options_.ignore_weights) {
            for (std::size_t k = 0; k < names_.size(); ++k) {
                if (columns[k] == edge_column::skipped && may_be_weight(keys_[k])) {
                    refuse(
                        join("whether ", quote(names_[k]), " is the weight"),
                        "name the weight with {.weight_column = \"...\"}, or pass {.ignore_weights = true}");
                }
            }
        }
        return columns;
    }

    [[noreturn]] void refuse(const std::string& doubt, const char* advice) const {
        constexpr std::size_t most = 12;
        std::string listed;
        for (std::size_t k = 0; k < std::min<>(names_.size(), most); ++k) {
            listed += (k == 0 ? "" : ", ") + quote(names_[k]);
        }
        fail<line_error>("the header has the names ", listed, names_.size() > most ? " and more" : "",
                         ", which do not tell ", doubt, "; ", advice);
    }

private:
    static constexpr std::size_t none = SIZE_MAX;
    static constexpr std::size_t several = SIZE_MAX - 1;

    struct ends {
        std::size_t source = none;
        std::size_t target = none;

        [[nodiscard]] bool are_known() const { return source < several && target < several; }
    };

    /// The one column that passes the test.
    [[nodiscard]] std::size_t only(function_ref<bool(std::size_t)> test) const {
        std::size_t found = none;
        for (std::size_t k = 0; k < names_.size(); ++k) {
            found = !test(k) ? found : found == none ? k : several;
        }
        return found;
    }

    [[nodiscard]] std::size_t called(const std::string& name) const {
        return only([&, lower = lower_case(name)](std::size_t k) { return lower_case(names_[k]) == lower; });
    }

    [[nodiscard]] std::size_t required(const std::string& name) const {
        const std::size_t found = called(name);
        if (found >= several) {
            refuse(join("which column is ", quote(name)), "an option must name one of them");
        }
        return found;
    }

    /// "FromNodeId" and "id_from" both mean "from".
    static std::string bare(std::string_view key) {
        for (const std::string_view affix : {"ids", "id", "index", "idx", "node", "vertex"}) {
            key.remove_suffix(key.ends_with(affix) ? affix.size() : 0);
            key.remove_prefix(key.starts_with(affix) ? affix.size() : 0);
        }
        return std::string(key);
    }

    [[nodiscard]] std::size_t usual_weight() const {
        const std::size_t plain =
            only([&](std::size_t k) { return lists(" weight weights edgeweight wt wgt ", keys_[k]); });
        return plain != none || names_.size() < 3
                   ? plain
                   : only([&](std::size_t k) { return lists(" w value values val ", keys_[k]); });
    }

    /// A quantity that users often mean as the weight, and often do not.
    static bool may_be_weight(const std::string& key) {
        for (const std::string_view part :
             {"weight", "value", "cost", "distance", "length", "score", "rating", "capacity", "strength",
              "amount", "similarity", "probability", "frequency", "resistance", "conductance"}) {
            if (key.find(part) != std::string::npos) {
                return true;
            }
        }
        return lists(" w wt wgt val v x n data dist count counts freq sign flow ", key);
    }

    [[nodiscard]] ends ids_called(std::string_view sources, std::string_view targets) const {
        return {only([&](std::size_t k) { return lists(sources, bare(keys_[k])); }),
                only([&](std::size_t k) { return lists(targets, bare(keys_[k])); })};
    }

    /// Plain words, or else one name with each of two such words, as in src_ip and dst_ip.
    [[nodiscard]] ends directed_ids() const {
        const ends plain = ids_called(" source sources src from origin sender ",
                                      " target targets tgt trg dst dest destination to receiver recipient ");
        const auto with_word = [&](std::string_view word) {
            return only(
                [&](std::size_t k) { return keys_[k].starts_with(word) || keys_[k].ends_with(word); });
        };
        for (const auto& [source, target] : {std::pair("source", "target"),
                                             {"src", "dst"},
                                             {"src", "dest"},
                                             {"src", "tgt"},
                                             {"from", "to"},
                                             {"origin", "dest"}}) {
            const ends found{with_word(source), with_word(target)};
            if (plain.source == none && plain.target == none && found.source != none &&
                found.target != none) {
                return found;
            }
        }
        return plain;
    }

    [[nodiscard]] ends usual_ids() const {
        const ends directed = directed_ids();
        for (const ends found :
             {directed, ids_called(" u ", " v "), ids_called(" i row rows ", " j col cols column "),
              numbered_ids(/*any_stem=*/false)}) {
            if (found.source != none && found.target != none) {
                return found;
            }
        }
        return directed;
    }

    /// Two names that differ only in a last 1 and 2, 0 and 1, or a and b. With a third, as in V1, V2, V3,
    /// they only count the columns.
    [[nodiscard]] ends numbered_ids(bool any_stem) const {
        const auto is_numbered = [&](std::size_t k) {
            const std::string& key = keys_[k];
            return !key.empty() && !key.starts_with("unnamed") &&
                   lists(" 0 1 2 3 a b c ", key.substr(key.size() - 1)) &&
                   (any_stem || (key.size() > 1 && bare(key.substr(0, key.size() - 1)).empty()));
        };
        std::vector<std::pair<std::string, std::size_t>> sorted;
        for (std::size_t k = 0; k < keys_.size(); ++k) {
            if (is_numbered(k)) {
                sorted.emplace_back(keys_[k], k);
            }
        }
        std::sort(sorted.begin(), sorted.end());
        ends found;
        for (std::size_t k = 1; k < sorted.size(); ++k) {
            std::string next = sorted[k - 1].first;
            ++next.back();
            if (next == sorted[k].first) {
                found = found.source == none ? ends{sorted[k - 1].second, sorted[k].second}
                                             : ends{several, several};
            }
        }
        return found;
    }

    /// Ids with names of their own are known where no other columns could hold them.
    void complete(ends& ids, std::size_t weight) const {
        std::vector<std::size_t> left;
        for (std::size_t k = 0; k < names_.size(); ++k) {
            const std::string& key = keys_[k];
            const bool is_other = may_be_weight(key) || key.starts_with("unnamed") ||
                                  key.starts_with("edge") || key.starts_with("time") ||
                                  lists("  index label type date datetime year ts t t0 t1 t2 ", key);
            if (k != ids.source && k != ids.target && k != weight && (!is_other || names_.size() == 2)) {
                left.push_back(k);
            }
        }
        if (ids.source == none && ids.target == none) {
            ids = left.size() == 2 ? ends{left[0], left[1]} : ids;
            // Beside two further columns, such a pair may be times or attributes.
            for (const ends pair : {ids_called(" start ", " end "), numbered_ids(/*any_stem=*/true)}) {
                const bool fits =
                    std::ranges::count(left, pair.source) + std::ranges::count(left, pair.target) == 2;
                ids = fits && left.size() <= 3 ? pair : ids;
            }
        } else if ((ids.source == none) != (ids.target == none) && left.size() == 1) {
            (ids.source == none ? ids.source : ids.target) = left[0];
        }
    }

    std::vector<std::string> names_;
    /// In lower case, with no spaces or punctuation.
    std::vector<std::string> keys_;
    const edge_list_options& options_;
};

} // namespace quadsparse::detail
