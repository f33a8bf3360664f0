#pragma once

#include <quadsparse/convert/entries.hpp>
#include <quadsparse/execution/policy.hpp>
#include <quadsparse/io/stream/output.hpp>
#include <quadsparse/io/stream/xml_text.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <vector>

namespace quadsparse {

/// For write_spy_svg().
struct spy_options {
    /// Shown as text, up to its first 200 bytes.
    std::string title = {};
    /// Outlines the leaves of a QCSR matrix.
    bool leaves = true;
};

namespace detail {

/// One side of the picture. Coordinates are whole pixels, so no locale can touch them.
struct spy_axis {
    /// With these limits and the longest path command for each cell and outline, a file stays under 2 MB.
    static constexpr std::size_t max_cells = 320;
    static constexpr std::size_t max_pixels = 640;

    std::size_t size;
    std::size_t pixels;
    std::size_t cells;

    /// A side that would be too thin to see is stretched.
    spy_axis(std::size_t side, std::size_t longest)
        : size(std::max<std::size_t>(side, 1)),
          pixels(std::max<>(max_pixels / 10, scale(size, std::max<>(longest, size), max_pixels))),
          cells(std::min<>({size, max_cells, pixels / 2})) {}

    static std::size_t scale(std::size_t position, std::size_t from, std::size_t to) {
        return position <= SIZE_MAX / max_pixels ? position * to / from
                                                 : position / max_pixels * to / (from / max_pixels);
    }
    [[nodiscard]] std::size_t cell_of(std::size_t position) const {
        return std::min<>(cells - 1, scale(position, size, cells));
    }
    [[nodiscard]] std::size_t pixel_of(std::int64_t position) const {
        return scale(as_size(position), size, pixels);
    }
};

/// Marks above the picture, or to its left, at up to six round indices.
inline std::string spy_ticks(const spy_axis& side, bool down) {
    const std::size_t most = std::clamp<std::size_t>(side.pixels / 100, 1, 6);
    std::size_t step = 1;
    for (int turn = 0; (side.size - 1) / step >= most && step <= SIZE_MAX / 4; ++turn) {
        step = turn % 3 == 1 ? step / 2 * 5 : step * 2;
    }
    std::string svg;
    for (std::size_t tick = 0; tick <= (side.size - 1) / step; ++tick) {
        const std::size_t index = tick * step;
        const std::size_t pixel =
            spy_axis::scale(index, side.size, side.pixels) + side.pixels / side.size / 2;
        const std::string label = step >= 1'000'000'000'000 && index > 0
                                      ? join(index / 1'000'000'000'000, "e12")
                                  : step >= 1'000'000 && index > 0 ? join(index / 1'000'000, "e6")
                                                                   : join(index);
        svg += down ? join("<path stroke='#888' d='M-5 ", pixel, "h5'/><text x='-8' y='", pixel + 4,
                           "' text-anchor='end'>", label, "</text>\n")
                    : join("<path stroke='#888' d='M", pixel, " -5v5'/><text x='", pixel,
                           "' y='-9' text-anchor='middle'>", label, "</text>\n");
    }
    return svg;
}

/// The cells as horizontal strokes, in one path for each shade.
/// Shades follow the logarithm of a cell's count.
template <any_matrix Matrix>
std::string spy_cells(const Matrix& A, const spy_axis& down, const spy_axis& across) {
    constexpr std::size_t shades = 8;
    std::vector<std::size_t> counts(down.cells * across.cells);
    for_each_stored(A, [&](std::size_t row, std::size_t col, value_of<Matrix>) {
        ++counts[down.cell_of(row) * across.cells + across.cell_of(col)];
    });
    const bool exact = down.cells == down.size && across.cells == across.size;
    const double darkest = std::log(static_cast<double>(*std::max_element(counts.begin(), counts.end())));
    const auto shade_of = [&](std::size_t count) {
        const double depth = exact || darkest <= 0 ? 1 : std::log(static_cast<double>(count)) / darkest;
        return count == 0 ? shades : static_cast<std::size_t>(std::lround(depth * (shades - 1)));
    };
    std::array<std::string, shades + 1> paths;
    for (std::size_t row = 0; row < down.cells; ++row) {
        for (std::size_t first = 0, last = 0; first < across.cells; first = last) {
            const std::size_t shade = shade_of(counts[row * across.cells + first]);
            while (last < across.cells && shade_of(counts[row * across.cells + last]) == shade) {
                ++last;
            }
            paths[shade] += join("M", first, " ", row, "h", last - first);
        }
    }
    std::string svg =
        join("<svg width='", across.pixels, "' height='", down.pixels, "' viewBox='0 -0.5 ", across.cells,
             " ", down.cells, "' preserveAspectRatio='none' shape-rendering='crispEdges'>\n");
    for (std::size_t shade = 0; shade < shades; ++shade) {
        const std::size_t grey = 196 - 26 * shade;
        svg += paths[shade].empty()
                   ? ""
                   : join("<path stroke='rgb(", grey, ",", grey, ",", grey, ")' d='", paths[shade], "'/>\n");
    }
    return svg + "</svg>\n";
}

/// The outlines of the leaves, and a legend from `legend_y` down.
template <number Value, integer Index>
std::string spy_leaves(const qcsr_matrix<Value, Index>& Q, const spy_axis& down, const spy_axis& across,
                       std::size_t legend_y) {
    constexpr auto colours = []<class... Encodings>(type_list<Encodings...>) {
        return std::array{Encodings::colour...};
    }(encodings{});
    // More leaves than this cannot be told apart. Each square of 8 pixels then shows one that starts in it.
    constexpr std::size_t max_outlines = 12'000;
    constexpr std::size_t square = 8;
    constexpr std::size_t squares = spy_axis::max_pixels / square + 1;
    const std::vector<qcsr_leaf> leaves = Q.leaves();
    // More than these would hide the pattern, and are drawn faintly.
    constexpr std::size_t max_bold_outlines = 100;
    const bool thinned = leaves.size() > max_outlines;
    std::vector<char> shown(squares * squares);
    std::array<std::string, encodings::size> paths;
    for (const qcsr_leaf& leaf : leaves) {
        const std::size_t x = across.pixel_of(leaf.first_col);
        const std::size_t y = down.pixel_of(leaf.first_row);
        if (!thinned || std::exchange(shown[y / square * squares + x / square], 1) == 0) {
            const std::size_t width =
                std::max<std::size_t>(1, across.pixel_of(leaf.first_col + leaf.cols) - x);
            const std::size_t height =
                std::max<std::size_t>(1, down.pixel_of(leaf.first_row + leaf.rows) - y);
            paths[encodings::position_of(leaf.encoding)] +=
                join("M", x, " ", y, "h", width, "v", height, "h-", width, "z");
        }
    }
    std::string svg =
        join("<text y='", legend_y, "'>", leaves.size(), " leaves", thinned ? " (a sample is drawn)" : "",
             ", each coloured by the encoding that holds most of it:</text>\n");
    for (std::size_t e = 0, x = 0; e < paths.size(); ++e) {
        if (!paths[e].empty()) {
            svg += join("<path fill='none' stroke='", colours[e],
                        leaves.size() > max_bold_outlines ? "' stroke-opacity='0.4' stroke-width='0.4"
                                                          : "' stroke-width='1.5",
                        "' d='", paths[e], "'/>\n<rect x='", x, "' y='", legend_y + 10,
                        "' width='12' height='12' fill='", colours[e], "'/><text x='", x + 18, "' y='",
                        legend_y + 21, "'>", encodings::names[e], "</text>\n");
            x += 120;
        }
    }
    return svg;
}

template <any_matrix Matrix>
struct spy_job : job<file_unit, precompiled_for<Matrix>> {
    static void run(const destination& target, const Matrix& A, const spy_options& options) {

        constexpr std::size_t max_title = 200;
        constexpr bool has_leaves = requires { A.leaves(); };
        const std::size_t longest = as_size(std::max<>(A.rows(), A.cols()));
        const spy_axis down(as_size(A.rows()), longest);
        const spy_axis across(as_size(A.cols()), longest);
        const std::size_t top = options.title.empty() ? 28 : 58;
        const std::size_t height = top + down.pixels + (has_leaves && options.leaves ? 80 : 36);
        const bool shaded = down.cells < down.size || across.cells < across.size;

        std::string svg = join(
            "<svg xmlns='http://www.w3.org/2000/svg' width='752' height='", height, "' viewBox='0 0 752 ",
            height,
            "' font-family='sans-serif' font-size='13'>\n<rect width='100%' height='100%' fill='white'/>\n"
            "<text x='16' y='26' font-size='17'>",
            xml_text(options.title.substr(0, max_title)), "</text>\n<g transform='translate(80 ", top,
            ")'>\n", spy_cells(A, down, across), spy_ticks(down, true), spy_ticks(across, false),
            "<rect width='", across.pixels, "' height='", down.pixels,
            "' fill='none' stroke='#888'/>\n<text y='", down.pixels + 22, "'>", A.rows(), " x ", A.cols(),
            ", ", nnz_of(A), " entries", shaded ? "; darker is denser" : "", "</text>\n");
        if constexpr (has_leaves) {
            svg += options.leaves ? spy_leaves(A, down, across, down.pixels + 42) : "";
        }
        output file(target);
        file.write(svg + "</g>\n</svg>\n");
        file.commit();
    }
};

} // namespace detail

/// Draws the pattern of any matrix, shaded by density when it is large, and a QCSR matrix's leaves.
/// A file is replaced only once the new one is whole. Throws std::system_error if writing fails.
template <detail::output_target Target, detail::any_matrix Matrix>
void write_spy_svg(Target&& target, const Matrix& A, const spy_options& options = {}) {
    detail::function_of<detail::spy_job<Matrix>>()(detail::destination_of(target), A, options);
}

/// A policy is accepted. It runs on one thread.
template <execution_policy Policy, detail::output_target Target, detail::any_matrix Matrix>
void write_spy_svg(const Policy& /*policy*/, Target&& target, const Matrix& A,
                   const spy_options& options = {}) {
    write_spy_svg(target, A, options);
}

} // namespace quadsparse
