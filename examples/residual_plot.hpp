#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <ostream>
#include <string>
#include <vector>

/// One method's way down.
struct residual_curve {
    /// It is written into the picture as it is.
    std::string name;
    /// Seconds, and the residual then.
    std::vector<std::array<double, 2>> points;
};

/// Draws residuals, on a logarithmic axis down to `lowest`, against time.
inline void write_residual_plot(std::ostream& out, const std::vector<residual_curve>& curves, double lowest) {
    constexpr std::array colours{"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#555555"};
    constexpr double left = 60;
    constexpr double top = 20;
    constexpr double width = 520;
    constexpr double height = 360;
    const int decades =
        std::clamp(static_cast<int>(std::ceil(-std::log10(std::max(lowest, 1e-17)))), 1, 17) + 1;
    double longest = 1e-6;
    for (const residual_curve& curve : curves) {
        longest = std::max(longest, curve.points.empty() ? 0 : curve.points.back()[0]);
    }
    const double power = std::pow(10, std::floor(std::log10(longest)));
    const double tick = power * (longest < 2 * power ? 0.25 : longest < 5 * power ? 0.5 : 1);
    const auto x_of = [&](double seconds) { return left + width * seconds / longest; };
    const auto y_of = [&](double exponent) {
        return top + height * std::clamp((1 - exponent) / decades, 0.0, 1.0);
    };
    const auto label = [&](double x, double y, const char* anchor, const char* colour) -> std::ostream& {
        return out << "<text x='" << x << "' y='" << y << "' text-anchor='" << anchor << "' fill='" << colour
                   << "'>";
    };

    out << "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 960 430' font-family='sans-serif' "
           "font-size='13'>\n"
        << "<rect width='960' height='430' fill='white'/>\n";
    for (int exponent = 0; exponent > -decades; --exponent) {
        out << "<path d='M" << left << ' ' << y_of(exponent) << 'h' << width << "' stroke='#ddd'/>";
        label(left - 6, y_of(exponent) + 4, "end", "black") << "1e" << exponent << "</text>\n";
    }
    for (int step = 0; step * tick <= longest; ++step) {
        out << "<path d='M" << x_of(step * tick) << ' ' << top << 'v' << height << "' stroke='#ddd'/>";
        label(x_of(step * tick), top + height + 18, "middle", "black") << step * tick << "</text>\n";
    }
    label(left + width / 2, top + height + 40, "middle", "black")
        << "|b - A x| / |b| against seconds, set-up included</text>\n";
    for (std::size_t c = 0; c < curves.size(); ++c) {
        const char* const colour = colours[c % colours.size()];
        out << "<polyline fill='none' stroke-width='2' stroke='" << colour << "' points='";
        for (const auto& [seconds, residual] : curves[c].points) {
            out << x_of(seconds) << ',' << (std::isnan(residual) ? top : y_of(std::log10(residual))) << ' ';
        }
        out << "'/>\n";
        label(left + width + 16, top + 20 * static_cast<double>(c + 1), "start", colour)
            << curves[c].name << "</text>\n";
    }
    out << "</svg>\n";
}
