#pragma once

#include <glm/gtc/quaternion.hpp>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "impactlab/frame/art.hpp"
#include "impactlab/frame/history.hpp"

namespace impactlab::frame {

/// Counts up from 0 in order of creation and is never reused, so it is the same in a replay.
using BodyId = std::uint32_t;
inline constexpr BodyId no_body = ~BodyId{0};

struct Pose {
  glm::vec3 position{0};
  glm::quat orientation{1, 0, 0, 0};

  glm::vec3 to_world(const glm::vec3& local) const { return position + orientation * local; }
  glm::vec3 to_local(const glm::vec3& world) const {
    return glm::conjugate(orientation) * (world - position);
  }
  bool operator==(const Pose&) const = default;
};

enum class BodyType : std::uint8_t { dynamic, fixed, kinematic };  // `static` is a keyword

enum class Material : std::uint8_t {
  plastic,
  wood,
  concrete,
  brick,
  metal,
  rubber,
  grenade,
  glass,
  grid
};

struct Vertex {
  glm::vec3 position{0};
  glm::vec3 normal{0, 1, 0};
  bool fractured = false;  ///< On a surface that shattering laid bare.
};

/// A shape as it is drawn, in the shape's own frame. Bodies of one shape share a model.
struct Model {
  std::vector<Vertex> vertices;
  std::vector<std::uint32_t> indices;  ///< Three to a triangle, anticlockwise from outside.
  std::vector<Vertex> outline;         ///< The collision shape's edges, two vertices to a line.
  glm::vec3 low{0};                    ///< The bounding box.
  glm::vec3 high{0};
  // A mesh file's art. Each list is empty unless the file has some.
  std::vector<glm::vec2> uvs;     ///< One for each vertex; (0, 0) is an image's top left corner.
  std::vector<glm::vec4> colors;  ///< One for each vertex, linear; they multiply the base colour.
  std::vector<Section> sections;  ///< They cover `indices`, in order.
};

struct Look {
  Material material = Material::plastic;
  std::optional<glm::vec3> color;  ///< sRGB, 0 to 1; otherwise the material's own.
  /// From the shape's frame to the one that the material's pattern is laid out in, with the grain
  /// along Y. Splinters use their parent's, so that the grain continues across them.
  Pose pattern;
  bool trail = false;
  glm::vec2 brick_size{0.235F, 0.08F};  ///< Length and height with the mortar, m.
};

/// A bond between two pieces, or from a piece to its anchor, in the shape's frame.
struct BondLine {
  glm::vec3 from{0};
  glm::vec3 to{0};
  float stress = 0;  ///< Over its strength.
};

/// What seldom changes about a body. A change makes a new one, so frames can share them.
struct BodyInfo {
  std::string name;    ///< Such as `door/12`.
  std::string source;  ///< The scene's body that it was made from, such as `door`.
  BodyType type = BodyType::dynamic;
  std::shared_ptr<const Model> model;
  Look look;
  float mass = 0;               ///< kg; 0 unless dynamic.
  glm::vec3 inertia{0};         ///< The principal moments in use, ascending, kg m².
  glm::vec3 center_of_mass{0};  ///< The one in use, in the shape's frame.
  float margin = 0;             ///< Bullet's collision margin, m.
  float outset = 0;             ///< How far the colliding surface stands outside the drawn one, m.
  float swept_radius = 0;       ///< Of Bullet's CCD sphere, m; 0 without one.
  bool splinter = false;
  bool explosive = false;
  bool breakable = false;
  bool sticky = false;
  // Of a part of a bonded body.
  bool held = false;  ///< By a static anchor.
  int pieces = 0;
  float stress = 0;             ///< The greatest of its bonds', under the loads that last.
  std::vector<BondLine> bonds;  ///< Of a large part, only those with the most stress.
};

struct Body {
  BodyId id = no_body;
  std::shared_ptr<const BodyInfo> info;
  Pose pose;              ///< Of the shape's own origin.
  glm::vec3 velocity{0};  ///< Of the centre of mass.
  glm::vec3 angular_velocity{0};
  glm::vec3 low{0};  ///< The box that Bullet's broadphase holds.
  glm::vec3 high{0};
  float kinetic_energy = 0;
  float potential_energy = 0;  ///< Zero at the world's origin.
  float turn_rate = 0;         ///< How fast it really turned in the last step, rad/s.
  float overlap = 0;           ///< Its deepest penetration, m.
  bool asleep = false;
  bool tunnelled = false;  ///< It has passed through a static or kinematic body.
  bool embedded = false;   ///< It has stayed over 2 mm deep in another body.
  History history;

  glm::vec3 center_of_mass() const { return pose.to_world(info->center_of_mass); }
};

}  // namespace impactlab::frame
