#pragma once

#include <quadsparse/io/record_reader.hpp>

#include <map>

/// x, y and the heading in radians.
using pose = std::array<double, 3>;

/// Where pose `to` was seen from pose `from`.
struct measurement {
    std::size_t from;
    std::size_t to;
    pose seen;
    /// The inverse of its covariance.
    std::array<pose, 3> information;
};

struct pose_graph {
    std::vector<pose> poses;
    std::vector<std::int64_t> ids;
    std::vector<measurement> measurements;
};

/// Reads the VERTEX_SE2 and EDGE_SE2 lines of a g2o file.
inline pose_graph read_pose_graph(const std::string& path) {
    using namespace quadsparse::detail;
    std::ifstream file = open_for_reading(path);
    record_reader reader(file, path);
    pose_graph graph;
    std::map<std::int64_t, std::size_t> places;
    const auto read_place = [&](line_reader& line) {
        const auto found = places.find(line.index<std::int64_t>("an id"));
        return found != places.end() ? found->second : throw line_error("no earlier VERTEX_SE2 has this id");
    };
    const auto read_pose = [](line_reader& line) {
        return pose{line.number<double>("x"), line.number<double>("y"), line.number<double>("the heading")};
    };
    while (reader.read_line([&](line_reader& line) {
        const std::string_view kind = line.at_line_end() ? "" : line.word();
        if (kind == "VERTEX_SE2") {
            graph.ids.push_back(line.index<std::int64_t>("an id"));
            if (!places.emplace(graph.ids.back(), places.size()).second) {
                throw line_error("an earlier VERTEX_SE2 has this id");
            }
            graph.poses.push_back(read_pose(line));
        } else if (kind == "EDGE_SE2") {
            measurement& edge = graph.measurements.emplace_back(
                measurement{read_place(line), read_place(line), read_pose(line), {}});
            for (const auto& [i, j] : {std::pair(0U, 0U), {0, 1}, {0, 2}, {1, 1}, {1, 2}, {2, 2}}) {
                edge.information.at(i).at(j) = edge.information.at(j).at(i) =
                    line.number<double>("the information");
            }
        } else if (!kind.empty() && !(kind == "FIX" && read_place(line) == 0)) {
            fail<line_error>("expected VERTEX_SE2, EDGE_SE2, or FIX of the first pose, but found ",
                             quote(kind));
        }
        line.finish_line("the last number");
    })) {
    }
    if (graph.poses.empty()) {
        reader.refuse(0, "there is no VERTEX_SE2");
    }
    return graph;
}
