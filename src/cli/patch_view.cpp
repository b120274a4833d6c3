#include "roost/cli/patch_view.h"

#include "roost/util/console.h"
#include "roost/util/error.h"
#include "roost/util/format.h"
#include "roost/util/interrupt.h"
#include "roost/util/pager.h"
#include "roost/util/process.h"
#include "roost/util/unicode.h"

namespace roost::cli {
namespace {

/// With its control characters spelled out: they must neither act on the terminal nor hide text from a reviewer.
std::string visible(std::string_view line) {
    line.remove_suffix(line.ends_with('\r') ? 1 : 0);
    std::string text;
    for (const char byte : line) {
        if ((static_cast<unsigned char>(byte) < ' ' && byte != '\t') || byte == '\x7f') {
            text += {'^', static_cast<char>(byte ^ 0x40)};
        } else {
            text += byte;
        }
    }
    return printable(text);
}

void page(const std::string& patch) {
    Pager pager;
    bool in_header = true;
    for (const std::string& line : split(patch, '\n')) {
        in_header = line.starts_with("diff --git ") || (in_header && !line.starts_with('@'));
        static const std::map<char, Colour> colours{{'@', Colour::cyan}, {'+', Colour::green}, {'-', Colour::red}};
        const Colour body = colours.contains(line[0]) ? colours.at(line[0]) : Colour::plain;
        pager.write(paint(visible(line), in_header ? Colour::bold : body) + "\n");
    }
}

void open_viewer(const std::string& viewer, const fs::path& dir, const std::string& patch) {
    std::string text;
    for (const std::string& line : split(patch, '\n')) {
        text += visible(line) + "\n";
    }
    const ScratchFile file;
    write_file(file.path(), text);
    const InterruptGuard guard; // Ctrl-C is the viewer's
    const Outcome outcome = run({.argv = {"/bin/sh", "-c", "exec <\"$1\"; shift\n" + viewer, "sh", file.path()},
                                 .dir = dir,
                                 .streams = Command::Streams::terminal});
    if (!outcome.ok() && !interrupted()) {
        throw Error(formatted("the viewer `{}` failed with status {}", viewer, outcome.status),
                    "Fix the `diff` key, or pipe the diff to a pager.");
    }
}

} // namespace

void show_patch(const std::string& patch, const std::string& viewer, const fs::path& dir) {
    viewer.empty() ? page(patch) : open_viewer(viewer, dir, patch);
}

} // namespace roost::cli
