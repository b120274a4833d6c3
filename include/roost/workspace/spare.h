#pragma once

// A spare is a checkout with its index that git does not know of, made ahead of time to become the next tree.
// It is a folder that is only ever renamed as a whole, so whoever renames it has it, and no lock is needed.

#include <future>

#include "roost/git/git.h"
#include "roost/store/record.h"

namespace roost::workspace {

/// Where one repository's spares are, beside its trees.
fs::path spares_dir(const fs::path& trees, const fs::path& common_dir);

/// The finished spares there.
std::vector<fs::path> ready_spares(const fs::path& dir);

/// Where a start keeps the spare that it has taken.
fs::path taken_spare(const store::Tree& tree);

/// A guess from the size of the index, which costs no git call.
bool is_large(const fs::path& common_dir);

/// A digest of what decides a checkout's bytes besides the commit: config, and attribute files outside it.
/// Empty where no spare can do, as in a sparse checkout.
std::string checkout_conditions(const git::Git& git, const fs::path& common_dir);

/// The paths that differ between two commits. Nothing if a checkout of one cannot be moved to the other: attributes
/// differ, and so even the same blobs may be written differently, or the first commit is gone.
std::optional<Strings> paths_to_update(const git::Git& git, const std::string& from, const std::string& to);

/// What a spare was made from.
struct SpareLabel {
    std::string commit;
    std::string conditions;
    std::uint64_t seal = 0;
};

/// Nothing if it is missing or damaged.
std::optional<SpareLabel> read_label(const fs::path& spare);

/// Checks `commit` out as a new spare in `dir`. Files that pass through a filter are left for the start to write.
void build_spare(const fs::path& dir, const fs::path& common_dir, const std::string& commit);

/// One start's hold on a spare. When it ends, an unused spare goes back, and a spoilt one is left for deletion.
class TakenSpare {
public:
    /// Takes a ready spare, if there is one, and starts checking in the background that nothing has touched it.
    TakenSpare(const fs::path& common_dir, const store::Tree& tree);
    ~TakenSpare();

    /// Whether there was one.
    explicit operator bool() const { return !m_home.empty(); }

    /// Makes it the files and the index of `tree`, which is registered, empty and at its base.
    /// False, with the tree still empty, wherever the result could differ from git's own.
    bool fill(const store::Tree& tree);

private:
    struct Look {
        SpareLabel label;
        Strings changed;
        std::future<std::uint64_t> seal;
    };

    fs::path m_common_dir;
    fs::path m_home; ///< where it goes back to
    fs::path m_dir;
    std::future<std::optional<Look>> m_look;

    std::optional<Look> look(const std::string& base) const;
    bool try_fill(const store::Tree& tree);
    void spoil();
};

} // namespace roost::workspace
