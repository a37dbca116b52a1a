// Which code may include which.
#include <gtest/gtest.h>

#include <regex>
#include <set>

#include "support/environment.hpp"

namespace impactlab::test {
namespace {

namespace fs = std::filesystem;
using Names = std::set<std::string>;

fs::path modules() {
  return source_folder() / "src/impactlab";
}

Names matches(const std::string& text, const std::regex& pattern) {
  Names names;
  for (std::sregex_iterator it(text.begin(), text.end(), pattern), end; it != end; ++it)
    names.insert((*it)[1]);
  return names;
}

/// The modules that one links to, and those that they pass on.
Names visible_to(const std::string& module, bool public_only = false) {
  std::string links = read_file(modules() / module / "CMakeLists.txt");
  links = links.substr(links.find("impactlab_module("));
  links = links.substr(0, links.find(')'));
  if (public_only) links = links.substr(0, links.find("PRIVATE"));
  Names names{module};
  for (const std::string& linked : matches(links, std::regex(R"(impactlab::(?!bullet)(\w+))")))
    names.merge(visible_to(linked, true));
  return names;
}

TEST(Layers, AModuleIncludesOnlyWhatItLinksTo) {
  const std::regex include(R"(#include [<"]impactlab/(\w+)/)");
  int files = 0;
  for (const auto& module : fs::directory_iterator(modules())) {
    const Names visible = visible_to(module.path().filename());
    for (const auto& entry : fs::recursive_directory_iterator(module)) {
      if (!entry.is_regular_file()) continue;
      for (const std::string& used : matches(read_file(entry), include))
        EXPECT_TRUE(visible.contains(used)) << entry.path() << " includes " << used;
      ++files;
    }
  }
  EXPECT_GT(files, 300);
}

TEST(Layers, OnlyThePlatformModuleCallsTheSystem) {
  const std::regex system(
      R"(#include <(sys/|unistd|fcntl|spawn|sched|csignal|signal)|getenv|std::async)");
  // The libraries that a game takes stand alone.
  const Names exempt{"platform", "robust", "fracture", "capture"};
  std::vector<fs::path> folders{source_folder() / "app"};
  for (const auto& module : fs::directory_iterator(modules())) {
    if (!exempt.contains(module.path().filename())) folders.push_back(module);
  }
  for (const fs::path& folder : folders) {
    for (const auto& entry : fs::recursive_directory_iterator(folder)) {
      if (!entry.is_regular_file()) continue;
      EXPECT_FALSE(std::regex_search(read_file(entry), system)) << entry.path();
    }
  }
}

TEST(Layers, OnlyTheEnginesAdapterMeetsBullet) {
  const std::regex bullet(
      R"(#include [<"](Bullet|LinearMath|bt|impactlab/robust/(bullet/|types|world)))");
  int files = 0;
  for (const char* folder : {"core", "collision", "joints", "kernels", "solver", "continuous"}) {
    for (const auto& entry : fs::directory_iterator(modules() / "robust" / folder)) {
      EXPECT_FALSE(std::regex_search(read_file(entry.path()), bullet)) << entry.path();
      ++files;
    }
  }
  EXPECT_GT(files, 50);
}

}  // namespace
}  // namespace impactlab::test
