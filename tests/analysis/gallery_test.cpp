#include <gtest/gtest.h>

#include <algorithm>

#include "impactlab/analysis/run.hpp"
#include "impactlab/scene/catalog.hpp"
#include "impactlab/scene/loader.hpp"

namespace impactlab::analysis {
namespace {

std::vector<std::string> pitfalls() {
  constexpr std::string_view folder = "pitfalls/";
  std::vector<std::string> names;
  for (const std::string& name : scene::builtin_names()) {
    if (name.starts_with(folder)) names.push_back(name.substr(folder.size()));
  }
  return names;
}

class Gallery : public testing::TestWithParam<std::string> {
 protected:
  static std::vector<Expectation> measure(const std::vector<scene::Override>& overrides) {
    sim::Simulation simulation(scene::load("pitfalls/" + GetParam(), overrides));
    return run(simulation);
  }

  static bool is_right(const std::string& profile) {
    return std::ranges::all_of(measure({{"world.profile", profile}}), &Expectation::met);
  }
};
INSTANTIATE_TEST_SUITE_P(Pitfalls, Gallery, testing::ValuesIn(pitfalls()),
                         [](const auto& test) { return test.param; });

TEST_P(Gallery, StockShowsTheFault) {
  EXPECT_FALSE(is_right("stock"));
}

TEST_P(Gallery, TheRecipeCuresOnlyWhatItClaimsTo) {
  const std::array<std::string_view, 3> cured{"off_center_hull", "sleeping_impulse", "tunnelling"};
  EXPECT_EQ(is_right("recipe"), std::ranges::count(cured, GetParam()) > 0);
}

TEST_P(Gallery, RobustIsRightAtEveryRate) {
  for (const char* rate : {"30", "60", "240", "1000", "5000"}) {
    for (const Expectation& expectation : measure({{"world.step_hz", rate}})) {
      const scene::Expectation& declared = expectation.declared();
      EXPECT_NEAR(expectation.measured().value(), declared.value, declared.tolerance)
          << declared.name << " at " << rate << " Hz";
    }
  }
}

}  // namespace
}  // namespace impactlab::analysis
