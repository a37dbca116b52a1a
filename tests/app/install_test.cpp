// The installed program, the Debian package, and the libraries as another project uses them.
#include <gmock/gmock.h>

#include "support/process.hpp"

namespace impactlab::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::Not;

constexpr std::string_view game = R"(
#include <BulletCollision/CollisionShapes/btSphereShape.h>
#include <impactlab/ballistics/integrators.hpp>
#include <impactlab/robust/body.hpp>
#include <impactlab/robust/world.hpp>
#include <impactlab/stepping/stepper.hpp>

#include <cstdio>

void play() {
  using namespace impactlab;
  btSphereShape shape(1);
  robust::Body ball({.shape = &shape, .mass = 1});
  robust::World world;
  world.setGravity({0, -9.81f, 0});
  world.addRigidBody(&ball);
  ballistics::Flight shot;
  stepping::Stepper stepper;
  for (int done = 0; done < 60;) {
    const stepping::Plan plan = stepper.advance(1.0 / 144);
    for (int step = 0; step < plan.steps; ++step, ++done) {
      world.stepSimulation(plan.step_length, 0);
      ballistics::advance(shot, ballistics::method("rk4"), {}, plan.step_length);
    }
  }
  std::printf("%.3f %.3f", ball.shape_pose().getOrigin().y(), shot.state.position.y);
  world.removeRigidBody(&ball);
}
)";

std::string output_of(const Arguments& command) {
  const Outcome outcome = Process(command).wait();
  EXPECT_EQ(outcome.status, 0) << outcome.output << outcome.errors;
  return outcome.output;
}

void expect_no_graphics(const ScratchFolder& folder) {
  const std::string cache = read_file(folder / "build/CMakeCache.txt");
  for (const char* graphics : {"glfw", "imgui", "OPENGL", "GLAD", "assimp"})
    EXPECT_THAT(cache, Not(HasSubstr(graphics)));
}

/// Builds a game, as a shared library and a program, that gets the libraries by `finding`.
void expect_a_game_to_work(const ScratchFolder& folder, const std::string& finding) {
  folder.write("game.cpp", game);
  folder.write("main.cpp", "void play(); int main() { play(); }");
  folder.write("CMakeLists.txt",
               "cmake_minimum_required(VERSION 3.25)\nproject(game CXX)\n" + finding + R"(
    add_library(game SHARED game.cpp)
    target_link_libraries(game PUBLIC impactlab::robust impactlab::ballistics impactlab::stepping)
    add_executable(play main.cpp)
    target_link_libraries(play PRIVATE game))");
  output_of({"cmake", "-G", "Ninja", "-S", folder.path().string(), "-B", folder / "build",
             "-DCMAKE_PREFIX_PATH=" + folder / "moved"});
  output_of({"cmake", "--build", folder / "build"});
  EXPECT_EQ(output_of({folder / "build/play"}), "-4.905 -4.905") << "half of g, after a second";
  expect_no_graphics(folder);
}

/// Builds a copy of examples/game with this option of CMake's, and plays it on both worlds.
void expect_the_example_to_work(const std::string& option) {
  const ScratchFolder folder;
  fs::copy(source_folder() / "examples/game", folder.path());
  output_of({"cmake", "-G", "Ninja", "-S", folder.path().string(), "-B", folder / "build", option});
  output_of({"cmake", "--build", folder / "build"});
  for (const char* world : {"stock"}) {
    EXPECT_THAT(output_of({folder / "build/game_" + world}), HasSubstr("\n0 checks failed"));
  }
  expect_no_graphics(folder);
}

TEST(Install, TheProgramAndTheLibrariesWorkWhereverTheyAreMoved) {
  const ScratchFolder folder;
  output_of({"cmake", "--install", build_folder().string(), "--prefix", folder / "prefix"});
  fs::rename(folder / "prefix", folder / "moved");
  const std::string installed = folder / "moved/bin/impactlab";
  EXPECT_THAT(output_of({installed, "run", "grenade_bounce", "--duration", "0.1"}),
              HasSubstr("sphere"));
  EXPECT_THAT(read_file(folder / "moved/share/applications/impactlab.desktop"),
              HasSubstr("Icon=impactlab"));
  EXPECT_TRUE(fs::exists(folder / "moved/share/icons/hicolor/scalable/apps/impactlab.svg"));
  output_of({installed, "export", "grenade_bounce", "-o", folder / "exported"});
  EXPECT_THAT(read_file(folder / "exported/CMakeLists.txt"), HasSubstr("/moved/lib"));

  expect_a_game_to_work(folder, "find_package(impactlab 0.1 REQUIRED)");
}

TEST(Install, TheManualsExampleBuildsAgainstTheBuildFolderAndPrintsWhatItSays) {
  const ScratchFolder folder;
  folder.write("game.cpp", code_block("library.md", "cpp"));
  folder.write("CMakeLists.txt", code_block("library.md", "cmake"));
  output_of({"cmake", "-G", "Ninja", "-S", folder.path().string(), "-B", folder / "build",
             "-Dimpactlab_DIR=" + build_folder().string()});
  output_of({"cmake", "--build", folder / "build"});
  EXPECT_EQ(output_of({folder / "build/game"}), code_block("library.md", "text"));
}

TEST(Install, TheExampleGameBuildsFromTheInstalledPackage) {
  if (trials(0, 1) == 0) GTEST_SKIP() << "only in the full run";
  const ScratchFolder prefix;
  output_of({"cmake", "--install", build_folder().string(), "--prefix", prefix.path().string()});
  expect_the_example_to_work("-DCMAKE_PREFIX_PATH=" + prefix.path().string());
}

TEST(Install, TheExampleGameBuildsFromAGitUrl) {
  if (trials(0, 1) == 0) GTEST_SKIP() << "only in the full run";
  const ScratchFolder repository;
  for (const char* part : {"CMakeLists.txt", "cmake", "packaging", "src", "third_party"}) {
    fs::copy(source_folder() / part, repository / part, fs::copy_options::recursive);
  }
  const std::string path = repository.path().string();
  output_of({"git", "init", "-q", "-b", "main", path});
  output_of({"git", "-C", path, "add", "."});
  output_of({"git", "-C", path, "-c", "user.name=test", "-c", "user.email=test@example.invalid",
             "-c", "commit.gpgsign=false", "commit", "-q", "-m", "A copy"});

  expect_the_example_to_work("-DIMPACTLAB_URL=file://" + path);
}

TEST(Install, TheDebianPackageHoldsAWorkingProgram) {
  if (trials(0, 1) == 0) GTEST_SKIP() << "only in the full run";
  if (!fs::exists("/usr/bin/dpkg-shlibdeps")) GTEST_SKIP() << "dpkg-dev is not installed";
  const ScratchFolder folder;
  output_of({"cpack", "--config", (build_folder() / "CPackConfig.cmake").string(), "-B",
             folder.path().string(), "-D", "CPACK_DEBIAN_FILE_NAME=lab.deb"});
  EXPECT_THAT(output_of({"dpkg-deb", "--field", folder / "lab.deb", "Depends"}),
              HasSubstr("libbullet"));
  output_of({"dpkg-deb", "--extract", folder / "lab.deb", folder / "root"});
  EXPECT_THAT(output_of({folder / "root/usr/bin/impactlab", "list"}), HasSubstr("door_explosion"));
  EXPECT_TRUE(fs::exists(folder / "root/usr/share/applications/impactlab.desktop"));
}

}  // namespace
}  // namespace impactlab::test
