#include <fmt/core.h>
#include <gmock/gmock.h>

#include "impactlab/files/errors.hpp"
#include "impactlab/geometry/random.hpp"
#include "impactlab/scene/catalog.hpp"
#include "impactlab/scene/loader.hpp"
#include "impactlab/scene/settings.hpp"
#include "impactlab/scene/writer.hpp"
#include "support/environment.hpp"

namespace impactlab::scene {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

const std::string ball = "[body.ball]\nshape = \"sphere\"\nradius = 0.1\n";

template <class Attempt>
std::string error_of(Attempt attempt) {
  try {
    attempt();
  } catch (const files::InputError& error) {
    return error.what();
  }
  return "no error";
}

TEST(Reading, DefaultsAreThoseOfTheManual) {
  const Scene scene = parse(ball);
  EXPECT_EQ(scene.world.gravity, glm::dvec3(0, -9.81, 0));
  EXPECT_EQ(scene.world.fixes.profile, Profile::robust);
  EXPECT_EQ(scene.steps(), 300);
  EXPECT_EQ(scene.bodies[0].type, BodyType::dynamic);
  EXPECT_EQ(scene.bodies[0].friction, 0.5);
}

TEST(Reading, BodiesKeepTheOrderOfTheFile) {
  const Scene scene = parse("[body.z]\n[body.a]\n[body.\"Tür 1\"]\n");
  EXPECT_THAT((std::array{scene.bodies[0].name, scene.bodies[1].name, scene.bodies[2].name}),
              testing::ElementsAre("z", "a", "Tür 1"));
}

TEST(Reading, KeysAndChoicesTakeAnyCaseButNamesDoNot) {
  EXPECT_EQ(write(parse("[BODY.ball]\nShape = \"SPHERE\"\nRADIUS = 0.1\n")), write(parse(ball)));
  EXPECT_EQ(parse("[body.a]\n[body.A]\n").bodies.size(), 2U);
}

TEST(Reading, RotationIsAboutTheFixedXThenYThenZ) {
  const glm::dquat turn =
      parse("[body.a]\nrotation = [90, 90, 0]").bodies[0].placement.quaternion();
  EXPECT_LT(glm::distance(turn * glm::dvec3(0, 1, 0), {1, 0, 0}), 1e-12);
}

TEST(Reading, EveryFaultIsGivenItsFileLineAndCause) {
  struct Fault {
    std::string text;
    int line;
    std::string cause;
  };
  const std::vector<Fault> faults{
      {ball + "restitusion = 1", 4, "did you mean 'restitution'?"},
      {"[wrld]\n", 1, "did you mean 'world'?"},
      {ball + "mass = \"heavy\"", 4, "must be a number, not the text \"heavy\""},
      {ball + "mass = nan", 4, "finite"},
      {ball + "velocity = [0,\n inf, 0]", 5, "finite"},
      {ball + "friction = -1", 4, "range 0 to 100"},
      {ball + "mass = 0", 4, "type = \"static\""},
      {ball + "mass = 0,5", 4, "decimal comma"},
      {ball + "sticky = { break_force = 1,5 }", 4, "decimal comma"},
      {ball + "position = [0,5, 1, 2]", 4, "decimal comma"},
      {ball + "mass = 1\ndensity = 2", 5, "both mass and density"},
      {ball + "Radius = 1", 4, "given twice"},
      {ball + "size = [1, 1, 1]", 4, "a sphere, which has no size"},
      {ball + "type = \"statik\"", 4, "did you mean 'static'?"},
      {ball + "orientation = [0, 0, 0, 0]", 4, "cannot be zero"},
      {ball + "breakable = { pieces = 2.5 }", 4, "whole number"},
      {ball + "repeat = { count = [100, 100, 100] }", 4, "limit of 100000"},
      {"[body.a]\nshape = \"hull\"\npoints = [[0,0,0], [1,0,0], [0,1,1], [1,1,1]]", 3, "flat"},
      {"[body.a]\nshape = \"mesh\"\nvertices = [[0,0,0]]\ntriangles = [[0,1,2]]", 4, "no vertex 2"},
      {"[body.a]\nshape = \"compound\"\nparts = [\n{ shape = \"box\" },\n{ shape = \"hull\" }]", 5,
       "flat"},
      {"[body.\"a.b\"]", 1, "cannot be a name"},
      {"[[body]]\nmass = 1", 1, "must be a table"},
      {ball + "[joint.j]\na = \"bal\"", 5, "no body 'bal'; did you mean 'ball'?"},
      {ball + "[action.x]\ndo = \"remove\"\nbody = \"cube\"", 6, "no body 'cube'"},
      {ball + "[action.x]\ndo = \"shatter\"\nbody = \"ball\"", 6, "not breakable"},
      {ball + "[action.x]\nat = 1", 4, "needs `do`"},
      {ball + "[action.x]\ndo = \"set\"\nkey = \"body.ball.radius\"\nvalue = 1", 6,
       "cannot change while"},
      {ball + "[action.x]\ndo = \"set\"\nkey = \"body.ball.friction\"\nvalue = -1", 7, "range"},
      {ball + "[panel.plots]\nSpeed = \"bodies.ball.sped\"", 5, "cannot be measured"},
      {"\nformat = 2", 2, "needs a newer"},
      {"\nextends = \"door_explsion\"", 2, "did you mean 'door_explosion'?"},
  };
  for (const Fault& fault : faults) {
    EXPECT_THAT(error_of([&] { parse(fault.text, "my.toml"); }),
                AllOf(StartsWith(fmt::format("my.toml:{}: ", fault.line)), HasSubstr(fault.cause)))
        << fault.text;
  }
}

TEST(Overrides, TakeTomlBareWordsComponentsAndListsOfNames) {
  const Scene scene = parse("[body.a]\nmass = 2\n[body.b]\n", "s",
                            {{"world.profile", "Stock"},
                             {"title", "12"},
                             {"body.a.density", "500"},
                             {"body.a,b.position", "[1, 2, 3]"},
                             {"body.b.position.1", "9"},
                             {"body.b.sticky.break_force", "40"},
                             {"body.c", "{ shape = \"sphere\" }"}});
  EXPECT_EQ(scene.world.fixes.profile, Profile::stock);
  EXPECT_EQ(scene.title, "12");
  EXPECT_EQ(scene.bodies[0].mass, std::nullopt);
  EXPECT_EQ(scene.bodies[0].placement.position, glm::dvec3(1, 2, 3));
  EXPECT_EQ(scene.bodies[1].placement.position, glm::dvec3(1, 9, 3));
  EXPECT_EQ(scene.bodies[1].sticky->break_force, 40);
  EXPECT_EQ(scene.bodies[2].shape.kind, ShapeKind::sphere);
}

TEST(Overrides, AddAnExpectationButNeverABody) {
  const Scene scene =
      parse("[body.ball]", "scene", {{"expect.peak.measure", "bodies.ball.height"}});
  EXPECT_EQ(scene.expectations.at(0).name, "peak");
  EXPECT_THROW(with(scene, {{"expect.peek.take", "max"}}), files::InputError);
  EXPECT_THROW(with(scene, {{"action.kick.at", "1"}}), files::InputError);
  EXPECT_THROW(with(scene, {{"body.bal.mass", "1"}}), files::InputError);
}

TEST(Overrides, ABadOneIsQuotedWithItsCause) {
  const auto error = [](const Override& change) {
    return error_of([&] { parse(ball, "s", {change}); });
  };
  EXPECT_EQ(error({"body.bal.mass", "1"}),
            "body.bal.mass=1: there is no body 'bal'; did you mean 'ball'?");
  EXPECT_THAT(error({"body.ball.mass", "0,5"}), HasSubstr("decimal comma"));
  EXPECT_THAT(error({"body.ball.mass", "0"}), StartsWith("body.ball.mass=0: "));
  EXPECT_THAT(error({"body.ball.position", "[1, 2"}), StartsWith("body.ball.position=[1, 2: "));
  EXPECT_THAT(error({"world.gravty", "1"}), HasSubstr("did you mean 'gravity'?"));
}

TEST(Profiles, SingleSwitchesWinOverTheProfile) {
  const Fixes fixes =
      parse("[world]\nprofile = \"recipe\"\n[world.fixes]\nblast_step = false").world.fixes;
  EXPECT_TRUE(fixes.has(Fix::swept_sphere));
  EXPECT_FALSE(fixes.has(Fix::blast_step));
  EXPECT_FALSE(fixes.any_cure());
}

TEST(Extends, LaysAFileOverItsBaseFromAnyFolder) {
  const test::ScratchFolder folder;
  folder.write("bäse/a.toml", "extends = \"_yard\"\n" + ball + "mass = 2\n[body.gone]\n");
  const Scene scene = load(folder.write(
      "b.toml", "extends = \"bäse\\a.toml\"\n[body.ball]\ndensity = 5\n[body]\ngone = false"));
  ASSERT_EQ(scene.bodies.size(), 2U);
  EXPECT_EQ(scene.bodies[1].shape.radius, 0.1);
  EXPECT_EQ(scene.bodies[1].density, 5);
  EXPECT_EQ(scene.bodies[1].mass, std::nullopt);
}

TEST(Extends, RefusesCyclesAndMoreThanSixteenLevels) {
  const test::ScratchFolder folder;
  folder.write("b.toml", "extends = \"./a.toml\"");
  EXPECT_THAT(error_of([&] { load(folder.write("a.toml", "extends = \"b.toml\"")); }),
              HasSubstr("b.toml:1: extends forms a cycle"));

  folder.write("0.toml", ball);
  for (int level = 1; level <= 17; ++level)
    folder.write(fmt::format("{}.toml", level), fmt::format("extends = \"{}.toml\"", level - 1));
  EXPECT_EQ(load(folder / "16.toml").bodies.size(), 1U);
  EXPECT_THAT(error_of([&] { load(folder / "17.toml"); }), HasSubstr("limit of 16"));
}

TEST(Writing, EveryBuiltInSceneReadsBackWithEveryValue) {
  for (const std::string& name : builtin_names()) {
    const Scene original = load(name);
    const std::vector<Setting> before = settings(original, "");
    const std::vector<Setting> after = settings(parse(write(original)), "");
    ASSERT_EQ(before.size(), after.size()) << name;
    for (std::size_t index = 0; index < before.size(); ++index) {
      EXPECT_TRUE(before[index].value == after[index].value) << name << ": " << before[index].key;
    }
  }
}

TEST(Writing, ChangesAloneAreWrittenOverABase) {
  const Scene base = load("door_explosion");
  const Scene tuned = with(base, {{"body.door.breakable.pieces", "50"},
                                  {"body.grenade.explosive", "false"},
                                  {"joint.lower_hinge", "false"}});
  const std::string text = write_changes(tuned, base, "door_explosion");
  EXPECT_LT(text.size(), 200U) << text;
  EXPECT_EQ(write(parse(text)), write(tuned));
}

TEST(Reference, ThePageOfKeysIsCurrent) {
  EXPECT_TRUE(test::read_file(test::source_folder() / "docs/keys.md") == reference_page())
      << "Run: build/impactlab list --keys > docs/keys.md";
}

TEST(Reading, AMutatedSceneLoadsOrIsRefusedWithALine) {
  const std::vector<std::string> names = builtin_names();
  constexpr std::array<std::string_view, 12> noise{"",   "-", "0",  "1e99", "[", "]",
                                                   "\"", ",", "\n", "{}",   ".", "\xff"};
  geometry::Random random(5);
  for (int trial = 0; trial < test::trials(600, 20000); ++trial) {
    std::string text(builtin_text(names[random.next() % names.size()]).value());
    text.replace(random.next() % text.size(), random.next() % 4,
                 noise[random.next() % noise.size()]);
    EXPECT_THAT(error_of([&] { parse(text, "my.toml"); }),
                testing::AnyOf("no error", testing::ContainsRegex("\\.toml:[0-9]+: .")))
        << text;
  }
}

}  // namespace
}  // namespace impactlab::scene
