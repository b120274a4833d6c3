#pragma once

#include "roost/fleet/claim.h"
#include "roost/fleet/start.h"
#include "roost/workspace/furnish.h"
#include "roost/workspace/uncommitted.h"

namespace roost::fleet {

/// Whether the request says where its tree starts or what goes into it, so that nothing but a tree will do.
bool shapes_tree(const StartRequest& request);

/// The git side of one start, in the order of the methods below.
class TreeBuilder {
public:
    TreeBuilder(const git::Repository& repository, const config::Settings& settings, const StartRequest& request,
                Console& console);

    /// Finds and checks what is to be linked and copied.
    void find_furnishings();

    /// Finds the starting point, and the changes to move. It may fetch and ask, but makes nothing.
    void find_start();

    /// Empty if the branch is to be named after the agent.
    std::string chosen_branch() const;

    /// Reads the branches that ids starting with `stem` would have.
    void look_at_branches(const std::string& stem);

    /// Whether this id would get a tree and branch that nobody has had.
    bool is_unused(const std::string& id) const;

    /// Decides what to make. `earlier` is the tree of a finished agent of that name.
    void plan(const std::string& id, const std::optional<store::Tree>& earlier);

    /// Or else: plans to bring back a tree whose folder is gone.
    void plan_return(const store::Tree& tree);

    /// Makes the checkout, and sets the record's tree and directory.
    void check_out(const Claim& claim, store::Record& record);

    /// The checkout hook, the user's changes, links, copies and setup. Returns whether the files are still the base's.
    bool make_ready(const Claim& claim, store::Record& record);

    /// Once the start has succeeded: takes moved changes out of the user's checkout, and orders a spare. Never throws.
    void finish() const;

private:
    config::Settings m_settings;
    const StartRequest& m_request;
    Console& m_console;
    workspace::Source m_source;
    workspace::Furnishings m_furnishings;
    std::optional<workspace::Uncommitted> m_changes;
    workspace::StartingPoint m_point;
    bool m_stranger = false;
    std::map<std::string, workspace::Branch> m_branches;
    workspace::TreePlan m_plan;

    workspace::StartingPoint from_request();
    void check_reuse() const;
};

} // namespace roost::fleet
