#include <gtest/gtest.h>

#include <regex>

#include "support/environment.hpp"

namespace impactlab::test {
namespace {

TEST(Layers, OnlyTheAdapterMeetsBullet) {
  const std::regex bullet(
      R"(#include [<"](Bullet|LinearMath|bt|impactlab/robust/(bullet/|types|world)))");
  int files = 0;
  for (const char* folder : {"core", "collision", "joints", "kernels", "solver", "continuous"}) {
    for (const auto& entry :
         std::filesystem::directory_iterator(source_folder() / "src/robust" / folder)) {
      EXPECT_FALSE(std::regex_search(read_file(entry.path()), bullet)) << entry.path();
      ++files;
    }
  }
  EXPECT_GT(files, 50);
}

}  // namespace
}  // namespace impactlab::test
