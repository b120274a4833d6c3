#include "roost/fleet/ports.h"

#include "roost/fleet/claim.h"
#include "roost/ipc/client.h"
#include "roost/util/error.h"
#include "roost/util/format.h"
#include "roost/util/paths.h"

namespace roost::fleet {
namespace {

constexpr std::int64_t first_ephemeral_port = 32768;
constexpr std::int64_t port_limit = 65536;

struct Block {
    std::int64_t size = 0;
    std::string id;
};

/// By first port. One small file, so that a start need not read every record.
using Blocks = std::map<std::int64_t, Block>;

Blocks read_blocks(const fs::path& file) {
    Blocks blocks;
    for (const std::string& line : split(read_file_if_present(file).value_or(""), '\n')) {
        if (const Strings words = split(line, ' '); words.size() == 3 && store::is_valid_id(words[2])) {
            blocks[parse_integer(words[0]).value_or(0)] = {parse_integer(words[1]).value_or(0), words[2]};
        }
    }
    return blocks;
}

void write_blocks(const fs::path& file, const Blocks& blocks) {
    std::string text;
    for (const auto& [first, block] : blocks) {
        text += formatted("{} {} {}\n", first, block.size, block.id);
    }
    write_file(file, text);
}

std::int64_t first_gap(const Blocks& blocks, const config::Settings& settings) {
    std::int64_t port = settings.port_base;
    for (const auto& [first, block] : blocks) {
        if (first < port + settings.port_block) {
            port = std::max(port, first + block.size);
        }
    }
    return port;
}

/// The blocks that records hold, and those of starts that have no record yet.
Blocks blocks_in_use(Blocks blocks) {
    const Strings starting = claimed_ids();
    std::erase_if(blocks, [&](const auto& row) { return !std::ranges::contains(starting, row.second.id); });
    for (const store::Record& record : store::load_records()) {
        if (record.ports > 0) {
            blocks[record.port] = {record.ports, record.id};
        }
    }
    return blocks;
}

/// Takes up to a tenth of the blocks at once, so that the next starts need not look. False if it found none.
bool take_from_finished(Blocks& blocks, const config::Settings& settings) {
    const std::size_t enough = blocks.size() / 10 + 1;
    Strings taken;
    for (auto block = blocks.lower_bound(settings.port_base); block != blocks.end() && taken.size() < enough;) {
        const store::Status status = store::load_status(block->second.id);
        if (status.since != 0 && store::is_finished(status.state) && !status.lost) {
            taken.push_back(store::update_record(block->second.id, [](store::Record& record) {
                                record.port = record.ports = 0;
                            }).id);
            block = blocks.erase(block);
        } else {
            ++block;
        }
    }
    ipc::reload(taken);
    return !taken.empty();
}

/// A removed agent's block stays reserved for as long as there is room, since `undo` may bring the agent back.
void make_room(Blocks& blocks, const config::Settings& settings) {
    const auto fits = [&](std::int64_t limit) { return first_gap(blocks, settings) + settings.port_block <= limit; };
    const bool leaving_safe_range = settings.port_base < first_ephemeral_port && !fits(first_ephemeral_port);
    if (!fits(port_limit) || (leaving_safe_range && blocks.size() > 2 * store::record_ids().size())) {
        blocks = blocks_in_use(std::move(blocks));
    }
    while (!fits(port_limit)) {
        if (!take_from_finished(blocks, settings)) {
            throw Error(formatted("no block of {} ports is free from {} up", settings.port_block, settings.port_base),
                        "Lower `port_base` or `port_block`, or stop some agents.", Exit::blocked);
        }
    }
}

} // namespace

void assign_ports(const config::Settings& settings, store::Record& record) {
    if (settings.port_block == 0) {
        return;
    }
    if (settings.port_base < 1 || settings.port_base > port_limit - settings.port_block) {
        throw Error("`port_base` and `port_block` must give ports from 1 to 65535");
    }
    const fs::path file = state_dir() / "ports";
    const FileLock lock(make_private_dir(run_dir()) / "ports.lock");
    record.ports = static_cast<int>(settings.port_block);
    // A tree that is used again may have its ports written into it.
    if (const auto earlier = store::find_record(record.id); earlier && earlier->ports == record.ports) {
        record.port = earlier->port;
        return;
    }
    Blocks blocks = read_blocks(file);
    make_room(blocks, settings);
    record.port = static_cast<int>(first_gap(blocks, settings));
    blocks[record.port] = {record.ports, record.id};
    write_blocks(file, blocks);
}

} // namespace roost::fleet
