#pragma once

#include <quadsparse/execution/policy.hpp>
#include <quadsparse/io/file_options.hpp>
#include <quadsparse/tensor/tns_extents.hpp>
#include <quadsparse/tensor/tns_header.hpp>

namespace quadsparse {
namespace detail {

/// The entries of a .tns file, or of one block of it, with their indices as they are written.
template <real_number Value, integer Index>
struct tns_entries : entry_arrays<Index, Value> {
    void parse(line_reader& line, const tns_header<Index>& header) {
        const line_reader whole = line;
        const auto require_words = [&](bool right) {
            if (!right) {
                fail<line_error>(
                    "this line has ", words_in(whole), " numbers, but ",
                    header.declared ? "the extents call for " : "the first entry has ",
                    header.extents.size() + 1,
                    header.declared ? "" : "; a line of extents needs a line with the order above it");
            }
        };
        this->indices.resize(header.extents.size());
        for (std::size_t mode = 0; mode < header.extents.size(); ++mode) {
            require_words(!line.at_line_end());
            const auto index = line.index<std::uint64_t>("the index");
            if (std::cmp_greater(index, header.extents[mode])) {
                fail<line_error>("the index ", index, " is beyond ", header.extents[mode],
                                 header.declared ? ", the declared extent" : ", the range of the index type");
            }
            this->indices[mode].push_back(static_cast<Index>(index));
        }
        require_words(!line.at_line_end());
        this->values.push_back(line.number<Value>("the value"));
        require_words(line.at_line_end());
        line.next_line();
    }

    /// The first entry with the index unwanted(mode) in some mode, or else the number of entries.
    template <callable<std::size_t> Unwanted>
    [[nodiscard]] std::size_t first_with(const Unwanted& unwanted) const {
        std::size_t first = this->values.size();
        for (std::size_t mode = 0; mode < this->indices.size(); ++mode) {
            const Index* const listed = this->indices[mode].data();
            first = as_size(std::find(listed, listed + first, unwanted(mode)) - listed);
        }
        return first;
    }

    void take(tns_entries& block) {
        const auto move_to = []<class T>(std::vector<T>& from, std::vector<T>& to) {
            to.insert(to.end(), from.begin(), from.end());
            from.clear();
        };
        for (std::size_t mode = 0; mode < block.indices.size(); ++mode) {
            move_to(block.indices[mode], this->indices[mode]);
        }
        move_to(block.values, this->values);
    }
};

template <real_number Value, integer Index>
class tns_reader {
public:
    explicit tns_reader(record_reader& reader) : reader_(reader), header_(reader) {}

    coo_tensor<Value, Index> read(int threads, const read_options& options) {
        const std::optional<int> base = stated_base(options);
        read_entries(threads, options);
        count_from_zero(base);
        for (std::size_t mode = 0; !header_.declared && mode < header_.extents.size(); ++mode) {
            header_.extents[mode] = implied_extent<Index>(all_.indices[mode]);
        }
        coo_tensor<Value, Index> X(header_.extents, std::move(all_.indices), std::move(all_.values));
        if (!header_.declared && starts_like_a_header(X)) {
            reader_.refuse(line_of(0),
                           "this looks like a line of sizes, which must follow a line with the order; remove "
                           "it, or if it is an entry, put \"# quadsparse extents " +
                               joined(X.extents(), " ") + "\" above it");
        }
        return X;
    }

private:
    using entries = tns_entries<Value, Index>;

    [[nodiscard]] std::int64_t line_of(std::size_t entry) const {
        const std::size_t kept = header_.first_entries.size();
        return entry < kept ? header_.first_entries[entry].number : reader_.line_of(entry - kept);
    }

    void read_entries(int threads, const read_options& options) {
        all_.indices.resize(header_.extents.size());
        for (const auto& kept : header_.first_entries) {
            header_.parse_kept(reader_, kept, [&](line_reader& line) { all_.parse(line, header_); });
        }
        const std::optional<std::size_t> declared = header_.entries;
        reader_.read_records<entries>(
            threads, [&](line_reader& line, entries& block) { block.parse(line, header_); },
            [&](entries& block) {
                all_.take(block);
                if (declared && all_.values.size() > *declared) {
                    reader_.refuse(line_of(*declared),
                                   join("more entries than the ", *declared, " that the header declares"));
                }
                if (options.progress) {
                    options.progress(std::ssize(all_.values),
                                     static_cast<std::int64_t>(declared.value_or(0)));
                }
            });
        if (declared && all_.values.size() < *declared) {
            reader_.refuse(reader_.lines_read(),
                           join("the file is cut short: it has ", all_.values.size(), " of the ", *declared,
                                " entries that the header declares"));
        }
        if (header_.is_ours && !reader_.unended_line().empty() &&
            trimmed(reader_.unended_line()) != "# end") {
            reader_.refuse(reader_.lines_read(), "the file is cut short: its last line has no end");
        }
    }

    /// A 0 anywhere settles the base for all modes.
    void count_from_zero(std::optional<int> stated) {
        const std::size_t count = all_.values.size();
        const std::size_t first_zero = all_.first_with([](std::size_t) { return Index{0}; });
        if (stated == 1 && first_zero < count) {
            reader_.refuse(line_of(first_zero), "index 0, but index_base says that the file counts from 1");
        }
        if (stated != 0 && first_zero == count) {
            for (std::vector<Index>& indices : all_.indices) {
                std::for_each(indices.begin(), indices.end(), [](Index& index) { --index; });
            }
        } else if (const std::size_t k =
                       all_.first_with([&](std::size_t mode) { return header_.extents[mode]; });
                   k < count) {
            reader_.refuse(line_of(k),
                           join("an index here reaches ",
                                header_.declared ? "the declared extent" : "the range of the index type",
                                ", but the file counts from 0",
                                stated ? "" : join(", as line ", line_of(first_zero), " shows")));
        }
    }

    record_reader& reader_;
    tns_header<Index> header_;
    entries all_;
};

} // namespace detail

/// Reads a FROSTT .tns file from a path or a stream, plain or gzip. Each extent follows from the largest
/// index, unless a header gives it. Indices count from 1, or from 0 if any is 0. Throws parse_error, with the
/// file, the line and the cause.
template <detail::real_number Value = double, detail::integer Index = std::int32_t, execution_policy Policy,
          detail::input_source Source>
[[nodiscard]] coo_tensor<Value, Index> read_tns(const Policy& policy, Source&& source,
                                                const read_options& options = {}) {
    return detail::with_input(std::forward<Source>(source), [&](std::istream& stream, std::string name) {
        detail::record_reader reader(stream, std::move(name));
        return detail::tns_reader<Value, Index>(reader).read(policy.threads(), options);
    });
}

/// The same on one thread.
template <detail::real_number Value = double, detail::integer Index = std::int32_t,
          detail::input_source Source>
[[nodiscard]] coo_tensor<Value, Index> read_tns(Source&& source, const read_options& options = {}) {
    return read_tns<Value, Index>(serial<>{}, std::forward<Source>(source), options);
}

} // namespace quadsparse
