#include "harness/outcome.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <iomanip>
#include <limits>
#include <sstream>
#include <string_view>

namespace bench {
namespace {

using row = std::vector<std::string>;
using figure = std::function<double(const outcome&)>;

/// Stands for a figure that does not apply.
constexpr double none = std::numeric_limits<double>::quiet_NaN();

std::string fixed(double value, int digits) {
    std::ostringstream text;
    text << std::fixed << std::setprecision(digits) << value;
    return std::isnan(value) ? "" : std::isinf(value) ? "never" : text.str();
}

/// Leaves out the columns that are empty below the heading.
void print_table(std::ostream& out, std::vector<row> rows) {
    std::vector<std::size_t> widths(rows.front().size());
    row rule;
    for (std::size_t c = 0; c < widths.size(); ++c) {
        for (const row& r : std::span(rows).subspan(1)) {
            widths[c] = r[c].empty()
                            ? widths[c]
                            : std::max({widths[c], r[c].size(), rows.front()[c].size(), std::size_t{3}});
        }
        rule.push_back(std::string(std::max<std::size_t>(widths[c], 1) - 1, '-') + (c == 0 ? "-" : ":"));
    }
    rows.insert(rows.begin() + 1, rule);
    for (const row& r : rows) {
        for (std::size_t c = 0; c < widths.size(); ++c) {
            if (widths[c] > 0) {
                out << "| " << (c == 0 ? std::left : std::right) << std::setw(static_cast<int>(widths[c]))
                    << r[c] << ' ';
            }
        }
        out << "|\n";
    }
    out << '\n';
}

double seconds(const measurement* m) {
    return m == nullptr ? none : m->seconds();
}

double gflops(const outcome& o, const measurement* m) {
    return o.flops == 0 ? none : o.flops / seconds(m) / 1e9;
}

double bytes_per_entry(const outcome& o, const measurement* m) {
    return m == nullptr || m->bytes == 0 ? none : static_cast<double>(m->bytes) / o.entries;
}

/// In plain CSR products. Less than half of one is only the cost of making a handle.
double setup_cost(const outcome& o, const measurement* m) {
    const double cost = m == nullptr || o.flops == 0 ? none : m->setup_seconds / seconds(o.named(plain_csr));
    return cost < 0.5 ? none : cost;
}

const measurement* our_csr(const outcome& o) {
    return o.named(threaded_simd_csr) != nullptr ? o.named(threaded_simd_csr) : o.named(simd_csr);
}

const measurement* headline(const outcome& o) {
    return o.fastest({role::headline});
}

double headline_ratio(const outcome& o) {
    return seconds(o.fastest_peer()) / seconds(headline(o));
}

/// After how many products the set-up has been won back from our own CSR product.
double payback(const outcome& o) {
    const double saved = seconds(our_csr(o)) - seconds(headline(o));
    return std::isnan(saved) ? none : headline(o)->setup_seconds / std::max(saved, 0.0);
}

double geometric_mean(std::span<const outcome> outcomes, const figure& of) {
    double logs = 0;
    double count = 0;
    for (const outcome& o : outcomes) {
        if (const double value = of(o); std::isfinite(value)) {
            logs += std::log(value);
            ++count;
        }
    }
    return count == 0 ? none : std::exp(logs / count);
}

double extreme(std::span<const outcome> outcomes, const figure& of, double (*pick)(double, double)) {
    double found = none;
    for (const outcome& o : outcomes) {
        found = pick(found, of(o));
    }
    return found;
}

struct column {
    std::string heading;
    int digits;
    figure of;
};

void print_matrices(std::ostream& out, std::span<const outcome> outcomes,
                    const std::vector<column>& columns) {
    std::vector<row> rows{{"matrix", "entries", "fastest peer"}};
    const auto add_means = [&](const std::string& name, std::span<const outcome> some) {
        rows.push_back({name, "", ""});
        for (const column& c : columns) {
            rows.back().push_back(fixed(geometric_mean(some, c.of), c.digits));
        }
    };
    for (const column& c : columns) {
        rows.front().push_back(c.heading);
    }
    std::vector<outcome> coded;
    std::vector<outcome> distinct;
    for (const outcome& o : outcomes) {
        const bool is_coded = headline(o) != nullptr && headline(o)->coded;
        (is_coded ? coded : distinct).push_back(o);
        rows.push_back({o.matrix + (is_coded ? " (c)" : ""), fixed(o.entries, 0),
                        o.fastest_peer() != nullptr ? o.fastest_peer()->name : ""});
        for (const column& c : columns) {
            rows.back().push_back(fixed(c.of(o), c.digits));
        }
    }
    if (!coded.empty() && !distinct.empty()) {
        add_means("distinct values", distinct);
        add_means("coded values (c)", coded);
    }
    add_means("geometric mean", outcomes);
    print_table(out, rows);
}

std::vector<column> headline_columns() {
    return {
        {"peer GF/s", 2, [](const outcome& o) { return gflops(o, o.fastest_peer()); }},
        {"our GF/s", 2, [](const outcome& o) { return gflops(o, headline(o)); }},
        {"our ms", 3, [](const outcome& o) { return o.flops == 0 ? seconds(headline(o)) * 1e3 : none; }},
        {"ratio", 2, headline_ratio},
        {"B/entry", 1, [](const outcome& o) { return bytes_per_entry(o, headline(o)); }},
        {"set-up", 0, [](const outcome& o) { return setup_cost(o, headline(o)); }},
        {"pays after", 0, payback},
        {"memory %", 0,
         [](const outcome& o) {
             const double moved = bytes_per_entry(o, headline(o)) * o.entries + o.vector_bytes;
             const measurement* const limit = o.named(plain_read);
             return 100 * moved / seconds(headline(o)) * seconds(limit) /
                    (bytes_per_entry(o, limit) * o.entries);
         }},
        {"cost", 1,
         [](const outcome& o) {
             return o.flops == 0 ? seconds(headline(o)) / seconds(o.named(plain_csr)) : none;
         }},
        {"CSR ratio", 2,
         [](const outcome& o) { return seconds(o.fastest({role::peer})) / seconds(our_csr(o)); }},
    };
}

std::vector<std::string> contender_names(std::span<const outcome> outcomes) {
    std::vector<std::string> names;
    for (const outcome& o : outcomes) {
        for (const measurement& m : o.measurements) {
            if (std::ranges::count(names, m.name) == 0) {
                names.push_back(m.name);
            }
        }
    }
    return names;
}

void print_contenders(std::ostream& out, std::span<const outcome> outcomes) {
    std::vector<row> rows{
        {"contender", "matrices", "GF/s", "B/entry", "set-up", "cost", "highest", "ratio", "lowest"}};
    for (const std::string& name : contender_names(outcomes)) {
        const auto mean = [&](double (*of)(const outcome&, const measurement*)) {
            return geometric_mean(outcomes, [&](const outcome& o) { return of(o, o.named(name)); });
        };
        const figure ratio = [&](const outcome& o) {
            return seconds(o.fastest_peer()) / seconds(o.named(name));
        };
        const figure cost = [&](const outcome& o) {
            return seconds(o.named(name)) / seconds(o.named(plain_csr));
        };
        const auto runs =
            std::ranges::count_if(outcomes, [&](const outcome& o) { return o.named(name) != nullptr; });
        rows.push_back({name, std::to_string(runs), fixed(mean(gflops), 2), fixed(mean(bytes_per_entry), 1),
                        fixed(mean(setup_cost), 0), fixed(geometric_mean(outcomes, cost), 2),
                        fixed(extreme(outcomes, cost, std::fmax), 2),
                        fixed(geometric_mean(outcomes, ratio), 2),
                        fixed(extreme(outcomes, ratio, std::fmin), 2)});
    }
    print_table(out, rows);
}

} // namespace

void print_summary(std::ostream& out, std::span<const outcome> outcomes) {
    std::ostringstream speeds;
    std::ostringstream paybacks;
    std::string_view joint;
    for (const std::vector<outcome>& group : group_by_title(outcomes)) {
        const outcome& o = group.front();
        const std::string threads = " on" + o.title.substr(o.title.rfind(',') + 1);
        speeds << joint;
        if (o.fastest_peer() == nullptr) {
            speeds << "had no peer";
        } else {
            speeds << "is " << fixed(headline_ratio(o), 1) << " times as fast as " << o.fastest_peer()->name;
        }
        speeds << threads;
        paybacks << joint;
        if (std::isfinite(payback(o))) {
            paybacks << "pays after " << fixed(payback(o), 0) << " products";
        } else {
            paybacks << "does not pay";
        }
        paybacks << threads;
        joint = ", and ";
    }
    out << "On " << outcomes.front().matrix << ", the product " << speeds.str() << ".\n"
        << "Against quadsparse's own CSR, which needs no set-up, to_qcsr " << paybacks.str() << ".\n";
}

void print_tables(std::ostream& out, std::span<const outcome> outcomes, bool detail) {
    for (const std::vector<outcome>& group : group_by_title(outcomes)) {
        out << "\n### " << group.front().title << "\n\n";
        print_matrices(out, group, headline_columns());
        print_contenders(out, group);
        if (detail) {
            std::vector<column> columns;
            for (const std::string& name : contender_names(group)) {
                columns.push_back({name, 2, [name](const outcome& o) { return gflops(o, o.named(name)); }});
            }
            print_matrices(out, group, columns);
        }
    }
    out << "ratio: speed over the fastest peer's; \"our\" is tuned QCSR for a product. GF/s: GFLOP/s.\n"
           "CSR ratio: our CSR over the fastest peer that needs no set-up.\n"
           "set-up, cost: time in plain CSR products. pays after: products until QCSR has overtaken our "
           "CSR.\n"
           "memory %: for a large matrix, our bytes a second over those of a plain read in the same "
           "rounds.\n";
}

} // namespace bench
