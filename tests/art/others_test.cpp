// The lab's files against other people's programs, and theirs against the lab. Only in the full
// run.
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <set>

#include "impactlab/files/errors.hpp"
#include "impactlab/scene/loader.hpp"
#include "impactlab/scene/placing.hpp"
#include "support/process.hpp"

namespace impactlab::test {
namespace {

namespace fs = std::filesystem;
using glm::dvec3;

class OtherPrograms : public testing::Test {
 protected:
  void SetUp() override {
    if (trials(0, 1) == 0) GTEST_SKIP() << "only in the full run";
  }

  static std::string script(const char* name) { return source_folder() / "tests/art" / name; }

  static std::string blender(const char* name, const Arguments& arguments) {
    Arguments command{"blender", "--background", "--factory-startup", "--python-exit-code",
                      "1",       "--python",     script(name),        "--"};
    command.insert(command.end(), arguments.begin(), arguments.end());
    const Outcome outcome = Process(command).wait();
    EXPECT_EQ(outcome.status, 0) << outcome.errors;
    return outcome.output;
  }

  std::string baked(Arguments arguments) {
    const std::string path = folder_ / "baked.glb";
    arguments.insert(arguments.begin(), {"bake", "-o", path});
    const Outcome outcome = run_impactlab(arguments);
    EXPECT_EQ(outcome.status, 0) << outcome.errors;
    const Outcome verdict =
        Process({"node", script("validate.js"),
                 source_folder() / ".cache/validator/node_modules/gltf-validator", path})
            .wait();
    EXPECT_EQ(verdict.status, 0) << verdict.output << verdict.errors;
    return path;
  }

  std::string scene_of(const fs::path& mesh, const std::string& keys = "") const {
    return folder_.write("scene.toml",
                         fmt::format("[body.b]\nshape = 'mesh'\ntype = 'static'\nfile = '{}'\n{}",
                                     mesh.string(), keys));
  }

  static void expect_box(const scene::Body& body, const dvec3& low, const dvec3& high) {
    EXPECT_LT(glm::distance(scene::extent_of(body).low, low), 1e-5);
    EXPECT_LT(glm::distance(scene::extent_of(body).high, high), 1e-5);
  }

  ScratchFolder folder_;
};

TEST_F(OtherPrograms, BlenderPlaysTheBlastOfATexturedDoorAsItsTraceHasIt) {
  const std::string door = source_folder() / "examples/door/door.toml";
  ASSERT_EQ(run_impactlab({"run", door, "--trace", folder_ / "trace.csv"}).status, 0);
  const std::string output = blender("compare_poses.py", {baked({door}), folder_ / "trace.csv"});
  const std::size_t start = output.find("{\"error");
  ASSERT_NE(start, std::string::npos) << output;
  const auto result = nlohmann::json::parse(output.substr(start, output.find('\n', start) - start));
  EXPECT_LT(result["error"], 1e-3);
  EXPECT_GT(result["poses"], 10'000);
  EXPECT_EQ(result["wrongly_shown"], 0);
  EXPECT_GT(result["textured"], 50);
  baked({door, "--pieces", "door"});
}

TEST_F(OtherPrograms, TheValidatorAcceptsScenesAndReplays) {
  EXPECT_LT(fs::file_size(baked({"door_explosion"})), 5'000'000);
  baked({"door_explosion", "--pieces", "door"});
  baked({"_yard"});
  EXPECT_LT(fs::file_size(baked({"door_breach"})), 5'000'000);
  baked({"wall_breach", "--pieces", "wall"});
  baked({folder_.write("empty.toml", "duration = 1")});
  baked({source_folder() / "tests/fixtures/every_record.toml", "--fps", "24"});
  baked({source_folder() / "tests/fixtures/format1.replay"});
}

TEST_F(OtherPrograms, WhatBlenderExportsComesInAtItsSizeWithItsTexture) {
  blender("make_art.py", {folder_.path()});
  for (const std::string ending :
       {".glb", " apart.gltf", ".fbx", " z.fbx", ".obj", ".stl", ".ply"}) {
    SCOPED_TRACE(ending);
    const scene::Body door = scene::load(scene_of(folder_ / ("door" + ending))).bodies[0];
    expect_box(door, {-0.45, 0, -0.025}, {0.45, 2, 0.025});
    if (ending == ".stl" || ending == ".ply") continue;
    const frame::Model& art = *door.shape.art;
    const auto& image = art.sections.at(0).material->base_color_texture.image;
    ASSERT_TRUE(image);
    EXPECT_EQ(frame::decode_image(image->bytes)->height, 512);
    for (std::size_t index = 0; index < art.vertices.size(); ++index) {
      const glm::vec3& at = art.vertices[index].position;
      EXPECT_LT(glm::distance(art.uvs.at(index), {at.x / 0.9F + 0.5F, 1 - at.y / 2}), 1e-5F);
    }

    const scene::Scene level = scene::load(scene_of(folder_ / ("level" + ending), "split = true"));
    std::set<std::string> names;
    for (const scene::Body& body : level.bodies) names.insert(body.name);
    ASSERT_THAT(names, testing::ElementsAre("b", "b/Crate", "b/Door", "b/Fence", "b/Lintel",
                                            "b/Wall", "b/Wall_001"));
    expect_box(*level.find_body("b/Door"), {0.05, 0, -0.025}, {0.95, 2, 0.025});
    EXPECT_NEAR(level.find_body("b/Door")->placement.quaternion().w, 1, 1e-9);
    const double reach = 0.3 * (0.5 + std::sqrt(0.75));  // of its collision box, turned by 30°
    expect_box(*level.find_body("b/Crate"), {-1 - reach, 0, 1.5 - reach},
               {-1 + reach, 0.5, 1.5 + reach});
  }
}

TEST_F(OtherPrograms, ADoorOfOpenShellsStandsWholeUntilItIsBreached) {
  blender("make_art.py", {folder_.path()});
  const Arguments door{source_folder() / "examples/door/door.toml", "--set",
                       "body.door.file=" + (folder_ / "panelled.glb")};
  const Outcome outcome = run_impactlab({"run", door[0], door[1], door[2], "--json"});
  const auto report = nlohmann::json::parse(outcome.output);
  EXPECT_THAT(outcome.errors, testing::HasSubstr("4 holes are capped"));
  EXPECT_EQ(report["events"].at(0)["type"], "explode");
  EXPECT_GT(report["metrics"]["splinters"], 50);
  baked(door);
}

TEST_F(OtherPrograms, AssimpsModelsAreReadOrRefusedWithACause) {
  const fs::path models = "/usr/share/assimp/models";
  // These are broken on purpose, and no artist's.
  const std::array damaged{"Incorrect",      "OutOfRange", "outofrange", "Recursive",
                           "SchemaFailures", "issue",      "wrongTypes", "Infinites"};
  int read = 0;
  for (const char* format : {"glTF", "glTF2", "FBX", "OBJ", "PLY", "STL"}) {
    for (const auto& entry : fs::recursive_directory_iterator(models / format)) {
      const auto is_in_path = [&](const char* word) {
        return entry.path().string().find(word) != std::string::npos;
      };
      if (!scene::is_mesh_file(entry.path()) || std::ranges::any_of(damaged, is_in_path)) continue;
      SCOPED_TRACE(entry.path());
      try {
        const scene::Extent whole = scene::extent_of(scene::load(scene_of(entry.path())).bodies[0]);
        const scene::Scene split = scene::load(scene_of(entry.path(), "split = true"));
        scene::Items nodes = scene::items_of(split);
        nodes.erase(nodes.begin());
        EXPECT_LE(glm::distance(scene::extent_of(split, nodes).high, whole.high),
                  1e-5 * glm::distance(whole.low, whole.high));
        baked({folder_ / "scene.toml", "--duration", "0"});
        ++read;
      } catch (const files::InputError& error) {
        EXPECT_THAT(error.what(), testing::HasSubstr(entry.path().filename().string()));
        EXPECT_THAT(error.what(), testing::Not(testing::HasSubstr("could not finish")));
      }
    }
  }
  EXPECT_GT(read, 60);
}

}  // namespace
}  // namespace impactlab::test
