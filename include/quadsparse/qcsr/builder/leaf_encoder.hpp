#pragma once

#include <quadsparse/qcsr/builder/hot_columns.hpp>
#include <quadsparse/qcsr/builder/opened_rows.hpp>
#include <quadsparse/qcsr/options.hpp>
#include <quadsparse/qcsr/walk.hpp>

#include <array>

namespace quadsparse::detail {

/// For each of `codings`, whether a run may use it. Plain values need no leave.
using allowed_codings = std::array<bool, codings::size>;

/// Chooses the encodings of a leaf's entries and the codings of their values, and appends the runs to a
/// storage.
template <number Value>
class leaf_encoder {
public:
    leaf_encoder(const qcsr_options& options, allowed_codings allowed, const hot_columns& hot,
                 qcsr_storage<Value>& out)
        : options_(options), allowed_(allowed), hot_(hot), out_(out) {}

    /// The caller fills this, then calls encode().
    leaf_draft<Value> leaf;
    /// The matrix's values outgrow the caches.
    bool uncached = false;

    /// Adds runs to the last leaf of the last band.
    QUADSPARSE_NOINLINE void encode(bool mirrored) {
        leaf.mirrored = mirrored;
        leaf.pending.allows_pairs = pairable<Value> && !mirrored;
        leaf.may_be_coded = allowed_[codings::position_of(value_coding::constant)];
        leaf.needs_coding =
            options_.coding != value_coding::automatic && options_.coding != value_coding::plain;
        leaf.wants_uniform_steps = !mirrored && allowed_[codings::position_of(value_coding::per_diagonal)];
        for (const turn now : turns) {
            offer(now, encodings{});
        }
        // Only the first leaf of a band can know that nothing has written its rows.
        const bool opens = !mirrored && out_.runs.size() == out_.bands.back().first_run;
        if (opens) {
            opening_.start(leaf.pending.leaf_rows);
        }
        for (std::size_t shape = next_shape(); shape < drafts_.size(); shape = next_shape()) {
            if (run_shapes[shape].single_entries && !hot_.list.empty()) {
                hot_.split(drafts_[shape], out_.leaves.back().first_col, gathered_);
                append(gathered_, shape, /*opens_rows=*/false, /*gathered=*/true);
            }
            const bool opens_rows = opens && opening_.add(drafts_[shape].rows);
            if (uncached && !mirrored && run_shapes[shape].bundled_if_large) {
                append(drafts_[shape], shape, opens_rows, /*gathered=*/false, /*only_coded=*/true);
                bundle_run::take(drafts_[shape], drafts_[shape + 1]);
                append(drafts_[shape + 1], shape + 1, opens_rows);
                drafts_[shape].rows.clear(); // An empty draft is not appended, which would clear them.
            }
            append(drafts_[shape], shape, opens_rows);
        }
        if (opens) {
            opening_.list_unopened(out_.bands.back(), out_.words);
        }
    }

private:
    /// The draft with the most rows, or drafts_.size() if all are empty. It goes first, so that it opens
    /// them.
    [[nodiscard]] std::size_t next_shape() const {
        std::size_t best = drafts_.size();
        for (std::size_t shape = 0; shape < drafts_.size(); ++shape) {
            if (!drafts_[shape].indices.empty() &&
                (best == drafts_.size() || drafts_[shape].rows.size() > drafts_[best].rows.size())) {
                best = shape;
            }
        }
        return best;
    }

    template <class... Encodings>
    void offer(turn now, type_list<Encodings...> /*all*/) {
        run_draft* drafts = drafts_.data();
        ((offer_to<Encodings>(now, drafts), drafts += Encodings::shapes.size()), ...);
    }

    template <class Encoding>
    void offer_to(turn now, run_draft* drafts) {
        const bool forced = options_.encoding == Encoding::id;
        if (forced || options_.encoding == leaf_encoding::automatic || now == turn::rest) {
            Encoding::take(now, forced, leaf, drafts);
        }
    }

    /// Turns a draft into a run, and empties it. With `only_coded`, a draft whose values would be plain
    /// stays.
    QUADSPARSE_NOINLINE void append(run_draft& draft, std::size_t shape, bool opens_rows,
                                    bool gathered = false, bool only_coded = false) {
        if (draft.indices.empty()) {
            return;
        }
        buffer<source_index>& sources = draft.planes[0];
        for (std::size_t plane = 1; plane < max_planes; ++plane) {
            sources.append(draft.planes[plane]);
            draft.planes[plane].clear();
        }
        run r{out_.words.size(),
              inexact,
              static_cast<std::uint32_t>(sources.size()),
              static_cast<std::uint8_t>(shape),
              0,
              leaf.mirrored,
              opens_rows,
              gathered};
        code_values(r, {leaf.values, {sources.data(), sources.size()}, run_shapes[shape]}, only_coded,
                    codings{});
        if (r.first_value == inexact) {
            return;
        }
        out_.words.append(draft.indices);
        if (options_.updatable) {
            out_.sources.resize(r.first_value, 0);
            out_.sources.append(sources);
        }
        out_.runs.push_back(r);
        ++out_.leaves.back().runs;
        const std::size_t thirds = run_shapes[shape].work_per_word * draft.indices.size() +
                                   run_shapes[shape].work_per_entry * sources.size();
        out_.bands.back().work += thirds * (leaf.mirrored ? 2 : 1) / 3;
        draft.indices.clear();
        sources.clear();
        draft.rows.clear();
    }

    template <class... Codings>
    void code_values(run& r, const run_values<Value>& values, bool only_coded,
                     type_list<Codings...> /*all*/) {
        static_cast<void>((try_coding<Codings>(r, values, only_coded) || ...));
    }

    template <class Coding>
    bool try_coding([[maybe_unused]] run& r, [[maybe_unused]] const run_values<Value>& values,
                    [[maybe_unused]] bool only_coded) {
        if constexpr (is_used<Coding, Value>) {
            r.coding = codings::position_of(Coding::id);
            if ((Coding::id == value_coding::plain ? !only_coded : allowed_[r.coding] && !r.mirrored) &&
                Coding::template suits<Value>(values.shape)) {
                r.first_value = Coding::write(values, out_.values);
            }
        }
        return r.first_value != inexact;
    }

    qcsr_options options_;
    allowed_codings allowed_;
    const hot_columns& hot_;
    qcsr_storage<Value>& out_;
    std::array<run_draft, run_shapes.size()> drafts_;
    run_draft gathered_;
    opened_rows opening_;
};

} // namespace quadsparse::detail
