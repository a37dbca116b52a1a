// The ways in which a game supplies its own Bullet and GLM.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <regex>

#include "support/process.hpp"

namespace impactlab::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

/// A game's project. Its folder `bullet` holds enough of one to be recognised.
class OwnBullet : public testing::Test {
 protected:
  void SetUp() override { set_version(301); }

  void set_version(int version) const {
    folder.write("bullet/src/LinearMath/btScalar.h",
                 fmt::format("#define BT_BULLET_VERSION {}\n", version));
    folder.write("bullet/src/LinearMath/part.cpp", "");
  }

  /// All that CMake says, on one line. The variable `lab` is our source folder.
  std::string configure(const std::string& lines, bool succeeds = true) const {
    folder.write("CMakeLists.txt",
                 "cmake_minimum_required(VERSION 3.25)\nproject(game CXX)\n" + lines);
    const Outcome outcome =
        Process({"cmake", "-G", "Ninja", "-S", folder.path().string(), "-B", folder / "build",
                 "-Dlab=" + source_folder().string(), "-Dimpactlab_DIR=" + build_folder().string(),
                 "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", "-DCMAKE_DISABLE_FIND_PACKAGE_PkgConfig=ON"})
            .wait();
    EXPECT_EQ(outcome.status == 0, succeeds) << outcome.output << outcome.errors;
    return std::regex_replace(outcome.output + outcome.errors, std::regex(R"(\s+)"), " ");
  }

  /// The command that compiles our world.
  std::string command() const {
    const std::string all = read_file(folder / "build/compile_commands.json");
    const std::size_t end = all.find("impactlab_robust.dir/world.cpp.o");
    const std::size_t start = all.rfind('\n', end);
    return all.substr(start, end - start);
  }

  ScratchFolder folder;
};

TEST_F(OwnBullet, BulletsOwnTargetsAreReadThoughTheyPassNothingOn) {
  folder.write("bullet/CMakeLists.txt", R"(
    add_definitions(-DBT_USE_DOUBLE_PRECISION -DBT_THREADSAFE=1 -DUSE_GRAPHICAL_BENCHMARK)
    include_directories(src)
    foreach(name LinearMath BulletCollision BulletDynamics)
      add_library(${name} src/LinearMath/part.cpp)
    endforeach())");
  EXPECT_THAT(configure("add_subdirectory(bullet)\nadd_subdirectory(${lab} lab)"),
              HasSubstr("Bullet 3.01 in double precision"));
  EXPECT_THAT(command(), HasSubstr("-DBT_THREADSAFE=1 -DBT_USE_DOUBLE_PRECISION"));
  EXPECT_THAT(command(), HasSubstr(folder / "bullet/src"));
  EXPECT_THAT(command(), Not(HasSubstr("GRAPHICAL")));
}

TEST_F(OwnBullet, TargetsMayHaveAnyNamesAndOneTbbMayBeLeftOut) {
  folder.write("maths/glm/glm.hpp", "");
  EXPECT_THAT(configure(R"(
    add_library(base bullet/src/LinearMath/part.cpp)
    target_include_directories(base PUBLIC $<BUILD_INTERFACE:${CMAKE_SOURCE_DIR}/bullet/src>)
    add_library(physics INTERFACE)
    add_library(engine::physics ALIAS physics)
    target_link_libraries(physics INTERFACE base)
    set(IMPACTLAB_BULLET_TARGETS engine::physics)
    set(IMPACTLAB_GLM_DIR ${CMAKE_SOURCE_DIR}/maths)
    set(IMPACTLAB_TBB OFF)
    add_subdirectory(${lab} lab))"),
              HasSubstr("Bullet 3.01 in single precision"));
  EXPECT_THAT(command(), HasSubstr(folder / "maths"));
  EXPECT_THAT(command(), Not(HasSubstr("TBB")));
}

TEST_F(OwnBullet, ASourceFolderIsTakenFromVersion288) {
  const std::string lines = "set(IMPACTLAB_BULLET_SOURCE_DIR bullet)\nadd_subdirectory(${lab} lab)";
  set_version(287);
  EXPECT_THAT(configure(lines, false), ContainsRegex("needs Bullet 2.88 or later, but .* 2.87"));
  set_version(288);
  EXPECT_THAT(configure(lines), HasSubstr("Bullet 2.88 in single precision"));
}

TEST_F(OwnBullet, MistakesAreNamed) {
  const std::string lab = "\nadd_subdirectory(${lab} lab)\n";
  EXPECT_THAT(configure("set(IMPACTLAB_BULLET_TARGETS later)" + lab, false),
              HasSubstr("names later, which is not a target yet"));
  EXPECT_THAT(configure("set(IMPACTLAB_BULLET_SOURCE_DIR elsewhere)" + lab, false),
              HasSubstr("cannot find Bullet's LinearMath/btScalar.h"));
  EXPECT_THAT(configure("set(IMPACTLAB_GLM_DIR elsewhere)" + lab, false),
              HasSubstr("needs GLM's headers"));
  EXPECT_THAT(configure(lab + "add_library(BulletDynamics INTERFACE)"),
              HasSubstr("Add Bullet first"));
}

TEST_F(OwnBullet, ThePackageTakesOnlyTheBulletThatItWasBuiltFor) {
  const std::string finding = "\nfind_package(impactlab REQUIRED)";
  EXPECT_THAT(configure("set(IMPACTLAB_BULLET_SOURCE_DIR bullet)" + finding, false),
              HasSubstr("but yours is 3.01 in single precision"));
  configure("find_package(Bullet MODULE REQUIRED)" + finding);
  configure("find_package(Bullet CONFIG REQUIRED)" + finding);
  configure(
      "set(IMPACTLAB_BULLET_SOURCE_DIR elsewhere)\n"
      "find_package(impactlab REQUIRED COMPONENTS stepping ballistics)");
}

TEST_F(OwnBullet, TheExampleGamePlaysOnBulletAsASubdirectoryInDoublePrecision) {
  if (trials(0, 1) == 0) GTEST_SKIP() << "only in the full run";
  // Debian's source adds a suffix to the targets in double precision.
  EXPECT_THAT(configure(R"(
    set(USE_DOUBLE_PRECISION ON CACHE BOOL "")
    foreach(part BULLET3 EXTRAS UNIT_TESTS OPENGL3_DEMOS)
      set(BUILD_${part} OFF CACHE BOOL "")
    endforeach()
    add_subdirectory(${lab}/.cache/source bullet EXCLUDE_FROM_ALL)
    set(IMPACTLAB_BULLET_TARGETS BulletDynamics-float64 BulletCollision-float64 LinearMath-float64)
    add_subdirectory(${lab} lab EXCLUDE_FROM_ALL)
    add_subdirectory(${lab}/examples/game game))"),
              HasSubstr("in double precision"));
  const Outcome built = Process({"cmake", "--build", folder / "build"}).wait();
  ASSERT_EQ(built.status, 0) << built.output;
  const Outcome played = Process({folder / "build/game/game_stock"}).wait();
  EXPECT_EQ(played.status, 0) << played.output;
}

}  // namespace
}  // namespace impactlab::test
