#include "roost/ui/outside_editor.h"

#include "roost/util/error.h"
#include "roost/util/format.h"
#include "roost/util/unicode.h"

namespace roost::ui {
namespace {

std::string editor_command(const Environment& environment) {
    for (const char* name : {"VISUAL", "EDITOR"}) {
        if (const auto found = environment.find(name); found != environment.end() && !found->second.empty()) {
            return found->second;
        }
    }
    return "vi";
}

std::string take_back(const fs::path& file, Editor& editor) {
    try {
        const std::string bytes = read_file(file);
        std::string_view text = bytes;
        text.remove_prefix(text.starts_with("\ufeff") ? 3 : 0);
        editor.set_text(text.substr(0, text.find_last_not_of("\r\n") + 1));
        return is_utf8(text) ? "" : "the editor did not save UTF-8, so some characters were replaced";
    } catch (const Error& error) {
        return error.what();
    }
}

} // namespace

void edit_outside(Screen& screen, Editor& editor, const Environment& environment,
                  std::function<void(const std::string&)> done) {
    const auto file = std::make_shared<ScratchFile>();
    write_file(file->path(), editor.text());
    const std::string program = editor_command(environment);
    // By convention the variable holds a shell command, such as `code --wait`.
    screen.lend({.argv = {"/bin/sh", "-c", program + " \"$1\"", "sh", file->path()}, .environment = environment},
                [file, program, &editor, done = std::move(done)](int status) {
                    done(status == 0 ? take_back(file->path(), editor)
                                     : formatted("the editor `{}` ended with status {}", program, status));
                });
}

} // namespace roost::ui
