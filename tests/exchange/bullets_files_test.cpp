// The worlds that come with Bullet's examples, which `scripts/fetch newest` gets.
#include <gmock/gmock.h>

#include "impactlab/exchange/import.hpp"
#include "impactlab/scene/loader.hpp"
#include "impactlab/sim/simulation.hpp"
#include "support/process.hpp"

namespace impactlab::exchange {
namespace {

class BulletsFiles : public testing::Test {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(folder_)) GTEST_SKIP() << "they have not been fetched";
  }
  scene::Scene read(const std::string& name, const std::string& profile = "stock") const {
    return scene::parse(import_bullet(folder_ / (name + ".bullet")).text, name,
                        {{"world.profile", profile}});
  }

 private:
  std::filesystem::path folder_ = test::source_folder() / ".cache/newest/opt/bullet/data";
};

TEST_F(BulletsFiles, KeepEveryBodyAndJoint) {
  using Counts = std::tuple<const char*, std::size_t, std::size_t>;
  for (const auto& [name, bodies, joints] :
       {Counts{"spider", 27, 24}, Counts{"testFileFracture", 102, 438}, Counts{"slope", 126, 0},
        Counts{"multibody", 4, 2}, Counts{"r2d2_multibody", 17, 15}}) {
    const scene::Scene scene = read(name);
    EXPECT_EQ(scene.bodies.size(), bodies) << name;
    EXPECT_EQ(scene.joints.size(), joints) << name;
  }
}

TEST_F(BulletsFiles, TheSpiderStandsStillOnceItsMotorsHaveStalled) {
  for (const char* profile : {"stock", "robust"}) {
    sim::Simulation simulation(read("spider", profile), 1);
    while (simulation.time() < 4) simulation.step();
    // Each motor could do up to 30 J of work in a second.
    EXPECT_LT(simulation.frame().metrics.kinetic_energy, 0.1) << profile;
  }
}

}  // namespace
}  // namespace impactlab::exchange
