// Placing, duplicating, renaming and deleting, on scenes that were not made for it.

#include <gmock/gmock.h>

#include "impactlab/files/errors.hpp"
#include "impactlab/scene/catalog.hpp"
#include "impactlab/scene/editing.hpp"
#include "impactlab/scene/loader.hpp"
#include "impactlab/scene/placing.hpp"
#include "impactlab/scene/removal.hpp"
#include "impactlab/scene/writer.hpp"
#include "support/environment.hpp"

namespace impactlab::scene {
namespace {

using glm::dvec3;

const std::string gateway = R"(
body.post = { type = "static", size = [0.2, 2, 0.2], position = [0, 1, 0] }
body.gate = { size = [1, 2, 0.1], position = [0.6, 1, 0], velocity = [0, 0, 1] }
joint.hinge = { type = "hinge", a = "gate", b = "post", anchor = [0.1, 1, 0], axis = [1, 0, 0] }
projectile.gun = { position = [0, 1, 5], aim = { body = "gate", speed = 100 } }
action.kick = { do = "impulse", body = "gate", impulse = [0, 0, 1] }
panel = { parameters = { Mass = "body.gate,post.friction" }, plots = { Speed = "bodies.gate.speed" } }
)";
const Item gate{Item::body, "gate"};

TEST(Arranging, ABodyTakesAlongItsJointAndItsVelocity) {
  const Transform quarter{.center = {0.1, 0, 0},
                          .move = {0, 0.5, 0},
                          .turn = glm::angleAxis(glm::radians(90.0), dvec3(0, 1, 0))};
  const Scene scene = transformed(parse(gateway), {gate}, quarter);
  EXPECT_EQ(scene.bodies[0].placement.position, dvec3(0, 1, 0));
  EXPECT_EQ(scene.bodies[1].placement.position, dvec3(0.1, 1.5, -0.5));
  EXPECT_EQ(scene.bodies[1].placement.rotation, dvec3(0, 90, 0));
  EXPECT_EQ(scene.bodies[1].velocity, dvec3(1, 0, 0));
  EXPECT_EQ(scene.joints[0].anchor, dvec3(0.1, 1.5, 0));
  EXPECT_EQ(scene.joints[0].axis, dvec3(0, 0, -1));
}

TEST(Arranging, ADefaultPlaceIsWrittenOutWhenItMoves) {
  const Scene scene = transformed(parse(gateway), {{Item::action, "kick"}, {Item::joint, "hinge"}},
                                  {.move = {0, 0.25, 0}});
  EXPECT_EQ(scene.actions[0].point, dvec3(0.6, 1.25, 0));
  EXPECT_EQ(scene.joints[0].anchor, dvec3(0.1, 1.25, 0));
  EXPECT_EQ(scene.bodies[1].placement.position, dvec3(0.6, 1, 0));
}

TEST(Arranging, EveryShapeScalesAndKeepsItsUnderside) {
  for (const char* shape :
       {"shape = 'sphere'", "shape = 'capsule'", "shape = 'cylinder'", "shape = 'box'",
        "shape = 'hull'\npoints = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]]",
        R"(shape = 'mesh'
           vertices = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]]
           triangles = [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]])",
        "shape = 'compound'\nparts = [{ position = [2, 0, 0] }, { shape = 'sphere' }]"}) {
    const Scene before =
        parse(std::string("[body.gate]\nposition = [1, 3, 0]\nrotation = [0, 0, 30]\n") + shape);
    const Extent small = extent_of(before.bodies[0]);
    const Scene after = transformed(before, {gate}, {.center = small.center(), .scale = dvec3(2)});
    const Extent large = extent_of(after.bodies[0]);
    EXPECT_LT(glm::distance(large.high - large.low, 2.0 * (small.high - small.low)), 1e-9) << shape;
    EXPECT_LT(glm::distance(large.foot(), small.foot()), 2e-4) << shape;
    EXPECT_EQ(write(parse(write(after))), write(after)) << shape;
  }
}

TEST(Arranging, AMeshInCentimetresStaysWhereItStands) {
  const test::ScratchFolder folder;
  const std::string file = folder.write("far.obj",
                                        "v 900 500 0\nv 1000 500 0\nv 900 600 0\nv 900 500 100\nf "
                                        "1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n");
  const Scene scene =
      with_mesh_scale(with_new_mesh({}, file, {1, 2, 3}), {Item::body, "far"}, dvec3(0.01));
  const Extent extent = extent_of(scene.bodies[0]);
  EXPECT_LT(glm::distance(extent.low, {0.5, 2, 2.5}), 1e-4);
  EXPECT_LT(glm::distance(extent.high, {1.5, 3, 3.5}), 1e-4);
}

TEST(Arranging, ANewJointIsWhereTheBodiesMeet) {
  const Scene scene = with_new_joint(parse(gateway), JointType::hinge, "post", "gate");
  EXPECT_EQ(scene.joints[1].name, "hinge_2");
  EXPECT_EQ(scene.joints[1].a, "gate");
  EXPECT_EQ(scene.joints[1].anchor, dvec3(0.1, 1, 0));
  EXPECT_THROW(with_new_joint(scene, JointType::hinge, "post", ""), files::InputError);
}

TEST(Arranging, CopiesAreJoinedToEachOther) {
  const auto [scene, copies] = with_duplicates(parse(gateway), {gate, {Item::body, "post"}});
  ASSERT_EQ(copies.size(), 3U);
  EXPECT_EQ(scene.joints[1].a, "gate_2");
  EXPECT_EQ(scene.joints[1].b, "post_2");
  EXPECT_EQ(scene.joints[1].anchor, dvec3(1.54, 1, 0));
  EXPECT_EQ(with_duplicates(parse(gateway), {gate}).scene.joints.size(), 1U);
}

TEST(Arranging, WhatRefersToADeletedBodyGoesOrIsMended) {
  const auto [scene, dependents] = without(parse(gateway), {gate});
  EXPECT_THAT(dependents,
              testing::UnorderedElementsAre("joint.hinge", "projectile.gun.aim.body", "action.kick",
                                            "panel.parameters.Mass", "panel.plots.Speed"));
  EXPECT_EQ(scene.bodies.size(), 1U);
  EXPECT_EQ(scene.projectiles.at(0).aim.value().target, dvec3(0.6, 1, 0));
}

TEST(Arranging, ANameMustBeValidAndFree) {
  EXPECT_THROW(renamed(parse(gateway), gate, "post"), files::InputError);
  EXPECT_THROW(renamed(parse(gateway), gate, "a.b"), files::InputError);
  EXPECT_EQ(renamed(parse(gateway), gate, "tür").panel.parameters[0].second[0],
            "body.tür,post.friction");
}

TEST(Arranging, EverythingInTheBuiltInScenesCanBeEditedAndSaved) {
  for (const std::string& name : builtin_names()) {
    if (name.starts_with("bench/")) continue;
    const Scene scene = load(name);
    const Items all = items_of(scene);
    const std::size_t stride = 1 + all.size() / test::trials(6, 1000);
    for (std::size_t index = 0; index < all.size(); index += stride) {
      const Item& item = all[index];
      SCOPED_TRACE(name + " " + item.key());
      const Scene rest = without(scene, {item}).scene;
      EXPECT_TRUE(sources_in(rest, {item}).empty());
      EXPECT_EQ(write(parse(write(rest))), write(rest));
      EXPECT_GT(items_of(with_duplicates(scene, {item}).scene).size(), all.size());
      const Scene other = renamed(scene, item, "other_name");
      EXPECT_EQ(write(renamed(other, {item.kind, "other_name"}, item.name)), write(scene));
    }
  }
}

}  // namespace
}  // namespace impactlab::scene
