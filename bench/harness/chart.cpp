#include "harness/outcome.hpp"

#include <quadsparse/io/stream/xml_text.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <iomanip>

namespace bench {
namespace {

using quadsparse::detail::xml_text;

constexpr std::array<const char*, 4> colours{"#0072b2", "#e69f00", "#009e73", "#cc79a7"};
constexpr double left = 60;
constexpr double plot_height = 240;
constexpr double bar_width = 9;

struct bar {
    std::size_t series;
    std::string matrix;
    double ratio;
};

void write_text(std::ostream& out, double x, double y, const std::string& attributes,
                const std::string& text) {
    out << "<g transform='translate(" << x << ' ' << y << ")'><text " << attributes << '>' << xml_text(text)
        << "</text></g>\n";
}

} // namespace

void write_chart(std::ostream& out, std::span<const outcome> outcomes) {
    const std::vector<std::vector<outcome>> groups = group_by_title(outcomes);
    std::vector<bar> bars;
    for (std::size_t series = 0; series < groups.size(); ++series) {
        const std::size_t first = bars.size();
        for (const outcome& o : groups[series]) {
            if (const measurement* ours = o.fastest({role::headline});
                ours != nullptr && o.fastest_peer() != nullptr) {
                bars.push_back({series, o.matrix, o.fastest_peer()->seconds() / ours->seconds()});
            }
        }
        std::ranges::sort(std::span(bars).subspan(first), {}, &bar::ratio);
    }
    std::vector<std::string> matrices;
    double highest = 2;
    for (const bar& b : bars) {
        highest = std::max(highest, std::ceil(b.ratio));
        if (std::ranges::count(matrices, b.matrix) == 0) {
            matrices.push_back(b.matrix);
        }
    }
    const double slot = bar_width * static_cast<double>(groups.size()) + 6;
    const double right = left + std::max(400.0, slot * static_cast<double>(matrices.size()));
    const double bottom = 44 + 16 * static_cast<double>(groups.size()) + plot_height;
    const auto y_of = [&](double ratio) { return bottom - plot_height * ratio / highest; };

    out << std::fixed << std::setprecision(1) << "<svg xmlns='http://www.w3.org/2000/svg' width='"
        << right + 20 << "' height='" << bottom + 100 << "' font-family='sans-serif' font-size='12'>\n"
        << "<rect width='100%' height='100%' fill='white'/>\n";
    write_text(out, left, 20, "font-size='15'", "Speed of quadsparse over the fastest peer, per matrix");
    for (std::size_t series = 0; series < groups.size(); ++series) {
        const double y = 40 + 16 * static_cast<double>(series);
        out << "<rect x='" << left << "' y='" << y - 10 << "' width='10' height='10' fill='"
            << colours.at(series % colours.size()) << "'/>\n";
        write_text(out, left + 16, y, "", groups[series].front().title);
    }
    for (const bar& b : bars) {
        const auto place = static_cast<double>(std::ranges::find(matrices, b.matrix) - matrices.begin());
        out << "<rect x='" << left + 3 + slot * place + bar_width * static_cast<double>(b.series) << "' y='"
            << y_of(b.ratio) << "' width='" << bar_width << "' height='" << bottom - y_of(b.ratio)
            << "' fill='" << colours.at(b.series % colours.size()) << "'/>\n";
    }
    for (int ratio = 0; ratio <= static_cast<int>(highest); ++ratio) {
        out << "<path d='M" << left << ' ' << y_of(ratio) << 'H' << right << "' stroke='black' opacity='"
            << (ratio == 1 ? 1 : 0.2) << "'/>\n";
        write_text(out, left - 6, y_of(ratio) + 4, "text-anchor='end'",
                   ratio == 1 ? "peer" : std::to_string(ratio) + "x");
    }
    for (std::size_t m = 0; m < matrices.size(); ++m) {
        write_text(out, left + slot * (static_cast<double>(m) + 0.6), bottom + 10,
                   "text-anchor='end' transform='rotate(-55)'", matrices[m]);
    }
    out << "</svg>\n";
}

} // namespace bench
