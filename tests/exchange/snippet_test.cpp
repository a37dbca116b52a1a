#include <gmock/gmock.h>

#include "impactlab/exchange/export.hpp"
#include "impactlab/files/errors.hpp"
#include "impactlab/scene/loader.hpp"
#include "support/process.hpp"

namespace impactlab::exchange {
namespace {

using testing::HasSubstr;
using testing::Not;

scene::Scene everything(const std::string& profile) {
  const auto file = test::source_folder() / "tests/fixtures/everything_exported.toml";
  return scene::load(file.string(), {{"world.profile", profile}});
}

TEST(CopyAsCpp, ABodyStatesWhatDiffersFromBulletsDefaults) {
  const auto scene = scene::parse(
      "body.ball = { shape = 'sphere', radius = 0.032, mass = 0.4, restitution = 0.8 }", "scene",
      {{"world.profile", "recipe"}});
  const std::string code = body_as_cpp(scene, "ball");
  for (const char* line : {"new btSphereShape(0.032f)", "calculateLocalInertia(0.4f, ",
                           "ball_body->setRestitution(0.8f);", "setCcdMotionThreshold(0.032f)",
                           "setCcdSweptSphereRadius(0.0128f)", "world->addRigidBody(ball_body);"}) {
    EXPECT_THAT(code, HasSubstr(line));
  }
  EXPECT_THAT(code, Not(HasSubstr("setFriction")));
  EXPECT_THROW(body_as_cpp(scene, "bat"), files::InputError);
  EXPECT_THROW(joint_as_cpp(scene, "ball"), files::InputError);
}

TEST(CopyAsCpp, AWorldNamesTheCuresThatAreOff) {
  const std::string code = world_as_cpp(scene::with(
      everything("robust"), {{"world.fixes.exact_spin", "false"}, {"world.step_hz", "144"}}));
  EXPECT_THAT(
      code,
      HasSubstr(
          "fixes;  // all on, unless switched off here\nfixes.exact_spin = false;\nauto* world"));
  EXPECT_THAT(code, HasSubstr("stepSimulation(btScalar(1.0 / 144), 0)"));
}

TEST(CopyAsCpp, EverySnippetCompilesWherePasted) {
  std::string source =
      "#include <BulletCollision/CollisionShapes/btHeightfieldTerrainShape.h>\n"
      "#include <btBulletDynamicsCommon.h>\n#include <impactlab/robust/body.hpp>\n#include "
      "<impactlab/robust/world.hpp>\n";
  for (const std::string profile : {"recipe", "robust"}) {
    const scene::Scene scene =
        scene::with(everything(profile), {{"world.fixes.smooth_meshes", "false"}});
    source += "void " + profile + "() {\n" + world_as_cpp(scene);
    for (const scene::Body& body : scene.bodies)
      source += "{\n" + body_as_cpp(scene, body.name) + "}\n";
    for (int link = 0; link < 7; ++link)
      source += "extern btRigidBody* link_" + std::to_string(link) + "_body;\n";
    source += "extern btRigidBody *flail_0_body, *stick_0_body;\n";
    for (const scene::Joint& joint : scene.joints) source += joint_as_cpp(scene, joint.name);
    source += "}\n";
  }
  const test::ScratchFolder folder;
  const test::Outcome outcome =
      test::Process(
          {"sh", "-c", R"(c++ -std=c++20 -fsyntax-only $(pkg-config --cflags bullet) -I "$1" "$2")",
           "sh", (test::source_folder() / "src").string(), folder.write("game.cpp", source)})
          .wait();
  EXPECT_EQ(outcome.status, 0) << outcome.errors;
}

}  // namespace
}  // namespace impactlab::exchange
