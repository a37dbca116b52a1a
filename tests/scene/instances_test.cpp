#include "impactlab/scene/instances.hpp"

#include <gmock/gmock.h>

#include <set>

#include "impactlab/files/errors.hpp"
#include "impactlab/scene/loader.hpp"
#include "impactlab/scene/writer.hpp"

namespace impactlab::scene {
namespace {

using testing::HasSubstr;

/// A flail: a handle, a ball 2 m along X from it, and a hinge half way.
const std::string flails = R"(
[body.handle]
position = [1, 5, 0]
rotation = [0, 0, 30]
repeat = { count = [3, 2, 2], spacing = [6, 6, 6], jitter = [1, 1, 1] }
[body.ball]
shape = "sphere"
position = [3, 5, 0]
repeat = { with = "handle" }
[joint.chain]
type = "hinge"
a = "ball"
b = "handle"
anchor = [2, 5, 0]
axis = [0, 0, 1]
)";

const std::string hills =
    "[body.land]\ntype = \"static\"\nshape = \"mesh\"\n"
    "terrain = { size = [60, 40], cells = [30, 10], height = 3 }\n";

std::string refusal_of(const std::string& text, const std::vector<Override>& overrides = {}) {
  try {
    parse(text, "s.toml", overrides);
  } catch (const files::InputError& error) {
    return error.what();
  }
  return "no error";
}

std::vector<Instance> copies_in(const Scene& scene, std::size_t body = 0) {
  return instances(scene, scene.bodies.at(body));
}

TEST(Repeat, APyramidOfFifteenLayersHas1240CubesThatTouch) {
  const auto cubes =
      copies_in(parse("[body.a]\nrepeat = { count = [15, 15, 15], layout = \"pyramid\" }"));
  ASSERT_EQ(cubes.size(), 1240U);
  EXPECT_EQ(cubes.front().position, glm::dvec3(-7, 0, -7));
  EXPECT_EQ(cubes.back().position, glm::dvec3(0, 14, 0));
  EXPECT_EQ(cubes.back().name, "a/1239");
}

TEST(Repeat, EachCopyOfAnAssemblyIsTheStatedOneMovedRigidly) {
  for (const Override& turn :
       {Override{"body.handle.repeat.yaw", "180"}, Override{"body.handle.repeat.tumble", "true"}}) {
    const Scene scene = parse(flails, "s", {turn});
    const auto handles = copies_in(scene, 0);
    const auto balls = copies_in(scene, 1);
    const auto chains = joint_instances(scene);
    ASSERT_EQ(balls.size(), 12U);
    ASSERT_EQ(chains.size(), 12U);
    const glm::dquat stated = from_degrees({0, 0, 30});
    for (std::size_t index = 0; index < balls.size(); ++index) {
      const glm::dquat moved = handles[index].orientation * glm::conjugate(stated);
      const glm::dvec3 along = moved * glm::dvec3(1, 0, 0);
      EXPECT_LT(glm::distance(balls[index].position, handles[index].position + 2.0 * along), 1e-12);
      EXPECT_NEAR(std::abs(glm::dot(balls[index].orientation, moved)), 1, 1e-12);
      EXPECT_LT(glm::distance(*chains[index].anchor, handles[index].position + along), 1e-12);
      EXPECT_LT(glm::distance(chains[index].axis, moved * glm::dvec3(0, 0, 1)), 1e-12);
      EXPECT_EQ(chains[index].name, "chain/" + std::to_string(index));
      EXPECT_EQ(chains[index].a, balls[index].name);
      EXPECT_EQ(chains[index].b, handles[index].name);
    }
  }
}

TEST(Repeat, ByDefaultAssembliesClearEachOther) {
  const Scene scene = parse(flails, "s",
                            {{"body.handle.rotation", "[0, 0, 0]"},
                             {"body.handle.repeat", "{ spacing = \"auto\", jitter = [0, 0, 0] }"}});
  const auto handles = copies_in(scene);
  EXPECT_NEAR(handles[1].position.x - handles[0].position.x, 0.5 + 2 + 0.5, 1e-12);
}

TEST(Repeat, YawKeepsCopiesUprightAndFillsItsRange) {
  double least = 0;
  double most = 0;
  for (const Instance& copy :
       copies_in(parse("body.a.repeat = { count = [500, 1, 1], yaw = 40 }"))) {
    EXPECT_NEAR((copy.orientation * glm::dvec3(0, 1, 0)).y, 1, 1e-12);
    const double angle = glm::degrees(std::asin((copy.orientation * glm::dvec3(0, 0, 1)).x));
    least = std::min(least, angle);
    most = std::max(most, angle);
  }
  EXPECT_NEAR(least, -39.5, 0.5);
  EXPECT_NEAR(most, 39.5, 0.5);
}

TEST(Repeat, ABurstFliesStraightAwayFromItsPointAndFollowsTheSeed) {
  const std::string text =
      "[body.a]\nvelocity = [0, 1, 0]\nrepeat = { count = [20, 20, 1], jitter = [1, 1, 1], spin = "
      "7, burst = { from = [1, 2, -3], speed = [5, 25] } }";
  const auto copies = copies_in(parse(text));
  const auto calm = copies_in(parse(text, "s", {{"body.a.repeat", "{ burst = false, spin = 0 }"}}));
  double sum = 0;
  double fastest_spin = 0;
  for (std::size_t index = 0; index < copies.size(); ++index) {
    const Instance& copy = copies[index];
    const glm::dvec3 gained = copy.velocity - glm::dvec3(0, 1, 0);
    EXPECT_LT(
        glm::distance(glm::normalize(gained), glm::normalize(copy.position - glm::dvec3(1, 2, -3))),
        1e-12);
    EXPECT_NEAR(glm::length(gained), 15, 10);
    EXPECT_EQ(copy.position, calm[index].position);
    sum += glm::length(gained);
    fastest_spin = std::max(fastest_spin, std::abs(copy.angular_velocity.y));
  }
  EXPECT_NEAR(sum / 400, 15, 1);
  EXPECT_NEAR(fastest_spin, 6.9, 0.1);
  EXPECT_NE(copies_in(parse(text, "s", {{"seed", "2"}}))[0].angular_velocity,
            copies[0].angular_velocity);
  // A copy at the very point still gets its speed.
  EXPECT_NEAR(glm::length(copies_in(parse("body.a.repeat.burst.speed = 3"))[0].velocity), 3, 1e-12);
}

TEST(Repeat, MistakesAreRefusedWithTheirCause) {
  const auto with = [](const std::string& key, const std::string& value) {
    return refusal_of(flails, {{key, value}});
  };
  EXPECT_THAT(with("body.ball.repeat.with", "handel"), HasSubstr("did you mean 'handle'"));
  EXPECT_THAT(with("body.ball.repeat.with", "ball"), HasSubstr("with itself"));
  EXPECT_THAT(with("body.ball.repeat.with", "handle/1"), HasSubstr("not one copy"));
  EXPECT_THAT(with("body.handle.repeat", "false"), HasSubstr("s.toml:9: body.ball.repeat.with"));
  EXPECT_THAT(with("body.ball.repeat.count", "[2, 1, 1]"), HasSubstr("belong in its repeat"));
  EXPECT_THAT(with("body.ball.repeat.with", "\"\""), HasSubstr("repeat apart"));
  EXPECT_THAT(with("body.handle.repeat", "{ yaw = 1, tumble = true }"), HasSubstr("either yaw"));
  EXPECT_THAT(with("body.handle.repeat.burst.speed", "[2, 1]"), HasSubstr("lower speed"));
  EXPECT_THAT(with("body.handle", "{ type = \"static\", repeat.spin = 1 }"), HasSubstr("dynamic"));
  EXPECT_THAT(with("body.handle.repeat.count", "[60, 50, 20]"), HasSubstr("120000 bodies"));
  EXPECT_THAT(with("joint.chain.b", "ball/3"), HasSubstr("joined to itself"));
  for (const char* name : {"handle/12", "handle/01", "handle/", "handle/1/0"})
    EXPECT_THAT(with("joint.chain.b", name), HasSubstr("try 'handle/0'")) << name;
  EXPECT_EQ(with("joint.chain.b", "handle/11"), "no error");
}

TEST(Terrain, ItIsOneSheetThatFacesUpAndFillsItsBounds) {
  const Shape land = parse(hills).bodies[0].shape;
  ASSERT_EQ(land.triangles.size(), 600U);
  double area = 0;
  std::set<std::pair<int, int>> edges;
  for (const glm::ivec3& corners : land.triangles) {
    const glm::dvec3& a = land.vertices[corners.x];
    area += glm::cross(land.vertices[corners.y] - a, land.vertices[corners.z] - a).y / 2;
    for (int side = 0; side < 3; ++side)
      edges.insert(std::minmax(corners[side], corners[(side + 1) % 3]));
  }
  EXPECT_NEAR(area, 60 * 40, 1e-9);
  EXPECT_EQ(land.vertices.size() + land.triangles.size() - edges.size(), 1U);  // Euler, for a disc
  EXPECT_EQ(land.vertices.back().x, 30);
  const auto [lowest, highest] =
      std::ranges::minmax(land.vertices, {}, [](auto& v) { return v.y; });
  EXPECT_NEAR(lowest.y, -2.25, 0.75);
  EXPECT_NEAR(highest.y, 2.25, 0.75);
}

TEST(Terrain, ItFollowsTheSeedAndIsWrittenAsItsKeys) {
  const Scene first = parse(hills, "s", {{"body.land.scale", "2"}});
  const Scene second = with(first, {{"seed", "2"}});
  EXPECT_NE(second.bodies[0].shape.vertices, first.bodies[0].shape.vertices);
  EXPECT_EQ(with(second, {{"seed", "1"}}).bodies[0].shape.vertices, first.bodies[0].shape.vertices);
  const std::string text = write(second);
  EXPECT_LT(text.size(), 200U);
  EXPECT_EQ(parse(text).bodies[0].shape.vertices, second.bodies[0].shape.vertices);
}

TEST(Terrain, MistakesAreRefusedWithTheirCause) {
  EXPECT_THAT(refusal_of("[body.land]\nterrain = true"), HasSubstr("s.toml:2: body.land.terrain"));
  EXPECT_THAT(refusal_of(hills, {{"body.land.type", "dynamic"}}), HasSubstr("static"));
  EXPECT_THAT(refusal_of(hills, {{"body.land.terrain.cells", "100000"}}), HasSubstr("limit"));
  EXPECT_THAT(refusal_of(hills + "vertices = [[0, 0, 0]]"), HasSubstr("has no vertices"));
  EXPECT_THAT(refusal_of(hills + "decompose = true"), HasSubstr("as its triangles"));
}

}  // namespace
}  // namespace impactlab::scene
