#include "impactlab/scene/editing.hpp"

#include <gtest/gtest.h>

#include "impactlab/files/errors.hpp"
#include "impactlab/geometry/random.hpp"
#include "impactlab/scene/loader.hpp"
#include "impactlab/scene/placing.hpp"
#include "impactlab/scene/removal.hpp"
#include "impactlab/scene/saving.hpp"
#include "impactlab/scene/writer.hpp"
#include "support/environment.hpp"

namespace impactlab::scene {
namespace {

namespace fs = std::filesystem;
using glm::dvec3;

const std::string handwritten = R"(# My level.
[body.door]  # It swings.
position = [0, 1, 0]
[body.crate]
size = [2, 1, 1]
[joint.hinge]
type = "point"
a = "door"
)";

TEST(Editing, NewNamesAreValidAndFree) {
  Scene scene = parse(handwritten);
  EXPECT_EQ(unused_name(scene, "tür.v2=a"), "tür_v2_a");
  EXPECT_EQ(unused_name(scene, ""), "body");
  scene = with_duplicates(with_duplicates(scene, {{.name = "crate"}}).scene, {{.name = "crate_2"}})
              .scene;
  EXPECT_EQ(scene.bodies.back().name, "crate_3");
  EXPECT_EQ(scene.bodies.back().placement.position, dvec3(4.8, 0, 0));
}

TEST(Editing, NewBodiesStandOnTheFloor) {
  using enum ShapeKind;
  for (const ShapeKind kind : {sphere, box, capsule, cylinder}) {
    EXPECT_EQ(with_new_body({}, kind, 0.5, {1, 2, 3}).bodies[0].placement.position,
              dvec3(1, 2.25, 3));
  }
  EXPECT_LT(glm::distance(extent_of(with_new_body({}, hull, 0.5, {1, 2, 3}).bodies[0]).foot(),
                          dvec3(1, 2, 3)),
            1e-3);

  const test::ScratchFolder folder;
  const Body prop =
      with_new_mesh(
          {}, folder.write("prop.obj", "v 5 5 5\nv 7 5 5\nv 5 7 5\nv 5 5 7\nf 1 2 3\nf 1 2 4\n"),
          dvec3(0))
          .bodies[0];
  EXPECT_EQ(prop.name, "prop");
  EXPECT_EQ(prop.type, BodyType::dynamic);
  EXPECT_EQ(prop.placement.position, dvec3(-6, -5, -6));
  EXPECT_EQ(
      with_new_mesh({}, folder.write("flat.obj", "v 0 0 0\nv 1 0 0\nv 0 0 1\nf 1 2 3\n"), dvec3(0))
          .bodies[0]
          .type,
      BodyType::fixed);
}

TEST(Editing, AnglesGiveBackTheirOrientation) {
  geometry::Random random(1);
  for (int trial = 0; trial < 500; ++trial) {
    const dvec3 angles =
        trial % 2 == 0 ? 180.0 * random.in_cube() : 45.0 * glm::round(4.0 * random.in_cube());
    EXPECT_NEAR(
        std::abs(glm::dot(from_degrees(to_degrees(from_degrees(angles))), from_degrees(angles))), 1,
        1e-12);
  }
  EXPECT_LT(glm::distance(to_degrees(from_degrees({0, 150, 0})), dvec3(0, 150, 0)), 1e-9);
}

class Saving : public testing::Test {
 protected:
  test::ScratchFolder folder_;
  const std::string original_ = folder_.write("my \"level\".toml", handwritten);
  const Scene base_ = load(original_);
  const Scene tuned_ = with(base_, {{"body.crate.friction", "0.9"}});
};

TEST_F(Saving, WritesOnlyTheChangesAndReadsBackTheSame) {
  fs::create_directory(folder_ / "out");
  Scene edited = with_new_body(
      without(with_duplicates(tuned_, {{.name = "crate"}}).scene, {{.name = "crate"}}).scene,
      ShapeKind::hull, 1, dvec3(0));
  edited = with_new_mesh(edited, folder_.write("prop.obj", "v 0 0 0\nv 1 0 0\nv 0 0 1\nf 1 2 3\n"),
                         dvec3(0));
  save(edited, original_, folder_ / "out/tuned.toml");
  EXPECT_EQ(write(load(folder_ / "out/tuned.toml")), write(edited));
  const std::string text = test::read_file(folder_ / "out/tuned.toml");
  EXPECT_EQ(text.find("door"), std::string::npos) << text;
  EXPECT_EQ(text.find(folder_.path().string()), std::string::npos) << text;
  EXPECT_EQ(test::read_file(original_), handwritten);
  EXPECT_TRUE(differs(edited, base_));
  EXPECT_FALSE(differs(load(folder_ / "out/tuned.toml"), edited));
}

TEST_F(Saving, AgainBuildsNoChain) {
  const std::string path = folder_ / "tuned.toml";
  save(tuned_, original_, path);
  save(with(load(path), {{"duration", "9"}}), path, path);
  std::vector<fs::path> chain;
  const Scene again = load(path, {}, &chain);
  EXPECT_EQ(chain.size(), 2);
  EXPECT_EQ(again.duration, 9);
  EXPECT_EQ(again.bodies[1].friction, 0.9);
}

TEST_F(Saving, NeverReplacesWhatAPersonWrote) {
  EXPECT_THROW(save(tuned_, original_, original_), files::InputError);
  EXPECT_EQ(test::read_file(original_), handwritten);

  const std::string path = folder_ / "tuned.toml";
  save(tuned_, original_, path);
  const std::string child = folder_.write("child.toml", "extends = 'tuned.toml'");
  EXPECT_THROW(save(load(child), child, path), files::InputError);
  folder_.write("tuned.toml", test::read_file(path) + "# A note.\n");
  EXPECT_THROW(save(tuned_, path, path), files::InputError);
}

TEST_F(Saving, ExtendsABuiltInSceneByNameAndStandsAloneWithoutASource) {
  const Scene yard = load("_yard");
  save(with(yard, {{"seed", "4"}}), "_yard", folder_ / "a.toml");
  EXPECT_TRUE(test::read_file(folder_ / "a.toml")
                  .ends_with("\nformat = 1\nextends = \"_yard\"\nseed = 4\n"));
  save(tuned_, "", folder_ / "b.toml");
  fs::remove(original_);
  EXPECT_EQ(write(load(folder_ / "b.toml")), write(tuned_));
}

}  // namespace
}  // namespace impactlab::scene
