#pragma once

#include <cmath>
#include <concepts>
#include <filesystem>
#include <iostream>
#include <map>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

/// A program's file names, and its options, which are written "--name value" or "--name=value".
struct command_line {
    std::vector<std::string> files;
    /// Every option that the program knows, with its default until it is given.
    std::map<std::string, std::string> options;

    /// An option that names something to write. A missing folder is refused now, and not after the work.
    [[nodiscard]] std::string output(const std::string& name) const {
        const std::filesystem::path folder = std::filesystem::path(options.at(name)).parent_path();
        if (!folder.empty() && !std::filesystem::is_directory(folder)) {
            throw std::invalid_argument(name + ": there is no folder " + folder.string());
        }
        return options.at(name);
    }

    [[nodiscard]] bool is_on(const std::string& name) const {
        if (options.at(name) != "yes" && options.at(name) != "no") {
            throw std::invalid_argument(name + " takes yes or no, not \"" + options.at(name) + '"');
        }
        return options.at(name) == "yes";
    }

    template <class Number>
    [[nodiscard]] Number number(const std::string& name, Number lowest, Number highest) const {
        const std::string& text = options.at(name);
        std::istringstream digits(text);
        double value = 0;
        if (!(digits >> value) || !digits.eof() || (std::integral<Number> && std::trunc(value) != value) ||
            !(value >= static_cast<double>(lowest) && value <= static_cast<double>(highest))) {
            std::ostringstream message;
            message << name << " takes a " << (std::integral<Number> ? "whole " : "") << "number from "
                    << lowest << " to " << highest << ", not \"" << text << '"';
            throw std::invalid_argument(message.str());
        }
        return static_cast<Number>(value);
    }
};

/// Calls run(given), and returns its exit code. Handles --help and errors.
template <std::invocable<const command_line&> Run>
int run_example(int argc, char** argv, const char* usage, std::size_t max_files, const Run& run,
                std::map<std::string, std::string> defaults = {}) try {
    command_line given{{}, std::move(defaults)};
    for (int i = 1; i < argc; ++i) {
        const std::string argument = argv[i];
        const std::size_t equals = argument.find('=');
        const auto option = given.options.find(argument.substr(0, equals));
        if (argument == "--help" || argument == "-h") {
            std::cout << usage;
            return 0;
        }
        if (option != given.options.end() && (equals != std::string::npos || i + 1 < argc)) {
            option->second = equals != std::string::npos ? argument.substr(equals + 1) : argv[++i];
        } else if (!argument.starts_with("-") && given.files.size() < max_files) {
            given.files.push_back(argument);
        } else {
            std::cerr << "unexpected or incomplete argument " << argument << "\n\n" << usage;
            return 2;
        }
    }
    return run(given);
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
