#include "roost/util/pager.h"

#include <csignal>
#include <unistd.h>

#include "roost/util/process.h"

namespace roost {

Pager::Pager() {
    const char* chosen = std::getenv("PAGER");
    if (isatty(1) == 0 || (chosen != nullptr ? *chosen == '\0' : !find_program("less"))) {
        return;
    }
    // As git does: keep colours, and do not page what fits the screen.
    setenv("LESS", "FRX", 0);
    std::fflush(stdout);
    if (std::FILE* pager = popen(chosen != nullptr ? chosen : "less", "we")) {
        m_out = pager;
        // Ctrl-C is the pager's: if it ended us, the shell and the pager would both read the terminal.
        std::signal(SIGINT, SIG_IGN);
    }
}

Pager::~Pager() {
    if (m_out != stdout) {
        pclose(m_out);
        std::signal(SIGINT, SIG_DFL);
    }
}

void Pager::write(std::string_view bytes) {
    std::fwrite(bytes.data(), 1, bytes.size(), m_out);
}

} // namespace roost
