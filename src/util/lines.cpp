#include "roost/util/lines.h"

#include <fstream>

namespace roost {

std::uint64_t read_lines(const fs::path& path, std::uint64_t offset,
                         const std::function<void(std::string_view)>& on_line) {
    if (size_of_file(path) <= offset) {
        return offset;
    }
    std::ifstream file(path, std::ios::binary);
    file.seekg(static_cast<std::streamoff>(offset));
    for (std::string line; std::getline(file, line) && !file.eof(); offset += line.size() + 1) {
        on_line(line);
    }
    return offset;
}

std::uint64_t size_of_file(const fs::path& path) {
    std::error_code error;
    const std::uintmax_t size = fs::file_size(path, error);
    return error ? 0 : size;
}

} // namespace roost
