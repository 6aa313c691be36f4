#include "testing/support.hpp"

#include <cstdlib>
#include <fstream>
#include <iostream>
#include <sstream>
#include <stdexcept>

namespace halfulp::testing {
namespace {

namespace fs = std::filesystem;

bool skipped = false;

}  // namespace

void skip(std::string_view reason) {
  std::cout << "SKIPPED: " << reason << '\n';
  skipped = true;
}

bool was_skipped() { return skipped; }

std::optional<fs::path> extra_data() {
  const char* folder = std::getenv("HALFULP_EXTRA_DATA");
  if (folder != nullptr && *folder != '\0') return folder;
  skip("HALFULP_EXTRA_DATA is not set");
  return std::nullopt;
}

fs::path corpus() { return HALFULP_SOURCE_CORPUS; }

std::string error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const std::exception& error) {
    return error.what();
  }
  return "";
}

std::string read_file(const fs::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path.string());
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  const std::size_t at = text.find(from);
  if (at == std::string::npos) throw std::runtime_error("the text has no " + std::string(from));
  return text.replace(at, from.size(), to);
}

Scratch::Scratch() {
  std::string pattern = (fs::temp_directory_path() / "halfulp-test-XXXXXX").string();
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot make " + pattern);
  path_ = pattern;
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string Scratch::write(const std::string& name, std::string_view content) {
  const fs::path file = path_ / name;
  fs::create_directories(file.parent_path());
  if (!(std::ofstream(file, std::ios::binary) << content))
    throw std::runtime_error("cannot write " + name);
  return file.string();
}

}  // namespace halfulp::testing
